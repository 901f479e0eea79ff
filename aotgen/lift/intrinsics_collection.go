package lift

import (
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// unmade makes an intrinsic for a receiver that has not been made.
func unmade(result func(l *lifter, c *call, parts []*value) *value) intrinsic {
	return yields(func(l *lifter, c *call) *value {
		if c.receiver.shape == real {
			return nil
		}
		return result(l, c, c.receiver.parts)
	})
}

func unequalToAPlainObject(_ *lifter, c *call) *value {
	if c.args[0].isPlainObject() {
		return boolValue(false)
	}
	return nil
}

func defineArrayMethods() {
	at := func(i int64) intrinsic {
		return unmade(func(l *lifter, c *call, _ []*value) *value { return l.element(c.receiver, intValue(i)) })
	}
	define(types.Array, "initialize", -1, unmade(func(l *lifter, c *call, parts []*value) *value {
		switch {
		case len(parts) > 0 || len(c.args) > 2 || len(c.args) > 0 && c.args[0].kinds&c.args[0].expected().Kinds&types.Integer == 0:
			return nil
		case len(c.args) == 0:
			return c.receiver
		}
		size, element := l.proveKind(c.args[0], types.Integer).ssa, l.box(append(c.args, nilValue())[1])
		return l.st.become(c.receiver, made(l.emit(guards.NewFilled, size, element), types.Array))
	}))
	define(types.Array, "__ary_eq", 1, yields(unequalToAPlainObject))
	define(types.Array, "first", 0, at(0))
	define(types.Array, "last", 0, at(-1))
	define(types.Array, "size length", 0, unmade(func(_ *lifter, _ *call, parts []*value) *value { return intValue(int64(len(parts))) }))
	define(types.Array, "empty?", 0, unmade(func(_ *lifter, _ *call, parts []*value) *value { return boolValue(len(parts) == 0) }))
	define(types.Array, "[] at", 1, unmade(func(l *lifter, c *call, _ []*value) *value {
		if _, ok := c.args[0].constantInt(); ok {
			return l.element(c.receiver, c.args[0])
		}
		return nil
	}))
	define(types.Array, "__svalue", 0, unmade(func(l *lifter, c *call, parts []*value) *value {
		if len(parts) > 1 {
			return c.receiver
		}
		return l.element(c.receiver, intValue(0))
	}))
	define(types.Array, "pop", 0, unmade(func(l *lifter, c *call, parts []*value) *value {
		last := l.element(c.receiver, intValue(-1))
		l.withParts(c.receiver, nil, parts[:max(len(parts)-1, 0)])
		return last
	}))
	define(types.Array, "<< push append", -1, yields(func(l *lifter, c *call) *value {
		if len(c.args) == 0 || len(c.args) > 1 && c.name == "<<" {
			return nil
		}
		l.pushAll(c.receiver, c.args)
		return c.receiver
	}))
}

func defineHashMethods() {
	define(types.Hash, "[]", 1, yields(func(l *lifter, c *call) *value {
		key := c.args[0]
		name, isSymbol := key.constantSymbol()
		dep := l.builtinDep(c.receiver.proof, "default", false)
		switch {
		case dep == nil:
		case isSymbol && c.receiver.shape == hash:
			l.rely(*dep)
			return l.part(c.receiver, name)
		case key.kinds == types.String && (key.shape == literal || key.shape == char || key.shape == view):
			l.rely(*dep)
			return made(l.emit(guards.HashAtText, l.box(c.receiver), l.text(key)), types.Any)
		}
		return nil
	}))
	define(types.Hash, "empty?", 0, unmade(func(_ *lifter, _ *call, parts []*value) *value { return boolValue(len(parts) == 0) }))
	define(types.Hash, "size length", 0, unmade(func(_ *lifter, _ *call, parts []*value) *value { return intValue(int64(len(parts))) }))
}

func defineRangeMethods() {
	end := func(i int, op *guards.Op) intrinsic {
		return yields(func(l *lifter, c *call) *value {
			if c.receiver.shape == span {
				return c.receiver.parts[i]
			}
			v := unknown(l.emit(op, c.receiver.ssa), types.Claim{Kinds: types.Integer})
			if l.frame().method.Library.Bundled && needsBlock(l.frame().irep) {
				return l.proveKind(v, types.Integer) // which spares a copy of the block for each other class
			}
			return v
		})
	}
	define(types.Range, "==", 1, yields(unequalToAPlainObject))
	define(types.Range, "begin first", 0, end(0, guards.RangeBegin))
	define(types.Range, "end last", 0, end(1, guards.RangeEnd))
	define(types.Range, "exclude_end?", 0, yields(func(l *lifter, c *call) *value {
		if c.receiver.shape == span {
			return boolValue(c.receiver.flag)
		}
		return boolean(l.emit(guards.RangeIsOpen, c.receiver.ssa))
	}))
	define(types.Range, "=== include? member? cover?", 1, (*lifter).covers)
}

// covers tests a value against a Range of Integers or of Strings.
func (l *lifter) covers(c *call) bool {
	r, v := c.receiver, c.args[0]
	if r.shape != span && v.kinds&v.expected().Kinds&types.Integer != 0 {
		l.split(v, []proof{{kinds: types.Integer}}, func(v *value) { l.finish(c.dest, boolean(l.emit(guards.RangeCovers, r.ssa, v.ssa))) }, nil)
		return true
	} else if r.shape != span {
		return false
	}
	first, last := l.now(r.parts[0]), l.now(r.parts[1])
	kind := first.kinds | last.kinds
	if kind != types.Integer && kind != types.String || v.kinds&v.expected().Kinds&kind == 0 {
		return false
	}
	if v.isFolded() {
		l.exist(v)
	}
	order := func(a, b *value) *ssa.Value {
		x, y := l.now(a).asChar(l.VM.UTF8), l.now(b).asChar(l.VM.UTF8)
		switch {
		case kind == types.Integer:
			return l.emit(guards.IntCmp, l.now(a).ssa, l.now(b).ssa)
		case x != nil && y != nil:
			return l.emit(guards.CharCmp, x, y)
		}
		return l.emit(guards.TextCmp, l.text(a), l.text(b))
	}
	within := func(op *guards.Op, a, b *value) *ssa.Value {
		// Against a small bound, comparing as Floats gives the same.
		if kind == types.Integer && (l.now(a).ssa.IsFixnum() || l.now(b).ssa.IsFixnum()) && !l.VM.Float32 {
			return l.emit(op, l.now(a).ssa, l.now(b).ssa)
		}
		return l.emit(op, order(a, b), intValue(0).ssa)
	}
	upper := guards.IntLe
	if r.flag {
		upper = guards.IntLt
	}
	// A String is never within a Range of anything else, and the VM sees that without a call.
	var rest func()
	if kind == types.String && v.shape == char {
		rest = func() { l.finish(c.dest, boolValue(false)) }
	}
	l.split(v, []proof{{kinds: kind}}, func(*value) {
		l.finish(c.dest, boolean(l.and(within(guards.IntLe, first, v), within(upper, v, last))))
	}, rest)
	return true
}
