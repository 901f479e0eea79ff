package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/intrinsics"
	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle/infer"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// guessProofs lists the classes that a receiver of unknown class is likely to be, from the method's name.
func (l *lifter) guessProofs(c *call) []proof {
	if l.Skipped.Has(policy.Guesses) {
		return nil
	}
	own, core := append(l.guessOwnClasses(c), l.guessYielder(c)...), l.guessCoreKinds(c)
	room := l.Policy.MostCoreGuesses(len(own))
	proofs := append(core[:min(len(core), room)], own...)
	if c.name == "new" && l.Policy.GuessesRubyOutsideLoops() {
		proofs = append(proofs, l.AnyClass())
	}
	return proofs
}

// guessOwnClasses lists the library's classes that have the method, if they are few. For a script, a gem's count too.
func (l *lifter) guessOwnClasses(c *call) (proofs []proof) {
	definers := l.Program.Definers(c.name)
	if c.isArithmetic && l.ordersElements(c) {
		definers = slices.Concat(definers, l.Program.Definers("<=>")) // Comparable gives them the rest
	}
	for _, m := range definers {
		isNamedClass := !m.Owner.IsModule && m.Owner.Name != "" && types.KindOf(m.Owner.Name) == types.Object
		isCompiledHere := l.isOwn(m) || (l.library.IsScript && m.Kind != program.CFunction && l.Policy.CompilesOthersTargets())
		if isCompiledHere && !m.Library.Bundled && isNamedClass && !l.isUnused(m) && c.fits(m) {
			proofs = append(proofs, abstract.Like(m.Owner))
		}
	}
	proofs = l.withDifferingDescendants(proofs)
	if len(proofs) >= l.Policy.MostClasses(c.block != nil) {
		return nil
	}
	return proofs
}

func (l *lifter) guessCoreKinds(c *call) (proofs []proof) {
	var served []proof
	for _, kind := range l.kindsByLikelihood(c) {
		if p := abstract.OfKinds(kind); kind&l.Current(c.receiver).Kinds != 0 && l.serves(p, c) {
			served = append(served, p)
		}
	}
	proofs = slices.DeleteFunc(slices.Clone(served), func(p proof) bool { return !l.isWorthAGuess(p, c) })
	definers := l.Program.Definers(c.name)
	switch {
	case len(served) == 1 && len(definers) == 1 && definers[0].Kind == program.Bytecode && l.Policy.GuessesRubyOutsideLoops():
		return served // no other class has the method, so its size is no reason for doubt
	case len(proofs) <= 1:
	case c.block != nil:
		return l.guessesForBlock(proofs, c.block)
	case !l.Policy.GuessesRubyOutsideLoops() && !l.isInLoop():
		return slices.DeleteFunc(proofs, func(p proof) bool {
			m := l.lookup(p, c)
			return m != nil && m.Kind != program.CFunction
		})
	}
	return proofs
}

func (l *lifter) kindsByLikelihood(c *call) []types.Kind {
	send := infer.Send{Name: c.name, IsArithmetic: c.isArithmetic}
	if len(c.args) > 0 {
		send.FirstArgument = l.Current(c.args[0]).Expected().Kinds
	}
	kinds := send.LikelyReceivers()
	// The core's Ruby has no claims, and in a method of String, + and * are as likely to be String's.
	isInCoreString := l.frame().method.Library.Bundled && l.self().Kinds == types.String
	if (c.name == "+" || c.name == "*") && isInCoreString && !slices.Contains(kinds, types.String) {
		kinds = append(kinds, types.String)
	}
	if c.isArithmetic && l.ordersElements(c) && !slices.Contains(kinds, types.String) {
		kinds = append(kinds, types.String)
	}
	if m := l.frame().method; c.name == "[]" && isBundled(m) && m.Owner.Name == "Proc" {
		return []types.Kind{types.Proc}
	}
	// Inference is blind in a block that other code calls, so + may as well join there.
	isBlindSum := c.name == "+" && c.isArithmetic && l.root().isBlock && !l.Current(c.args[0]).Expected().Known()
	if isBlindSum && l.Policy.GuessesJoins() {
		kinds = []types.Kind{types.Integer, types.Float, types.String, types.Array}
	}
	return kinds
}

var orderings = []string{"<", "<=", ">", ">=", "<=>"}

// ordersElements reports whether one of Enumerable's methods, such as min_by, compares values of any class here.
func (l *lifter) ordersElements(c *call) bool {
	m := l.frame().method
	if !isBundled(m) || m.Owner.Name != "Enumerable" || !slices.Contains(orderings, c.name) {
		return false
	}
	isBesideNumber := len(c.args) == 1 && l.Current(c.args[0]).Kinds.Within(abstract.Numeric)
	return !isBesideNumber && l.Policy.OrdersAnyElements()
}

// isWorthAGuess keeps large or rare methods of the core out of sites that may never see their class.
func (l *lifter) isWorthAGuess(p proof, c *call) bool {
	m := l.lookup(p, c)
	switch {
	case c.isArithmetic, p.Kinds == types.Proc:
		return true
	case c.name == "<=>" && p.Kinds == types.Array && isBundled(l.frame().method):
		return l.Policy.GuessesRubyOutsideLoops() // the core's sort_by sorts pairs
	case intrinsics.IsRare(p.Kinds, c.name):
		return false
	case m.Kind == program.CFunction:
		return m.Owner.Name != "Kernel" || c.name == "dup"
	case c.block != nil:
		return true
	}
	isSmall := m.Body != nil && len(m.Body.Insns) <= policy.SmallBody
	return isSmall && l.Find(l.AnyObject(), c.name) == nil
}

// guessesForBlock keeps fewer guesses, since each is a copy of the block, and of the guesses in it.
func (l *lifter) guessesForBlock(proofs []proof, block *value) []proof {
	proofs = slices.DeleteFunc(proofs, func(p proof) bool { return p.Kinds == types.Range || p.Kinds == types.Float })
	if block.Shape != abstract.Closure {
		return proofs
	}
	isCostly := len(block.Body.Children) > 0 || len(block.Body.Insns) > policy.SmallBody || l.frame().isBlock
	if isCostly {
		return proofs[:min(len(proofs), 1)]
	}
	return proofs
}
