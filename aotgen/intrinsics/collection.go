package intrinsics

import (
	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// ofUnmade makes an intrinsic for a receiver that has not been made.
func ofUnmade(result func(c *Call) *abstract.Value) intrinsic {
	return gives(func(c *Call) *abstract.Value {
		if c.Receiver.Exists() {
			return nil
		}
		return result(c)
	})
}

func countOfParts(c *Call) *abstract.Value { return abstract.Int(int64(len(c.Receiver.Parts))) }

func hasNoParts(c *Call) *abstract.Value { return abstract.Bool(len(c.Receiver.Parts) == 0) }

func unequalToOtherKind(c *Call) *abstract.Value {
	if c.Args[0].Kinds&(types.Array|types.Object) == 0 {
		return abstract.Bool(false)
	}
	return nil
}

// compareLengths is the first step of an == that is written in Ruby. It gives the other Array if its elements decide.
func compareLengths(c *Call) bool {
	other := c.Args[0]
	answer := func(isEqual bool) func() { return func() { c.Finish(abstract.Bool(isEqual)) } }
	withArray := func() {
		list := c.LearnKind(other, types.Array)
		isAsLong := c.Emit(guards.IntEq, c.SizeOf(c.Receiver), c.SizeOf(list))
		c.Fork(isAsLong, 0.7, func() { c.Finish(list) }, answer(false))
	}
	withOther := func() {
		if !other.IsPlainObject() {
			c.RuleOutSubclass(other, types.Array)
		}
		answer(false)()
	}
	c.Fork(c.Identical(c.Receiver, other), 0.1, answer(true), func() {
		c.Fork(c.IsKind(other, types.Array), 0.8, withArray, withOther)
	})
	return true
}

func defineArrayMethods() {
	define(types.Array, "initialize", anyCount, ofUnmade(initializeArray))
	define(types.Array, "__ary_eq", 1, compareLengths)
	define(types.Array, "==", 1, gives(unequalToOtherKind))
	define(types.Array, "first", 0, ofUnmade(firstElement))
	define(types.Array, "last", 0, ofUnmade(lastElement))
	define(types.Array, "size length", 0, ofUnmade(countOfParts))
	define(types.Array, "empty?", 0, ofUnmade(hasNoParts))
	define(types.Array, "[] at", 1, ofUnmade(elementAtConstant))
	define(types.Array, "__svalue", 0, ofUnmade(singleValue))
	define(types.Array, "pop", 0, ofUnmade(pop))
	define(types.Array, "<< push append", anyCount, gives(push))
}

func initializeArray(c *Call) *abstract.Value {
	switch {
	case len(c.Receiver.Parts) > 0 || len(c.Args) > 2:
		return nil
	case len(c.Args) == 0:
		return c.Receiver
	case !c.MayBe(c.Args[0], types.Integer):
		return nil
	}
	element := abstract.Nil()
	if len(c.Args) == 2 {
		element = c.Args[1]
	}
	size := c.ProveKind(c.Args[0], types.Integer).SSA
	return c.Path.Become(c.Receiver, abstract.Known(c.Emit(guards.NewFilled, size, c.Box(element)), types.Array))
}

func firstElement(c *Call) *abstract.Value { return c.Element(c.Receiver, abstract.Int(0)) }

func lastElement(c *Call) *abstract.Value { return c.Element(c.Receiver, abstract.Int(-1)) }

func elementAtConstant(c *Call) *abstract.Value {
	if _, isConstant := c.Args[0].ConstantInt(); !isConstant {
		return nil
	}
	return c.Element(c.Receiver, c.Args[0])
}

// singleValue is how Enumerable turns a block's arguments into one value.
func singleValue(c *Call) *abstract.Value {
	if len(c.Receiver.Parts) > 1 {
		return c.Receiver
	}
	return firstElement(c)
}

func pop(c *Call) *abstract.Value {
	parts, last := c.Receiver.Parts, lastElement(c)
	c.SetParts(c.Receiver, nil, parts[:max(len(parts)-1, 0)])
	return last
}

func push(c *Call) *abstract.Value {
	if len(c.Args) == 0 || (len(c.Args) > 1 && c.Name == "<<") {
		return nil
	}
	c.PushAll(c.Receiver, c.Args)
	return c.Receiver
}

func defineHashMethods() {
	define(types.Hash, "[]", 1, gives(hashAt))
	define(types.Hash, "empty?", 0, ofUnmade(hasNoParts))
	define(types.Hash, "size length", 0, ofUnmade(countOfParts))
}

// hashAt reads a Hash that has not been made, or by a String that has not.
func hashAt(c *Call) *abstract.Value {
	fact := c.BuiltinFact(c.Receiver.Proof, "default", false)
	if fact == nil {
		return nil
	}
	key := c.Args[0]
	name, isSymbol := key.ConstantSymbol()
	switch {
	case isSymbol && c.Receiver.Shape == abstract.Hash:
		c.Rely(*fact)
		return c.Part(c.Receiver, name)
	case key.Kinds == types.String && key.IsUnmadeString():
		c.Rely(*fact)
		return abstract.Known(c.Emit(guards.HashAtText, c.Box(c.Receiver), c.Text(key)), types.Any)
	}
	return nil
}
