package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// Taking over drops the frames above the first, and makes their closures anew at the next exit. A closure that
// code in the VM has kept is left with a copy of its variables, so that is only exact if none can have been kept,
// or if those variables no longer change and no block jumps out.
func (l *lifter) framesCanBeTakenOver() bool {
	frames := l.st.frames
	for _, f := range frames[1:] {
		isWritten := f.irep.Parent != nil
		if !isWritten && (l.VM.FramesHoldBlocks || !l.now(f.regs[f.receiverSlot()]).isConstant()) || l.keepsLocals(f.irep) {
			return false
		}
		if l.mayHaveGivenBlock(&f) && (l.mayChangeLocals(&f) || hasBlockThatJumps(f.irep)) {
			return false
		}
		if isWritten && !f.method.Library.Bundled || f.isBlock && f.method.Library == l.Library {
			passesItsBlock := len(f.irep.Children) == 1 && f.depth+1 < len(frames) && passesBlock(*f.insn())
			if f.irep.Params().Block || callsSuper(f.irep) || len(f.irep.Children) > 0 && !passesItsBlock {
				return false
			}
		}
	}
	ok, hasOwnBlock := true, len(frames) == 1
	l.live(l.st, func(depth, _ int, v *value) {
		hasOwnBlock = hasOwnBlock || depth == 1 && (v.shape == symbolProc || v.shape == closure && v.home == 0)
		ok = ok && (v.isProc() && depth > 0 || !l.st.holds(v, (*value).isProc))
	})
	return ok && hasOwnBlock
}

// mayHaveGivenBlock reports whether the VM could have passed a closure over the frame's variables
// to a call other than the one that is running: an earlier one, or one inside a block.
func (l *lifter) mayHaveGivenBlock(f *frame) bool {
	if len(f.irep.Children) == 0 {
		return false
	}
	if l.loopsAround(f, mostSize) || slices.ContainsFunc(f.irep.Children, func(child *rite.Irep) bool { return len(child.Children) > 0 }) {
		return true
	}
	isAfterBlock := make([]bool, len(f.irep.Insns))
	for i, in := range f.irep.Insns[:f.index] {
		for _, next := range f.irep.Successors(i) {
			isAfterBlock[next] = isAfterBlock[next] || isAfterBlock[i] || passesBlock(in)
		}
	}
	return isAfterBlock[f.index]
}

// mayChangeLocals reports whether a local of the frame could still be assigned.
func (l *lifter) mayChangeLocals(f *frame) bool {
	rest := f.irep.Insns[f.index:]
	if l.loopsAround(f, mostSize) {
		rest = f.irep.Insns
	}
	for r := 1; r < f.irep.NLocals; r++ {
		if l.isSharedWithBlocks(f.irep, r) || assigns(f.irep, rest, r) {
			return true
		}
	}
	return false
}

func hasBlockThatJumps(irep *rite.Irep) (jumps bool) {
	irep.Walk(func(r *rite.Irep) {
		jumps = jumps || r != irep && slices.ContainsFunc(r.Insns, func(in rite.Insn) bool { return in.Op == rite.ReturnBlk || in.Op == rite.Break })
	})
	return jumps
}

func assigns(irep *rite.Irep, insns []rite.Insn, register int) bool {
	return slices.ContainsFunc(insns, func(in rite.Insn) bool {
		writes := irep.Access(&in).Writes
		return writes.First <= register && register < writes.End()
	})
}
