package aotgen_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
)

// generateScript compiles a script by itself.
func generateScript(t *testing.T, script string, options pipeline.Options) *aotgen.Output {
	t.Helper()
	session := openScript(t, testvm.Default, script)
	output, err := session.Compiler.Generate(t.Context(), session.Libraries[len(session.Libraries)-1], options)
	check(t, err)
	return output
}

func TestLeanCodeRunsWithoutTheRuntimesCostlyParts(t *testing.T) {
	script := scriptWith(t, `
def digits(text, scale)
  sum = 0
  text.each_byte { |byte| sum = byte == 33 ? Time.at(sum).to_i : (sum * scale + byte) % 1_000_003 }
  sum
end

text = "0123456789" * 30
40.times { |i| puts digits(text, i) }
p digits(text + "!" + text, 7), digits(text, 0.5), digits(*[text, 3])`)
	options := pipeline.Options{Compact: new(true)}
	usual := string(generateScript(t, script, options).C)
	options.OverBudget = []string{"<main>", string(policy.CallsOut), string(policy.WaysBack)}
	lean := string(generateScript(t, script, options).C)

	for _, part := range []string{"mrbaot_provide_shadow", "mrbaot_call_exits", "mrbaot_bind_any", "name_slots"} {
		if !strings.Contains(usual, part) || strings.Contains(lean, part) {
			t.Errorf("want %s in usual code only", part)
		}
	}
	stats := scriptTwin(t, testvm.Default, script, pipeline.BuildOptions{Options: options})
	wantNative(t, stats, "Object#digits")
	if exits(stats, report.CallsVM, report.Callee) == 0 {
		t.Errorf("the call of C was no exit: %+v", stats.Exits)
	}
}

func TestAMethodThatIsOverBudgetHasCodeForItsCallers(t *testing.T) {
	script := scriptWith(t, `
class Square
  def initialize(side); @side = side; end
  def area; total = 0; @side.times { total += @side }; total; end
end

def measure(shapes)
  total = 0
  shapes.each { |shape| total += shape.area }
  total
end

40.times { |i| puts measure([Square.new(i)] * 20) }`)
	options := pipeline.Options{Compact: new(true), OverBudget: []string{"Square#area", "<main>"}}
	output := generateScript(t, script, options)
	if area := method(t, output, "Square#area"); area.Reason != report.OverBudget || len(area.C) == 0 {
		t.Errorf("want a function and no entry, got %+v", area)
	}
	if measure := method(t, output, "Object#measure"); !slices.Contains(measure.Calls, "Square#area") {
		t.Errorf("want a direct call, got %+v", measure)
	}
	wantNative(t, scriptTwin(t, testvm.Default, script, pipeline.BuildOptions{Options: options}), "Object#measure")
}

func TestTheManifestCountsTheLoopsAroundACall(t *testing.T) {
	output := generateScript(t, scriptWith(t, `
def set_up(n) = n.times { |i| puts i }
def pixel(x) = x * x
def frame(n) = n.times { |x| pixel(x) }

set_up(3)
i = 0
while i < 5
  frame(i)
  p({ set_up: i })
  i += 1
end`), pipeline.Options{Compact: new(true)})
	for name, want := range map[string]int{"Object#set_up": 0, "Object#frame": 1, "Object#pixel": 2} {
		if got := method(t, output, name).Loops; got != want {
			t.Errorf("%s is in %d loops, want %d", name, got, want)
		}
	}
}

func TestASmallIntegerTakesOneWordOf32Bits(t *testing.T) {
	const ruby = "class A\n  #: (Integer) -> Integer\n  def f(n); sum = 0; n.times { |i| sum = (sum * 31 + (i & 255)) & 0xffff }; sum; end\nend"
	for _, has32Bits := range []bool{false, true} {
		output := generateFor(t, ruby, func(vm *guards.VM) { vm.Bits32 = has32Bits })
		if isShort := strings.Contains(string(output.C), "int32_t sum_"); isShort != has32Bits {
			t.Errorf("with Bits32 %t, the sum is short: %t", has32Bits, isShort)
		}
	}
}
