package lift

import (
	"maps"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/build"
	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// run follows every path through an activation, in the order of its code.
// So all paths that go forward to an instruction are there before it is lifted.
func (l *lifter) run(act *activation) {
	for len(act.pending) > 0 && l.Size < policy.MostSize {
		index := slices.Min(slices.Collect(maps.Keys(act.pending)))
		states := act.pending[index]
		delete(act.pending, index)
		for _, st := range l.gather(act, index, states) {
			if st != nil {
				l.attempt(st, l.step)
			}
		}
	}
	for _, index := range slices.Sorted(maps.Keys(act.loops)) {
		l.hoist(act.loops[index])
	}
}

// gather merges the paths that have come to an instruction, unless they are better apart. A path that ends on the way is nil.
func (l *lifter) gather(act *activation, index int, states []*state) []*state {
	_, isHeader := act.irep.LoopEnds()[index]
	op := act.irep.Insns[index].Op
	returnsToInliner := act.depth > 0 && !op.FallsThrough()
	switch {
	case isHeader && act.isUnrolled:
		act.rounds++
		if act.rounds > abstract.MostParts+1 {
			l.decide(doNotUnroll.atSite(act.site), "the loop goes round too often")
			return nil
		}
	case isHeader:
		merged := l.merge(states)
		if merged == nil {
			return nil
		}
		return []*state{l.enterLoop(merged)}
	case op.Jumps(), returnsToInliner:
		return states // each may know which way it goes
	case consumesText(states), testsSoon(states):
		return states
	}
	return []*state{l.merge(states)}
}

// consumesText reports whether the instruction only reads a String that some of the paths have not made,
// and that merging them first would make.
func consumesText(states []*state) bool {
	const mostPaths = 4
	in := states[0].top().insn()
	appends := in.Op == rite.Add || in.Op == rite.StrCat || (in.Op == rite.Send && in.Sym == "<<" && in.C == 1)
	return appends && len(states) <= mostPaths && slices.ContainsFunc(states, func(st *state) bool {
		v := st.Resolve(st.top().regs[in.A+1])
		return v != nil && v.IsUnmadeString()
	})
}

// testsSoon reports whether the paths bring a constant and an object in one register, which is about to be tested.
// Kept apart until then, each knows the answer, and the object may never be made.
func testsSoon(states []*state) bool {
	const mostPaths, lookAhead = 5, 9
	top := states[0].top()
	if len(states) < 2 || len(states) > mostPaths {
		return false
	}
	next := top.irep.Insns[top.index:min(top.index+lookAhead, len(top.irep.Insns))]
	end := slices.IndexFunc(next, func(in rite.Insn) bool { return !slices.Contains(testingOps, in.Op) })
	if end < 0 || !next[end].Op.Jumps() || next[end].Op == rite.Jmp {
		return false
	}
	for register := range top.receiverSlot() {
		holds := func(matches func(*value) bool) bool {
			return slices.ContainsFunc(states, func(st *state) bool {
				v := st.Resolve(st.top().regs[register])
				return v != nil && matches(v)
			})
		}
		isRead := slices.ContainsFunc(next[:end], func(in rite.Insn) bool { return in.Op == rite.Move && in.B == register })
		isFlag := func(v *value) bool { return v.IsConstant() && v.Kinds.Within(types.Bool|types.Nil) }
		if isRead && holds(isFlag) && holds(func(v *value) bool { return v.Kinds == types.Array || !v.Exists() }) {
			return true
		}
	}
	return false
}

// testingOps are those that may stand between a result and the jump that tests it.
var testingOps = []rite.Op{rite.Move, rite.LoadNil, rite.LoadTrue, rite.LoadFalse, rite.Eq}

// arrive ends the current path at an instruction of its top frame.
func (l *lifter) arrive(index int) {
	f := l.frame()
	f.index = index
	if l.hasLeftRegion() {
		l.leaveRegion()
		return
	}
	if lp := f.loops[index]; lp != nil {
		l.closeLoop(lp)
		return
	}
	f.pending[index] = append(f.pending[index], l.st)
}

func (l *lifter) next() { l.arrive(l.frame().index + 1) }

// finish gives the current instruction its result.
func (l *lifter) finish(register int, v *value) {
	l.set(register, v)
	l.next()
}

// resultClaim is what the oracle says of the current instruction's result.
func (l *lifter) resultClaim() types.Claim {
	return l.oracle.Result(l.frame().irep, l.frame().insn().PC)
}

// finishClaimed is finish for a result of which the oracle may know more.
func (l *lifter) finishClaimed(register int, v *value) {
	l.finish(register, l.Claimed(v, l.resultClaim()))
}

// kindsThatJump gives the kinds for which a conditional jump is taken.
func kindsThatJump(op rite.Op) types.Kind {
	switch op {
	case rite.JmpIf:
		return types.Any &^ types.Falsy
	case rite.JmpNot:
		return types.Falsy
	}
	return types.Nil
}

func (l *lifter) branch(in *rite.Insn) {
	f, v := l.frame(), l.get(in.A)
	follow := func(kinds types.Kind, index int) func() {
		return func() {
			if v.Test != nil && in.Op != rite.JmpNil {
				l.learnFrom(v.Test, kinds&types.True != 0)
			}
			l.LearnKind(v, kinds)
			if f.irep.IsDoomed(index) {
				l.endDoomedPath(index)
			}
			l.endPathIfMemoising(index)
			l.arrive(index)
		}
	}
	jumping, target := kindsThatJump(in.Op), f.irep.Index(in.Target)
	chance := policy.ChanceOfJump(f.irep, f.index, target, f.isUnrolled)
	l.Fork(l.IsKind(v, jumping), chance, follow(jumping, target), follow(types.Any&^jumping, f.index+1))
}

// endDoomedPath leaves at a branch whose side at index can only raise. The report names the line of the raise.
func (l *lifter) endDoomedPath(index int) {
	f := l.frame()
	branch := f.index
	f.index = f.irep.RaiseAfter(index)
	site := l.Site(report.Raises, "")
	f.index = branch
	l.st.Block.End = ssa.End{Kind: ssa.Leave, Exit: l.Checkpoint(), Site: site}
	l.st.Block.End.Then = l.rescuer()
	endPath()
}

// learnFrom narrows the subject of a test whose outcome is known.
func (l *lifter) learnFrom(test *abstract.Test, isTrue bool) {
	if isTrue == test.IsNegated {
		l.LearnKind(test.Subject, test.IfFalse)
		return
	}
	subject := l.LearnKind(test.Subject, test.IfTrue)
	l.st.Become(subject, subject.WithClaim(test.Claim))
}

// switchOn follows one path for each of the numbers from 0 up to count.
func (l *lifter) switchOn(v *ssa.Value, count int, follow func(int)) {
	if v.Is(ssa.Integer) {
		follow(int(v.Const.Int))
		return
	}
	var from func(i int)
	from = func(i int) {
		if i == count-1 {
			follow(i)
			return
		}
		isThisOne := l.Emit(guards.IntEq, v, build.Integer(int64(i)))
		l.Fork(isThisOne, 0.5, func() { follow(i) }, func() { from(i + 1) })
	}
	from(0)
}
