package lift

// A call whose callee is not inlined or called directly is still native, if the runtime can find a target for it:
// a C method, or a body of this library that takes boxed arguments. The callee may do anything, so afterwards the path
// knows nothing of variables. If it did more than return, the call's Unwind is taken.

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

// chanceOfTarget is how often a lookup is expected to give a target, where it may not.
const chanceOfTarget = 0.95

// sendAtRunTime makes a send through a target, or has the VM make it. The remark follows the callee's name in reports.
func (l *lifter) sendAtRunTime(c *call, remark string) {
	candidates := l.candidatesFor(c)
	mayBeHosts := l.mayCallHost(c)
	if !candidates.hasAny && !mayBeHosts {
		l.endPathIfUndefined(c)
	}
	if !l.mayInvoke(c) || (!candidates.hasAny && !mayBeHosts) {
		l.endPathAtCall(c, remark)
	}
	l.wantTargets(candidates.methods)
	if slices.ContainsFunc(candidates.methods, callsHeldMethod) {
		l.wantHeldMethods()
	}
	if slices.ContainsFunc(candidates.methods, c.evaluatesBlock) {
		l.callsProcs = true
		c = c.asLeaving()
	}

	l.unlessOpcodeServes(c, func() {
		if !candidates.hasAny {
			l.callHost(c)
			return
		}
		name := abstract.Symbol(c.name).SSA
		if c.variableName != nil {
			name = l.Box(c.variableName)
		}
		count, needs := l.needsOf(c)
		var target *ssa.Value
		switch {
		case c.after == nil:
			target = l.Emit(guards.FindMethod, l.Box(c.receiver), name, count, needs)
		case c.after.IsModule:
			target = l.Emit(guards.FindPastModule, l.Box(c.receiver), l.ClassToken(c.after), name, count, needs)
		default:
			target = l.Emit(guards.FindSuper, l.ClassToken(c.after), name, count, needs)
		}
		if mayBeHosts {
			l.invokeOrCallHost(c, target)
			return
		}
		l.invokeIfFound(c, target, candidates.areAll || c.missesAreCold, l.describe(c))
	})
}

// callRealProc calls a Proc that exists.
func (l *lifter) callRealProc(c *call) {
	const callee = "a block that the caller gave"
	l.callsProcs, l.unit.callsProcs = true, true
	var forwarders []*forwarder
	if l.mayInlineForwarder(c) {
		forwarders = l.realForwarders()
	}
	if !l.mayInvoke(c) || (!l.hasBlockTargets(l.unit) && len(forwarders) == 0) {
		l.EndPathInVM(report.CallsVM, callee)
	}
	proc := l.Box(l.ProveKind(c.receiver, types.Proc))
	count, needs := l.needsOf(c)
	target := l.Emit(guards.FindBlock, proc, count, needs)
	l.Fork(l.Emit(guards.IsFound, target), chanceOfTarget,
		func() { l.finishClaimed(c.dest, l.invokeTarget(c, target, callee)) },
		func() { l.callIfForwarder(c, forwarders, func() { l.endPathAtMiss(callee) }) })
}

// cycleCheckers are the methods in which the core looks for their receiver in the frames below, where stand-ins have none.
var cycleCheckers = []string{"inspect", "to_s", "==", "eql?", "hash", "<=>"}

// mayInvoke reports whether the call has a form that a target can take.
func (l *lifter) mayInvoke(c *call) bool {
	top := l.frame()
	mayCheckForCycle := top.method.Library.Bundled && !c.isExplicit && slices.Contains(cycleCheckers, top.method.Name)
	isSuperOfNameless := c.after != nil && c.after.Name == ""
	hasTooMany := c.packed == nil && len(c.args) >= rite.Packed-1
	return !mayCheckForCycle && !isSuperOfNameless && !hasTooMany && !c.isSentFromC && !l.Skipped.Has(policy.CallsOut)
}

// unlessOpcodeServes follows the send of an operator, where its opcode would make one.
func (l *lifter) unlessOpcodeServes(c *call, follow func()) {
	receiver := l.Current(c.receiver)
	switch {
	case !c.isOperator:
		follow()
	case !receiver.IsResolvable() || receiver.Kinds == types.Object:
		l.Fork(l.isSent(c), chanceOfTarget, follow, func() { l.endPathAtCall(c.asFallback(), "") })
	case c.name != "[]" && c.name != "[]=":
		follow()
	case l.fastKeys(c) == types.Any:
		l.endPathAtCall(c, "")
	default:
		key := l.ProveKind(c.args[0], types.Any&^l.fastKeys(c))
		if receiver.Kinds == types.String {
			l.RuleOutSubclass(key, types.String)
			l.RuleOutSubclass(key, types.Range)
		}
		follow()
	}
}

// isSent tests for a receiver that the call's opcode does not serve itself.
func (l *lifter) isSent(c *call) *ssa.Value {
	servesExactClasses := c.name == "[]=" || (c.name == "[]" && !l.VM.IndexesByType)
	if servesExactClasses {
		return l.Not(l.IsKind(c.receiver, types.Array|types.Hash|types.String))
	}
	return l.Emit(guards.IsSentOperators, l.Box(c.receiver))
}

// passesKeywords reports whether the callee gets a register for keywords. Empty ones vanish beside a splat.
func (l *lifter) passesKeywords(c *call) bool {
	return c.keywords != nil && (l.hasKeywords(c) || !c.wasPacked)
}

// needsOf gives the number of a call's arguments, and what else it needs of its target.
func (l *lifter) needsOf(c *call) (count, needs *ssa.Value) {
	count, flags := build.Integer(int64(len(c.args))), 0
	if c.packed != nil {
		count = l.Emit(guards.ArraySize, l.Box(c.packed))
		flags |= guards.NeedsPacked
	}
	if l.passesKeywords(c) {
		flags |= guards.NeedsKeywords
	}
	if c.isExplicit {
		flags |= guards.NeedsPublic
	}
	if c.isByName {
		flags |= guards.NeedsDefined
	}
	return count, ssa.Token(flags)
}

// invokeIfFound makes the call. Without a target the VM does, and unless one is certain, native code may then go on.
func (l *lifter) invokeIfFound(c *call, target *ssa.Value, isCertain bool, callee string) {
	isFound := l.Emit(guards.IsFound, target)
	follow := func() { l.finishClaimed(c.dest, l.invokeTarget(c, target, callee)) }
	if isCertain {
		l.Require(isFound, report.CallsVM, callee)
		follow()
		return
	}
	l.Fork(isFound, chanceOfTarget, follow, func() { l.endPathAtMiss(callee) })
}

// invokeOpcode has C do the work of an opcode, which may call Ruby, and gives the result.
func (l *lifter) invokeOpcode(c *call, find *guards.Op, callee string) *value {
	target := l.Emit(find)
	l.Require(l.Emit(guards.IsFound, target), report.CallsVM, callee)
	return l.invokeTarget(c, target, callee)
}

// invokeTarget adds the call, and gives its result.
func (l *lifter) invokeTarget(c *call, target *ssa.Value, callee string) *value {
	shape, operands := len(c.args), append([]*value{c.receiver}, c.args...)
	if c.packed != nil {
		shape, operands = rite.Packed, []*value{c.receiver, c.packed}
	}
	if l.passesKeywords(c) {
		shape |= guards.ShapeKeywords
		operands = append(operands, l.ProveKind(c.keywords, types.Hash))
	}
	if c.after != nil {
		shape |= guards.ShapeSuper
	}
	if l.MustCatchNoMemory() {
		shape |= guards.ShapeProtected
	}
	operands = append(operands, abstract.OrNil(c.block))

	if target.Def.Op == guards.FindFilled {
		locals := l.localsToFill()
		shape += len(locals) * guards.ShapeLocal
		if len(locals) > 0 {
			operands = slices.Concat(operands, locals, locals, operands)
		}
	}

	mayJump := c.mayJump || l.isJumpingBlock(c.block)
	l.BoxAll(operands)
	l.beforeCallingOut()
	in := &ssa.Instr{Op: guards.Invoke, Site: l.Site(report.Callee, callee)}
	in.Args = append([]*ssa.Value{target, ssa.Token(shape)}, l.BoxAll(operands)...)
	c.opening = ssa.Opening{Offset: c.dest, IsInvoked: true}
	in.Unwind = l.snapshotForCall(c)
	l.AddResult(in, guards.Boxed)
	l.Add(in, guards.Invoke.Cost)

	l.st.checkpoint = nil
	l.afterCallingOut()
	if mayJump {
		l.expectJump()
	}
	if mayJump || c.mayLeave {
		l.expectExitInCallee()
	}
	l.orphan(c.block)
	return abstract.Unknown(in.Result(), types.Claim{})
}

// beforeCallingOut comes before code that may read and change whatever it can reach.
func (l *lifter) beforeCallingOut() {
	l.MakeViews(nil)
	for _, lp := range l.enclosingLoops() {
		lp.callsOut = true
	}
	l.storeLocals()
	l.keepConstants()
}

func (l *lifter) afterCallingOut() {
	l.Forget(&abstract.Stores{All: true, MovesSlots: true, ChangesText: true})
	l.forgetLocals()
}

// keepConstants copies the values of constants that are in use. If the callee assigns one, and runs more of this
// library's native code, the state's copy is replaced before the exit can read it.
func (l *lifter) keepConstants() {
	var constants []*value
	l.AnyLive(func(v *value) bool {
		if v.SSA.Is(ssa.Looked) || v.Boxed.Is(ssa.Looked) {
			constants = append(constants, v)
		}
		return false
	})
	for _, v := range constants {
		kept := l.Current(v).Copy()
		if kept.SSA.Is(ssa.Looked) {
			kept.SSA = l.Emit(guards.Keep, kept.SSA)
		}
		if kept.Boxed.Is(ssa.Looked) {
			kept.Boxed = l.Emit(guards.Keep, kept.Boxed)
		}
		l.st.Become(v, kept)
	}
}

// callsOutAnyway reports whether one more call out would cost the code around it nothing. Elsewhere a rare path is
// better as an exit, which lets the usual one keep what it knows of variables.
func (l *lifter) callsOutAnyway() bool {
	loops := l.enclosingLoops()
	if len(loops) == 0 {
		return l.unit.stores.All
	}
	return loops[len(loops)-1].callsOut
}
