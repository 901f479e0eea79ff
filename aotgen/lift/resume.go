package lift

// A way back is on-stack replacement. After an exit the VM runs a shadow: a copy of the body with hooks at
// loops, after calls and in rescue clauses. A hook offers the frames to native code, which enters the unit's
// function at a numbered point and reads the registers. The invariants:
//   - until a way back has joined the ordinary code, its guards decline, and the VM keeps its frames as they are;
//   - all that comes from the VM is real and unproved.

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// wayBack is a block that takes frames over from the VM.
type wayBack struct {
	key    place
	block  *ssa.Block
	isLoop bool
	// isSpare says that only a failed guard leaves its loop, and that a loop around that takes over again soon enough.
	isSpare bool
	// needsSharing says that it may find a closure over the frame, with more to do than to finish the last expression.
	needsSharing bool
}

// canShadow reports whether a copy of the body has room for hooks, whose registers take a byte and whose jumps take two.
func canShadow(body *rite.Irep) bool {
	const mostRegisters, longestCode = 250, 30000
	return body.NRegs < mostRegisters && len(body.Code) < longestCode
}

func (l *lifter) mayResume(key place) bool {
	if l.unit == nil || !l.unit.isEntry || l.hasDecided(doNotResume.at(key)) {
		return false
	}
	return canShadow(l.frame().irep) && canShadow(l.root().irep)
}

func afterCall(f *frame) place { return place{"after", f.index} }

func (f *frame) hook() *ssa.Hook { return &ssa.Hook{Body: f.irep, Insn: f.insn()} }

func (f *frame) canBeHooked() bool {
	op := f.insn().Op
	return op.FallsThrough() && !op.Jumps() && op != rite.Enter
}

// mayResumeAfter reports whether the function's own frame gets a way back after the instruction that it is at.
// That may be a call which native code has started.
func (l *lifter) mayResumeAfter(isStarted bool) bool {
	root := l.root()
	isLast := !l.unit.region.isWhole() && root.index+1 >= l.unit.region.end
	switch {
	case isLast || l.isInDetour() || !l.mayResume(afterCall(root)):
		return false
	case l.waits[root.method] && l.Policy.WantsWayBackAfterWait(root.irep.SendsBeforeLoop(root.index+1)):
		return true
	}
	return !loopHookSuffices(root.irep, root.index) && l.Policy.WantsWayBack(isStarted && !l.unit.hasJumpingBlock, root.irep.PassesBlockFrom(root.index+1))
}

// A loop's own hook is soon enough, unless blocks come first. It keeps the VM's boxed values off the hot path.
func loopHookSuffices(body *rite.Irep, index int) bool {
	for header, end := range body.LoopEnds() {
		if header <= index && index < end && !slices.ContainsFunc(body.Insns[index+1:end], rite.Insn.PassesBlock) {
			return true
		}
	}
	return false
}

// comesBackOrEnds reports whether a loop's hook follows an exit from here, or nothing that native code would gain on.
func (l *lifter) comesBackOrEnds() bool {
	root := l.root()
	op := root.insn().Op
	isLast := !op.FallsThrough() && !op.Jumps()
	return len(l.hookedLoops()) > 0 || !l.unit.isEntry || isLast || root.irep.IsDoomed(root.index)
}

func (l *lifter) addWayBack(key place, hooks []ssa.Hook) *ssa.Block {
	block := l.Func.NewBlock()
	if len(hooks) == 0 {
		return block
	}
	resume := ssa.Resume{Point: len(l.Func.Resumes) + 1, Hooks: hooks, MayShare: !l.Func.SharesFrame && l.rootMayBeShared()}
	resume.MayBeCaptured = !l.Func.SharesFrame && l.hasDecided(callsHost.of(l.root().irep))
	for _, f := range l.st.frames[:l.frame().depth] {
		resume.Paused = append(resume.Paused, ssa.Pause{Body: f.irep, PC: f.insn().Next})
	}
	l.Func.Resumes = append(l.Func.Resumes, resume)
	isLoop := hooks[0].Insn.Op.Jumps()
	l.waysBack = append(l.waysBack, wayBack{
		key: key, block: block, isLoop: isLoop, isSpare: isLoop && l.outerHookSuffices(key),
		needsSharing: resume.MayShare && (isLoop || !l.root().irep.IsDoneWithLocals(l.root().index)),
	})
	return block
}

// outerHookSuffices reports whether a loop that the VM runs no part of could leave it to a loop around it to come back.
func (l *lifter) outerHookSuffices(key place) bool {
	canBePreempted := l.Program.Class("Task") != nil
	if l.Policy.HooksEveryLoop() || canBePreempted {
		return false
	}
	// The VM runs the first round of a region's own loop, which may be much of the work unless that is the main loop.
	if region := l.unit.region; !region.isWhole() && !l.mayWaitIn(l.root().irep, region) {
		return false
	}
	return slices.ContainsFunc(l.hookedLoops(), func(lp *loop) bool { return lp.key != key })
}

// needLoopHooks notes that the VM is expected in the loops around the current instruction.
func (l *lifter) needLoopHooks() {
	for _, lp := range l.hookedLoops() {
		for i, way := range l.waysBack {
			l.waysBack[i].isSpare = way.isSpare && way.key != lp.key
		}
	}
}

// wayBackAt gives the block of a way back that this walk has made, or nil.
func (l *lifter) wayBackAt(key place) *ssa.Block {
	for _, way := range l.waysBack {
		if way.key == key {
			return way.block
		}
	}
	return nil
}

func (l *lifter) fromFrame(depth, register int, claim types.Claim) *value {
	return abstract.Unknown(l.Emit(guards.FrameRegister, ssa.Token(depth), ssa.Token(register)), claim)
}

// resumeAfter starts a path after the instruction that the function's own frame is at, which the VM has run.
func (l *lifter) resumeAfter() *ssa.Block {
	before, root := l.st, l.root()
	key := afterCall(root)
	if block := l.wayBackAt(key); block != nil {
		return block
	}
	writes := root.irep.Access(root.insn()).Writes
	return l.resumeAt(key, []ssa.Hook{*root.hook()}, root.index+1, func(r int) types.Claim {
		switch {
		case writes.Contains(r) && r == writes.First:
			return l.oracle.Result(root.irep, root.insn().PC)
		case writes.Contains(r) || root.regs[r] == nil || root.irep.IsAssignedByBlocks(r):
			return types.Claim{}
		}
		return before.Resolve(root.regs[r]).Expected()
	})
}

// resumeAt starts a path at an instruction of the function's own frame, with all registers from the VM.
func (l *lifter) resumeAt(key place, hooks []ssa.Hook, index int, expected func(register int) types.Claim) *ssa.Block {
	defer l.switchTo(l.st)
	st := l.newState(nil)
	st.frames, st.checkpoint = slices.Clone(l.st.frames[:1]), &ssa.Exit{}
	st.top().index = index
	l.switchTo(st)
	block := l.addWayBack(key, hooks)
	st.Block = block
	l.attempt(st, func() {
		f := l.frame()
		f.regs = make([]*value, len(f.regs))
		f.forgetEnv()
		if f.isBlock {
			f.regs[f.receiverSlot()] = abstract.Known(l.Emit(guards.FrameProc, ssa.Token(0)), types.Proc)
		}
		for r := range f.receiverSlot() {
			if l.mayRead(f.irep, index, r) && !l.isShared(0, r) {
				l.set(r, l.fromFrame(0, r, expected(r)))
			}
		}
		l.Prove(f.regs[0], l.unit.self)
		st.checkpoint = nil
		l.releaseRegisters()
		l.arrive(index)
	})
	return block
}

// resumeRescues starts a path in each rescue clause that may loop. The VM raises, and chooses the clause.
func (l *lifter) resumeRescues() {
	body := l.frame().irep
	for _, h := range body.Handlers {
		start := body.Index(h.Target)
		// The protected code ends with a jump over the clauses.
		if h.Ensure || start == 0 || body.Insns[start-1].Op != rite.Jmp {
			continue
		}
		end := body.Index(body.Insns[start-1].Target)
		for i := start + 1; i < end; i++ {
			in, key := &body.Insns[i], place{"rescue", i}
			choosesClause := in.Op == rite.JmpIf && body.Insns[i-1].Op == rite.Rescue && in.Target >= in.PC
			if !choosesClause || !l.mayResume(key) || l.wayBackAt(key) != nil {
				continue
			}
			clause := min(body.Index(in.Target), end)
			if body.MayLoop(clause, end) {
				asParam := func(r int) types.Claim { return l.oracle.Param(body, r) }
				l.rescues[h.Target] = l.resumeAt(key, []ssa.Hook{{Body: body, Insn: in}}, clause, asParam)
			}
		}
	}
}

// rescuer gives the block where native code may go on after the current instruction has raised, or nil.
func (l *lifter) rescuer() *ssa.Block {
	if len(l.rescues) == 0 {
		return nil
	}
	h, isCovered := l.root().irep.RescueAround(l.root().insn())
	if !isCovered {
		return nil
	}
	return l.rescues[h.Target]
}
