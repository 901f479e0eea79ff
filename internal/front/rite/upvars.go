package rite

import "slices"

// Upvar is a variable that a block uses and does not own. Level 0 is the body that makes the block.
type Upvar struct{ Level, Register int }

// FreeVariables lists the upvars of a block, and those of the blocks inside it that lie outside it too.
func (r *Irep) FreeVariables() (free []Upvar) {
	add := func(v Upvar) {
		if v.Level >= 0 && !slices.Contains(free, v) {
			free = append(free, v)
		}
	}
	for _, in := range r.Insns {
		if in.Op == GetUpvar || in.Op == SetUpvar {
			add(Upvar{in.C, in.B})
		}
	}
	for _, child := range r.Children {
		for _, v := range child.FreeVariables() {
			add(Upvar{v.Level - 1, v.Register})
		}
	}
	return free
}

// IsAssignedByBlocks reports whether a block of the body, at any depth, assigns one of its registers.
func (r *Irep) IsAssignedByBlocks(register int) bool { return r.blocksUse(SetUpvar, register, 0) }

// IsCaptured reports whether a block of the body, at any depth, reads or assigns one of its registers.
func (r *Irep) IsCaptured(register int) bool {
	return r.blocksUse(GetUpvar, register, 0) || r.IsAssignedByBlocks(register)
}

func (r *Irep) blocksUse(op Op, register, level int) bool {
	uses := func(in Insn) bool { return in.Op == op && in.B == register && in.C == level }
	return slices.ContainsFunc(r.Children, func(block *Irep) bool {
		return slices.ContainsFunc(block.Insns, uses) || block.blocksUse(op, register, level+1)
	})
}

// MayAssignFrom reports whether a register could be assigned once the body has come to the instruction at index.
func (r *Irep) MayAssignFrom(index, register int) bool {
	// Loops may overlap, so going back to one header may lead to an earlier one.
	for isEarliest := false; !isEarliest; {
		isEarliest = true
		for header, end := range r.LoopEnds() {
			if header < index && index <= end {
				index, isEarliest = header, false
			}
		}
	}
	return r.Assigns(register, index, len(r.Insns)) || r.IsAssignedByBlocks(register)
}

// MayMakeTwice reports whether one run of the body could make two closures of one of its blocks.
func (r *Irep) MayMakeTwice(block *Irep) bool {
	for i := range r.Insns {
		if in := &r.Insns[i]; in.makesClosure() && r.Child(in) == block && r.IsInLoop(i) {
			return true
		}
	}
	return false
}

// MakesOnly reports whether a run of the body that makes a closure of the block makes no other closure.
func (r *Irep) MakesOnly(block *Irep) bool {
	makesBlock := func(in *Insn) bool { return in.makesClosure() && r.Child(in) == block }
	var own, others []int
	for i := range r.Insns {
		if in := &r.Insns[i]; makesBlock(in) {
			own = append(own, i)
		} else if in.makesClosure() {
			others = append(others, i)
		}
	}
	return !r.mayRunAfter(own, (*Insn).makesClosure) && !r.mayRunAfter(others, makesBlock)
}

// IsDoneWithLocals reports whether the instruction at index assigns no local, and none after it uses one.
func (r *Irep) IsDoneWithLocals(index int) bool {
	hasLocal := func(s Span) bool { return max(s.First, 1) < min(s.End(), r.NLocals) }
	usesLocal := func(in *Insn) bool {
		access := r.Access(in)
		return hasLocal(access.Writes) || hasLocal(access.Reads[0]) || hasLocal(access.Reads[1])
	}
	return !hasLocal(r.Access(&r.Insns[index]).Writes) && !r.mayRunAfter([]int{index}, usesLocal)
}

// CapturedLength gives how many registers the body's blocks need, from the first. That one is self.
func (r *Irep) CapturedLength() int {
	for register := r.NLocals - 1; register > 0; register-- {
		if r.IsCaptured(register) {
			return register + 1
		}
	}
	if r.InNested((*Irep).readsSelf) {
		return 1
	}
	return 0
}
