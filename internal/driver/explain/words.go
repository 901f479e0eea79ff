package explain

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mrbaot/mrbaot/aotgen/intrinsics"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/guards"
)

// operations puts the names of SSA operations into Ruby's terms. One that is missing is shown as it is.
var operations = func() map[string]string {
	words := map[string]string{}
	for _, p := range guards.Primitives {
		if p.Op != nil && words[p.Op.Name] == "" {
			words[p.Op.Name] = primitiveName(p, p.Names[0])
		}
	}
	maps.Copy(words, map[string]string{
		"new_string": "a String", "new_char": "a one-character String", "new_array": "an Array", "new_empty_array": "an Array",
		"new_hash": "a Hash", "fill_hash": "a Hash entry", "new_range": "a Range", "new_object": "an object", "new_plain_object": "an object",
		"fill_hash_by_symbol": "a Hash entry",
		"new_closure":         "a Proc", "reuse_string": "a String", "copy_array": "an Array",
		"subarray": "the rest of an Array", "pack_all": "Array#pack", "pack_int": "Array#pack",
		"pack_floats": "Array#pack", "pack_code_points": "Array#pack",
		"char_at": "String#[]", "hash_at_text": "Hash#[]", "hash_take": "Hash#delete",
		"new_slice": "a slice of a String", "span_of_slice": "a slice of a String", "span_of_range": "a slice of a String",
		"span_of_trim": "trimming a String", "unless_ascii": "a String beyond ASCII", "view_size": "String#size",
		"range_begin": "Range#begin", "range_end": "Range#end", "range_is_open": "Range#exclude_end?",
		"int_div": "Integer#/", "float_eq": "Float#==", "plain_equal": "==", "int_to_float": "an Integer used as a Float",
		"unbox_opt_int": "the smallest Integer", "require_small": "a large Integer", "require_fits": "a large Integer",
		"new_struct": "a Struct", "new_filled_array": "an Array", "copy_keywords": "a Hash of keywords",
		"kernel.format": "Kernel#format", "array.pack": "Array#pack", "string.unpack": "String#unpack",
		"store": "setting an instance variable", "store_or_add": "setting an instance variable",
	})
	return words
}()

var nativeCoreMethods = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	for _, p := range guards.Primitives {
		for _, name := range p.Names {
			names[primitiveName(p, name)] = true
		}
	}
	for _, name := range intrinsics.Names() {
		names[name] = true
	}
	return names
})

// isNativeCoreMethod reports whether native code has its own form of a C method.
func isNativeCoreMethod(name string) bool { return nativeCoreMethods()[name] }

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

var yields = regexp.MustCompile(`\byield\b`)

// ownDetail drops a detail that only repeats what its reason means. Some VMs compile a yield as a call, which it tells apart.
func (r *Report) ownDetail(note report.Note) string {
	l := r.lines[position{note.File, note.Line}]
	switch {
	case note.Detail == explanationOf(note.Reason).Meaning:
		return ""
	case note.Detail == "call, "+unknownReceiver && l != nil && yields.MatchString(l.text):
		return callersBlock
	}
	return note.Detail
}

func explanationOf(reason report.Reason) report.Explanation {
	if i := slices.IndexFunc(report.Explanations, func(e report.Explanation) bool { return e.Reason == reason }); i >= 0 {
		return report.Explanations[i]
	}
	return report.Explanation{}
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

func times(n uint64) string {
	if n == 1 {
		return "once"
	}
	return grouped(n) + " times"
}

// list sorts items and joins them, without repeats and empty ones.
func list(items []string) string {
	sorted := slices.Compact(slices.Sorted(slices.Values(items)))
	return strings.Join(slices.DeleteFunc(sorted, func(item string) bool { return item == "" }), ", ")
}
