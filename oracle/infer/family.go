package infer

// A value lists only so many classes. Beyond that, a family stands for a class and all its descendants, so that
// the work does not grow with their number and the claim still names each.

import (
	"cmp"

	"github.com/mrbaot/mrbaot/oracle/sigs"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// family gives the atom for the instances of a class and of its descendants.
func (a *analysis) family(class *sigs.Class) *atom {
	if a.families[class] == nil {
		at := a.newAtom(class)
		at.isFamily = true
		a.families[class] = at
	}
	return a.families[class]
}

// topmostFamily gives the family of a class's topmost superclass in the code that is analysed, or nil if it has no relatives.
func (a *analysis) topmostFamily(class *sigs.Class) *atom {
	var top *sigs.Class
	for model := class.Model; model != nil && model.Name != "" && a.isAnalysed[model.Library]; model = model.Super {
		if ancestor := a.env.Of(model); !a.isBroad(ancestor) {
			top = ancestor
		}
	}
	if top == nil || class.Singleton || len(top.Family()) < 2 {
		return nil
	}
	return a.family(top)
}

// familyClaim is worked out once, and its list of classes is shared.
func (at *atom) familyClaim() types.Claim {
	if at.claim.Kinds == 0 {
		var refs []types.ClassRef
		for _, member := range at.class.Family() {
			refs = append(refs, member.ClassRef)
		}
		at.claim = types.ClaimOf(refs...)
	}
	return at.claim
}

// covers reports whether the atom is a family that has the other's class.
func (at *atom) covers(other *atom) bool {
	return at.isFamily && at != other && other.class != nil && other.class.IsA(at.class)
}

// relayKey names all the calls of one method on one family.
type relayKey struct {
	family    *atom
	name      string
	arguments int
	hasBlock  bool
}

// relay makes those calls once for them all.
type relay struct {
	arguments     []*cell
	block, result *cell
}

// callFamily makes a call on each class of a family.
func (a *analysis) callFamily(c *call, family *atom) {
	if c.splat || len(c.keywords) > 0 || c.blockName != "" {
		a.dig(c.site)
		return
	}
	key := relayKey{family: family, name: c.name, arguments: len(c.arguments), hasBlock: c.hasBlock()}
	r := cmp.Or(a.relays[key], &relay{block: &cell{}, result: &cell{}})
	if a.relays[key] == nil {
		a.relays[key] = r
		for range key.arguments {
			r.arguments = append(r.arguments, &cell{})
		}
		a.wake(&block{task: func() { a.runRelay(key, r) }})
	}
	for i, argument := range c.arguments {
		a.write(r.arguments[i], argument)
	}
	a.write(r.block, c.block)
	a.fetch(c.site, a.read(r.result))
}

func (a *analysis) runRelay(key relayKey, r *relay) {
	c := &call{site: r.result, name: key.name, receiver: key.family.value(), block: a.read(r.block), literal: noInstruction}
	for _, argument := range r.arguments {
		c.arguments = append(c.arguments, a.read(argument))
	}
	for _, class := range key.family.class.Family() {
		a.steps++
		if t := a.lookup(class, key.name); t.exists() {
			a.callTarget(c, class, a.instance(r.result, class), t)
		}
	}
}
