package oracle

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/driver/target"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
	"github.com/mrbaot/mrbaot/internal/front/gem"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle/observe"
	"github.com/mrbaot/mrbaot/oracle/rbs"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// observeScript runs a script with a gem of one file, and returns the gem's inferred table and what the run showed.
func observeScript(t *testing.T, tree testvm.Tree, ruby, signatures, script string) (*Table, *observe.Observer) {
	ctx, options := t.Context(), tree.Options()
	options.Defines = append(options.Defines, observe.Define)
	g, err := gem.Open(testvm.WriteGem(t, ruby, ""))
	check(t, err)
	opened, err := target.Open(ctx, options)
	check(t, err)
	vm, err := opened.VM(ctx, g, false)
	check(t, err)
	model, err := vm.Load(ctx, vm.StoreFor, tree.Ops(t), program.Facts{Defines: vm.Defines()})
	check(t, err)
	table := subject{model.Program, model.Libraries[vm.Gem.Name], Inputs{Signatures: []File{{Name: "test.rbs", Text: []byte(signatures)}}}}.infer(t)

	observer := table.Observer()
	object, err := vm.CompileNative(ctx, vm.Gem, [][]byte{observer.Source(target.Entry(vm.Gem), target.Loader(vm.Gem))}, guards.Runtime(), nil)
	check(t, err)
	compiled, err := vm.Script(ctx, script)
	check(t, err)
	command, err := vm.Command(ctx, target.Program{Native: map[string][]string{vm.Gem.Name: object}}, compiled)
	check(t, err)
	log := filepath.Join(t.TempDir(), "log")
	process := exec.CommandContext(ctx, command[0], command[1:]...)
	process.Env = append(os.Environ(), observe.FileVariable+"="+log)
	if output, err := process.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	check(t, observer.Read(readFile(t, log)))
	return table, observer
}

func TestObservingFindsEachWrongSignature(t *testing.T) {
	file := func(path string) string { return testvm.Testdata("cases", "wrong_rbs", path) }
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		_, observer := observeScript(t, tree, string(readFile(t, file("mrblib/wrong_rbs.rb"))), string(readFile(t, file("sig/wrong_rbs.rbs"))), file("main.rb"))
		var got []string
		for _, c := range observer.Contradictions() {
			got = append(got, strings.TrimLeft(strings.TrimPrefix(c.Name, "WrongRbs"), "#:"))
		}
		// All but initialize and claims_void: void admits any result.
		want := strings.Fields(`LIMIT @count @unset twice half scale below? pick pass negate head length_of label at lookup claims_integer
			trusts_claim claims_one_argument unset bump peer_count from_block maybe_assigned total repeat missing`)
		if diff := cmp.Diff(want, slices.Compact(got)); diff != "" {
			t.Error(diff)
		}
	})
}

const observed = `class Meter
  attr_reader :unit

  def initialize(unit = :mm, *marks, scale: 1)
    @unit = unit
    @marks = marks
  end

  def same(x)
    x
  end

  def twin(x)
    x
  end

  def each_key(table)
    table.each { |key, _| return yield(key) if key }
  end

  def never_run(n)
    n & 1
  end

  def safely
    same(1) / 0
  rescue ZeroDivisionError
    Meter
  end
end
`

func TestObservation(t *testing.T) {
	const signatures = `class Meter
  def initialize: (?String, *Numeric, ?scale: Integer) -> void
  def same: (Comparable) -> Comparable
  def each_key: (Hash[String, untyped]) { (String) -> void } -> untyped
end`
	script := filepath.Join(testvm.WriteFiles(t, map[string]string{"main.rb": `m = Meter.new
Meter.new("in", 1, 2.5, scale: 2)
m.twin(1.5); m.twin(nil); m.safely
m.each_key({a: [1]}) { |key| 1 }
`}), "main.rb")
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		table, observer := observeScript(t, tree, observed, signatures, script)
		var contradictions []string
		for _, c := range observer.Contradictions() {
			c.CalledFrom.File = strings.TrimPrefix(c.CalledFrom.File, filepath.Dir(script)+"/")
			contradictions = append(contradictions, c.String())
		}
		if diff := cmp.Diff([]string{
			"test.rbs:4:18: Meter#each_key: parameter table is declared Hash[String, untyped], but held keys of Symbol [rbs_contradicted]\n" +
				"  seen at test.rb:17, called from main.rb:4",
			"test.rbs:4:44: Meter#each_key: the block's parameter 1 is declared String, but was Symbol [rbs_contradicted]\n  seen at test.rb:18",
		}, contradictions); diff != "" {
			t.Error(diff)
		}

		table.Merge(observer)
		for line, want := range map[int]string{4: "unit: String", 9: "x: Integer", 13: "x: Float?", 18: "yield: Integer"} {
			name, claim, _ := strings.Cut(want, ": ")
			if fact := factAt(t, table, line, name); fact.Claim.String() != claim || fact.Source != types.FromObservation {
				t.Errorf("line %d: got %v, want %s", line, fact, want)
			}
		}
		if fact := factAt(t, table, 26, "/"); fact.Source == types.FromObservation {
			t.Errorf("a call that raised has the result %v", fact)
		}
		want := `class Meter
  @marks: Array[Integer | Float]
  @unit: Symbol | String
  attr_reader unit: Symbol | String
  def initialize: (?String unit, *Integer | Float marks, ?scale: Integer) -> void
  def same: (Integer x) -> Integer
  def twin: (Float? x) -> Float?
  def each_key: (Hash[Symbol, Array[untyped]] table) ?{ (Symbol) -> Integer } -> Integer
  def never_run: (Integer n) -> Integer
  def safely: () -> singleton(Meter)
end
`
		if diff := cmp.Diff(want, table.RBS()); diff != "" {
			t.Error(diff)
		}
		_, err := rbs.Parse("found.rbs", []byte(table.RBS()))
		check(t, err)
	})
}
