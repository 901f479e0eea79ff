package intrinsics

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

func defineNumberMethods() {
	define(types.Integer, "chr", 0, character)
	define(types.Integer, "& %", 1, allowBignum)
	define(types.Integer, "divmod", 1, gives(divmod))
	define(types.Integer, "infinite?", 0, gives(func(*Call) *abstract.Value { return abstract.Bool(false) }))
	define(types.Integer, "__coerce_step_counter", anyCount, gives(coerceStepCounter))
}

func character(c *Call) bool {
	c.Fork(c.Emit(guards.IsASCII, c.Receiver.SSA), 0.9, func() {
		c.Finish(abstract.NewChar(c.Emit(guards.CharOfASCII, c.Receiver.SSA), types.String))
	}, func() {
		c.Finish(c.ProveKind(c.emitOnlyRow(), types.String))
	})
	return true
}

// allowBignum marks a product, or a sum with one, that the call is about to cut down. The call itself is a row's.
func allowBignum(c *Call) bool {
	if !c.VM.Bignums || !c.VM.Follows(guards.ModularProducts) {
		return false
	}
	steps := []*ssa.Value{c.Receiver.SSA}
	if sum := c.Receiver.SSA; sum.IsResultOf(guards.IntAdd) {
		steps = sum.Def.Args
		// The opcode sends + to a Bignum.
		fact := c.BuiltinFact(c.Receiver.Proof, "+", true)
		if fact != nil && slices.ContainsFunc(steps, isProduct) {
			c.Rely(*fact)
			sum.Def.MayGiveBignum = true
		}
	}
	for _, step := range steps {
		if isProduct(step) {
			step.Def.MayGiveBignum = true
		}
	}
	return false
}

func isProduct(v *ssa.Value) bool { return v.IsResultOf(guards.IntMul) }

func divmod(c *Call) *abstract.Value {
	if !c.MayBe(c.Args[0], types.Integer) {
		return nil
	}
	dividend, divisor := c.SmallInteger(c.Receiver), c.SmallInteger(c.Args[0])
	c.Save(policy.BytecodeCost(rite.Array))
	quotient := abstract.Known(c.Emit(guards.IntDiv, dividend, divisor), types.Integer)
	remainder := abstract.Known(c.Emit(guards.IntMod, dividend, divisor), types.Integer)
	return abstract.NewArray([]*abstract.Value{quotient, remainder})
}

// coerceStepCounter keeps the counter of Integer#step an Integer, where its limit and step are.
func coerceStepCounter(c *Call) *abstract.Value {
	// VMs differ in how many arguments it takes, and only their own Ruby is sure to pass that many.
	if !c.IsInCore() || !c.mayAllBe(c.Args, types.Integer) {
		return nil
	}
	for _, arg := range c.Args {
		c.ProveKind(arg, types.Integer)
	}
	return c.Receiver
}

func (c *Call) mayAllBe(values []*abstract.Value, kinds types.Kind) bool {
	return !slices.ContainsFunc(values, func(v *abstract.Value) bool { return !c.MayBe(v, kinds) })
}
