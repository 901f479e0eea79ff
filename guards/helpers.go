package guards

import (
	"embed"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

//go:embed helpers
var helperFiles embed.FS

// A helper is one paragraph of a file in helpers/: a definition with its comment and its #if lines.
type helper struct {
	text string
	uses []string
}

var definition = regexp.MustCompile(`(?m)^(?:\} |typedef .* |#define )?(aot_\w+)[(;]`)

// mentioned lists the names in some C that could be helpers. A regexp takes a tenth of all the time on a large gem.
func mentioned(code string) (names []string) {
	const prefix = "aot_"
	isOutside := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for start := strings.Index(code, prefix); start >= 0; start = strings.Index(code, prefix) {
		end := start + strings.IndexFunc(code[start:], isOutside)
		names, code = append(names, code[start:end]), code[end:]
	}
	return names
}

// The files are in the order of their names, and a helper stands after those that it uses.
var helpers = sync.OnceValues(func() (order []*helper, named map[string]*helper) {
	named = map[string]*helper{}
	paths, _ := fs.Glob(helperFiles, "helpers/*.h")
	for _, path := range paths {
		text, _ := helperFiles.ReadFile(path)
		for paragraph := range strings.SplitSeq(string(text), "\n\n") {
			h := &helper{strings.TrimSpace(paragraph), mentioned(paragraph + "\n")}
			for _, m := range definition.FindAllStringSubmatch(paragraph, -1) {
				named[m[1]] = h
			}
			order = append(order, h)
		}
	}
	return order, named
})

// Helpers gives the C of the helpers that whole lines of code use.
func Helpers(code ...string) string {
	order, named := helpers()
	used := map[*helper]bool{}
	var use func(names []string)
	use = func(names []string) {
		for _, name := range names {
			if h := named[name]; h != nil && !used[h] {
				used[h] = true
				use(h.uses)
			}
		}
	}
	for _, lines := range code {
		use(mentioned(lines))
	}
	var text strings.Builder
	for _, h := range order {
		if used[h] {
			text.WriteString(h.text + "\n\n")
		}
	}
	return text.String()
}

// Preamble gives the C that tells the helpers what the VM's headers cannot, and refuses a VM with other settings.
func (vm VM) Preamble() string {
	var lines, differences []string
	for macro, isSet := range map[string]bool{
		"AOT_TRUNCATES_FLOATS": vm.TruncatesFloats, "AOT_ROTATES_FLOATS": vm.RotatesFloats, "AOT_FIXNUMS_ONLY": vm.FixnumsOnly,
		"AOT_COUNTS_GC_DEBT": vm.CountsGCDebt, "AOT_HAS_GC_THRESHOLD": vm.HasGCThreshold,
		"AOT_LIMITS_ARRAYS": vm.LimitsArrays, "AOT_LIMITS_STRINGS": vm.LimitsStrings,
	} {
		if isSet {
			lines = append(lines, "#define "+macro+"\n")
		}
	}
	for macro, isSet := range map[string]bool{"MRB_INT32": vm.Int32, "MRB_UTF8_STRING": vm.UTF8, "MRB_NO_FLOAT": vm.NoFloat, "MRB_USE_FLOAT32": vm.Float32} {
		differences = append(differences, map[bool]string{true: "!"}[isSet]+"defined("+macro+")")
	}
	if vm.Unboxed {
		differences = append(differences, "!defined(MRB_NO_BOXING)")
	}
	slices.Sort(lines)
	slices.Sort(differences)
	return strings.Join(lines, "") + "#if " + strings.Join(differences, " || ") + "\n#error this file was generated for a VM with other settings\n#endif\n"
}
