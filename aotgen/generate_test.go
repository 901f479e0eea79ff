package aotgen_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/base/golden"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
)

func TestSSA(t *testing.T) {
	sources, _ := filepath.Glob("testdata/*.rb")
	if len(sources) == 0 {
		t.Fatal("found no Ruby in testdata")
	}
	for _, source := range sources {
		t.Run(filepath.Base(source), func(t *testing.T) {
			got := generate(t, testvm.Default, source, pipeline.Options{KeepSSA: true}).SSA
			golden.Check(t, strings.TrimSuffix(source, ".rb")+".ssa", got)
		})
	}
}

func TestEveryCaseVerifiesAndGivesTheSameCTwice(t *testing.T) {
	cases, _ := filepath.Glob(testvm.Testdata("cases", "*"))
	for _, gem := range append(cases, testvm.Testdata("constructs")) {
		t.Run(filepath.Base(gem), func(t *testing.T) {
			t.Parallel()
			widened := pipeline.Options{Variant: aotgen.Widened}
			first, second := generate(t, testvm.Default, gem, widened), generate(t, testvm.Default, gem, widened)
			if diff := cmp.Diff(string(first.C), string(second.C)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestWhatStaysBytecode(t *testing.T) {
	gem := testvm.WriteGem(t, `
class Pump
  def sum(n) = (1..n).inject(0) { |total, i| total + i }
  def pause = Fiber.yield
  def cycle = pause
  def forward(to) = to.anything(1)
  def drain(stack) = stack.pop
  def banned(n) = n.times { |i| i * i }
  def twice = 1
  def twice = 2
end`, "")
	reasons := func(v aotgen.Variant) map[string]report.Reason {
		found := map[string]report.Reason{}
		for _, m := range generate(t, testvm.Default, gem, pipeline.Options{Variant: v, Exclude: []string{"Pump#banned"}}).Manifest.Methods {
			if m.Reason != "" {
				found[m.Name] = m.Reason
			}
		}
		return found
	}
	want := map[string]report.Reason{"Pump#pause": report.Waits, "Pump#cycle": report.Waits, "Pump#banned": report.Excluded, "Pump#twice": report.Replaced}
	if diff := cmp.Diff(want, reasons(aotgen.Widened)); diff != "" {
		t.Error(diff)
	}
	if got := reasons(aotgen.AOT); got["Pump#forward"] != report.Unprofitable || got["Pump#sum"] != "" {
		t.Errorf("want the wrapper left and the loop compiled, got %v", got)
	}
}

func TestObjectsThatDoNotEscapeAreNotMade(t *testing.T) {
	gem := testvm.WriteGem(t, `
class Temporaries
  class Pair
    attr_reader :a
    def initialize(a) = @a = a
  end
  def object(n) = Pair.new(n).a + 1
  def char(s) = s[0] == "x"
  def view(s) = s[1, 3] == "abc"
  def folded(s) = s.downcase == "abc"
  def list(n) = [1, 2, 3].include?(n)
  def range(n) = (1..9).include?(n)
  def keywords(n) = scale(n, by: 2)
  def scale(n, by: 1) = n * by
  def kept(s) = @kept = s[1, 3]
end`, `
class Temporaries
  def object: (Integer) -> Integer
  def char: (String) -> bool
  def view: (String) -> bool
  def folded: (String) -> bool
  def list: (Integer) -> bool
  def range: (Integer) -> bool
  def keywords: (Integer) -> Integer
  def kept: (String) -> String
end`)
	output := generate(t, testvm.Default, gem, pipeline.Options{Variant: aotgen.Widened})
	for _, name := range strings.Fields("object char view folded list range keywords kept") {
		var costs []report.Note
		for _, note := range method(t, output, "Temporaries#"+name).Notes {
			if note.Kind == report.Allocates || note.Kind == report.Exits {
				costs = append(costs, note)
			}
		}
		if len(costs) > 0 != (name == "kept") {
			t.Errorf("%s: %v", name, costs)
		}
	}
}
