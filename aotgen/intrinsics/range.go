package intrinsics

import (
	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/build"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

func defineRangeMethods() {
	define(types.Range, "==", 1, gives(unequalToPlainObject))
	define(types.Range, "begin first", 0, gives(func(c *Call) *abstract.Value { return endOfRange(c, 0, guards.RangeBegin) }))
	define(types.Range, "end last", 0, gives(func(c *Call) *abstract.Value { return endOfRange(c, 1, guards.RangeEnd) }))
	define(types.Range, "exclude_end?", 0, gives(excludesEnd))
	define(types.Range, "=== include? member? cover?", 1, covers)
}

func endOfRange(c *Call, part int, op *guards.Op) *abstract.Value {
	if c.Receiver.Shape == abstract.Range {
		return c.Receiver.Parts[part]
	}
	end := abstract.Unknown(c.Emit(op, c.Receiver.SSA), types.Claim{Kinds: types.Integer})
	if c.IsCoreIterator() {
		end.Claim.Kinds = c.IteratedEnds()
		return c.ProveKind(end, end.Claim.Kinds) // which spares a copy of the block for each other class
	}
	return end
}

func excludesEnd(c *Call) *abstract.Value {
	if c.Receiver.Shape == abstract.Range {
		return abstract.Bool(c.Receiver.ExcludesEnd)
	}
	return abstract.Boolean(c.Emit(guards.RangeIsOpen, c.Receiver.SSA))
}

// covers tests a value against a Range of Integers or of Strings.
func covers(c *Call) bool {
	if c.Receiver.Shape == abstract.Range {
		return unmadeRangeCovers(c)
	}
	if !c.MayBe(c.Args[0], types.Integer) {
		return false
	}
	n := c.ProveKind(c.Args[0], types.Integer)
	c.finishWithCondition(c.Emit(guards.RangeCovers, c.Receiver.SSA, n.SSA))
	return true
}

func unmadeRangeCovers(c *Call) bool {
	first, last, v := c.Current(c.Receiver.Parts[0]), c.Current(c.Receiver.Parts[1]), c.Args[0]
	kind := first.Kinds | last.Kinds
	if (kind != types.Integer && kind != types.String) || !c.MayBe(v, kind) {
		return false
	}
	if v.IsFolded() {
		c.Make(v)
	}
	belowEnd := guards.IntLe
	if c.Receiver.ExcludesEnd {
		belowEnd = guards.IntLt
	}
	// A String is never within a Range of anything else, and the VM sees that without a call.
	var whenNil func()
	if kind == types.String && v.Shape == abstract.Char {
		whenNil = func() { c.Finish(abstract.Bool(false)) }
	}
	c.Split(v, []abstract.Proof{abstract.OfKinds(kind)}, func(*abstract.Value) {
		c.finishWithCondition(c.And(c.inOrder(guards.IntLe, first, v), c.inOrder(belowEnd, v, last)))
	}, whenNil)
	return true
}

// inOrder compares two Integers or two Strings as <=> would, and tests the result against 0.
func (c *Call) inOrder(test *guards.Op, x, y *abstract.Value) *ssa.Value {
	x, y = c.Current(x), c.Current(y)
	var order *ssa.Value
	switch {
	case x.Kinds == types.Integer:
		// Some VMs compare Integers as Floats, which gives the same against a small bound.
		if (x.SSA.IsFixnum() || y.SSA.IsFixnum()) && !c.VM.Float32 {
			return c.Emit(test, x.SSA, y.SSA)
		}
		order = c.Emit(guards.IntCmp, x.SSA, y.SSA)
	case c.AsChar(x) != nil && c.AsChar(y) != nil:
		order = c.Emit(guards.CharCmp, c.AsChar(x), c.AsChar(y))
	default:
		order = c.Emit(guards.TextCmp, c.Text(x), c.Text(y))
	}
	return c.Emit(test, order, build.Integer(0))
}

func unequalToPlainObject(c *Call) *abstract.Value {
	if c.Args[0].IsPlainObject() {
		return abstract.Bool(false)
	}
	return nil
}
