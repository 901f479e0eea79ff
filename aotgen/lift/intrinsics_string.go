package lift

import (
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

func defineStringMethods() {
	define(types.String, "[] slice", 1, yields(func(l *lifter, c *call) *value {
		switch key := c.args[0]; {
		case key.shape == span:
			return l.slice(c, true)
		case key.expected().Kinds&key.kinds&types.Integer == 0:
			return nil
		}
		i := l.proveKind(c.args[0], types.Integer).ssa
		if l.VM.Int32 {
			l.emit(guards.RequireSmall, i)
		}
		l.st.block.Saved += bytecodeCost(rite.String)
		return charValue(l.emit(guards.CharAt, l.peek(c.receiver), i), types.String|types.Nil)
	}))
	define(types.String, "[] slice", 2, yields(func(l *lifter, c *call) *value { return l.slice(c, true) }))
	define(types.String, "byteslice", -1, yields(func(l *lifter, c *call) *value { return l.slice(c, false) }))
	define(types.String, "strip lstrip rstrip chomp downcase upcase", 0, yields((*lifter).trim))
	define(types.String, "initialize", -1, yields(func(l *lifter, c *call) *value {
		switch {
		case c.receiver.shape != literal || c.receiver.text != "" || len(c.args) > 1:
			return nil
		case len(c.args) == 0:
			return c.receiver
		case c.args[0].shape == literal:
			return l.st.become(c.receiver, c.args[0].copied())
		}
		return nil
	}))
	define(types.String, "to_i", 0, (*lifter).parseInteger)
	define(types.String, "<< concat", 1, (*lifter).appendTo)
	define(types.String, "ord", 0, yields(func(l *lifter, c *call) *value {
		if char := c.receiver.asChar(l.VM.UTF8); char != nil {
			return made(l.emit(guards.CharOrd, char), types.Integer)
		}
		return nil
	}))
	define(types.String, "size length", 0, yields(func(l *lifter, c *call) *value {
		switch {
		case c.receiver.shape == char:
			return intValue(1)
		case c.receiver.shape == view && c.receiver.text == "":
			return made(l.emit(guards.ViewSize, l.now(c.receiver.parts[0]).ssa, l.text(c.receiver)), types.Integer)
		case c.receiver.shape == literal && (isASCII(c.receiver.text) || !l.VM.UTF8):
			return intValue(int64(len(c.receiver.text)))
		}
		return nil
	}))
	define(types.String, "<=>", 1, yields(func(l *lifter, c *call) *value {
		if a := c.receiver.asChar(l.VM.UTF8); a != nil && c.args[0].kinds&types.String != 0 && c.args[0].asChar(l.VM.UTF8) != nil {
			return made(l.emit(guards.CharCmp, a, l.proveKind(c.args[0], types.String).asChar(l.VM.UTF8)), types.Integer)
		}
		return nil
	}))
	define(types.String, "dup", 0, yields(func(l *lifter, c *call) *value {
		dep := l.builtinDep(c.receiver.proof, "initialize_copy", false)
		if dep == nil || c.receiver.shape == real || c.receiver.shape == owned {
			return nil
		}
		l.rely(*dep)
		return c.receiver.copied()
	}))
}

func (l *lifter) appendTo(c *call) bool {
	var alternatives []proof
	for _, kind := range []types.Kind{types.String, types.Integer} {
		if c.args[0].expected().Kinds&c.args[0].kinds&kind != 0 {
			alternatives = append(alternatives, proof{kinds: kind})
		}
	}
	if len(alternatives) == 0 {
		return false
	}
	// An owned String whose flag is false may have been frozen since.
	if to := c.receiver; to.shape == real || to.shape == owned && !to.reusable.Is(ssa.Truth) || to.shape == owned && to.reusable.Const.Int == 0 {
		l.require(l.not(l.emit(guards.IsFrozen, to.ssa)), report.Raises, "the String is frozen")
	}
	l.split(c.args[0], alternatives, func(from *value) {
		if from.kinds == types.Integer {
			l.require(l.emit(guards.IsASCII, from.ssa), report.OutOfDomain, "a code point beyond ASCII")
			from = charValue(l.emit(guards.CharOfASCII, from.ssa), types.String)
		}
		l.appendText(c.receiver, from)
		l.finish(c.dest, c.receiver)
	}, nil)
	return true
}

// parseInteger reads plain digits itself, and leaves any other text to the VM's function.
func (l *lifter) parseInteger(c *call) bool {
	n := l.emit(guards.ParseDigits, l.text(c.receiver))
	l.fork(l.emit(guards.HasInt, n), 0.9, func() { l.finish(c.dest, made(n, types.Integer)) }, func() {
		l.finish(c.dest, l.proveKind(l.primitive(c, l.rowsFor(c)[0], l.builtinDep(c.receiver.proof, c.name, c.isExplicit)), types.Integer))
	})
	return true
}
