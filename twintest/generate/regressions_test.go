package generate

import (
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
)

// regressions reads each folder of testdata/regressions: gem.rb, main.rb and perhaps gem.rbs.
func regressions(t *testing.T) (programs []Program) {
	scripts, err := filepath.Glob(testvm.Testdata("regressions", "*", "main.rb"))
	if err != nil || len(scripts) == 0 {
		t.Fatal("no regressions: ", err)
	}
	for _, script := range scripts {
		dir := filepath.Dir(script)
		read := func(name string) string {
			text, err := os.ReadFile(filepath.Join(dir, name))
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				t.Fatal(err)
			}
			return string(text)
		}
		programs = append(programs, Program{Name: filepath.Base(dir), Ruby: read("gem.rb"), RBS: read("gem.rbs"), Script: read("main.rb"), Alone: true})
	}
	return programs
}

var compileScripts = flag.Bool("compile-scripts", false, "compile the regressions' scripts too, which otherwise call native code from bytecode")

func TestRegressions(t *testing.T) {
	programs := regressions(t)
	if *compileScripts {
		programs = laidOut(programs, CompiledScript)
	}
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		result, err := Compare(t.Context(), programs, Setup{VM: tree.Options()})
		if err != nil {
			t.Fatal(err)
		}
		for _, failure := range slices.Concat(result.Failures, result.Unusable) {
			t.Error(failure)
		}
		for _, p := range programs {
			// A case's module is its folder's name in CamelCase.
			ran := func(m pipeline.MethodStats) bool {
				return m.Ran() && strings.HasPrefix(strings.ToLower(m.Name), strings.ReplaceAll(p.Name, "_", ""))
			}
			if !t.Failed() && !slices.ContainsFunc(result.Stats.Methods, ran) {
				t.Errorf("%s never entered native code", p.Name)
			}
		}
	})
}
