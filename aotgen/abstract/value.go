package abstract

import (
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// Value is a register's content. It never changes: when a guard narrows it, or its object is changed or
// made, Heap.Become notes its successor. So a Value that was kept across any of those must go through Heap.Resolve.
//
// A real Integer, Float, true or false is unboxed, and nil is a constant. Integer|nil may be unboxed too.
type Value struct {
	Proof
	Claim types.Claim
	Shape Shape

	SSA      *ssa.Value // of a Real, Char or Owned value
	Boxed    *ssa.Value // what an unboxed value came from, or was first boxed as
	Reusable *ssa.Value // of an Owned String: true if nothing else refers to it
	Test     *Test      // of a boolean
	IsInline bool       // of an unboxed number: a guard has shown that its box is no object

	Parts       []*Value   // of an Array, Hash, Range, Instance or View
	Names       []string   // of a Hash's or an Instance's parts
	Text        string     // a Literal's bytes, or a SymbolProc's name
	Fold        Fold       // of a View
	ExcludesEnd bool       // of a Range
	IsLambda    bool       // of a Closure or a SymbolProc
	Body        *rite.Irep // of a Closure or a SymbolProc
	Home        int        // the depth of the frame that made a Closure

	mayBeSentinel bool // a number that may still be the value of a constant
	isSettled     bool // in a template: it has been found too varied to guard for
	isDemanded    bool // in a template: it is guarded for on the way in, whatever is claimed of it
}

// Test is what a boolean says of another value.
type Test struct {
	Subject         *Value
	IfTrue, IfFalse types.Kind
	Claim           types.Claim // if true
	IsNegated       bool
}

// KindTest says that a boolean is true exactly when the subject has one of the kinds.
func KindTest(subject *Value, kinds types.Kind) *Test {
	return &Test{Subject: subject, IfTrue: kinds, IfFalse: types.Any &^ kinds}
}

// Known is a real value that is proved to have one of the kinds.
func Known(v *ssa.Value, kinds types.Kind) *Value { return &Value{Proof: OfKinds(kinds), SSA: v} }

// Unknown is a boxed value of which nothing is proved.
func Unknown(v *ssa.Value, claim types.Claim) *Value {
	return &Value{Proof: Anything, SSA: v, Claim: claim}
}

// OfRep gives a value whose kind follows from its representation, where it does.
func OfRep(v *ssa.Value, kinds types.Kind) *Value {
	switch v.Rep {
	case guards.Bool:
		return Boolean(v)
	case guards.Float:
		return Known(v, types.Float)
	case guards.Int:
		return Known(v, kinds&(types.Integer|types.Nil))
	}
	return Known(v, kinds)
}

// Nil is the constant nil.
func Nil() *Value { return Known(ssa.Nil(guards.Boxed), types.Nil) }

// OrNil stands nil in for a register that was never written.
func OrNil(v *Value) *Value {
	if v == nil {
		return Nil()
	}
	return v
}

// Int is a constant Integer.
func Int(n int64) *Value { return Known(ssa.Int(guards.Int, n), types.Integer) }

// Bool is the constant true or false.
func Bool(isTrue bool) *Value { return Boolean(ssa.Bool(guards.Bool, isTrue)) }

// Boolean is true or false, as an unboxed condition says.
func Boolean(v *ssa.Value) *Value {
	switch {
	case v.Const == nil:
		return Known(v, types.Bool)
	case v.Const.Int != 0:
		return Known(v, types.True)
	}
	return Known(v, types.False)
}

// Symbol is a constant Symbol.
func Symbol(name string) *Value {
	return Known(ssa.Constant(guards.Boxed, ssa.Const{Kind: ssa.Symbol, Text: name}), types.Symbol)
}

// Copy gives a value that starts out alike, and has an identity of its own.
func (v *Value) Copy() *Value { return new(*v) }

// Rep is how C holds the value, if it does.
func (v *Value) Rep() guards.Rep {
	if v.SSA == nil {
		return guards.None
	}
	return v.SSA.Rep
}

// IsConstant reports whether the value is known at compile time.
func (v *Value) IsConstant() bool { return v.Shape == Real && v.SSA.Const != nil }

// MayBeHeapNumber reports whether v is an unboxed number of those kinds, and not known to fit inline.
func (v *Value) MayBeHeapNumber(kinds types.Kind) bool {
	isUnboxedNumber := v.Shape == Real && (v.Rep() == guards.Int || v.Rep() == guards.Float)
	return isUnboxedNumber && v.Kinds&kinds != 0 && !v.IsInline && !v.SSA.IsFixnum()
}

// box gives the mrb_value of a number that has one, or nil.
func (v *Value) box() *ssa.Value {
	if v.IsBoxed() && v.Kinds != types.Nil {
		return v.SSA
	}
	return v.Boxed
}

// IsSameBox reports whether both are one mrb_value.
func (v *Value) IsSameBox(other *Value) bool {
	return v.IsBoxed() && other.Shape == Real && ssa.Same(v.SSA, other.SSA)
}

// ConstantInt gives the value of a constant Integer.
func (v *Value) ConstantInt() (int64, bool) {
	if v.Kinds != types.Integer || !v.SSA.Is(ssa.Integer) {
		return 0, false
	}
	return v.SSA.Const.Int, true
}

// ConstantSymbol gives the name of a constant Symbol.
func (v *Value) ConstantSymbol() (string, bool) {
	if !v.SSA.Is(ssa.Symbol) {
		return "", false
	}
	return v.SSA.Const.Text, true
}

// ConstantClass gives the class that the value is, or nil if that is not known.
func (v *Value) ConstantClass() *program.Class {
	if !v.SSA.Is(ssa.Class) {
		return nil
	}
	return v.SSA.Const.Class
}
