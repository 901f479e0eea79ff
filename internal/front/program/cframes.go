package program

import (
	"bytes"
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

// readsFrames reports whether a library's C, with the files of its own that it includes, names call frames.
// It reads every arm of an #if and every macro, because the wrong answer is only safe on that side.
func readsFrames(library *Library) bool {
	pending := slices.DeleteFunc(slices.Clone(library.CFiles), isForOtherVM)
	seen := map[string]bool{}
	for len(pending) > 0 {
		path := pending[0]
		pending = pending[1:]
		if seen[path] {
			continue
		}
		seen[path] = true
		source, err := os.ReadFile(path)
		if err != nil {
			continue // not a header of this library's; loadC has reported a missing source
		}
		code := stripComments(source)
		if namesFrames(code) {
			return true
		}
		for _, name := range includedNames(code) {
			pending = append(pending, filepath.Join(filepath.Dir(path), name))
			if library.Dir != "" {
				pending = append(pending, filepath.Join(library.Dir, "include", name), filepath.Join(library.Dir, "src", name))
			}
		}
		pending = slices.DeleteFunc(pending, isForOtherVM)
	}
	return false
}

// isForOtherVM recognises PicoRuby's half for mruby/c.
func isForOtherVM(path string) bool { return filepath.Base(filepath.Dir(path)) == "mrubyc" }

func namesFrames(code []byte) bool {
	for i := 0; i < len(code); i++ {
		if code[i] == '"' || code[i] == '\'' {
			i = closingQuote(code, i)
			continue
		}
		start := i
		for i < len(code) && isIdentifierByte(code[i]) {
			i++
		}
		if i == start {
			continue
		}
		word := string(code[start:i])
		if slices.Contains(frameNames, word) || (slices.Contains(frameFields, word) && selectsMember(code[:start])) {
			return true
		}
		i--
	}
	return false
}

// selectsMember reports whether code ends in an operator that a member's name follows.
func selectsMember(code []byte) bool {
	code = bytes.TrimRight(code, " \t\r\n")
	return bytes.HasSuffix(code, []byte("->")) || bytes.HasSuffix(code, []byte("."))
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
