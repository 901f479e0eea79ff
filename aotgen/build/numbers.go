package build

import (
	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// Operator is arithmetic or a comparison that native code does on unboxed numbers.
type Operator struct {
	OnInts, OnFloats *guards.Op
	Swaps            bool // its operands
	isMethod         bool
}

// AsMethod gives the operator as a send does it, and not its opcode.
func (o Operator) AsMethod() Operator {
	o.isMethod = true
	return o
}

// Operators holds those that have an opcode, by their method's name.
var Operators = map[string]Operator{
	"+":  {OnInts: guards.IntAdd, OnFloats: guards.FloatAdd},
	"-":  {OnInts: guards.IntSub, OnFloats: guards.FloatSub},
	"*":  {OnInts: guards.IntMul, OnFloats: guards.FloatMul},
	"/":  {OnInts: guards.IntDiv, OnFloats: guards.FloatDiv},
	"<":  {OnInts: guards.IntLt, OnFloats: guards.FloatLt},
	"<=": {OnInts: guards.IntLe, OnFloats: guards.FloatLe},
	">":  {OnInts: guards.IntLt, OnFloats: guards.FloatLt, Swaps: true},
	">=": {OnInts: guards.IntLe, OnFloats: guards.FloatLe, Swaps: true},
}

// Arithmetic applies an operator to two values that are each proved an Integer or a Float.
func (b *Builder) Arithmetic(o Operator, left, right *abstract.Value) *abstract.Value {
	left, right = b.Current(left), b.Current(right)
	if o.Swaps {
		left, right = right, left
	}
	if left.Kinds|right.Kinds == types.Integer {
		return abstract.OfRep(b.Emit(o.OnInts, left.SSA, right.SSA), abstract.Numeric)
	}
	var x, y *ssa.Value
	if isComparison := o.OnFloats.Result == guards.Bool; isComparison {
		x, y = b.numberBeside(left, right), b.numberBeside(right, left)
	} else {
		x, y = b.Number(left), b.Number(right)
	}
	// Float's methods box an Integer argument as a Float on the way.
	if o.isMethod && right.Kinds == types.Integer {
		y = b.Emit(guards.RoundFloat, y)
	}
	return abstract.OfRep(b.Emit(o.OnFloats, x, y), abstract.Numeric)
}

// numberBeside gives v as a Float that compares with the other operand as the VM would compare v.
func (b *Builder) numberBeside(v, other *abstract.Value) *ssa.Value {
	isExactAnyway := v.Kinds != types.Integer || (v.SSA.IsFixnum() && !b.VM.Float32)
	if isExactAnyway || !b.VM.ComparesExactly {
		return b.Number(v)
	}
	return b.Emit(guards.IntBesideFloat, v.SSA, other.SSA)
}

// Number gives an Integer or a Float as a Float.
func (b *Builder) Number(v *abstract.Value) *ssa.Value {
	v = b.Current(v)
	if v.Kinds == types.Integer {
		return b.Emit(guards.IntToFloat, v.SSA)
	}
	return v.SSA
}

// LikelyNumbers lists the kinds of number that v is expected to be, the likelier first.
func (b *Builder) LikelyNumbers(v *abstract.Value, likelier types.Kind) (alternatives []abstract.Proof) {
	expected := b.Current(v).LikelyKinds()
	if b.VM.NoFloat {
		expected &^= types.Float
	}
	for _, kind := range []types.Kind{likelier, abstract.Numeric &^ likelier} {
		if expected&kind != 0 {
			alternatives = append(alternatives, abstract.OfKinds(kind))
		}
	}
	return alternatives
}

// IntLiteral gives an Integer. Whether the VM holds a large one as native code would is for the C compiler to say.
func (b *Builder) IntLiteral(n int64) *abstract.Value {
	v := abstract.Int(n)
	if !v.SSA.IsFixnum() {
		b.EmitFor(report.Overflow, "a large literal", guards.RequireFits, v.SSA)
	}
	return v
}

// SmallInteger guards for an Integer that the VM would not hold in a Bignum.
func (b *Builder) SmallInteger(v *abstract.Value) *ssa.Value {
	n := b.ProveKind(v, types.Integer).SSA
	if b.VM.Int32 && !n.IsFixnum() {
		b.Emit(guards.RequireSmall, n)
	}
	return n
}
