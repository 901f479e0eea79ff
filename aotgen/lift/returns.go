package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// returnFrom ends the frame at that depth, and those above it.
func (l *lifter) returnFrom(depth int, v *value) {
	frames := l.st.frames
	for _, f := range slices.Backward(frames[depth:]) {
		h, hasEnsure := f.irep.EnsureAround(f.insn())
		if !hasEnsure {
			continue
		}
		if depth == 0 {
			v = l.readyToReturn(v)
		}
		l.takeDetour(f.depth, h, v, func(v *value) { l.returnFrom(depth, v) })
		return
	}
	if depth == 0 {
		l.returnToCaller(v)
		return
	}
	l.detachSurvivors(depth, v)
	l.collect(depth-1, v)
	if l.dropFrames(depth, frames[depth].opening.Offset, v, frames[depth-1].index+1) {
		l.arrive(l.frame().index)
	}
}

// readyToReturn allocates now what returning v might, since no exit can be taken after an ensure clause.
func (l *lifter) readyToReturn(v *value) *value {
	v = l.Escape(v)
	if !v.IsBoxed() && v.Boxed == nil && !v.IsConstant() {
		ready := v.Copy()
		ready.Boxed = l.Peek(v)
		l.st.Become(v, ready)
	}
	l.BeforePassing(v)
	return l.Current(v)
}

func (act *activation) noteLeft() {
	for act.detour != nil {
		act = act.detour.outer
	}
	act.wasLeft = true
}

// dropFrames ends the frames from that depth up, and moves the one below to an instruction, with v in a register.
// It says no if the path cannot go on.
func (l *lifter) dropFrames(depth, register int, v *value, index int) bool {
	dropped := l.st.frames[depth:]
	for _, f := range dropped {
		f.noteLeft()
	}
	l.st.frames = l.st.frames[:depth]
	if len(dropped) > 0 {
		l.orphan(dropped[0].regs[dropped[0].blockSlot()])
	}
	if index == l.frame().index+1 {
		v = l.Claimed(v, l.resultClaim())
	}
	l.set(register, v)
	l.frame().index = index

	// The VM would now close these frames' envs, and orphan the block that it passed.
	mayGoOn := true
	l.AnyLive(func(v *value) bool {
		cause := l.Site(report.Closure, "a block outlives the call")
		switch {
		case len(dropped) == 0 || v.Shape != abstract.Closure:
		case v.Home >= depth:
			l.decideFor(doNotInline.atSite(dropped[0].site), cause)
			mayGoOn = false
		case v.Home == depth-1 && !v.IsLambda && !l.standsAlone(v):
			l.decideFor(makeBlockAtOnce.of(v.Body), cause)
			mayGoOn = false
		}
		return false
	})
	return mayGoOn
}

func (l *lifter) returnFromBlock(v *value) {
	f := l.frame()
	for f.isBlock && !f.isLambda {
		if f.depth == 0 {
			l.jumpOutOfOwnBlock(v)
			return
		}
		f = &l.st.frames[f.home]
	}
	l.endPathIfAmbiguous(f.depth)
	l.returnFrom(f.depth, v)
}

func (l *lifter) breakFromBlock(v *value) {
	f := l.frame()
	if !f.isBlock || f.isLambda {
		l.returnFrom(f.depth, v)
		return
	}
	if f.depth == 0 {
		l.jumpOutOfOwnBlock(v)
		return
	}
	l.endPathIfAmbiguous(f.home)
	l.returnFrom(f.home+1, v)
}

// VMs look for a block's home by its proc, and so may stop at a later run of the same method.
func (l *lifter) endPathIfAmbiguous(home int) {
	body := l.st.frames[home].irep
	if slices.ContainsFunc(l.st.frames[home+1:], func(f frame) bool { return f.irep == body }) {
		l.unshadowed[body] = true
		l.EndColdPath(report.Instruction, "a jump out of a block whose method is running twice")
	}
}

// returnToCaller returns from the function, and widens what its callers are told that it returns.
func (l *lifter) returnToCaller(v *value) {
	u := l.unit
	l.root().noteLeft()
	if !u.region.isWhole() {
		l.leaveRegion()
		return
	}
	if u.isEntry && l.mustReturnInVM(l.root().irep) {
		l.exitIfResumed()
	}
	if l.st.HoldsProc(v) {
		l.detachSurvivors(0, v)
		v = l.Escape(v)
	}
	l.storeLocals()
	t, j := abstract.Join(l.Joining(), u.returns, l.st.WithoutFields(), []*value{v})
	l.returns++
	if u.returns == nil || j.Changed {
		u.returns, u.hasGrown = t, true
		l.Func.Results = t.Reps()
		if l.returns > 1 {
			l.restart("a return gives another type than the ones before")
		}
	}
	args := l.conform(u.returns, []*value{v})
	l.st.Block.End = ssa.End{Kind: ssa.Return, Args: args}
}

// mustReturnInVM reports whether a frame that came back from the VM has to end there. It may have closures, which must
// see its locals' last values. If it came back under an inlined frame, it may also lack the shadow that a return needs.
func (l *lifter) mustReturnInVM(body *rite.Irep) bool {
	return len(body.Children) > 0 || body.Has(rite.SendB, rite.SSendB, rite.Super) || l.keepsLocals(body) || l.Func.SharesFrame
}

// exitIfResumed leaves the return to the VM in a run that started at a way back.
func (l *lifter) exitIfResumed() {
	st := l.st
	resumed, fresh := st.clone(l.Func.NewBlock()), l.Func.NewBlock()
	st.Block.End = ssa.End{Kind: ssa.Switch, Value: l.Func.Point, Cases: []int64{0}, Edges: []*ssa.Block{fresh, resumed.Block}}
	st.Block = fresh
	l.attempt(resumed, func() {
		exit := *l.Checkpoint()
		exit.Planned = true
		l.leaveBy(&exit, report.Returns, "")
	})
	l.switchTo(st)
}
