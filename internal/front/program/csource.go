package program

import (
	"bytes"
	"os"
	"slices"
	"strings"
)

// cFile is a preprocessed C file, cut into its top-level definitions.
type cFile struct {
	path      string
	macros    map[string]string
	functions []*cFunction
	tables    map[string]string // the rows of each array of mrb_mt_entry
	variables map[string]value  // what has been assigned to each name, for the sake of static variables
}

// cFunction is the text of a function.
type cFunction struct {
	file                   *cFile
	name, parameters, body string
	running                bool
}

// definitionMarks are the texts of which a file has at least one if it plays a part in definitions.
var definitionMarks = []string{"mrb_define_", "MRB_MT_", "mrb_undef_method", "mrb_include_module", "_gem_init", "mrb_init_core", ".c\""}

func mayDefine(source []byte) bool {
	return slices.ContainsFunc(definitionMarks, func(mark string) bool { return bytes.Contains(source, []byte(mark)) })
}

// readCFiles reads those of a library's sources that may define something for mruby.
func readCFiles(paths []string, macros map[string]string) ([]*cFile, error) {
	var files []*cFile
	for _, path := range paths {
		if isForOtherVM(path) {
			continue
		}
		source, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if mayDefine(source) {
			files = append(files, parseCFile(path, source, macros))
		}
	}
	return files, nil
}

func parseCFile(path string, source []byte, macros map[string]string) *cFile {
	file := &cFile{path: path, tables: map[string]string{}, variables: map[string]value{}}
	var code string
	code, file.macros = preprocess(path, source, macros)
	start := 0
	for i := 0; i < len(code); i++ {
		switch code[i] {
		case '"', '\'':
			i = closingQuote(code, i)
		case ';', '}':
			start = i + 1
		case '{':
			head := strings.TrimSpace(code[start:i])
			if head != `extern "C"` {
				end := closingBracket(code, i)
				file.add(head, code[i+1:end])
				i = end
			}
			start = i + 1
		}
	}
	return file
}

// add records a top-level pair of braces and what comes before it.
func (f *cFile) add(head, body string) {
	if bracket := strings.IndexByte(head, '['); bracket > 0 && strings.Contains(head, "mrb_mt_entry") {
		f.tables[trailingIdentifier(head[:bracket])] = body
	} else if open := strings.LastIndexByte(head, '('); open > 0 && open < len(head)-1 && strings.HasSuffix(head, ")") {
		f.functions = append(f.functions, &cFunction{
			file: f, name: trailingIdentifier(head[:open]), parameters: head[open+1 : len(head)-1], body: body,
		})
	}
}

// closingBracket returns the position of the partner of the bracket at start, or the text's length.
func closingBracket(text string, start int) int {
	depth := 0
	for i := start; i < len(text); i++ {
		switch text[i] {
		case '"', '\'':
			i = closingQuote(text, i)
		case '(', '{':
			depth++
		case ')', '}':
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return len(text)
}

// splitOutside cuts text at each separator that is outside quotes and parentheses, and trims the parts.
func splitOutside(text, separators string) []string {
	var parts []string
	start := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"' || c == '\'':
			i = closingQuote(text, i)
		case c == '(':
			i = closingBracket(text, i)
		case !isIdentifierByte(c) && strings.IndexByte(separators, c) >= 0:
			parts = append(parts, strings.TrimSpace(text[start:i]))
			start = i + 1
		}
	}
	return append(parts, strings.TrimSpace(text[start:]))
}

// splitCall takes apart text of the form name(arguments).
func splitCall(text string) (name string, arguments []string, ok bool) {
	name = leadingIdentifier(text)
	rest := strings.TrimSpace(text[len(name):])
	if name == "" || !strings.HasPrefix(rest, "(") || closingBracket(rest, 0) != len(rest)-1 {
		return "", nil, false
	}
	return name, splitOutside(rest[1:len(rest)-1], ","), true
}

func isIdentifierByte(c byte) bool {
	return c == '_' || ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z') || ('0' <= c && c <= '9')
}

func leadingIdentifier(text string) string {
	end := 0
	for end < len(text) && isIdentifierByte(text[end]) {
		end++
	}
	return text[:end]
}

func trailingIdentifier(text string) string {
	text = strings.TrimSpace(text)
	start := len(text)
	for start > 0 && isIdentifierByte(text[start-1]) {
		start--
	}
	return text[start:]
}
