package policy

import (
	"testing"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// functionOf gives a function of a gem with one block and so many facts.
func functionOf(facts int, instrs ...*ssa.Instr) *ssa.Func {
	method := &program.Method{Body: &rite.Irep{}, Library: &program.Library{}}
	f := &ssa.Func{Method: method, Blocks: []*ssa.Block{{Instrs: instrs}}}
	for range facts {
		f.Deps = append(f.Deps, &ssa.Dep{Kind: ssa.FindsBuiltin})
	}
	return f
}

func waitOf(f *ssa.Func, gain float64, hasEntry bool) int {
	waits := Waits{HasEntry: func(*program.Method) bool { return hasEntry }}
	return waits.Of(f, gain).Calls
}

func TestAWaitGrowsWithTheFactsAndShrinksWithTheGain(t *testing.T) {
	plain := waitOf(functionOf(5), 300, true)
	if plain == 0 {
		t.Fatal("a method without a loop does not wait")
	}
	if viaCallee := waitOf(functionOf(5, &ssa.Instr{Callee: functionOf(50)}), 300, true); viaCallee <= plain {
		t.Errorf("with a callee's facts it waits %d calls, and without %d", viaCallee, plain)
	}
	if viaTarget := waitOf(functionOf(5, &ssa.Instr{Op: guards.Invoke}), 300, true); viaTarget <= plain {
		t.Errorf("with a callee to find it waits %d calls, and without %d", viaTarget, plain)
	}
	if gainful := waitOf(functionOf(5), 1000, true); gainful >= plain {
		t.Errorf("with more gain it waits %d calls, and with less %d", gainful, plain)
	}
}

func TestWorkThatNothingCountsDoesNotWait(t *testing.T) {
	looping := functionOf(5, &ssa.Instr{Op: guards.Lap})
	if calls := waitOf(functionOf(5, &ssa.Instr{Callee: looping}), 300, true); calls != 0 {
		t.Errorf("the caller of a loop waits %d calls", calls)
	}
	call := &ssa.Instr{}
	recursive := functionOf(5, call)
	call.Callee = recursive
	if counted, uncounted := waitOf(recursive, 300, true), waitOf(recursive, 300, false); counted == 0 || uncounted != 0 {
		t.Errorf("recursion waits %d calls with an entry, and %d without", counted, uncounted)
	}
}
