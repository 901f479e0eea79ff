package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// checkpoint gives an exit from which the VM gets to the current instruction with the same effect.
func (l *lifter) checkpoint() *ssa.Exit {
	if l.st.checkpoint == nil {
		l.st.checkpoint = l.snapshot(nil)
	}
	return l.st.checkpoint
}

// snapshot describes the frames. With a callee, the top frame is paused after its call too.
func (l *lifter) snapshot(callee *call) *ssa.Exit {
	if f := l.filling(); f != nil && callee == nil {
		return f.rollback
	}
	l.refuseFilling()
	l.refuseDetours()
	st := l.st
	d := describer{l, map[*value]*ssa.Object{}, l.anyLive(l.isOwnClosure)}
	exit := &ssa.Exit{Frames: make([]ssa.Frame, len(st.frames))}
	for depth := range st.frames {
		f, out := &st.frames[depth], &exit.Frames[depth]
		*out = ssa.Frame{Body: f.irep, PC: f.insn().Next, Hooked: d.hooked || f.method.Library == l.Library, Block: d.operand(f.regs[f.blockSlot()])}
		if depth > 0 {
			opening := f.opening
			opening.Receiver = d.operand(f.regs[f.receiverSlot()])
			out.Opening = &opening
		}
		limit := f.receiverSlot()
		if depth == len(st.frames)-1 && callee != nil {
			limit = callee.dest
		} else if depth == len(st.frames)-1 {
			out.PC = f.insn().PC
		}
		if out.PC != f.insn().PC && f.method.Library == l.Library {
			out.Hook = f.hook()
		}
		for slot := range limit {
			if l.isLive(st, depth, slot) && (slot >= f.irep.NLocals || l.now(f.regs[slot]).kinds != types.Nil) {
				out.Registers = append(out.Registers, ssa.Register{Index: slot, Operand: d.operand(f.regs[slot])})
			}
		}
	}
	if callee != nil {
		opening := callee.opening
		opening.Receiver = d.operand(callee.receiver)
		exit.Callee = &opening
	}
	return exit
}

// isOwnClosure reports whether v is a block that the gem's own code passes.
func (l *lifter) isOwnClosure(v *value) bool {
	return v.shape == symbolProc || v.shape == closure && v.home < len(l.st.frames) && l.st.frames[v.home].method.Library == l.Library
}

type describer struct {
	*lifter
	objects map[*value]*ssa.Object
	hooked  bool
}

var objectKinds = map[shape]ssa.ObjectKind{
	literal: ssa.StringObject, view: ssa.SliceObject, array: ssa.ArrayObject, hash: ssa.HashObject, span: ssa.RangeObject,
	instance: ssa.InstanceObject, closure: ssa.ClosureObject, symbolProc: ssa.SymbolProcObject,
}

func (d describer) operand(v *value) ssa.Operand {
	if v = d.now(v); v == nil {
		v = nilValue()
	}
	if v.shape == char {
		// Two reads of one character are two Strings, even if they come to share an SSA value.
		if d.objects[v] == nil {
			d.objects[v] = &ssa.Object{Kind: ssa.CharObject, Parts: []ssa.Operand{{Value: v.ssa}}}
		}
	} else if v.ssa != nil {
		return ssa.Operand{Value: v.ssa, MayBeNil: v.rep() == guards.Int && v.kinds != types.Integer}
	}
	if object := d.objects[v]; object != nil {
		return ssa.Operand{Object: object}
	}
	object := &ssa.Object{Kind: objectKinds[v.shape], Text: v.text, Flag: v.flag, Body: v.body, Home: v.home}
	object.Hooked = slices.ContainsFunc(d.st.frames, func(f frame) bool { return f.irep == v.body })
	parts := v.parts
	switch v.shape {
	case hash:
		parts = interleave(v.names, v.parts)
	case instance:
		parts = append([]*value{d.classValue(v.class)}, interleave(v.names, v.parts)...)
	case view:
		parts = append(slices.Clone(parts), intValue(int64(folds[v.text])))
	case symbolProc:
		parts = []*value{symbolValue(v.text)}
	}
	for _, part := range parts {
		object.Parts = append(object.Parts, d.operand(part))
	}
	d.objects[v] = object
	return ssa.Operand{Object: object}
}

func (l *lifter) end(exit *ssa.Exit, reason report.Reason, detail string) {
	l.st.block.End = ssa.End{Kind: ssa.Leave, Exit: exit, Site: l.site(reason, detail)}
}

// abandon leaves for the VM on a path that is not expected to run.
func (l *lifter) abandon(reason report.Reason, detail string) {
	l.end(l.checkpoint(), reason, detail)
	if reason == report.Raises {
		l.st.block.End.Then = l.rescuer()
	}
	panic(gone{})
}

// leave lets the VM run the current instruction. Native code goes on after the one that its own frame is at.
func (l *lifter) leave(reason report.Reason, detail string) {
	l.refuseFilling()
	if !l.isMerging {
		l.callOuts++
		l.noteLeaving()
		l.keepLocalsOfClosures()
		l.openLoops()
	}
	top, left := l.frame(), l.st.block
	canStep := !l.isMerging && top.canBeHooked() && !l.isInDetour()
	resumes := (canStep || top.depth > 0) && l.mayResumeAfter(top.depth > 0)
	// Another function of the top frame's method may have a way back, if this one has none.
	isElsewhere := !l.VM.Bits32 && !top.isBlock && top.method.Library == l.Library && (top.depth > 0 || !l.unit.resumable)
	if resumes || canStep && isElsewhere {
		exit := l.snapshot(nil)
		if exit.Planned = resumes; canStep {
			exit.Frames[top.depth].Hook = top.hook()
		}
		l.end(exit, reason, detail)
	} else {
		l.end(l.checkpoint(), reason, detail)
	}
	if left.End.IsFinal = !resumes && !l.comesBackOrEnds(); resumes {
		left.End.Then = l.resumeAfter()
	} else if left.End.IsFinal {
		l.makeHeldClosures()
	}
	panic(gone{})
}

// makeHeldClosures has the next pass leave the making of a block to the VM, if holding it unmade is what bars a way back.
func (l *lifter) makeHeldClosures() {
	root := &l.st.frames[0]
	l.live(l.st, func(depth, slot int, v *value) {
		if depth == 0 && v.shape == closure && (slot < root.irep.NLocals || l.isMerging) && !l.memory.escapes[v.body] && l.mayResume(afterCall(root)) {
			l.memory.escapes[v.body], l.isStale = true, true
		}
	})
}

// Code that is given a block can reach every local of its maker, through Proc#binding.
func (l *lifter) keepLocalsOfClosures() {
	l.anyLive(func(v *value) bool {
		if v.shape != closure {
			return false
		}
		for depth := v.home; depth >= 0; depth = l.st.frames[depth].home {
			irep := l.st.frames[depth].irep
			l.isStale = l.isStale || !l.memory.exposed[irep]
			l.memory.exposed[irep] = true
		}
		return false
	})
}

var reflectiveNames = []string{"binding", "eval", "instance_eval", "class_eval", "module_eval", "local_variables"}

// keepsLocals reports whether code could read a local by its name.
func (l *lifter) keepsLocals(irep *rite.Irep) bool {
	reflects, known := l.reflects[irep]
	if !known {
		names := reflectiveNames
		if m := l.Program.MethodOf(irep); m != nil && !m.Library.Bundled {
			names = slices.Concat(names, []string{"send", "__send__", "public_send"})
		}
		irep.Walk(func(r *rite.Irep) {
			reflects = reflects || slices.ContainsFunc(r.Syms, func(name string) bool { return slices.Contains(names, name) })
		})
		l.reflects[irep] = reflects
	}
	return reflects || l.memory.exposed[irep]
}

// mustCatchNoMemory reports whether a rescue or ensure could see an allocation fail.
func (l *lifter) mustCatchNoMemory() bool {
	if l.unit == nil {
		return false
	}
	if l.unit.protected {
		return true
	}
	for i := range l.st.frames {
		f := &l.st.frames[i]
		// A frame that came back from the VM stays paused where it was, which may be inside a handler's range.
		covers := func(h rite.Handler) bool { return h.Covers(f.insn()) || l.unit.resumable }
		if slices.ContainsFunc(f.irep.Handlers, covers) && !l.ignoresNoMemory(f) {
			return true
		}
	}
	return false
}

// ignoresNoMemory reports whether a body only rescues named classes that no allocation raises.
func (l *lifter) ignoresNoMemory(f *frame) bool {
	noMemory, tooLong := l.Program.Class("NoMemoryError"), l.Program.Class("ArgumentError")
	if noMemory == nil || tooLong == nil || slices.ContainsFunc(f.irep.Handlers, func(h rite.Handler) bool { return h.Ensure }) {
		return false
	}
	var deps []ssa.Dep
	for i, in := range f.irep.Insns {
		if in.Op == rite.Rescue {
			before := f.irep.Insns[max(i-1, 0)]
			c := l.Program.Constant(f.method.Scope, before.Sym)
			if before.Op != rite.GetConst || c == nil || c.Class == nil || c.Class.IsModule || noMemory.IsA(c.Class) || l.VM.LimitsStrings && tooLong.IsA(c.Class) {
				return false
			}
			deps = append(deps, ssa.Dep{Kind: ssa.HasConstant, Name: before.Sym, Body: f.method.Body, IsClass: c.Class})
		}
	}
	for _, dep := range deps {
		l.rely(dep)
	}
	return len(deps) > 0
}
