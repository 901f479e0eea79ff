package intrinsics

import (
	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/build"
	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

func defineStringMethods() {
	define(types.String, "[] slice", 1, gives(stringAt))
	define(types.String, "[] slice", 1, stringAtAnyKey)
	define(types.String, "[] slice", 2, gives(sliceOfChars))
	define(types.String, "byteslice", anyCount, gives(sliceOfBytes))
	define(types.String, "strip lstrip rstrip chomp downcase upcase", 0, gives(trim))
	define(types.String, "initialize", anyCount, gives(initializeString))
	define(types.String, "to_i", 0, parseInteger)
	define(types.String, "<< concat", 1, appendTo)
	define(types.String, "ord", 0, codePoint)
	define(types.String, "size length", 0, gives(stringSize))
	define(types.String, "<=>", 1, gives(compareChars))
	define(types.String, "dup", 0, gives(duplicateString))
	define(types.String, "start_with? end_with?", anyCount, gives(hasAnyAffix))
}

func stringAt(c *Call) *abstract.Value {
	key := c.Args[0]
	if key.Shape == abstract.Range {
		return sliceOfChars(c)
	}
	if !c.MayBe(key, types.Integer) {
		return nil
	}
	index := c.ProveKind(key, types.Integer).SSA
	if c.VM.Int32 {
		c.Emit(guards.RequireSmall, index)
	}
	c.Save(policy.BytecodeCost(rite.String))
	return abstract.NewChar(c.Emit(guards.CharAt, c.Peek(c.Receiver), index), types.String|types.Nil)
}

// stringAtAnyKey serves the core's own methods, which pass on whatever key they are given. Elsewhere a key of unknown
// class is taken for an Integer, since the character then need not be made.
func stringAtAnyKey(c *Call) bool {
	if !c.IsInCore() || c.Args[0].Kinds&(types.Integer|types.Range) != types.Integer|types.Range {
		return false
	}
	keys := []abstract.Proof{abstract.OfKinds(types.Integer), abstract.OfKinds(types.Range), abstract.OfKinds(types.String)}
	c.Split(c.Args[0], keys, func(key *abstract.Value) {
		withKey := *c
		withKey.Args = []*abstract.Value{key}
		if !Lift(withKey) {
			c.Decline()
		}
	}, nil)
	return true
}

func initializeString(c *Call) *abstract.Value {
	isFresh := c.Receiver.Shape == abstract.Literal && c.Receiver.Text == ""
	switch {
	case !isFresh || len(c.Args) > 1:
		return nil
	case len(c.Args) == 0:
		return c.Receiver
	case c.Args[0].Shape == abstract.Literal:
		return c.Path.Become(c.Receiver, c.Args[0].Copy())
	}
	return nil
}

// parseInteger reads plain digits itself, and leaves any other text to the VM's function.
func parseInteger(c *Call) bool {
	c.finishWithIntegerOrRow(c.Emit(guards.ParseDigits, c.Text(c.Receiver)))
	return true
}

// finishWithIntegerOrRow takes the result of a short cut or, if that is nil, of the method's row.
func (c *Call) finishWithIntegerOrRow(n *ssa.Value) {
	c.Fork(c.Emit(guards.HasInt, n), 0.9, func() {
		c.Finish(abstract.Known(n, types.Integer))
	}, func() {
		c.Finish(c.ProveKind(c.emitOnlyRow(), types.Integer))
	})
}

func appendTo(c *Call) bool {
	var alternatives []abstract.Proof
	for _, kind := range []types.Kind{types.String, types.Integer} {
		if c.MayBe(c.Args[0], kind) {
			alternatives = append(alternatives, abstract.OfKinds(kind))
		}
	}
	if len(alternatives) == 0 {
		return false
	}
	// An owned String that has been shared may have been frozen since.
	if c.Receiver.Exists() && !c.Receiver.IsSurelyUnshared() {
		c.Require(c.Not(c.Emit(guards.IsFrozen, c.Receiver.SSA)), report.Raises, "the String is frozen")
	}
	c.Split(c.Args[0], alternatives, func(from *abstract.Value) {
		if from.Kinds == types.Integer {
			c.Require(c.Emit(guards.IsASCII, from.SSA), report.OutOfDomain, "a code point beyond ASCII")
			from = abstract.NewChar(c.Emit(guards.CharOfASCII, from.SSA), types.String)
		}
		c.AppendText(c.Receiver, from)
		c.Finish(c.Receiver)
	}, nil)
	return true
}

func codePoint(c *Call) bool {
	if char := c.AsChar(c.Receiver); char != nil {
		c.Finish(abstract.Known(c.Emit(guards.CharOrd, char), types.Integer))
		return true
	}
	code := c.Emit(guards.LeadingByte, c.Text(c.Receiver))
	if c.VM.UTF8 {
		c.finishWithIntegerOrRow(code)
		return true
	}
	c.Require(c.Emit(guards.HasInt, code), report.Raises, "the String is empty")
	c.Finish(abstract.Known(code, types.Integer))
	return true
}

func stringSize(c *Call) *abstract.Value {
	switch s := c.Receiver; {
	case s.Shape == abstract.Char:
		return abstract.Int(1)
	case s.Shape == abstract.View && s.Fold == abstract.AsIs:
		return abstract.Known(c.Emit(guards.ViewSize, c.Current(s.Parts[0]).SSA, c.Text(s)), types.Integer)
	case s.Shape == abstract.Literal && (abstract.IsASCII(s.Text) || !c.VM.UTF8):
		return abstract.Int(int64(len(s.Text)))
	}
	return nil
}

func compareChars(c *Call) *abstract.Value {
	char, other := c.AsChar(c.Receiver), c.Args[0]
	if char == nil || other.Kinds&types.String == 0 || c.AsChar(other) == nil {
		return nil
	}
	return abstract.Known(c.Emit(guards.CharCmp, char, c.AsChar(c.ProveKind(other, types.String))), types.Integer)
}

func duplicateString(c *Call) *abstract.Value {
	fact := c.BuiltinFact(c.Receiver.Proof, "initialize_copy", false)
	if fact == nil || c.Receiver.Exists() {
		return nil
	}
	c.Rely(*fact)
	return c.Receiver.Copy()
}

// hasAnyAffix serves start_with? and end_with? with several arguments, by the row for one.
func hasAnyAffix(c *Call) *abstract.Value {
	if len(c.Args) < 2 || !c.mayAllBe(c.Args, types.String) {
		return nil
	}
	found := build.Condition(false)
	for _, arg := range c.Args {
		one := *c
		one.Args = []*abstract.Value{c.ProveKind(arg, types.String)}
		found = c.Or(found, one.emitRow(one.fittingRows()[0], nil).SSA)
	}
	return abstract.Boolean(found)
}
