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
	"github.com/mrbaot/mrbaot/internal/front/program"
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

// sendByVariableName lifts __send__ with a name that is not a constant.
func (l *lifter) sendByVariableName(sent *call, name *value, isPublic bool) {
	follow := func(symbol *value) {
		c := *sent
		c.variableName, c.args, c.isExplicit, c.isByName = symbol, sent.args[1:], isPublic, true
		l.sendAtRunTime(&c, ", with a name that is not a constant")
	}
	kinds := []proof{abstract.OfKinds(types.Symbol)}
	if expected := l.Current(name).Expected(); expected.Kinds == types.String {
		kinds = []proof{abstract.OfKinds(types.String)}
	} else if expected.Known() && expected.Kinds&types.String != 0 {
		kinds = append(kinds, abstract.OfKinds(types.String))
	}
	l.Split(name, kinds, func(name *value) {
		if name.Kinds == types.String {
			name = l.intern(name)
		}
		follow(name)
	}, nil)
}

func (l *lifter) intern(text *value) *value {
	return abstract.Known(l.Emit(guards.Intern, l.Text(l.ProveKind(text, types.String))), types.Symbol)
}

// sendSplat lifts send(*list). A short list is read where it is, so the splat's copy is never made.
func (l *lifter) sendSplat(sent *call) {
	const longest = 4
	list := l.Current(sent.packed)
	if splat, isCopy := l.splats[list.SSA]; isCopy && splat == (splatCopy{at: place{l.frame().site, l.frame().index - 1}}) {
		list = abstract.Known(list.SSA.Def.Args[0], types.Array)
	}
	var withCount func(count int)
	withCount = func(count int) {
		if count > longest {
			l.EndColdPath(report.CallsVM, "send, with a long splat")
		}
		l.Fork(l.Emit(guards.IntEq, l.SizeOf(list), build.Integer(int64(count))), 0.5, func() {
			c := *sent
			c.packed, c.args, c.missesAreCold = nil, l.AllElements(list, count), true
			l.sendByVariableName(&c, c.args[0], c.name == "public_send")
		}, func() { withCount(count + 1) })
	}
	withCount(1)
}

// candidates are the methods that a call may find, and that can be targets.
type candidates struct {
	methods []*program.Method
	hasAny  bool // some target may be found
	areAll  bool // the model knows of nothing else that the call could find
}

func (l *lifter) candidatesFor(c *call) candidates {
	known := l.mayBeFound(c)
	found := candidates{areAll: len(known) > 0 && c.variableName == nil}
	for _, m := range known {
		if l.canBeTarget(m, c) {
			found.methods = append(found.methods, m)
		}
		found.areAll = found.areAll && l.canBeTarget(m, c) && !l.waits[m] && m.Kind != program.Opaque && !callsHeldMethod(m)
	}
	found.hasAny = len(found.methods) > 0 || (len(known) == 0 && l.hasUnknownNames)
	return found
}

// mayBeFound lists the methods of the model that a call may find.
func (l *lifter) mayBeFound(c *call) []*program.Method {
	receiver := l.searchedProof(c)
	switch {
	case c.variableName != nil && l.frame().forwarder != nil:
		return l.namedByGifts()
	case c.variableName != nil:
		return append(l.likelyNamed(l.namedByVariable(receiver)), l.heldIterators()...)
	case c.after != nil && c.after.IsModule && l.lookup(receiver, c) == nil:
		return keep(l.Program.Definers(c.name), func(m *program.Method) bool { return !m.Owner.IsModule && c.fits(m) })
	case receiver.IsResolvable():
		return l.mayBeFoundIn(receiver, c)
	}
	definers := keep(l.Program.Definers(c.name), c.fits)
	claimed, _ := l.ExpectedProofs(l.Current(c.receiver))
	mayCatchCall := func(m *program.Method) bool {
		isClaimed := slices.ContainsFunc(claimed, func(p proof) bool { return slices.Contains(l.mayBeFoundIn(p, c), m) })
		return !isBundled(m) && (len(definers) == 0 || isClaimed)
	}
	return slices.Concat(definers, keep(l.Program.Definers("method_missing"), mayCatchCall))
}

// keep gives the methods that match, and leaves the model's list as it is.
func keep(methods []*program.Method, matches func(*program.Method) bool) []*program.Method {
	return slices.DeleteFunc(slices.Clone(methods), func(m *program.Method) bool { return !matches(m) })
}

// mayBeFoundIn is mayBeFound for a receiver of a known class.
func (l *lifter) mayBeFoundIn(receiver proof, c *call) []*program.Method {
	if m := l.lookup(receiver, c); m != nil {
		return []*program.Method{m}
	}
	isOfSubclass := func(m *program.Method) bool { return receiver.Class != nil && m.Owner.IsA(receiver.Class) }
	if definers := l.Program.Definers(c.name); slices.ContainsFunc(definers, isOfSubclass) && c.after == nil && !receiver.Exact {
		return keep(definers, isOfSubclass)
	}
	if missing := l.Find(receiver, "method_missing"); missing != nil && !isBundled(missing) && c.after == nil {
		return []*program.Method{missing}
	}
	return nil
}

// namedByVariable lists the methods that a receiver may have. Of the core's Ruby, those that the program names count.
func (l *lifter) namedByVariable(receiver proof) (methods []*program.Method) {
	if !receiver.IsResolvable() {
		return append(slices.DeleteFunc(slices.Clone(l.compiled), (*program.Method).IsScope), l.spelledFunctions()...)
	}
	class := l.ClassOf(receiver)
	for _, owner := range class.Ancestors() {
		for _, name := range sortedKeys(owner.Methods) {
			m := owner.Methods[name]
			isSpelledOut := l.Policy.CompilesOthersTargets() && l.spelledNames()[name]
			if (l.isOwn(m) || !isEveryObjects(owner)) && (!isBundled(m) || m.Kind == program.CFunction || isSpelledOut) {
				methods = append(methods, m)
			}
		}
	}
	return methods
}

func isBundled(m *program.Method) bool { return m.Library.Bundled }

// canBeTarget reports whether native code could call m if a lookup found it.
func (l *lifter) canBeTarget(m *program.Method, c *call) bool {
	switch {
	case m.Owner.Name == "" && m.Kind != program.Opaque:
		return false
	case m.Kind == program.CFunction:
		return l.isLight(m) || c.evaluatesBlock(m) || (callsHeldMethod(m) && len(l.heldNames()) > 0)
	case c.after != nil && m.Kind != program.Bytecode:
		return m.Member != ""
	case m.Kind == program.Bytecode && takesElementsByFiber(m):
		return false
	case m.Kind == program.Bytecode:
		receiver := l.searchedProof(c)
		isOneOfMany := receiver.Class != nil && receiver.Class.IsModule // any class may include it
		isInUse := !isBundled(m) || l.mayHaveInstances(m.Owner)
		isExpected := receiver.IsResolvable() && (!isOneOfMany || (l.Policy.CompilesOthersTargets() && isInUse))
		isExpected = isExpected || (l.frame().forwarder != nil && isInUse) || l.mayBeEnumerated(m)
		isWorthCompiling := (l.isOwn(m) && !l.isUnused(m)) || isExpected || (!isBundled(m) && l.Policy.CompilesOthersTargets())
		return isWorthCompiling && !l.isAwkwardAlias(m) && !l.avoids(m) && !isTooLarge(m.Body)
	case m.Kind == program.Opaque:
		return !isBundled(m)
	}
	return true
}

// isAwkwardAlias reports whether m is an alias whose frame needs more than its definition's class and name.
func (s *session) isAwkwardAlias(m *program.Method) bool {
	if m.Name == m.Original {
		return false
	}
	definition := s.Program.MethodOf(m.Body)
	return definition == nil || definition.Owner != m.Owner || m.Body.CallsSuper()
}
