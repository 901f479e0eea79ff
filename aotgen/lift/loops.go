package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// loop is a loop's header in one pass. Its template is a guess until every way back to it has fitted;
// one that does not widens the template, and the function is lifted again.
type loop struct {
	key      place
	how      joining
	template *template
	block    *ssa.Block
	values   map[*value]*value // the header's own value for each pattern
	wanted   []field           // variables that every way back knows and the header does not
	isClosed bool              // some path has come back
}

// place names an instruction of an activation from one pass to the next.
type place struct {
	site  string
	index int
}

// loopEnds gives, for the index of each loop's header, that of the last jump back to it.
func (s *Session) loopEnds(irep *rite.Irep) map[int]int {
	if s.loops[irep] == nil {
		s.loops[irep] = map[int]int{}
		for i, in := range irep.Insns {
			if in.Op.Jumps() && in.Target <= in.PC {
				s.loops[irep][irep.Index(in.Target)] = i
			}
		}
	}
	return s.loops[irep]
}

func (l *lifter) enterLoop(st *state) *state {
	l.st = st
	f := st.top()
	lp := &loop{key: place{f.site, f.index}, block: l.fn.NewBlock()}
	hooks := l.loopHooks()
	lp.how = joining{isLoop: true, mustExist: len(hooks) > 0}

	if lp.how.mustExist {
		l.expectValuesFromVM(lp)
	}
	remembered := l.memory.templates[lp.key]
	t, j := l.widen(lp.how, remembered, st)
	if remembered == nil {
		l.expectChanges(t)
	} else {
		t.fields = l.withLoaded(j, remembered.fields)
	}
	l.memory.templates[lp.key], lp.template = t, t

	entered := false
	l.attempt(st, func() {
		l.jump(t, lp.block)
		entered = true
	})
	if !entered {
		return nil
	}
	for i, rep := range t.reps() {
		param := l.fn.NewValue(rep)
		param.Name = st.block.End.Args[i].Name
		lp.block.Params = append(lp.block.Params, param)
	}
	f.loops[f.index] = lp
	filled, values := t.instantiate(lp.block.Params)
	lp.values = values
	header := spread(filled, st.frames, lp.block)
	if len(hooks) > 0 {
		l.resumeLoop(lp, header, hooks)
	}
	l.st = header
	l.live(header, func(depth, slot int, v *value) {
		if slot < header.frames[depth].receiverSlot() {
			l.setAt(depth, slot, v) // for the names
		}
	})
	l.emitFor(report.Preempted, "a switch of tasks is due", guards.Lap)
	return header
}

// expectValuesFromVM prepares for a round that the VM has run, on paths that native code has not followed.
func (l *lifter) expectValuesFromVM(lp *loop) {
	for depth := range l.st.frames {
		f := &l.st.frames[depth]
		for r := range f.receiverSlot() {
			if f.regs[r] == nil {
				// A local that was never written must be part of the template, or its new value would be lost.
				if f.regs[r] = nilValue(); !l.isLive(l.st, depth, r) {
					f.regs[r] = nil
				}
			}
			if v := l.now(f.regs[r]); v != nil && v.isConstant() && v.kinds != types.Integer && l.memory.open[lp.key] && l.mayAssign(f, r) {
				f.regs[r] = unknown(l.box(v), types.Claim{})
			}
		}
	}
}

// mayAssign reports whether a round of the current loop could change a register of the frame.
func (l *lifter) mayAssign(f *frame, register int) bool {
	return l.isSharedWithBlocks(f.irep, register) || f == l.frame() && assigns(f.irep, f.irep.Insns[f.index:l.loopEnds(f.irep)[f.index]], register)
}

// openLoops notes that the VM may finish a round of the loops around the current instruction.
func (l *lifter) openLoops() {
	for _, f := range l.st.frames {
		for header, lp := range f.loops {
			if lp.how.mustExist && f.index <= l.loopEnds(f.irep)[header] && !l.memory.open[lp.key] {
				l.memory.open[lp.key], l.isStale = true, true
			}
		}
	}
}

// expectChanges saves a pass for the commonest case: a counter that starts as a constant.
func (l *lifter) expectChanges(t *template) {
	f := l.frame()
	first := len(t.slots) - len(f.regs)
	for i := f.index; i <= l.loopEnds(f.irep)[f.index]; i++ {
		writes := f.irep.Access(&f.irep.Insns[i]).Writes
		for r := writes.First; r < min(writes.End(), f.irep.NLocals); r++ {
			if pattern := t.slots[first+r]; pattern != nil && pattern.kinds == types.Integer && pattern.isConstant() {
				t.slots[first+r] = made(parameter(guards.Int), types.Integer)
			}
		}
	}
}

// withLoaded joins a loop's variables with those of the way in, which will read the ones that it lacks.
func (l *lifter) withLoaded(j *joiner, fields []field) (joined []field) {
	for _, f := range fields {
		source, _, ok := j.counterpart(f.holder)
		if !ok {
			continue
		}
		if j.st.field(source, f.name) == nil && j.st.resolve(source) != nil && j.st.resolve(source).shape != real {
			continue
		}
		if source != nil && source.isConstant() {
			l.relyAgain(source.ssa.Const)
		}
		imagined := *j.st
		imagined.fields = []field{{holder: source, name: f.name, value: unknown(parameter(guards.Boxed), f.claim)}}
		if known := j.st.field(source, f.name); known != nil {
			imagined.fields[0] = *known
		}
		imagined.fields[0].slot = f.slot
		actual := j.st
		j.st = &imagined
		both, _ := j.field(f)
		j.st = actual
		joined = append(joined, both)
	}
	return joined
}

// closeLoop takes the current path back to a header.
func (l *lifter) closeLoop(lp *loop) {
	t, j := l.widen(lp.how, lp.template, l.st)
	l.noteWanted(lp, j)
	lp.isClosed = true
	for _, f := range lp.template.fields {
		if !slices.ContainsFunc(t.fields, func(kept field) bool { return kept.name == f.name }) {
			l.memory.unstable[variable{lp.key, f.name}] = true
		}
	}
	if j.changed || len(t.fields) < len(lp.template.fields) {
		t, _ = l.widen(lp.how, l.memory.templates[lp.key], l.st)
		l.memory.templates[lp.key], l.isStale = t, true
		return
	}
	l.jump(lp.template, lp.block)
}

type variable struct {
	loop place
	name string
}

// noteWanted finds variables of objects that the loop does not change. Read before it, they need no lookup in it.
func (l *lifter) noteWanted(lp *loop, j *joiner) {
	var wanted []field
	for _, f := range l.st.fields {
		holder, ok := l.patternOf(lp, f.holder)
		sameVariable := func(other field) bool { return other.name == f.name && l.st.sameHolder(other.holder, holder) }
		if !ok || l.memory.unstable[variable{lp.key, f.name}] || slices.ContainsFunc(lp.template.fields, sameVariable) {
			continue
		}
		if v := l.now(f.value); f.claim.Known() && (!lp.isClosed || slices.ContainsFunc(lp.wanted, sameVariable)) {
			pattern := j.existing(unknown(parameter(guards.Boxed), f.claim), v)
			wanted = append(wanted, field{holder: holder, name: f.name, value: pattern, slot: f.slot, claim: f.claim})
		}
	}
	lp.wanted = wanted
}

func (l *lifter) patternOf(lp *loop, holder *value) (*value, bool) {
	if holder = l.now(holder); holder == nil || holder.isConstant() {
		return holder, true
	}
	slots := l.slotsOf(l.st)
	for i, pattern := range lp.template.slots {
		if pattern != nil && pattern.class != nil && pattern.kinds == types.Object && slots[i] != nil &&
			lp.values[pattern].ssa == holder.ssa && slots[i].ssa == holder.ssa {
			return pattern, true
		}
	}
	return nil, false
}

// hoist adds the wanted variables to a loop's template, once the rest of it has stopped changing.
func (l *lifter) hoist(lp *loop) {
	if t := l.memory.templates[lp.key]; t == lp.template && len(lp.wanted) > 0 && len(t.fields) < mostFields/2 && !l.memory.hoisted[lp.key] {
		l.memory.templates[lp.key] = &template{t.slots, slices.Concat(t.fields, lp.wanted)}
		l.memory.hoisted[lp.key], l.isStale = true, true
	}
}
