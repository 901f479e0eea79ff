package infer

import (
	"slices"

	"github.com/mrbaot/mrbaot/oracle/rbs"
	"github.com/mrbaot/mrbaot/oracle/sigs"
	"github.com/mrbaot/mrbaot/oracle/sites"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// maxDepth bounds collections in collections that are guessed, which recursive code would nest for ever.
const maxDepth = 4

// supply says how far a cell has got towards having a value. Code outside the library is the likelier source of
// its value, the less far that is.
type supply uint8

const (
	unreachable supply = iota // nothing in the library can write to it
	unwritten                 // something may, once its receiver is known
	written                   // with nothing yet, or only with nil or false
	fed
)

// cell is a place that holds values, with every class that has been put there.
type cell struct {
	value   value
	readers []*block
	feeds   []*cell // get whatever this one gets
	backing []*cell // the variables that this one is a reading of
	peers   []*cell // the same instance variable in the other classes that share a method which reads it
	depth   int
	mixed   bool // what comes from outside may differ from key to key, so no one use speaks for the rest

	stated   value // what its signature says, if isStated
	isStated bool

	open, listed bool // open: it gets a hole if nothing feeds it
	supply       supply
	hole         *hole
	fallback     value // a parameter's default
	hint         types.Claim

	keepsNil   bool // the code copes with nil here
	rejectsNil bool // the code would raise for it
	usedAsChar bool
}

// part names something that belongs to a cell: a type in a signature that was applied there, or a role.
type part struct {
	anchor *cell
	t      *rbs.Type
	role   string
}

func (a *analysis) site(key sites.Key) *cell {
	c := a.sites[key]
	if c == nil {
		c = &cell{hint: a.hints.Claims[key]}
		a.sites[key] = c
	}
	return c
}

func (a *analysis) helper(p part) *cell {
	c := a.helpers[p]
	if c == nil {
		c = &cell{depth: p.anchor.depth}
		a.helpers[p] = c
	}
	return c
}

// read returns a cell's value, and has the running block run again when that grows.
func (a *analysis) read(c *cell) value {
	if last := len(c.readers) - 1; a.current != nil && (last < 0 || c.readers[last] != a.current) {
		c.readers = append(c.readers, a.current)
	}
	if c.open && !c.listed {
		c.listed = true
		a.unfed = append(a.unfed, c)
	}
	return c.value
}

// write stores a value as the library's code does.
func (a *analysis) write(c *cell, v value) {
	c.supply = max(c.supply, written)
	if v.substantial() || v.flags&anything != 0 {
		c.supply = fed
	}
	a.writeBack(c, v)
}

// writeBack stores a value that came from the cell's own readers, and so says nothing of where the first one came from.
func (a *analysis) writeBack(c *cell, v value) {
	if c.isStated {
		v = a.conform(c, v)
	}
	a.add(c, v)
}

func (a *analysis) add(c *cell, v value) {
	if c.value.includes(v) {
		return
	}
	c.value = c.value.join(v)
	for _, reader := range c.readers {
		a.wake(reader)
	}
	c.readers = c.readers[:0]
	for _, fedCell := range c.feeds {
		a.write(fedCell, v)
	}
}

// conform keeps, of a value for a cell with a signature, only what evidently goes beyond the signature.
func (a *analysis) conform(c *cell, v value) value {
	v.openHoles(func(h *hole) { h.expected = h.expected.join(c.stated.truthy().known()) })
	if v.flags&(guessed|hinted) != 0 {
		v = value{atoms: v.atoms}.keepAtoms(func(at *atom) bool { return at.collection != nil || at.closure != nil })
	}
	v.flags = 0
	return v.keepAtoms(func(at *atom) bool {
		if at.collection == nil && at.closure == nil && at.signature == nil {
			return at.hole == nil
		}
		twin := slices.IndexFunc(c.stated.atoms, func(stated *atom) bool { return stated.class == at.class })
		if twin >= 0 {
			a.link(c.stated.atoms[twin], at)
		}
		return twin < 0
	})
}

// link has the collection or Proc that a signature describes stand for an actual one.
func (a *analysis) link(stated, actual *atom) {
	pair := [2]*atom{stated, actual}
	if stated == actual || a.linked[pair] {
		return
	}
	a.linked[pair] = true
	switch {
	case stated.signature != nil && actual.closure != nil:
		arguments := make([]value, len(stated.signature.params))
		for i, param := range stated.signature.params {
			arguments[i] = a.read(param)
		}
		a.invoke(&call{site: stated.signature.result, receiver: actual.value(), arguments: arguments})
	case stated.collection == nil || actual.collection == nil:
	case len(stated.collection.slots) > 0:
		for i, slot := range stated.collection.slots {
			a.write(slot, a.element(actual.value(), i))
		}
	default:
		for i, param := range stated.collection.params {
			held := actual.collection.params[i]
			if param.in.isStated && !held.in.isStated && held.in == held.out {
				a.write(held.in, param.in.stated)
			}
			a.write(param.in, a.read(held.out))
		}
	}
}

// typeParams counts the type parameters of the classes that are tracked as collections.
var typeParams = map[string]int{"Array": 1, "Hash": 2, "Range": 1, "Enumerator": 1}

// collection returns the collection that belongs to a place, and whether it is new.
func (a *analysis) collection(anchor *cell, t *rbs.Type, className string, length int) (*atom, bool) {
	key := part{anchor, t, className}
	if at := a.made[key]; at != nil {
		return at, false
	}
	at := a.newAtom(a.env.Class(className))
	at.collection = &collection{}
	for range typeParams[className] {
		elements := &cell{open: length == 0, depth: anchor.depth + 1}
		at.collection.params = append(at.collection.params, port{elements, elements})
	}
	if className == "Hash" {
		at.collection.params[1].in.mixed = true
	}
	if length > 0 {
		// A value stored at an unknown index may land in any slot.
		all, stored := at.collection.params[0].out, &cell{}
		for range length {
			at.collection.slots = append(at.collection.slots, &cell{feeds: []*cell{all}, depth: all.depth})
		}
		stored.feeds = at.collection.slots
		at.collection.params[0].in = stored
	}
	a.made[key] = at
	return at, true
}

// arrayOf returns the Array that belongs to a place, with more elements.
func (a *analysis) arrayOf(anchor *cell, elements value) value {
	array, _ := a.collection(anchor, nil, "Array", 0)
	a.write(array.collection.params[0].in, elements)
	return array.value()
}

// anyIndex stands for an index that is not a literal.
const anyIndex = 1 << 30

// element is what multiple assignment takes from v at an index. A value that is no Array counts as an Array of itself.
func (a *analysis) element(v value, index int) value {
	found := value{flags: v.flags & (anything | guessed | hinted)}
	a.members(v, func(class *sigs.Class, member value) {
		switch {
		case class == a.kindClasses[types.Array]:
			found = found.join(a.elementOf(member.atoms[0].collection, index))
		case class.IsA(a.kindClasses[types.Array]):
			found.flags |= anything
		case index != 0 || member.kinds == types.Nil:
			found.flags |= rareNil
		}
		if !class.IsA(a.kindClasses[types.Array]) && (index == 0 || index == anyIndex) {
			found = found.join(member.truthy())
		}
	})
	v.openHoles(func(h *hole) { h.destructured = true })
	return found
}

func (a *analysis) elementOf(array *collection, index int) value {
	length := len(array.slots)
	switch {
	case index == anyIndex:
		return a.read(array.params[0].out)
	case -length <= index && index < length:
		return a.read(array.slots[(index+length)%length])
	}
	elements := a.read(array.params[0].in)
	if h := array.params[0].in.hole; h != nil && !h.provisional {
		return unknown // code that picks by position may well have a record before it
	}
	return elements.with(rareNil)
}

// instance is the direct instances of a class. What a collection or Proc holds comes from outside the library.
func (a *analysis) instance(anchor *cell, class *sigs.Class) value {
	switch kind := types.ClaimOf(class.ClassRef).Kinds; {
	case kind.Within(scalars):
		return value{kinds: kind}
	case kind == types.Proc:
		at, isNew := a.procedure(anchor, nil)
		if isNew {
			a.dig(at.signature.result)
		}
		return at.value()
	case typeParams[class.Name] > 0 && !class.Singleton:
		at, isNew := a.collection(anchor, foreign, class.Name, 0)
		for _, param := range at.collection.params {
			if isNew {
				a.dig(param.in)
			}
		}
		return at.value()
	}
	if a.instances[class] == nil {
		a.instances[class] = a.newAtom(class)
	}
	return a.instances[class].value()
}

// foreign keeps the collections that instance makes apart from those that the code at the same place makes.
var foreign = &rbs.Type{}

// kindOf is the values for which is_a?(class) holds, or anything if they are too many to list.
func (a *analysis) kindOf(anchor *cell, class *sigs.Class) value {
	switch {
	case class == a.env.Class("Numeric"):
		return value{kinds: numeric}
	case !types.ClaimOf(class.ClassRef).Kinds.Within(types.Object):
		return a.instance(anchor, class)
	case a.isBroad(class):
		return unknown
	}
	var family value
	for _, member := range class.Family() {
		family = family.join(a.instance(anchor, member))
	}
	return family
}

// isBroad reports whether knowing that a value is a class says next to nothing about it.
func (a *analysis) isBroad(class *sigs.Class) bool {
	if class.Singleton {
		return a.isBroad(class.Plain()) && !class.Plain().IsModule()
	}
	switch class.Name {
	case "Object", "BasicObject", "Kernel", "Comparable", "Enumerable", "Module", "Class":
		return true
	}
	return !a.env.Exists(class.Name) || class.IsModule() && len(class.Family()) == 0
}

func (a *analysis) procedure(anchor *cell, t *rbs.Type) (*atom, bool) {
	key := part{anchor, t, "Proc"}
	if at := a.made[key]; at != nil {
		return at, false
	}
	at := a.newAtom(a.kindClasses[types.Proc])
	at.signature = &procedure{result: &cell{depth: anchor.depth + 1}}
	a.made[key] = at
	return at, true
}

func (a *analysis) fromClaim(anchor *cell, claim types.Claim) value {
	var v value
	for _, kind := range (claim.Kinds &^ types.Object).Each() {
		v = v.join(a.instance(anchor, a.kindClasses[kind]))
	}
	for _, ref := range claim.Classes {
		v = v.join(a.instance(anchor, a.env.Ref(ref)))
	}
	if claim.Kinds&types.Object != 0 && len(claim.Classes) == 0 {
		v.flags |= anything
	}
	return v
}
