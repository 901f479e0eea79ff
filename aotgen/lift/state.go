package lift

import (
	"maps"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// activation is one run of a method or block that the lifter follows: the function's own, or an inlined one.
type activation struct {
	irep    *rite.Irep
	method  *program.Method // a block's is that of the method around it
	depth   int
	site    string // the calls that lead here; it names the activation from one pass to the next
	opening ssa.Opening

	isBlock, isLambda bool
	home              int    // the depth of the frame that made a block; -1 for a method, or a symbol's block
	symbol            string // of a symbol's block
	unrolls           bool

	pending  map[int][]*state // by instruction index
	loops    map[int]*loop
	visits   int
	rollback *ssa.Exit // if it fills an Array, the only exit
	detour   *detour   // if this is a copy that follows an ensure clause
	wasLeft  bool      // some path has returned or broken out of it
}

// frame is an activation on one path.
type frame struct {
	*activation
	index int      // of the instruction that it is at
	regs  []*value // the registers, then the receiver and the block that the call gave; nil where dead
}

func (f *frame) insn() *rite.Insn { return &f.irep.Insns[f.index] }

func (f *frame) receiverSlot() int { return len(f.regs) - 2 }

func (f *frame) blockSlot() int { return len(f.regs) - 1 }

// state is all that is known on one path.
type state struct {
	block   *ssa.Block
	frames  []frame
	fields  []field
	forward map[*value]*value
	// checkpoint is an exit to a point since which nothing has changed, so later guards can share it.
	checkpoint *ssa.Exit
}

func (s *state) top() *frame { return &s.frames[len(s.frames)-1] }

func (s *state) clone(block *ssa.Block) *state {
	c := &state{block, slices.Clone(s.frames), slices.Clone(s.fields), maps.Clone(s.forward), s.checkpoint}
	for i := range c.frames {
		c.frames[i].regs = slices.Clone(c.frames[i].regs)
	}
	return c
}

// resolve gives what v has become on this path: narrowed, changed or made.
func (s *state) resolve(v *value) *value {
	for next := s.forward[v]; next != nil; next = s.forward[v] {
		v = next
	}
	return v
}

func (s *state) become(old, now *value) *value {
	if s.forward == nil {
		s.forward = map[*value]*value{}
	}
	if old = s.resolve(old); old != now {
		s.forward[old] = now
	}
	return now
}

// reach visits v and, each once, the values inside it.
func (s *state) reach(v *value, seen map[*value]bool, visit func(*value)) {
	if v = s.resolve(v); v == nil || seen[v] {
		return
	}
	seen[v] = true
	visit(v)
	for _, part := range v.parts {
		s.reach(part, seen, visit)
	}
}

// holds reports whether v, or a value inside it, matches.
func (s *state) holds(v *value, matches func(*value) bool) (found bool) {
	if v = s.resolve(v); v == nil || len(v.parts) == 0 {
		return v != nil && matches(v)
	}
	s.reach(v, map[*value]bool{}, func(part *value) { found = found || matches(part) })
	return found
}

// isLive reports whether the VM could still read a slot of the frame at that depth.
func (l *lifter) isLive(s *state, depth, slot int) bool {
	f := &s.frames[depth]
	switch {
	case f.regs[slot] == nil:
		return false
	case slot >= f.receiverSlot():
		return true
	case depth+1 < len(s.frames) && slot >= s.frames[depth+1].opening.Offset:
		return false // the callee's frame lies over it
	}
	return f.irep.Liveness().LiveAt(f.index, slot) || slot < f.irep.NLocals && l.keepsLocals(f.irep)
}

// live visits the live slots.
func (l *lifter) live(s *state, visit func(depth, slot int, v *value)) {
	for depth := range s.frames {
		for slot, v := range s.frames[depth].regs {
			if l.isLive(s, depth, slot) {
				visit(depth, slot, s.resolve(v))
			}
		}
	}
}

// anyLive reports whether a live value, or one inside it, matches.
func (l *lifter) anyLive(matches func(*value) bool) (found bool) {
	l.live(l.st, func(_, _ int, v *value) { found = found || l.st.holds(v, matches) })
	return found
}

func (l *lifter) frame() *frame { return l.st.top() }

// get reads a register. One that was never written is nil, as ENTER leaves it.
func (l *lifter) get(register int) *value { return l.getAt(len(l.st.frames)-1, register) }

func (l *lifter) getAt(depth, register int) *value {
	if v := l.st.frames[depth].regs[register]; v != nil {
		return l.st.resolve(v)
	}
	return nilValue()
}

func (l *lifter) getAll(first, count int) []*value {
	values := make([]*value, count)
	for i := range values {
		values[i] = l.get(first + i)
	}
	return values
}

func (l *lifter) set(register int, v *value) { l.setAt(len(l.st.frames)-1, register, v) }

func (l *lifter) setAt(depth, register int, v *value) {
	f := &l.st.frames[depth]
	f.regs[register] = v
	if v.ssa != nil && v.ssa.Name == "" && v.ssa.Const == nil && register < len(f.irep.Locals) {
		v.ssa.Name = f.irep.Locals[register]
	}
}

func (l *lifter) now(v *value) *value { return l.st.resolve(v) }
