package explain

import (
	"cmp"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/report"
)

// What explain advises beyond report.Explanations. advice_test.go follows each piece, and sees the cost go away.
const (
	adviceReceiver     = "Give the receiver a class, in RBS or with `mrbaot types --observe`."
	adviceInterpolated = "Give the interpolated value a class, in RBS or with `mrbaot types --observe`."
	adviceRedefinition = "Define those methods and constants once, in the compiled Ruby, and do not change them later."
	adviceMethod       = "Move the loop into a method."
	adviceAllocation   = "Make it once, outside the loop. An object that is neither stored, returned nor passed to the VM is often never made."
)

// What explain says where it has no advice.
const (
	needsNothing     = "Nothing is needed."
	needsNothingHere = "Nothing is needed, unless other runs reach it."
	cannotSpeedUpC   = "Compiling does not change C. Only fewer calls, or less data, would help."
	countToSee       = "Run it with `--stats FILE`, and give explain that file too. It then names the guard."
	noFixIsKnown     = "No change to the Ruby is known to help."
)

// isHarmless reports whether an exit is part of the normal work of native code, or only the echo of another exit.
func isHarmless(reason report.Reason) bool {
	return reason == report.Preempted || reason == report.Returns || reason == report.Callee
}

// adviceFor is the advice that goes with a reason when nothing more is known.
func adviceFor(reason report.Reason) string {
	if isHarmless(reason) {
		return needsNothing
	}
	return cmp.Or(explanationOf(reason).Help, noFixIsKnown)
}

// help says what would remove an exit, where its detail tells more than its reason.
func (r *Report) help(note report.Note) string {
	subject, circumstance, _ := strings.Cut(note.Detail, ", ")
	switch callee := r.current(subject); {
	case note.Reason != report.CallsVM:
		return ""
	case circumstance == "on a receiver of unknown class":
		return adviceReceiver
	case circumstance == "for interpolation":
		return adviceInterpolated
	case callee != nil && callee.Status != report.Native:
		return callee.Name + " stays bytecode" + because(callee.Reason, "") + ". " + adviceFor(callee.Reason)
	}
	return ""
}

// advice is all that there is to say about a remark, which may be nothing.
func (remark remark) advice() string {
	switch {
	case remark.Kind == report.Allocates:
		return adviceAllocation
	case remark.Kind != report.Exits && remark.Taken == 0:
		return ""
	case remark.Untaken:
		return needsNothingHere
	case remark.Reason == report.Raises && remark.Taken == 0:
		return needsNothingHere
	}
	return cmp.Or(remark.Help, adviceFor(remark.Reason))
}
