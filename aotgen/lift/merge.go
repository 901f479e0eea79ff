package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// slotsOf lists every frame's slots in a row, nil where dead.
func (l *lifter) slotsOf(st *state) (slots []*value) {
	for depth, f := range st.frames {
		for slot, v := range f.regs {
			if !l.isLive(st, depth, slot) {
				v = nil
			}
			slots = append(slots, st.resolve(v))
		}
	}
	return slots
}

// widen fits a template, which may be nil, to a path, with the variables that both know.
func (l *lifter) widen(how joining, t *template, st *state) (*template, *joiner) {
	joined, j := l.join(how, t, st, l.slotsOf(st))
	known := st.fields
	if t != nil {
		known = t.fields
	}
	for _, f := range known {
		if both, ok := j.field(f); ok {
			joined.fields = append(joined.fields, both)
		}
	}
	return joined, j
}

// merge joins paths that have come to one instruction. It gives nil if none could.
func (l *lifter) merge(states []*state) *state {
	if len(states) == 1 {
		return states[0]
	}
	if states = l.keepBlocks(states); len(states) == 1 {
		return states[0]
	}
	var t *template
	for _, st := range states {
		t, _ = l.widen(joining{}, t, st)
	}
	target := l.fn.NewBlock()
	var arrived []*state
	for _, st := range states {
		l.attempt(st, func() {
			l.jump(t, target)
			arrived = append(arrived, st)
		})
	}
	if len(arrived) == 0 {
		return nil
	}

	// A parameter that every path gives the same value is that value.
	values, reps := slices.Clone(arrived[0].block.End.Args), t.reps()
	for i := len(values) - 1; i >= 0; i-- {
		if slices.ContainsFunc(arrived, func(st *state) bool { return !ssa.Same(st.block.End.Args[i], values[i]) }) {
			param := l.fn.NewValue(reps[i])
			param.Name = values[i].Name
			values[i] = param
			target.Params = slices.Insert(target.Params, 0, param)
			continue
		}
		for _, st := range arrived {
			st.block.End.Args = slices.Delete(st.block.End.Args, i, i+1)
		}
	}
	merged := l.stateOf(t, arrived[0].frames, target, values)
	if !slices.ContainsFunc(arrived, func(st *state) bool { return st.checkpoint != arrived[0].checkpoint }) {
		merged.checkpoint = arrived[0].checkpoint
	}
	return merged
}

// keepBlocks ends the paths that have put something else where others hold a caller's block, which merging would have to make.
func (l *lifter) keepBlocks(states []*state) []*state {
	top := states[0].top()
	for slot := range top.regs {
		holds := func(st *state) bool {
			v := st.resolve(st.top().regs[slot])
			return v != nil && (v.shape == symbolProc || v.shape == closure && v.home < top.depth)
		}
		if !slices.ContainsFunc(states, func(st *state) bool { return holds(st) && l.isLive(st, top.depth, slot) }) {
			continue
		}
		states = slices.DeleteFunc(slices.Clone(states), func(st *state) bool {
			if !holds(st) {
				l.attempt(st, func() { l.abandon(report.WrongType, "the block is replaced") })
			}
			return !holds(st)
		})
	}
	return states
}

// jump ends the current path at a block whose parameters are the template's.
func (l *lifter) jump(t *template, target *ssa.Block) {
	args := l.conform(t, l.slotsOf(l.st))
	l.st.block.End = ssa.End{Kind: ssa.Jump, Edges: []*ssa.Block{target}, Args: args}
}

// walk visits each pattern of the template once, in the order of its parameters.
func (t *template) walk(visit func(*value), slot func(*field)) {
	seen := map[*value]bool{}
	var none state
	for _, pattern := range t.slots {
		none.reach(pattern, seen, visit)
	}
	for i := range t.fields {
		none.reach(t.fields[i].holder, seen, visit)
		none.reach(t.fields[i].value, seen, visit)
		if t.fields[i].slot != nil {
			slot(&t.fields[i])
		}
	}
}

func (t *template) reps() (reps []guards.Rep) {
	t.walk(func(pattern *value) {
		for _, v := range []*ssa.Value{pattern.ssa, pattern.reusable} {
			if v != nil && v.Const == nil {
				reps = append(reps, v.Storage())
			}
		}
	}, func(*field) { reps = append(reps, guards.Slot) })
	return reps
}

// instantiate copies the template with these values for its parameters.
func (t *template) instantiate(values []*ssa.Value) (*template, map[*value]*value) {
	next := func() *ssa.Value {
		v := values[0]
		values = values[1:]
		return v
	}
	copies, slots := map[*value]*value{}, map[*field]*ssa.Value{}
	t.walk(func(pattern *value) {
		v := pattern.copied()
		if v.settled = false; v.ssa != nil && v.ssa.Const == nil {
			v.ssa = next()
		}
		if v.reusable != nil {
			v.reusable = next()
		}
		copies[pattern] = v
	}, func(f *field) { slots[f] = next() })

	lookUp := func(patterns []*value) []*value {
		found := make([]*value, len(patterns))
		for i, pattern := range patterns {
			found[i] = copies[pattern]
		}
		return found
	}
	for _, v := range copies {
		v.parts = lookUp(v.parts)
	}
	result := &template{slots: lookUp(t.slots), fields: slices.Clone(t.fields)}
	for i := range result.fields {
		f := &result.fields[i]
		f.holder, f.value, f.slot = copies[f.holder], copies[f.value], slots[&t.fields[i]]
	}
	return result, copies
}

func (l *lifter) stateOf(t *template, frames []frame, block *ssa.Block, values []*ssa.Value) *state {
	filled, _ := t.instantiate(values)
	return spread(filled, frames, block)
}

// spread deals a row of slots out to frames like these.
func spread(t *template, frames []frame, block *ssa.Block) *state {
	st := &state{block: block, frames: slices.Clone(frames), fields: t.fields}
	slots := t.slots
	for i := range st.frames {
		n := len(frames[i].regs)
		st.frames[i].regs, slots = slices.Clone(slots[:n]), slots[n:]
	}
	return st
}

// conform guards, boxes and makes the path's values until they fit the template, and gives its arguments.
func (l *lifter) conform(t *template, slots []*value) (args []*ssa.Value) {
	l.isMerging = true
	defer func() { l.isMerging = false }()
	f := fitter{lifter: l, sources: map[*value]*value{}, owners: map[*value]*value{}}
	for i, pattern := range t.slots {
		if pattern != nil {
			f.fit(pattern, orNil(slots[i]))
		}
	}
	places := map[*field]*ssa.Value{}
	for i := range t.fields {
		want := &t.fields[i]
		holder := want.holder
		if holder != nil && f.sources[holder] != nil {
			holder = f.sources[holder]
		}
		if holder != nil {
			f.fit(want.holder, holder)
		}
		f.fit(want.value, l.read(holder, want.name, want.claim))
		if want.slot != nil {
			places[want] = l.slotOf(holder, want.name)
		}
	}
	t.walk(func(pattern *value) { args = append(args, f.arguments(pattern)...) }, func(want *field) { args = append(args, places[want]) })
	return args
}

type fitter struct {
	*lifter
	sources map[*value]*value // the path's value for each pattern
	owners  map[*value]*value // the pattern that has taken each owned String
}

func (f fitter) fit(pattern, v *value) {
	v = f.now(v)
	if first := f.sources[pattern]; first != nil {
		// Only values that come from the VM can differ from what the join saw.
		if f.now(first) != v && !pattern.isConstant() && !pattern.isProc() {
			f.require(f.emit(guards.Identical, f.box(first), f.box(v)), report.WrongType, "expected one object")
		}
		if !pattern.isConstant() {
			return
		}
	}
	f.sources[pattern] = v
	switch pattern.shape {
	case real:
		v = f.prove(f.escape(v), pattern.proof)
		if pattern.isConstant() && !ssa.Same(pattern.ssa, v.ssa) {
			f.require(f.identical(pattern, v), report.WrongType, "expected a constant")
		}
	case owned:
		v = f.proveKind(f.exist(v), types.String)
		if f.owners[v] != nil {
			f.escape(v)
		}
		f.owners[v] = pattern
	default:
		if pattern.shape == view {
			v = v.asView()
		}
		for i, part := range pattern.parts {
			f.fit(part, v.parts[i])
		}
	}
}

func (f fitter) arguments(pattern *value) []*ssa.Value {
	if pattern.ssa == nil || pattern.isConstant() {
		return nil
	}
	v := f.now(f.sources[pattern])
	switch {
	case pattern.shape == char:
		return []*ssa.Value{v.asChar(f.VM.UTF8)}
	case v.shape == owned:
		return []*ssa.Value{v.ssa, v.reusable}
	case pattern.shape == owned:
		return []*ssa.Value{v.ssa, ssa.Bool(guards.Bool, false)}
	}
	return []*ssa.Value{f.held(v, pattern.rep(), pattern.kinds)}
}

// held gives a real value in the representation that a parameter of those kinds has.
func (l *lifter) held(v *value, rep guards.Rep, kinds types.Kind) *ssa.Value {
	v = l.now(v)
	switch {
	case rep == guards.Boxed, rep == guards.Object:
		return l.box(v)
	case v.kinds == types.Nil:
		return ssa.Nil(rep)
	case v.rep() == guards.Boxed && rep == guards.Bool:
		return l.emit(guards.UnboxBool, v.ssa)
	case v.rep() == guards.Boxed:
		return l.emit(guards.UnboxOptInt, v.ssa)
	case v.kinds == types.Integer && kinds != types.Integer:
		l.require(l.emit(guards.HasInt, v.ssa), report.Overflow, "the smallest Integer")
	}
	return v.ssa
}
