package program

import (
	"regexp"
	"slices"
	"strings"
)

// frameReaders says which of a library's C functions may look at call frames.
type frameReaders struct {
	hasAny bool
	// isClear holds the functions that certainly do not. It is nil where the code is too odd to tell them apart.
	isClear map[string]bool
}

func (r frameReaders) include(function string) bool { return r.hasAny && !r.isClear[function] }

// findFrameReaders leaves mruby's own libraries undivided: most of the core reaches its frames somehow.
func findFrameReaders(library *Library) frameReaders {
	if library.Bundled {
		return frameReaders{hasAny: len(library.CFiles) > 0}
	}
	files := ownCode(library)
	if !slices.ContainsFunc(files, func(code []byte) bool { return namesFrames(string(code)) }) {
		return frameReaders{}
	}
	g := &callGraph{functions: map[string]string{}, macros: map[string]string{}}
	for _, code := range files {
		g.addFile(string(code))
	}
	return frameReaders{hasAny: true, isClear: g.clearFunctions()}
}

// callGraph is a library's C, cut into what has a name. Namesakes are joined into one.
type callGraph struct {
	functions, macros map[string]string
	declarations      strings.Builder
	others            strings.Builder // braces that are no plain function's: data, types, and what macros define
	isDoubtful        bool
}

func (g *callGraph) addFile(text string) {
	var code strings.Builder
	for line := range strings.Lines(text) {
		directive, isDirective := strings.CutPrefix(strings.TrimSpace(line), "#")
		if !isDirective {
			code.WriteString(line)
		} else if definition, isMacro := strings.CutPrefix(strings.TrimSpace(directive), "define"); isMacro {
			definition = strings.TrimSpace(definition)
			name := leadingIdentifier(definition)
			g.macros[name] += definition[len(name):] + "\n"
			g.isDoubtful = g.isDoubtful || strings.Contains(definition, "##") // which may make any name
		}
	}
	g.addCode(code.String())
}

// addCode finds the functions. The arms of an #if may leave its braces unbalanced.
func (g *callGraph) addCode(code string) {
	start, open := 0, 0
	for i := 0; i < len(code); i++ {
		switch code[i] {
		case '"', '\'':
			i = closingQuote(code, i)
		case ';':
			g.declarations.WriteString(code[start : i+1])
			start = i + 1
		case '}':
			open--
			g.declarations.WriteString(code[start:i])
			start = i + 1
		case '{':
			head := strings.TrimSpace(code[start:i])
			if head == `extern "C"` {
				open++
			} else {
				end := closingBracket(code, i)
				g.isDoubtful = g.isDoubtful || end == len(code)
				g.addBraces(head, code[i:end])
				i = end
			}
			start = i + 1
		}
	}
	g.declarations.WriteString(code[min(start, len(code)):])
	g.isDoubtful = g.isDoubtful || open != 0
}

var attribute = regexp.MustCompile(`\b(__attribute__|__declspec)\s*\(`)

func (g *callGraph) addBraces(head, body string) {
	for match := attribute.FindStringIndex(head); match != nil; match = attribute.FindStringIndex(head) {
		head = head[:match[0]] + head[min(closingBracket(head, match[1]-1)+1, len(head)):]
	}
	before, parameters, isFunction := strings.Cut(head, "(")
	isPlain := isFunction && closingBracket("("+parameters, 0) == len(parameters) && strings.HasSuffix(head, ")")
	name := trailingIdentifier(before)
	hasType := name != strings.TrimSpace(before) // otherwise a macro makes the head
	if isPlain && hasType && name != "" {
		g.functions[name] += parameters + body + "\n"
	} else {
		g.others.WriteString(head + body + ";")
	}
}

var definingCall = regexp.MustCompile(`\b(mrb_define_\w+|MRB_MT_ENTRY)\s*\(`)

// withoutDefinitions drops the arguments by which functions become methods. To define one is not to call it.
func withoutDefinitions(code string) string {
	var kept strings.Builder
	for match := definingCall.FindStringIndex(code); match != nil; match = definingCall.FindStringIndex(code) {
		end := closingBracket(code, match[1]-1)
		kept.WriteString(code[:match[0]])
		for _, argument := range splitOutside(code[match[1]:end], ",") {
			if argument != leadingIdentifier(argument) {
				kept.WriteString(argument + ";")
			}
		}
		code = code[min(end+1, len(code)):]
	}
	return kept.String() + code
}

// clearFunctions gives nil if a reader may be called through a pointer, or frames are named outside any function.
func (g *callGraph) clearFunctions() map[string]bool {
	bodies := map[string]string{}
	for _, named := range []map[string]string{g.functions, g.macros} {
		for name, text := range named {
			bodies[name] += withoutDefinitions(text)
		}
	}
	readers := reachingFrames(bodies)

	declarations, others := withoutDefinitions(g.declarations.String()), withoutDefinitions(g.others.String())
	if g.isDoubtful || namesFrames(declarations+others) || g.takesAddress(declarations, readers) {
		return nil
	}
	// A macro outside any function, or other braces, may define a function that has not been seen.
	isReadingMacro := func(word string) bool { return readers[word] && g.macros[word] != "" }
	if mentions(declarations, isReadingMacro) || mentions(others, func(word string) bool { return readers[word] }) {
		return nil
	}
	isClear := map[string]bool{}
	for name, text := range bodies {
		if g.takesAddress(text, readers) {
			return nil
		}
		isClear[name] = !readers[name] && g.macros[name] == ""
	}
	return isClear
}

func reachingFrames(bodies map[string]string) map[string]bool {
	callers := map[string][]string{}
	readers := map[string]bool{}
	var pending []string
	for name, text := range bodies {
		for _, word := range identifiers(text) {
			if _, isNamed := bodies[word]; isNamed {
				callers[word] = append(callers[word], name)
			}
		}
		if namesFrames(text) {
			pending = append(pending, name)
		}
	}
	for len(pending) > 0 {
		name := pending[0]
		pending = pending[1:]
		if !readers[name] {
			readers[name] = true
			pending = append(pending, callers[name]...)
		}
	}
	return readers
}

// takesAddress reports whether code names a function that is a reader, without calling or declaring it.
func (g *callGraph) takesAddress(code string, readers map[string]bool) bool {
	for start, word := range identifiers(code) {
		isCalled := strings.HasPrefix(strings.TrimLeft(code[start+len(word):], " \t\r\n"), "(")
		if readers[word] && g.functions[word] != "" && !isCalled {
			return true
		}
	}
	return false
}

func mentions(code string, matches func(word string) bool) bool {
	for _, word := range identifiers(code) {
		if matches(word) {
			return true
		}
	}
	return false
}
