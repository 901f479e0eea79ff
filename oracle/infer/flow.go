package infer

import (
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/sites"
)

// block is a run of instructions that is entered only at the top.
type block struct {
	scope  *scope
	start  int
	entry  state // no registers until control reaches it
	queued bool
	task   func() // set instead of all the above, for work that belongs to no scope
}

// state is what is known at one point in a scope.
type state struct {
	registers []slot
	present   uint64 // the variables, among scope.tracked, that a test has shown not to be nil
}

// slot is a register.
type slot struct {
	value  value
	id     int   // equal in copies of one value; the index of the instruction that made it, if one did
	origin *cell // where the value was fetched from
	test   test  // what the value's truth says about another
}

// frame runs one block.
type frame struct {
	*analysis
	state
	scope *scope
	index int // of the running instruction
}

func (a *analysis) findBlocks(s *scope) {
	irep := s.irep
	s.blocks = make([]*block, len(irep.Insns))
	if len(irep.Insns) == 0 {
		return
	}
	start := func(index int) {
		if s.blocks[index] == nil {
			s.blocks[index] = &block{scope: s, start: index}
		}
	}
	for i := range irep.Insns {
		in := &irep.Insns[i]
		if in.Op.Jumps() || (in.Op == rite.Enter && s.shape.Optional > 0) {
			for _, next := range irep.Successors(i) {
				start(next)
				if in.Op == rite.Enter {
					s.bodyStart = irep.Insns[next].Target
				}
			}
		}
	}
	for _, handler := range irep.Handlers {
		start(irep.Index(handler.Target))
	}
	start(0)
	entry := make([]slot, irep.Registers()+1)
	for register := range entry {
		entry[register].id = len(irep.Insns) + register
		if register < irep.NLocals {
			entry[register].value = null
		}
	}
	s.blocks[0].entry.registers = entry
}

// awaken has a scope's code run.
func (a *analysis) awaken(s *scope) {
	if !s.isAwake && len(s.blocks) > 0 {
		s.isAwake = true
		a.wake(s.blocks[0])
	}
}

func (a *analysis) run(b *block) {
	if b.task != nil {
		b.task()
		return
	}
	f := &frame{analysis: a, scope: b.scope, state: a.running.copyOf(b.entry)}
	f.registers[0].value = f.scope.self
	insns := f.scope.irep.Insns
	for f.index = b.start; f.index < len(insns); f.index++ {
		if f.index > b.start && f.scope.blocks[f.index] != nil {
			f.flow(f.state, f.index)
			return
		}
		in := &insns[f.index]
		f.flowToHandlers(in)
		if !f.step(in) {
			return
		}
		f.afterWrite(in)
	}
}

// copyOf copies a state into the buffer s, and returns it.
func (s *state) copyOf(other state) state {
	s.registers, s.present = append(s.registers[:0], other.registers...), other.present
	return *s
}

// flow merges a state into the block that starts at an index.
func (f *frame) flow(from state, index int) {
	b := f.scope.blocks[index]
	if b.entry.registers == nil {
		b.entry.copyOf(from)
		f.wake(b)
		return
	}
	changed := b.entry.present&^from.present != 0
	b.entry.present &= from.present
	live := f.scope.irep.Liveness()
	for register := range from.registers {
		if live.LiveAt(index, register) {
			mergedID := -1 - index*len(from.registers) - register
			changed = b.entry.registers[register].merge(&from.registers[register], mergedID) || changed
		}
	}
	if changed {
		f.wake(b)
	}
}

func (s *slot) merge(other *slot, mergedID int) (changed bool) {
	if !s.value.includes(other.value) {
		s.value, changed = s.value.join(other.value), true
	}
	if s.id != other.id && s.id != mergedID {
		s.id, changed = mergedID, true
	}
	if s.origin != other.origin && s.origin != nil {
		s.origin, changed = nil, true
	}
	if s.test != other.test && s.test.valid {
		s.test, changed = test{}, true
	}
	return changed
}

// flowToHandlers passes on only the locals. A temporary holds a part of an expression that will never be finished,
// and an ensure clause would carry it on to the code that follows.
func (f *frame) flowToHandlers(in *rite.Insn) {
	irep := f.scope.irep
	for _, handler := range irep.Handlers {
		if handler.Covers(in) && (sites.MethodName(in) != "" || in.Op == rite.RaiseIf || !in.Op.FallsThrough()) {
			raised := f.leaving.copyOf(f.state)
			for register := irep.NLocals; register < len(raised.registers); register++ {
				raised.registers[register].value = value{}
			}
			f.flow(raised, irep.Index(handler.Target))
		}
	}
}

// afterWrite passes a local's new value on to whatever else depends on it.
func (f *frame) afterWrite(in *rite.Insn) {
	s := f.scope
	if in.Op == rite.Enter {
		return
	}
	written := s.irep.Access(in).Writes
	for register := written.First; register < min(written.End(), s.irep.NLocals); register++ {
		f.noteAssigned(s, register, f.get(register))
		if optional := register - 1 - s.shape.Required; in.PC < s.bodyStart && 0 <= optional && optional < s.shape.Optional {
			f.noteDefault(register, s.params[register-1].cell)
		}
	}
	f.syncShared(in, written)
}

// noteAssigned adds to what a local ever holds. No code reads that cell, since registers are more precise.
func (a *analysis) noteAssigned(s *scope, register int, v value) {
	a.add(a.site(s, sites.LocalKey(s.irep, register)), v)
}

// here is the cell for the running instruction's result.
func (f *frame) here() *cell {
	s := f.scope
	if s.cells[f.index] == nil {
		s.cells[f.index] = f.site(s, sites.ResultKey(s.irep, s.irep.Insns[f.index].PC))
	}
	return s.cells[f.index]
}

func (f *frame) get(register int) value { return f.registers[register].value }

func (f *frame) set(register int, v value) { f.registers[register] = slot{value: v, id: f.index} }

func (f *frame) load(register int, c *cell) {
	f.registers[register] = slot{value: f.read(c), id: f.index, origin: c}
}

// maker returns the instruction that made the value in a register, or an empty one.
func (f *frame) maker(s slot) *rite.Insn {
	if insns := f.scope.irep.Insns; 0 <= s.id && s.id < len(insns) {
		return &insns[s.id]
	}
	return noInstruction
}

var noInstruction = &rite.Insn{}
