package aotgen_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
)

func TestEachKindOfCallBecomesItsOperations(t *testing.T) {
	for name, c := range map[string]struct {
		ruby         string
		has, hasNone []string
	}{
		"a C method": {
			ruby:    `def f(n) = n.times { Time.at(n) }`,
			has:     []string{"find_method", "invoke"},
			hasNone: []string{"new_closure", "store_local", "exit call"},
		},
		"a block that is kept": {
			ruby: `def f(n) = keep { n += 1 }; def keep(&block) = @block = block; def run = @block.call`,
			has:  []string{"new_closure", "store_local", "find_upvar", "store_upvar", "find_block"},
		},
		"a lambda that stays": {
			ruby:    `def f(n); add = ->(x) { x + n }; add.call(1); end`,
			hasNone: []string{"new_closure", "invoke"},
		},
		"a Symbol's block that is kept": {
			ruby:    `def f(n) = keep(&:abs); def keep(&block) = @block = block; def run = @block.call(1)`,
			has:     []string{"new_detached", "is_lambda_of", "find_method"},
			hasNone: []string{"exit closure"},
		},
		"a Method as a block": {
			ruby:    `def f(n) = [n, 1].map(&method(:twice)); def twice(n) = n * 2`,
			has:     []string{"new_detached", "is_lambda_of"},
			hasNone: []string{"exit closure"},
		},
		"a callee that allocates often, under an ensure": {
			ruby: `def f(n); rows(n); ensure; @done = true; end
				def rows(n) = n.times { |i| i.times { |j| @row = [i.to_s, j.to_s, [i, j, n, n]] } }`,
			has: []string{"find_method", "invoke"},
		},
		"a callee that allocates once, under an ensure": {
			ruby:    `def f(n); row(n); ensure; @done = true; end; def row(n); n.times { @count = 1 }; @row = [n, n]; end`,
			hasNone: []string{"invoke"},
		},
		"send with a splat": {
			ruby:    `def f(table, n) = send(*table[n])`,
			has:     []string{"find_method"},
			hasNone: []string{"copy_array"},
		},
		"a Hash that is returned after a call": {
			ruby:    `def f(n) = { at: Time.at(n) }`,
			has:     []string{"fill_hash_by_symbol"},
			hasNone: []string{"fill_hash"},
		},
		"an Array as a key": {
			ruby:    `def f(n); seen = {}; seen[[n, 1]] = 2; seen[[n, 2]]; end`,
			has:     []string{"store_object_key", "object_key_at", "find_hash_read", "invoke"},
			hasNone: []string{"hash.[]"},
		},
		"a key with a hash of its own": {
			ruby:    `def hash = 1; def f(n); seen = {}; n.times { seen[self] = n }; seen[self]; end`,
			has:     []string{"find_hash_read", "invoke"},
			hasNone: []string{"object_key_at"},
		},
		"a Hash with a default Proc": {
			ruby:    `def f(n); memo = Hash.new { |_, key| key }; n.times { |i| @sum = memo[i] }; end`,
			has:     []string{"hash_at_or_undef", "find_hash_read"},
			hasNone: []string{"hash.[]"},
		},
		"a Hash without one, beside it": {
			ruby:    `def g = Hash.new { 1 }; def f(n); plain = {}; n.times { |i| plain[i] = plain[i - 1] }; end`,
			hasNone: []string{"hash_at_or_undef"},
		},
		"a splat of a Range": {
			ruby:    `def f(n) = [0, *(1..n)]`,
			has:     []string{"find_splat", "invoke"},
			hasNone: []string{"exit call"},
		},
		"zip": {
			ruby: `def f(n) = Array.new(n, 1).zip(Array.new(n, 2))`,
			has:  []string{"array.zip"},
		},
		"zip, where each is not the core's": {
			ruby:    `class ::Array; def each = self; end; def f(n) = Array.new(n, 1).zip(Array.new(n, 2))`,
			hasNone: []string{"array.zip"},
		},
		"operands that a primitive declines": {
			ruby: `def f(n) = Array.new(n, 0.5).join`,
			has:  []string{"array.join", "invoke"},
		},
		"a double splat, to super": {
			ruby:    `def g(a: 1) = a; class G < F; def g(**options) = super(**options, a: 2); end`,
			has:     []string{"hash_merge"},
			hasNone: []string{"exit call", "exit instruction"},
		},
		"a bare super with rest arguments": {
			ruby:    `def g(*all) = all; class G < F; def g(a, *others) = super; end`,
			hasNone: []string{"exit call", "exit instruction"},
		},
		"block_given? in a block that is kept": {
			ruby: `def f = keep { block_given? }; def keep(&block) = @block = block; def run = @block.call`,
			has:  []string{"find_methods_block"},
		},
		"send with a String": {
			ruby: `def f(n) = send("on_#{n}"); def on_1 = 1`,
			has:  []string{"intern", "invoke"},
		},
		"work after a guard that is certain to fail": {
			ruby: `def f(n) = n.times { |i| (:a..:c).first; 8.times { |bit| @sum = i ^ bit } }`,
			has:  []string{"int_xor"},
		},
		"a comparison with a condition": {
			ruby: `def f(n) = (n.size > 1) != @was`,
			has:  []string{"is_bool"},
		},
		"a splat after other arguments": {
			ruby:    `def f(row) = g(1, *row); private def g(a, b, c) = a + b + c`,
			hasNone: []string{"array_concat", "copy_array"},
		},
		"new, on a class that is not known": {
			ruby: `def f(maker) = maker.new(1); def initialize(n) = @n = n`,
			has:  []string{"is_instance", "invoke"},
		},
		"a constant of one of several classes": {
			ruby: `K = 1; class G < F; K = 2; end; def f(n) = [F, G][n]::K`,
			has:  []string{"identical"},
		},
		"send of an operator, to a receiver of unknown class": {
			ruby: `def f(x, n) = x.send(%i[+ -][n], 1)`,
			has:  []string{"holds_for", "invoke"},
		},
		"a claim that the call contradicts": {
			ruby: "\n#: () -> Symbol\ndef g = send(@name)\ndef f = g * 3",
			has:  []string{"int_mul"},
		},
		"a default Proc that reads its Hash": {
			ruby:    `def f = Hash.new { |memo, key| memo[key - 1] }; def run(block) = block.call`,
			has:     []string{"hash_at_or_undef"},
			hasNone: []string{"hash.[]"},
		},
		"a format in a constant": {
			ruby: `CLOCK = "%02d:%02d"; def f(n) = format(CLOCK, n / 60, n % 60)`,
			has:  []string{"format_int", "format_char", "invoke"},
		},
		"a format that fits no guess": {
			ruby:    `CLOCK = "%02d:%02d"; def f(n) = format(CLOCK, n)`,
			hasNone: []string{"format_int"},
		},
		"a reader of frames": {
			ruby:    `def f(n) = n.times { local_variables }`,
			hasNone: []string{"invoke"},
		},
		"a rare path beside a guess": {
			ruby:    `def f(list); sum = 0; list.each { |x| sum += x.size }; sum; end`,
			hasNone: []string{"invoke"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			gem := gemWith(t, "class F; "+c.ruby+"; end", "", "")
			ssa := generate(t, testvm.Default, gem, pipeline.Options{Variant: aotgen.Widened, KeepSSA: true}).SSA
			for _, op := range c.has {
				if !strings.Contains(ssa, " "+op+" ") {
					t.Errorf("want %s in:\n%s", op, ssa)
				}
			}
			for _, op := range c.hasNone {
				if strings.Contains(ssa, " "+op+" ") {
					t.Errorf("want no %s in:\n%s", op, ssa)
				}
			}
		})
	}
}

func TestAMethodThatWaitsStaysBytecodeAndHasRegions(t *testing.T) {
	output := generate(t, testvm.Default, testvm.Testdata("cliffs", "fiber_loop", "gem.rb"), pipeline.Options{Variant: aotgen.AOT})
	m := method(t, output, "Ppu#main_loop")
	if m.Status != report.Bytecode || m.Reason != report.Waits || len(m.Regions) == 0 {
		t.Errorf("got %+v", m)
	}
}

func TestCliffsStayNative(t *testing.T) {
	const rounds, mostExits = "100", 10
	for _, name := range []string{"stored_block", "sixteen_classes", "send_table", "splat_new"} {
		t.Run(name, func(t *testing.T) {
			ruby, err := os.ReadFile(testvm.Testdata("cliffs", name, "gem.rb"))
			check(t, err)
			script, err := os.ReadFile(testvm.Testdata("cliffs", name, "main.rb"))
			check(t, err)
			gem := gemWith(t, string(ruby), "", strings.ReplaceAll(string(script), "ARGV[0]", rounds))
			stats := twin(t, testvm.Default, gem, variant(aotgen.AOT))
			if !slices.ContainsFunc(stats.Methods, pipeline.MethodStats.Ran) || exits(stats) > mostExits {
				t.Errorf("got %+v", stats)
			}
		})
	}
}

func TestALoopComesBackWhenOnlyTheVMHasChangedALocal(t *testing.T) {
	gem := gemWith(t, `
module Filter
  def self.run(n)
    spikes = sum = 0
    n.times do |i|
      begin
        raise "spike" if i % 100 == 0
        sum += i
      rescue
        spikes += 1
      end
    end
    [sum, spikes]
  end
end`, "", "p Filter.run(1000)")
	if m := counted(t, twin(t, testvm.Default, gem, variant(aotgen.AOT)), "Filter.run"); m.Resumes < 10 {
		t.Errorf("want it back after each rescue, got %+v", m)
	}
}

func TestALongChainOfCallsLooksAtTheCStack(t *testing.T) {
	const length = 40
	var ruby strings.Builder
	for i := range length {
		fmt.Fprintf(&ruby, "def self.m%d(n); j = 0; j += 1 while j < n; j += 2 while j < 2 * n; m%d(n) + j; end\n", i, i+1)
	}
	gem := gemWith(t, fmt.Sprintf("module Chain\n%sdef self.m%d(n) = n\nend", &ruby, length), "", "p Chain.m0(2)")
	options := variant(aotgen.Widened)
	options.CFlags = []string{"-DMRBAOT_C_STACK=256", "-O0"}
	if stats := twin(t, testvm.Default, gem, options); exits(stats, report.Depth) == 0 {
		t.Errorf("the chain never met its limit: %+v", stats)
	}
}

func TestCodeGrowsInStepWithAChainOfSubclasses(t *testing.T) {
	sizeFor := func(classes int) int {
		ruby := "class C0; def v = 1; def run(n); s = 0; n.times { s += v }; s; end; end\n"
		for i := 1; i <= classes; i++ {
			ruby += fmt.Sprintf("class C%d < C%d; def v = super + 1; end\n", i, i-1)
		}
		return len(generate(t, testvm.Default, gemWith(t, ruby, "", ""), pipeline.Options{Variant: aotgen.AOT}).C)
	}
	if small, large := sizeFor(40), sizeFor(160); large > 6*small {
		t.Errorf("40 classes give %d bytes of C, and 160 give %d", small, large)
	}
}

func TestAGuardsExitKeepsTheLocalsThatABindingReaches(t *testing.T) {
	gem := gemWith(t, `
class Report
  attr_writer :rows
  def initialize; @rows = [1, 2, 3]; @runs = 0; end
  def total(n)
    title = n * 2
    @runs += 1
    sum = 0
    @rows.each { |x| sum += x }
    sum
  end
end`, "", `
class Template
  def each(&block) = p((block.binding.eval("[n, title]") rescue :no_binding))
end
report = Report.new
report.rows = Template.new
report.total(21)`)
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		if m := counted(t, twin(t, tree, gem, variant(aotgen.Widened)), "Report#total"); !m.Ran() {
			t.Errorf("got %+v", m)
		}
	})
}

func TestARegionWhoseFirstGuardFailsRunsAsBytecode(t *testing.T) {
	// Inference takes the receiver for an Array.
	dir := testvm.WriteFiles(t, map[string]string{"app.rb": `
list = [1, 2]
eval("list = 3..4")
sum = 0
list.each { |x| sum += x }
p sum`})
	script := filepath.Join(dir, "app.rb")
	session, err := pipeline.OpenProgram(t.Context(), pipeline.SourcesOf("", script), testvm.Default.Options(), false)
	check(t, err)
	if got, stats := run(t, session, variant(aotgen.Widened), script); got != "7\n" || exits(stats, report.WrongType) != 1 {
		t.Errorf("want 7 after one exit, got %q and %+v", got, stats)
	}
}

func TestBlocksInsideAFiberAreNative(t *testing.T) {
	dir := testvm.WriteFiles(t, map[string]string{"app.rb": `
STEP = 2
sum = 0
fiber = Fiber.new do
  loop do
    20.times { |i| sum += i * STEP }
    Fiber.yield
  end
end
100.times { fiber.resume }
p sum`})
	script := filepath.Join(dir, "app.rb")
	session, err := pipeline.OpenProgram(t.Context(), pipeline.SourcesOf("", script), testvm.Default.Options(), false)
	check(t, err)
	if got, stats := run(t, session, variant(aotgen.AOT), script); got != "38000\n" || exits(stats, report.CallsVM) < 100 {
		t.Errorf("want 38000, and an exit for each wait, got %q and %+v", got, stats)
	}
}

func TestEverydayCallsOfAScriptStayNative(t *testing.T) {
	dir := testvm.WriteFiles(t, map[string]string{"app.rb": `
class Gauge
  def initialize = @watchers = []
  def watch(&block) = @watchers << block
  def set(list) = @watchers.each { |watcher| watcher.call(list.inject(:+), list.each_with_index.map { |n, i| n * i }) }
end
gauge = Gauge.new
total = 0
gauge.watch { |sum, weighted| total += sum + weighted.last }
100.times { |i| gauge.set([1, 2, 3].map { |n| n + i }) }
p total`})
	script := filepath.Join(dir, "app.rb")
	for _, isCompact := range []bool{false, true} {
		session, err := pipeline.OpenProgram(t.Context(), pipeline.SourcesOf("", script), testvm.Default.Options(), false)
		check(t, err)
		build := variant(aotgen.AOT)
		build.Compact = &isCompact
		got, stats := run(t, session, build, script)
		wantNative(t, stats, "Gauge#set")
		if got != "25950\n" || exits(stats) > 10 {
			t.Errorf("compact %t: want 25950 and few exits, got %q and %+v", isCompact, got, stats.Exits)
		}
	}
}
