package lift

// Native code must not keep an object alive that bytecode would have let go. The passes release the roots of dead
// values. This file deals with two holders that they cannot see through: a checkpoint from before the object was
// dropped, and a frame that was taken over.

import (
	"cmp"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

// BeforeTakingMemory has the next walk take a new checkpoint at this instruction, if the old one names a dropped object.
func (l *lifter) BeforeTakingMemory() {
	canRenew := l.unit != nil && !l.isMerging && !l.isInDetour()
	if canRenew && l.checkpointNamesDropped() {
		l.decideOnce(renewCheckpoint.at(l.frame().place()), "a checkpoint would keep a dropped object")
	}
}

func (l *lifter) checkpointNamesDropped() (names bool) {
	var isHeld map[*ssa.Value]bool
	l.st.checkpoint.Operands(func(v **ssa.Value) {
		if (*v).Rep != guards.Boxed || (*v).Const != nil {
			return
		}
		if isHeld == nil {
			isHeld = l.heldBoxes()
		}
		names = names || !isHeld[origin(*v)]
	})
	return names
}

// heldBoxes gives the origins of what the registers and the known variables hold, whether it will be read or not.
func (l *lifter) heldBoxes() map[*ssa.Value]bool {
	isHeld := map[*ssa.Value]bool{}
	seen := map[*value]bool{}
	hold := func(v *value) {
		isHeld[origin(v.SSA)] = true
		isHeld[origin(v.Boxed)] = true
	}
	for _, f := range l.st.frames {
		for _, v := range f.regs {
			l.st.Reach(v, seen, hold)
		}
	}
	for _, field := range l.st.Fields {
		l.st.Reach(field.Value, seen, hold)
	}
	return isHeld
}

// origin gives the value that v is another form of. It accepts nil.
func origin(v *ssa.Value) *ssa.Value {
	for v != nil && v.IsResultOf(guards.UnboxObject, guards.NilIfUnset) {
		v = v.Def.Args[0]
	}
	return v
}

// releaseRegisters comes when a way back can no longer decline. Native code does not write to the frame, so the
// registers that bytecode would go on to overwrite are cleared now.
func (l *lifter) releaseRegisters() {
	const mostBits = 30
	end := l.root().irep.NRegs
	if len(l.st.frames) > 1 {
		end = l.st.frames[1].opening.Offset
	}
	for first := 1; first < end; first += mostBits {
		bits := 0
		for r := first; r < min(first+mostBits, end); r++ {
			if l.mayKeepDropped(r) {
				bits |= 1 << (r - first)
			}
		}
		if bits != 0 {
			l.Emit(guards.ReleaseRegisters, ssa.Token(first), ssa.Token(bits))
			l.rootInstead(first, bits)
		}
	}
}

// mayKeepDropped reports whether a register of the function's own frame may come to hold an object that nothing else does.
func (l *lifter) mayKeepDropped(register int) bool {
	root := l.root()
	if register >= root.irep.NLocals {
		return true
	}
	if l.Func.SharesFrame || root.irep.IsCaptured(register) || l.keepsLocals(root.irep) {
		return false // a closure can see it
	}
	return root.irep.MayAssignFrom(root.index, register)
}

// rootInstead has the function itself keep alive what it has read from the registers that are released.
func (l *lifter) rootInstead(first, bits int) {
	for r, v := range l.root().regs {
		isReleased := r >= first && bits>>(r-first)&1 != 0
		if !isReleased || v == nil {
			continue
		}
		v = l.Current(v)
		if read := origin(cmp.Or(v.Boxed, v.SSA)); read != nil && read.IsResultOf(guards.FrameRegister) {
			read.IsReassigned = true
		}
	}
}
