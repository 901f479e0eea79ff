package aotgen_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
)

func openScript(t *testing.T, tree testvm.Tree, script string) *pipeline.Session {
	t.Helper()
	session, err := pipeline.OpenProgram(t.Context(), pipeline.SourcesOf("", script), tree.Options(), false)
	check(t, err)
	return session
}

func scriptWith(t *testing.T, ruby string) string {
	return filepath.Join(testvm.WriteFiles(t, map[string]string{"app.rb": ruby}), "app.rb")
}

// scriptTwin runs a script as bytecode and with the options, and gives what the second run counted.
func scriptTwin(t *testing.T, tree testvm.Tree, script string, options pipeline.BuildOptions) pipeline.Stats {
	t.Helper()
	session := openScript(t, tree, script)
	want, _ := run(t, session, variant(aotgen.Bytecode), script)
	got, stats := run(t, session, options, script)
	if diff := cmp.Diff(want, got); diff != "" || want == "" {
		t.Fatalf("want the same output, and some: %s", diff)
	}
	return stats
}

func TestLoopsOfAClassBodyAreRegions(t *testing.T) {
	session := openScript(t, testvm.Default, scriptWith(t, `
module Crc
  class Table
    sum = 0
    sum += 1 while sum < 1000
    ROWS = Array.new(256) { |i| i * sum }
  end
end`))
	output, err := session.Compiler.Generate(t.Context(), session.Gem, pipeline.Options{})
	check(t, err)
	if regions := method(t, output, "<class:Crc::Table>").Regions; len(regions) != 2 {
		t.Errorf("want one for the loop and one for the call with a block, got %+v", regions)
	}
}

func TestATopLevelsCallsOfTheCoresRubyAreRegions(t *testing.T) {
	script := scriptWith(t, `
numbers = Array.new(100) { |i| i * 37 % 101 }
p numbers.inject(:+)
p numbers.partition(&:zero?).map(&:size)
numbers << nil
begin
  p numbers.inject(:+)
rescue TypeError => error
  p error.backtrace
end`)
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		stats := scriptTwin(t, tree, script, variant(aotgen.AOT))
		if stats.Methods[0].Resumes < 4 {
			t.Errorf("want native code entered for each of the four statements, got %+v", stats.Methods)
		}
	})
}

func TestClassBodiesRunNatively(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		for _, isCompact := range []bool{false, true} {
			options := variant(aotgen.AOT)
			options.Compact = &isCompact
			stats := scriptTwin(t, tree, testvm.Testdata("scripts", "class_bodies.rb"), options)
			for _, name := range []string{"<module:Crc>", "<class:Crc::Wave>", "<singleton:Crc::Wave>", "<class:Guarded>", "<class:Twice>"} {
				wantNative(t, stats, name)
			}
		}
	})
}

// The gem puts a shadow in the place of a method that waits, and the script's facts must know that for the method.
func TestAScriptCallsAGemsMethodThatWaits(t *testing.T) {
	dir := testvm.WriteFiles(t, map[string]string{
		"poller.rb": `
class Poller
  def poll(rounds)
    sum = 0
    rounds.times { |i| sum += i * i }
    sleep_ms 1 if sum < 0
    sum
  end
end`,
		"app.rb": "def sleep_ms(_) = nil\npoller = Poller.new\ntotal = 0\n300.times { |i| total += poller.poll(i) }\np total",
	})
	script := filepath.Join(dir, "app.rb")
	session, err := pipeline.OpenProgram(t.Context(), pipeline.SourcesOf(filepath.Join(dir, "poller.rb"), script), testvm.Default.Options(), false)
	check(t, err)
	output, stats := run(t, session, variant(aotgen.AOT), script)
	if output != "666037450\n" {
		t.Errorf("got %q", output)
	}
	wantNative(t, stats, "<main>")
}

// The tasks spin for so many ticks, whatever their speed.
const spinning = `
def spin(ticks)
  last = Task.tick + ticks
  sum = 0
  20_000.times { |i| sum = (sum + i) & 0xffff } while Task.tick < last
end
`

func TestATimeSliceEndsOnlyForAnotherTask(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		probe := scriptWith(t, "p Object.const_defined?(:Task)")
		if hasTasks, _ := run(t, openScript(t, tree, probe), variant(aotgen.Bytecode), probe); hasTasks == "false\n" {
			return
		}
		for _, c := range []struct {
			name, script string
			least, most  uint64
		}{
			{"alone", "GC.start; spin(300); p :done", 0, 3},
			{"above a lower priority", "Task.new(priority: 200) { p :last }; GC.start; spin(300); p :first", 0, 3},
			{"until a sleeper wakes", "Task.new { sleep_ms 100; p :woken }; Task.pass; spin(400); p :done", 1, 6},
			{"until it makes a rival", "spin(100); Task.new { p :rival }; spin(200); p :done", 1, 6},
			{"beside a busy task", "other = Task.new { spin(300) }; spin(300); other.join; p :done", 4, 1000},
		} {
			stats := scriptTwin(t, tree, scriptWith(t, spinning+c.script), variant(aotgen.AOT))
			count := exits(stats, report.Preempted)
			if count < c.least || count > c.most || !slices.ContainsFunc(stats.Methods, pipeline.MethodStats.Ran) {
				t.Errorf("%s: want native code that gives way %d to %d times, got %+v", c.name, c.least, c.most, stats)
			}
		}
	})
}
