package build

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle/types"
)

const (
	// oneValued holds the kinds that have a single value each.
	oneValued = types.Nil | types.Bool
	// byIdentity holds the kinds whose builtin == is identity.
	byIdentity = oneValued | types.Symbol
	// byContent holds the kinds whose builtin == native code computes.
	byContent = abstract.Numeric | types.String
)

func isOneValue(v *abstract.Value) bool { return v.Kinds.Single() && v.Kinds.Within(oneValued) }

// isFreshObject reports whether v is surely an object that nothing outside the path refers to.
func isFreshObject(v *abstract.Value) bool { return v.Shape != abstract.Real && v.Kinds&types.Nil == 0 }

// Identical is the VM's own test for the same object.
func (b *Builder) Identical(x, y *abstract.Value) *ssa.Value {
	x, y = b.Current(x), b.Current(y)
	if isOneValue(y) {
		x, y = y, x
	}
	switch {
	case x.Kinds&y.Kinds == 0:
		return Condition(false)
	case isOneValue(x):
		return b.IsKind(y, x.Kinds)
	case isFreshObject(x) || isFreshObject(y):
		mayBeShared := x.Shape == abstract.Owned || y.Shape == abstract.Owned
		if x == y || !mayBeShared {
			return Condition(x == y)
		}
	case x.Kinds|y.Kinds == types.Integer:
		return b.Emit(guards.IntEq, x.SSA, y.SSA)
	case x.IsSameBox(y):
		// Only a NaN may differ from itself.
		b.Require(b.Emit(guards.Identical, x.SSA, y.SSA), report.OutOfDomain, "NaN")
		return Condition(true)
	case x.Rep() == guards.Bool && y.Rep() == guards.Bool:
		return b.Emit(guards.SameBool, x.SSA, y.SSA)
	case x.Rep() == guards.Bool:
		return b.Emit(guards.IsBool, b.Peek(y), x.SSA)
	case y.Rep() == guards.Bool:
		return b.Emit(guards.IsBool, b.Peek(x), y.SSA)
	}
	return b.Emit(guards.Identical, b.Peek(x), b.Peek(y))
}

// EqualityFacts gives the facts under which == of a core kind is the builtin, or nil.
func (t *Target) EqualityFacts(kind types.Kind) []*ssa.Dep {
	p := abstract.OfKinds(kind)
	if fact := t.BuiltinFact(p, "==", true); fact != nil {
		return []*ssa.Dep{fact}
	}
	// Older VMs compare Symbols by Comparable#==, which comes to identity.
	m := t.ClassOf(p).Lookup("==")
	if kind != types.Symbol || !IsCoreRuby(m) || m.Owner.Name != "Comparable" {
		return nil
	}
	facts := []*ssa.Dep{
		{Kind: ssa.FindsBytecode, Receiver: t.ClassOf(p), Name: "==", Body: m.Body, Public: true},
		t.BuiltinFact(p, "<=>", false),
	}
	for _, name := range []string{"==", "equal?"} {
		facts = append(facts, t.BuiltinFact(abstract.OfKinds(types.Nil), name, true))
		facts = append(facts, t.BuiltinFact(abstract.OfKinds(types.Integer), name, true))
	}
	if slices.Contains(facts, nil) {
		return nil
	}
	return facts
}

// IdentityFact gives the fact that == is BasicObject's, or nil if it is not.
func (t *Target) IdentityFact(p abstract.Proof) *ssa.Dep {
	fact := t.BuiltinFact(p, "==", true)
	if fact == nil || fact.Owner.Name != "BasicObject" {
		return nil
	}
	return fact
}

// relyOnEquality relies on the builtin == for each of the kinds that has it, and gives those.
func (b *Builder) relyOnEquality(kinds types.Kind) (plain types.Kind) {
	for _, kind := range (kinds & (byIdentity | byContent)).Each() {
		for _, fact := range b.EqualityFacts(kind) {
			plain |= kind
			b.Rely(*fact)
		}
	}
	return plain
}

// equal gives x == y where that needs no branch and no call, and otherwise nil. The opcode compares numbers itself.
func (b *Builder) equal(x, y *abstract.Value, isOpcode bool) *ssa.Value {
	x, y = b.Guess(x), b.Current(y)
	if x.Kinds&byContent != 0 && x.Kinds.Within(byContent|types.Nil) {
		y = b.Guess(y)
	}
	areNumbers := x.Kinds.Single() && y.Kinds.Single() && (x.Kinds | y.Kinds).Within(abstract.Numeric)
	switch {
	case x.IsSameBox(y) && b.testsIdentityFirst(isOpcode):
		return b.Identical(x, y)
	case areNumbers:
		if !isOpcode && b.relyOnEquality(x.Kinds) != x.Kinds {
			return nil
		}
		if !b.RelyOnOperator(x.Kinds, "==") {
			b.walker.EndColdPath(report.Instruction, "==, which has been redefined")
		}
		return b.Arithmetic(Operator{OnInts: guards.IntEq, OnFloats: guards.FloatEq}, x, y).SSA
	case x.Kinds == types.Symbol && isOpcode && b.VM.ComparesSymbols:
		return b.Identical(x, y)
	case x.Kinds.Within(byIdentity|byContent) && b.relyOnEquality(x.Kinds) == x.Kinds:
		return b.builtinEqual(x, y)
	}
	return nil
}

// testsIdentityFirst reports whether the VM finds an object equal to itself without asking its ==.
func (b *Builder) testsIdentityFirst(isOpcode bool) bool {
	return !isOpcode || !(b.VM.SendsEqualToItself || b.VM.RedefinableOperators)
}

// builtinEqual is equal for a receiver whose == is the builtin.
func (b *Builder) builtinEqual(x, y *abstract.Value) *ssa.Value {
	mayBothBeNumbers := x.Kinds&abstract.Numeric != 0 && y.Kinds&abstract.Numeric != 0
	switch {
	case x.Kinds.Within(byIdentity), y.Kinds.Within(byIdentity):
		return b.Identical(x, y)
	case x.Rep() == guards.Int && y.Rep() == guards.Int:
		kinds := x.Kinds | y.Kinds
		return b.Emit(guards.IntEq, b.Held(x, guards.Int, kinds), b.Held(y, guards.Int, kinds))
	case x.AsChar(b.VM.UTF8) != nil && y.AsChar(b.VM.UTF8) != nil:
		return b.Emit(guards.CharEq, x.AsChar(b.VM.UTF8), y.AsChar(b.VM.UTF8))
	case x.HasText() && y.HasText():
		equal := b.And(b.IsKind(x, types.String), b.And(b.IsKind(y, types.String), b.textsEqual(x, y)))
		if x.Kinds&y.Kinds&types.Nil != 0 {
			return b.Or(equal, b.And(b.IsKind(x, types.Nil), b.IsKind(y, types.Nil)))
		}
		return equal
	case y.Kinds&types.Object == 0 && x.Kinds&y.Kinds == 0 && !mayBothBeNumbers:
		return Condition(false)
	}
	return nil
}

// Comparison is x == y, as mrb_equal and the opcode find it.
type Comparison struct {
	X, Y     *abstract.Value
	IsOpcode bool
	// Follow goes on with the result. Send is followed instead if X has an == of its own.
	Follow func(isEqual *ssa.Value)
	Send   func()
	// SendToAny is Send for an X of unknown class. If it is nil, such an X fails a guard unless its == is plain.
	SendToAny func()

	hasTriedItsClass bool
}

// Compare follows a comparison for each class that its operands are expected to have.
func (b *Builder) Compare(c Comparison) {
	if result := b.equal(c.X, c.Y, c.IsOpcode); result != nil {
		c.Follow(result)
		return
	}
	x, y := b.Current(c.X), b.Current(c.Y)
	again := func(*abstract.Value) { b.Compare(c) }
	alternatives, _ := b.ExpectedProofs(x)
	hasFewClasses := len(alternatives) > 0 && len(alternatives) <= policy.MostAlternatives
	switch {
	case !x.IsResolvable() && hasFewClasses:
		var rest func()
		if x.Expected().Kinds == abstract.Numeric && b.Policy.DoubtsNumbers() {
			rest = func() { b.comparePlainly(c) }
		}
		b.Split(x, alternatives, again, rest)
	case x.IsResolvable() && b.relyOnEquality(x.Kinds) == 0:
		b.compareObject(c)
	case x.IsResolvable():
		b.compareWithAny(x, y, again, c.Follow)
	case y.IsResolvable() && y.Kinds.Within(types.Array|types.Hash|types.Object) && x.Kinds&y.Kinds != 0 && !c.hasTriedItsClass:
		// What is compared with an object is likely to be of its class.
		c.hasTriedItsClass = true
		b.Split(x, []abstract.Proof{{Kinds: y.Kinds, Class: y.Class}}, again, func() { b.Compare(c) })
	case y.Kinds.Single() && y.Kinds.Within(byContent):
		b.compareWithAny(y, x, again, func(result *ssa.Value) {
			b.whereEqualityIsPlain(c, func() { c.Follow(result) })
		})
	default:
		b.comparePlainly(c)
	}
}

func (b *Builder) comparePlainly(c Comparison) {
	b.whereEqualityIsPlain(c, func() { c.Follow(b.Emit(guards.PlainEqual, b.Peek(c.X), b.Peek(c.Y))) })
}

// whereEqualityIsPlain follows an X whose == is the builtin of an Integer or a String, or identity.
func (b *Builder) whereEqualityIsPlain(c Comparison, follow func()) {
	x := b.Current(c.X)
	plain := b.relyOnEquality(x.Kinds &^ types.Float)
	fact := b.IdentityFact(b.AnyObject())
	switch {
	case fact == nil:
		b.ProveKind(x, plain)
	case c.SendToAny == nil || x.Kinds.Within(plain):
		b.RequireFinds(x, plain, fact)
	default:
		isPlain := b.Emit(guards.HoldsFor, b.Peek(x), ssa.Token(int(plain)), b.FactToken(fact))
		b.walker.Fork(isPlain, 0.9, follow, func() { b.compareByOwnMethod(c) })
		return
	}
	follow()
}

// compareByOwnMethod follows an X of unknown class whose == is not plain.
func (b *Builder) compareByOwnMethod(c Comparison) {
	kinds := b.Current(c.X).Kinds & (types.Float | types.Array | types.Hash)
	if b.VM.NoFloat {
		kinds &^= types.Float
	}
	var alternatives []abstract.Proof
	for _, kind := range kinds.Each() {
		alternatives = append(alternatives, abstract.OfKinds(kind))
	}
	b.Split(c.X, alternatives, func(*abstract.Value) { b.Compare(c) }, func() { b.sendUnlessIdentical(c, c.SendToAny) })
}

func (b *Builder) sendUnlessIdentical(c Comparison, send func()) {
	if b.testsIdentityFirst(c.IsOpcode) {
		b.walker.Fork(b.Identical(c.X, c.Y), 0.2, func() { c.Follow(Condition(true)) }, send)
		return
	}
	// Whether such a VM asks depends on what has ever been redefined.
	b.Require(b.Not(b.Identical(c.X, c.Y)), report.OutOfDomain, "an object compared with itself")
	send()
}

func (b *Builder) compareObject(c Comparison) {
	if fact := b.IdentityFact(b.Current(c.X).Proof); fact != nil {
		b.Rely(*fact)
		c.Follow(b.Identical(c.X, c.Y))
		return
	}
	m := b.Find(b.Current(c.X).Proof, "==")
	isProgramsOwn := m != nil && m.Kind == program.Bytecode && !m.Library.Bundled
	if b.VM.SendsEqualToItself && isProgramsOwn && !b.testsIdentityFirst(c.IsOpcode) {
		c.Send()
		return
	}
	b.sendUnlessIdentical(c, c.Send)
}

// compareWithAny compares a String or a number with a value of any class.
func (b *Builder) compareWithAny(known, v *abstract.Value, again func(*abstract.Value), follow func(*ssa.Value)) {
	alternatives := []abstract.Proof{abstract.OfKinds(known.Kinds)}
	if known.Kinds&abstract.Numeric != 0 && !b.VM.NoFloat {
		alternatives = append(alternatives, abstract.OfKinds(abstract.Numeric&^known.Kinds))
	}
	b.Split(v, alternatives, again, func() {
		// A subclass of String, a Bignum or a Rational may be equal too.
		switch {
		case b.Current(v).IsPlainObject():
		case known.Kinds == types.String:
			b.RuleOutSubclass(v, types.String)
		case b.Current(v).Kinds&types.Object != 0 && b.Current(v).Exists():
			isNoNumber := b.Or(b.IsKind(v, types.Any&^types.Object), b.Emit(guards.HasVariables, b.Peek(v)))
			b.Require(isNoNumber, report.WrongType, "a Bignum, a Rational or a Complex")
		}
		follow(Condition(false))
	})
}
