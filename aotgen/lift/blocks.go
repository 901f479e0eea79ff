package lift

// A block starts as a closure that has not been made. Calling it inlines its body, whose
// variables are then registers of a frame lower down.

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// closure lifts BLOCK and LAMBDA.
func (l *lifter) closure(in *rite.Insn) {
	f := l.frame()
	body := f.irep.Child(in)
	if f.depth == 0 && l.hasDecided(leaveBlockToVM.of(body)) {
		l.EndPathInVM(report.Closure, "the block escapes")
	}
	l.finish(in.A, abstract.NewClosure(body, f.depth, in.Op == rite.Lambda))
}

// callProc inlines a block. One that exists already is the VM's to call.
func (l *lifter) callProc(shared *call) {
	c := new(*shared) // other paths have it too
	proc := l.Current(c.receiver)
	if !proc.IsUnmadeProc() {
		l.EndPathInVM(report.CallsVM, "a block that the caller gave")
	}
	site := l.siteOf(proc.Body)
	isRunning := slices.ContainsFunc(l.st.frames, func(f frame) bool {
		return f.irep == proc.Body && f.home == proc.Home && f.symbol == ""
	})
	if isRunning || l.hasDecided(doNotInline.atSite(site)) || len(l.st.frames) >= 2*policy.MostDepth {
		l.EndPathInVM(report.Closure, "a block that calls itself or returns a block")
	}

	act := &activation{irep: proc.Body, site: site, isBlock: true, isLambda: proc.IsLambda, home: proc.Home}
	if proc.Shape == abstract.SymbolProc {
		act.method, act.home, act.symbol = l.Program.MethodOf(proc.Body), noHome, proc.Text
		c.receiver = abstract.Symbol(proc.Text)
	} else {
		act.method = l.st.frames[proc.Home].method
		c.receiver = l.getAt(proc.Home, 0)
	}
	b := l.bind(c, proc.Body.Params(), proc.IsLambda)
	act.opening = c.opening
	l.enter(act, b, proc, c.block)
}

// keepLocalsOfClosures comes before the VM is given the closures: through Proc#binding, it can reach every local of their makers.
func (l *lifter) keepLocalsOfClosures() {
	l.AnyLive(func(v *value) bool {
		if v.Shape != abstract.Closure {
			return false
		}
		for depth := v.Home; depth != noHome; depth = l.st.frames[depth].home {
			l.decideOnce(keepAllLocals.of(l.st.frames[depth].irep), "the VM is given a block")
		}
		return false
	})
}

// leaveHeldBlocksToVM has the next walk leave the making of a block to the VM, if holding it unmade is what bars a way back.
func (l *lifter) leaveHeldBlocksToVM() {
	root := l.root()
	l.eachLive(func(depth, slot int, v *value) {
		isHeld := depth == 0 && v.Shape == abstract.Closure && (slot < root.irep.NLocals || l.isMerging)
		if isHeld && l.mayResume(afterCall(root)) {
			l.decideOnce(leaveBlockToVM.of(v.Body), "a block in a local bars a way back")
		}
	})
}
