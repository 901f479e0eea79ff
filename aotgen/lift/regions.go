package lift

// A scope, which is a top level or a class body, runs once and defines what its later lines use. So it is not compiled
// whole. Each of its outermost loops, and each call outside those that is given a block or walks a collection in the
// core's Ruby, is a region with a function and facts of its own.

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// region is the instructions from first up to end. It is empty for a whole body.
type region struct {
	first, end int
	// walked is the register of the collection that it walks, if all its work grows with that. Otherwise it is 0.
	walked int
}

func (r region) isWhole() bool { return r.end == 0 }

func (s *session) regionsOf(scope *program.Method) (regions []region) {
	body := scope.Body
	for i := 0; i < len(body.Insns); i++ {
		last, isHeader := body.LoopEnds()[i]
		switch {
		case isHeader:
			regions = append(regions, region{first: i, end: last + 1})
			i = last
		case body.Insns[i].PassesBlock() && body.Insns[i-1].Op == rite.Block:
			regions = s.withCall(regions, scope, region{first: i - 1, end: i + 1})
		case s.walksInCore(scope, i):
			regions = s.withCall(regions, scope, region{first: placeForHook(body, i), end: i + 1, walked: body.Insns[i].A})
		}
	}
	return regions
}

// withCall adds the region of a call. One on an Enumerator joins the region that has made that, so it need not be made.
func (s *session) withCall(regions []region, scope *program.Method, call region) []region {
	last := len(regions) - 1
	follows := last >= 0 && regions[last].end == startOfOperands(scope.Body, call.end-1)
	if !follows || scope.Body.Insns[regions[last].end-1].Op != rite.Send || !s.isSentToEnumerator(scope.Body, call.end-1) {
		return append(regions, call)
	}
	regions[last] = region{first: regions[last].first, end: call.end} // a small collection may have many permutations
	return regions
}

// startOfOperands gives the first of the instructions that load a call's last operands from literals and locals, or else
// the call.
func startOfOperands(body *rite.Irep, call int) int {
	loads := []rite.Op{rite.LoadSym, rite.LoadInt, rite.Move, rite.Block}
	first := call
	for first > 0 && slices.Contains(loads, body.Insns[first-1].Op) && body.Insns[first-1].A > body.Insns[call].A {
		first--
	}
	return first
}

// placeForHook gives the first of those that a jump to a hook can take the place of.
func placeForHook(body *rite.Irep, call int) int {
	const jumpSize = 3
	first := startOfOperands(body, call)
	for body.Insns[first].Next-body.Insns[first].PC < jumpSize {
		first++
	}
	return first
}

var shortLiterals = []rite.Op{rite.Array, rite.Array2, rite.Hash, rite.String}

// walksInCore reports whether an instruction of a top level is expected to call Ruby of the core's that has a loop.
func (s *session) walksInCore(scope *program.Method, index int) bool {
	in := &scope.Body.Insns[index]
	if scope.Role != program.TopLevel || (in.Op != rite.Send && in.Op != rite.SendB) || !s.Policy.CompilesCoreCalls() {
		return false
	}
	if made := lastAssignment(scope.Body, index, in.A); made < 0 || slices.Contains(shortLiterals, scope.Body.Insns[made].Op) {
		return false
	}
	const deepestCall = 2
	return slices.ContainsFunc(s.receiversAt(scope, scope.Body, index), func(class *program.Class) bool {
		return class.Attached == nil && walks(class, in.Sym, deepestCall)
	})
}

// walks reports whether a class's method is the core's Ruby, and loops or calls one of the class's that does.
func walks(class *program.Class, name string, depth int) bool {
	m := class.Lookup(name)
	if m == nil || m.Kind != program.Bytecode || !isBundled(m) {
		return false
	}
	walksToo := func(callee string) bool { return depth > 0 && callee != name && walks(class, callee, depth-1) }
	return m.Body.HasLoop() || len(m.Body.Children) > 0 || slices.ContainsFunc(m.Body.Syms, walksToo)
}

// startRegion starts the path into a region. A call has a hook before its block is made. A loop is entered by its own
// hooks, so this path only tells it what to expect.
func (l *lifter) startRegion(act *activation) {
	first := l.unit.region.first
	l.switchTo(l.newState(l.Func.NewBlock()))
	l.push(act, nil)
	var hooks []ssa.Hook
	if hook := l.hookBefore(first); hook != nil {
		hooks = []ssa.Hook{*hook}
	}
	key := place{"region", first}
	if !l.hasDecided(doNotResume.at(key)) {
		l.resumeAt(key, hooks, first, func(r int) types.Claim { return l.claimIn(l.unit.body, first, r) })
	}
}

// hookBefore gives the hook by which the region is entered, if that stands before this instruction of its frame.
func (l *lifter) hookBefore(index int) *ssa.Hook {
	body := l.unit.body
	_, isLoop := body.LoopEnds()[index]
	if l.unit.region.isWhole() || index != l.unit.region.first || isLoop {
		return nil
	}
	return &ssa.Hook{Body: body, Insn: &body.Insns[index], IsBefore: true}
}

// hasLeftRegion reports whether the path has come to code that belongs to the VM.
func (l *lifter) hasLeftRegion() bool {
	r, f := l.unit.region, l.frame()
	return f.depth == 0 && !r.isWhole() && (f.index < r.first || f.index >= r.end)
}

func (l *lifter) leaveRegion() {
	l.root().noteLeft()
	l.giveClosuresToVM()
	exit := l.snapshot()
	exit.Planned = true
	l.leaveBy(exit, report.Returns, "")
}
