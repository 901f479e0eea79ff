package firmware

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/mrbaot/mrbaot/internal/driver/testvm"
	"github.com/mrbaot/mrbaot/twintest"
)

func expectTwins(t *testing.T, gem, script string, build twintest.Build) *twintest.Report {
	t.Helper()
	report, err := twintest.Run(t.Context(), []string{gem}, twintest.Options{Build: build, Script: script, NoBisect: true})
	if err != nil {
		t.Fatal(err)
	}
	if !report.Passed {
		t.Fatal(report)
	}
	return report
}

// The board's VM has no boxing, so nothing but the C compiler's flags stands between two operations.
func TestNoFlagChangesAFloatResult(t *testing.T) {
	t.Parallel()
	for _, flags := range []string{
		"-Ofast -flto",
		"-fassociative-math -freciprocal-math -fno-signed-zeros -fno-trapping-math -ffinite-math-only -fsingle-precision-constant",
	} {
		build := twintest.Build{Target: "pico2_w", Pedantic: true, CFlags: strings.Fields(flags)}
		report := expectTwins(t, "testdata/floats/gem.rb", "main.rb", build)
		if idle := report.Gems[0].Coverage[1].NeverRan; len(idle) > 0 {
			t.Errorf("%v did not run as native code", idle)
		}
	}
}

func TestEveryGemOfAProgramIsCountedOnTheBoard(t *testing.T) {
	t.Parallel()
	const sum = "(n)\n  total = 0\n  n.times { |i| total += i }\n  total\nend\n"
	dir := testvm.WriteFiles(t, map[string]string{
		"a/mrbgem.rake": `MRuby::Gem::Specification.new("a") do |spec|
  spec.license = spec.author = "test"
  spec.add_dependency "b", path: File.expand_path("../b", __dir__)
end`,
		"b/mrbgem.rake": `MRuby::Gem::Specification.new("b") { |spec| spec.license = spec.author = "test"; spec.aot = true }`,
		"a/mrblib/a.rb": "def sum_a" + sum,
		"b/mrblib/b.rb": "def sum_b" + sum,
		"a/main.rb":     "puts sum_a(100) + sum_b(100)\n",
	})
	var stats strings.Builder
	report := expectTwins(t, filepath.Join(dir, "a"), "main.rb", twintest.Build{Target: "pico2_w", Pedantic: true})
	if err := report.WriteStats(&stats); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"Object#sum_a", "Object#sum_b"} {
		if !strings.Contains(stats.String(), name) {
			t.Errorf("%s is not counted in %s", name, &stats)
		}
	}
}

func TestGrownBuffersDoNotPileUpOnTheBoard(t *testing.T) {
	t.Parallel()
	const gem = "../testdata/benchmarks/base64_codec" // each round grows an Array of 32 KB, and drops it
	options := twintest.BenchOptions{Build: twintest.Build{Target: "pico2_w", Pedantic: true}, Paddings: 1}
	c, err := twintest.Bench(t.Context(), gem, filepath.Join(gem, "main.rb"), options)
	if err != nil {
		t.Fatal(err)
	}
	if c.Speedup.Instructions < 2 {
		t.Errorf("native code gains only %.1fx", c.Speedup.Instructions)
	}
	if c.Native.PeakHeap > c.Bytecode.PeakHeap {
		t.Errorf("the heap peaks at %.0f bytes, against bytecode's %.0f", c.Native.PeakHeap, c.Bytecode.PeakHeap)
	}
}
