package abstract

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

// Template is what several paths have in common where they meet. Its values are patterns: each SSA value
// in them that is not a constant stands for a parameter of the block, which other compilers call a phi.
type Template struct {
	Slots  []*Value // nil where dead
	Fields []Field
}

// Parameter stands for a block's parameter in a pattern.
func Parameter(rep guards.Rep) *ssa.Value { return ssa.Unnumbered(rep) }

// MayBeDemanded reports whether a pattern is boxed, of no one class, and has not been found too varied.
func (v *Value) MayBeDemanded() bool {
	return v.IsBoxed() && !v.IsConstant() && !v.IsResolvable() && !v.isSettled
}

// Demand narrows a pattern to objects of one class, which every path must then be guarded for.
func (v *Value) Demand(p Proof) {
	v.Proof, v.SSA, v.isDemanded = p, Parameter(p.BestRep()), true
}

// Walk visits each pattern, and each field whose slot is known, once and in the order of their parameters.
func (t *Template) Walk(visitPattern func(*Value), visitSlot func(*Field)) {
	seen := map[*Value]bool{}
	var patterns Heap // no pattern has a successor
	for _, pattern := range t.Slots {
		patterns.Reach(pattern, seen, visitPattern)
	}
	for i := range t.Fields {
		field := &t.Fields[i]
		patterns.Reach(field.Holder, seen, visitPattern)
		patterns.Reach(field.Value, seen, visitPattern)
		if field.Slot != nil {
			visitSlot(field)
		}
	}
}

// Reps lists the representations of the template's parameters.
func (t *Template) Reps() (reps []guards.Rep) {
	t.Walk(func(pattern *Value) {
		for _, v := range []*ssa.Value{pattern.SSA, pattern.Reusable, pattern.Boxed} {
			if v != nil && v.Const == nil {
				reps = append(reps, v.Storage())
			}
		}
	}, func(*Field) { reps = append(reps, guards.Slot) })
	return reps
}

// Instantiate copies the template with these values for its parameters. It also gives the copy of each pattern.
func (t *Template) Instantiate(values []*ssa.Value) (*Template, map[*Value]*Value) {
	next := func() *ssa.Value {
		v := values[0]
		values = values[1:]
		return v
	}
	copies := map[*Value]*Value{}
	slots := map[*Field]*ssa.Value{}
	t.Walk(func(pattern *Value) {
		v := pattern.Copy()
		v.isSettled, v.isDemanded = false, false
		if v.SSA != nil && v.SSA.Const == nil {
			v.SSA = next()
		}
		if v.Reusable != nil {
			v.Reusable = next()
		}
		if v.Boxed != nil {
			v.Boxed = next()
		}
		copies[pattern] = v
	}, func(field *Field) { slots[field] = next() })

	copiesOf := func(patterns []*Value) []*Value {
		found := make([]*Value, len(patterns))
		for i, pattern := range patterns {
			found[i] = copies[pattern]
		}
		return found
	}
	for _, v := range copies {
		v.Parts = copiesOf(v.Parts)
	}
	result := &Template{Slots: copiesOf(t.Slots), Fields: slices.Clone(t.Fields)}
	for i := range result.Fields {
		field := &result.Fields[i]
		field.Holder = copies[field.Holder]
		field.Value = copies[field.Value]
		field.Slot = slots[&t.Fields[i]]
	}
	return result, copies
}
