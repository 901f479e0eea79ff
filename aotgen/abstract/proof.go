// Package abstract is the domain of the lifter's abstract interpretation: what is known of a value,
// which objects have not been made yet, and how two paths are joined. It emits no code.
//
// Two kinds of knowledge are kept apart. A Proof has been shown by a guard, and code may rely on it.
// A claim is the oracle's guess, and only chooses which guards to emit.
package abstract

import (
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// Numeric holds the kinds that arithmetic opcodes serve themselves.
const Numeric = types.Integer | types.Float

// Proof is what guards have shown of a value.
type Proof struct {
	Kinds types.Kind
	// Class, if set, holds for the Object kind: its class is this one or, unless Exact,
	// a descendant that finds all that native code expects of this one.
	Class *program.Class
	Exact bool
}

// Anything is the proof that says nothing.
var Anything = OfKinds(types.Any)

// OfKinds proves that a value has one of the kinds.
func OfKinds(kinds types.Kind) Proof { return Proof{Kinds: kinds} }

// Like proves an instance of the class, or of a descendant that behaves alike.
func Like(class *program.Class) Proof { return Proof{Kinds: types.Object, Class: class} }

// Exactly proves an instance of that very class.
func Exactly(class *program.Class) Proof {
	return Proof{Kinds: types.Object, Class: class, Exact: true}
}

// IsResolvable reports whether methods can be looked up on it.
func (p Proof) IsResolvable() bool {
	return p.Kinds.Single() && (p.Kinds != types.Object || p.Class != nil)
}

// IsNarrowerThan reports whether p's class is a descendant of q's, which q admits.
func (p Proof) IsNarrowerThan(q Proof) bool {
	return p.Class != nil && p.Class != q.Class && p.Class.IsA(q.Class) && !q.Exact
}

// IsPlainObject reports whether its class is Object itself.
func (p Proof) IsPlainObject() bool {
	isOneClass := p.Kinds == types.Object && p.Exact && p.Class != nil
	return isOneClass && p.Class.Attached == nil && p.Class.Name == "Object"
}

// IsOnHeap reports whether the value is a pointer, however the VM boxes values.
func (p Proof) IsOnHeap() bool {
	const heap = types.String | types.Array | types.Hash | types.Range | types.Proc
	if p.Class != nil {
		return p.Kinds.Within(heap | types.Object)
	}
	return p.Kinds.Within(heap)
}

// Implies reports whether a value with proof p needs no guard for q.
func (p Proof) Implies(q Proof) bool {
	if !p.Kinds.Within(q.Kinds) {
		return false
	}
	if p.Kinds&types.Object == 0 || q.Class == nil {
		return true
	}
	return p.Class == q.Class && (p.Exact || !q.Exact)
}

// Only narrows the proof to some kinds.
func (p Proof) Only(kinds types.Kind) Proof {
	p.Kinds &= kinds
	if p.Kinds&types.Object == 0 {
		return OfKinds(p.Kinds)
	}
	return p
}

// Union gives a proof that both imply.
func (p Proof) Union(q Proof) Proof {
	kinds := p.Kinds | q.Kinds
	switch {
	case q.Kinds&types.Object == 0:
		return Proof{kinds, p.Class, p.Exact}
	case p.Kinds&types.Object == 0:
		return Proof{kinds, q.Class, q.Exact}
	case p.Class == q.Class:
		return Proof{kinds, p.Class, p.Exact && q.Exact}
	}
	return OfKinds(kinds)
}

// BestRep is how C holds a parameter with this proof.
func (p Proof) BestRep() guards.Rep {
	switch {
	case p.Kinds == types.Integer, p.Kinds == types.Integer|types.Nil:
		return guards.Int
	case p.Kinds == types.Float:
		return guards.Float
	case p.Kinds == types.Bool:
		return guards.Bool
	case p.IsOnHeap():
		return guards.Object
	}
	return guards.Boxed
}

func (p Proof) String() string {
	if p.Kinds == types.Object && p.Class != nil {
		return p.Class.String()
	}
	return p.Kinds.String()
}
