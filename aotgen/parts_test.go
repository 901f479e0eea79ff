package aotgen_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
)

// manyClasses is a script whose code has each kind of number: Symbols, variables, constants, layouts, blocks, calls and exits.
func manyClasses(count int) string {
	const class = `
class Stage#
  STEPS = [#, 1, 2]
  def initialize(seed); @seed# = seed; @name = :stage#; end
  def run(n)
    total = @seed#
    n.times { |i| total = total * 31 + STEPS[i % 3] + Stage#.new(i).weight }
    @later = lambda { total % 1000 }
    [@name, @later.call, Time.at(n).to_i]
  end
  def weight = @seed# & 3
end
p Stage#.new(#).run(3), Stage#.new(#).run(9)
`
	var script strings.Builder
	for i := range count {
		script.WriteString(strings.ReplaceAll(class, "#", fmt.Sprint(i)))
	}
	return script.String()
}

func TestAProgramRunsTheSameInParts(t *testing.T) {
	script := scriptWith(t, manyClasses(4))
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		whole := scriptTwin(t, tree, script, pipeline.BuildOptions{Options: pipeline.Options{Variant: aotgen.Widened, Parts: 1}})
		wantNative(t, whole, "Stage3#run")
		for _, parts := range []int{2, 5} {
			options := pipeline.BuildOptions{Options: pipeline.Options{Variant: aotgen.Widened, Parts: parts}}
			if stats := scriptTwin(t, tree, script, options); fmt.Sprint(stats) != fmt.Sprint(whole) {
				t.Errorf("%d parts count\n%v\nand the whole\n%v", parts, stats, whole)
			}
		}
	})
}

func TestAnEditLeavesMostPartsAsTheyWere(t *testing.T) {
	const parts = 17
	partsOf := func(ruby string) (texts [][]byte) {
		for _, part := range generateScript(t, scriptWith(t, ruby), pipeline.Options{Parts: parts}).Parts {
			texts = append(texts, aotgen.WithoutLineComments(part))
		}
		return texts
	}
	ruby := manyClasses(36)
	before := partsOf(ruby)
	after := partsOf(strings.Replace(ruby, "total = @seed1\n", "@runs = [:edited, n]\ntotal = @seed1 + n.abs\n", 1))
	changed := slices.DeleteFunc(after, func(text []byte) bool {
		return slices.ContainsFunc(before, func(old []byte) bool { return bytes.Equal(old, text) })
	})
	// The edited method's and the tables' must change. A name that another has moved from its slot changes its users' too.
	if len(before) != parts || len(changed) < 2 || len(changed) > parts/2 {
		t.Errorf("%d of %d parts have changed", len(changed), len(before))
	}
}

func TestOnlyWholeLinesOfCommentAreDropped(t *testing.T) {
	const c = "/* title */\n  /* app.rb:3 */\n  f(1 /* a */, \"/* b */\");\n  /* c */ g(); /* d */\n"
	if got, want := string(aotgen.WithoutLineComments([]byte(c))), strings.Replace(c, "  /* app.rb:3 */\n", "", 1); got != want {
		t.Errorf("got %q", got)
	}
}
