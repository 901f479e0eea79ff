package sigs

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/rbs"
)

// Lines splits a source file, whatever its line ends.
func (f File) Lines() []string {
	return strings.Split(strings.ReplaceAll(strings.TrimPrefix(string(f.Text), "\ufeff"), "\r\n", "\n"), "\n")
}

// MatchPath finds the path that shares the most trailing elements with another, or -1 if none has its base name.
// Tools name the same file relative to different directories.
func MatchPath(paths []string, path string) int {
	want := strings.Split(filepath.ToSlash(path), "/")
	best, bestShared := -1, 0
	for i, candidate := range paths {
		if !strings.HasSuffix(candidate, want[len(want)-1]) {
			continue
		}
		have, shared := strings.Split(filepath.ToSlash(candidate), "/"), 0
		for shared < min(len(have), len(want)) && have[len(have)-1-shared] == want[len(want)-1-shared] {
			shared++
		}
		if shared > bestShared || (shared == bestShared && shared == len(have)) {
			best, bestShared = i, shared
		}
	}
	return best
}

// commented is the Ruby files that may hold signatures in comments.
type commented struct {
	names []string
	lines [][]string
	found map[string]int // by a name in the bytecode
}

// upTo returns a file's lines, up to and including one.
func (c commented) upTo(file string, line int) []string {
	i, isKnown := c.found[file]
	if !isKnown {
		i = MatchPath(c.names, file)
		c.found[file] = i
	}
	if i >= 0 && line >= 1 && line <= len(c.lines[i]) {
		return c.lines[i][:line]
	}
	return nil
}

// defineInline reads "#:" comments: method types above a def, and a type after an attribute or after "@name = value".
// A signature file wins over a comment.
func (e *Env) defineInline(lib *program.Library, sources []File) error {
	if !slices.ContainsFunc(sources, func(f File) bool { return bytes.Contains(f.Text, []byte("#:")) }) {
		return nil
	}
	files := commented{found: map[string]int{}}
	for _, source := range sources {
		files.names, files.lines = append(files.names, source.Name), append(files.lines, source.Lines())
	}
	for _, m := range e.Program.Defined(lib) {
		overloads, err := overloadsAbove(m.File, files.upTo(m.File, m.Line))
		if err != nil {
			return err
		}
		if len(overloads) > 0 && m.Current() && e.Declaration(m) == nil {
			d := &rbs.Decl{Kind: rbs.Method, Name: m.Name, Overloads: overloads}
			e.lexical(m).resolveMember(d)
			e.Of(m.Owner).defineMember(d, nil, Gem)
		}
		for _, in := range m.Body.Insns {
			if in.Op == rite.SetIV {
				e.defineInlineIvar(m, in.Sym, trailingType(in.File, files.upTo(in.File, in.Line)))
			}
		}
	}
	for _, attribute := range Attributes(e.Program, lib) {
		e.defineInlineIvar(attribute, attribute.Ivar, trailingType(attribute.File, files.upTo(attribute.File, attribute.Line)))
	}
	return nil
}

// Attributes lists the attr methods of a library, by class and then by name.
func Attributes(p *program.Program, lib *program.Library) []*program.Method {
	var all []*program.Method
	for _, class := range p.Classes() {
		for _, side := range []*program.Class{class, class.Singleton()} {
			first := len(all)
			for _, m := range side.Methods {
				if m.Library == lib && m.Ivar != "" {
					all = append(all, m)
				}
			}
			slices.SortFunc(all[first:], func(a, b *program.Method) int { return strings.Compare(a.Name, b.Name) })
		}
	}
	return all
}

func (e *Env) defineInlineIvar(m *program.Method, name string, t *rbs.Type) {
	if owner := e.Of(m.Owner); t != nil && owner.variables[name] == nil {
		e.lexical(m).resolveType(t)
		owner.defineVariable(name, t, Gem)
	}
}

func (e *Env) lexical(m *program.Method) namespace {
	space := namespace{env: e}
	for path := m.Owner.Name; path != "Object"; path, _ = splitPath(path) {
		space.nesting = append(space.nesting, path)
	}
	return space
}

var (
	// It must start as a method type does, which leaves out RDoc's "#:nodoc:".
	signatureComment = regexp.MustCompile(`^\s*#:\s*([(\[{]|->|\?\s*\{)`)
	trailingComment  = regexp.MustCompile(`^\s*(attr_\w+\s|@\w+\s*=\s).*#:`)
)

// overloadsAbove parses the signatures in the comment that ends just before the last of the lines.
func overloadsAbove(file string, lines []string) ([]*rbs.Function, error) {
	last := len(lines) - 1
	first := last
	for first > 0 && strings.HasPrefix(strings.TrimSpace(lines[first-1]), "#") {
		first--
	}
	var overloads []*rbs.Function
	for i := first; i < last; i++ {
		if !signatureComment.MatchString(lines[i]) {
			continue
		}
		// Blanking the markers keeps every column where it is in the file.
		text := strings.Replace(lines[i], "#:", "  ", 1)
		for next := i + 1; next < last && strings.HasPrefix(strings.TrimSpace(lines[next]), "#|"); next++ {
			text += "\n" + strings.Replace(lines[next], "#|", "  ", 1)
		}
		parsed, err := rbs.ParseOverloads(diag.Position{File: file, Line: i + 1, Column: 1}, text)
		if err != nil {
			return nil, err
		}
		overloads = append(overloads, parsed...)
	}
	return overloads, nil
}

// trailingType parses the type that ends the last of the lines. What does not parse may be a string or prose, so it is no fault.
func trailingType(file string, lines []string) *rbs.Type {
	if len(lines) == 0 {
		return nil
	}
	line := lines[len(lines)-1]
	code := trailingComment.FindString(line)
	if code == "" {
		return nil
	}
	t, _ := rbs.ParseType(diag.Position{File: file, Line: len(lines), Column: len(code) + 1}, line[len(code):])
	return t
}
