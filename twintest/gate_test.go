package twintest

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/mrbaot/mrbaot/internal/driver/target"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
)

const scaler = `
class Scaler
  def double(n) n + n end
  def scale(n) n * 1234567 end
  def negate(n) 0 - n end
  def unused(n) n + 1 end
end
`

const scalerTests = `
assert("double") { assert_equal 4, Scaler.new.double(2) }
assert("scale") { assert_equal 2469134, Scaler.new.scale(2) }
assert("negate") { assert_equal(-2, Scaler.new.negate(2)) }
`

func gemWithTests(t *testing.T, tests string) string {
	return testvm.WriteFiles(t, map[string]string{"mrblib/scaler.rb": scaler, "test/scaler.rb": tests})
}

// planting replaces the literal of Scaler#scale in generated C.
func planting(expression string) Options {
	literal := regexp.MustCompile(`INT64_C\(1234567\)|\b1234567L*\b`)
	return Options{
		Build:   Build{Uncached: true, CFlags: []string{"-w"}},
		rewrite: func(c []byte) []byte { return literal.ReplaceAllLiteral(c, []byte(expression)) },
	}
}

func TestPlantedFaultsAreCaughtAndNamed(t *testing.T) {
	for kind, expression := range map[Kind]string{
		Difference: "1234568",
		Crash:      "(__builtin_trap(), 1)",
		Hang:       `({ for (;;) __asm__ volatile(""); 1; })`,
	} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			options := planting(expression)
			if kind == Hang {
				options.Timeout = 2 * time.Second
			}
			result := runOne(t, gemWithTests(t, scalerTests), options)
			if result.Passed {
				t.Fatal("the gate passed")
			}
			if got := result.Problems[0]; got.Kind != kind || got.Test != "scale" || got.Culprit != "Scaler#scale" {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestAFaultThatOnlyTheShippedCodeHasIsCaught(t *testing.T) {
	t.Parallel()
	options := planting("PLANTED")
	plant := options.rewrite
	options.rewrite = func(c []byte) []byte {
		const definition = "#ifdef MRBAOT_STATS\n#define PLANTED 1234567\n#else\n#define PLANTED 1\n#endif\n"
		return append([]byte(definition), plant(c)...)
	}
	dir := testvm.WriteFiles(t, map[string]string{
		"mrblib/scaler.rb": scaler, "test/scaler.rb": scalerTests,
		"mrbgem.rake": `MRuby::Gem::Specification.new("scaler") { |spec| spec.license = spec.author = "test"; spec.aot_include_widened = true }`,
	})
	result := runOne(t, dir, options)
	if len(result.Problems) != 1 {
		t.Fatalf("got %+v", result.Problems)
	}
	if got := result.Problems[0]; got.Variant != "shipped" || got.Test != "scale" || got.Culprit != "Scaler#scale" {
		t.Errorf("got %+v", got)
	}
}

func TestTwoTestsThatSwapOutcomesAreCaught(t *testing.T) {
	t.Parallel()
	options := planting("1234568")
	options.NoBisect = true
	result := runOne(t, gemWithTests(t, `
assert("odd") { assert_true Scaler.new.scale(1) % 2 == 1 }
assert("even") { assert_true Scaler.new.scale(1) % 2 == 0 }
`), options)
	var differing []string
	for _, problem := range result.Problems {
		if problem.Kind == Difference && problem.Variant == "widened" {
			differing = append(differing, problem.Test)
		}
	}
	if diff := cmp.Diff([]string{"odd", "even"}, differing); diff != "" {
		t.Error(diff)
	}
}

func TestWhatIsAlikeInEveryVariantIsReportedButPasses(t *testing.T) {
	t.Parallel()
	result := runOne(t, gemWithTests(t, scalerTests+`
assert("wrong <&>") { assert_equal 5, Scaler.new.double(2) }
assert("raises") { Scaler.new.double(nil) }
assert("skipped") { skip }
assert("nested") { assert("inner") { assert_true true } }
assert("double") { p Object.new; p Time.now.to_f; assert_true true }
`), Options{Build: Build{Uncached: true}})
	var got []string
	for _, test := range result.Suites[0].Tests {
		got = append(got, test.Name+" "+string(test.Outcome))
	}
	want := []string{"double pass", "scale pass", "negate pass", "wrong <&> fail", "raises error", "skipped skip", "nested pass", "double (2) pass"}
	if diff := cmp.Diff(want, got); diff != "" || !result.Passed {
		t.Fatal(diff)
	}
	if tests := result.Suites[0].Tests; !strings.Contains(tests[4].Output, "NoMethodError") || !tests[7].Unstable {
		t.Errorf("got %+v", tests)
	}
	if diff := cmp.Diff([]string{"Scaler#unused"}, result.Coverage[1].NeverRan); diff != "" {
		t.Error(diff)
	}
}

// counting makes a Ruby expression for how many runs of the test file came before this one.
func counting(t *testing.T) string {
	path := target.RubyString(filepath.Join(t.TempDir(), "runs"))
	return fmt.Sprintf(`File.open(%s, "a+") { |f| f.write("."); f.rewind; f.read.size - 1 }`, path)
}

func TestATestThatRarelyFailsOnBytecodeIsNoDifference(t *testing.T) {
	t.Parallel()
	// Run 1 is the aot variant's, and 4 is the third repeat on bytecode.
	tests := scalerTests + `assert("rare") { assert_false [1, 4].include?(` + counting(t) + `) }`
	result := runOne(t, gemWithTests(t, tests), Options{Build: Build{Uncached: true}})
	if !result.Passed || !result.Suites[0].Tests[3].Unstable {
		t.Errorf("got %+v", result)
	}
}

func TestADifferenceThatDoesNotRecurFailsButBlamesNoMethod(t *testing.T) {
	t.Parallel()
	tests := scalerTests + `assert("once") { assert_not_equal 1, ` + counting(t) + ` }`
	result := runOne(t, gemWithTests(t, tests), Options{Build: Build{Uncached: true}})
	if result.Passed || result.Problems[0].Culprit != "" || !strings.Contains(result.Problems[0].Detail, "not happen in every run") {
		t.Errorf("got %+v", result.Problems)
	}
}

// mtestStandIn has the methods of mruby-mtest that the harness wraps.
const mtestStandIn = `
module MTest
  class Unit
    def report() @report ||= [] end
    def puts(line) t_print(line, "\n") end
    def run(suite)
      suite.test_methods.each { |name| suite.new(name).run(self) }
      puts "Finished tests in #{Time.now.to_f}s"
    end

    class TestCase
      attr_reader :__name__
      def self.test_methods() %w[test_scale test_raise] end
      def initialize(name) @__name__ = name end
      def run(runner)
        __send__(__name__)
        "."
      rescue => e
        runner.report << e.message
        "E"
      end
    end
  end
end
`

func TestMTestMethodsAreTests(t *testing.T) {
	t.Parallel()
	result := runOne(t, testvm.WriteFiles(t, map[string]string{"mrblib/scaler.rb": scaler, "mrblib/mtest.rb": mtestStandIn, "test/scaler.rb": `
class ScalerTest < MTest::Unit::TestCase
  def test_scale() Scaler.new.scale(2) end
  def test_raise() raise "no" end
end
MTest::Unit.new.run(ScalerTest)
`}), Options{Build: Build{Uncached: true}})
	want := []Test{{Name: "ScalerTest#test_raise", Outcome: Error, Output: "no"}, {Name: "ScalerTest#test_scale", Outcome: Pass}}
	if diff := cmp.Diff(want, result.Suites[0].Tests, cmpopts.IgnoreFields(Test{}, "Seconds")); diff != "" || !result.Passed {
		t.Error(diff, result.Problems)
	}
}

func TestARunThatShowsNothingFails(t *testing.T) {
	for name, c := range map[string]struct {
		files  map[string]string
		script string
		want   Kind
	}{
		"no test file":       {map[string]string{}, "", Empty},
		"no test":            {map[string]string{"test/a.rb": "Scaler.new.double(1)"}, "", Empty},
		"no native code":     {map[string]string{"test/a.rb": `assert("a") { assert_true true }`}, "", NeverNative},
		"a script that dies": {map[string]string{"main.rb": "p Scaler.new.double(1)\nraise 'early'"}, "main.rb", Died},
		"a varying script":   {map[string]string{"main.rb": "p Scaler.new.double(1), Time.now.to_f"}, "main.rb", Unstable},
		"broken Ruby":        {map[string]string{"test/a.rb": "def"}, "", BuildFailed},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.files["mrblib/scaler.rb"] = scaler
			result := runOne(t, testvm.WriteFiles(t, c.files), Options{Build: Build{Uncached: true}, Script: c.script})
			if result.Passed || len(result.Problems) != 1 || result.Problems[0].Kind != c.want {
				t.Errorf("want one problem, %s", c.want)
			}
		})
	}
}

func TestShardsShareOutEveryGemOnce(t *testing.T) {
	dir := testvm.WriteFiles(t, map[string]string{"a.rb": "", "b.rb": "", "c.rb": ""})
	var names []string
	for shard := 1; shard <= 4; shard++ {
		report, err := Run(t.Context(), []string{filepath.Join(dir, "*.rb")}, Options{Shard: shard, Shards: 4})
		if err != nil {
			t.Fatal(err)
		}
		for _, g := range report.Gems {
			names = append(names, g.Name)
		}
	}
	if !slices.Equal(names, []string{"a", "b", "c"}) {
		t.Errorf("got %v", names)
	}
}

func TestCompare(t *testing.T) {
	const (
		a        = "\x1e<a\x1f\x1e>pass\x1f"
		b        = "\x1e<b\x1f\x1e>pass\x1f"
		overflow = "vm.c:1:2: runtime error: overflow at 0x12\n"
		leak     = "\n====\n==7==ERROR: LeakSanitizer: detected memory leaks\nSUMMARY: AddressSanitizer: 16 byte(s) leaked in 1 allocation(s).\n"
	)
	seen := func(stdout, stderr string, status int) *observation {
		return observe(ending{stdout: []byte(stdout), stderr: []byte(stderr), status: status}, true)
	}
	want := seen(a+b+"#<A:0x12ab>", overflow+leak, 0)
	for name, c := range map[string]struct {
		got  *observation
		want []Kind
	}{
		"other addresses":  {seen(a+b+"#<A:0x99>", strings.Replace(overflow, "12", "34", 1)+leak, 0), nil},
		"a missing test":   {seen(a+"#<A:0x1>", "", 0), []Kind{Missing}},
		"an extra test":    {seen(a+b+b+"#<A:0x1>", "", 0), []Kind{Missing}},
		"another message":  {seen(a+b+"#<A:0x1>", "boom (TypeError)\n", 0), []Kind{Difference}},
		"another status":   {seen(a+b+"#<A:0x1>", "", 3), []Kind{Difference}},
		"new undefined C":  {seen(a+b+"#<A:0x1>", "gem.c:5:1: runtime error: shift\n", 0), []Kind{Sanitizer}},
		"a bigger leak":    {seen(a+b+"#<A:0x1>", strings.Replace(leak, "16", "48", 1), 0), []Kind{Sanitizer}},
		"a use after free": {seen(a, "====\n==7==ERROR: AddressSanitizer: heap-use-after-free\n", 0), []Kind{Sanitizer}},
	} {
		var kinds []Kind
		for _, problem := range compare(want, c.got, "aot", nil) {
			kinds = append(kinds, problem.Kind)
		}
		if !slices.Equal(kinds, c.want) {
			t.Errorf("%s: got %v, want %v", name, kinds, c.want)
		}
	}
}

func TestFirstDifferenceShowsWhereTextsPart(t *testing.T) {
	got := firstDifference("same\nold\x1b\n", "same\nnew\nmore\n", "aot")
	want := "differs from line 2:\n  bytecode | old\\x1b\n  aot      | new\n           | more"
	if got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestJUnitKeepsAnyTextWellFormed(t *testing.T) {
	const name = "a <\"&\x01\xff> test"
	report := Report{Gems: []GemReport{{
		Name:     "g",
		Suites:   []SuiteReport{{File: "test/a.rb", Tests: []Test{{Name: name, Outcome: Pass}, {Name: "alike", Outcome: Fail}}}},
		Problems: []Problem{{Kind: Difference, File: "test/a.rb", Test: name, Detail: "]]>"}, {Kind: NeverNative}},
	}}}
	var text bytes.Buffer
	var parsed junitSuites
	if err := report.WriteJUnit(&text); err != nil {
		t.Fatal(err)
	}
	if err := xml.Unmarshal(text.Bytes(), &parsed); err != nil || parsed.Tests != 3 || parsed.Failures != 2 {
		t.Fatalf("%v in\n%s", err, &text)
	}
	if cases := parsed.Suites[0].Cases; !strings.HasSuffix(cases[0].Failure.Text, "]]>\n") || cases[1].Failure != nil {
		t.Errorf("got\n%s", &text)
	}
}

func TestJUnitFailsASkippedTestThatDiffers(t *testing.T) {
	tests := []Test{{Name: "differs", Outcome: Skip, Seconds: 2e-7}, {Name: "alike", Outcome: Skip, Seconds: 1.5}}
	report := Report{Gems: []GemReport{{
		Name:     "g",
		Suites:   []SuiteReport{{File: "test/a.b.rb", Tests: tests}},
		Problems: []Problem{{Kind: Difference, File: "test/a.b.rb", Test: "differs"}},
	}}}
	var text bytes.Buffer
	if err := report.WriteJUnit(&text); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`tests="2" failures="1" skipped="1"`,
		`<testcase classname="g.test/a_b" name="differs" file="test/a.b.rb" time="0.000">\s*<failure[^<]*</failure>\s*</testcase>`,
		`name="alike" file="test/a.b.rb" time="1.500">\s*<skipped>`,
	} {
		if !regexp.MustCompile(want).Match(text.Bytes()) {
			t.Errorf("%s is not in\n%s", want, &text)
		}
	}
}

func TestATestIsTimedByItsMarkers(t *testing.T) {
	const first, second = "\x1e<a\x1f", "\x1e>pass\x1f\x1e<b\x1f\x1e>pass\x1f"
	start := time.Unix(100, 0)
	o := observe(ending{
		stdout:   []byte(first + second),
		arrivals: []arrival{{len(first), start}, {len(first + second), start.Add(2 * time.Second)}},
	}, true)
	if o.tests[0].Seconds != 2 || o.tests[1].Seconds != 0 {
		t.Errorf("got %+v", o.tests)
	}
}
