package explain

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle"
)

// What explain advises beyond report.Explanations. advice_test.go follows each piece, and sees the cost go away.
const (
	adviceReceiver     = "Declare the receiver's class, in RBS or a `#:` comment, so that the method can be inlined."
	adviceInterpolated = "Declare the class of the interpolated value, in RBS or a `#:` comment."
	adviceOutsider     = "Nothing in this build defines that method. Compile the code that does too: the script, or its gem."
	adviceBlock        = "The block is bytecode. Call this method from compiled code, where the block is inlined: its own gem, or a compiled script."
	adviceDivisor      = "Handle a divisor of 0 or -1 in Ruby, before dividing."
	adviceHashKey      = "Key the Hash by Integers, Symbols or Strings, and give it no default proc."
	adviceRedefinition = "Define those methods and constants once, and do not change them later."
	adviceAllocation   = "If the object is the same each time, make it once, in a constant."
	adviceBytes        = "Loop over the String with `bytesize` and `getbyte`, which make no Array."
)

// What explain says where it has no advice.
const (
	needsNothing     = "Nothing is needed."
	needsNothingHere = "Nothing is needed, unless a run reaches it often."
	waitsAreTheVMs   = "Nothing is needed: the VM makes every wait."
	followsAnother   = "Nothing is needed here: it goes away with the exit that it names."
	followsCaller    = "Nothing is needed here: an earlier exit had handed the caller, and so its block, to the VM."
	cannotSpeedUpC   = "Compiling does not change C. Only fewer calls, or less data, would help."
	countToSee       = "Run it with `--stats FILE`, and give explain that file too. It then names the guard."
	noFixIsKnown     = "No change to the Ruby is known to help."
)

// The lifter's words for a call that the VM makes.
const (
	callersBlock     = "a block that the caller gave"
	unknownReceiver  = "on a receiver of unknown class"
	forInterpolation = "for interpolation"
	forSomeValues    = "for some values"
)

// isHarmless reports whether an exit is part of the normal work of native code, or only the echo of another exit.
func isHarmless(reason report.Reason) bool {
	return reason == report.Preempted || reason == report.Returns || reason == report.Callee
}

// adviceFor is the advice that goes with a reason when nothing more is known.
func adviceFor(reason report.Reason) string {
	if isHarmless(reason) || reason == report.NoEntry {
		return needsNothing
	}
	return cmp.Or(explanationOf(reason).Help, noFixIsKnown)
}

// stringBytes gets advice of its own, since checksums and drivers call it for each message.
const stringBytes = "String#bytes"

// adviceForObjects is about what a line allocates, as a remark lists it.
func adviceForObjects(objects string) string {
	if slices.Contains(strings.Split(objects, ", "), stringBytes) {
		return adviceBytes
	}
	return adviceAllocation
}

// adviceForC is about time in a C method.
func adviceForC(method string) string {
	if method == stringBytes {
		return adviceBytes
	}
	return cannotSpeedUpC
}

// namesClass matches the guards that a signature can change. The others check the compiler's own assumptions.
var namesClass = regexp.MustCompile(`^expected ([A-Z]|nil|true|false|bool|singleton)`)

// help says what would remove an exit, where its detail tells more than its reason.
func (r *Report) help(note report.Note) string {
	detail := plain(note)
	switch {
	case note.Reason == report.CallsVM && detail == callersBlock && r.callerHadLeft(position{note.File, note.Line}):
		return followsCaller
	case note.Reason == report.CallsVM:
		return r.helpWithCall(detail)
	case note.Reason == report.WrongType && !namesClass.MatchString(detail):
		return noFixIsKnown
	case note.Reason == report.Overflow && isDivision(detail):
		return adviceDivisor
	case note.Reason == report.OutOfDomain && strings.HasPrefix(detail, "Hash#"):
		return adviceHashKey
	case note.Reason == report.Instruction && strings.HasSuffix(detail, "which has been redefined"):
		return adviceRedefinition
	}
	return ""
}

func isDivision(method string) bool {
	return slices.Contains([]string{"/", "%", "div", "divmod", "remainder"}, bareName(method))
}

func (r *Report) helpWithCall(detail string) string {
	subject, circumstance, _ := strings.Cut(detail, ", ")
	switch callee := r.current(subject); {
	case r.isWait(subject), callee != nil && callee.Reason == report.Waits:
		return waitsAreTheVMs
	case strings.HasPrefix(circumstance, report.AlwaysLeaves):
		return followsAnother
	case subject == callersBlock:
		return adviceBlock
	case circumstance == unknownReceiver && r.in.Program != nil && len(r.in.Program.Definers(subject)) == 0:
		return adviceOutsider
	case circumstance == unknownReceiver:
		return adviceReceiver
	case circumstance == forInterpolation:
		return adviceInterpolated
	case circumstance == forSomeValues:
		return adviceFor(report.OutOfDomain)
	case callee != nil && callee.Status != report.Native && callee.Reason != report.Unprofitable:
		return callee.Name + " stays bytecode" + because(callee.Reason, "") + ". " + adviceFor(callee.Reason)
	}
	return ""
}

func (r *Report) isWait(name string) bool {
	isThatWait := func(m *program.Method) bool { return m.FullName() == name && oracle.IsWait(m) }
	return r.in.Program != nil && slices.ContainsFunc(r.in.Program.Definers(bareName(name)), isThatWait)
}

// needsAction reports whether an exit would be worth an author's time, if it were taken often.
func (remark remark) needsAction() bool {
	return !isHarmless(remark.Reason) && !slices.Contains([]string{waitsAreTheVMs, followsAnother, followsCaller}, remark.Help)
}

// advice is all that there is to say about a remark, which may be nothing.
func (remark remark) advice() string {
	isOnlyForErrors := remark.Reason == report.Raises && remark.Taken == 0
	switch {
	case remark.Kind == report.Allocates:
		return adviceForObjects(remark.Detail)
	case remark.Kind != report.Exits && remark.Taken == 0:
		return ""
	case remark.needsAction() && (remark.Untaken || isOnlyForErrors):
		return needsNothingHere
	}
	return cmp.Or(remark.Help, adviceFor(remark.Reason))
}
