package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/build"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// noHome is the home of a method, and of a forwarder.
const noHome = -1

// activation is one run of a method or block that the lifter follows: the function's own, or an inlined one.
type activation struct {
	irep    *rite.Irep
	method  *program.Method // a block's is that of the method around it
	depth   int
	site    string // the calls that lead here; it names the activation from one walk to the next
	opening ssa.Opening

	isBlock, isLambda bool
	home              int        // the depth of the frame that made a block
	symbol            string     // of a Symbol's block
	forwarder         *forwarder // if its Proc is a real one of those
	isUnrolled        bool

	pending map[int][]*state // the paths that wait at each instruction
	loops   map[int]*loop    // by the index of their headers
	rounds  int              // that have been unrolled
	fills   bool             // it stands for the C function that fills a new Array
	detour  *detour          // if this is a copy that follows an ensure clause
	wasLeft bool             // some path has returned or broken out of it
}

// frame is an activation on one path.
type frame struct {
	*activation
	index int      // of the instruction that it is at
	regs  []*value // the registers, and then the extra slots; nil where dead
}

const extraSlots = 4

func (f *frame) insn() *rite.Insn { return &f.irep.Insns[f.index] }

func (f *frame) place() place { return place{f.site, f.index} }

// receiverSlot holds a method's receiver, or a block's own Proc. It is also the number of registers.
func (f *frame) receiverSlot() int { return len(f.regs) - extraSlots }

func (f *frame) blockSlot() int { return f.receiverSlot() + 1 }

// envSlot and linkSlot hold what the frame's detached closures share, once one has been made.
func (f *frame) envSlot() int { return f.receiverSlot() + 2 }

func (f *frame) linkSlot() int { return f.receiverSlot() + 3 }

func (f *frame) isInLoop() bool { return f.irep.IsInLoop(f.index) }

// state is all that is known on one path.
type state struct {
	build.Path
	frames []frame
	// checkpoint is an exit to a point since which nothing has changed, so later guards can share it.
	checkpoint *ssa.Exit
	// isDirty marks the shared locals whose values the frame does not have yet.
	isDirty []bool
}

func (l *lifter) newState(block *ssa.Block) *state {
	return &state{Path: build.Path{Block: block}, isDirty: make([]bool, l.sharedLocals())}
}

func (s *state) top() *frame { return &s.frames[len(s.frames)-1] }

func (s *state) clone(block *ssa.Block) *state {
	clone := &state{Path: build.Path{Block: block, Heap: s.Heap.Clone()}, frames: slices.Clone(s.frames), checkpoint: s.checkpoint}
	clone.isDirty = slices.Clone(s.isDirty)
	for i := range clone.frames {
		clone.frames[i].regs = slices.Clone(clone.frames[i].regs)
	}
	return clone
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
	case l.isShared(depth, slot) && !s.isDirty[slot]:
		return f.irep.Liveness().LiveAt(f.index, slot)
	}
	return l.mayRead(f.irep, f.index, slot)
}

// mayRead reports whether a register could be read from the instruction at index on.
func (l *lifter) mayRead(body *rite.Irep, index, register int) bool {
	return body.Liveness().LiveAt(index, register) || (register < body.NLocals && l.keepsLocals(body))
}

// eachLive visits the live slots of the current path.
func (l *lifter) eachLive(visit func(depth, slot int, v *value)) {
	st := l.st
	for depth := range st.frames {
		for slot, v := range st.frames[depth].regs {
			if l.isLive(st, depth, slot) {
				visit(depth, slot, st.Resolve(v))
			}
		}
	}
}

// AnyLive reports whether a live value, or one inside it, matches.
func (l *lifter) AnyLive(matches func(*value) bool) (found bool) {
	l.eachLive(func(_, _ int, v *value) { found = found || l.st.Holds(v, matches) })
	return found
}

// frame is the one whose code is running.
func (l *lifter) frame() *frame { return l.st.top() }

// root is the function's own frame.
func (l *lifter) root() *frame { return &l.st.frames[0] }

// get reads a register. One that was never written is nil, as ENTER leaves it.
func (l *lifter) get(register int) *value { return l.getAt(l.frame().depth, register) }

func (l *lifter) self() *value { return l.get(0) }

func (l *lifter) getAt(depth, register int) *value {
	if l.isShared(depth, register) {
		l.noteUse(register, false)
		l.loadLocal(register)
	}
	return abstract.OrNil(l.Current(l.st.frames[depth].regs[register]))
}

func (l *lifter) getAll(first, count int) []*value {
	values := make([]*value, count)
	for i := range values {
		values[i] = l.get(first + i)
	}
	return values
}

func (l *lifter) set(register int, v *value) { l.setAt(l.frame().depth, register, v) }

func (l *lifter) setAt(depth, register int, v *value) {
	if l.isShared(depth, register) {
		l.assignLocal(register, v)
	} else {
		l.st.frames[depth].regs[register] = v
	}
	l.name(depth, register)
}

// name calls an SSA value after the first local that holds it.
func (l *lifter) name(depth, register int) {
	f := &l.st.frames[depth]
	v := l.Current(f.regs[register])
	isUnnamed := v.SSA != nil && v.SSA.Name == "" && v.SSA.Const == nil
	if isUnnamed && register < len(f.irep.Locals) {
		v.SSA.Name = f.irep.Locals[register]
	}
}
