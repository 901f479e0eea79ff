package lift

import (
	"strconv"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

const numeric = types.Integer | types.Float

type operator struct {
	name         string
	ints, floats *guards.Op
	swaps        bool
}

var operators = map[rite.Op]operator{
	rite.Add: {"+", guards.IntAdd, guards.FloatAdd, false},
	rite.Sub: {"-", guards.IntSub, guards.FloatSub, false},
	rite.Mul: {"*", guards.IntMul, guards.FloatMul, false},
	rite.Div: {"/", guards.IntDiv, guards.FloatDiv, false},
	rite.Lt:  {"<", guards.IntLt, guards.FloatLt, false},
	rite.Le:  {"<=", guards.IntLe, guards.FloatLe, false},
	rite.Gt:  {">", guards.IntLt, guards.FloatLt, true},
	rite.Ge:  {">=", guards.IntLe, guards.FloatLe, true},
}

// operate lifts an operator opcode. On numbers, and + on Strings, the VM looks for no redefinition.
func (l *lifter) operate(op rite.Op, register int, right *value) {
	o := operators[op]
	c := &call{name: o.name, receiver: l.get(register), args: []*value{right}, dest: register, isExplicit: true, isOperator: true}
	onlyNumbers := l.frame().insn().Op == rite.AddILV || l.frame().insn().Op == rite.SubILV // these send from C
	l.dispatch(c, func() {
		left, right := l.now(c.receiver), l.now(right)
		switch {
		case left.kinds&numeric != 0:
			l.splitNumber(right, left.kinds, func() { l.finish(register, l.arithmetic(o, c.receiver, right)) }, c)
		case onlyNumbers:
			l.leave(report.CallsVM, l.describe(c))
		case left.kinds == types.String && op == rite.Add && right.kinds&types.String != 0:
			l.finish(register, l.plus(register, left, l.proveKind(right, types.String)))
		default:
			if op == rite.Add {
				l.ruleOutSubclasses(c, types.String)
			}
			l.sendTo(c)
		}
	})
}

// splitNumber follows v as each kind of number that it is expected to be, the likelier first.
func (l *lifter) splitNumber(v *value, likelier types.Kind, follow func(), c *call) {
	v = l.now(v)
	expected := v.expected().Kinds & v.kinds & numeric
	if l.VM.NoFloat {
		expected &= types.Integer
	}
	var alternatives []proof
	for _, kind := range []types.Kind{likelier, numeric &^ likelier} {
		if expected&kind != 0 {
			alternatives = append(alternatives, proof{kinds: kind})
		}
	}
	if len(alternatives) == 0 {
		l.leave(report.CallsVM, l.describe(c))
	}
	l.split(v, alternatives, func(*value) { follow() }, nil)
}

func (l *lifter) arithmetic(o operator, left, right *value) *value {
	if left, right = l.now(left), l.now(right); o.swaps {
		left, right = right, left
	}
	var result *ssa.Value
	if left.kinds|right.kinds == types.Integer {
		result = l.emit(o.ints, left.ssa, right.ssa)
	} else {
		result = l.emit(o.floats, l.number(left), l.number(right))
	}
	return fromRep(result, numeric)
}

// fromRep gives a value whose kind follows from its representation, where it does.
func fromRep(v *ssa.Value, kinds types.Kind) *value {
	switch v.Rep {
	case guards.Bool:
		return boolean(v)
	case guards.Float:
		return made(v, types.Float)
	case guards.Int:
		return made(v, kinds&(types.Integer|types.Nil))
	}
	return made(v, kinds)
}

// plus adds Strings, in place if nothing else can see the first.
func (l *lifter) plus(register int, left, right *value) *value {
	if left, right = l.now(left), l.now(right); left.shape == literal && right.shape == literal {
		return literalValue(left.text + right.text)
	}
	l.st.block.Saved += bytecodeCost(rite.String)
	reusable := ssa.Bool(guards.Bool, false)
	var first *ssa.Value
	switch {
	case left.shape == literal || left.shape == char || left.shape == view:
		own := left.copied()
		if own.shape == view && !own.isFolded() {
			own.text = "copy"
		}
		first, reusable = l.exist(own).ssa, ssa.Bool(guards.Bool, true)
	case left.shape == owned && left != right && !l.isSeenAfter(left, register):
		first, reusable = left.ssa, left.reusable
	default:
		first = left.ssa
		l.st.block.Saved -= bytecodeCost(rite.String)
	}
	if c := right.asChar(l.VM.UTF8); c != nil {
		return ownedString(l.emit(guards.PlusChar, first, reusable, c))
	}
	if right.shape == literal {
		return ownedString(l.emit(guards.PlusText, first, reusable, l.text(right), flagToken(isASCII(right.text))))
	}
	if right.shape == view && !right.isFolded() {
		base, _, text := l.source(right)
		return ownedString(l.emit(guards.PlusView, first, reusable, base.ssa, text))
	}
	return ownedString(l.emit(guards.PlusString, first, reusable, l.peek(right)))
}

// isSeenAfter reports whether v can be read once the current instruction has overwritten the register.
func (l *lifter) isSeenAfter(v *value, register int) (seen bool) {
	f := l.frame()
	following := &f.irep.Insns[f.index+1]
	// `s += x` in a block stores back at once.
	overwritten := [2]int{-1, -1}
	if following.Op == rite.SetUpvar && following.A == register && f.home >= 0 {
		overwritten = [2]int{l.enclosing(following.C + 1), following.B}
	} else if following.Op == rite.Move && following.B == register {
		overwritten = [2]int{f.depth, following.A}
	}
	f.index++
	l.live(l.st, func(depth, slot int, held *value) {
		if [2]int{depth, slot} != overwritten && [2]int{depth, slot} != [2]int{f.depth, register} {
			seen = seen || l.st.holds(held, func(part *value) bool { return part == v })
		}
	})
	f.index--
	return seen
}

// appendText adds a String to one that is known not to be frozen.
func (l *lifter) appendText(to, from *value) {
	if l.now(to).shape == literal && l.now(from).shape == literal {
		l.st.become(to, literalValue(l.now(to).text+l.now(from).text))
		return
	}
	target := l.peek(to)
	switch from = l.now(from); {
	case from.asChar(l.VM.UTF8) != nil:
		l.emit(guards.AppendChar, target, from.asChar(l.VM.UTF8))
	case from.shape == literal:
		l.emit(guards.AppendText, target, l.text(from), flagToken(isASCII(from.text)))
	case from.shape == view && !from.isFolded():
		l.mayTurnBinary(to, from)
		base, _, text := l.source(from)
		l.emit(guards.AppendView, target, base.ssa, text)
	default:
		l.mayTurnBinary(to, from)
		l.emit(guards.AppendString, target, l.peek(from))
	}
}

// Appending leaves views whole, unless it changes how the String is read. No view is of an owned String.
func (l *lifter) mayTurnBinary(to, from *value) {
	if to = l.now(to); l.VM.BinaryStrings && (to.shape != owned || to.reusable.Const == nil || to.reusable.Const.Int == 0) {
		l.changeText(from)
	}
}

// interpolate lifts STRCAT, which calls to_s from C for all but these kinds.
func (l *lifter) interpolate(register int) {
	const direct = types.String | types.Integer | types.Symbol
	to, from := l.proveKind(l.get(register), types.String), l.get(register+1)
	expected := from.expected().Kinds & from.kinds
	var alternatives []proof
	for _, kind := range []types.Kind{types.String, types.Integer, types.Symbol, types.Float, types.Nil, types.True, types.False} {
		if expected&kind != 0 && (kind != types.Float || !l.VM.NoFloat) && (kind&direct != 0 || (from.expected().Known() || !l.VM.Bits32) && l.builtinDep(proof{kinds: kind}, "to_s", false) != nil) {
			alternatives = append(alternatives, proof{kinds: kind})
			expected &^= kind
		}
	}
	var rest func()
	if expected != 0 {
		rest = func() { l.leave(report.CallsVM, "to_s, for interpolation") }
	}
	l.split(from, alternatives, func(from *value) {
		switch from.kinds {
		case types.String:
			l.appendText(to, from)
		case types.Integer:
			l.emit(guards.AppendInt, l.peek(to), from.ssa)
		case types.Symbol:
			l.emit(guards.AppendSymbol, l.peek(to), from.ssa)
		case types.Float:
			c := &call{name: "to_s", receiver: from}
			text := l.primitive(c, l.rowsFor(c)[0], l.builtinDep(from.proof, "to_s", false))
			l.appendText(to, l.proveKind(text, types.String))
		default:
			l.rely(*l.builtinDep(from.proof, "to_s", false))
			if from.kinds != types.Nil {
				l.appendText(to, literalValue(strconv.FormatBool(from.kinds == types.True)))
			}
		}
		l.next()
	}, rest)
}
