package guards

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
)

// Amalgamate gives the runtime and one file of generated C as a single translation unit.
// The runtime's external names get a prefix, so that a program may have several such files.
func Amalgamate(generated, prefix string) (string, error) {
	a := &amalgam{files: Runtime(), included: map[string]bool{}, taken: fileScopeNames(generated)}
	sources, err := fs.Glob(a.files, "*.c")
	if err != nil {
		return "", err
	}
	for _, name := range sources {
		a.addSource(name)
	}
	runtime := a.text.String()
	a.add(generated)
	return prefixing(runtime, a.read("mrbaot_watch.h")+a.read("mrbaot_hooks.h"), prefix) + a.text.String(), a.err
}

type amalgam struct {
	files    fs.FS
	text     strings.Builder
	included map[string]bool
	taken    []string // names at file scope so far
	err      error
}

var (
	ownInclude   = regexp.MustCompile(`^#include "(mrbaot\w*\.h)"`)
	definedMacro = regexp.MustCompile(`(?m)^#define (\w+)`)
	externalName = regexp.MustCompile(`\bmrbaot_\w+`)
	// A member's name, a comment or a literal is matched whole, so that no name is found inside it.
	cToken = regexp.MustCompile(`(?s)/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|(?:\.|->)\w+|\w+`)

	// These go by the layout that clang-format gives the runtime, and that generated C has.
	declaredName = regexp.MustCompile(`(?m)^(\w+)\(|^\} (\w+);|^(?:static|typedef) [^(={;\n]*?(\w+)(?:[\[;]| =|\((?:[^(]|$))`)
	enumeration  = regexp.MustCompile(`(?m)^(?:typedef )?enum \{[^}]*\}`)
	enumerator   = regexp.MustCompile(`[{,]\s*(?:/\*[^*]*\*/\s*)*(\w+)`)
)

func (a *amalgam) read(name string) string {
	text, err := fs.ReadFile(a.files, name)
	if a.err == nil {
		a.err = err
	}
	return string(text)
}

// add puts each of the runtime's headers in the place where it is first included.
func (a *amalgam) add(text string) {
	for line := range strings.Lines(text) {
		match := ownInclude.FindStringSubmatch(line)
		if match == nil {
			a.text.WriteString(line)
		} else if header := match[1]; !a.included[header] {
			a.included[header] = true
			a.add(a.read(header))
		}
	}
}

// addSource renames what is private to a file if another has the name too, and ends its macros with it.
func (a *amalgam) addSource(name string) {
	text := a.read(name)
	own := fileScopeNames(text)
	stem := strings.TrimPrefix(strings.TrimSuffix(name, ".c"), "mrbaot_")
	text = cToken.ReplaceAllStringFunc(text, func(token string) string {
		if slices.Contains(own, token) && slices.Contains(a.taken, token) {
			return token + "_of_" + stem
		}
		return token
	})
	a.taken = append(a.taken, own...)

	a.text.WriteString("\n/* ==== " + name + " ==== */\n")
	a.add(text)
	for _, macro := range definedMacro.FindAllStringSubmatch(text, -1) {
		a.text.WriteString("#undef " + macro[1] + "\n")
	}
}

// fileScopeNames lists the functions, variables, types and enumerators that a file keeps to itself.
func fileScopeNames(text string) []string {
	var names []string
	for _, match := range declaredName.FindAllStringSubmatch(text, -1) {
		name := strings.Join(match[1:], "")
		isMacroCall := match[1] != "" && name == strings.ToUpper(name)
		if !isMacroCall && !strings.HasPrefix(name, "mrbaot_") {
			names = append(names, name)
		}
	}
	for _, list := range enumeration.FindAllString(text, -1) {
		for _, match := range enumerator.FindAllStringSubmatch(list, -1) {
			names = append(names, match[1])
		}
	}
	return names
}

// prefixing leaves alone the names that the runtime shares with a VM that has the hooks.
func prefixing(runtime, hooks, prefix string) string {
	shared := externalName.FindAllString(hooks, -1)
	var text strings.Builder
	for _, name := range slices.Compact(slices.Sorted(slices.Values(externalName.FindAllString(runtime, -1)))) {
		if !slices.Contains(shared, name) {
			fmt.Fprintf(&text, "#define %s %s%s\n", name, prefix, name)
		}
	}
	return text.String()
}
