package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/intrinsics"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// dispatch follows the call for each class that its receiver is expected to have, if those are few.
// For any other class the method is found at run time.
func (l *lifter) dispatch(c *call, follow func()) {
	receiver := l.Current(c.receiver)
	if receiver.IsResolvable() {
		follow()
		return
	}
	classes, isWhole := l.ExpectedProofs(receiver)
	classes = l.withDifferingDescendants(classes)
	if l.isImplausible(receiver, classes, c) {
		classes = nil
	}
	isGuess := len(classes) == 0 || len(classes) > l.Policy.MostClasses(c.block != nil)
	if isGuess {
		classes, isWhole = l.guessProofs(c), false
	} else if receiver.Expected().Kinds == types.Nil {
		// Inference has seen nothing else there, which says little.
		guesses := slices.DeleteFunc(l.guessProofs(c), func(p proof) bool { return p.Kinds == types.Nil })
		classes, isGuess, isWhole = append(classes, guesses...), true, false
	}

	// That a value is called says little of its class.
	isWhole = isWhole && c.name != "call"

	var served []proof
	expectsOthers := isGuess && (l.hasOtherDefiner(c, classes) || l.ordersElements(c) || (c.block != nil && l.isInEnumerator()))
	for _, p := range classes {
		// Any object may be extended with a module, which the oracle does not see.
		if m := l.lookup(p, c); m != nil && m.Owner.IsModule && !isBundled(m) && l.extendsObjects {
			expectsOthers = true
		}
		if l.serves(p, c) {
			served = append(served, p)
		} else if l.lookup(p, c) != nil {
			isWhole, expectsOthers = false, true
		}
	}

	var rest func()
	switch {
	case len(served) == 0:
		rest = func() { l.sendAtRunTime(c, "") }
	case l.sendsVariableName(c) && l.Policy.CallsOutWhenDeclined():
		// It calls out for any class.
		rest = func() {
			if !l.sendToAny(c.asFallback()) {
				l.endPathAtCall(c.asFallback(), "")
			}
		}
	case expectsOthers:
		rest = func() { l.sendAtRunTime(c.asFallback(), "") }
	case isWhole || (isGuess && c.isArithmetic):
		// Nothing else is expected, so anything else fails a guard.
	case l.callsOutAnyway() && c.block == nil:
		rest = func() { l.sendAtRunTime(c.asFallback(), "") }
	default:
		rest = func() { l.endPathAtCall(c.asFallback(), "") }
	}
	l.Split(receiver, served, func(*value) { follow() }, rest)
}

func (l *lifter) sendsVariableName(c *call) bool {
	if !slices.Contains(sendingNames, c.name) || len(c.args) == 0 {
		return false
	}
	_, isConstant := l.Current(c.args[0]).ConstantSymbol()
	return !isConstant
}

// isImplausible reports whether the call would raise for each class that is claimed, so that the claim must be wrong.
func (l *lifter) isImplausible(receiver *value, claimed []proof, c *call) bool {
	answers := func(p proof) bool {
		mayHaveMore := l.ClassOf(p).Opaque && len(l.ClassOf(p).Members) == 0
		return mayHaveMore || (c.isArithmetic && l.serves(p, c)) || slices.ContainsFunc(l.mayBeFoundIn(p, c), c.fits)
	}
	return receiver.Expected().Kinds != types.Nil && !slices.ContainsFunc(claimed, answers)
}

// withDifferingDescendants puts before each class those of its descendants that would not pass for it.
func (l *lifter) withDifferingDescendants(classes []proof) (all []proof) {
	for _, p := range classes {
		for _, q := range append(l.differingDescendants(p.Class), p) {
			if !slices.Contains(all, q) {
				all = append(all, q)
			}
		}
	}
	return all
}

// hasOtherDefiner reports whether the program gives the method to a class that is not among those guessed.
func (l *lifter) hasOtherDefiner(c *call, guessed []proof) bool {
	if c.isArithmetic && slices.ContainsFunc(guessed, func(p proof) bool { return p.Kinds&abstract.Numeric != 0 }) {
		return false
	}
	return slices.ContainsFunc(l.Program.Definers(c.name), func(m *program.Method) bool {
		isExpected := (l.isOwn(m) && !l.isUnused(m)) || (!isBundled(m) && !slices.ContainsFunc(guessed, func(p proof) bool { return p.Class == nil }))
		mayBeHeld := callsHeldMethod(m) && len(l.heldNames()) > 0
		return mayBeHeld || (isExpected && !isBundled(m) && !slices.Contains(guessed, instancesOf(m.Owner)))
	})
}

// serves reports whether native code is likely to gain by knowing the receiver's class.
func (l *lifter) serves(p proof, c *call) bool {
	hasFastPath := p.Kinds&abstract.Numeric != 0 || (p.Kinds == types.String && c.name == "+")
	m := l.lookup(p, c)
	switch {
	case p.Kinds == types.Float && l.VM.NoFloat:
		return false
	case c.isArithmetic && hasFastPath:
		return true
	case m == nil:
		return false
	case m.Kind == program.CFunction:
		return m.Library.Bundled && (intrinsics.Serves(p.Kinds, c.name) || l.servesHeir(p, c.name))
	case m.Kind == program.Opaque:
		return l.VM.Handwritten[c.name] != nil || l.structOf(m) != nil || p.Kinds == types.Proc
	}
	return !l.avoids(m)
}
