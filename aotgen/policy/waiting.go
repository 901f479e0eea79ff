package policy

import (
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// What the runtime spends before a method first runs natively, in machine instructions.
const (
	// firstRunCost is for what any first run has to find or make: the places of variables, or a shadow.
	firstRunCost = 6000
	factCost     = 400
	// targetCost is for finding the callee of a call that is resolved at run time.
	targetCost = 1200
	// A body is recognised by a hash of its code and of its symbols' names.
	codeByteCost = 2
	symbolCost   = 120
	// waitingCost is what a call loses by going to a native method that is still waiting.
	waitingCost = 130
)

// The calls of a wait should have been worth the checks several times over, since a gain is only an estimate.
const (
	mostTrustedGain = 1200
	plainMargin     = 3
	// A call that walks a collection does enough to hide the cost of waiting, and its elements shorten the wait.
	walkerMargin = 6
)

// Wait says how long a native method runs as bytecode before its facts are checked.
// A method that is called only a few times then never pays for them.
type Wait struct {
	Calls int
	// CountsElements says that a call counts for more, the larger the collections that it is given.
	CountsElements bool
	// CountsPairs says that it has one loop inside another, so that each pair of elements counts too.
	CountsPairs bool
}

// Waits works out the wait of each method of a gem.
type Waits struct {
	Program  *program.Program
	HasEntry func(*program.Method) bool
	extents  map[*ssa.Func]extent
}

// Of gives the wait of the method that a start belongs to, and that is expected to gain so much for each call.
// A method whose first call could be the whole run does not wait.
func (w *Waits) Of(start *ssa.Func, gain float64) Wait {
	extent := w.extentOf(start)
	if extent.isOpen() {
		return Wait{}
	}
	calls := costOfChecks(start) / (min(max(gain, 0), mostTrustedGain) + waitingCost)
	if extent.walks {
		calls *= walkerMargin
	} else {
		calls *= plainMargin
	}
	return Wait{Calls: int(min(calls, float64(guards.Enum("AOT_WAIT_CALLS")))), CountsElements: extent.walks, CountsPairs: extent.depth > 1}
}

// costOfChecks supposes that no other method has had the same facts checked.
func costOfChecks(start *ssa.Func) float64 {
	deps := map[*ssa.Dep]bool{}
	bodies := map[*rite.Irep]bool{start.Method.Body: true}
	funcs := reachable(start, (*ssa.Func).Callees)
	funcs[start] = true
	targets := 0
	for f := range funcs {
		for in := range f.Instrs() {
			if in.Op == guards.Invoke {
				targets++
			}
		}
		for _, dep := range f.Deps {
			deps[dep] = true
			if dep.Kind == ssa.FindsBytecode {
				bodies[dep.Body] = true
			}
		}
	}

	cost := firstRunCost + factCost*len(deps) + targetCost*targets
	for body := range bodies {
		body.Walk(func(r *rite.Irep) { cost += codeByteCost*len(r.Code) + symbolCost*len(r.Syms) })
	}
	return float64(cost)
}
