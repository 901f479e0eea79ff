package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

func defineObjectMethods() {
	define(0, "nil?", 0, yields(func(l *lifter, c *call) *value { return l.kindTest(c.receiver, types.Nil) }))
	define(0, "!", 0, yields(func(l *lifter, c *call) *value {
		v := l.kindTest(c.receiver, types.Falsy)
		if t := c.receiver.test; t != nil {
			v.test = &test{t.subject, t.yes, t.no, t.claim, !t.negated}
		}
		return v
	}))
	define(0, "is_a? kind_of?", 1, yields(func(l *lifter, c *call) *value {
		if class := c.args[0].constantClass(); class != nil {
			return l.isA(c.receiver, class)
		}
		return nil
	}))
	define(0, "equal?", 1, yields(func(l *lifter, c *call) *value {
		if c.receiver.kinds&c.args[0].kinds&types.Float != 0 && c.receiver.rep() != guards.Boxed {
			return nil
		}
		// An Integer on the heap is an object of its own, which unboxing forgets.
		for _, v := range []*value{c.receiver, c.args[0]} {
			if v.rep() == guards.Int {
				l.emit(guards.RequireInline, v.ssa)
			}
		}
		return boolean(l.identical(c.receiver, c.args[0]))
	}))
	define(0, "==", 1, yields(func(l *lifter, c *call) *value {
		if c.owner == "BasicObject" {
			return boolean(l.identical(c.receiver, c.args[0]))
		}
		return nil
	}))
	define(0, "===", 1, (*lifter).caseEqual)
	define(0, "itself", 0, yields(func(_ *lifter, c *call) *value { return c.receiver }))
	define(0, "class", 0, yields(func(l *lifter, c *call) *value {
		if !c.receiver.resolvable() || c.receiver.class != nil && (c.receiver.class.Attached != nil || c.receiver.class.IsModule) {
			return unknown(l.emit(guards.ClassOf, l.peek(c.receiver)), types.Claim{})
		}
		exactly := c.receiver.proof
		exactly.exact = exactly.class != nil
		return l.classValue(l.classOf(l.prove(c.receiver, exactly).proof))
	}))
	define(0, "initialize", 0, yields(func(_ *lifter, c *call) *value {
		if c.owner == "BasicObject" {
			return nilValue()
		}
		return nil
	}))
	define(0, "instance_of?", 1, yields(func(l *lifter, c *call) *value {
		if class := c.args[0].constantClass(); class != nil && !class.IsModule {
			return boolean(l.emit(guards.IsDirectly, l.peek(c.receiver), l.classToken(class)))
		}
		return nil
	}))
	define(0, "respond_to?", 1, yields((*lifter).respondsTo))
	define(0, "allocate", 0, yields((*lifter).allocate))
	define(0, "block_given?", 0, yields((*lifter).isBlockGiven))
	define(0, "lambda", 0, yields(func(_ *lifter, c *call) *value {
		if c.block == nil || c.block.shape != closure || c.keywords != nil || c.packed != nil {
			return nil
		}
		lambda := c.block.copied()
		lambda.flag = true
		return lambda
	}))
	define(0, "__send__ send", -1, func(l *lifter, c *call) bool {
		if len(c.args) == 0 {
			return false
		}
		name, ok := c.args[0].constantSymbol()
		if ok {
			l.sendByName(&call{name: name, receiver: c.receiver, args: c.args[1:], keywords: c.keywords, block: c.block, dest: c.dest, wasPacked: c.wasPacked})
		}
		return ok
	})
	define(types.Nil, "to_i", 0, yields(func(*lifter, *call) *value { return intValue(0) }))
}

func (l *lifter) kindTest(v *value, kinds types.Kind) *value {
	result := boolean(l.isKind(v, kinds))
	result.test = &test{subject: v, yes: kinds, no: types.Any &^ kinds}
	return result
}

// sendByName makes the call that __send__ stands for, in which an operator is an ordinary method.
func (l *lifter) sendByName(c *call) {
	for op, o := range operators {
		if o.name != c.name || len(c.args) != 1 || c.block != nil || op == rite.Div {
			continue
		}
		guess := *c
		guess.isOperator = true
		l.dispatch(&guess, func() {
			left := l.now(c.receiver)
			if dep := l.builtinDep(left.proof, c.name, false); dep != nil && left.kinds&numeric != 0 && o.ints.Result == guards.Int {
				l.rely(*dep)
				l.splitNumber(c.args[0], left.kinds, func() { l.finish(c.dest, l.arithmetic(o, c.receiver, c.args[0])) }, c)
				return
			}
			l.sendTo(c)
		})
		return
	}
	l.send(c)
}

func (l *lifter) caseEqual(c *call) bool {
	switch class := c.receiver.constantClass(); {
	case c.owner == "Module" && class != nil:
		l.finish(c.dest, l.isA(c.args[0], class))
	case c.owner == "Kernel":
		l.compare(c, false, func(result *ssa.Value) { l.finish(c.dest, boolean(result)) }, func() { l.leave(report.CallsVM, "==, from ===") })
	default:
		return false
	}
	return true
}

func (l *lifter) allocate(c *call) *value {
	class := c.receiver.class
	if class == nil || class.Attached == nil || class.Attached.IsModule || class.Attached.Attached != nil {
		return nil
	}
	class = class.Attached
	var object *value
	switch types.KindOf(class.Name) {
	case types.Array:
		object = arrayValue(nil)
	case types.String:
		object = literalValue("")
	case types.Hash:
		object = hashValue(nil, nil)
	case types.Object:
		// A class that C code has a hand in may hold data.
		if slices.ContainsFunc(class.Ancestors(), l.isBuiltInC) {
			return nil
		}
		l.rely(ssa.Dep{Kind: ssa.Allocates, Receiver: class})
		object = &value{proof: proof{types.Object, class, true}, shape: instance}
	default:
		return nil
	}
	l.prove(c.receiver, proof{types.Object, class.Singleton(), true})
	l.st.block.Saved += 2 * bytecodeCost(rite.Array)
	return object
}

// respondsTo looks the method up at run time. The answer is no only if respond_to_missing? is the builtin, or absent.
func (l *lifter) respondsTo(c *call) *value {
	const hook = "respond_to_missing?"
	if c.args[0].expected().Kinds&c.args[0].kinds&types.Symbol == 0 {
		return nil
	}
	builtin := ssa.Token(-1)
	if dep := l.builtinDep(proof{kinds: types.Object, class: l.Program.Class("Object")}, hook, false); dep != nil {
		builtin = l.depToken(l.rely(*dep))
	}
	name := l.proveKind(c.args[0], types.Symbol).ssa
	return boolean(l.emit(guards.RespondsTo, l.peek(c.receiver), name, symbolToken(hook), builtin))
}

func (l *lifter) isBlockGiven(c *call) *value {
	depth := len(l.st.frames) - 1
	for l.st.frames[depth].isBlock {
		if depth = l.st.frames[depth].home; depth < 0 {
			return nil
		}
	}
	params := l.st.frames[depth].irep.Params()
	if c.isExplicit || params.TakesKeywords() && !l.VM.FlagsKeywords || params.BlockRegister() >= l.st.frames[depth].irep.NLocals {
		return nil // that VM reads the wrong register
	}
	return l.kindTest(l.getAt(depth, params.BlockRegister()), types.Any&^types.Nil)
}

func defineNumberMethods() {
	define(types.Integer, "chr", 0, func(l *lifter, c *call) bool {
		l.fork(l.emit(guards.IsASCII, c.receiver.ssa), 0.9, func() {
			l.finish(c.dest, charValue(l.emit(guards.CharOfASCII, c.receiver.ssa), types.String))
		}, func() {
			l.finish(c.dest, l.proveKind(l.primitive(c, l.rowsFor(c)[0], l.builtinDep(c.receiver.proof, "chr", c.isExplicit)), types.String))
		})
		return true
	})
	define(types.Integer, "infinite?", 0, yields(func(*lifter, *call) *value { return nilValue() }))
	define(types.Integer, "__coerce_step_counter", -1, yields(func(l *lifter, c *call) *value {
		for _, arg := range c.args {
			if arg.expected().Kinds&types.Integer == 0 {
				return nil
			}
		}
		for _, arg := range c.args {
			l.proveKind(arg, types.Integer)
		}
		return c.receiver
	}))
}
