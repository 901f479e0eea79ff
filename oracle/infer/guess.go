package infer

import (
	"cmp"
	"iter"
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle/rbs"
	"github.com/mrbaot/mrbaot/oracle/sigs"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// guessable is the core classes that a value may be taken for because of the methods called on it.
const guessable = numeric | types.Symbol | types.String | types.Array | types.Hash | types.Range

// maxResponders is how many of the library's classes a value may be taken for. They may agree on their results.
const maxResponders = 12

var (
	iterates   = setOf("each map collect select reject any? all? find count sort_by min_by max_by sum")
	onlyCounts = setOf("size length empty? include? count clear")
)

// weigh guesses what a hole is.
func (a *analysis) weigh(h *hole) (value, confidence) {
	if hint := h.cell.hint; hint.Known() {
		if v := a.fromClaim(h.cell, hint); a.canServe(v, a.tellingCalls(h.calls)) {
			return v.with(hinted), certain
		}
	}
	if h.duckTyped || len(h.tested) >= types.FewClasses {
		return value{}, clueless
	}
	guess, sure := a.weighUses(h)
	for _, class := range h.tested {
		guess = guess.join(a.kindOf(h.cell, class))
	}
	if (h.testedTruth && guess.kinds&types.Falsy == 0) || h.cell.fallback.kinds&types.Nil != 0 {
		guess.kinds |= types.Nil
	}
	return guess.with(guessed), sure
}

// canServe reports whether each call suits one of v's classes. Spinel types the parameters of methods that nothing
// calls, too, and often with a class that the code would raise for.
func (a *analysis) canServe(v value, calls []*call) bool {
	return v.flags&anything != 0 || !slices.ContainsFunc(calls, func(c *call) bool {
		isServed := false
		a.members(v, func(class *sigs.Class, _ value) { isServed = isServed || a.takes(class, c) })
		return !isServed
	})
}

func (a *analysis) weighUses(h *hole) (value, confidence) {
	if h.expected.substantial() {
		return h.expected, certain
	}
	calls := a.tellingCalls(h.calls)
	// What the library itself puts there is the best example of what others will.
	seen := h.cell.fallback.join(h.cell.value).known().truthy()
	families := value{atoms: seen.atoms}.keepAtoms(func(at *atom) bool { return at.isFamily })
	example := a.fromClaim(h.cell, seen.keepAtoms(func(at *atom) bool { return !at.isFamily }).claim()).join(families)
	if example.kinds&types.True != 0 {
		example.kinds |= types.False
	}
	if len(calls) == 0 {
		return a.weighOperand(h, example)
	}
	core, own := a.coreResponders(calls), a.ownResponders(h.cell, calls)
	// The result of an operator is mostly of its receiver's class: (a - b).length rules out numbers.
	if later := a.callsOnResults(h); len(later) > 0 && a.coreResponders(later)&numeric == 0 {
		if own.substantial() && len(own.atoms) <= maxResponders && a.allRespond(own, later) {
			return own, likely
		}
		core = cmp.Or(core&a.coreResponders(later), core)
	}
	switch {
	case len(own.atoms) > maxResponders:
		return value{}, clueless
	case core == 0 && own.substantial() && !a.othersRespond(calls):
		return own, certain
	case core.Single() && !own.substantial():
		return a.instance(h.cell, a.kindClasses[core]), certain
	case core&numeric == numeric && (h.beside|h.equalTo)&numeric != 0:
		return a.weighNumber(h, example)
	case example.substantial() && a.allRespond(example, calls):
		return example, likely
	case core == 0 && !slices.ContainsFunc(calls, func(c *call) bool { return c.name != "call" }):
		return a.instance(h.cell, a.kindClasses[types.Proc]), plausible
	}
	kinds, sure := a.preferred(h, core, calls)
	guess := a.fromClaim(h.cell, types.Claim{Kinds: kinds})
	if kinds&numeric == 0 {
		guess = guess.join(own)
	}
	return guess, sure
}

// tellingCalls leaves out the methods that every object has.
func (a *analysis) tellingCalls(calls []*call) []*call {
	return slices.DeleteFunc(slices.Clone(calls), func(c *call) bool {
		onObject := a.lookup(a.env.Class("Object"), c.name)
		return onObject.signature != nil || (onObject.exists() && !a.isCoreName(c.name) && !a.isOwnName(c.name)) || c.name == "<=>"
	})
}

// callsOnResults lists the telling calls on the results of a hole's own operators.
func (a *analysis) callsOnResults(h *hole) []*call {
	if h.computed == nil || !slices.ContainsFunc(h.calls, func(c *call) bool { return computes[c.name] }) {
		return nil
	}
	return a.tellingCalls(h.computed.hole.calls)
}

// weighOperand guesses a value on which no telling method is called.
func (a *analysis) weighOperand(h *hole, example value) (value, confidence) {
	compared := h.equalTo &^ types.Nil
	switch {
	case h.beside&numeric != 0:
		return a.weighNumber(h, example)
	case h.cell.fallback.substantial():
		return example, likely
	case h.destructured:
		return a.instance(h.cell, a.kindClasses[types.Array]), likely
	case len(h.tested) > 0 && !slices.Equal(h.tested, []*sigs.Class{a.kindClasses[types.Nil]}):
	case compared.Single() || compared == numeric:
		if compared == types.Integer {
			compared = a.numberFor(h)
		}
		return example.join(value{kinds: compared}), plausible
	case h.isOperand:
		return example.join(value{kinds: a.operandFor(h)}), possible
	}
	return value{}, clueless
}

// preferred picks among the core classes that have all the methods called, by what code usually means.
func (a *analysis) preferred(h *hole, core types.Kind, calls []*call) (types.Kind, confidence) {
	some := func(suits func(*call) bool) bool { return slices.ContainsFunc(calls, suits) }
	indexes := func(c *call) bool { return Send{Name: c.name}.isIndexing() && len(c.arguments) > 0 }
	looksUpName := func(c *call) bool {
		return indexes(c) && Send{Name: c.name, FirstArgument: c.arguments[0].kinds & types.String}.isLookupByName()
	}
	switch {
	case core.Single() || core == types.String|types.Symbol:
		return core, likely
	case core&types.String != 0 && (h.equalTo|h.beside)&types.String != 0,
		core&types.String != 0 && some(func(c *call) bool {
			return indexes(c) && c.arguments[0].kinds&types.String == 0 && c.site.endsUpAsChar()
		}):
		return types.String, likely
	case core&types.Hash != 0 && some(looksUpName):
		return types.Hash, likely
	case core&types.Integer != 0 && some(func(c *call) bool { return c.name == "<<" && c.literal.Int > 0 && c.literal.Int%4 == 0 }):
		return types.Integer, plausible
	case core&numeric != 0 && (core == numeric || some(func(c *call) bool { return arithmetic[c.name] && c.name != "+" })):
		return max(core&a.operandFor(h), core&types.Integer), possible
	case core&types.Array == 0 || !some(func(c *call) bool { return !onlyCounts[c.name] && c.name != "+" && c.name != "<<" }):
		return 0, clueless
	case core&types.String != 0 && some(func(c *call) bool { return indexes(c) && c.site.comparedWithElement }):
		return types.String | types.Array, likely
	case core&types.Hash != 0 && some(takesPairs):
		return types.Array | types.Hash, likely
	case core&types.Hash != 0 && !some(func(c *call) bool { return !indexes(c) || c.arguments[0].kinds&types.Integer != 0 }):
		return types.Array | types.Hash, possible
	}
	return types.Array, likely
}

func takesPairs(c *call) bool {
	return iterates[c.name] && slices.ContainsFunc(c.block.atoms, func(at *atom) bool { return at.closure != nil && at.closure.shape.Required == 2 })
}

// coreResponders lists the core classes that take every call.
func (a *analysis) coreResponders(calls []*call) (kinds types.Kind) {
	for _, kind := range guessable.Each() {
		if a.takesAll(a.kindClasses[kind], calls) {
			kinds |= kind
		}
	}
	return kinds
}

func (a *analysis) takesAll(class *sigs.Class, calls []*call) bool {
	return !slices.ContainsFunc(calls, func(c *call) bool { return !a.takes(class, c) })
}

// takes reports whether a class has a method for a call, and one that suits its arguments as far as is known.
func (a *analysis) takes(class *sigs.Class, c *call) bool {
	t := a.lookup(class, c.name)
	switch {
	case a.isOwn(t):
		return t.method.Kind != program.Bytecode || c.splat || len(c.keywords) > 0 || a.methods[t.method.Body].shape.Accepts(len(c.arguments))
	case t.signature == nil && types.KindOf(class.Name) != types.Object && a.isCoreName(c.name):
		return false // some VMs have Float#&, but no one means it
	case t.signature == nil || t.signature.Origin != sigs.Core:
		return t.exists()
	case t.signature.Owner.Name == "Comparable" && len(c.arguments) == 1 && c.arguments[0].kinds&numeric != 0:
		return class.IsA(a.env.Class("Numeric"))
	}
	return slices.ContainsFunc(c.overloadsIn(t.signature), func(f *rbs.Function) bool { return a.fitOf(c, f) != misfit })
}

func (a *analysis) allRespond(v value, calls []*call) bool {
	all := true
	a.members(v, func(class *sigs.Class, _ value) {
		all = all && a.takesAll(class, calls)
	})
	return all
}

// responders yields the classes that take every call, and have one of the methods from a library that passes a test.
// A class may come more than once.
func (a *analysis) responders(calls []*call, from func(*program.Library) bool) iter.Seq[*sigs.Class] {
	rarest := slices.MinFunc(calls, func(x, y *call) int {
		return len(a.env.Program.Definers(x.name)) - len(a.env.Program.Definers(y.name))
	})
	return func(yield func(*sigs.Class) bool) {
		for _, m := range a.env.Program.Definers(rarest.name) {
			if !from(m.Library) || a.isBroad(a.env.Of(m.Owner)) {
				continue
			}
			for _, class := range a.env.Of(m.Owner).Family() {
				if a.takesAll(class, calls) && !yield(class) {
					return
				}
			}
		}
	}
}

// ownResponders is the instances of the library's classes that take every call. Of more than maxResponders it gives
// their family or, if they have none, just that many. Classes themselves are seldom passed around.
func (a *analysis) ownResponders(anchor *cell, calls []*call) (instances value) {
	for class := range a.responders(calls, func(l *program.Library) bool { return a.isAnalysed[l] }) {
		if !class.Singleton && types.KindOf(class.Name) == types.Object {
			instances = instances.join(a.instance(anchor, class))
		}
		if len(instances.atoms) > maxResponders {
			return commonFamily(instances)
		}
	}
	return instances
}

// commonFamily gives the family that all the instances belong to, if there is one, and otherwise the instances.
func commonFamily(instances value) value {
	family := instances.atoms[0].family
	if family == nil || slices.ContainsFunc(instances.atoms, func(at *atom) bool { return at.family != family }) {
		return instances
	}
	return family.value()
}

func (a *analysis) othersRespond(calls []*call) bool {
	for class := range a.responders(calls, func(l *program.Library) bool { return !a.isAnalysed[l] }) {
		if !class.Singleton && !a.isAnalysed[class.Model.Library] {
			return true
		}
	}
	return false
}
