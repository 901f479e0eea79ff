package explain

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/guards"
)

const allocationHelp = "Make it once, outside the loop. An object that is neither stored, returned nor passed to the VM is often never made."

// operations puts the names of SSA operations into Ruby's terms.
var operations = func() map[string]string {
	words := map[string]string{}
	for _, p := range guards.Primitives {
		if p.Op != nil && words[p.Op.Name] == "" {
			words[p.Op.Name] = primitiveName(p, p.Names[0])
		}
	}
	for op, text := range map[*guards.Op]string{
		guards.NewString: "a String", guards.NewChar: "a one-character String", guards.NewArray: "an Array", guards.NewEmpty: "an Array",
		guards.NewHash: "a Hash", guards.FillHash: "a Hash entry", guards.NewRange: "a Range", guards.NewObject: "an object", guards.NewPlain: "an object",
		guards.Subarray: "the rest of an Array", guards.PackBytes: "Array#pack", guards.PackInt: "Array#pack",
		guards.SliceRange: "String#[]", guards.ByteSliceRange: "String#byteslice", guards.CharAt: "String#[]",
		guards.HashAtText: "Hash#[]", guards.HashTake: "Hash#delete",
		guards.RangeBegin: "Range#begin", guards.RangeEnd: "Range#end", guards.RangeIsOpen: "Range#exclude_end?",
		guards.IntDiv: "Integer#/", guards.FloatEq: "Float#==", guards.PlainEqual: "==", guards.IntToFloat: "an Integer used as a Float",
		guards.UnboxOptInt: "the smallest Integer", guards.RequireSmall: "a large Integer", guards.RequireFits: "a large Integer",
		guards.Store: "setting an instance variable", guards.StoreOrAdd: "setting an instance variable",
	} {
		words[op.Name] = text
	}
	return words
}()

func primitiveName(p *guards.Primitive, name string) string {
	if p.Module != "" {
		return p.Module + "." + name
	}
	return p.Receiver.String() + "#" + name
}

var (
	singleton = regexp.MustCompile(`#<Class:([^<>]+)>`)
	asRBS     = strings.NewReplacer("FalseClass|TrueClass", "bool", "NilClass", "nil", "FalseClass", "false", "TrueClass", "true", "|", " | ")
)

// plain gives a note's detail as an author would write it.
func plain(note report.Note) string {
	if note.Reason == report.WrongType && strings.HasPrefix(note.Detail, "expected ") {
		return asRBS.Replace(singleton.ReplaceAllString(note.Detail, "singleton($1)"))
	}
	return cmp.Or(operations[note.Detail], note.Detail)
}

// ownDetail drops a detail that only repeats what its reason means.
func ownDetail(reason report.Reason, detail string) string {
	if detail == explanationOf(reason).Meaning {
		return ""
	}
	return detail
}

func explanationOf(reason report.Reason) report.Explanation {
	if i := slices.IndexFunc(report.Explanations, func(e report.Explanation) bool { return e.Reason == reason }); i >= 0 {
		return report.Explanations[i]
	}
	return report.Explanation{}
}

// help says what would remove an exit, where its detail tells more than its reason.
func (r *Report) help(note report.Note) string {
	subject, circumstance, _ := strings.Cut(note.Detail, ", ")
	switch callee := r.current(subject); {
	case note.Reason != report.CallsVM:
		return ""
	case circumstance == "on a receiver of unknown class":
		return "Give the receiver a class, in RBS or with `mrbaot types --observe`."
	case circumstance == "for interpolation":
		return "Give the interpolated value a class, in RBS or with `mrbaot types --observe`."
	case callee != nil && callee.Status != report.Native:
		return fmt.Sprintf("%s stays bytecode [%s]; start there.", callee.Name, callee.Reason)
	case callee == nil && circumstance == "" && strings.ContainsAny(subject, "#."):
		return "It has no native form for these arguments. Give them classes, or move the call out of the loop."
	}
	return ""
}

func because(reason report.Reason, detail string) (text string) {
	if reason != "" {
		text = fmt.Sprintf(" [%s]", reason)
	}
	if detail != "" {
		text += ": " + detail
	}
	return text
}

// grouped writes a count with a comma between thousands.
func grouped(n uint64) string {
	digits := strconv.FormatUint(n, 10)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}
