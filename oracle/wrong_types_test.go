package oracle_test

import (
	"bytes"
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
)

var seed = flag.Uint64("types-seed", 1, "picks the changes that TestWrongTypesNeverChangeTheOutput makes")

var (
	recordedType = regexp.MustCompile(`"type":.*"rbs":"[^"]*"`)
	wrongTypes   = []string{
		"Integer", "Float", "String", "Symbol", "Array", "Hash", "Range", "Proc", "bool", "true", "nil", "Object", "untyped",
		"Integer?", "Float?", "String?", "Integer | Float", "Array | Hash", "StandardError", "singleton(Math)",
	}
)

func TestWrongTypesNeverChangeTheOutput(t *testing.T) {
	scripts, err := filepath.Glob(testvm.Testdata("cases", "*", "main.rb"))
	if err != nil {
		t.Fatal(err)
	}
	for _, script := range scripts {
		t.Run(filepath.Base(filepath.Dir(script)), func(t *testing.T) {
			t.Parallel()
			session, err := pipeline.Open(t.Context(), filepath.Dir(script), testvm.Default.Options(), false)
			if err != nil {
				t.Fatal(err)
			}
			statsFile := filepath.Join(t.TempDir(), "stats.json")
			run := func(options pipeline.Options) string {
				var output bytes.Buffer
				status, err := session.Run(t.Context(), pipeline.BuildOptions{Options: options}, pipeline.Invocation{Script: script, Stdout: &output, StatsFile: statsFile})
				if err != nil || status != 0 {
					t.Fatal(options.Variant, status, err)
				}
				return output.String()
			}
			want := run(pipeline.Options{Variant: aotgen.Bytecode})
			if diff := cmp.Diff(want, run(pipeline.Options{Variant: aotgen.Widened, Types: writeWrongTypes(t, session)})); diff != "" {
				t.Errorf("with -types-seed %d: %s", *seed, diff)
			}
			stats, err := pipeline.ReadStats(statsFile)
			if err != nil || !slices.ContainsFunc(stats.Methods, pipeline.MethodStats.Ran) {
				t.Errorf("with -types-seed %d, no native code ran (%v)", *seed, err)
			}
		})
	}
}

// writeWrongTypes changes a third of the gem's types, which leaves enough right for native code to get somewhere.
func writeWrongTypes(t *testing.T, session *pipeline.Session) string {
	table, err := session.Compiler.Types(t.Context(), session.Gem, pipeline.Options{})
	var text bytes.Buffer
	if err == nil {
		err = table.WriteJSON(&text)
	}
	random := rand.New(rand.NewPCG(*seed, 0))
	changed := recordedType.ReplaceAllFunc(text.Bytes(), func(record []byte) []byte {
		if random.IntN(3) > 0 {
			return record
		}
		return []byte(`"rbs":"` + wrongTypes[random.IntN(len(wrongTypes))] + `"`)
	})
	path := filepath.Join(t.TempDir(), "types.json")
	if err == nil {
		err = os.WriteFile(path, changed, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}
