package ssa

import (
	"math"

	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// ConstKind says what a constant is. Its Rep says in which form C gets it.
type ConstKind uint8

// The kinds of constant.
const (
	Integer   ConstKind = iota // also a character's bytes, or a plain token
	Number                     // Int holds the bits
	Truth                      // Int is 0 or 1
	Nothing                    // nil
	Symbol                     // Text; as a token, its mrb_sym
	Literal                    // Text
	Class                      // as a token, its index
	Looked                     // what Dep found: a constant's value or, as a token, a builtin's function
	DepIndex                   // Dep
	BodyIndex                  // Body
	Place                      // the cache for variable Text of Class, and Int more after it
	Counter                    // the statistics of Method
)

// Const is comparable.
type Const struct {
	Kind   ConstKind
	Int    int64
	Text   string
	Class  *program.Class
	Dep    *Dep
	Body   *rite.Irep
	Method *program.Method
}

// Constant makes a value that needs no definition.
func Constant(rep guards.Rep, c Const) *Value { return &Value{Rep: rep, Const: &c} }

// Int makes an Integer, a character or a token.
func Int(rep guards.Rep, n int64) *Value { return Constant(rep, Const{Kind: Integer, Int: n}) }

// Token makes a small C integer.
func Token(n int) *Value { return Int(guards.Token, int64(n)) }

// Float makes an unboxed Float.
func Float(x float64) *Value {
	return Constant(guards.Float, Const{Kind: Number, Int: int64(math.Float64bits(x))})
}

// The commonest constants are shared.
var falsehood, truth, nothing = Const{Kind: Truth}, Const{Kind: Truth, Int: 1}, Const{Kind: Nothing}

// Bool makes true or false.
func Bool(rep guards.Rep, isTrue bool) *Value {
	if isTrue {
		return &Value{Rep: rep, Const: &truth}
	}
	return &Value{Rep: rep, Const: &falsehood}
}

// Nil makes nil.
func Nil(rep guards.Rep) *Value { return &Value{Rep: rep, Const: &nothing} }

// Float is the value of a Number.
func (c *Const) Float() float64 { return math.Float64frombits(uint64(c.Int)) }

// Is reports whether v is a constant of that kind.
func (v *Value) Is(kind ConstKind) bool { return v != nil && v.Const != nil && v.Const.Kind == kind }

// Same reports whether a and b are one value, or equal constants.
func Same(a, b *Value) bool {
	if a == b {
		return true
	}
	if a == nil || b == nil {
		return false
	}
	areConstants := a.Const != nil && b.Const != nil
	return areConstants && a.Rep == b.Rep && *a.Const == *b.Const
}

// DepKind is a kind of fact. A group's facts are checked in this order.
type DepKind uint8

// The kinds of fact.
const (
	FindsBytecode DepKind = iota
	FindsBuiltin
	FindsReader
	FindsWriter
	FindsProcCall
	FindsIn
	FindsMember
	FindsStructNew
	HasConstant
	IsKindOf
	Allocates
	HasClassVariable
)

// Dep is a fact about classes that native code relies on. It is comparable, and equal ones are shared.
type Dep struct {
	Kind     DepKind
	Receiver *program.Class
	Name     string

	Body      *rite.Irep     // that is found, or that a constant is looked up from
	Owner     *program.Class // of a method, a scoped constant or a class variable; the other class of IsKindOf
	Ivar      string         // or a member's other accessor
	After     *program.Class // for super
	Public    bool
	Protected bool
	Called    bool

	IsClass   *program.Class
	IsInteger bool
	Int       int64 // that Integer, the answer of IsKindOf, a member's index or the number of members
}
