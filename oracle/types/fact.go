package types

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
)

// Source says on whose word a claim is made.
type Source string

// The sources.
const (
	FromRBS         Source = "rbs"      // a signature of the gem or of a dependency
	FromCode        Source = "inferred" // literals, the core's signatures and the gem's own calls
	FromUse         Source = "usage"    // a guess from what the code does with the value
	FromSpinel      Source = "spinel"
	FromObservation Source = "observed"
	FromFile        Source = "manual" // a record of a types file that names no source
)

// Fact is a claim with its source.
type Fact struct {
	Claim  Claim
	Source Source
}

// ClaimOf claims the direct instances of one class, or the class itself.
func ClaimOf(ref ClassRef) Claim {
	if kind := KindOf(ref.Name); kind != Object && !ref.Singleton {
		return Claim{Kinds: kind}
	}
	return Claim{Kinds: Object, Classes: []ClassRef{ref}}
}

// Union claims what either does. Here the zero Claim is the empty set, and Claim{Kinds: Any} is everything.
func (c Claim) Union(other Claim) Claim {
	union := Claim{Kinds: c.Kinds | other.Kinds}
	if c.admitsAnyObject() || other.admitsAnyObject() {
		return union
	}
	union.Classes = slices.Concat(c.Classes, other.Classes)
	slices.SortFunc(union.Classes, func(a, b ClassRef) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(b.String(), a.String()))
	})
	union.Classes = slices.Compact(union.Classes)
	return union
}

// MaxClasses is how many classes a claim is worth guarding for. The two booleans count as one.
const MaxClasses = 4

// Narrow drops the names of a claim's classes, or the whole claim, if it has more than MaxClasses.
func (c Claim) Narrow() Claim {
	count := bits.OnesCount16(uint16(c.Kinds &^ False))
	if count > MaxClasses {
		return Claim{}
	}
	if count-1+len(c.Classes) > MaxClasses {
		c.Classes = nil
	}
	return c
}

func (c Claim) admitsAnyObject() bool { return c.Kinds&Object != 0 && len(c.Classes) == 0 }

// String gives the class as an RBS type.
func (r ClassRef) String() string {
	if r.Singleton {
		return "singleton(" + r.Name + ")"
	}
	return r.Name
}

// String gives the claim as an RBS type. Object stands for any class that has no kind of its own.
func (c Claim) String() string { return c.Format(Kind.String) }

// Format is String with other spellings for the kinds.
func (c Claim) Format(spell func(Kind) string) string {
	if !c.Known() {
		return "untyped"
	}
	var names []string
	for _, kind := range (c.Kinds &^ (Nil | Bool | Object)).Each() {
		names = append(names, spell(kind))
	}
	for _, class := range c.Classes {
		names = append(names, class.String())
	}
	if c.admitsAnyObject() {
		names = append(names, "Object")
	}
	if truth := map[Kind]string{Bool: "bool", True: "true", False: "false"}[c.Kinds&Bool]; truth != "" {
		names = append(names, truth)
	}
	switch {
	case c.Kinds&Nil == 0:
	case len(names) == 1:
		return names[0] + "?"
	default:
		names = append(names, "nil")
	}
	return strings.Join(names, " | ")
}
