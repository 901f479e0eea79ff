package oracle

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"pgregory.net/rapid"

	"github.com/mrbaot/mrbaot/internal/driver/testvm"
	"github.com/mrbaot/mrbaot/oracle/sites"
	"github.com/mrbaot/mrbaot/oracle/types"
)

func TestJSONPassesTheSchemaAndRoundTrips(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile("types.schema.json")
	check(t, err)
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		for _, dir := range slices.Concat(samples(t, "cases"), samples(t, "benchmarks")) {
			s := loadSample(t, tree, dir)
			table := s.infer(t)
			text := toJSON(t, table)
			document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
			check(t, err)
			check(t, schema.Validate(document))

			// Without the signatures, only the file can give the same answers.
			again, err := s.withoutSignatures().read(text)
			check(t, err)
			if diff := cmp.Diff(string(text), string(toJSON(t, again))); diff != "" {
				t.Errorf("%s: %s", dir, diff)
			}
			for _, site := range table.sites {
				if !cmp.Equal(table.facts[site.Key], again.facts[site.Key]) {
					t.Errorf("%s: %v was %v, and is read as %v", dir, site.Label, table.facts[site.Key], again.facts[site.Key])
				}
			}
		}
	})
}

func TestJSONServesOtherVMs(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		for _, dir := range samples(t, "benchmarks") {
			table, err := loadSample(t, tree, dir).read(toJSON(t, loadSample(t, testvm.Default, dir).infer(t)))
			if check(t, err); table.Join().Joined*100 < table.Join().Sites*95 {
				t.Errorf("%s: joined only %v", dir, table.Join())
			}
		}
	})
}

const small = "class A\n  def f(n)\n    n + 1\n  end\nend\nclass B; end\n"

func TestAnyClaimRoundTrips(t *testing.T) {
	s := loadText(t, testvm.Default, small, "")
	table := s.infer(t)
	key := table.sites[0].Key
	rapid.Check(t, func(r *rapid.T) {
		claim := types.Claim{Kinds: types.Kind(rapid.IntRange(0, int(types.Any)).Draw(r, "kinds"))}
		for _, name := range rapid.SliceOfN(rapid.SampledFrom([]string{"A", "B", "Object", "Missing"}), 0, 3).Draw(r, "classes") {
			claim = claim.Union(types.ClaimOf(types.ClassRef{Name: name, Singleton: rapid.Bool().Draw(r, "singleton")}))
		}
		table.set(key, types.Fact{Claim: claim, Source: types.FromObservation})
		again, err := s.read(toJSON(t, table))
		if err != nil || !cmp.Equal(table.facts[key], again.facts[key]) {
			r.Fatalf("%v is read as %v, %v", table.facts[key], again.facts[key], err)
		}
	})
}

func TestEditsTakeEffect(t *testing.T) {
	s := loadText(t, testvm.Default, small, "")
	text := string(toJSON(t, s.infer(t)))
	const original = `"type":"int","rbs":"Integer"`
	for edit, want := range map[string]string{
		`"type":"int","rbs":"Float"`:                   "Float",
		`"type":"float","rbs":"Integer"`:               "Float",
		`"type":"int","nullable":true,"rbs":"Integer"`: "Integer?",
		`"type":"obj_B"`:                               "B",
		`"rbs":"Array[Integer] | ::A | 1"`:             "Integer | Array | A",
		`"rbs":"Missing"`:                              "Object",
		`"rbs":"untyped"`:                              "untyped",
	} {
		table, err := s.read([]byte(strings.Replace(text, original, edit, 1)))
		check(t, err)
		if got := table.Param(s.program.Class("A").Lookup("f").Body, 1).String(); got != want {
			t.Errorf("%s gives %s, want %s", edit, got, want)
		}
	}
}

func TestUnknownTagIsNotCovered(t *testing.T) {
	s := loadText(t, testvm.Default, small, "")
	table, err := s.read([]byte(strings.Replace(string(toJSON(t, s.infer(t))), `"type":"int"`, `"type":"Int"`, 1)))
	check(t, err)
	if join := table.Join(); join.Joined != join.Sites-1 || factAt(t, table, 2, "n").Claim.String() != "Integer" {
		t.Errorf("the join is %v, and n is %v", join, factAt(t, table, 2, "n"))
	}
}

func TestRecordsMayBeLeftOut(t *testing.T) {
	s := loadText(t, testvm.Default, small, "")
	table, err := s.read(fmt.Appendf(nil, `{"format":"mrbaot-types","version":1,"types":[
		{"file":"elsewhere/test.rb","line":2,"method":"A#f","kind":%q,"name":"n","rbs":"Float"}]}`, sites.RequiredParameter))
	check(t, err)
	got := []types.Fact{factAt(t, table, 2, "n"), factAt(t, table, 3, "+")}
	if got[0].Claim.String() != "Float" || got[0].Source != types.FromFile || got[1].Claim.String() != "Float" {
		t.Errorf("got %v", got)
	}
}

func TestBadJSONGetsAClearMessage(t *testing.T) {
	s := loadText(t, testvm.Default, small, "")
	text := string(toJSON(t, s.infer(t)))
	for length := range len(strings.TrimSpace(text)) {
		_, err := s.read([]byte(text[:length]))
		wantError(t, err, "the JSON is cut off")
	}
	for bad, want := range map[string]string{
		strings.Replace(text, `"version": 1`, `"version": 2`, 1):   "format version 2, and this mrbaot reads up to version 1",
		strings.Replace(text, `"version": 1`, `"version": 1;`, 1):  "types.json:3:15: this is not JSON",
		strings.Replace(text, `"line":2`, `"line":"2"`, 1):         `"types.line" cannot be a JSON string`,
		strings.Replace(text, `"rbs":"Integer"`, `"rbs":"A |"`, 1): `"n" at test.rb:2 has the type "A |": expected a type`,
		text + "}":      "more text after the JSON",
		`{"name": "x"}`: "neither mrbaot's types nor Spinel's",
		`[]`:            "a types file is a JSON object",
	} {
		_, err := s.read([]byte(bad))
		wantError(t, err, want)
	}
	_, err := loadText(t, testvm.Default, "\n"+small, "").read([]byte(text))
	wantError(t, err, "made for another version of test.rb")

	_, err = loadText(t, testvm.Default, strings.ReplaceAll(small, "\n", "\r\n"), "").read([]byte("\ufeff" + text))
	check(t, err)
}
