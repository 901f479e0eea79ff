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
// It gives false for time that needs no explanation: that of native code, or of bytecode which this build makes native.
func (r *Report) explainTime(at position, kind profile.Kind, callee string) (finding, bool) {
	l := r.lines[at]
	m, found := l.owner(), finding{at: at}
	if m != nil {
		found.Method = m.Name
	}
	isInterpreted := l.time.shares[profile.Interpreter] > 0 || r.in.Profile.IsOfBytecode
	allocation, allocates := m.remarkOf(report.Allocates, "", at)
	raise, mayRaise := m.remarkOf(report.Exits, report.Raises, at)
	switch {
	case kind == profile.Native:
		return found, false
	case mayRaise && (raise.Taken > 0 || callee == "Kernel#raise"):
		return exitFinding(m, raise), true // making the exception is part of its price
	case kind == profile.CMethods && !(isInterpreted && isNativeCoreMethod(callee)):
		found.Cause, found.Fix = "the time is in "+callee+", which is written in C", adviceForC(callee)
		return found, true
	case m == nil:
		found.Cause, found.Fix = "the line is in no method, and has no native code", noFixIsKnown
		return found, true
	}

	// Bytecode calls the core's methods, and makes objects, where native code would not.
	cause, isKnown := r.whyInterpreted(m, at)
	isForObjects := kind == profile.GC && allocates && !(isKnown && isInterpreted)
	switch {
	case isForObjects:
		found.Cause, found.Fix = "the GC runs because the line makes objects: "+allocation.Detail, allocation.advice()
	case isKnown || r.in.Profile.IsOfBytecode:
		return cause, isKnown
	case kind == profile.GC:
		found.Cause, found.Fix = "the GC runs because code that the line calls makes objects", noFixIsKnown
	case r.in.Stats == nil:
		found.Cause, found.Fix = "the line is native, but the interpreter ran it: a guard failed, or calls were declined", countToSee
	default:
		found.Cause, found.Fix = "the line is native, but is entered or left so often that the VM's part shows", noFixIsKnown
	}
	return found, true
}

// whyInterpreted finds what hands a line of m to the interpreter in this build.
func (r *Report) whyInterpreted(m *method, at position) (finding, bool) {
	if m.isWhollyBytecode() {
		return r.bytecodeFinding(m, at), true
	}
	if exit, ok := r.likeliestExit(m, at); ok {
		return exitFinding(m, exit), true
	}
	// An exit in a callee hands its native callers to the VM too.
	if callee, exit := r.commonestExitBelow(m); callee != nil {
		return exitFinding(callee, exit), true
	}
	wait := slices.IndexFunc(m.remarks, func(exit remark) bool { return exit.Help == waitsAreTheVMs && !exit.Untaken })
	switch {
	case r.in.Profile.IsOfBytecode:
		return finding{}, false
	case m.counts.Declined > 0:
		return r.declinedFinding(m), true
	case wait >= 0:
		return exitFinding(m, m.remarks[wait]), true
	case m.Status != report.Native:
		return r.bytecodeFinding(m, at), true
	}
	return finding{}, false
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
