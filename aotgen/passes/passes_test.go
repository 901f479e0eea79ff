package passes

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/aotgen/ssa/ssatest"
	"github.com/mrbaot/mrbaot/internal/base/golden"
)

// A golden is a file of testdata with a comment, "-- input --" and "-- output --". The last function is the start.
func readGolden(t *testing.T, path string) *txtar.Archive {
	t.Helper()
	golden, err := txtar.ParseFile(path)
	if err != nil || len(golden.Files) != 2 {
		t.Fatalf("%s must hold an input and an output: %v", path, err)
	}
	return golden
}

// outputOf runs the whole table, and lays the functions out.
func outputOf(t *testing.T, path string) string {
	t.Helper()
	VerifyEach = true
	functions := ssatest.Parse(t, string(readGolden(t, path).Files[0].Data))
	for _, f := range functions {
		f.IsFor32Bits = strings.Contains(path, "32_bits")
	}
	laidOut, err := Run(functions[len(functions)-1:], nil, strings.Contains(path, "compact"))
	if err != nil {
		t.Fatal(err)
	}
	return ssatest.Print(laidOut)
}

func TestGoldens(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txt")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive := readGolden(t, path)
			archive.Files[1].Data = []byte(outputOf(t, path))
			golden.Check(t, path, string(txtar.Format(archive)))
		})
	}
}

func TestEachPassHasAGoldenThatNeedsIt(t *testing.T) {
	whole := Table
	for _, pass := range whole {
		t.Run(pass.Name, func(t *testing.T) {
			path := filepath.Join("testdata", pass.Name+".txt")
			with := outputOf(t, path)
			Table = slices.DeleteFunc(slices.Clone(whole), func(other Pass) bool { return other.Name == pass.Name })
			defer func() { Table = whole }()
			if outputOf(t, path) == with {
				t.Errorf("%s comes out the same without the pass", path)
			}
		})
	}
}

func TestOnlyTheLoopIsHotInCompactCode(t *testing.T) {
	functions := ssatest.Parse(t, loopWithParameter)
	if _, err := Run(functions, nil, true); err != nil {
		t.Fatal(err)
	}
	for _, b := range functions[0].Blocks {
		isOutside := b == functions[0].Blocks[0] || b.End.Kind == ssa.Return
		if b.IsHot == isOutside {
			t.Errorf("b%d: IsHot is %t in:\n%s", b.ID, b.IsHot, functions[0])
		}
	}
}
