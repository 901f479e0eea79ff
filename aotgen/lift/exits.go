package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

func (l *lifter) leaveBy(exit *ssa.Exit, reason report.Reason, detail string) {
	l.st.Block.End = ssa.End{Kind: ssa.Leave, Exit: exit, Site: l.Site(reason, detail)}
}

// EndColdPath leaves for the VM on a path that is not expected to run.
func (l *lifter) EndColdPath(reason report.Reason, detail string) {
	l.leaveBy(l.Checkpoint(), reason, detail)
	if reason == report.Raises {
		l.st.Block.End.Then = l.rescuer()
	}
	l.lastColdEnd = nil
	if reason != report.Raises && l.unit != nil && !l.isMerging && !l.isInDetour() && !l.frame().fills {
		l.lastColdEnd = &coldEnd{at: l.frame().place(), cause: l.st.Block.End.Site, size: l.Size}
	}
	endPath()
}

// coldEnd is an instruction at which a path has failed a guard for certain.
type coldEnd struct {
	at    place
	cause ssa.Site
	size  int // of the function by then
}

// openDeadEnd follows the walk over a frame. If its last path failed a guard for certain, that path is not so cold after
// all, and the code after it would never be compiled. So the next walk has the VM run the instruction, and comes back.
func (l *lifter) openDeadEnd(act *activation) {
	end := l.lastColdEnd
	isLastPath := end != nil && end.size == l.Size
	if isLastPath && !l.mustRestart && !act.method.Library.Bundled && act.alwaysLeaves() && !l.hasDecided(runInVM.at(end.at)) {
		l.decideFor(runInVM.at(end.at), end.cause)
	}
}

// EndPathInVM lets the VM run the current instruction. Native code goes on after the one that its own frame is at, if it can.
func (l *lifter) EndPathInVM(reason report.Reason, detail string) {
	l.endPathInVM(ssa.End{Site: l.Site(reason, detail)})
}

// endPathAtMiss has the VM make a call for which there was no target. The cost model has not paid for that, so a method
// that keeps missing goes back to bytecode.
func (l *lifter) endPathAtMiss(callee string) {
	l.endPathInVM(ssa.End{Site: l.Site(report.CallsVM, callee), IsUnexpected: true})
}

// endPathInVM takes the Leave's site, and what is known of how often it is taken.
func (l *lifter) endPathInVM(how ssa.End) {
	reason, detail, isPlanned := how.Site.Reason, how.Site.Detail, !how.IsUnexpected
	l.endPathIfFillingCalls()
	if !l.isMerging && isPlanned {
		l.vmCalls++
		if how.IsFallback {
			l.fallbacks++
		}
		l.needLoopHooks()
		l.lastVMCall = l.Site(reason, detail)
		l.giveClosuresToVM()
	}
	if !l.isMerging {
		l.noteNeedOfVM()
		l.openLoops()
	}
	top := l.frame()
	isInlined := top.depth > 0
	canHook := !l.isMerging && top.canBeHooked() && !l.isInDetour()
	comesBack := (canHook || isInlined) && l.mayResumeAfter(isInlined)

	if comesBack || (canHook && l.mayResumeElsewhere()) {
		// An earlier checkpoint would pass the hook by.
		exit := l.snapshot()
		exit.Planned = comesBack && isPlanned
		if canHook {
			exit.Frames[top.depth].Hook = top.hook()
		}
		l.leaveBy(exit, reason, detail)
	} else {
		l.leaveBy(l.Checkpoint(), reason, detail)
	}

	end := &l.st.Block.End
	end.IsUnexpected, end.IsFallback = how.IsUnexpected, how.IsFallback
	if comesBack {
		end.Then = l.resumeAfter()
	} else if !l.comesBackOrEnds() {
		end.IsFinal = true
		l.makeHeldBlocks()
	}
	endPath()
}

// mayResumeElsewhere reports whether another function of the top frame's method may have a way back, where this one has none.
func (l *lifter) mayResumeElsewhere() bool {
	top := l.frame()
	hasOtherFunction := top.depth > 0 || !l.unit.isEntry
	return l.Policy.UsesOthersWaysBack() && !top.isBlock && l.isOwn(top.method) && hasOtherFunction
}

func (l *lifter) noteNeedOfVM() {
	if !l.unit.needsVM {
		l.unit.needsVM, l.unit.hasGrown = true, true
	}
}

// MustCatchNoMemory reports whether a rescue or ensure could see an allocation fail.
func (l *lifter) MustCatchNoMemory() bool {
	if l.unit == nil {
		return false
	}
	return l.unit.isProtected || slices.ContainsFunc(l.st.frames, func(f frame) bool {
		return l.isUnderHandler(&f) && !l.ignoresNoMemory(&f)
	})
}

func (l *lifter) isUnderHandler(f *frame) bool {
	// A frame that came back from the VM stays paused where it was, which may be inside a handler's range.
	return slices.ContainsFunc(f.irep.Handlers, func(h rite.Handler) bool { return h.Covers(f.insn()) || l.unit.isEntry })
}

// ignoresNoMemory reports whether a body only rescues named classes that no allocation raises, and relies on it.
func (l *lifter) ignoresNoMemory(f *frame) bool {
	if f.irep.HasEnsure() {
		return false
	}
	var facts []ssa.Dep
	for i, in := range f.irep.Insns {
		if in.Op != rite.Rescue {
			continue
		}
		named := f.irep.Insns[max(i-1, 0)]
		constant := l.Program.Constant(f.method.Scope, named.Sym)
		if named.Op != rite.GetConst || constant == nil || l.mayCatchNoMemory(constant.Class) {
			return false
		}
		facts = append(facts, ssa.Dep{Kind: ssa.HasConstant, Name: named.Sym, Body: f.method.Body, IsClass: constant.Class})
	}
	for _, fact := range facts {
		l.Rely(fact)
	}
	return len(facts) > 0
}

// mayCatchNoMemory reports whether rescuing the class, which may be nil for an unknown one, could catch a failed allocation.
func (s *session) mayCatchNoMemory(class *program.Class) bool {
	noMemory, tooLong := s.Program.Class("NoMemoryError"), s.Program.Class("ArgumentError")
	if class == nil || class.IsModule || noMemory == nil || tooLong == nil {
		return true
	}
	return noMemory.IsA(class) || (s.VM.LimitsStrings && tooLong.IsA(class))
}
