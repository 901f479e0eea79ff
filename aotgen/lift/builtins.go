package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/intrinsics"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// forwardingNames are those of the builtins that take a block, keywords or a splat natively.
var forwardingNames = []string{"__send__", "send", "public_send", "lambda"}

// builtin lifts a call of one of the core's C methods, and says whether it had a way to.
// Without a fact, an opcode makes the call without looking the method up.
func (l *lifter) builtin(c *call, fact *ssa.Dep) bool {
	if l.hasRealKeywords(c) {
		return false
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
		return l.indexByObject(c, fact)
	}
	if l.mayHaveArrayAsKey(c) {
		l.indexByEitherKey(c, fact)
		return true
	}
	return intrinsics.Lift(intrinsics.Call{
		Builder: l.Builder, Caller: caller{l, c},
		Name: c.name, Receiver: c.receiver, Args: c.args, Block: c.block,
		HasOthers: c.keywords != nil || c.packed != nil, IsExplicit: c.isExplicit, Fact: fact,
	})
}

// hasObjectAsKey reports whether the call looks a key up in a Hash, and its primitive is expected to refuse that key.
func (l *lifter) hasObjectAsKey(c *call) bool {
	hashesKey := func(row *guards.Primitive) bool { return row.Has(guards.Hashes) && len(row.Args) == len(c.args) }
	return l.Current(c.receiver).Kinds == types.Hash && slices.ContainsFunc(guards.Named(c.name), hashesKey) &&
		l.Current(c.args[0]).Expected().Kinds&^types.Nil != 0 && !l.MayBe(c.args[0], guards.PlainKeys&^types.Nil)
}

// indexByObject lifts such a call if its opcode serves it, and says whether it did. Otherwise the method is called as any C is.
func (l *lifter) indexByObject(c *call, fact *ssa.Dep) bool {
	if !l.canIndexByObject(c) {
		return false
	}
	if fact != nil {
		l.Rely(*fact)
	}
	find := guards.FindHashRead
	if c.name == "[]=" {
		find = guards.FindHashStore
	}
	l.finishClaimed(c.dest, l.invokeOpcode(c, find, l.describe(c)))
	return true
}

func (l *lifter) canIndexByObject(c *call) bool {
	return c.isOperator && l.fastKeys(c) == types.Any && l.mayInvoke(c)
}

// mayHaveArrayAsKey reports whether an opcode indexes a Hash by a key that is expected to be either an Array or plain.
func (l *lifter) mayHaveArrayAsKey(c *call) bool {
	isIndexing := c.name == "[]" || c.name == "[]="
	if !isIndexing || !l.canIndexByObject(c) {
		return false
	}
	key := l.Current(c.args[0])
	isNarrow := key.Expected().Known() && !key.Expected().IsWide()
	return isNarrow && key.LikelyKinds()&types.Array != 0 && key.LikelyKinds()&guards.PlainKeys != 0
}

// indexByEitherKey gives each of the two a path of its own.
func (l *lifter) indexByEitherKey(c *call, fact *ssa.Dep) {
	index := func() {
		if !l.builtin(c, fact) {
			l.endPathAtCall(c, "")
		}
	}
	l.Split(c.args[0], []proof{abstract.OfKinds(types.Array)}, func(*value) { index() }, index)
}

func isEveryObjects(class *program.Class) bool {
	return slices.Contains([]string{"Object", "Kernel", "BasicObject"}, class.Name) && class.Attached == nil
}

// caller is the lifter as an intrinsics.Caller sees it.
type caller struct {
	*lifter
	call *call
}

func (c caller) Finish(result *value) { c.finishClaimed(c.call.dest, result) }

func (c caller) Decline() {
	c.vmCalls-- // it is too rare to count against the method
	c.endPathAtCall(c.call, ", for some values")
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

func (c caller) IsCoreIterator() bool {
	return c.frame().method.Library.Bundled && c.frame().irep.NeedsBlock()
}

func (c caller) IsInCore() bool { return c.frame().method.Library.Bundled }
