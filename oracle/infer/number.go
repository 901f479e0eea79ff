package infer

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/sigs"
	"github.com/mrbaot/mrbaot/oracle/sites"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// A number from outside is expected to be an Integer or a Float unless something shows that it counts. Code for both
// is a little slower on Integers, but code for Integers alone does not run at all on Floats.

var (
	computes    = setOf("+ - * / % ** -@ abs")
	orders      = setOf("< <= > >=")
	measures    = setOf("size length bytesize")
	rounds      = setOf("round floor ceil truncate nan? finite?")
	makesFloats = setOf("to_f fdiv Float Math")
	arithmetic  = setOf("+ - * / % ** < <= > >= <=>")
)

func noteOperands(left, right value) {
	left.openHoles(func(h *hole) { h.beside |= right.kinds })
	right.openHoles(func(h *hole) {
		h.beside |= left.kinds & numeric
		h.isOperand = h.isOperand || left.undecided()
		h.equalTo |= left.kinds & types.String
	})
}

// noteCounting replaces what a site has said of the holes in v.
func noteCounting(site *cell, v value, counts bool) {
	v.openHoles(func(h *hole) {
		h.countedAt = slices.DeleteFunc(h.countedAt, func(old *cell) bool { return old == site })
		if counts && len(h.countedAt) < maxAtoms {
			h.countedAt = append(h.countedAt, site)
		}
	})
}

// noteArithmetic gathers what a call says of the numbers among its operands, and has their results gather more.
func (f *frame) noteArithmetic(c *call, receiver slot, arguments []slot) {
	operands := c.receiver
	if len(arguments) == 1 {
		if arithmetic[c.name] {
			noteOperands(c.receiver, c.arguments[0])
		}
		noteCounting(c.site, receiver.value, f.suggestsInteger(c.name, arguments[0], true))
		noteCounting(c.site, arguments[0].value, f.suggestsInteger(c.name, receiver, false))
		operands = operands.join(c.arguments[0])
		if c.name == "+" || c.name == "-" { // adding 1 to a product says nothing of its factors
			noteCounting(c.site, operands.keepAtoms(func(at *atom) bool { return at.hole != nil && at.hole.source != nil }), false)
		}
	}
	if computes[c.name] {
		operands.openHoles(func(h *hole) {
			f.add(c.site, f.computedFrom(h).value())
			root := cmp.Or(h.source, h)
			root.isCalculatedWith = root.isCalculatedWith || c.name != "+"
		})
	}
}

// suggestsInteger reports whether an operand makes it likely that the other is an Integer too.
// Most literals do not: sums start at 0, and thresholds and factors are round.
func (f *frame) suggestsInteger(operator string, operand slot, isRight bool) bool {
	if operator == "%" {
		return operand.value.truthy().kinds.Within(types.Integer)
	}
	if v := operand.value; v.truthy().kinds != types.Integer || v.undecided() {
		return false
	}
	maker := f.maker(operand)
	literal, isLiteral := f.integerLiteral(operand)
	switch {
	case operator == "+" || operator == "-":
		return (isLiteral && isRight && (literal == 1 || literal == 2)) || measures[sites.MethodName(maker)]
	case operator == "==" || operator == "!=" || operator == "===":
		return !isLiteral || literal != 0
	case !orders[operator]:
		return false
	case isLiteral:
		return literal >= 0x7f && (bits.OnesCount64(uint64(literal)) == 1 || bits.OnesCount64(uint64(literal+1)) == 1)
	}
	return maker.Op != rite.GetConst && maker.Op != rite.GetMConst
}

// integerLiteral gives an operand that is written out, perhaps as a part of the running instruction.
func (f *frame) integerLiteral(operand slot) (int64, bool) {
	maker := f.maker(operand)
	if maker.Op == rite.LoadInt {
		return maker.Int, true
	}
	if isPartOfInstruction := operand.id == f.index && operand.origin == nil; isPartOfInstruction {
		return maker.Immediate()
	}
	return 0, false
}

// computedFrom stands for the results of arithmetic on a hole, until it is filled.
func (a *analysis) computedFrom(h *hole) *atom {
	h = cmp.Or(h.source, h)
	if h.computed == nil {
		h.computed = a.newAtom(nil)
		h.computed.hole = &hole{cell: h.cell, source: h}
	}
	return h.computed
}

// numberFor says which numbers a hole is expected to be, if it is a number.
func (a *analysis) numberFor(h *hole) types.Kind {
	evidence := []*hole{h}
	if h.computed != nil {
		evidence = append(evidence, h.computed.hole)
	}
	switch {
	case slices.ContainsFunc(evidence, a.needsInteger):
	case slices.ContainsFunc(evidence, (*hole).meetsFloat), slices.ContainsFunc(evidence, (*hole).isRounded):
		return numeric
	case !slices.ContainsFunc(evidence, func(h *hole) bool { return len(h.countedAt) > 0 }):
		return numeric
	}
	return types.Integer
}

// operandFor is numberFor, with String if the hole is only added to and ordered against values that may be Strings too.
func (a *analysis) operandFor(h *hole) types.Kind {
	kinds, others := a.numberFor(h), h.beside|h.equalTo
	suitsText := !h.isCalculatedWith && (others&numeric == 0 || others&types.String != 0)
	if kinds == numeric && suitsText && a.takesAll(a.kindClasses[types.String], a.tellingCalls(h.calls)) {
		kinds |= types.String
	}
	return kinds
}

func (a *analysis) needsInteger(h *hole) bool {
	return h.expected.kinds == types.Integer || a.coreResponders(a.tellingCalls(h.calls))&numeric == types.Integer
}

func (h *hole) meetsFloat() bool { return (h.beside|h.equalTo)&types.Float != 0 }

func (h *hole) isRounded() bool {
	return slices.ContainsFunc(h.calls, func(c *call) bool { return rounds[c.name] })
}

// weighNumber guesses a number. Callers pass Integers for Floats all the time, but seldom the other way round.
func (a *analysis) weighNumber(h *hole, example value) (value, confidence) {
	switch {
	case example.kinds == types.Float:
		return example, likely
	case h.meetsFloat():
		return example.join(value{kinds: numeric | a.operandFor(h)}), likely
	}
	return example.join(value{kinds: a.operandFor(h)}), plausible
}

// doubtLiterals allows for Floats where the library passes Integer literals to one of its constructors,
// as in ORIGIN = Point.new(0, 0). That says little of what its users pass.
func (a *analysis) doubtLiterals(c *call, callee *scope) {
	if !a.usesFloats || c.name != "initialize" {
		return
	}
	for _, p := range callee.params {
		isLiteral := (p.Kind == sigs.Required || p.Kind == sigs.Optional) && c.integerLiterals>>p.Index&1 != 0
		if isLiteral && p.cell.hole == nil && !p.cell.hint.Known() {
			a.dig(p.cell)
			if p.cell.hole != nil {
				p.cell.hole.onlyWidens = true
			}
		}
	}
}
