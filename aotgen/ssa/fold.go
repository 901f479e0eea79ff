package ssa

import (
	"cmp"
	"strings"

	"github.com/mrbaot/mrbaot/guards"
)

// Fixnum bounds the Integers that every VM holds inline.
const Fixnum = 1 << 30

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

func foldUnary(op *guards.Op, a *Value) *Value {
	switch {
	case op == guards.Not && a.Const != nil:
		return Bool(guards.Bool, a.Const.Int == 0)
	case op == guards.Not && a.Def != nil && a.Def.Op == guards.Not:
		return a.Def.Args[0]
	case (op == guards.HasInt || op == guards.HasChar) && a.Const != nil:
		return Bool(guards.Bool, !a.Is(Nothing) && a.Const.Int != -1<<63)
	case op == guards.BoxBool && a.Const != nil:
		return Bool(guards.Boxed, a.Const.Int != 0)
	case (op == guards.BoxInt || op == guards.BoxFixnum || op == guards.BoxOptInt) && a.IsFixnum():
		return Int(guards.Boxed, a.Const.Int)
	case op == guards.IntToFloat && a.IsFixnum() && -1<<24 < a.Const.Int && a.Const.Int < 1<<24:
		return Float(float64(a.Const.Int))
	case op == guards.CharOrd && a.IsFixnum() && a.Const.Int >= 0 && a.Const.Int < 0x80:
		return Int(guards.Int, a.Const.Int)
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
	case op == guards.And && a.Const != nil:
		return map[bool]*Value{true: b, false: a}[a.Const.Int != 0]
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
