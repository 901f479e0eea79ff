package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// loop is a loop's header in one walk. Its template is a guess until every back edge has fitted it.
// One that does not widens the template, and the unit is walked again.
type loop struct {
	key      place
	how      abstract.Joining
	template *abstract.Template
	block    *ssa.Block
	values   map[*value]*value // the header's own value for each pattern
	wanted   []abstract.Field  // variables that every back edge knows and the header does not
	proved   map[*value]proof  // by pattern: what every back edge has found out about a value that never changes
	isClosed bool              // some path has come round
	callsOut bool              // some path so far has run other code

	rootIndex int    // where the function's own frame is at the header
	isDirty   []bool // the shared locals that are dirty there
}

// enterLoop takes a path into the loop at its instruction, and gives the header's state. That is nil if the path ended on the way.
func (l *lifter) enterLoop(st *state) *state {
	f := st.top()
	lp := &loop{key: f.place(), block: l.Func.NewBlock(), rootIndex: st.frames[0].index}
	l.attempt(st, func() { l.holdLocalsForLoop(lp) })
	if st.Block.End.Kind != ssa.Unreachable || (l.Func.SharesFrame && lp.isDirty == nil) {
		return nil
	}
	hooks := l.loopHooks()
	lp.how = l.Joining()
	lp.how.IsLoop, lp.how.MustExist = true, len(hooks) > 0
	if lp.how.MustExist {
		l.expectValuesFromVM(lp)
	}
	lp.template = l.guessTemplate(lp)
	l.unit.decisions.templates[lp.key] = lp.template
	if !l.tryJump(st, lp.template, lp.block) {
		return nil
	}

	for i, rep := range lp.template.Reps() {
		param := l.Func.NewValue(rep)
		param.Name = st.Block.End.Args[i].Name
		lp.block.Params = append(lp.block.Params, param)
	}
	f.loops[f.index] = lp
	filled, values := lp.template.Instantiate(lp.block.Params)
	lp.values = values
	header := stateOf(filled, st, lp.block)
	if len(hooks) > 0 {
		l.resumeLoop(lp, header, hooks)
	}

	l.switchTo(header)
	l.eachLive(func(depth, slot int, _ *value) {
		if slot < header.frames[depth].receiverSlot() {
			l.name(depth, slot)
		}
	})
	l.EmitFor(report.Preempted, "a switch of tasks is due", guards.Lap)
	return header
}

// guessTemplate fits what earlier walks have learned of a loop to the path into it.
func (l *lifter) guessTemplate(lp *loop) *abstract.Template {
	remembered := l.withLocalsOfPath(l.unit.decisions.templates[lp.key])
	t, j := l.widen(lp.how, remembered, l.st)
	if remembered == nil {
		l.expectCounters(t)
		return t
	}
	t.Fields = j.WithLoaded(remembered.Fields)
	for _, field := range t.Fields {
		if field.Holder != nil && field.Holder.IsConstant() {
			l.RelyAgain(field.Holder.SSA.Const)
		}
	}
	return t
}

// expectValuesFromVM prepares for a round that the VM has run, on paths that native code has not followed.
func (l *lifter) expectValuesFromVM(lp *loop) {
	rescues := func(body *rite.Irep) bool { return len(body.Handlers) > 0 }
	isOpen := l.hasDecided(loopIsOpen.at(lp.key)) || l.root().irep.Anywhere(rescues)
	for depth := range l.st.frames {
		f := &l.st.frames[depth]
		for r := range f.receiverSlot() {
			if f.regs[r] == nil && l.isShared(depth, r) {
				continue
			}
			if f.regs[r] == nil {
				// A local that was never written must be part of the template, or its new value would be lost.
				f.regs[r] = abstract.Nil()
				if !l.isLive(l.st, depth, r) {
					f.regs[r] = nil
					continue
				}
			}
			v := l.Current(f.regs[r])
			isCounter := v.Kinds == types.Integer && !f.irep.IsAssignedByBlocks(r) // see expectCounters
			if isOpen && v.IsConstant() && !isCounter && l.roundMayAssign(f, r) {
				f.regs[r] = abstract.Unknown(l.Emit(guards.Keep, l.Box(v)), types.Claim{Kinds: v.Kinds & types.Integer})
			}
		}
	}
}

// roundMayAssign reports whether a round of the current loop could change a register of the frame.
func (l *lifter) roundMayAssign(f *frame, register int) bool {
	if f.irep.IsAssignedByBlocks(register) {
		return true
	}
	return f == l.frame() && f.irep.Assigns(register, f.index, f.irep.LoopEnds()[f.index])
}

// enclosingLoops lists the loops around the current instruction, outermost first.
func (l *lifter) enclosingLoops() (loops []*loop) {
	for _, f := range l.st.frames {
		for _, header := range sortedKeys(f.loops) {
			if header <= f.index && f.index <= f.irep.LoopEnds()[header] {
				loops = append(loops, f.loops[header])
			}
		}
	}
	return loops
}

// hookedLoops lists those that the VM can come back to.
func (l *lifter) hookedLoops() []*loop {
	return slices.DeleteFunc(l.enclosingLoops(), func(lp *loop) bool { return !lp.how.MustExist })
}

// openLoops notes that the VM may finish a round of the loops around the current instruction.
func (l *lifter) openLoops() {
	for _, lp := range l.hookedLoops() {
		l.decideOnce(loopIsOpen.at(lp.key), "the VM runs a part of a loop")
	}
}

// expectCounters saves a walk in the commonest case: a counter that starts as a constant.
func (l *lifter) expectCounters(t *abstract.Template) {
	f := l.frame()
	patterns := t.Slots[len(t.Slots)-len(f.regs):]
	for r := range f.irep.NLocals {
		isConstantInteger := patterns[r] != nil && patterns[r].Kinds == types.Integer && patterns[r].IsConstant()
		if isConstantInteger && f.irep.Assigns(r, f.index, f.irep.LoopEnds()[f.index]+1) {
			patterns[r] = abstract.Known(abstract.Parameter(guards.Int), types.Integer)
		}
	}
}

// closeLoop takes the current path along a back edge.
func (l *lifter) closeLoop(lp *loop) {
	l.holdLocalsAsHeader(lp)
	t, j := l.widen(lp.how, lp.template, l.st)
	l.noteWanted(lp, j)
	l.noteProved(lp)
	lp.isClosed = true
	if !j.Changed && len(t.Fields) == len(lp.template.Fields) {
		l.jump(lp.template, lp.block)
		return
	}

	for _, field := range lp.template.Fields {
		isKept := slices.ContainsFunc(t.Fields, func(kept abstract.Field) bool { return kept.Name == field.Name })
		if !isKept {
			l.decide(unhoisted(lp, field.Name), "a round of the loop forgets "+field.Name)
		}
	}
	templates := l.unit.decisions.templates
	templates[lp.key], _ = l.widen(lp.how, templates[lp.key], l.st)
	l.restart("a round of the loop changes a type")
}
