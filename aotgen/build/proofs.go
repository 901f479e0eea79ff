package build

// A claim becomes a proof here, and nowhere else: by a guard, which exits if it fails, or by a branch.

import (
	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// IsKind tests a value's kind.
func (b *Builder) IsKind(v *abstract.Value, kinds types.Kind) *ssa.Value {
	v = b.Current(v)
	switch {
	case v.Kinds.Within(kinds) || v.Kinds&kinds == 0:
		return Condition(v.Kinds&kinds != 0)
	case v.Shape == abstract.View:
		// It is nil exactly when its length is.
		length := abstract.Known(b.ViewArguments(v)[2], types.Integer|types.Nil)
		if kinds&types.Nil != 0 {
			return b.IsKind(length, types.Nil)
		}
		return b.IsKind(length, types.Integer)
	case v.Rep() == guards.Boxed:
		return b.isBoxedKind(v, kinds)
	}
	return b.isUnboxedKind(v, kinds)
}

func (b *Builder) isBoxedKind(v *abstract.Value, kinds types.Kind) *ssa.Value {
	test := func(kinds types.Kind) *ssa.Value {
		return b.Emit(guards.IsKind, asStored(v.SSA, kinds), ssa.Token(int(kinds)))
	}
	// Kinds that are already ruled out may go either way, and Object is cheaper on the side that is not tested.
	if kinds&v.Kinds&types.Object != 0 {
		return b.Not(test(v.Kinds &^ kinds))
	}
	return test(v.Kinds & kinds)
}

// isUnboxedKind tells an Integer or a character from nil, or true from false.
func (b *Builder) isUnboxedKind(v *abstract.Value, kinds types.Kind) *ssa.Value {
	isPresent, absent := v.SSA, types.False
	switch v.Rep() {
	case guards.Int:
		isPresent, absent = b.Emit(guards.HasInt, v.SSA), types.Nil
	case guards.Char:
		isPresent, absent = b.Emit(guards.HasChar, v.SSA), types.Nil
	}
	if kinds&absent != 0 {
		return b.Not(isPresent)
	}
	return isPresent
}

// KindTest is IsKind as true or false, from which a branch can learn the kind.
func (b *Builder) KindTest(v *abstract.Value, kinds types.Kind) *abstract.Value {
	result := abstract.Boolean(b.IsKind(v, kinds))
	result.Test = abstract.KindTest(v, kinds)
	return result
}

// asStored skips the operation that turns an unset variable into nil, where nil is not among the kinds anyway.
func asStored(v *ssa.Value, kinds types.Kind) *ssa.Value {
	mayBeUnset := v != nil && v.Def != nil && v.Def.Op == guards.NilIfUnset
	if mayBeUnset && kinds&types.Nil == 0 {
		return v.Def.Args[0]
	}
	return v
}

// Passes tests for a proof. A class is matched exactly where the proof says so.
func (b *Builder) Passes(v *abstract.Value, p abstract.Proof) *ssa.Value {
	v = b.Current(v)
	if v.Implies(p) {
		return Condition(true)
	}
	if p.Class == nil {
		return b.IsKind(v, p.Kinds)
	}
	isOtherKind := b.IsKind(v, p.Kinds&^types.Object)
	if p.Kinds&v.Kinds&types.Object == 0 || v.Shape != abstract.Real {
		return isOtherKind
	}
	op := guards.IsInstance
	if p.Exact {
		op = guards.IsExactly
	}
	return b.Or(isOtherKind, b.Emit(op, asStored(v.SSA, types.Object), b.ClassToken(p.Class)))
}

// Learn records that v has passed a test, and unboxes it if it can now be.
func (b *Builder) Learn(v *abstract.Value, p abstract.Proof) *abstract.Value {
	v = b.Current(v)
	if v.Implies(p) {
		return v
	}
	narrowed := v.Copy()
	narrowed.Proof = v.Only(p.Kinds)
	if p.Class != nil && narrowed.Kinds&types.Object != 0 && !v.IsNarrowerThan(p) {
		narrowed.Class, narrowed.Exact = p.Class, p.Exact
	}
	narrowed.SSA = asStored(v.SSA, narrowed.Kinds)

	switch kinds := narrowed.Kinds; {
	case kinds == 0:
		b.walker.EndColdPath(report.WrongType, "the tests contradict each other")
	case kinds == types.Nil:
		narrowed = abstract.Nil()
	case kinds == types.True, kinds == types.False:
		narrowed = abstract.Bool(kinds == types.True)
	case v.Rep() == guards.Boxed:
		b.unbox(narrowed)
	}
	if narrowed.SSA != nil && narrowed.SSA.Const == nil {
		narrowed.SSA.Name = v.SSA.Name
	}
	return b.Path.Become(v, narrowed)
}

// LearnKind is Learn for a test of the kind.
func (b *Builder) LearnKind(v *abstract.Value, kinds types.Kind) *abstract.Value {
	return b.Learn(v, abstract.OfKinds(kinds))
}

// unbox changes a value that no register holds yet.
func (b *Builder) unbox(v *abstract.Value) {
	box := v.SSA
	switch {
	case v.Kinds == types.Integer:
		v.Boxed, v.SSA = box, b.Emit(guards.UnboxInt, box)
	case v.Kinds == types.Float:
		v.Boxed, v.SSA = box, b.Emit(guards.UnboxFloat, box)
	case v.Kinds == types.Bool:
		v.Boxed, v.SSA = box, b.Emit(guards.UnboxBool, box)
	case v.IsOnHeap() && !box.IsObject && box.Const == nil:
		v.SSA = b.Emit(guards.UnboxObject, box)
	}
}

// Prove guards for a proof.
func (b *Builder) Prove(v *abstract.Value, p abstract.Proof) *abstract.Value {
	b.Require(b.Passes(v, p), report.WrongType, "expected "+p.String())
	return b.Learn(v, p)
}

// ProveKind guards for one of the kinds.
func (b *Builder) ProveKind(v *abstract.Value, kinds types.Kind) *abstract.Value {
	return b.Prove(v, abstract.OfKinds(kinds))
}

// RuleOutSubclass guards against an instance of a subclass of a core class, which the VM takes for that class.
func (b *Builder) RuleOutSubclass(v *abstract.Value, kind types.Kind) {
	v = b.Current(v)
	if v.Kinds&types.Object != 0 && v.Shape == abstract.Real {
		b.Require(b.Not(b.Emit(guards.IsBuiltFrom[kind], v.SSA)), report.WrongType, "a subclass of "+kind.String())
	}
}

// Split follows each alternative that v may be. If rest is nil, any other value fails a guard.
func (b *Builder) Split(v *abstract.Value, alternatives []abstract.Proof, each func(*abstract.Value), rest func()) {
	if len(alternatives) == 0 {
		rest()
		return
	}
	p := alternatives[0]
	isOnlyWay := len(alternatives) == 1 && rest == nil
	if isOnlyWay || b.Current(v).Implies(p) {
		each(b.Prove(v, p))
		return
	}
	b.walker.Checkpoint() // one for all the branches
	// A failed search for a conforming class is slow, so only the last alternative makes one.
	p.Exact = p.Class != nil && len(alternatives) > 1
	chance := 1 / (float64(len(alternatives)) + 0.1)
	b.walker.Fork(b.Passes(v, p), chance, func() { each(b.Learn(v, p)) }, func() {
		if p.Class == nil {
			b.LearnKind(v, types.Any&^p.Kinds)
		}
		b.Split(v, alternatives[1:], each, rest)
	})
}

// MayBe reports whether v is expected to be of one of the kinds, or nothing is known of it.
func (b *Builder) MayBe(v *abstract.Value, kinds types.Kind) bool {
	return b.Current(v).LikelyKinds()&kinds != 0
}

// Guess guards for the one core kind that a value is expected to be, or for an Integer that may be nil.
func (b *Builder) Guess(v *abstract.Value) *abstract.Value {
	v = b.Current(v)
	if !v.IsBoxed() || (v.IsConstant() && v.Kinds.Single()) {
		return v
	}
	switch expected := v.Expected().Kinds; {
	case expected.Single() && expected != types.Object && expected != types.Nil:
		return b.ProveKind(v, expected)
	case expected == types.Integer|types.Nil:
		v = b.ProveKind(v, expected)
		optional := abstract.Known(b.Held(v, guards.Int, expected), expected)
		optional.Boxed = v.SSA
		return b.Path.Become(v, optional)
	}
	return v
}

// ExpectedProofs lists what a value is claimed to be, and says whether the list is all of the claim.
func (t *Target) ExpectedProofs(v *abstract.Value) (proofs []abstract.Proof, isWhole bool) {
	expected := v.Expected()
	admitsAnyClass := expected.Kinds&types.Object != 0 && len(expected.Classes) == 0
	if !expected.Known() || admitsAnyClass {
		return nil, false
	}
	for _, kind := range (expected.Kinds &^ types.Nil &^ types.Object).Each() {
		proofs = append(proofs, abstract.OfKinds(kind))
	}
	isWhole = true
	for _, ref := range expected.Classes {
		switch class := t.Program.Class(ref.Name); {
		case class == nil:
			isWhole = false
		case ref.Singleton && class.IsLone:
			proofs = append(proofs, abstract.Like(class.Super.Singleton())) // what `class` gives
		case ref.Singleton:
			proofs = append(proofs, abstract.Like(class.Singleton()))
		case types.KindOf(class.Name) == types.Object:
			proofs = append(proofs, abstract.Like(class))
		}
	}
	if expected.Kinds&types.Nil != 0 {
		proofs = append(proofs, abstract.OfKinds(types.Nil))
	}
	return proofs, isWhole
}
