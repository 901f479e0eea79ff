package abstract

// A join is the least upper bound of a template and one more path. Its invariants:
//   - both fit the result, once guards have run and objects have been made on the way in;
//   - identity is kept: an object stays unmade only if it pairs with exactly one object on the other side;
//   - joining again with the same path changes nothing, so a loop's template settles.

import (
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// Joining says where a join is, and so how bold it may be.
type Joining struct {
	IsLoop    bool // a guard before a loop saves one on every round
	MustExist bool // the VM may come back here, with real objects
	IsUTF8    bool // how the VM counts characters
	Numbers   guards.HeapNumbers
	// AddsNoGuards turns speculation off.
	AddsNoGuards bool
}

// Joiner holds the pairs that a join has found.
type Joiner struct {
	Joining
	// Changed says that the joined template is wider than the one that it started from.
	Changed bool

	heap       *Heap
	pairs      map[[2]*Value]*Value
	partner    map[*Value]*Value // of each value of the template, and each unmade object of the path
	mustMake   map[*Value]bool   // objects that must be made on the way in
	leftUnmade map[*Value]bool   // by this try
	mustRetry  bool              // an object that was left unmade has turned out to need making
}

// Join gives the narrowest template that fits t and a path's slots. Without a t, it is the path's own.
func Join(how Joining, t *Template, heap *Heap, slots []*Value) (*Template, *Joiner) {
	if t == nil {
		t = &Template{Slots: slots}
	}
	mustMake := map[*Value]bool{}
	for {
		j := &Joiner{
			Joining: how, heap: heap, mustMake: mustMake,
			pairs: map[[2]*Value]*Value{}, partner: map[*Value]*Value{}, leftUnmade: map[*Value]bool{},
		}
		joined := &Template{Slots: j.slots(t.Slots, slots)}
		if !j.mustRetry {
			return joined, j
		}
	}
}

// Widen is Join, with the variables that both sides know.
func Widen(how Joining, t *Template, heap *Heap, slots []*Value) (*Template, *Joiner) {
	joined, j := Join(how, t, heap, slots)
	known := heap.Fields
	if t != nil {
		known = t.Fields
	}
	for _, field := range known {
		if both, ok := j.field(field); ok {
			joined.Fields = append(joined.Fields, both)
		}
	}
	return joined, j
}

func (j *Joiner) slots(patterns, values []*Value) []*Value {
	joined := make([]*Value, len(values))
	for i, v := range values {
		if v == nil && patterns[i] == nil {
			continue
		}
		// Only a local that was never written is missing on one side alone.
		joined[i] = j.value(OrNil(patterns[i]), OrNil(v))
		j.Changed = j.Changed || patterns[i] == nil
	}
	return joined
}

func (j *Joiner) value(pattern, v *Value) *Value {
	pattern, v = j.heap.Resolve(pattern), j.heap.Resolve(v)
	pair := [2]*Value{pattern, v}
	if joined := j.pairs[pair]; joined != nil {
		return joined
	}
	j.pairUp(pattern, v)

	joined := j.unmade(pattern, v)
	if joined == nil {
		j.requireMaking(pattern)
		j.requireMaking(v)
		joined = j.Existing(pattern, v)
	}
	j.pairs[pair] = joined
	j.Changed = j.Changed || isWider(joined, pattern)
	return joined
}

// pairUp keeps identity: what is one value on one side and two on the other must be made.
func (j *Joiner) pairUp(pattern, v *Value) {
	if j.partner[pattern] != nil && !pattern.IsConstant() {
		j.Changed = true
		j.requireMaking(pattern)
	}
	j.partner[pattern] = v
	if v.Shape == Real || v == pattern {
		return
	}
	if j.partner[v] != nil {
		j.requireMaking(v)
	}
	j.partner[v] = pattern
}

func isWider(joined, pattern *Value) bool {
	isHeldAlike := joined.Shape == pattern.Shape && joined.Rep() == pattern.Rep() && joined.IsConstant() == pattern.IsConstant()
	isBoxedAlike := (joined.Boxed == nil) == (pattern.Boxed == nil) && joined.mayBeSentinel == pattern.mayBeSentinel
	return !isHeldAlike || !isBoxedAlike || joined.Proof != pattern.Proof || !SameClaim(joined.Expected(), pattern.Expected())
}

// requireMaking records that an object, and so all inside it, cannot stay unmade.
func (j *Joiner) requireMaking(v *Value) {
	if v.Exists() {
		return
	}
	j.heap.Reach(v, map[*Value]bool{}, func(part *Value) {
		j.mustMake[part] = true
		j.mustRetry = j.mustRetry || j.leftUnmade[part]
	})
}

func (j *Joiner) mayStayUnmade(a, b *Value) bool {
	switch {
	case j.mustMake[a] || j.mustMake[b]:
		return false
	case j.MustExist && !a.IsUnmadeProc():
		return false
	case a.Shape == Owned:
		return false
	}
	return a.Shape != Real || b.Shape != Real
}

// unmade joins two objects of one shape, or gives nil.
func (j *Joiner) unmade(a, b *Value) *Value {
	if !j.mayStayUnmade(a, b) {
		return nil
	}
	var joined *Value
	switch {
	case a.Shape != Char && a.hasSameForm(b):
		joined = a.Copy()
		joined.Parts = make([]*Value, len(a.Parts))
	case a.AsView() != nil && b.AsView() != nil && a.Fold == b.Fold:
		joined = NewView(nil, nil, Nil(), a.Fold)
		joined.Kinds = a.Kinds | b.Kinds
	case a.AsChar(j.IsUTF8) != nil && b.AsChar(j.IsUTF8) != nil:
		joined = NewChar(Parameter(guards.Char), a.Kinds|b.Kinds)
	default:
		return nil
	}
	j.leftUnmade[a], j.leftUnmade[b] = a.Shape != Real, b.Shape != Real
	if joined.Shape == View {
		a, b = a.AsView(), b.AsView()
	}
	for i := range joined.Parts {
		joined.Parts[i] = j.value(a.Parts[i], b.Parts[i])
	}
	return joined
}

// Existing joins two values that exist by the time that they get here.
func (j *Joiner) Existing(a, b *Value) *Value {
	isSameConstant := a.IsConstant() && b.IsConstant() && ssa.Same(a.SSA, b.SSA) && a.Proof == b.Proof
	// A Float's bits are not worth checking when the VM comes back.
	isLoopFloat := j.IsLoop && a.Kinds == types.Float
	if isSameConstant && !isLoopFloat {
		constant := a.Copy()
		constant.Boxed, constant.IsInline = nil, false
		return constant
	}

	first, second := a.Proof, b.Proof
	if !a.isSettled && !j.AddsNoGuards {
		first, second = j.speculate(a, b), j.speculate(b, a)
	}
	joined := &Value{Proof: first.Union(second), Claim: UnionOfClaims(a.Expected(), b.Expected())}
	hasWidened := j.IsLoop && !a.IsConstant() && !joined.Implies(a.Proof)
	joined.isSettled = a.isSettled || hasWidened
	joined.isDemanded = a.isDemanded && !hasWidened

	switch kinds := joined.Kinds; {
	case kinds == types.Nil:
		return Nil()
	case kinds.Within(types.Bool):
		joined.SSA = Parameter(guards.Bool)
	case kinds == types.String && (a.Shape != Real || b.Shape != Real):
		joined.Shape = Owned
		joined.SSA = Parameter(guards.Object)
		joined.Reusable = Parameter(guards.Bool)
	default:
		joined.SSA = Parameter(joined.BestRep())
	}
	j.passBox(joined, a, b)
	return joined
}

// passBox gives a number's pattern a parameter for its box, if both sides have one. A constant such as Float::MAX,
// which a search starts from, is likely to be an object. Its box is passed in any case, where making the other's is cheap.
func (j *Joiner) passBox(joined, a, b *Value) {
	if !joined.MayBeHeapNumber(j.Numbers.Any) {
		return
	}
	mayBeSentinel := func(v *Value) bool { return v.mayBeSentinel || v.box().Is(ssa.Looked) }
	joined.mayBeSentinel = joined.Kinds&j.Numbers.Rarely != 0 && (mayBeSentinel(a) || mayBeSentinel(b))
	if joined.mayBeSentinel || (a.box() != nil && b.box() != nil) {
		joined.Boxed = Parameter(guards.Boxed)
	}
}

// speculate gives the proof that v will have after a guard on the way in, if the other path makes one worth it.
func (j *Joiner) speculate(v, other *Value) Proof {
	if other.isDemanded && v.IsBoxed() && other.Implies(v.Proof) {
		return other.Proof
	}
	expected := v.Expected()
	if !v.IsBoxed() || v.Implies(other.Proof) || !expected.Known() {
		return v.Proof
	}
	expectsInteger := expected.Kinds.Within(types.Integer|types.Nil) && expected.Kinds != types.Nil
	if expectsInteger && other.Rep() == guards.Int {
		return OfKinds(expected.Kinds)
	}
	isWorthKeeping := other.Kinds == types.Float || other.Kinds == types.String || (j.IsLoop && other.IsResolvable())
	if isWorthKeeping && SameClaim(expected, other.Expected()) {
		return Proof{Kinds: other.Kinds, Class: other.Class}
	}
	return v.Proof
}
