package oracle

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
	"github.com/mrbaot/mrbaot/oracle/infer"
	"github.com/mrbaot/mrbaot/oracle/rbs"
)

// TestExpectedTypes checks each "#=> name: Type; name: Type" in testdata/infer.
func TestExpectedTypes(t *testing.T) {
	paths, err := filepath.Glob("testdata/infer/*.rb")
	check(t, err)
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		for _, path := range paths {
			ruby := string(readFile(t, path))
			signatures, _ := os.ReadFile(path + "s")
			table := loadText(t, tree, ruby, string(signatures)).infer(t)
			for i, line := range strings.Split(ruby, "\n") {
				_, expectations, _ := strings.Cut(line, "#=> ")
				for expectation := range strings.SplitSeq(expectations, "; ") {
					if name, want, found := strings.Cut(expectation, ": "); found {
						if got := factAt(t, table, i+1, name).Claim.String(); got != want {
							t.Errorf("%s:%d: %s is %s, want %s", path, i+1, name, got, want)
						}
					}
				}
			}
		}
	})
}

func TestBenchmarksNeedNoSignatures(t *testing.T) {
	for _, name := range []string{"base64_codec", "json_reader", "particles", "sales_report"} {
		s := loadSample(t, testvm.Default, testvm.Testdata("benchmarks", name))
		with, without := s.infer(t), s.withoutSignatures().infer(t)
		lost := 0
		for _, site := range with.sites {
			declared, inferred := with.facts[site.Key].Claim, without.facts[site.Key].Claim
			if declared.Known() && !inferred.Known() {
				lost++
			} else if declared.Kinds&inferred.Kinds == 0 && declared.Known() {
				t.Errorf("%s: %v is %v, and %v without signatures", name, site.Label, declared, inferred)
			}
		}
		if lost*50 > len(with.sites) {
			t.Errorf("%s: %d of %d sites are unknown without signatures", name, lost, len(with.sites))
		}
	}
}

func TestInferenceIsDeterministicAndPrintsValidRBS(t *testing.T) {
	for _, dir := range samples(t, "cases") {
		s := loadSample(t, testvm.Default, dir).withoutSignatures()
		table := s.infer(t)
		if !bytes.Equal(toJSON(t, table), toJSON(t, s.infer(t))) {
			t.Errorf("%s: two runs differ", dir)
		}
		if _, err := rbs.Parse(dir, []byte(table.RBS())); err != nil {
			t.Errorf("%v in\n%s", err, table.RBS())
		}
	}
}

// largeGem has about 2,200 lines for each unit of size.
func largeGem(t *testing.T, size int) string {
	var ruby strings.Builder
	ruby.WriteString("class Family0; end\n")
	for i := 0; strings.Count(ruby.String(), "\n") < 1000*size; i++ {
		for _, name := range []string{"json_reader", "particles", "sales_report", "base64_codec"} {
			text := readFile(t, testvm.Testdata("benchmarks", name, "mrblib", name+".rb"))
			fmt.Fprintf(&ruby, "module Copy%d\n%s\nend\n", i, text)
		}
	}
	// A long chain of calls, and a large family whose members all have one method.
	for i := range 300 * size {
		fmt.Fprintf(&ruby, "class Family%d < Family0\n  def n(x) x.is_a?(Family0) ? x.n(self) : x.n(1) end\nend\n", i+1)
		fmt.Fprintf(&ruby, "def pass%d(x) pass%d(x) end\n", i+1, i)
	}
	return ruby.String()
}

// Work is counted and not timed, so a busy machine changes nothing.
func TestWorkGrowsAsTheGemDoes(t *testing.T) {
	work := func(size int) map[string]uint64 {
		s := loadText(t, testvm.Default, largeGem(t, size), "")
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		table := s.infer(t)
		runtime.ReadMemStats(&after)
		steps := infer.Run(table.env, table.lib, infer.Hints{}).Steps
		return map[string]uint64{"steps": uint64(steps), "bytes allocated": after.TotalAlloc - before.TotalAlloc}
	}
	small, large := work(2), work(8)
	for measure := range small {
		// Quadratic work would take sixteen times as much.
		if small[measure] == 0 || large[measure] > 6*small[measure] {
			t.Errorf("four times the code takes %d %s, against %d", large[measure], measure, small[measure])
		}
	}
}

func TestDeclared(t *testing.T) {
	s := loadText(t, testvm.Default, "module M\n class A\n def f(a, b, c = 1, *d, e: 2) end\n def g(a) end\n end\nend",
		"module M\n  class A\n    def f: (A | bool, untyped, ?Numeric?, *String, ?e: [Integer]) -> void\n  end\nend")
	table, class := s.infer(t), s.program.Class("M::A")
	at := func(column int) diag.Position { return diag.Position{File: "test.rbs", Line: 3, Column: column} }
	want := []DeclaredParam{
		{Register: 1, Name: "a", RBS: "A | bool", At: at(13), Classes: []string{"FalseClass", "M::A", "TrueClass"}},
		{Register: 3, Name: "c", RBS: "Numeric?", At: at(33), Classes: []string{"NilClass", "Numeric"}},
		{Register: 7, Name: "e", RBS: "[Integer]", At: at(56), Classes: []string{"Array"}},
	}
	fromJSON, err := s.read(toJSON(t, table))
	check(t, err)
	for _, table := range []*Table{table, fromJSON} {
		if diff := cmp.Diff(want, table.Declared(class.Lookup("f"))); diff != "" || table.Declared(class.Lookup("g")) != nil {
			t.Error(diff)
		}
	}
}

func TestNilTableClaimsNothing(t *testing.T) {
	var table *Table
	if table.Result(nil, 0).Known() || table.Param(nil, 1).Known() || table.Declared(nil) != nil {
		t.Error("a nil table has a claim")
	}
}

func TestBrokenSignaturesNameTheirPlace(t *testing.T) {
	s := loadText(t, testvm.Default, "class A\n  #: (Integer -> void\n  def f(a) end\nend\n", "")
	_, err := Infer(s.program, s.lib, s.inputs)
	wantError(t, err, "test.rb:2:15: expected")
}

func TestCircularSignaturesEnd(t *testing.T) {
	loadText(t, testvm.Default, "class A\n def f(a, b) a.g(b).h end\nend", `
		class B < C
		  include M
		  alias g h
		  alias h g
		end
		class C < B end
		module M include M end
		class D = D
		type t = u | Array[t]
		type u = t
		class A
		  def f: (B | D, t) -> u
		end`).infer(t)
}

func TestStructMembersHaveTypes(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		s := loadText(t, tree, `Token = Struct.new(:kind, :size)
class Word < Struct.new(:text); end
def f
  token = Token.new(:word, 1)
  token.size = 0.5
  [token.kind, token.size, Word.new("a").text, Word.new("b").to_a.first]
end`, "")
		if s.program.Class("Struct") == nil {
			t.Skip("this build has no Struct")
		}
		table := s.infer(t)
		for name, want := range map[string]string{"kind": "Symbol", "size": "Integer | Float", "text": "String", "first": "String?"} {
			if got := factAt(t, table, 6, name).Claim.String(); got != want {
				t.Errorf("%s is %s, want %s", name, got, want)
			}
		}
	})
}
