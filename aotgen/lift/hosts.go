package lift

// A program that embeds mruby defines methods in C that the model has no source of. Native code makes filled calls to
// those: the frame below the callee's has the caller's self and locals. mrbaot_filled.c is the other half.

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
)

// chanceOfKnownMethod is how often a name that the model knows is expected to find that method, and not a host's.
const chanceOfKnownMethod = 0.9

// mayCallHost reports whether the call may find a host's method, and could then be a filled one.
func (l *lifter) mayCallHost(c *call) bool {
	script := l.Program.Script()
	if script == nil || !script.HasHost || c.variableName != nil || c.after != nil {
		return false
	}
	// The runtime takes any C function under the name, so none of the model's may need more than its caller's locals.
	needsRealFrames := func(m *program.Method) bool { return m.Kind == program.CFunction && !l.isLight(m) }
	if slices.ContainsFunc(l.Program.Definers(c.name), needsRealFrames) {
		return false
	}
	receiver := l.searchedProof(c)
	isModelled := receiver.IsResolvable() && l.lookup(receiver, c) != nil
	if isModelled {
		return false
	}
	l.decideOnce(callsHost.of(l.frame().irep), "C of a host program may be called")
	return l.canFillFrame()
}

func (l *lifter) isTopFrameShared() bool { return l.frame().depth == 0 && l.Func.SharesFrame }

// canFillFrame reports whether the top frame's locals can be shown without making a closure.
func (l *lifter) canFillFrame() bool {
	if l.isTopFrameShared() {
		return true
	}
	top := l.frame()
	hasOwnClosure := l.AnyLive(func(v *value) bool { return v.Shape == abstract.Closure && v.Home == top.depth })
	return !hasOwnClosure && !slices.ContainsFunc(top.regs[:top.irep.NLocals], l.st.HoldsProc)
}

// localsToFill gives the top frame's self and locals, or none if the frame is real and has them.
func (l *lifter) localsToFill() []*value {
	top := l.frame()
	l.decideOnce(keepAllLocals.of(top.irep), "C of a host program is called")
	if l.isTopFrameShared() {
		return nil
	}
	return l.getAll(0, top.irep.NLocals)
}

// callHost makes a filled call, or has the VM make it if the method is not C.
func (l *lifter) callHost(c *call) {
	count, needs := l.needsOf(c)
	target := l.Emit(guards.FindFilled, l.Box(c.receiver), abstract.Symbol(c.name).SSA, count, needs)
	l.invokeIfFound(c, target, false, l.describe(c))
}

// invokeOrCallHost makes a call whose name both the model and a host may have.
func (l *lifter) invokeOrCallHost(c *call, target *ssa.Value) {
	invoke := func() { l.finishClaimed(c.dest, l.invokeTarget(c, target, l.describe(c))) }
	l.Fork(l.Emit(guards.IsFound, target), chanceOfKnownMethod, invoke, func() { l.callHost(c) })
}
