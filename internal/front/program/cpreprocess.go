package program

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// preprocessor does as much of cpp's work as finding definitions needs. It reads no headers,
// so a macro that only a header defines counts as undefined.
type preprocessor struct {
	macros   map[string]string
	included map[string]bool
	out      []byte
}

// condition is an open #if.
type condition struct {
	active bool
	done   bool // an earlier arm was taken, or the whole #if is skipped
}

// preprocess returns the code that the compiler would see in a file and the C files that it includes,
// without comments and directives, and the macros that are defined at its end.
func preprocess(path string, source []byte, macros map[string]string) (string, map[string]string) {
	p := &preprocessor{macros: maps.Clone(macros), included: map[string]bool{path: true}, out: make([]byte, 0, len(source))}
	p.file(path, source)
	return string(p.out), p.macros
}

func (p *preprocessor) file(path string, source []byte) {
	open := []condition{{active: true}}
	for line := range bytes.Lines(stripComments(source)) {
		if text := bytes.TrimLeft(line, " \t"); len(text) > 0 && text[0] == '#' {
			open = p.directive(path, strings.TrimSpace(string(text[1:])), open)
		} else if open[len(open)-1].active {
			p.out = append(p.out, line...)
		}
	}
}

func (p *preprocessor) directive(path, text string, open []condition) []condition {
	word := leadingIdentifier(text)
	rest := strings.TrimSpace(text[len(word):])
	switch top := &open[len(open)-1]; {
	case word == "if" || word == "ifdef" || word == "ifndef":
		holds := top.active && p.holds(word, rest)
		return append(open, condition{active: holds, done: holds || !top.active})
	case (word == "elif" || word == "else") && len(open) > 1:
		top.active = !top.done && (word == "else" || p.holds(word, rest))
		top.done = top.done || top.active
	case word == "endif" && len(open) > 1:
		return open[:len(open)-1]
	case !top.active:
	case word == "define":
		name := leadingIdentifier(rest)
		p.macros[name] = rest[len(name):]
	case word == "undef":
		delete(p.macros, rest)
	case word == "include" && strings.HasSuffix(rest, `.c"`):
		p.include(filepath.Join(filepath.Dir(path), strings.Trim(rest, `"`)))
	}
	return open
}

// include skips a file that is not beside its includer: it lies on an include path, and is a vendored library.
func (p *preprocessor) include(path string) {
	if p.included[path] {
		return
	}
	p.included[path] = true
	if source, err := os.ReadFile(path); err == nil && mayDefine(source) {
		p.file(path, source)
	}
}

var definedTest = regexp.MustCompile(`defined\s*(?:\(\s*(\w+)\s*\)|(\w+))`)

func (p *preprocessor) holds(directive, test string) bool {
	if _, defined := p.macros[test]; directive == "ifdef" || directive == "ifndef" {
		return defined == (directive == "ifdef")
	}
	// Once defined has its parentheses, the conditions that matter are Go expressions too.
	expression, err := parser.ParseExpr(definedTest.ReplaceAllString(test, "defined($1$2)"))
	return err == nil && p.compute(expression) != 0
}

func (p *preprocessor) compute(expression ast.Expr) int64 {
	switch e := expression.(type) {
	case *ast.ParenExpr:
		return p.compute(e.X)
	case *ast.BasicLit:
		n, _ := strconv.ParseInt(e.Value, 0, 64)
		return n
	case *ast.Ident:
		n, _ := strconv.ParseInt(strings.TrimSpace(p.macros[e.Name]), 0, 64)
		return n
	case *ast.UnaryExpr:
		return bit(e.Op == token.NOT && p.compute(e.X) == 0)
	case *ast.BinaryExpr:
		x, y := p.compute(e.X), p.compute(e.Y)
		return bit((e.Op == token.LAND && x != 0 && y != 0) || (e.Op == token.LOR && (x != 0 || y != 0)) ||
			foldComparison(e.Op.String(), int(bit(x > y)-bit(x < y))).kind == TrueValue)
	case *ast.CallExpr:
		if function, ok := e.Fun.(*ast.Ident); ok && function.Name == "defined" && len(e.Args) == 1 {
			name, ok := e.Args[0].(*ast.Ident)
			return bit(ok && p.holds("ifdef", name.Name))
		}
	}
	return 0
}

func bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// stripComments replaces each comment with a space, and joins continued lines.
func stripComments(source []byte) []byte {
	out := make([]byte, 0, len(source))
	kept := 0 // where the text that is not yet copied starts
	for i := 0; i < len(source); i++ {
		if c := source[i]; c == '"' || c == '\'' {
			i = closingQuote(source, i)
		} else if c != '/' && c != '\\' {
			continue
		} else if length := commentLength(source[i:]); length > 0 {
			out = append(append(out, source[kept:i]...), ' ')
			kept = i + length
			i = kept - 1
		}
	}
	return append(out, source[kept:]...)
}

// commentLength measures the comment or line continuation that starts text, if one does.
func commentLength(text []byte) int {
	switch {
	case bytes.HasPrefix(text, []byte("/*")):
		_, after, _ := bytes.Cut(text[2:], []byte("*/"))
		return len(text) - len(after)
	case bytes.HasPrefix(text, []byte("//")):
		comment, _, _ := bytes.Cut(text, []byte("\n"))
		return len(comment)
	case bytes.HasPrefix(text, []byte("\\\n")):
		return 2
	case bytes.HasPrefix(text, []byte("\\\r\n")):
		return 3
	}
	return 0
}

// closingQuote returns the end of the string or character that opens at start. One left open ends with its line.
func closingQuote[Text string | []byte](text Text, start int) int {
	for i := start + 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case text[start], '\n':
			return i
		}
	}
	return len(text) - 1
}
