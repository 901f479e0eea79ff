package lift

import (
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// mostAlternatives limits the classes that one call site tests for.
const mostAlternatives = 4

// expectedProofs lists what a value is claimed to be, and says whether the list is all of the claim.
func (l *lifter) expectedProofs(v *value) (proofs []proof, isWhole bool) {
	expected := v.expected()
	if !expected.Known() {
		return nil, false
	}
	isWhole = true
	for _, kind := range (expected.Kinds &^ types.Nil &^ types.Object).Each() {
		proofs = append(proofs, proof{kinds: kind})
	}
	for _, ref := range expected.Classes {
		switch class := l.Program.Class(ref.Name); {
		case class == nil:
			isWhole = false
		case ref.Singleton:
			proofs = append(proofs, proof{kinds: types.Object, class: class.Singleton()})
		case types.KindOf(class.Name) == types.Object:
			proofs = append(proofs, proof{kinds: types.Object, class: class})
		}
	}
	if expected.Kinds&types.Object != 0 && len(expected.Classes) == 0 {
		return nil, false
	}
	if expected.Kinds&types.Nil != 0 {
		proofs = append(proofs, proof{kinds: types.Nil})
	}
	return proofs, isWhole
}

// guessProofs lists the classes that a receiver of unknown class is likely to be, from the method's name.
func (l *lifter) guessProofs(c *call) (proofs []proof) {
	kinds := []types.Kind{types.Integer, types.Float, types.String, types.Array, types.Hash, types.Symbol, types.Range}
	if strings.HasPrefix(c.name, "to_") {
		kinds = []types.Kind{types.String, types.Integer, types.Symbol, types.Float, types.Nil, types.Array, types.Hash}
	}
	if c.isOperator {
		kinds = kinds[:2]
		if expected := l.now(c.args[0]).expected().Kinds; expected == types.String {
			kinds = []types.Kind{expected}
		}
	}
	if (c.name == "[]" || c.name == "[]=") && len(c.args) > 0 && l.now(c.args[0]).expected().Kinds.Within(types.Symbol|types.String) {
		kinds = []types.Kind{types.Hash}
	}
	for _, m := range l.Program.Definers(c.name) {
		if m.Library == l.Library && !m.Library.Bundled && !m.Owner.IsModule && m.Owner.Name != "" && types.KindOf(m.Owner.Name) == types.Object {
			proofs = append(proofs, proof{kinds: types.Object, class: m.Owner})
		}
	}
	if len(proofs) >= mostAlternatives {
		proofs = nil
	}
	var core []proof
	for _, kind := range kinds {
		if p := (proof{kinds: kind}); kind&l.now(c.receiver).kinds != 0 && l.serves(p, c) && (c.isOperator || l.isWorthAGuess(l.lookup(p, c), c) && !isRare(kind, c.name)) {
			core = append(core, p)
		}
	}
	if l.VM.Bits32 && len(core) > 1 && !l.isInLoop() {
		core = slices.DeleteFunc(core, func(p proof) bool {
			return l.lookup(p, c) != nil && l.lookup(p, c).Kind != program.CFunction && c.block == nil
		}) // inlining a guess takes flash
	}
	if c.block != nil && len(core) > 1 {
		core = slices.DeleteFunc(core, func(p proof) bool { return p.kinds == types.Range || p.kinds == types.Float })
		// Each guess is a copy of the block, and of the guesses in it.
		if c.block.shape == closure && (len(c.block.body.Children) > 0 || len(c.block.body.Insns) > smallBody || l.frame().isBlock) {
			core = core[:min(len(core), 1)]
		}
	}
	room := mostAlternatives + 1
	if l.VM.Bits32 {
		room = max(mostAlternatives-len(proofs), 2)
	}
	return append(core[:min(len(core), room)], proofs...)
}

// isWorthAGuess keeps large methods of the core out of sites that may never see their class.
func (l *lifter) isWorthAGuess(m *program.Method, c *call) bool {
	if m.Kind == program.CFunction {
		return m.Owner.Name != "Kernel" || c.name == "dup"
	}
	return c.block != nil || m.Body != nil && len(m.Body.Insns) <= smallBody && l.Program.Class("Object").Lookup(c.name) == nil
}

// serves reports whether native code is likely to have a way to make the call.
func (l *lifter) serves(p proof, c *call) bool {
	if p.kinds == types.Float && l.VM.NoFloat {
		return false
	}
	m := l.lookup(p, c)
	switch {
	case c.isOperator && (p.kinds&numeric != 0 || p.kinds == types.String && c.name == "+"):
		return true
	case m == nil:
		return false
	case m.Kind == program.CFunction:
		return m.Library.Bundled && (intrinsics[intrinsicKey{p.kinds, c.name}] != nil || intrinsics[intrinsicKey{0, c.name}] != nil ||
			slices.ContainsFunc(guards.Named(c.name), func(row *guards.Primitive) bool { return row.Receiver == p.kinds || row.Receiver == 0 }))
	case m.Kind == program.Opaque:
		return l.VM.Handwritten[c.name] != nil || l.structOf(m) != nil
	}
	return !l.Avoided[m]
}

// dispatch follows the call for each class that its receiver is expected to have.
func (l *lifter) dispatch(c *call, follow func()) {
	receiver := l.now(c.receiver)
	if receiver.resolvable() {
		follow()
		return
	}
	proofs, isWhole := l.expectedProofs(receiver)
	isGuess := len(proofs) == 0 || len(proofs) > mostAlternatives+1
	if isGuess {
		proofs = l.guessProofs(c)
	} else if receiver.expected().Kinds == types.Nil {
		// Inference has seen nothing else there, which says little.
		proofs = append(proofs, slices.DeleteFunc(l.guessProofs(c), func(p proof) bool { return p.kinds == types.Nil })...)
		isGuess, isWhole = true, false
	}
	proofs = slices.DeleteFunc(proofs, func(p proof) bool {
		served := l.serves(p, c)
		isWhole = isWhole && (served || l.lookup(p, c) == nil)
		return !served
	})
	var rest func()
	if len(proofs) == 0 || !isWhole && !(isGuess && c.isOperator) {
		rest = func() { l.leave(report.CallsVM, l.describe(c)) }
	}
	l.split(receiver, proofs, func(*value) { follow() }, rest)
}
