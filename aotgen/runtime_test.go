package aotgen_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
)

// twin runs a gem's main.rb as bytecode and with the options, and gives what the second run counted.
func twin(t *testing.T, tree testvm.Tree, gem string, options pipeline.BuildOptions) pipeline.Stats {
	t.Helper()
	session, script := open(t, tree, gem), filepath.Join(gem, "main.rb")
	if strings.HasSuffix(gem, ".rb") {
		script = filepath.Join(filepath.Dir(gem), "main.rb")
	}
	want, _ := run(t, session, variant(aotgen.Bytecode), script)
	got, stats := run(t, session, options, script)
	if diff := cmp.Diff(want, got); diff != "" || want == "" {
		t.Fatalf("want the same output, and some: %s", diff)
	}
	return stats
}

func gemWith(t *testing.T, ruby, rbs, script string) string {
	return filepath.Join(testvm.WriteFiles(t, map[string]string{"test.rb": ruby, "test.rbs": rbs, "main.rb": script}), "test.rb")
}

func TestNoConstructLeavesItsLoop(t *testing.T) {
	stats := twin(t, testvm.Default, testvm.Testdata("constructs"), variant(aotgen.AOT))
	for _, exit := range stats.Exits {
		if exit.Count > 3 {
			t.Errorf("%+v", exit)
		}
	}
	for _, m := range stats.Methods {
		if m.Declined > 0 {
			t.Errorf("%+v", m)
		}
	}
	if len(stats.Methods) < 39 {
		t.Errorf("only %d methods are native", len(stats.Methods))
	}
}

const busy = `
module Busy
  def self.count(n)
    sum = i = 0
    sum += (i += 1) while i < n
    sum
  end
  def self.nested(n) = (1..n).map { |i| sum = 0; i.times { |j| sum += j }; sum }
  def self.fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2)
end`

func TestLoopsAndRecursionGiveWayToTheScheduler(t *testing.T) {
	gem := gemWith(t, busy, "", "p Busy.count(50), Busy.nested(9), Busy.fib(9)")
	for _, flag := range []string{"0", "1"} {
		options := variant(aotgen.Widened)
		options.CFlags = []string{"-DMRBAOT_POLL_FLAG=stand_in"}
		options.Rewrite = func(c []byte) []byte { return append(c, "volatile mrb_bool stand_in = "+flag+";\n"...) }
		stats := twin(t, testvm.Default, gem, options)
		loops, calls := exits(stats, report.Preempted), exits(stats, report.Depth)
		if flag == "0" && loops+calls > 0 || flag == "1" && (loops < 50 || calls == 0) {
			t.Errorf("with the flag at %s, loops gave way %d times and calls %d", flag, loops, calls)
		}
	}
}

func TestTasks(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		// The VM itself says whether it has tasks, so a gem that changes its name cannot turn this test off.
		gem := gemWith(t, busy, "", "Busy.count(100_000); p Object.const_defined?(:Task)")
		hasTasks, counted := run(t, open(t, tree, gem), variant(aotgen.Widened), filepath.Join(filepath.Dir(gem), "main.rb"))
		if hasTasks == "false\n" {
			if !slices.ContainsFunc(counted.Methods, pipeline.MethodStats.Ran) || exits(counted, report.Preempted) > 0 {
				t.Errorf("without a scheduler, want a native loop that never gives way, got %+v", counted)
			}
			return
		}
		if stats := twin(t, tree, testvm.Testdata("tasks", "gem.rb"), variant(aotgen.Widened)); exits(stats, report.Preempted) == 0 {
			t.Error("no loop was preempted")
		}
	})
}

func TestALoopComesBackAfterAnExit(t *testing.T) {
	gem := gemWith(t, "module Mixed; def self.sum(list) = list.inject(0) { |sum, x| sum + x.to_i }; end",
		"module Mixed\n def self.sum: (Array[Integer]) -> Integer\nend", `p Mixed.sum([1] * 500 + ["7"] + [2] * 500)`)
	stats := twin(t, testvm.Default, gem, variant(aotgen.AOT))
	if m := stats.Methods[0]; m.Resumes != 1 || exits(stats, report.WrongType) != 1 {
		t.Errorf("want one exit and one return, got %+v", stats)
	}
}

func TestAMethodComesBackAfterACalleeHasLeft(t *testing.T) {
	stats := twin(t, testvm.Default, testvm.Testdata("regressions", "coming_back", "gem.rb"), variant(aotgen.AOT))
	i := slices.IndexFunc(stats.Methods, func(m pipeline.MethodStats) bool { return m.Name == "ComingBack.after_callees" })
	if m := stats.Methods[i]; m.Resumes != 3 {
		t.Errorf("want a return for each call that the VM made and that did not raise, got %+v", m)
	}
}

func TestAMethodThatKeepsFailingTurnsBackIntoBytecode(t *testing.T) {
	gem := gemWith(t, "module Wrong; def self.mix(a) = a * 3 + a * a - (a * 2 + 1) * a; end",
		"module Wrong\n def self.mix: (Integer) -> Integer\nend", "sum = 0; 5000.times { sum += Wrong.mix(0.5) }; p sum")
	if m := twin(t, testvm.Default, gem, variant(aotgen.AOT)).Methods[0]; m.Declined == 0 || m.Declined > 1000 {
		t.Errorf("want it tried, and then no longer, got %+v", m)
	}
}

func TestAnUndoneRedefinitionLetsNativeCodeRunAgain(t *testing.T) {
	gem := gemWith(t, "module Bits; def self.low(n) = (n & 7) + (n & 3); end", "module Bits\n def self.low: (Integer) -> Integer\nend", `
p Bits.low(9)
class Integer; alias_method :kept, :&; def &(_) = 50; end
p Bits.low(9)
class Integer; alias_method :&, :kept; end
p Bits.low(9)`)
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		if m := twin(t, tree, gem, variant(aotgen.Widened)).Methods[0]; m.Completions != 2 || m.Declined != 1 {
			t.Errorf("got %+v", m)
		}
	})
}

func TestKnownVMsTakeTheHooks(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		vm := tree.VM(t, "")
		own, err := vm.CompileDir(t.Context(), guards.Runtime())
		check(t, err)
		all, err := vm.RuntimeObjects(t.Context(), guards.Runtime())
		if check(t, err); len(all) != len(own)+len(vm.Hooks) {
			t.Errorf("%d of %d files compile with the hooks", len(all)-len(own), len(vm.Hooks))
		}
	})
}

// picotest's stubs do this.
const replacesSingleton = `
static mrb_value seven(mrb_state *mrb, mrb_value self) { return (void)mrb, (void)self, mrb_fixnum_value(7); }

static mrb_value
stub(mrb_state *mrb, mrb_value self)
{
  struct RClass *above = mrb_basic_ptr(self)->c, *c = (struct RClass *)mrb_obj_alloc(mrb, MRB_TT_SCLASS, mrb->class_class);
  c->super = above;
  mrb_basic_ptr(self)->c = c;
  mrb_define_method(mrb, c, "load", seven, MRB_ARGS_NONE());
  return self;
}

#undef mrbaot_install
void mrbaot_install(mrb_state *mrb, const aot_gem *gem);
void install_with_stub(mrb_state *mrb, const aot_gem *gem) { mrbaot_install(mrb, gem), mrb_define_method(mrb, mrb->module_class, "stub", stub, 0); }
`

func TestASingletonClassThatCReplacesIsHonoured(t *testing.T) {
	gem := gemWith(t, "module Meta; def self.load = 1; end; module User; def self.next = Meta.load + 1; end", "", "p User.next; Meta.stub; p User.next")
	options := variant(aotgen.Widened)
	options.Rewrite = func(c []byte) []byte {
		return slices.Concat([]byte("#define mrbaot_install install_with_stub\n"), c, []byte(replacesSingleton))
	}
	got, stats := run(t, open(t, testvm.Default, gem), options, filepath.Join(filepath.Dir(gem), "main.rb"))
	if got != "2\n8\n" || !slices.ContainsFunc(stats.Methods, pipeline.MethodStats.Ran) {
		t.Errorf("got %q, with %+v", got, stats)
	}
}

func TestEndlessRecursionStopsAtTheSameDepth(t *testing.T) {
	gem := gemWith(t, `
module Deep
  def self.down(n) = down(@depth = n + 1) + 1
  def self.by_block(n) = 1.times { by_block(@depth = n + 1) }
  def self.depth = @depth
end`, "", "%i[down by_block].each { |name| begin; Deep.__send__(name, 0); rescue SystemStackError; p Deep.depth; end }")
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		for _, stack := range []string{"512", "6144"} {
			options := variant(aotgen.Widened)
			options.CFlags = []string{"-DMRBAOT_C_STACK=" + stack}
			if stats := twin(t, tree, gem, options); exits(stats, report.Depth) == 0 {
				t.Error("native recursion never met its limit")
			}
		}
	})
}

func TestRescueAndEnsureRunWhereverMemoryRunsOut(t *testing.T) {
	failing, err := os.ReadFile(testvm.Testdata("no_memory", "failing.c"))
	if err != nil {
		t.Fatal(err)
	}
	options := variant(aotgen.Widened)
	options.Rewrite = func(c []byte) []byte { return append(c, failing...) }
	got, stats := run(t, open(t, testvm.Default, testvm.Testdata("no_memory", "gem.rb")), options, testvm.Testdata("no_memory", "main.rb"))
	if want := strings.ReplaceAll("[:leave, _, 0]\n[:to_s, _, 0]\n[:grow, _, 0]\n[:tabulate, _, 0]\n", " _", ` ["ok", "rescued"]`); got != want || exits(stats, report.Raises) == 0 {
		t.Errorf("after %d exits for want of memory, got\n%swant\n%s", exits(stats, report.Raises), got, want)
	}
}

func TestAMainLoopThatOnlyPollsRestsUntilThereIsWork(t *testing.T) {
	gem := gemWith(t, `
class Lamp
  def run(idle, busy)
    leds = Array.new(64, 1)
    tick = 0
    while tick < idle + busy
      tick += 1
      64.times { |i| leds[i] = (leds[i] * 3 + tick) & 255 } if tick > idle
      Fiber.yield
    end
    leds.first(4)
  end
end`, "", `
lamp = Fiber.new { p Lamp.new.run(20_000, 3000) }
lamp.resume while lamp.alive?`)
	waits := exits(twin(t, testvm.Default, gem, variant(aotgen.AOT)), report.CallsVM)
	if waits < 2000 || waits > 4000 {
		t.Errorf("want few of the 20,000 idle rounds native and most of the 3,000 busy ones, got %d in all", waits)
	}
}

func TestARestingLoopWakesWithoutACollection(t *testing.T) {
	gem := gemWith(t, `
class Lamp
  def shade(level, tick)
    level = (level * 3 + tick) & 255
    level > 200 ? level - 200 : level + 7
  end

  def run(idle, busy)
    level = tick = 0
    while tick < idle + busy
      tick += 1
      level = shade(shade(shade(shade(level, tick), 1), 2), 3) if tick > idle
      Fiber.yield if tick <= idle
    end
    level
  end
end`, "", `
GC.disable
lamp = Fiber.new { p Lamp.new.run(2000, 20_000) }
lamp.resume while lamp.alive?`)
	stats := twin(t, testvm.Default, gem, variant(aotgen.AOT))
	if waits := exits(stats, report.CallsVM); waits > 1000 {
		t.Errorf("want the loop to rest in most of its 2,000 idle rounds, got %d native", waits)
	}
	if m := counted(t, stats, "Lamp#shade"); m.Entries > 20_000 || m.Inlined < 60_000 {
		t.Errorf("want the loop to inline most of the 80,000 calls, got %+v", m)
	}
}

func TestALoopThatFailsItsTrialsRestsAgain(t *testing.T) {
	gem := gemWith(t, `
class Lamp
  def shade(level, tick)
    level = (level * 3 + tick) & 255
    level > 200 ? level - 200 : level + 7
  end

  def run(rounds)
    level = tick = 0
    while tick < rounds
      tick += 1
      level = shade(shade(shade(shade(level, tick), 1), 2), 3)
      Fiber.yield
    end
    level
  end
end`, "", `
GC.disable
lamp = Fiber.new { p Lamp.new.run(50_000) }
lamp.resume while lamp.alive?
GC.enable
GC.start`)
	// The loop first rests after about 250 waits, and each of some 50 trials adds a few.
	waits := exits(twin(t, testvm.Default, gem, variant(aotgen.AOT)), report.CallsVM)
	if waits < 350 || waits > 1000 {
		t.Errorf("want a few of the 50,000 rounds native for each trial, got %d in all", waits)
	}
}
