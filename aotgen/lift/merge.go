package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/build"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

// slotsOf lists every frame's slots in a row, nil where dead.
func (l *lifter) slotsOf(st *state) (slots []*value) {
	for depth, f := range st.frames {
		for slot, v := range f.regs {
			if !l.isLive(st, depth, slot) {
				v = nil
			}
			slots = append(slots, st.Resolve(v))
		}
	}
	return slots
}

// stateOf deals the slots of an instantiated template out to frames like those of a path.
func stateOf(filled *abstract.Template, like *state, block *ssa.Block) *state {
	frames := like.frames
	st := &state{Path: build.Path{Block: block}, frames: slices.Clone(frames), isDirty: slices.Clone(like.isDirty)}
	st.Fields = filled.Fields
	slots := filled.Slots
	for i := range st.frames {
		count := len(frames[i].regs)
		st.frames[i].regs, slots = slices.Clone(slots[:count]), slots[count:]
	}
	return st
}

// widen fits a template, which may be nil, to a path.
func (l *lifter) widen(how abstract.Joining, t *abstract.Template, st *state) (*abstract.Template, *abstract.Joiner) {
	return abstract.Widen(how, t, &st.Heap, l.slotsOf(st))
}

// merge joins paths that have come to one instruction. It gives nil if none could.
func (l *lifter) merge(states []*state) *state {
	if len(states) > 1 {
		states = l.holdSameLocals(l.keepBlocks(states))
	}
	if len(states) == 0 {
		return nil
	}
	if len(states) == 1 {
		return states[0]
	}
	var t *abstract.Template
	for _, st := range states {
		t, _ = l.widen(l.Joining(), t, st)
	}
	target := l.Func.NewBlock()
	var arrived []*state
	for _, st := range states {
		if l.tryJump(st, t, target) {
			arrived = append(arrived, st)
		}
	}
	if len(arrived) == 0 {
		return nil
	}

	filled, _ := t.Instantiate(l.addParameters(target, t.Reps(), arrived))
	merged := stateOf(filled, arrived[0], target)
	if !slices.ContainsFunc(arrived, func(st *state) bool { return st.checkpoint != arrived[0].checkpoint }) {
		merged.checkpoint = arrived[0].checkpoint
	}
	return merged
}

// addParameters gives the value of each of a template's parameters at a block. If all paths give one the same
// value, it is that value, and their jumps drop the argument. Otherwise it is a new parameter of the block.
func (l *lifter) addParameters(target *ssa.Block, reps []guards.Rep, arrived []*state) []*ssa.Value {
	values := slices.Clone(arrived[0].Block.End.Args)
	for i, first := range slices.Backward(values) {
		differs := func(st *state) bool { return !ssa.Same(st.Block.End.Args[i], first) }
		if slices.ContainsFunc(arrived, differs) {
			values[i] = l.Func.NewValue(reps[i])
			values[i].Name = first.Name
			target.Params = slices.Insert(target.Params, 0, values[i])
			continue
		}
		for _, st := range arrived {
			st.Block.End.Args = slices.Delete(st.Block.End.Args, i, i+1)
		}
	}
	return values
}

// keepBlocks ends the paths that have put something else where others hold a caller's block, which merging would have to make.
func (l *lifter) keepBlocks(states []*state) []*state {
	top := states[0].top()
	for slot := range top.regs {
		holdsBlock := func(st *state) bool {
			v := st.Resolve(st.top().regs[slot])
			return v != nil && (v.Shape == abstract.SymbolProc || (v.Shape == abstract.Closure && v.Home < top.depth))
		}
		if !slices.ContainsFunc(states, func(st *state) bool { return holdsBlock(st) && l.isLive(st, top.depth, slot) }) {
			continue
		}
		var kept []*state
		for _, st := range states {
			if holdsBlock(st) {
				kept = append(kept, st)
			} else {
				l.attempt(st, func() { l.endPathWithoutBlock(l.Current(l.frame().regs[slot])) })
			}
		}
		states = kept
	}
	return states
}

// endPathWithoutBlock ends a path that holds v where others hold a block. If that is the block, made, they must make it too.
func (l *lifter) endPathWithoutBlock(v *value) {
	if v != nil && v.SSA != nil && v.SSA.IsResultOf(guards.NewClosure, guards.NewDetached) {
		l.decideOnce(makeBlockAtOnce.of(v.SSA.Def.Args[0].Const.Body), "one path makes the block")
	}
	l.EndColdPath(report.WrongType, "the block is replaced")
}

// tryJump is jump for any path. It says no if the path ended on the way.
func (l *lifter) tryJump(st *state, t *abstract.Template, target *ssa.Block) (hasArrived bool) {
	l.attempt(st, func() {
		l.jump(t, target)
		hasArrived = true
	})
	return hasArrived
}

// jump ends the current path at a block whose parameters are the template's.
func (l *lifter) jump(t *abstract.Template, target *ssa.Block) {
	args := l.conform(t, l.slotsOf(l.st))
	l.st.Block.End = ssa.End{Kind: ssa.Jump, Edges: []*ssa.Block{target}, Args: args}
}

func (l *lifter) conform(t *abstract.Template, slots []*value) []*ssa.Value {
	l.isMerging = true
	defer func() { l.isMerging = false }()
	return l.Conform(t, slots)
}
