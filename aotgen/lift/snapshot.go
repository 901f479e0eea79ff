package lift

// An exit is deoptimisation: native code stops, the frames that the interpreter would have had are rebuilt,
// and the VM goes on. A snapshot says what those frames hold. Its invariants:
//   - every register that the VM could still read is in it, and objects that were not made are described;
//   - nothing that the program can see has changed between the snapshot and the exit, since the VM does
//     again whatever native code did in between.

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// Checkpoint gives an exit from which the VM gets to the current instruction with the same effect.
func (l *lifter) Checkpoint() *ssa.Exit {
	if l.st.checkpoint == nil {
		l.st.checkpoint = l.snapshot()
	}
	return l.st.checkpoint
}

// BeforeWrite drops the checkpoint.
func (l *lifter) BeforeWrite() { l.st.checkpoint = nil }

// snapshot gives an exit to the start of the current instruction.
func (l *lifter) snapshot() *ssa.Exit {
	d := l.newDescriber()
	top := l.frame()
	return &ssa.Exit{Frames: append(d.pausedFrames(), d.describeFrame(top, top.insn().PC, top.receiverSlot()))}
}

// snapshotForCall gives the exit that follows a callee's: the top frame is paused after its call too.
func (l *lifter) snapshotForCall(c *call) *ssa.Exit {
	l.endPathIfFillingCalls()
	d := l.newDescriber()
	top := l.frame()
	exit := &ssa.Exit{Frames: append(d.pausedFrames(), d.describeFrame(top, top.insn().Next, c.dest)), Callee: new(c.opening)}
	if !c.opening.IsInvoked {
		exit.Callee.Receiver = d.operand(c.receiver)
	}
	return exit
}

// describer makes one snapshot, in which each object that was not made is described once.
type describer struct {
	*lifter
	objects map[*value]*ssa.Object
	// hasOwnBlock says that the core's frames run a block of the gem, and so should offer themselves back too.
	hasOwnBlock bool
}

func (l *lifter) newDescriber() describer {
	l.endPathIfInDetour()
	return describer{lifter: l, objects: map[*value]*ssa.Object{}, hasOwnBlock: l.AnyLive(l.isOwnBlock)}
}

// mayComeBackTo reports whether a method may have ways back. The core's only have them under a block of the program's.
func (s *session) mayComeBackTo(m *program.Method) bool { return s.isOwn(m) || !isBundled(m) }

// isOwnBlock reports whether v is a block that the gem's own code passes.
func (l *lifter) isOwnBlock(v *value) bool {
	if v.Shape == abstract.Closure {
		return v.Home < len(l.st.frames) && l.mayComeBackTo(l.st.frames[v.Home].method)
	}
	return v.Shape == abstract.SymbolProc
}

// pausedFrames describes the frames below the top one, each after its call.
func (d describer) pausedFrames() (frames []ssa.Frame) {
	for depth := range d.frame().depth {
		f := &d.st.frames[depth]
		frames = append(frames, d.describeFrame(f, f.insn().Next, f.receiverSlot()))
	}
	return frames
}

// describeFrame describes a frame that goes on at pc, with its live registers below limit.
func (d describer) describeFrame(f *frame, pc, limit int) ssa.Frame {
	if f.fills {
		return d.describeFilling(f)
	}
	out := ssa.Frame{Body: f.irep, PC: pc, Hooked: d.hasOwnBlock || d.mayComeBackTo(f.method), Block: d.operand(f.regs[f.blockSlot()])}
	out.IsShared = f.depth == 0 && d.Func.SharesFrame
	if !d.VM.FramesHoldBlocks {
		out.Block = d.operand(nil)
	}
	if f.depth > 0 {
		out.Opening = new(f.opening)
		d.endPathIfClosureIsEarly(f.regs[f.receiverSlot()], f.depth-1)
		out.Opening.Receiver = d.operand(f.regs[f.receiverSlot()])
	}
	if pc != f.insn().PC && d.mayComeBackTo(f.method) {
		out.Hook = f.hook()
	}
	if hook := d.hookBefore(f.index); f.depth == 0 && hook != nil {
		out.Hook = hook // the VM must go on past it, or it would come straight back
	}
	for slot := range limit {
		if !d.isLive(d.st, f.depth, slot) {
			continue
		}
		isThere := slot < f.irep.NLocals && d.Current(f.regs[slot]).Kinds == types.Nil // the runtime clears the locals
		if out.IsShared {
			isThere = slot == 0 || (d.isShared(0, slot) && !d.st.isDirty[slot])
		}
		if !isThere {
			d.endPathIfClosureIsEarly(f.regs[slot], f.depth)
			out.Registers = append(out.Registers, ssa.Register{Index: slot, Operand: d.operand(f.regs[slot])})
		}
	}
	return out
}

// endPathIfClosureIsEarly comes before a value that an exit makes when it has rebuilt the frames up to a depth.
// A closure over a deeper one could not be made yet, so the next walk makes it where it is written.
func (d describer) endPathIfClosureIsEarly(v *value, depth int) {
	var early *value
	isEarly := func(part *value) bool {
		early = part
		return part.Shape == abstract.Closure && part.Home > depth
	}
	if v != nil && d.st.Holds(v, isEarly) {
		d.decide(makeBlockAtOnce.of(early.Body), "an outer frame holds a closure over an inner one")
		endPath()
	}
}

var objectKinds = map[abstract.Shape]ssa.ObjectKind{
	abstract.Literal:    ssa.StringObject,
	abstract.Char:       ssa.CharObject,
	abstract.View:       ssa.SliceObject,
	abstract.Array:      ssa.ArrayObject,
	abstract.Hash:       ssa.HashObject,
	abstract.Range:      ssa.RangeObject,
	abstract.Instance:   ssa.InstanceObject,
	abstract.Closure:    ssa.ClosureObject,
	abstract.SymbolProc: ssa.SymbolProcObject,
}

func (d describer) operand(v *value) ssa.Operand {
	v = abstract.OrNil(d.Current(v))
	if v.Boxed != nil && d.HasIdentity(v) {
		return ssa.Operand{Value: v.Boxed}
	}
	if v.Exists() {
		return ssa.Operand{Value: v.SSA, MayBeNil: v.Rep() == guards.Int && v.Kinds != types.Integer}
	}
	if d.objects[v] == nil {
		d.objects[v] = d.object(v)
	}
	return ssa.Operand{Object: d.objects[v]}
}

func (d describer) object(v *value) *ssa.Object {
	object := &ssa.Object{Kind: objectKinds[v.Shape], Text: v.Text, Flag: v.IsLambda || v.ExcludesEnd, Body: v.Body, Home: v.Home}
	object.Hooked = slices.ContainsFunc(d.st.frames, func(f frame) bool { return f.irep == v.Body })
	parts := v.Parts
	switch v.Shape {
	case abstract.Char:
		// Two reads of one character are two Strings, even if they come to share an SSA value.
		object.Parts = []ssa.Operand{{Value: v.SSA}}
	case abstract.Hash:
		parts = v.Pairs()
	case abstract.Instance:
		parts = append([]*value{d.ClassValue(v.Class)}, v.Pairs()...)
	case abstract.View:
		parts = append(slices.Clone(parts), abstract.Int(int64(v.Fold)))
	case abstract.SymbolProc:
		parts = []*value{abstract.Symbol(v.Text)}
	}
	for _, part := range parts {
		object.Parts = append(object.Parts, d.operand(part))
	}
	return object
}
