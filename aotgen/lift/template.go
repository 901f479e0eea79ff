package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// template is what several paths have in common where they meet. Its values are patterns:
// each SSA value in them that is not a constant stands for a parameter.
type template struct {
	slots  []*value // nil where dead
	fields []field
}

// joining says how bold a join may be.
type joining struct {
	isLoop    bool // a guard before a loop saves one on every round
	mustExist bool // the VM may come back here, with real objects
}

// joiner widens a template so that it also fits another path.
type joiner struct {
	joining
	st      *state
	isUTF8  bool
	pairs   map[[2]*value]*value
	partner map[*value]*value // of each value of the template, and each unmade object of the path
	made    map[*value]bool   // objects that must be made on the way in
	kept    map[*value]bool   // objects that this try has left unmade
	clashed bool
	changed bool
}

// join gives the narrowest template that fits t and the path's values, and whether it differs from t.
func (l *lifter) join(how joining, t *template, st *state, slots []*value) (*template, *joiner) {
	j := &joiner{joining: how, st: st, isUTF8: l.VM.UTF8, made: map[*value]bool{}}
	if t == nil {
		t = &template{slots, st.fields}
	}
	for {
		j.pairs, j.partner, j.kept, j.clashed, j.changed = map[[2]*value]*value{}, map[*value]*value{}, map[*value]bool{}, false, false
		joined := &template{slots: make([]*value, len(slots))}
		for i, v := range slots {
			if v != nil && t.slots[i] != nil {
				joined.slots[i] = j.value(t.slots[i], v)
			} else if v != nil || t.slots[i] != nil {
				// Only a local that was never written is missing on one side alone.
				joined.slots[i] = j.value(orNil(t.slots[i]), orNil(v))
				j.changed = j.changed || t.slots[i] == nil
			}
		}
		if !j.clashed {
			return joined, j
		}
	}
}

func orNil(v *value) *value {
	if v == nil {
		return nilValue()
	}
	return v
}

func (j *joiner) value(a, b *value) *value {
	a, b = j.st.resolve(a), j.st.resolve(b)
	if joined := j.pairs[[2]*value{a, b}]; joined != nil {
		return joined
	}
	// What was one value and is two on this path must be two in the template.
	if other := j.partner[a]; other != nil && !a.isConstant() {
		j.changed = true
		j.mustMake(a)
	}
	j.partner[a] = b
	if b.shape != real && b != a {
		if other := j.partner[b]; other != nil {
			j.mustMake(b)
		}
		j.partner[b] = a
	}

	joined := j.unmade(a, b)
	if joined == nil {
		j.mustMake(a)
		j.mustMake(b)
		joined = j.existing(a, b)
	}
	j.pairs[[2]*value{a, b}] = joined
	j.changed = j.changed || joined.shape != a.shape || joined.proof != a.proof || joined.rep() != a.rep() ||
		joined.isConstant() != a.isConstant() || !sameClaim(joined.expected(), a.expected())
	return joined
}

func sameClaim(a, b types.Claim) bool {
	return a.Kinds == b.Kinds && slices.Equal(a.Classes, b.Classes)
}

// mustMake records that an object, and so all inside it, cannot stay unmade.
func (j *joiner) mustMake(v *value) {
	if v.shape == real || v.shape == owned {
		return
	}
	j.st.reach(v, map[*value]bool{}, func(part *value) {
		j.made[part] = true
		j.clashed = j.clashed || j.kept[part]
	})
}

func parameter(rep guards.Rep) *ssa.Value { return ssa.Unnumbered(rep) }

// unmade joins two objects of one shape, or gives nil.
func (j *joiner) unmade(a, b *value) *value {
	if j.made[a] || j.made[b] || j.mustExist && !a.isProc() || a.shape == owned || a.shape == real && b.shape == real {
		return nil
	}
	var joined *value
	switch {
	case a.shape == b.shape && a.shape != char && a.proof == b.proof && a.text == b.text && a.flag == b.flag &&
		a.body == b.body && a.home == b.home && len(a.parts) == len(b.parts) && slices.Equal(a.names, b.names):
		joined = a.copied()
		joined.parts = make([]*value, len(a.parts))
	case a.asView() != nil && b.asView() != nil && a.text == b.text:
		joined = viewValue(nil, nil, nilValue(), a.text)
		joined.kinds = a.kinds | b.kinds
	case a.asChar(j.isUTF8) != nil && b.asChar(j.isUTF8) != nil:
		joined = charValue(parameter(guards.Char), a.kinds|b.kinds)
	default:
		return nil
	}
	j.kept[a], j.kept[b] = a.shape != real, b.shape != real
	if joined.shape == view {
		a, b = a.asView(), b.asView()
	}
	for i := range joined.parts {
		joined.parts[i] = j.value(a.parts[i], b.parts[i])
	}
	return joined
}

func (j *joiner) existing(a, b *value) *value {
	// A Float's bits are not worth checking when the VM comes back.
	if a.isConstant() && b.isConstant() && ssa.Same(a.ssa, b.ssa) && a.proof == b.proof && !(j.isLoop && a.kinds == types.Float) {
		return a.copied()
	}
	first, second := a.proof, b.proof
	if !a.settled {
		first, second = j.speculate(a, b), j.speculate(b, a)
	}
	joined := &value{proof: first.union(second), claim: unionClaims(a.expected(), b.expected())}
	joined.settled = a.settled || j.isLoop && !joined.implies(a.proof) && !a.isConstant()
	switch kinds := joined.kinds; {
	case kinds == types.Nil:
		return nilValue()
	case kinds.Within(types.Integer | types.Nil):
		joined.ssa = parameter(guards.Int)
	case kinds == types.Float:
		joined.ssa = parameter(guards.Float)
	case kinds.Within(types.Bool):
		joined.ssa = parameter(guards.Bool)
	case kinds == types.String && (a.shape != real || b.shape != real):
		joined.shape, joined.ssa, joined.reusable = owned, parameter(guards.Object), parameter(guards.Bool)
	case joined.isOnHeap():
		joined.ssa = parameter(guards.Object)
	default:
		joined.ssa = parameter(guards.Boxed)
	}
	return joined
}

// speculate gives the proof that v will have after a guard on the way in, if the other path makes one worth it.
func (j *joiner) speculate(v, other *value) proof {
	expected := v.expected()
	if v.shape != real || v.rep() != guards.Boxed || v.implies(other.proof) || !expected.Known() {
		return v.proof
	}
	switch {
	case other.rep() == guards.Int && expected.Kinds.Within(types.Integer|types.Nil) && expected.Kinds != types.Nil:
		return proof{kinds: expected.Kinds}
	case (other.kinds == types.Float || other.kinds == types.String || j.isLoop && other.resolvable()) && sameClaim(expected, other.expected()):
		return proof{kinds: other.kinds, class: other.class}
	}
	return v.proof
}
