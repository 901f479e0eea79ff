package policy

import (
	"math"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// What the runtime spends before a method first runs natively, in machine instructions.
const (
	checkCost = 500
	factCost  = 200
	// A body is recognised by a hash of its code and of its symbols' names.
	codeByteCost = 2
	symbolCost   = 120
	// waitingCost is what a call loses by going to a native method that is still waiting.
	waitingCost = 100
)

// Waits decides how many calls of each native method run as bytecode before its facts are checked.
// A method that is called only a few times then never pays for them.
type Waits struct {
	loops map[*ssa.Func]bool
}

// Calls gives the wait of the method that a start belongs to, and that is expected to gain so much for each call.
// It is long enough for the calls to have been worth twice the checks, since the gain is only an estimate.
// A method that may loop or recurse does not wait: its first call could be the whole run.
func (w *Waits) Calls(start *ssa.Func, gain float64) int {
	if w.mayLoop(start) {
		return 0
	}
	calls := 2 * costOfChecks(start) / (max(gain, 0) + waitingCost)
	return int(min(calls, math.MaxUint16))
}

func (w *Waits) mayLoop(f *ssa.Func) bool {
	if loops, isKnown := w.loops[f]; isKnown {
		return loops
	}
	if w.loops == nil {
		w.loops = map[*ssa.Func]bool{}
	}
	w.loops[f] = true // to meet it again on the way is recursion
	for _, b := range f.Blocks {
		if b.IsLoopHeader() {
			return true
		}
	}
	for _, callee := range f.Callees() {
		if w.mayLoop(callee) {
			return true
		}
	}
	w.loops[f] = false
	return false
}

// costOfChecks supposes that no other method has had the same facts checked.
func costOfChecks(start *ssa.Func) float64 {
	deps := map[*ssa.Dep]bool{}
	bodies := map[*rite.Irep]bool{start.Method.Body: true}
	isSeen := map[*ssa.Func]bool{start: true}
	for queue := []*ssa.Func{start}; len(queue) > 0; queue = queue[1:] {
		for _, dep := range queue[0].Deps {
			deps[dep] = true
			if dep.Kind == ssa.FindsBytecode {
				bodies[dep.Body] = true
			}
		}
		for _, callee := range queue[0].Callees() {
			if !isSeen[callee] {
				isSeen[callee] = true
				queue = append(queue, callee)
			}
		}
	}

	cost := checkCost + factCost*len(deps)
	for body := range bodies {
		body.Walk(func(r *rite.Irep) { cost += codeByteCost*len(r.Code) + symbolCost*len(r.Syms) })
	}
	return float64(cost)
}
