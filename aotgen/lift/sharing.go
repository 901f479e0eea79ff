package lift

// A function that makes a real closure shares its frame: the frame exists, and other code finds the locals there.
// The path still holds a local once it has read or assigned it, and one that it does not hold is nil in frame.regs.
// The invariants:
//   - a local that the path does not hold, or that is not dirty, has its value in the frame;
//   - no local is dirty while other code runs, and none is held afterwards.
//
// A loop that calls out leaves the locals in the frame. Any other carries those that it uses.

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// sharedLocals gives the end of the registers that are shared, which start at 1. It is 0 if the frame is not.
func (l *lifter) sharedLocals() int {
	if !l.Func.SharesFrame {
		return 0
	}
	return l.unit.body.NLocals
}

func (l *lifter) isShared(depth, register int) bool {
	return depth == 0 && register > 0 && register < l.sharedLocals()
}

// eachShared visits the shared registers.
func (l *lifter) eachShared(visit func(register int)) {
	for r := 1; r < l.sharedLocals(); r++ {
		visit(r)
	}
}

// shareFrame has the next walk share the frame, and ends the path.
func (l *lifter) shareFrame(why string) {
	l.unit.needsFrame, l.unit.sharesFrame, l.unit.hasGrown = true, true, true
	l.restart(why)
	endPath()
}

// useSharedFrame comes before a closure is made over the frame. If that is only shared for the ways back, a copy of the
// function for native callers may still detach the closure, where there is room for one.
func (l *lifter) useSharedFrame() {
	l.unit.needsFrame = l.unit.needsFrame || !l.Policy.CopiesForCallers()
}

// loadLocal has the path hold a shared local.
func (l *lifter) loadLocal(register int) {
	if l.root().regs[register] == nil {
		l.root().regs[register] = abstract.Unknown(l.Emit(guards.LoadLocal, ssa.Token(register)), l.claimOfLocal(register))
		l.name(0, register)
	}
}

// claimOfLocal is the oracle's, or else covers what the walks have seen assigned.
func (l *lifter) claimOfLocal(register int) types.Claim {
	if claim := l.oracle.Local(l.unit.body, register); claim.Known() {
		return claim
	}
	return l.unit.decisions.locals[register]
}

func (l *lifter) noteAssigned(register int, v *value) {
	if v.Kinds == types.Nil {
		return // as every local starts
	}
	seen, wasAssigned := l.unit.decisions.locals[register]
	claim := v.Expected()
	if wasAssigned {
		claim = abstract.UnionOfClaims(seen, claim)
	}
	l.unit.decisions.locals[register] = claim
	if wasAssigned && !abstract.SameClaim(claim, seen) {
		l.restart("a shared local is given another type")
	}
}

// assignLocal writes a shared local. A boxed value goes to the frame at once. Any other waits until it must.
func (l *lifter) assignLocal(register int, v *value) {
	v = l.Current(v)
	l.noteAssigned(register, v)
	l.noteUse(register, !v.IsBoxed())
	switch {
	case v.IsBoxed():
		l.Emit(guards.StoreLocal, ssa.Token(register), v.SSA)
	case !l.st.isDirty[register] && l.mayHoldObject(register):
		l.Emit(guards.StoreLocal, ssa.Token(register), abstract.Nil().SSA) // so that the frame lets it go
	}
	l.st.isDirty[register] = !v.IsBoxed()
	l.root().regs[register] = v
}

func (l *lifter) mayHoldObject(register int) bool {
	kinds := l.claimOfLocal(register).Kinds
	if held := l.Current(l.root().regs[register]); held != nil {
		kinds = held.Kinds
	}
	return kinds == 0 || !kinds.Within(abstract.Numeric|types.Bool|types.Nil|types.Symbol)
}

func (l *lifter) storeLocal(register int) {
	if l.st.isDirty[register] && l.isLive(l.st, 0, register) {
		l.Emit(guards.StoreLocal, ssa.Token(register), l.Box(l.root().regs[register]))
	}
	l.st.isDirty[register] = false
}

func (l *lifter) dropLocal(register int) {
	l.storeLocal(register)
	l.root().regs[register] = nil
}

// storeLocals brings the frame up to date.
func (l *lifter) storeLocals() { l.eachShared(l.storeLocal) }

// forgetLocals comes after other code has run.
func (l *lifter) forgetLocals() {
	l.eachShared(l.dropLocal)
	if l.Func.SharesFrame {
		for _, lp := range l.enclosingLoops() {
			l.decideOnce(loopCallsOut.at(lp.key), "a loop calls out")
		}
	}
}

// noteUse has the loops around the current instruction carry a local.
func (l *lifter) noteUse(register int, makesDirty bool) {
	for _, lp := range l.enclosingLoops() {
		isReadLater := l.unit.body.Liveness().LiveAt(lp.rootIndex, register)
		if !isReadLater || l.hasDecided(loopCallsOut.at(lp.key)) {
			continue
		}
		l.decideOnce(carryLocal.ofLocal(lp.key, register), "a loop uses a shared local")
		if makesDirty {
			l.decideOnce(carryDirty.ofLocal(lp.key, register), "a loop assigns a shared local")
		}
	}
}

// holdLocalsForLoop leaves the path into a loop with the locals that the loop carries.
func (l *lifter) holdLocalsForLoop(lp *loop) {
	l.eachShared(func(r int) {
		if l.hasDecided(loopCallsOut.at(lp.key)) || !l.hasDecided(carryLocal.ofLocal(lp.key, r)) {
			l.dropLocal(r)
			return
		}
		l.loadLocal(r)
		l.st.isDirty[r] = l.st.isDirty[r] || l.hasDecided(carryDirty.ofLocal(lp.key, r))
	})
	lp.isDirty = slices.Clone(l.st.isDirty)
}

// holdLocalsAsHeader does that for a back edge.
func (l *lifter) holdLocalsAsHeader(lp *loop) {
	l.eachShared(func(r int) {
		switch {
		case lp.template.Slots[r] == nil:
			l.dropLocal(r)
		case lp.isDirty[r]:
			l.loadLocal(r)
			l.st.isDirty[r] = true
		default:
			l.loadLocal(r)
			l.storeLocal(r)
		}
	})
}

// withLocalsOfPath fits what an earlier walk has learned of a loop to the locals that the path now holds.
func (l *lifter) withLocalsOfPath(t *abstract.Template) *abstract.Template {
	if t == nil || !l.Func.SharesFrame {
		return t
	}
	fitted := &abstract.Template{Slots: slices.Clone(t.Slots), Fields: t.Fields}
	held := l.slotsOf(l.st)
	l.eachShared(func(r int) {
		if held[r] == nil || t.Slots[r] == nil {
			fitted.Slots[r] = held[r]
		}
	})
	return fitted
}

// holdSameLocals leaves paths that are about to merge with the locals that they all hold. It drops those that end on the way.
func (l *lifter) holdSameLocals(states []*state) (kept []*state) {
	if !l.Func.SharesFrame {
		return states
	}
	isDropped, isDirty := make([]bool, l.sharedLocals()), make([]bool, l.sharedLocals())
	for _, st := range states {
		l.eachShared(func(r int) {
			isDropped[r] = isDropped[r] || st.frames[0].regs[r] == nil || !l.unit.body.Liveness().LiveAt(st.frames[0].index, r)
			isDirty[r] = isDirty[r] || st.isDirty[r]
		})
	}
	for _, st := range states {
		l.attempt(st, func() {
			l.eachShared(func(r int) {
				if isDropped[r] {
					l.dropLocal(r)
				} else {
					st.isDirty[r] = isDirty[r]
				}
			})
			kept = append(kept, st)
		})
	}
	return kept
}

// rootMayBeShared reports whether the VM, before it comes back here, may have kept a way to the function's locals.
func (l *lifter) rootMayBeShared() bool {
	root := l.root()
	mayFollowRaise := len(l.st.frames) == 1 && len(root.irep.Handlers) > 0 && len(root.irep.Children) > 0
	mayHaveClosure := mayFollowRaise || mayHaveGivenBlock(root)
	return l.reflectsOn(root.irep) || (mayHaveClosure && !l.isSettled(root))
}

// isSettled reports whether a closure over the frame could do no more than read variables that no longer change.
func (l *lifter) isSettled(f *frame) bool {
	if l.mayReadBindings || l.mayReachMakers || l.keepsLocals(f.irep) || f.irep.HasBlockThatJumps() {
		return false
	}
	for r := 1; r < f.irep.NLocals; r++ {
		if f.irep.IsCaptured(r) && f.irep.MayAssignFrom(f.index, r) {
			return false
		}
	}
	return true
}

// shareForWaysBack ends a walk. Where a way back may find a closure over the frame, native code could call nothing
// that might use it. So a function that calls out shares its frame instead, unless little is left to do there.
func (l *lifter) shareForWaysBack() {
	mayBeBarred := slices.ContainsFunc(l.waysBack, func(way wayBack) bool { return way.needsSharing })
	if mayBeBarred && l.unit.stores.All && !l.mustRestart {
		l.unit.sharesFrame, l.unit.hasGrown, l.mustRestart = true, true, true
	}
}
