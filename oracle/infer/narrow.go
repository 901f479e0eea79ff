package infer

import (
	"slices"
	"unicode/utf8"

	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/sigs"
	"github.com/mrbaot/mrbaot/oracle/sites"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// test says that a register is truthy exactly when the value with an id is of a class or, with no class, is truthy.
type test struct {
	valid, negated bool
	subject        int
	class          *sigs.Class
	variable       uint64 // the subject's bit in state.present
}

// pendingTest is a test of a value from a cell. Code tests for what it expects, so the cell should admit that,
// but only what it still lacks once everything else has arrived.
type pendingTest struct {
	origin *cell
	class  *sigs.Class // nil for a test of truth
}

func (f *frame) testOf(subject slot, class *sigs.Class) test {
	if f.scope.tests == nil {
		f.scope.tests = map[int]*pendingTest{}
	}
	pending := f.scope.tests[f.index]
	if pending == nil {
		pending = &pendingTest{}
		f.scope.tests[f.index], f.tests = pending, append(f.tests, pending)
	}
	*pending = pendingTest{subject.origin, class}
	isForNil := class == nil || class == f.kindClasses[types.Nil]
	if from := subject.origin; from != nil {
		from.isTested, from.isTestedForNil = from.isTested || !isForNil, from.isTestedForNil || isForNil
	}
	// A nil that comes from elsewhere is reason enough to test for one.
	if !isForNil || subject.value.known().falsy().kinds == 0 {
		subject.value.openHoles(func(h *hole) { h.noteTest(class) })
	}
	return test{valid: true, subject: subject.id, class: class, variable: f.scope.bitFor(f.maker(subject))}
}

func (f *frame) classTest(subject slot, class value) test {
	if tested := soleClassObject(class); tested != nil {
		return f.testOf(subject, tested)
	}
	return test{}
}

// testOfCall says what the result of a call shows about its receiver or argument.
func (f *frame) testOfCall(name string, receiver slot, arguments []slot) (outcome test) {
	nilClass := f.kindClasses[types.Nil]
	switch {
	case len(arguments) > 0 && name == "respond_to?":
		receiver.value.openHoles(func(h *hole) { h.duckTyped = true })
	case len(arguments) == 0 && name == "ord" && receiver.origin != nil:
		receiver.origin.usedAsChar = true
	case len(arguments) == 0 && name == "nil?":
		return f.testOf(receiver, nilClass)
	case len(arguments) == 0 && name == "!":
		outcome = receiver.test
		if !outcome.valid {
			outcome = f.testOf(receiver, nil)
		}
		outcome.negated = !outcome.negated
	case len(arguments) != 1:
	case name == "is_a?" || name == "kind_of?" || name == "instance_of?":
		return f.classTest(receiver, arguments[0].value)
	case name == "===" && soleClassObject(receiver.value) != nil:
		return f.classTest(arguments[0], receiver.value)
	case name == "==" || name == "!=" || name == "===":
		for _, pair := range [2][2]slot{{receiver, arguments[0]}, {arguments[0], receiver}} {
			f.noteEquality(pair[0], pair[1])
			if f.maker(pair[1]).Op == rite.LoadNil {
				outcome = f.testOf(pair[0], nilClass)
				outcome.negated = name == "!="
			}
		}
	}
	return outcome
}

func (f *frame) noteEquality(subject, other slot) {
	kinds := other.value.join(f.contents(other.value, "Range", 0)).kinds
	isElement := sites.MethodName(f.maker(other)) == "[]"
	// A guess of what two sequences hold is no evidence for itself.
	if !isElement || other.value.flags&guessed == 0 {
		subject.value.openHoles(func(h *hole) { h.equalTo |= kinds })
	}
	if c := subject.origin; c != nil {
		c.keepsNil = true
		c.comparedWithElement = c.comparedWithElement || isElement
		if literal := f.maker(other); literal.Op == rite.String {
			c.usedAsChar = c.usedAsChar || utf8.RuneCountInString(f.scope.irep.Pool[literal.B].Text) == 1
		}
	}
}

// noteNilUse says whether a call would cope with a rare nil: not on a variable that it is sent to,
// but perhaps in a fresh result that it hands to one of the library's own methods.
func (f *frame) noteNilUse(name string, receiver slot, arguments []slot) {
	if from := receiver.origin; from != nil && from.backing != nil && !f.lookup(f.kindClasses[types.Nil], name).exists() {
		from.rejectsNil = true
	}
	for _, argument := range arguments {
		if argument.value.flags&rareNil != 0 && argument.origin != nil && argument.origin.backing == nil && !f.isCoreName(name) {
			argument.origin.keepsNil = argument.origin.keepsNil || f.maker(argument) != noInstruction
		}
	}
}

func (f *frame) branch(in *rite.Insn) {
	condition := f.registers[in.A]
	var own test
	if in.Op == rite.JmpNil {
		own = f.testOf(condition, f.kindClasses[types.Nil])
	} else {
		own = f.testOf(condition, nil)
	}
	for _, taken := range [2]bool{false, true} {
		next, holds := f.index+1, taken != (in.Op == rite.JmpNot)
		if taken {
			next = f.scope.irep.Index(in.Target)
		}
		narrowed := f.leaving.copyOf(f.state)
		f.assume(&narrowed, own, holds)
		if in.Op != rite.JmpNil {
			f.assume(&narrowed, condition.test, holds)
			next = f.thread(next, in.A, holds)
		}
		f.flow(narrowed, next)
	}
}

// thread skips the jumps that test a register again, as after "a && b". Merging there would lose what the first showed.
func (f *frame) thread(index, register int, truthy bool) int {
	irep := f.scope.irep
	for {
		in := &irep.Insns[index]
		if (in.Op != rite.JmpIf && in.Op != rite.JmpNot) || in.A != register || in.Target <= in.PC {
			return index
		}
		index++
		if truthy == (in.Op == rite.JmpIf) {
			index = irep.Index(in.Target)
		}
	}
}

// assume narrows every copy of a test's subject.
func (f *frame) assume(s *state, t test, outcome bool) {
	if !t.valid {
		return
	}
	holds := outcome != t.negated
	if holds != (t.class == f.kindClasses[types.Nil]) {
		s.present |= t.variable
	}
	for i := range s.registers {
		if register := &s.registers[i]; register.id == t.subject && i > 0 {
			register.value = f.narrow(register.value, t.class, holds)
		}
	}
}

func (f *frame) narrow(v value, class *sigs.Class, holds bool) value {
	switch {
	case class == nil && holds:
		return v.truthy()
	case class == nil:
		return v.falsy()
	case holds && class == f.kindClasses[types.Nil]:
		return null
	}
	kept := v.keepAtoms(func(at *atom) bool {
		return (at.hole == nil && at.class.IsA(class) == holds) || (at.hole != nil && !holds)
	})
	for _, kind := range v.kinds.Each() {
		if f.kindClasses[kind].IsA(class) != holds {
			kept.kinds &^= kind
		}
	}
	if f.kindClasses[types.Nil].IsA(class) != holds {
		kept.flags &^= rareNil
	}
	mayBeInFamily := slices.ContainsFunc(v.atoms, func(at *atom) bool { return at.isFamily && !at.class.IsA(class) })
	if holds && (v.undecided() || mayBeInFamily) {
		return kept.known().join(f.kindOf(f.helper(part{anchor: f.here(), role: "tested"}), class))
	}
	return kept
}

// admitTested adds to cells the classes that the code tests them for, and reports whether any was new.
func (a *analysis) admitTested() (changed bool) {
	for _, t := range a.tests {
		if t.origin != nil {
			changed = a.admit(t.origin, t.class) || changed
		}
	}
	return changed
}

func (a *analysis) admit(c *cell, class *sigs.Class) bool {
	v := c.value
	if v.undecided() || !v.substantial() {
		return false
	}
	missing := null
	if class == nil && v.kinds&types.Falsy != 0 {
		return false
	} else if class != nil {
		found := false
		a.members(v, func(member *sigs.Class, one value) {
			found = found || member.IsA(class) || (one.isFamily() && class.IsA(member))
		})
		missing = a.kindOf(c, class)
		if found {
			return false
		}
	}
	if v.includes(missing) {
		return false
	}
	a.add(c, missing)
	for _, variable := range c.backing {
		// A rare nil explains the test, and says nothing about other readings of the variable.
		if v.flags&rareNil == 0 {
			a.admit(variable, class)
		}
	}
	return true
}
