package generate

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
	"github.com/mrbaot/mrbaot/twintest"
)

var everything = append(Dialect{"wide", "patterns", "awkward"}, optionalGems...)

// quickly builds without the optimiser, and with clang: on the long functions of these programs, gcc takes eight times as long.
func quickly(tree testvm.Tree) Setup {
	return Setup{VM: tree.Options(), CC: "clang", CFlags: []string{"-O0"}}
}

func TestGeneratedProgramsAgreeWithBytecode(t *testing.T) {
	t.Parallel()
	const count = 40
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		result, err := Run(t.Context(), Options{Setup: quickly(tree), Seed: 1, Count: count, Shrink: 1})
		if err != nil {
			t.Fatal(err)
		}
		for _, failure := range slices.Concat(result.Failures, result.Unusable) {
			t.Errorf("%s\n%s", failure, failure.Programs)
		}
		if result.Clean != count || result.NativeShare() < 0.3 {
			t.Errorf("too little ran as native code: %s", result)
		}
	})
}

func TestASeedGivesOneProgram(t *testing.T) {
	t.Parallel()
	if first, again := New(7, everything), New(7, everything); first != again {
		t.Errorf("two programs from one seed:\n%s\n%s", first, again)
	}
	if New(7, everything).Script == strings.ReplaceAll(New(8, everything).Script, "P8", "P7") {
		t.Error("two seeds give the same script")
	}
}

// A misspelt flag, kind or section would quietly keep a production out of every program.
func TestEveryProductionIsUsed(t *testing.T) {
	t.Parallel()
	used := map[*production]bool{}
	for seed := range uint64(6000) {
		tree := grow(seed, everything)
		for _, root := range []*node{tree.gem, tree.script} {
			root.walk(nil, func(n *node) { used[n.production] = true })
		}
	}
	for name, r := range grammar() {
		for i := range r.productions {
			if !used[&r.productions[i]] && name != "signatures" {
				t.Errorf("no program has production %d of %s: %v", i+1, name, r.productions[i].ruby)
			}
		}
	}
}

// plant builds the widened variant with a fault in its C.
func plant(right, wrong string) Setup {
	setup := quickly(testvm.Default)
	setup.Modes = []Mode{{Variant: aotgen.Widened}}
	setup.rewrite = func(c []byte) []byte { return bytes.ReplaceAll(c, []byte(right), []byte(wrong)) }
	return setup
}

func TestCompareBlamesTheRightProgram(t *testing.T) {
	t.Parallel()
	program := func(name, expression string) Program {
		return Program{Name: name, Ruby: "module " + name + "\n  def self.run(a) = " + expression + "\nend\n", Script: "p " + name + ".run(5)\n"}
	}
	programs := []Program{program("Sound", "a + 1"), program("Faulty", "a + 98765"), program("Raises", "raise"), program("Garbled", "a +* 1")}
	for kind, wrong := range map[twintest.Kind]string{twintest.Difference: "98766", twintest.Crash: "(abort(), 0)", twintest.BuildFailed: "@"} {
		t.Run(string(kind), func(t *testing.T) {
			result, err := Compare(t.Context(), programs, plant("98765", wrong))
			if err != nil || result.Clean != 1 || len(result.Unusable) != 2 || len(result.Failures) != 1 {
				t.Fatal(err, result, result.Failures)
			}
			if got := result.Failures[0]; got.Kind != kind || !slices.Equal(got.Programs, programs[1:2]) {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestBytecodeThatDependsOnTheHeapIsNotHeldAgainstTheCompiler(t *testing.T) {
	t.Parallel()
	program := Program{
		Name: "Shifty", Ruby: "module Shifty\n  def self.run(a) = a + 98765\nend\n",
		Script: "p Shifty.run(5), $padding.flatten(1).size\n",
	}
	result, err := Compare(t.Context(), []Program{program}, plant("98765", "98766"))
	if err != nil || result.Failures != nil || len(result.Unusable) != 1 || result.Unusable[0].Kind != twintest.Unstable {
		t.Fatal(err, result, result.Failures)
	}
}

func TestShrinkingKeepsOnlyWhatFails(t *testing.T) {
	t.Parallel()
	fails := func(p Program) bool { return strings.Contains(p.Ruby, "ensure") && strings.Contains(p.Ruby, ".size") }
	compare := func(programs []Program) (result Result, _ error) {
		for _, p := range programs {
			if fails(p) {
				result.Failures = append(result.Failures, Failure{Programs: []Program{p}, Kind: twintest.Crash})
			}
		}
		return result, nil
	}
	var before, after int
	for seed := range uint64(60) {
		if whole, _ := compare([]Program{New(seed, everything)}); whole.Failures != nil {
			shrunk, err := shrink(grow(seed, everything), whole.Failures[0], compare)
			if err != nil || !fails(shrunk.Programs[0]) {
				t.Fatal("the failure was lost: ", err, shrunk.Programs)
			}
			before, after = before+len(whole.Failures[0].Programs[0].Ruby), after+len(shrunk.Programs[0].Ruby)
		}
	}
	if after >= before/3 {
		t.Errorf("%d bytes only shrank to %d", before, after)
	}
}
