package lift

// A block starts as a closure that has not been made. Calling it inlines its body, whose variables are then registers of
// a frame lower down. One that escapes is made, as a real Proc, and its body is compiled on its own. It is detached from
// its frame if it can be (detaching.go), and otherwise that frame is shared (sharing.go).

import (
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

// closure lifts BLOCK and LAMBDA.
func (l *lifter) closure(in *rite.Insn) {
	f := l.frame()
	v := abstract.NewClosure(f.irep.Child(in), f.depth, in.Op == rite.Lambda)
	if l.hasDecided(makeBlockAtOnce.of(v.Body)) {
		v = l.Make(v)
	}
	l.finish(in.A, v)
}

// MakeProc makes a real Proc. If that needs a real frame, which only the function's own can be, its maker is no longer inlined.
func (l *lifter) MakeProc(v *value) *value {
	const why = "a block escapes"
	switch {
	case v.Shape == abstract.SymbolProc:
		l.noteMadeSymbolProc(v.Text)
		return l.makeForwarder(v.Body, abstract.Symbol(v.Text))
	case l.canDetach(v, len(l.st.frames)):
		return l.detach(v)
	case v.Home > 0:
		l.decideFor(doNotInline.atSite(l.st.frames[v.Home].site), l.Site(report.Closure, why))
		endPath()
	case !l.Func.SharesFrame:
		l.shareFrame(why)
	}
	l.keepLocalsOfMakers(v)
	l.letBlockEscape(v.Body)
	l.useSharedFrame()
	return abstract.Known(l.Emit(guards.NewClosure, bodyToken(v.Body), build.FlagToken(v.IsLambda)), types.Proc)
}

func bodyToken(body *rite.Irep) *ssa.Value {
	return ssa.Constant(guards.Token, ssa.Const{Kind: ssa.BodyIndex, Body: body})
}

// orphan comes after a call that was given a block, which may be nil. A `break` in a block of the caller's has nowhere to go from then on.
func (l *lifter) orphan(block *value) {
	block = l.Current(block)
	mayBeOwnClosure := l.Func.SharesFrame && l.frame().depth == 0 && block != nil && block.Kinds&types.Proc != 0
	if mayBeOwnClosure && block.Exists() {
		l.Emit(guards.Orphan, block.SSA)
	}
}

// callProc calls a block. It inlines one that has not been made, if it can.
func (l *lifter) callProc(shared *call) {
	c := new(*shared) // other paths have it too
	c.isBlockCall, c.isExplicit = true, false
	proc := l.Current(c.receiver)
	if !proc.IsUnmadeProc() || l.hasRealKeywords(c) {
		l.callRealProc(c)
		return
	}
	site := l.siteOf(proc.Body)
	isRunning := slices.ContainsFunc(l.st.frames, func(f frame) bool {
		return f.irep == proc.Body && f.home == proc.Home && f.symbol == ""
	})
	if isRunning || l.hasDecided(doNotInline.atSite(site)) || len(l.st.frames) >= 2*policy.MostDepth {
		l.Make(proc)
		l.callRealProc(c)
		return
	}

	act := &activation{irep: proc.Body, site: site, isBlock: true, isLambda: proc.IsLambda, home: proc.Home}
	inlined := new(*c)
	if proc.Shape == abstract.SymbolProc {
		act.method, act.home, act.symbol = l.Program.MethodOf(proc.Body), noHome, proc.Text
		inlined.receiver = abstract.Symbol(proc.Text)
	} else {
		act.method = l.st.frames[proc.Home].method
		inlined.receiver = l.getAt(proc.Home, 0)
	}
	inlined.proc = proc
	l.unit.inlinedBlocks[proc.Body] = true
	b := l.bind(inlined, proc.Body.Params(), proc.IsLambda)
	act.opening = inlined.opening
	act.opening.Home = act.home
	if act.symbol != "" {
		act.opening.Original = act.method.Name
	}
	l.enter(act, b, proc, c.block)
}

// giveClosuresToVM comes before the VM is left to make the closures that are live, and to call them.
func (l *lifter) giveClosuresToVM() {
	l.AnyLive(func(v *value) bool {
		if v.Shape != abstract.Closure {
			return false
		}
		l.keepLocalsOfMakers(v)
		isRunning := slices.ContainsFunc(l.st.frames, func(f frame) bool { return f.irep == v.Body })
		if !isRunning && l.isOwn(l.st.frames[v.Home].method) {
			l.letBlockEscape(v.Body)
		}
		return false
	})
}

// keepLocalsOfMakers comes before other code gets a closure: through Proc#binding, it can reach every local of its makers.
func (l *lifter) keepLocalsOfMakers(closure *value) {
	for depth := closure.Home; depth != noHome && l.mayReadBindings; depth = l.st.frames[depth].home {
		if body := l.st.frames[depth].irep; !l.keepsLocals(body) {
			l.decide(keepAllLocals.of(body), "other code is given a block")
		}
	}
}

// makeHeldBlocks has the next walk make a block at once, if holding it unmade is what bars a way back.
func (l *lifter) makeHeldBlocks() {
	root := l.root()
	l.eachLive(func(depth, slot int, v *value) {
		isHeld := depth == 0 && v.Shape == abstract.Closure && slot < root.irep.NLocals
		if isHeld && l.mayResume(afterCall(root)) {
			l.decideOnce(makeBlockAtOnce.of(v.Body), "a block in a local bars a way back")
		}
	})
}

// OwnProc gives the Proc that is running, in a function that was compiled from a block.
func (l *lifter) OwnProc() *ssa.Value {
	root := l.root()
	return l.Current(root.regs[root.receiverSlot()]).SSA
}

// isJumpingBlock reports whether v is a block whose break or return the VM will make, once it is real. It accepts nil.
func (l *lifter) isJumpingBlock(v *value) bool {
	v = l.Current(v)
	if v == nil || v.Shape != abstract.Closure || v.IsLambda {
		return false
	}
	return v.Body.Has(rite.Break) || v.Body.Anywhere(func(body *rite.Irep) bool { return body.Has(rite.ReturnBlk) })
}

// expectJump comes after a call that such a block is likely to end. The VM then finishes each inlined frame, so one of
// the program's with more calls to make is not inlined by the next walk, and has a way back of its own.
func (l *lifter) expectJump() {
	if !l.unit.hasJumpingBlock {
		l.unit.hasJumpingBlock, l.unit.hasGrown = true, true
	}
	for _, f := range slices.Backward(l.st.frames[1:]) {
		hasMoreCalls := slices.ContainsFunc(f.irep.Insns[f.index+1:], func(in rite.Insn) bool { return in.Op.IsSend() })
		if l.isOwn(f.method) && hasMoreCalls && l.Policy.UsesOthersWaysBack() {
			l.decideOnce(doNotInline.atSite(f.site), "the VM would finish it after a jump")
			return
		}
	}
}

// jumpOutOfOwnBlock lifts a `break` or `return` that leaves the function's own block. Only in a lambda does it stop there.
func (l *lifter) jumpOutOfOwnBlock(v *value) {
	l.endPathIfAmbiguous(0)
	stopsHere := l.Emit(guards.IsLambda, l.OwnProc())
	if l.frame().depth > 0 {
		// The VM refuses a return from a block inside a lambda that has outlived its maker.
		stopsHere = l.And(stopsHere, l.Emit(guards.HasLiveMaker, l.OwnProc()))
	}
	l.Fork(stopsHere, 0.5, func() { l.returnFrom(0, v) }, func() {
		exit := *l.Checkpoint()
		exit.Planned = true
		l.leaveBy(&exit, report.Returns, "")
	})
}
