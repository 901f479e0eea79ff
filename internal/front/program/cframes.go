package program

import (
	"bytes"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// frameFields are the members of mrb_context that lead to call frames or to their registers.
var frameFields = []string{"ci", "cibase", "ciend", "stbase", "stend"}

// frameNames are the type of a frame, and the VM's functions that look at a caller's frame for whoever calls them.
var frameNames = []string{
	"mrb_callinfo", "mrb_proc_get_caller", "mrb_binding_new", "mrb_env_new", "mrb_closure_new",
	"mrb_f_send", "mrb_f_public_send", "mrb_f_block_given_p_m", "mrb_mod_s_nesting", "mrb_mod_s_constants",
	"mrb_vm_const_get", "mrb_vm_const_set", "mrb_vm_cv_get", "mrb_vm_cv_set",
}

// ownCode gives a library's C, and the files of its own that it includes, without comments.
// It has every arm of an #if and every macro, because a wrong answer about frames is only safe on that side.
func ownCode(library *Library) (files [][]byte) {
	pending := slices.Clone(library.CFiles)
	seen := map[string]bool{}
	for len(pending) > 0 {
		path := pending[0]
		pending = pending[1:]
		if seen[path] || isForOtherVM(path) {
			continue
		}
		seen[path] = true
		source, err := os.ReadFile(path)
		if err != nil {
			continue // not a header of this library's; loadC reports a missing source
		}
		code := stripComments(source)
		files = append(files, code)
		for _, name := range includedNames(code) {
			pending = append(pending, filepath.Join(filepath.Dir(path), name))
			if library.Dir != "" {
				pending = append(pending, filepath.Join(library.Dir, "include", name), filepath.Join(library.Dir, "src", name))
			}
		}
	}
	return files
}

// isForOtherVM recognises PicoRuby's half for mruby/c.
func isForOtherVM(path string) bool { return filepath.Base(filepath.Dir(path)) == "mrubyc" }

func namesFrames(code string) bool {
	for start, word := range identifiers(code) {
		if slices.Contains(frameNames, word) || (slices.Contains(frameFields, word) && selectsMember(code[:start])) {
			return true
		}
	}
	return false
}

// identifiers yields each word that is outside quotes, with its position.
func identifiers(code string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for i := 0; i < len(code); i++ {
			if code[i] == '"' || code[i] == '\'' {
				i = closingQuote(code, i)
			} else if word := leadingIdentifier(code[i:]); word != "" {
				if !yield(i, word) {
					return
				}
				i += len(word) - 1
			}
		}
	}
}

// selectsMember reports whether code ends in an operator that a member's name follows.
func selectsMember(code string) bool {
	code = strings.TrimRight(code, " \t\r\n")
	return strings.HasSuffix(code, "->") || strings.HasSuffix(code, ".")
}

// includedNames lists what the #include lines of a file name.
func includedNames(code []byte) []string {
	var names []string
	for line := range bytes.Lines(code) {
		directive, isDirective := bytes.CutPrefix(bytes.TrimSpace(line), []byte("#"))
		name, isInclude := bytes.CutPrefix(bytes.TrimSpace(directive), []byte("include"))
		if isDirective && isInclude {
			names = append(names, strings.Trim(string(name), " \t\"<>"))
		}
	}
	return names
}
