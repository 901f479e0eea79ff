package explain

import (
	"fmt"
	"maps"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/driver/profile"
)

func (r *Report) describeProfile(hasPlaces bool) string {
	shares := r.in.Profile.Summarize().All
	text := fmt.Sprintf("In the profile, native code has %.0f%% of the time.", 100*shares[profile.Native])
	if r.in.Profile.IsOfBytecode {
		text = "The profile is of bytecode. Time that this build makes native is left out here."
	}
	if r.timeElsewhere >= 0.01 {
		text += fmt.Sprintf(" %.0f%% is outside this source.", 100*r.timeElsewhere)
	}
	if !hasPlaces {
		return text + " No place here has 1% that a change could save."
	}
	return text + " Where to start:"
}

// findingsByTime explains all the time that is not native code's.
func (r *Report) findingsByTime() map[finding]float64 {
	weights := map[finding]float64{}
	for _, f := range r.files {
		for _, l := range f.lines {
			for _, kind := range profile.Kinds {
				for _, callee := range slices.Sorted(maps.Keys(l.time.callees[kind])) {
					if found, ok := r.explainTime(position{f.name, l.number}, kind, callee); ok {
						weights[found] += l.time.callees[kind][callee]
					}
				}
			}
		}
	}
	return weights
}

// explainTime says why a line spends time of a kind, in itself or in a callee from another library.
func (r *Report) explainTime(at position, kind profile.Kind, callee string) (finding, bool) {
	m := r.lines[at].owner()
	found := finding{at: at}
	if m != nil {
		found.Method = m.Name
	}
	// Native code does without these methods, so the interpreter's call of one is part of the price of bytecode.
	isAvoidable := isNativeCoreMethod(callee) && (m == nil || m.time()[profile.Interpreter] > 0 || r.in.Profile.IsOfBytecode)
	allocation, allocates := m.remarkOf(report.Allocates, "", at)
	raise, mayRaise := m.remarkOf(report.Exits, report.Raises, at)
	isRaising := mayRaise && (raise.Taken > 0 || callee == "Kernel#raise")
	switch {
	case kind == profile.Native:
		return found, false
	case isRaising:
		return exitFinding(m, raise), true // making the exception is part of its price
	case kind == profile.CMethods && !isAvoidable:
		found.Cause, found.Fix = "the time is in "+callee+", which is written in C", cannotSpeedUpC
	case kind == profile.GC && m != nil && r.lines[at].time.shares[profile.Interpreter] > 0 && !r.in.Profile.IsOfBytecode:
		return r.explainInterpreted(m, at) // bytecode makes objects that native code would not
	case kind == profile.GC && allocates:
		found.Cause, found.Fix = "the GC runs because the line makes objects: "+allocation.Detail, adviceAllocation
	case kind == profile.GC && m != nil && !m.isWhollyBytecode() && r.in.Profile.IsOfBytecode:
		return found, false
	case kind == profile.GC && (m == nil || !m.isWhollyBytecode()):
		found.Cause, found.Fix = "the GC runs because the line, or what it calls, makes objects", adviceAllocation
	case m == nil:
		found.Cause, found.Fix = "the line is in no method, and has no native code", noFixIsKnown
	default:
		return r.explainInterpreted(m, at)
	}
	return found, true
}

func (r *Report) explainInterpreted(m *method, at position) (finding, bool) {
	if m.isWhollyBytecode() {
		return r.bytecodeFinding(m, at), true
	}
	if exit, ok := r.likeliestExit(m, at); ok {
		return exitFinding(m, exit), true
	}
	if r.in.Profile.IsOfBytecode {
		return finding{}, false
	}
	// An exit in a callee hands its native callers to the VM too.
	if callee, exit := r.commonestExitBelow(m); callee != nil {
		return exitFinding(callee, exit), true
	}
	switch {
	case m.Status != report.Native:
		return r.bytecodeFinding(m, at), true
	case m.counts.Declined > 0:
		return r.declinedFinding(m), true
	}
	found := finding{at: position{m.File, m.Line}, Method: m.Name}
	found.Cause, found.Fix = "the method is native, but the interpreter ran it: a guard failed, or calls were declined", countToSee
	if r.in.Stats != nil {
		found.Cause, found.Fix = "the method is native, but is called or left so often that the VM's part shows", noFixIsKnown
	}
	return found, true
}

// remarkOf finds a remark of a method, which may be nil.
func (m *method) remarkOf(kind report.NoteKind, reason report.Reason, at position) (remark, bool) {
	if m != nil {
		for _, remark := range m.remarks {
			if remark.Kind == kind && remark.Reason == reason && remark.at == at {
				return remark, true
			}
		}
	}
	return remark{}, false
}
