package program

import (
	"math"
	"math/big"

	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// value is what the loader knows of a Ruby or C value. The zero value knows nothing.
// The last four fields describe values that no Constant can, so their kind is UnknownValue.
type value struct {
	kind    ConstantKind
	class   *Class
	integer int64
	float   float64
	text    string

	object  *Class // its lone class
	array   *[]value
	proc    *closure
	missing *Constant // a constant that the model does not have
}

// closure is a block or a method body that has not been installed yet.
type closure struct {
	body  *rite.Irep
	outer *frame
}

// maxText bounds folded strings, which could otherwise double in length with each instruction.
const maxText = 1 << 16

var nilValue = value{kind: NilValue}

func intValue(n int64) value         { return value{kind: IntValue, integer: n} }
func stringValue(s string) value     { return value{kind: StringValue, text: s} }
func symbolValue(name string) value  { return value{kind: SymbolValue, text: name} }
func arrayValue(items []value) value { return value{array: &items} }

func classValue(c *Class) value {
	if c == nil {
		return value{}
	}
	return value{kind: ClassValue, class: c}
}

func boolValue(b bool) value {
	if b {
		return value{kind: TrueValue}
	}
	return value{kind: FalseValue}
}

func constantValue(c *Constant) value {
	if c == nil {
		return value{}
	}
	return value{kind: c.Kind, class: c.Class, object: c.Object, integer: c.Int, float: c.Float, text: c.Text}
}

func (v value) known() bool  { return v.kind != UnknownValue }
func (v value) truthy() bool { return v.kind != NilValue && v.kind != FalseValue }

// isName reports whether text holds a String or a Symbol.
func (v value) isName() bool { return v.kind == StringValue || v.kind == SymbolValue }

func (v value) number() (float64, bool) {
	if v.kind == IntValue {
		return float64(v.integer), true
	}
	return v.float, v.kind == FloatValue
}

func (l *loader) literalValue(literal rite.Literal) value {
	switch literal.Kind {
	case rite.IntLiteral:
		return l.integerValue(big.NewInt(literal.Int))
	case rite.FloatLiteral:
		return l.floatValue(literal.Float)
	case rite.BigintLiteral:
		if n, ok := literal.Bigint(); ok {
			return l.integerValue(n)
		}
		return value{}
	}
	return stringValue(literal.Text)
}

// integerValue returns n if it fits 64 bits and the target can hold it.
func (l *loader) integerValue(n *big.Int) value {
	if !n.IsInt64() {
		return value{}
	}
	if wide := int64(int32(n.Int64())) != n.Int64(); wide && l.facts.Int32 && l.macros["MRB_USE_BIGINT"] == "" {
		return value{}
	}
	return intValue(n.Int64())
}

func (l *loader) floatValue(f float64) value {
	if l.facts.NoFloat {
		return value{}
	}
	return value{kind: FloatValue, float: f}
}

// foldUnary computes a method without arguments on a known value.
func (l *loader) foldUnary(name string, v value) value {
	switch {
	case name == "freeze":
		return v
	case !v.known():
		return value{}
	case name == "!":
		return boolValue(!v.truthy())
	case name == "nil?":
		return boolValue(v.kind == NilValue)
	case name == "-@" && v.kind == IntValue:
		return l.foldIntegers("-", 0, v.integer)
	case name == "~" && v.kind == IntValue:
		return intValue(^v.integer)
	case name == "-@" && v.kind == FloatValue:
		return l.floatValue(-v.float)
	case name == "to_f" && v.kind == IntValue:
		return l.floatValue(float64(v.integer))
	case (name == "to_sym" || name == "intern") && v.isName():
		return symbolValue(v.text)
	case name == "to_s" && v.isName():
		return stringValue(v.text)
	case name == "bytesize" && v.kind == StringValue:
		return intValue(int64(len(v.text)))
	case name == "ord" && v.kind == StringValue && v.text != "" && v.text[0] < 0x80:
		return intValue(int64(v.text[0]))
	}
	return value{}
}

// foldBinary computes an operator on known values.
func (l *loader) foldBinary(name string, a, b value) value {
	x, aNumeric := a.number()
	y, bNumeric := b.number()
	switch {
	case !a.known() || !b.known():
		return value{}
	case a.kind == IntValue && b.kind == IntValue:
		return l.foldIntegers(name, a.integer, b.integer)
	case aNumeric && bNumeric:
		return l.foldFloats(name, x, y)
	case name == "==" || (name == "===" && a.class == nil):
		return boolValue(a == b)
	case name == "!=":
		return boolValue(a != b)
	case name == "+" && a.kind == StringValue && b.kind == StringValue:
		return concatenate(a, b)
	}
	return value{}
}

func concatenate(a, b value) value {
	if a.kind != StringValue || !b.isName() || len(a.text)+len(b.text) > maxText {
		return value{}
	}
	return stringValue(a.text + b.text)
}

func (l *loader) foldIntegers(name string, a, b int64) value {
	x, y := big.NewInt(a), big.NewInt(b)
	small := 0 <= b && b < 64
	switch {
	case name == "+":
		x.Add(x, y)
	case name == "-":
		x.Sub(x, y)
	case name == "*":
		x.Mul(x, y)
	case name == "/" && b > 0: // Euclidean division rounds down, as Ruby's does, only for these
		x.Div(x, y)
	case name == "%" && b > 0:
		x.Mod(x, y)
	case name == "&":
		x.And(x, y)
	case name == "|":
		x.Or(x, y)
	case name == "^":
		x.Xor(x, y)
	case name == "<<" && small:
		x.Lsh(x, uint(b))
	case name == ">>" && small:
		x.Rsh(x, uint(b))
	case name == "**" && small:
		x.Exp(x, y, nil)
	default:
		return foldComparison(name, x.Cmp(y))
	}
	return l.integerValue(x)
}

func (l *loader) foldFloats(name string, x, y float64) value {
	switch name {
	case "+":
		return l.floatValue(x + y)
	case "-":
		return l.floatValue(x - y)
	case "*":
		return l.floatValue(x * y)
	case "/":
		return l.floatValue(x / y)
	}
	if math.IsNaN(x) || math.IsNaN(y) {
		return value{}
	}
	return foldComparison(name, big.NewFloat(x).Cmp(big.NewFloat(y)))
}

func foldComparison(name string, order int) value {
	switch name {
	case "==", "===":
		return boolValue(order == 0)
	case "!=":
		return boolValue(order != 0)
	case "<":
		return boolValue(order < 0)
	case "<=":
		return boolValue(order <= 0)
	case ">":
		return boolValue(order > 0)
	case ">=":
		return boolValue(order >= 0)
	}
	return value{}
}
