package aotgen_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
)

func counted(t *testing.T, stats pipeline.Stats, name string) pipeline.MethodStats {
	t.Helper()
	i := slices.IndexFunc(stats.Methods, func(m pipeline.MethodStats) bool { return m.Name == name })
	if i < 0 {
		t.Fatalf("%s is not native", name)
	}
	return stats.Methods[i]
}

// factsGem gives a copy of a gem in testdata/facts, with a script of the test's own.
func factsGem(t *testing.T, name, script string) string {
	t.Helper()
	ruby, err := os.ReadFile(testvm.Testdata("facts", name, "gem.rb"))
	check(t, err)
	rbs, _ := os.ReadFile(testvm.Testdata("facts", name, "gem.rbs")) // not every gem has one
	return gemWith(t, string(ruby), string(rbs), script)
}

// waiting is the aot variant as it ships: a build with statistics would not let methods wait.
func waiting() pipeline.BuildOptions {
	options := variant(aotgen.AOT)
	options.Rewrite = func(c []byte) []byte { return bytes.ReplaceAll(c, []byte("AOT_EAGER_IF_COUNTED"), []byte("0")) }
	return options
}

func TestCompilingChangesNoSymbol(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		stats := twin(t, tree, testvm.Testdata("facts", "symbol_order", "gem.rb"), variant(aotgen.Widened))
		for _, name := range []string{"Sum.to", "Sum.labels", "Sum.sized"} {
			if m := counted(t, stats, name); m.Completions == 0 {
				t.Errorf("want it to finish natively, got %+v", m)
			}
		}
		if m := counted(t, stats, "Sum.ticks"); m.Entries == 0 {
			t.Errorf("want it entered, got %+v", m)
		}
	})
}

func TestAReaderOfFramesIsKnownUnderAnyName(t *testing.T) {
	for name, script := range map[string]string{
		"alias":             "module Kernel; alias my_eval eval; end; p Locals.by_name(3)",
		"alias of an alias": "module Kernel; alias_method :first, :eval; alias_method :my_eval, :first; end; p Locals.by_name(3)",
		"after a call":      "def my_eval(_) = 0; p Locals.by_name(3); class Object; alias my_eval eval; end; p Locals.by_name(3)",
		"then replaced":     "module Kernel; alias kept eval; def eval(_) = 0; alias my_eval kept; end; p Locals.by_name(3)",
		"send":              "class Object; alias dispatch __send__; end; p Locals.by_send(3)",
		"instance_eval":     "class Runner; alias run instance_eval; end; p Locals.on(Runner.new, 3)",
		"module function":   "module Runner; include Kernel; alias run eval; module_function :run; end; p Locals.on(Runner, 3)",
		"copied class":      "class Runner; alias run instance_eval; end; p Locals.on(Runner.dup.new, 3)",
		"Method#call":       "p Locals.by_call(method(:eval), 3)",
		"Method#[]":         "p Locals.by_index(Kernel.instance_method(:eval).bind(self), 3)",
	} {
		t.Run(name, func(t *testing.T) {
			gem := factsGem(t, "eval_alias", script+"; p Locals.bystander(4)")
			if m := counted(t, twin(t, testvm.Default, gem, variant(aotgen.Widened)), "Locals.bystander"); m.Completions != 1 {
				t.Errorf("want a method that does not mention the name to stay native, got %+v", m)
			}
		})
	}
}

func TestAnAliasMadeDuringARunSeesEveryLocal(t *testing.T) {
	gem := factsGem(t, "late_eval_alias", "p Late.run(3) { Late.rename }")
	if m := counted(t, twin(t, testvm.Default, gem, variant(aotgen.Widened)), "Late.run"); m.Entries != 1 {
		t.Errorf("want it entered before the alias is made, got %+v", m)
	}
}

func TestAReaderOfFramesAsMethodMissingStopsEveryMethod(t *testing.T) {
	gem := factsGem(t, "eval_alias", `
p Locals.bystander(4)
class Runner; alias method_missing __send__; end
p Locals.bystander(4)`)
	if m := counted(t, twin(t, testvm.Default, gem, variant(aotgen.Widened)), "Locals.bystander"); m.Completions != 1 || m.Declined != 1 {
		t.Errorf("got %+v", m)
	}
}

func TestAnotherFunctionOfAReadersNameIsNone(t *testing.T) {
	gem := factsGem(t, "eval_alias", `class String; alias send upcase; alias run send; def run(_) = 1; end; p Locals.on("a", 3)`)
	if m := counted(t, twin(t, testvm.Default, gem, variant(aotgen.Widened)), "Locals.on"); m.Entries != 1 {
		t.Errorf("got %+v", m)
	}
}

// Some VMs' caches keep a removed constant for a while, so bytecode is no reference here.
func TestARemovedConstantIsGone(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		dir := testvm.Testdata("facts", "removed_constant")
		got, stats := run(t, open(t, tree, filepath.Join(dir, "gem.rb")), variant(aotgen.Widened), filepath.Join(dir, "main.rb"))
		if got != "6\n8\nNameError\nNameError\n" || counted(t, stats, "Lib.after").Entries != 2 {
			t.Errorf("got %q, with %+v", got, stats)
		}
	})
}

func TestOnlyWhatIsWatchedMovesTheCounters(t *testing.T) {
	dir := testvm.Testdata("facts", "watching")
	counters, err := os.ReadFile(filepath.Join(dir, "counters.c"))
	check(t, err)
	options := variant(aotgen.Widened)
	options.Rewrite = func(c []byte) []byte {
		return slices.Concat([]byte("#define mrbaot_install install_with_counters\n"), c, counters)
	}
	const want = `new constants: neither
a new method in a watched class: neither
a new class with watched names: neither
a new subclass: neither
variables of a watched class: neither
an object loses a variable: neither
an object gains another method: neither
an object gains a watched method: changes
an object is extended: changes
a watched class includes: epoch
that module gains a watched name: epoch
a watched constant is set: epoch
a watched name is removed: epoch
a cached class is freed: epoch
`
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		got, stats := run(t, open(t, tree, filepath.Join(dir, "gem.rb")), options, filepath.Join(dir, "main.rb"))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
		if m := counted(t, stats, "Survey.total"); m.Declined != 0 || m.Completions != m.Entries {
			t.Errorf("want every call native, got %+v", m)
		}
	})
}

func TestAMethodWaitsUnlessItLoops(t *testing.T) {
	const calls = 300
	gem := factsGem(t, "watching", fmt.Sprintf("p Survey.total(Shape.new, 5); p (0...%d).map { |i| Survey.twice(i) }", calls))
	stats := twin(t, testvm.Default, gem, waiting())
	if m := counted(t, stats, "Survey.total"); m.Completions != 1 {
		t.Errorf("want a loop native at once, got %+v", m)
	}
	if m := counted(t, stats, "Survey.twice"); m.Declined == 0 || m.Declined > 50 || m.Completions != calls-m.Declined {
		t.Errorf("want a few calls as bytecode and the rest native, got %+v", m)
	}
}

func TestAWalkWaitsOnlyWhileItsDataIsSmallAndAtHand(t *testing.T) {
	for _, c := range []struct {
		call, method string
		isNative     bool
	}{
		{"Basket.new([1, 2, 3]).sum", "Basket#sum", false},
		{"Basket.new([1] * 5000).sum", "Basket#sum", true},
		{"Basket.new([1, 2, 3]).pairs", "Basket#pairs", false},
		{"Basket.new([1] * 50).pairs", "Basket#pairs", true},
		{"Basket.new([1, 2, 3]).triples", "Basket#triples", true},
		{"Basket.new([]).sum_of_table", "Basket#sum_of_table", true},
		{"Basket.new([]).fib(2)", "Basket#fib", false},
		{"Basket.new([]).fib(15)", "Basket#fib", true},
	} {
		m := counted(t, twin(t, testvm.Default, factsGem(t, "watching", "p "+c.call), waiting()), c.method)
		if ranNatively := m.Completions > 0; ranNatively != c.isNative || m.Declined > 50 {
			t.Errorf("%s: want native to be %v, got %+v", c.call, c.isNative, m)
		}
	}
}

func TestRechecksDemoteNoMethod(t *testing.T) {
	gem := factsGem(t, "watching", `
shape = Shape.new
2000.times { Shape.const_set(:SIDES, 4); Survey.total(shape, 1); Survey.twice(1) }
p Survey.total(shape, 100)
1000.times { |i| Survey.twice(i) }`)
	stats := twin(t, testvm.Default, gem, waiting())
	if m := counted(t, stats, "Survey.total"); m.Completions != 2001 {
		t.Errorf("want a loop native throughout, got %+v", m)
	}
	if m := counted(t, stats, "Survey.twice"); m.Completions < 950 || m.Completions > 1000 {
		t.Errorf("want it to wait while the definitions go on, and then to be native, got %+v", m)
	}
}

func TestAMethodWhoseFactsStayFalseCostsNothingInTheEnd(t *testing.T) {
	gem := factsGem(t, "watching", "class Integer; def &(_) = 1; end; sum = 0; 30_000.times { |i| sum += Survey.twice(i) }; p sum")
	if m := counted(t, twin(t, testvm.Default, gem, waiting()), "Survey.twice"); m.Entries != 0 || m.Declined == 0 || m.Declined > 11_000 {
		t.Errorf("want its bytecode put back, got %+v", m)
	}
}
