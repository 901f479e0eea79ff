package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/build"
	"github.com/mrbaot/mrbaot/aotgen/intrinsics"
	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// forwardingNames are those of the builtins that take a block, keywords or a splat natively.
var forwardingNames = append([]string{"lambda"}, sendingNames...)

// builtin lifts a call of one of the core's C methods, and says whether it had a way to.
// Without a fact, an opcode makes the call without looking the method up.
func (l *lifter) builtin(c *call, fact *ssa.Dep) bool {
	if l.hasRealKeywords(c) {
		return l.sendIfNoKeywords(c, fact)
	}
	if c.packed != nil && slices.Contains(sendingNames, c.name) && fact != nil && isEveryObjects(fact.Owner) {
		l.Rely(*fact)
		l.sendSplat(c)
		return true
	}
	if !c.isPlain() && !slices.Contains(forwardingNames, c.name) {
		return false
	}
	if l.hasObjectAsKey(c) {
		return l.findObjectKey(c, fact) || l.indexByObject(c, fact)
	}
	if l.mayHaveEitherKey(c) {
		l.indexByEitherKey(c, fact)
		return true
	}
	if l.mayRunDefaultProc(c) && l.indexWithDefaultProc(c, fact) {
		return true
	}
	return intrinsics.Lift(intrinsics.Call{
		Builder: l.Builder, Caller: caller{l, c},
		Name: c.name, Receiver: c.receiver, Args: c.args, Block: c.block,
		HasOthers: c.keywords != nil || c.packed != nil, IsExplicit: c.isExplicit, Fact: fact,
	})
}

// sendIfNoKeywords lifts send(name, *list, **keywords), with which a method passes any call on. Most have no keywords.
func (l *lifter) sendIfNoKeywords(c *call, fact *ssa.Dep) bool {
	if !c.wasPacked || !slices.Contains(sendingNames, c.name) {
		return false
	}
	size := l.Emit(guards.HashSize, l.Box(l.ProveKind(c.keywords, types.Hash)))
	without := *c
	without.keywords = abstract.NewHash(nil, nil)
	l.Fork(l.Emit(guards.IntEq, size, build.Integer(0)), chanceOfTarget, func() {
		if !l.builtin(&without, fact) {
			l.endPathAtCall(c, "")
		}
	}, func() { l.endPathAtCall(c.asFallback(), ", with keywords in a Hash") })
	return true
}

// replaceCoreRuby lifts a call of a method that the core writes in Ruby by its row, and says whether it has one.
func (l *lifter) replaceCoreRuby(c *call, m *program.Method, fact *ssa.Dep) bool {
	hasRow := slices.ContainsFunc(guards.Named(c.name), (*guards.Primitive).IsInRuby)
	if !hasRow || !isBundled(m) || m.Name != m.Original {
		return false
	}
	if l.FollowsRuleOf(m) && l.builtin(c, fact) {
		return true
	}
	if takesElementsByFiber(m) {
		l.endPathAtCall(c, ", which runs a Fiber") // native code would leave for each element
	}
	return false
}

func isEveryObjects(class *program.Class) bool {
	return slices.Contains([]string{"Object", "Kernel", "BasicObject"}, class.Name) && class.Attached == nil
}

// caller is the lifter as an intrinsics.Caller sees it.
type caller struct {
	*lifter
	call *call
}

func (c caller) Finish(result *value) {
	if c.call.heir != nil && c.Current(result) == c.Current(c.call.receiver) {
		result = c.call.heir
	}
	c.finishClaimed(c.call.dest, result)
}

// After an exit, all the rest of an inlined block would be the VM's.
func (c caller) callsOutWhenDeclined() bool {
	return c.Policy.CallsOutWhenDeclined() && c.mayInvoke(c.call) && !c.call.isOperator
}

// LikelyTexts gives the literals and constants that come before the call, the nearest first.
func (c caller) LikelyTexts() (texts []string) {
	if !c.callsOutWhenDeclined() || c.Skipped.Has(policy.Guesses) {
		return nil
	}
	for _, f := range slices.Backward(c.st.frames) {
		for _, in := range slices.Backward(f.irep.Insns[:f.index]) {
			if text, isText := c.textLoadedBy(f.method, f.irep, in); isText {
				texts = append(texts, text)
			}
		}
	}
	return texts
}

func (s *session) textLoadedBy(m *program.Method, body *rite.Irep, in rite.Insn) (text string, isText bool) {
	if in.Op == rite.String {
		return body.Pool[in.B].Text, true
	}
	if in.Op != rite.GetConst {
		return "", false
	}
	constant := s.Program.Constant(m.Scope, in.Sym)
	if constant == nil || constant.Kind != program.StringValue {
		return "", false
	}
	return constant.Text, true
}

func (c caller) Decline() {
	if c.callsOutWhenDeclined() {
		c.sendAtRunTime(c.call.asFallback(), ", for some values")
		endPath()
	}
	c.vmCalls-- // it is too rare to count against the method
	c.fallbacks--
	c.endPathAtCall(c.call.asFallback(), ", for some values")
}

func (c caller) SendByName(name string, args []*value) {
	sent := c.call
	c.sendByName(&call{
		name: name, receiver: sent.receiver, args: args, keywords: sent.keywords, block: sent.block,
		dest: sent.dest, wasPacked: sent.wasPacked, isByName: true, isExplicit: sent.name == "public_send",
	})
}

func (c caller) SendByVariableName(name *value) {
	c.sendByVariableName(c.call, name, c.call.name == "public_send")
}

func (c caller) MethodsBlock() *value {
	f := c.outermostHome()
	switch {
	case f.isBlock && f.depth == 0 && !f.method.IsScope():
		slot := c.Emit(guards.FindMethodsBlock, c.OwnProc())
		return abstract.Known(c.Emit(guards.Load, slot), types.Any)
	case f.isBlock:
		return nil
	}
	params := f.irep.Params()
	vmReadsWrongRegister := params.TakesKeywords() && !c.VM.FlagsKeywords
	if vmReadsWrongRegister || params.BlockRegister() >= f.irep.NLocals {
		return nil
	}
	return c.getAt(f.depth, params.BlockRegister())
}

// The VMs disagree about blocks and aliases.
func (c caller) MethodsName() string {
	f := c.frame()
	if f.isBlock || f.method.IsScope() || f.method.Name != f.method.Original || c.call.isByName {
		return ""
	}
	return f.method.Name
}

func (c caller) IsCoreIterator() bool {
	return c.frame().method.Library.Bundled && c.frame().irep.NeedsBlock()
}

func (c caller) IteratedEnds() types.Kind {
	switch {
	case !c.Policy.CompilesOthersTargets():
	case c.keepsOtherRanges:
		return types.Integer | types.Nil | types.Float | types.String
	case c.hasEnumerators && len(c.st.frames) == 1:
		return types.Integer | types.Nil | types.Float // an Enumerator's Range is often endless
	}
	return types.Integer
}

func (c caller) IsInCore() bool { return c.frame().method.Library.Bundled }

// SkipFramesOfRuby has the function leave the last of the VM's frames to bytecode, which may then run out of them.
func (l *lifter) SkipFramesOfRuby() {
	const mostFrames = 6 // beyond those of any builtin
	l.Func.Depth = max(l.Func.Depth, len(l.st.frames)+mostFrames)
}
