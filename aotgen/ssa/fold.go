package ssa

import (
	"cmp"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/mrbaot/mrbaot/guards"
)

// Fixnum bounds the Integers that every VM holds inline.
const Fixnum = 1 << 30

// intFolds take two fixnums, and say whether every VM gives this result.
var intFolds = map[*guards.Op]func(a, b int64) (int64, bool){
	guards.IntAdd:  func(a, b int64) (int64, bool) { return a + b, true },
	guards.IntSub:  func(a, b int64) (int64, bool) { return a - b, true },
	guards.IntMul:  func(a, b int64) (int64, bool) { return a * b, true },
	guards.IntAnd:  func(a, b int64) (int64, bool) { return a & b, true },
	guards.IntOr:   func(a, b int64) (int64, bool) { return a | b, true },
	guards.IntXor:  func(a, b int64) (int64, bool) { return a ^ b, true },
	guards.IntDiv:  func(a, b int64) (int64, bool) { return a / max(b, 1), a >= 0 && b > 0 },
	guards.IntMod:  func(a, b int64) (int64, bool) { return a % max(b, 1), a >= 0 && b > 0 },
	guards.IntShl:  func(a, b int64) (int64, bool) { return a << (b & 31), b >= 0 && b < 30 },
	guards.IntShr:  func(a, b int64) (int64, bool) { return a >> (b & 31), b >= 0 && b < 30 },
	guards.CharCmp: func(a, b int64) (int64, bool) { return int64(cmp.Compare(uint32(a), uint32(b))), true },
}

var comparisonFolds = map[*guards.Op]func(a, b int64) bool{
	guards.IntEq:  func(a, b int64) bool { return a == b },
	guards.CharEq: func(a, b int64) bool { return a == b },
	guards.IntLt:  func(a, b int64) bool { return a < b },
	guards.IntLe:  func(a, b int64) bool { return a <= b },
}

// IsFixnum reports whether v is an Integer constant that every VM holds inline.
func (v *Value) IsFixnum() bool {
	return v.Is(Integer) && -Fixnum <= v.Const.Int && v.Const.Int < Fixnum
}

// Fold gives the result of an operation if its arguments decide it on every VM, and otherwise nil.
func Fold(op *guards.Op, args []*Value) *Value {
	switch len(args) {
	case 1:
		return foldUnary(op, args[0])
	case 2:
		return foldBinary(op, args[0], args[1])
	}
	return nil
}

var orderingsOfChars = map[*guards.Op]*guards.Op{guards.IntLt: guards.CharLt, guards.IntLe: guards.CharLe}

// Simplify gives a cheaper operation with the same result, or else the one that it was given.
// Comparable orders two characters by the sign of their <=>, which C compilers do not see through.
func Simplify(op *guards.Op, args []*Value) (*guards.Op, []*Value) {
	ofChars := orderingsOfChars[op]
	isZero := func(v *Value) bool { return v.Is(Integer) && v.Const.Int == 0 }
	switch {
	case ofChars == nil:
	case args[0].IsResultOf(guards.CharCmp) && isZero(args[1]):
		return ofChars, []*Value{args[0].Def.Args[0], args[0].Def.Args[1]}
	case args[1].IsResultOf(guards.CharCmp) && isZero(args[0]):
		return ofChars, []*Value{args[1].Def.Args[1], args[1].Def.Args[0]}
	}
	return op, args
}

func foldUnary(op *guards.Op, a *Value) *Value {
	if op == guards.Not && a.IsResultOf(guards.Not) {
		return a.Def.Args[0]
	}
	if a.Const == nil {
		return nil
	}
	const exactInFloat32 = 1 << 24
	n := a.Const.Int
	switch op {
	case guards.Not:
		return Bool(guards.Bool, n == 0)
	case guards.HasInt, guards.HasChar:
		return Bool(guards.Bool, !a.Is(Nothing) && n != math.MinInt64) // which stands for nil
	case guards.BoxBool:
		return Bool(guards.Boxed, n != 0)
	case guards.BoxInt, guards.BoxFixnum, guards.BoxOptInt:
		if a.IsFixnum() {
			return Int(guards.Boxed, n)
		}
	case guards.IntToFloat:
		if a.Is(Integer) && -exactInFloat32 < n && n < exactInFloat32 {
			return Float(float64(n))
		}
	case guards.CharOrd:
		if a.Is(Integer) && 0 <= n && n < utf8.RuneSelf {
			return Int(guards.Int, n)
		}
	}
	return nil
}

func foldBinary(op *guards.Op, a, b *Value) *Value {
	if fold := intFolds[op]; fold != nil && a.IsFixnum() && b.IsFixnum() {
		if n, ok := fold(a.Const.Int, b.Const.Int); ok && Int(guards.Int, n).IsFixnum() {
			return Int(guards.Int, n)
		}
	}
	if fold := comparisonFolds[op]; fold != nil && a.Is(Integer) && b.Is(Integer) {
		return Bool(guards.Bool, fold(a.Const.Int, b.Const.Int))
	}
	switch {
	case a == b && comparisonFolds[op] != nil:
		return Bool(guards.Bool, op != guards.IntLt)
	case a == b && op == guards.SameBool:
		return Bool(guards.Bool, true)
	case a == b && op == guards.CharCmp:
		return Int(guards.Int, 0)
	case op == guards.And && a.Const != nil && a.Const.Int == 0:
		return a
	case op == guards.And && a.Const != nil:
		return b
	case op == guards.And && b.Const != nil:
		return foldBinary(op, b, a)
	case op == guards.TextEq && a.Is(Literal) && b.Is(Literal):
		return Bool(guards.Bool, a.Const.Text == b.Const.Text)
	case op == guards.TextCmp && a.Is(Literal) && b.Is(Literal):
		return Int(guards.Int, int64(strings.Compare(a.Const.Text, b.Const.Text)))
	case op == guards.Identical && a.Is(Symbol) && b.Is(Symbol):
		return Bool(guards.Bool, Same(a, b))
	}
	return nil
}
