package infer

import (
	"github.com/mrbaot/mrbaot/oracle/rbs"
	"github.com/mrbaot/mrbaot/oracle/sigs"
	"github.com/mrbaot/mrbaot/oracle/types"
)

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

// splatted gives the elements of *v. What has a to_a, such as a Range or a Struct, is not its own element.
func (a *analysis) splatted(v value) value {
	isConverted := false
	a.members(v, func(class *sigs.Class, member value) {
		isOther := class != a.kindClasses[types.Array] && member.kinds != types.Nil
		isConverted = isConverted || (isOther && a.lookup(class, "to_a").exists())
	})
	if isConverted {
		return unknown
	}
	return a.element(v, anyIndex)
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

func (a *analysis) hashOf(anchor *cell, pairs []slot) value {
	hash, _ := a.collection(anchor, nil, "Hash", 0)
	if len(pairs) > 0 {
		a.write(hash.collection.params[0].in, joinAll(pairs, 2))
		a.write(hash.collection.params[1].in, joinAll(pairs[1:], 2))
	}
	return hash.value()
}

// mergeHash adds the entries of others to a value from hashOf.
func (a *analysis) mergeHash(hash, others value) value {
	for i, param := range hash.atoms[0].collection.params {
		a.write(param.in, a.contents(others, "Hash", i))
	}
	return hash
}

// contents is the values of a type parameter, in those of v's collections that are of one class.
func (a *analysis) contents(v value, className string, param int) value {
	found := value{flags: v.flags & anything}
	for _, at := range v.atoms {
		if at.collection != nil && at.class.Name == className {
			found = found.join(a.read(at.collection.params[param].out))
		}
	}
	return found
}
