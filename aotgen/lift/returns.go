package lift

import (
	"fmt"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// detour is an ensure clause that runs on the way of a jump or a return. The VM would hold that way in an
// object that an exit cannot make, so all exits from the clause must go back to before the jump.
type detour struct {
	key    place
	outer  *activation
	end    int // the index of the RAISEIF
	onward func(*value)
}

// ensureAround gives the ensure clause that the VM would run first.
func ensureAround(f *frame) (rite.Handler, bool) {
	for _, h := range slices.Backward(f.irep.Handlers) {
		if h.Ensure && h.Covers(f.insn()) {
			return h, true
		}
	}
	return rite.Handler{}, false
}

// takeDetour follows an ensure clause of the frame at that depth, and then the way onward with v.
func (l *lifter) takeDetour(depth int, h rite.Handler, v *value, onward func(*value)) {
	key, irep := place{l.frame().site, l.frame().index}, l.st.frames[depth].irep
	start := irep.Index(h.Target)
	if l.memory.noDetour[key] || irep.EnsureEnd(start) < 0 || l.st.holds(v, (*value).isProc) {
		l.leave(report.Instruction, "a jump or return through an ensure")
	}
	l.checkpoint()
	if !l.dropFrames(depth+1, irep.Insns[start].A, v, start+1) {
		return
	}
	f := l.frame()
	clause := *f.activation
	clause.site = fmt.Sprintf("%s/ensure%d", key.site, key.index)
	clause.pending, clause.loops = map[int][]*state{}, map[int]*loop{}
	clause.detour = &detour{key, f.activation, irep.EnsureEnd(start), onward}
	f.activation = &clause
	l.arrive(f.index)
	l.run(&clause)
}

func (l *lifter) isInDetour() bool {
	return slices.ContainsFunc(l.st.frames, func(f frame) bool { return f.detour != nil })
}

// refuseDetours ends a path that needs an exit from inside a detour. The next pass leaves the jump to the VM.
func (l *lifter) refuseDetours() {
	for _, f := range l.st.frames {
		if f.detour != nil {
			l.memory.noDetour[f.detour.key], l.isStale = true, true
			panic(gone{})
		}
	}
}

// endEnsure lifts RAISEIF.
func (l *lifter) endEnsure(in *rite.Insn) {
	if f := l.frame(); f.detour != nil && f.detour.end == f.index {
		f.detour.onward(l.get(in.A))
		return
	}
	l.proveKind(l.get(in.A), types.Nil)
	l.next()
}

// jumpOut lifts JMPUW.
func (l *lifter) jumpOut(target int, own *activation) {
	f := l.frame()
	switch h, ok := ensureAround(f); {
	case ok && target == h.End:
		l.leave(report.Instruction, "a jump to the end of an ensure") // VMs disagree whether the clause runs twice
	case ok && (target < h.Begin || target > h.End):
		l.takeDetour(f.depth, h, nilValue(), func(*value) { l.jumpOut(target, own) })
	default:
		f.activation = own
		l.arrive(f.irep.Index(target))
	}
}

// returnFrom ends the frame at that depth, and those above it.
func (l *lifter) returnFrom(depth int, v *value) {
	frames := l.st.frames
	for i := len(frames) - 1; i >= depth; i-- {
		if h, ok := ensureAround(&frames[i]); ok {
			if depth == 0 {
				v = l.readyToReturn(v)
			}
			l.takeDetour(i, h, v, func(v *value) { l.returnFrom(depth, v) })
			return
		}
	}
	if depth == 0 {
		l.returnToCaller(v)
	} else if l.collect(depth-1, v); l.dropFrames(depth, frames[depth].opening.Offset, v, frames[depth-1].index+1) {
		l.arrive(l.frame().index)
	}
}

// readyToReturn allocates now what returning v might, since no exit can be taken after an ensure clause.
func (l *lifter) readyToReturn(v *value) *value {
	if v = l.escape(v); v.rep() == guards.Boxed || v.boxed != nil || v.isConstant() {
		return v
	}
	ready := v.copied()
	ready.boxed = l.peek(v)
	return l.st.become(v, ready)
}

// dropFrames ends the frames from that depth up, and moves the one below to an instruction, with v in a register.
func (l *lifter) dropFrames(depth, register int, v *value, index int) bool {
	dropped := l.st.frames[depth:]
	for _, f := range dropped {
		act := f.activation
		for act.detour != nil {
			act = act.detour.outer
		}
		act.wasLeft = true
	}
	l.st.frames = l.st.frames[:depth]
	if index == l.frame().index+1 {
		v = l.claimed(v)
	}
	l.set(register, v)
	l.frame().index = index
	// The VM would now close these frames' envs, and orphan the block that it passed.
	if len(dropped) > 0 && l.anyLive(func(v *value) bool { return v.shape == closure && (v.home >= depth || v.home == depth-1 && !v.flag) }) {
		l.memory.noInline[dropped[0].site], l.isStale = true, true
		return false
	}
	return true
}

func (l *lifter) returnFromBlock(v *value) {
	depth := len(l.st.frames) - 1
	for l.st.frames[depth].isBlock && !l.st.frames[depth].isLambda {
		depth = l.st.frames[depth].home
	}
	l.leaveIfAmbiguous(depth)
	l.returnFrom(depth, v)
}

func (l *lifter) breakFromBlock(v *value) {
	if f := l.frame(); f.isBlock && !f.isLambda {
		l.leaveIfAmbiguous(f.home)
		l.returnFrom(f.home+1, v)
		return
	}
	l.returnFrom(len(l.st.frames)-1, v)
}

// VMs look for a block's home by its proc, and so may stop at a later run of the same method.
func (l *lifter) leaveIfAmbiguous(home int) {
	if slices.ContainsFunc(l.st.frames[home+1:], func(f frame) bool { return f.irep == l.st.frames[home].irep }) {
		l.unshadowed[l.st.frames[home].irep] = true
		l.abandon(report.Instruction, "a jump out of a block whose method is running twice")
	}
}

func (l *lifter) returnToCaller(v *value) {
	if l.st.holds(v, (*value).isProc) {
		l.leave(report.Closure, "the block is returned")
	}
	u, root := l.unit, l.st.frames[0].irep
	if u.resumable && (len(root.Children) > 0 || slices.ContainsFunc(root.Insns, passesBlock) || callsSuper(root) || l.keepsLocals(root)) {
		// A frame from the VM may have closures, which must see its locals' last values. If it came back under
		// an inlined frame, it may also lack the shadow that a return needs.
		resumed, fresh := l.st.clone(l.fn.NewBlock()), l.fn.NewBlock()
		l.st.block.End = ssa.End{Kind: ssa.Switch, Value: l.fn.Point, Cases: []int64{0}, Edges: []*ssa.Block{fresh, resumed.block}}
		l.st.block = fresh
		st := l.st
		l.attempt(resumed, func() {
			exit := *l.checkpoint()
			exit.Planned = true
			l.end(&exit, report.Returns, "")
		})
		l.st = st
	}
	bare := &state{forward: l.st.forward}
	t, j := l.join(joining{}, u.returns, bare, []*value{v})
	l.returns++
	if u.returns == nil || j.changed {
		u.returns, u.grew = t, true
		l.fn.Results = t.reps()
		l.isStale = l.isStale || l.returns > 1
	}
	args := l.conform(u.returns, []*value{v})
	l.st.block.End = ssa.End{Kind: ssa.Return, Args: args}
}
