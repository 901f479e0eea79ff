package build

import (
	"cmp"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// Joining is how paths are joined on this VM.
func (t *Target) Joining() abstract.Joining {
	return abstract.Joining{IsUTF8: t.VM.UTF8, Numbers: t.Numbers, AddsNoGuards: t.Skipped.Has(policy.Speculation)}
}

// Conform guards, boxes and makes a path's values until they fit a template, and gives the template's arguments.
func (b *Builder) Conform(t *abstract.Template, slots []*abstract.Value) (args []*ssa.Value) {
	f := fitter{Builder: b, sources: map[*abstract.Value]*abstract.Value{}, isTaken: map[*abstract.Value]bool{}}
	for i, pattern := range t.Slots {
		if pattern != nil {
			f.fit(pattern, abstract.OrNil(slots[i]))
		}
	}
	fieldSlots := map[*abstract.Field]*ssa.Value{}
	for i := range t.Fields {
		fieldSlots[&t.Fields[i]] = f.fitField(&t.Fields[i])
	}
	f.keepIdentities(t)
	t.Walk(
		func(pattern *abstract.Value) { args = append(args, f.arguments(pattern)...) },
		func(field *abstract.Field) { args = append(args, fieldSlots[field]) },
	)
	return args
}

type fitter struct {
	*Builder
	sources map[*abstract.Value]*abstract.Value // the path's value for each pattern
	isTaken map[*abstract.Value]bool            // owned Strings that a pattern has
}

// fitField reads a variable that the template knows, and gives its slot if the template knows that too.
func (f fitter) fitField(want *abstract.Field) *ssa.Value {
	holder := want.Holder
	if holder != nil {
		holder = cmp.Or(f.sources[holder], holder)
		f.fit(want.Holder, holder)
	}
	f.fit(want.Value, f.Read(holder, want.Name, want.Claim))
	if want.Slot == nil {
		return nil
	}
	return f.slotOf(holder, want.Name)
}

func (f fitter) fit(pattern, v *abstract.Value) {
	v = f.Current(v)
	if first := f.sources[pattern]; first != nil && !pattern.IsConstant() {
		// Only values that come from the VM can differ from what the join saw.
		if f.Current(first) != v && !pattern.IsUnmadeProc() {
			f.Require(f.Emit(guards.Identical, f.Box(first), f.Box(v)), report.WrongType, "expected one object")
		}
		return
	}
	f.sources[pattern] = v
	switch pattern.Shape {
	case abstract.Real:
		v = f.Prove(f.Escape(v), pattern.Proof)
		if pattern.IsConstant() && !ssa.Same(pattern.SSA, v.SSA) {
			f.Require(f.Identical(pattern, v), report.WrongType, "expected a constant")
		}
	case abstract.Owned:
		v = f.ProveKind(f.Make(v), types.String)
		if f.isTaken[v] {
			f.Escape(v) // two parameters will refer to it
		}
		f.isTaken[v] = true
	default:
		if pattern.Shape == abstract.View {
			v = v.AsView()
		}
		for i, part := range pattern.Parts {
			f.fit(part, v.Parts[i])
		}
	}
}

// keepIdentities guards each number that loses its box on the way in, or that goes on as two values.
func (f fitter) keepIdentities(t *abstract.Template) {
	var patterns []*abstract.Value
	takers := map[*abstract.Value]int{}
	t.Walk(func(pattern *abstract.Value) {
		if source := f.Current(f.sources[pattern]); source != nil && f.HasIdentity(source) {
			takers[source]++
			patterns = append(patterns, pattern)
		}
	}, func(*abstract.Field) {})
	for _, pattern := range patterns {
		v := f.Current(f.sources[pattern])
		getsBox := pattern.Boxed != nil || pattern.IsBoxed()
		if !getsBox && (v.Boxed != nil || takers[v] > 1) {
			f.requireNoIdentity(v)
		}
	}
}

func (f fitter) arguments(pattern *abstract.Value) []*ssa.Value {
	if pattern.SSA == nil || pattern.IsConstant() {
		return nil
	}
	v := f.Current(f.sources[pattern])
	switch {
	case pattern.Shape == abstract.Char:
		return []*ssa.Value{f.AsChar(v)}
	case v.Shape == abstract.Owned:
		return []*ssa.Value{v.SSA, v.Reusable}
	case pattern.Shape == abstract.Owned:
		return []*ssa.Value{v.SSA, Condition(false)}
	case pattern.Boxed != nil:
		return []*ssa.Value{f.Held(v, pattern.Rep(), pattern.Kinds), f.Box(v)}
	}
	return []*ssa.Value{f.Held(v, pattern.Rep(), pattern.Kinds)}
}
