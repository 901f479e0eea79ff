package infer

// One cell for each parameter and variable mixes up the users of a container class or a shared method: what any of
// them puts in comes out for all. So where a first analysis has found such a mixture, a second one keeps them apart.
//
//   - Each place that makes an object of a split class makes an individual, with variables of its own and its own copy
//     of each method. This is object sensitivity.
//   - Each call of a split method has its own copy of it. This is call-site sensitivity.
//
// A site's claim is the union over its copies. When the budget is spent, the rest share one scope, as at first.

import (
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/sigs"
	"github.com/mrbaot/mrbaot/oracle/types"
)

const (
	maxCopyDepth = 4   // of copies that are made for calls in copies
	maxSplitSize = 120 // instructions in a method that is copied for each call
)

// splits is what a second analysis keeps apart.
type splits struct {
	classes map[*sigs.Class]bool
	methods map[*rite.Irep]bool
	// called holds the methods that the code calls. Their shared scope waits for a call that no copy serves,
	// or it would guess at parameters that only the copies are given.
	called map[*rite.Irep]bool
	budget int // instructions that may still be copied
}

// individual is the objects of a split class that one place makes.
type individual struct {
	anyInstance *atom
	variables   map[string]*cell
	depth       int
}

// copyKey names a copy of a method: for an individual, or else for a call.
type copyKey struct {
	body     *rite.Irep
	receiver *individual
	call     *cell
}

// callers notes whether something is used from more than one place.
type callers struct {
	first      *cell
	areSeveral bool
}

func (c *callers) add(site *cell) {
	c.areSeveral = c.areSeveral || (c.first != nil && c.first != site)
	c.first = site
}

// findSplits reads a finished analysis. It gives nil if nothing is worth keeping apart.
func (a *analysis) findSplits() *splits {
	const copiesOfAll, spare = 3, 4000
	found := &splits{classes: map[*sigs.Class]bool{}, methods: map[*rite.Irep]bool{}, called: map[*rite.Irep]bool{}, budget: spare}
	isWorthIt := false
	for key, variable := range a.variables {
		if a.makers[key.class] != nil && holdsMixture(variable.value, 0) {
			found.classes[key.class] = true
		}
	}
	a.addOwners(found.classes)
	for class := range found.classes {
		isWorthIt = isWorthIt || a.makers[class].areSeveral
	}
	for body, s := range a.methods {
		found.called[body] = s.callers.first != nil
		if !s.isAwake {
			continue
		}
		size := sizeOf(body)
		found.budget += copiesOfAll * size
		if s.callers.areSeveral && size <= maxSplitSize && s.mixesCallers(found.classes) {
			found.methods[body] = true
			isWorthIt = true
		}
	}
	if !isWorthIt {
		return nil
	}
	return found
}

// addOwners adds the classes that wrap a split one. Two of their objects would otherwise share one individual.
func (a *analysis) addOwners(split map[*sigs.Class]bool) {
	for range maxCopyDepth - 1 {
		var owners []*sigs.Class
		for key, variable := range a.variables {
			isSplit := func(at *atom) bool { return split[at.class] }
			if a.makers[key.class] != nil && slices.ContainsFunc(variable.value.atoms, isSplit) {
				owners = append(owners, key.class)
			}
		}
		for _, owner := range owners {
			split[owner] = true
		}
	}
}

func sizeOf(body *rite.Irep) (instructions int) {
	body.Walk(func(irep *rite.Irep) { instructions += len(irep.Insns) })
	return instructions
}

// mixesCallers reports whether what one caller gives the method, or its result, could come back to another.
func (s *scope) mixesCallers(splitClasses map[*sigs.Class]bool) bool {
	blocks := 0
	for _, at := range s.block.value.atoms {
		if at.closure != nil {
			blocks++
		}
	}
	if blocks > 1 || holdsMixture(s.result.value, 0) {
		return true
	}
	for _, at := range s.result.value.atoms {
		if splitClasses[at.class] {
			return true // a factory
		}
	}
	for _, p := range s.params {
		if holdsMixture(p.cell.value, 0) {
			return true
		}
	}
	return false
}

// holdsMixture reports whether a value, or the elements of a collection in it, may be of unlike classes or be several blocks.
// Nil, true and false do not count, and all numbers are alike.
func holdsMixture(v value, depth int) bool {
	sorts := len((v.kinds & (types.String | types.Symbol)).Each())
	if v.kinds&numeric != 0 {
		sorts++
	}
	classes := map[*sigs.Class]bool{}
	for _, at := range v.atoms {
		switch {
		case at.hole != nil, at.signature != nil:
		case at.isFamily:
			return true
		case at.closure != nil:
			sorts++
		default:
			classes[at.class] = true
		}
	}
	if sorts+len(classes) > 1 {
		return true
	}
	for _, at := range v.atoms {
		if at.collection == nil || depth == maxDepth {
			continue
		}
		isRecord := len(at.collection.slots) > 0 || at.collection.fields != nil
		for _, param := range at.collection.params {
			elements := param.out
			if isRecord {
				elements = param.in // its positions and keys are apart already
			}
			if holdsMixture(elements.value, depth+1) {
				return true
			}
		}
	}
	return false
}

// newObject gives what a call of new makes.
func (a *analysis) newObject(c *call, class *sigs.Class) value {
	anyInstance := a.instance(c.site, class)
	if len(anyInstance.atoms) == 0 || anyInstance.atoms[0] != a.instances[class] {
		return anyInstance // a core kind
	}
	if a.makers[class] == nil {
		a.makers[class] = &callers{}
	}
	a.makers[class].add(c.site)

	key := part{anchor: c.site, role: "new " + class.Name}
	if at := a.made[key]; at != nil {
		return at.value()
	}
	if !a.splits.classes[class] || !a.mayCopyFor(c) {
		return anyInstance
	}
	at := a.newAtom(class)
	at.individual = &individual{anyInstance: a.instances[class], variables: map[string]*cell{}, depth: c.caller.copyDepth + 1}
	a.made[key] = at
	return at.value()
}

func (a *analysis) mayCopyFor(c *call) bool {
	return a.splits.budget > 0 && c.caller != nil && c.caller.copyDepth < maxCopyDepth
}

// variableOf gives the cell of an instance variable of one member of a value.
func (a *analysis) variableOf(class *sigs.Class, holder value, name string) *cell {
	shared := a.variable(class, name)
	one := holder.individual()
	if one == nil {
		return shared
	}
	if one.variables[name] == nil {
		// Code that has any instance of the class may have this one.
		one.variables[name] = a.newVariable(class, name)
		one.variables[name].feeds = []*cell{shared}
	}
	return one.variables[name]
}

// individual gives the one that a member of a value is, or nil.
func (v value) individual() *individual {
	if len(v.atoms) != 1 {
		return nil
	}
	return v.atoms[0].individual
}

// calleeOf gives the scope that serves a call of one of the library's methods.
func (a *analysis) calleeOf(c *call, self value, m *program.Method) *scope {
	shared := a.methods[m.Body]
	if c.caller != shared {
		shared.callers.add(c.site)
	}
	key := copyKey{body: m.Body, receiver: self.individual()}
	if key.receiver == nil && a.splits.methods[m.Body] {
		for caller := c.caller; caller != nil; caller = caller.copiedFor {
			if caller.irep == m.Body {
				return caller // a recursion stays in its copy
			}
		}
		key.call = c.site
	}

	callee := a.copies[key]
	switch {
	case callee != nil:
		return callee
	case key.receiver != nil && a.splits.budget > 0:
		callee = a.newMethodScope(shared.method)
		callee.self, callee.receiver = self.atoms[0].value(), self.atoms[0].value()
		callee.copyDepth = key.receiver.depth
	case key.call != nil && a.mayCopyFor(c):
		callee = a.newMethodScope(shared.method)
		callee.self, callee.receiver = shared.self, shared.receiver
		callee.copyDepth, callee.copiedFor = c.caller.copyDepth+1, c.caller
	default:
		a.awaken(shared)
		return shared
	}
	a.copies[key] = callee
	shared.copies = append(shared.copies, callee)
	a.splits.budget -= sizeOf(m.Body)
	a.enterMethod(callee)
	a.awaken(callee)
	return callee
}
