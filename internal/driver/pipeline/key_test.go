package pipeline

import (
	"reflect"
	"testing"

	"github.com/mrbaot/mrbaot/internal/driver/testvm"
)

// The test walks the struct, so it also covers options that are added later.
func TestEachOptionOfTheGeneratorChangesTheKey(t *testing.T) {
	path := testvm.WriteGem(t, "def one; 1; end\n", "")
	session, err := Open(t.Context(), path, testvm.Default.Options(), false)
	if err != nil {
		t.Fatal(err)
	}
	keyOf := func(options Options) string {
		key, err := session.generatedKey(session.Gem, options)
		if err != nil {
			t.Fatal(err)
		}
		return string(key)
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Options]()) {
		if field.Tag.Get("json") == "-" {
			continue
		}
		// NotStrict only shows on a gem that asks to be strict.
		session.Gem.Settings.Strict = field.Name == "NotStrict"
		var changed Options
		switch value := reflect.ValueOf(&changed).Elem().FieldByIndex(field.Index); value.Kind() {
		case reflect.Bool:
			value.SetBool(true)
		case reflect.Int:
			value.SetInt(2)
		case reflect.String:
			value.SetString(path)
		case reflect.Slice:
			value.Set(reflect.MakeSlice(field.Type, 1, 1))
		case reflect.Pointer:
			value.Set(reflect.ValueOf(new(true)))
		default:
			t.Fatalf("this test cannot change %s", field.Name)
		}
		if keyOf(changed) == keyOf(Options{}) {
			t.Errorf("%s is not part of the key", field.Name)
		}
	}
}
