package guards

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// The files in helpers/ are not included but quoted: generated C gets the helpers that it uses, and no others.
//
//go:embed helpers
var helperFiles embed.FS

// marker is the line that starts a helper. It goes on with the names that the helper defines.
// The helper's comment, definition and #if lines follow, up to the next marker.
const marker = "\n// helper: "

// prefix starts the name of every helper.
const prefix = "aot_"

type helper struct {
	file string
	text string
	uses []string // names that may be those of other helpers
}

// A helperLibrary holds each helper under all the names that it defines.
type helperLibrary map[string]*helper

var library = sync.OnceValue(func() helperLibrary {
	helpers, err := readHelpers(helperFiles)
	if err != nil {
		panic(err) // the files are part of this program
	}
	return helpers
})

func readHelpers(files fs.FS) (helperLibrary, error) {
	paths, err := fs.Glob(files, "helpers/*.h")
	if err != nil {
		return nil, err
	}
	helpers := helperLibrary{}
	for _, path := range paths {
		text, err := fs.ReadFile(files, path)
		if err != nil {
			return nil, err
		}
		sections := strings.Split(strings.ReplaceAll(string(text), "\r\n", "\n"), marker)
		for _, section := range sections[1:] { // the first says what the file is for
			if err := helpers.add(path, section); err != nil {
				return nil, err
			}
		}
	}
	return helpers, nil
}

func (helpers helperLibrary) add(path, section string) error {
	names, text, _ := strings.Cut(section, "\n")
	h := &helper{file: path, text: strings.TrimSpace(text), uses: mentioned(withoutComments(text))}
	for _, name := range strings.Fields(names) {
		if other := helpers[name]; other != nil {
			return fmt.Errorf("%s: the helper %s is also defined in %s", path, name, other.file)
		}
		if !slices.Contains(h.uses, name) {
			return fmt.Errorf("%s: the C under the marker of %s does not define it", path, name)
		}
		helpers[name] = h
	}
	return nil
}

func withoutComments(code string) string {
	var kept strings.Builder
	for code != "" {
		before, comment, _ := strings.Cut(code, "/*")
		kept.WriteString(before + " ")
		_, code, _ = strings.Cut(comment, "*/")
	}
	return kept.String()
}

// mentioned lists the words of some C that start with the prefix. A regexp takes a tenth of all the time on a large gem.
func mentioned(code string) (names []string) {
	isInWord := func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	for {
		start := strings.Index(code, prefix)
		if start < 0 {
			return names
		}
		rest := strings.TrimLeftFunc(code[start:], isInWord)
		if start == 0 || !isInWord(rune(code[start-1])) {
			names = append(names, code[start:len(code)-len(rest)])
		}
		code = rest
	}
}

// usedBy lists the helpers that some C needs, each after those that it needs itself.
func (helpers helperLibrary) usedBy(code ...string) (ordered []*helper) {
	seen := map[*helper]bool{}
	var visit func(names []string)
	visit = func(names []string) {
		for _, name := range names {
			h := helpers[name]
			if h == nil || seen[h] {
				continue
			}
			seen[h] = true
			visit(h.uses)
			ordered = append(ordered, h)
		}
	}
	for _, piece := range code {
		visit(mentioned(piece))
	}
	return ordered
}

// FloatCheck is the helper that says at start-up whether an operation that MimicsFloats agrees with the VM.
const FloatCheck = "aot_floats_hold"

// mimicsFloats reports whether some C needs a helper that FloatCheck is there to check.
func (helpers helperLibrary) mimicsFloats(code string) bool {
	used := helpers.usedBy(code)
	return slices.Contains(used, helpers["aot_round"]) || slices.Contains(used, helpers["aot_inlines_floats"])
}

// Helpers gives the definitions of the helpers that some C uses.
func Helpers(code ...string) string {
	var text strings.Builder
	text.WriteString("#undef AOT_INLINE\n#define AOT_INLINE AOT_HELPER\n\n")
	for _, h := range library().usedBy(code...) {
		text.WriteString(h.text + "\n\n")
	}
	return text.String()
}

// Preamble gives the C that tells the helpers what the VM's headers cannot, and refuses a VM with other settings.
func (vm VM) Preamble() string {
	var lines, differences []string
	for macro, isSet := range map[string]bool{
		"AOT_TRUNCATES_FLOATS": vm.TruncatesFloats, "AOT_ROTATES_FLOATS": !vm.TruncatesFloats, "AOT_FIXNUMS_ONLY": vm.FixnumsOnly,
		"AOT_COUNTS_GC_DEBT": vm.CountsGCDebt, "AOT_HAS_GC_THRESHOLD": vm.HasGCThreshold,
		"AOT_OLD_THRESHOLD oldgen_threshold": vm.HasOldThreshold, "AOT_OLD_THRESHOLD majorgc_old_threshold": vm.HasMajorThreshold,
		"AOT_HAS_FREE_LISTS": vm.HasFreeLists && (vm.CountsGCDebt || vm.HasGCThreshold),
		"AOT_LIMITS_ARRAYS":  vm.LimitsArrays, "AOT_LIMITS_STRINGS": vm.LimitsStrings,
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
