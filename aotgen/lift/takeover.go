package lift

// A loop may be taken over while the VM is in methods and blocks that native code inlines. Taking over drops
// the frames above the first, and makes their closures anew at the next exit. A closure that code in the VM has
// kept is left with a copy of its variables. So it is only exact if none can have been kept, or if those
// variables no longer change and no block jumps out.

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// loopHooks lists the jumps from which the VM can come back to the loop that starts here.
func (l *lifter) loopHooks() (hooks []ssa.Hook) {
	f := l.frame()
	if !l.mayResume(f.place()) || !l.framesCanBeTakenOver() {
		return nil
	}
	for i := f.index; i < len(f.irep.Insns); i++ {
		in := &f.irep.Insns[i]
		mayRunEnsure := in.Op == rite.JmpUW && f.irep.HasEnsure()
		if in.Op.Jumps() && in.Target == f.insn().PC && !mayRunEnsure {
			hooks = append(hooks, ssa.Hook{Body: f.irep, Insn: in})
		}
	}
	return hooks
}

func (l *lifter) framesCanBeTakenOver() bool {
	for depth := 1; depth < len(l.st.frames); depth++ {
		if !l.canBeDropped(&l.st.frames[depth]) {
			return false
		}
	}
	// The VM's frames only have hooks if they run a block of the root's.
	hasOwnBlock := len(l.st.frames) == 1
	// A way back checks a Proc in a register of an inlined frame, and no other.
	canCheckProcs := true
	l.eachLive(func(depth, _ int, v *value) {
		isRootsBlock := v.Shape == abstract.SymbolProc || (v.Shape == abstract.Closure && v.Home == 0)
		if depth == 1 && isRootsBlock {
			hasOwnBlock = true
		}
		if l.st.HoldsProc(v) && (depth == 0 || !v.IsUnmadeProc()) {
			canCheckProcs = false
		}
	})
	return hasOwnBlock && canCheckProcs
}

func (l *lifter) canBeDropped(f *frame) bool {
	if f.fills {
		return false // the VM's is that of a C function
	}
	// A handwritten method overwrites its R0, so its receiver must be known without it.
	isHandwritten := f.irep.Parent == nil
	if isHandwritten && (l.VM.FramesHoldBlocks || !l.Current(f.regs[f.receiverSlot()]).IsConstant()) {
		return false
	}
	if l.reflectsOn(f.irep) || l.hasDecided(keepAllLocals.of(f.irep)) {
		return false
	}
	if mayHaveGivenBlock(f) && (mayChangeLocals(f) || f.irep.HasBlockThatJumps()) {
		return false
	}
	// The core's iterators are trusted not to keep their blocks.
	isTrusted := (isHandwritten || f.method.Library.Bundled) && !(f.isBlock && l.isOwn(f.method))
	return isTrusted || !l.mayKeepBlock(f)
}

// mayKeepBlock reports whether a frame could have stored the block that it was given, or one of its own.
func (l *lifter) mayKeepBlock(f *frame) bool {
	if f.irep.Params().Block || f.irep.Has(rite.Super) {
		return true
	}
	isPassingItsOnlyBlock := len(f.irep.Children) == 1 && f.depth < l.frame().depth && f.insn().PassesBlock()
	return len(f.irep.Children) > 0 && !isPassingItsOnlyBlock
}

// mayHaveGivenBlock reports whether the VM could have passed a closure over the frame's variables
// to a call other than the one that is running: an earlier one, or one inside a block.
func mayHaveGivenBlock(f *frame) bool {
	if len(f.irep.Children) == 0 {
		return false
	}
	hasNestedBlocks := f.irep.InNested(func(block *rite.Irep) bool { return len(block.Children) > 0 })
	if f.isInLoop() || hasNestedBlocks {
		return true
	}
	isAfterBlock := make([]bool, len(f.irep.Insns))
	for i, in := range f.irep.Insns[:f.index] {
		for _, next := range f.irep.Successors(i) {
			mayKeepLambda := in.Op == rite.Lambda && !f.method.Library.Bundled
			isAfterBlock[next] = isAfterBlock[next] || isAfterBlock[i] || in.PassesBlock() || mayKeepLambda
		}
	}
	return isAfterBlock[f.index]
}

// mayChangeLocals reports whether a local of the frame could still be assigned.
func mayChangeLocals(f *frame) bool {
	for r := 1; r < f.irep.NLocals; r++ {
		if f.irep.MayAssignFrom(f.index, r) {
			return true
		}
	}
	return false
}

// resumeLoop adds a path from the VM's frames to a loop's header.
func (l *lifter) resumeLoop(lp *loop, header *state, hooks []ssa.Hook) {
	l.switchTo(header)
	l.attempt(header.clone(l.addWayBack(lp.key, hooks)), func() {
		l.st.Fields, l.st.checkpoint = nil, &ssa.Exit{}
		for depth := range l.st.frames {
			f := &l.st.frames[depth]
			for slot, want := range slices.Clone(f.regs) {
				if want != nil {
					f.regs[slot] = l.takeOver(f, slot, want)
				}
			}
		}
		l.jump(lp.template, lp.block)
		l.releaseRegisters() // after the guards of the jump
	})
}

// takeOver gives what the VM's frame has in a slot. Where native code wants a Proc unmade, it checks that it is that Proc.
func (l *lifter) takeOver(f *frame, slot int, want *value) *value {
	var v *value
	switch {
	case slot < f.receiverSlot():
		v = l.fromFrame(f.depth, slot, types.Claim{})
	case slot == f.receiverSlot() && f.isBlock:
		v = abstract.Unknown(l.Emit(guards.FrameProc, ssa.Token(f.depth)), types.Claim{})
	case slot > f.blockSlot():
		return abstract.Nil() // the VM has made no detached closure
	case want.IsConstant() || want.IsUnmadeProc():
		return want
	case slot == f.receiverSlot():
		return f.regs[0]
	default:
		v = l.fromFrame(f.depth, f.irep.Params().BlockRegister(), types.Claim{})
	}

	body := bodyToken(want.Body)
	switch want.Shape {
	case abstract.Closure:
		l.Require(l.Emit(guards.IsClosure, v.SSA, body, ssa.Token(want.Home)), report.WrongType, "expected a block")
	case abstract.SymbolProc:
		name := abstract.Symbol(want.Text).SSA
		l.Require(l.Emit(guards.IsSymbolProc, v.SSA, body, name), report.WrongType, "expected a symbol's block")
	default:
		return v
	}
	return want
}
