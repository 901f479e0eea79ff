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

// ClaimOf claims the direct instances of some classes, or the classes themselves.
func ClaimOf(refs ...ClassRef) (claim Claim) {
	for _, ref := range refs {
		if kind := KindOf(ref.Name); kind != Object && !ref.Singleton {
			claim.Kinds |= kind
		} else {
			claim.Kinds |= Object
			claim.Classes = append(claim.Classes, ref)
		}
	}
	slices.SortFunc(claim.Classes, func(a, b ClassRef) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(b.String(), a.String()))
	})
	claim.Classes = slices.Compact(claim.Classes)
	return claim
}

// Union claims what either does. Here the zero Claim is the empty set, and Claim{Kinds: Any} is everything.
// The result may share its list of classes with one of them.
func (c Claim) Union(other Claim) Claim {
	union := Claim{Kinds: c.Kinds | other.Kinds}
	switch {
	case c.admitsAnyObject() || other.admitsAnyObject():
	case len(c.Classes) == 0:
		union.Classes = other.Classes
	case len(other.Classes) == 0:
		union.Classes = c.Classes
	default:
		union.Classes = ClaimOf(slices.Concat(c.Classes, other.Classes)...).Classes
	}
	return union
}

// IsNarrowerThan reports whether the other claim has all of this one's classes, and more.
func (c Claim) IsNarrowerThan(other Claim) bool {
	if !c.Kinds.Within(other.Kinds) {
		return false
	}
	if c.Kinds&Object == 0 || len(other.Classes) == 0 {
		return c.Kinds != other.Kinds || len(c.Classes) > 0
	}
	isStranger := func(class ClassRef) bool { return !slices.Contains(other.Classes, class) }
	isSmaller := c.Kinds != other.Kinds || len(c.Classes) < len(other.Classes)
	return isSmaller && len(c.Classes) > 0 && !slices.ContainsFunc(c.Classes, isStranger)
}

// FewClasses is how many classes are worth testing for one by one. The two booleans count as one.
const FewClasses = 4

func (c Claim) kindCount() int { return bits.OnesCount16(uint16(c.Kinds &^ False)) }

// IsWide reports whether the claim has more than FewClasses.
func (c Claim) IsWide() bool { return c.kindCount()+max(len(c.Classes)-1, 0) > FewClasses }

// Shortened drops the names of a wide claim's classes, or the whole claim, as a person would who wrote a signature.
func (c Claim) Shortened() Claim {
	if c.kindCount() > FewClasses {
		return Claim{}
	}
	if c.IsWide() {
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
