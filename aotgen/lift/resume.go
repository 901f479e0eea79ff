package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// wayBack is a block that takes frames over from the VM.
type wayBack struct {
	key   place
	block *ssa.Block
}

// canShadow reports whether a copy of the body has room for hooks, which use no operand prefixes.
func canShadow(irep *rite.Irep) bool {
	const mostOperand, longestCode = 250, 12000
	isBignum := func(l rite.Literal) bool { return l.Kind == rite.BigintLiteral }
	return irep.NRegs < mostOperand && len(irep.Syms) < mostOperand && len(irep.Code) < longestCode && !slices.ContainsFunc(irep.Pool, isBignum)
}

func (l *lifter) mayResume(key place) bool {
	return l.unit != nil && l.unit.resumable && l.filling() == nil && canShadow(l.frame().irep) && canShadow(l.st.frames[0].irep) && !l.memory.noResume[key]
}

func passesBlock(in rite.Insn) bool { return in.Op == rite.SendB || in.Op == rite.SSendB }

// mayLoop reports whether a loop, or a call with a block, lies within these instructions.
func mayLoop(irep *rite.Irep, first, end int) bool {
	return slices.ContainsFunc(irep.Insns[first:end], func(in rite.Insn) bool {
		return passesBlock(in) || in.Op.Jumps() && irep.Insns[first].PC <= in.Target && in.Target <= in.PC
	})
}

func afterCall(f *frame) place { return place{"after", f.index} }

func (f *frame) hook() *ssa.Hook { return &ssa.Hook{Body: f.irep, Insn: f.insn()} }

func (f *frame) canBeHooked() bool {
	op := f.insn().Op
	return op.FallsThrough() && !op.Jumps() && op != rite.Enter
}

// mayResumeAfter reports whether the function's own frame gets a way back after the instruction that it is at.
// Where that is a call which native code has started, the way would join a faster one, so only a block is worth it.
func (l *lifter) mayResumeAfter(isStarted bool) bool {
	f := &l.st.frames[0]
	if l.isInDetour() || !l.mayResume(afterCall(f)) || l.loopHookSuffices(f.irep, f.index) {
		return false
	}
	return !l.VM.Bits32 && (!isStarted || l.Widened) || slices.ContainsFunc(f.irep.Insns[f.index+1:], passesBlock)
}

// comesBackOrEnds reports whether a loop's hook follows an exit from here, or nothing that native code would gain on.
func (l *lifter) comesBackOrEnds() bool {
	for _, f := range l.st.frames {
		for header, lp := range f.loops {
			if lp.how.mustExist && f.index <= l.loopEnds(f.irep)[header] {
				return true
			}
		}
	}
	root := l.st.frames[0]
	return !l.unit.resumable || !root.insn().Op.FallsThrough() && !root.insn().Op.Jumps() || l.doomed(root.irep)[root.index]
}

// A loop's own hook is soon enough, unless blocks come first. It keeps the VM's boxed values off the hot path.
func (l *lifter) loopHookSuffices(irep *rite.Irep, index int) bool {
	for header, end := range l.loopEnds(irep) {
		if header <= index && index < end && !slices.ContainsFunc(irep.Insns[index+1:end], passesBlock) {
			return true
		}
	}
	return false
}

func (l *lifter) addWayBack(key place, hooks []ssa.Hook) *ssa.Block {
	resume := ssa.Resume{Point: len(l.fn.Resumes) + 1, Hooks: hooks}
	for _, f := range l.st.frames[:len(l.st.frames)-1] {
		resume.Paused = append(resume.Paused, ssa.Pause{Body: f.irep, PC: f.insn().Next})
	}
	l.fn.Resumes = append(l.fn.Resumes, resume)
	l.waysBack = append(l.waysBack, wayBack{key, l.fn.NewBlock()})
	return l.waysBack[len(l.waysBack)-1].block
}

func (l *lifter) fromFrame(depth, register int, claim types.Claim) *value {
	return unknown(l.emit(guards.FrameRegister, ssa.Token(depth), ssa.Token(register)), claim)
}

// resumeAfter starts a path after the instruction that the function's own frame is at, which the VM has run.
func (l *lifter) resumeAfter() *ssa.Block {
	before := l.st
	old := &before.frames[0]
	key := afterCall(old)
	if i := slices.IndexFunc(l.waysBack, func(w wayBack) bool { return w.key == key }); i >= 0 {
		return l.waysBack[i].block
	}
	writes := old.irep.Access(old.insn()).Writes
	return l.resumeAt(key, *old.hook(), old.index+1, func(r int) types.Claim {
		if r == writes.First && writes.Count > 0 {
			return l.Types.Result(old.irep, old.insn().PC)
		} else if old.regs[r] != nil && (r < writes.First || r >= writes.End()) && !l.isSharedWithBlocks(old.irep, r) {
			return before.resolve(old.regs[r]).expected()
		}
		return types.Claim{}
	})
}

// resumeAt starts a path at an instruction of the function's own frame, with all registers from the VM.
func (l *lifter) resumeAt(key place, hook ssa.Hook, index int, expected func(register int) types.Claim) *ssa.Block {
	before := l.st
	l.st = &state{frames: slices.Clone(before.frames[:1]), checkpoint: &ssa.Exit{}}
	block := l.addWayBack(key, []ssa.Hook{hook})
	l.st.block = block
	l.attempt(l.st, func() {
		f := l.frame()
		f.index, f.regs = index, make([]*value, len(f.regs))
		for r := range f.receiverSlot() {
			if f.irep.Liveness().LiveAt(index, r) || r < f.irep.NLocals && l.keepsLocals(f.irep) {
				l.set(r, l.fromFrame(0, r, expected(r)))
			}
		}
		l.prove(f.regs[0], l.unit.self)
		l.st.checkpoint = nil
		l.arrive(index)
	})
	l.st = before
	return block
}

// resumeRescues starts a path in each rescue clause that may loop. The VM raises, and chooses the clause.
func (l *lifter) resumeRescues() {
	f := l.frame()
	for _, h := range f.irep.Handlers {
		start := f.irep.Index(h.Target)
		// The protected code ends with a jump over the clauses.
		if h.Ensure || start == 0 || f.irep.Insns[start-1].Op != rite.Jmp {
			continue
		}
		end := f.irep.Index(f.irep.Insns[start-1].Target)
		for i := start + 1; i < end; i++ {
			in, key := &f.irep.Insns[i], place{"rescue", i}
			if in.Op != rite.JmpIf || f.irep.Insns[i-1].Op != rite.Rescue || in.Target < in.PC || !l.mayResume(key) {
				continue
			}
			first := min(f.irep.Index(in.Target), end)
			if mayLoop(f.irep, first, end) && !slices.ContainsFunc(l.waysBack, func(w wayBack) bool { return w.key == key }) {
				l.rescues[h.Target] = l.resumeAt(key, ssa.Hook{Body: f.irep, Insn: in}, first, func(r int) types.Claim { return l.Types.Param(f.irep, r) })
			}
		}
	}
}

// rescuer gives the block where native code may go on after the current instruction has raised, or nil.
func (l *lifter) rescuer() *ssa.Block {
	if len(l.rescues) == 0 {
		return nil
	}
	root := &l.st.frames[0]
	for _, h := range slices.Backward(root.irep.Handlers) {
		if h.Covers(root.insn()) && !h.Ensure {
			return l.rescues[h.Target]
		}
	}
	return nil
}

// isSharedWithBlocks reports whether a block of the body assigns the register.
func (s *Session) isSharedWithBlocks(irep *rite.Irep, register int) (isAssigned bool) {
	var visit func(r *rite.Irep, level int)
	visit = func(r *rite.Irep, level int) {
		isAssigned = isAssigned || slices.ContainsFunc(r.Insns, func(in rite.Insn) bool { return in.Op == rite.SetUpvar && in.B == register && in.C == level })
		for _, child := range r.Children {
			visit(child, level+1)
		}
	}
	for _, child := range irep.Children {
		visit(child, 0)
	}
	return isAssigned
}

// loopHooks lists the jumps from which the VM can come back to the loop that starts here.
func (l *lifter) loopHooks() (hooks []ssa.Hook) {
	f := l.frame()
	if !l.mayResume(place{f.site, f.index}) || !l.framesCanBeTakenOver() {
		return nil
	}
	hasEnsure := slices.ContainsFunc(f.irep.Handlers, func(h rite.Handler) bool { return h.Ensure })
	for i := f.index; i < len(f.irep.Insns); i++ {
		if in := &f.irep.Insns[i]; in.Op.Jumps() && in.Target == f.insn().PC && (in.Op != rite.JmpUW || !hasEnsure) {
			hooks = append(hooks, ssa.Hook{Body: f.irep, Insn: in})
		}
	}
	return hooks
}

// resumeLoop adds a path from the VM's frames to a loop's header.
func (l *lifter) resumeLoop(lp *loop, header *state, hooks []ssa.Hook) {
	l.st = header
	l.attempt(header.clone(l.addWayBack(lp.key, hooks)), func() {
		l.st.fields, l.st.checkpoint = nil, &ssa.Exit{}
		for depth := range l.st.frames {
			f := &l.st.frames[depth]
			expected := slices.Clone(f.regs)
			for slot, want := range expected {
				if want != nil {
					f.regs[slot] = l.takeOver(f, slot, want)
				}
			}
		}
		l.jump(lp.template, lp.block)
	})
}

func (l *lifter) takeOver(f *frame, slot int, want *value) *value {
	var v *value
	switch {
	case slot < f.receiverSlot():
		v = l.fromFrame(f.depth, slot, types.Claim{})
	case slot == f.receiverSlot() && f.isBlock:
		v = unknown(l.emit(guards.FrameProc, ssa.Token(f.depth)), types.Claim{})
	case want.isConstant() || want.isProc():
		return want
	case slot == f.receiverSlot():
		return f.regs[0]
	default:
		v = l.fromFrame(f.depth, f.irep.Params().BlockRegister(), types.Claim{})
	}
	body := ssa.Constant(guards.Token, ssa.Const{Kind: ssa.BodyIndex, Body: want.body})
	switch want.shape {
	case closure:
		l.require(l.emit(guards.IsClosure, v.ssa, body, ssa.Token(want.home)), report.WrongType, "expected a block")
	case symbolProc:
		l.require(l.emit(guards.IsSymbolProc, v.ssa, body, symbolValue(want.text).ssa), report.WrongType, "expected a symbol's block")
	default:
		return v
	}
	return want
}
