package infer

import (
	"github.com/mrbaot/mrbaot/oracle/rbs"
	"github.com/mrbaot/mrbaot/oracle/sigs"
	"github.com/mrbaot/mrbaot/oracle/types"
)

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
		a.instances[class].family = a.topmostFamily(class)
	}
	return a.instances[class].value()
}

// These keep the collections that instance and hashLiteral make apart from others that are made at the same place.
var foreign, byName = &rbs.Type{}, &rbs.Type{}

// kindOf is the values for which is_a?(class) holds, or anything if that says nothing.
func (a *analysis) kindOf(anchor *cell, class *sigs.Class) value {
	switch {
	case class == a.env.Class("Numeric"):
		return value{kinds: numeric}
	case !types.ClaimOf(class.ClassRef).Kinds.Within(types.Object):
		return a.instance(anchor, class)
	case a.isBroad(class):
		return unknown
	case len(class.Family()) > maxAtoms:
		return a.family(class).value()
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
	return !a.env.Exists(class.Name) || (class.IsModule() && len(class.Family()) == 0)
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
