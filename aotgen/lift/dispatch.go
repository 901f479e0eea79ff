package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/intrinsics"
	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// dispatch follows the call for each class that its receiver is expected to have.
func (l *lifter) dispatch(c *call, follow func()) {
	receiver := l.Current(c.receiver)
	if receiver.IsResolvable() {
		follow()
		return
	}
	classes, isWhole := l.ExpectedProofs(receiver)
	isGuess := len(classes) == 0 || len(classes) > policy.MostAlternatives+1
	if isGuess {
		classes = l.guessProofs(c)
	} else if receiver.Expected().Kinds == types.Nil {
		// Inference has seen nothing else there, which says little.
		guesses := slices.DeleteFunc(l.guessProofs(c), func(p proof) bool { return p.Kinds == types.Nil })
		classes, isGuess, isWhole = append(classes, guesses...), true, false
	}

	var served []proof
	for _, p := range classes {
		if l.serves(p, c) {
			served = append(served, p)
		} else if l.lookup(p, c) != nil {
			isWhole = false
		}
	}
	// Where nothing else is expected, anything else fails a guard.
	expectsNothingElse := isWhole || (isGuess && c.isArithmetic)
	var rest func()
	if len(served) == 0 || !expectsNothingElse {
		rest = func() { l.endPathAtCall(c, "") }
	}
	l.Split(receiver, served, func(*value) { follow() }, rest)
}

// serves reports whether native code is likely to have a way to make the call.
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
		return m.Library.Bundled && intrinsics.Serves(p.Kinds, c.name)
	case m.Kind == program.Opaque:
		return l.VM.Handwritten[c.name] != nil || l.structOf(m) != nil
	}
	return !l.avoided[m]
}
