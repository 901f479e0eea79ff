package guards

import (
	"embed"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"
)

//go:embed helpers
var helperFiles embed.FS

// A helper is one paragraph of a file in helpers/: a definition with its comment and its #if lines.
type helper struct {
	text string
	uses []string
}

var (
	identifier = regexp.MustCompile(`\baot_\w+`)
	definition = regexp.MustCompile(`(?m)^(?:\} |typedef .* |#define )?(aot_\w+)[(;]`)
)

// The files are in the order of their names, and a helper stands after those that it uses.
var helpers = sync.OnceValues(func() (order []*helper, named map[string]*helper) {
	named = map[string]*helper{}
	paths, _ := fs.Glob(helperFiles, "helpers/*.h")
	for _, path := range paths {
		text, _ := helperFiles.ReadFile(path)
		for paragraph := range strings.SplitSeq(string(text), "\n\n") {
			h := &helper{strings.TrimSpace(paragraph), identifier.FindAllString(paragraph, -1)}
			for _, m := range definition.FindAllStringSubmatch(paragraph, -1) {
				named[m[1]] = h
			}
			order = append(order, h)
		}
	}
	return order, named
})

// Helpers gives the C of the helpers that code uses.
func Helpers(code string) string {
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
	use(identifier.FindAllString(code, -1))
	var text strings.Builder
	for _, h := range order {
		if used[h] {
			text.WriteString(h.text + "\n\n")
		}
	}
	return text.String()
}

// Macros gives the definitions that tell the helpers what the VM's headers cannot.
func (vm VM) Macros() []string {
	var macros []string
	for macro, isSet := range map[string]bool{
		"AOT_TRUNCATES_FLOATS": vm.TruncatesFloats, "AOT_ROTATES_FLOATS": vm.RotatesFloats, "AOT_FIXNUMS_ONLY": vm.FixnumsOnly,
		"AOT_COUNTS_GC_DEBT": vm.CountsGCDebt, "AOT_HAS_GC_THRESHOLD": vm.HasGCThreshold, "AOT_LIMITS_ARRAYS": vm.LimitsArrays, "AOT_LIMITS_STRINGS": vm.LimitsStrings,
	} {
		if isSet {
			macros = append(macros, macro)
		}
	}
	slices.Sort(macros)
	return macros
}
