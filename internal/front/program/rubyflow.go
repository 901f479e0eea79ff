package program

import (
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// A scope's first run is free. Fuel bounds the runs after that, of blocks, hooks and macros, for each library.
const (
	rerunFuel    = 1 << 20
	maxCallDepth = 2 * rite.MaxDepth
)

// frame is a run of a file, a class body, a block or a method.
type frame struct {
	irep      *rite.Irep
	registers []value
	self      value
	target    *Class   // where def puts methods
	scope     []*Class // innermost first, without Object
	outer     *frame   // for a block
	defaults  *defaults
	shared    []int // the locals that closures made here may assign
	mayRaise  bool  // the last instruction did something that the model could not follow
}

// defaults is what a bare private or module_function has asked for.
type defaults struct {
	visibility     Visibility
	moduleFunction bool
}

// innermost returns the class that new constants go to.
func (l *loader) innermost(f *frame) *Class {
	if len(f.scope) == 0 {
		return l.object
	}
	return f.scope[0]
}

// isMain reports whether self is the top-level object.
func (f *frame) isMain() bool { return len(f.scope) == 0 && f.self.class == nil }

func (l *loader) loadRuby() {
	l.ran, l.fuel = map[*rite.Irep]bool{}, rerunFuel
	top := &frame{irep: l.library.Code, self: l.mainObject(), target: l.object, defaults: &defaults{}}
	if l.enforcesVisibility() {
		top.defaults.visibility = Private
	}
	l.addScope(top, TopLevel)
	l.run(top, nil)
}

// run follows a scope once from top to bottom. It takes both arms of a branch that it cannot decide,
// and never goes back, so it always ends.
func (l *loader) run(f *frame, arguments []value) {
	if !l.admit(f.irep) {
		return
	}
	wasDoubtful := l.doubtful
	l.depth++
	defer func() { l.depth, l.doubtful = l.depth-1, wasDoubtful }()

	paths := newPaths(f.irep)
	f.registers = make([]value, paths.registers)
	copy(f.registers[1:], arguments)
	for i := range f.irep.Insns {
		f.registers = paths.arrive(i, f.registers)
		if f.registers == nil {
			continue
		}
		in := &f.irep.Insns[i]
		l.doubtful = wasDoubtful || paths.bypass(i)
		f.registers[0], f.mayRaise = f.self, false
		l.step(f, in)
		if f.mayRaise {
			paths.raise(i)
		}
		jumps, continues := branches(in, f.registers)
		if jumps {
			paths.jump(i, f.irep.Index(in.Target), f.registers)
		}
		if !continues {
			f.registers = nil
		}
	}
}

func (l *loader) admit(r *rite.Irep) bool {
	if l.ran[r] {
		l.fuel -= len(r.Insns) + r.NRegs
	}
	allowed := l.depth < maxCallDepth && (!l.ran[r] || l.fuel > 0)
	l.ran[r] = true
	return allowed
}

// branches says which ways control may leave an instruction.
func branches(in *rite.Insn, registers []value) (jumps, continues bool) {
	if in.Op != rite.JmpIf && in.Op != rite.JmpNot && in.Op != rite.JmpNil {
		return in.Op.Jumps(), in.Op.FallsThrough()
	}
	switch condition := registers[in.A]; {
	case !condition.known():
		return true, true
	case in.Op == rite.JmpNil:
		jumps = condition.kind == NilValue
	default:
		jumps = condition.truthy() == (in.Op == rite.JmpIf)
	}
	return jumps, !jumps
}

// paths holds the jumps that are on their way to later instructions.
type paths struct {
	irep      *rite.Irep
	registers int
	waiting   map[int][]value // by the index that they go to
	furthest  int
	loopEnds  map[int]int // the last jump back to each loop's head
}

func newPaths(r *rite.Irep) *paths {
	p := &paths{irep: r, registers: r.Registers(), waiting: map[int][]value{}, loopEnds: map[int]int{}}
	for i := range r.Insns {
		if in := &r.Insns[i]; in.Op.Jumps() && in.Target <= in.PC {
			p.loopEnds[r.Index(in.Target)] = i
		}
	}
	return p
}

// arrive joins the path that falls into an instruction with those that jump there. It is nil if there are none.
func (p *paths) arrive(index int, falling []value) []value {
	registers := join(falling, p.waiting[index])
	delete(p.waiting, index)
	end, isHead := p.loopEnds[index]
	if !isHead {
		return registers
	}
	entered := registers != nil
	for to := range p.waiting { // a loop with its test at the bottom is entered there
		entered = entered || to <= end
	}
	if !entered {
		return nil
	}
	p.furthest = max(p.furthest, end)
	return make([]value, p.registers) // one pass stands for every iteration
}

// bypass reports whether some path may go around an instruction.
func (p *paths) bypass(index int) bool { return p.furthest > index }

func (p *paths) jump(from, to int, registers []value) {
	if to > from {
		p.waiting[to] = join(p.waiting[to], slices.Clone(registers))
		p.furthest = max(p.furthest, to)
	}
}

// raise opens the rescue clauses around an instruction. An ensure clause is on the normal path anyway.
func (p *paths) raise(index int) {
	for _, h := range p.irep.Handlers {
		if !h.Ensure && h.Covers(&p.irep.Insns[index]) {
			p.jump(index, p.irep.Index(h.Target), make([]value, p.registers))
		}
	}
}

// join keeps in a what both paths agree on.
func join(a, b []value) []value {
	if a == nil {
		return b
	}
	for i := range b {
		if a[i] != b[i] {
			a[i] = value{}
		}
	}
	return a
}
