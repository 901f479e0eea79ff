package rbs

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mrbaot/mrbaot/internal/base/diag"
)

// maxNesting bounds the parser's recursion, and that of everything that walks its output.
const maxNesting = 200

// parser reads text directly: what a character means in RBS depends too much on its place for a separate lexer.
type parser struct {
	text       string
	origin     diag.Position // of text's first byte
	lineStarts []int
	offset     int // always at the start of a token
	tokenEnd   int // of the last token consumed
	depth      int
	variables  []string // the type variables in scope

	// The last position asked for, so that a long line is not counted again for each token.
	countedTo, countedColumn int
}

// run parses all of text with rule. Rules report a fault by panicking with it.
func run[T any](origin diag.Position, text string, rule func(*parser) T) (result T, err error) {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	p := &parser{text: text, origin: origin, lineStarts: []int{0}}
	for i := range len(text) {
		if text[i] == '\n' {
			p.lineStarts = append(p.lineStarts, i+1)
		}
	}
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case *diag.Error:
			err = fault
		default:
			panic(fault)
		}
	}()
	p.advance(0)
	parsed := rule(p)
	if !p.atEnd() {
		p.expected("the end of the signature", "remove the extra text")
	}
	return parsed, nil
}

func (p *parser) position() diag.Position {
	line, exact := slices.BinarySearch(p.lineStarts, p.offset)
	if !exact {
		line--
	}
	if p.countedTo <= p.lineStarts[line] || p.countedTo > p.offset {
		p.countedTo, p.countedColumn = p.lineStarts[line], 0
	}
	p.countedColumn += utf8.RuneCountInString(p.text[p.countedTo:p.offset])
	p.countedTo = p.offset
	at := diag.Position{File: p.origin.File, Line: p.origin.Line + line, Column: p.countedColumn + 1}
	if line == 0 {
		at.Column += p.origin.Column - 1
	}
	return at
}

func (p *parser) fail(cause, fix string) {
	panic(&diag.Error{ID: "rbs_syntax", At: p.position(), Cause: cause, Fix: fix})
}

func (p *parser) expected(what, fix string) {
	found := "the end of the text"
	if word := p.peekWord(); word != "" {
		found = fmt.Sprintf("%.40q", word)
	} else if !p.atEnd() {
		found = fmt.Sprintf("%q", p.rest()[:1])
	}
	p.fail(fmt.Sprintf("expected %s, found %s", what, found), fix)
}

// nest counts one level of recursion, and returns the function that leaves it.
func (p *parser) nest() func() {
	p.depth++
	if p.depth > maxNesting {
		p.fail(fmt.Sprintf("the signature nests more than %d levels deep", maxNesting), "name the inner part with a type alias")
	}
	scope := len(p.variables)
	return func() {
		p.depth--
		p.variables = p.variables[:scope]
	}
}

func (p *parser) rest() string { return p.text[p.offset:] }
func (p *parser) atEnd() bool  { return p.offset == len(p.text) }

// advance consumes a token of that length, and the space and comments after it.
func (p *parser) advance(length int) string {
	token := p.rest()[:length]
	p.offset += length
	p.tokenEnd = p.offset
	for !p.atEnd() {
		switch p.text[p.offset] {
		case ' ', '\t', '\n', '\r':
			p.offset++
		case '#':
			comment, _, _ := strings.Cut(p.rest(), "\n")
			p.offset += len(comment)
		default:
			return token
		}
	}
	return token
}

func (p *parser) at(token string) bool { return strings.HasPrefix(p.rest(), token) }

func (p *parser) accept(token string) bool {
	found := p.at(token)
	if found {
		p.advance(len(token))
	}
	return found
}

func (p *parser) expect(token, purpose string) {
	if !p.accept(token) {
		p.expected(fmt.Sprintf("%q %s", token, purpose), fmt.Sprintf("write %q here", token))
	}
}

func (p *parser) peekWord() string { return p.rest()[:wordLength(p.rest())] }

func (p *parser) acceptWord(word string) bool { return p.peekWord() == word && p.accept(word) }

// list parses items separated by commas, up to and including closer. A comma may follow the last item.
func (p *parser) list(closer string, item func()) {
	for !p.accept(closer) {
		item()
		if !p.accept(",") && !p.at(closer) {
			p.expected(fmt.Sprintf("\",\" or %q", closer), fmt.Sprintf("separate the items with commas, and close the list with %q", closer))
		}
	}
}

// quotedLength measures the quoted text that starts skip bytes ahead, those bytes included.
func (p *parser) quotedLength(skip int) int {
	text := p.rest()
	for i := skip + 1; i < len(text); i++ {
		if text[i] == text[skip] {
			return i + 1
		}
		if text[i] == '\\' && text[skip] != '`' {
			i++
		}
	}
	p.fail("this quotation is never closed", fmt.Sprintf("close it with %c", text[skip]))
	return 0
}

var annotationClosers = map[string]string{"%a{": "}", "%a(": ")", "%a[": "]", "%a|": "|", "%a<": ">"}

func (p *parser) skipAnnotations() {
	for len(p.rest()) >= 3 {
		closer, isAnnotation := annotationClosers[p.rest()[:3]]
		if !isAnnotation {
			return
		}
		length := strings.Index(p.rest()[3:], closer)
		if length < 0 {
			p.fail("this annotation is never closed", "close it with "+closer)
		}
		p.advance(length + 4)
	}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool { return 'a' <= c && c <= 'z' }

func isWordByte(c byte) bool {
	return isDigit(c) || isUpper(c) || isLower(c) || c == '_' || c >= utf8.RuneSelf
}

// wordLength measures the identifier that text starts with.
func wordLength(text string) int {
	if text == "" || isDigit(text[0]) {
		return 0
	}
	return spanLength(text, isWordByte)
}

func spanLength(text string, within func(byte) bool) int {
	length := 0
	for length < len(text) && within(text[length]) {
		length++
	}
	return length
}

// operators lists the method names that are not words, longest first.
var operators = strings.Fields("[]= === <=> [] == =~ != !~ << >> <= >= ** +@ -@ + - * / % & | ^ ~ ! < > `")

// methodNameLength measures the unquoted method name that text starts with.
func methodNameLength(text string) int {
	if length := wordLength(text); length > 0 {
		suffix := text[length:]
		if suffix != "" && strings.IndexByte("?!=", suffix[0]) >= 0 && !strings.HasPrefix(suffix, "=>") {
			length++
		}
		return length
	}
	for _, operator := range operators {
		if strings.HasPrefix(text, operator) {
			return len(operator)
		}
	}
	return 0
}

// variableLength measures the global, instance or class variable that text starts with.
func variableLength(text string) int {
	if name, isGlobal := strings.CutPrefix(text, "$"); isGlobal && name != "" {
		if name[0] == '-' && len(name) > 1 {
			return 3
		}
		return 1 + max(spanLength(name, isWordByte), 1)
	}
	name := strings.TrimPrefix(strings.TrimPrefix(text, "@"), "@")
	if length := wordLength(name); length > 0 && name != text {
		return len(text) - len(name) + length
	}
	return 0
}
