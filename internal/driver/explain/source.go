package explain

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

type file struct {
	name  string
	lines []*line
}

type line struct {
	number int
	text   string
	within []*method // whose source holds the line, the innermost last
	claims []Claim
	time   timing
}

// owner is the method that a line is shown as part of, or nil.
func (l *line) owner() *method {
	if l == nil || len(l.within) == 0 {
		return nil
	}
	return l.within[len(l.within)-1]
}

func (r *Report) layOutSources() {
	files := map[string]*file{}
	for _, source := range r.in.Sources {
		f := &file{name: source.Name}
		texts := source.Lines()
		if last := len(texts) - 1; texts[last] == "" {
			texts = texts[:last]
		}
		for i, text := range texts {
			f.lines = append(f.lines, &line{number: i + 1, text: text})
			r.lines[position{f.name, i + 1}] = f.lines[i]
		}
		r.files, files[f.name] = append(r.files, f), f
	}

	lastClaim := map[*method]int{}
	for _, claim := range r.in.Claims {
		if l := r.lines[position{claim.File, claim.Line}]; l != nil {
			l.claims = append(l.claims, claim)
		}
		for _, m := range slices.Backward(r.named[claim.Method]) {
			if m.File == claim.File && m.Line <= claim.Line {
				lastClaim[m] = max(lastClaim[m], claim.Line)
				if strings.HasSuffix(string(claim.Kind), "ParameterNode") {
					m.parameters = append(m.parameters, claim)
				}
				break
			}
		}
	}

	// The halves of a module function share their lines. The first is entered last, and so owns them.
	byLine := slices.Clone(r.methods)
	slices.Reverse(byLine)
	slices.SortStableFunc(byLine, func(a, b *method) int { return cmp.Compare(a.firstLine(), b.firstLine()) })
	for _, m := range byLine {
		if r.lines[position{m.File, m.Line}] == nil {
			continue
		}
		f := files[m.File]
		m.lines = f.lines[m.Line-1 : f.endOfMethod(m.Line, lastClaim[m])]
		if m.Name == topLevel {
			m.lines = f.lines
		}
		for _, l := range m.lines {
			l.within = append(l.within, m)
		}
	}
}

const topLevel = "<main>"

// firstLine puts the top level around all the other methods of its file.
func (m *method) firstLine() int {
	if m.Name == topLevel {
		return 0
	}
	return m.Line
}

var (
	closesMethod    = regexp.MustCompile(`^(end\b|})`)
	continuesMethod = regexp.MustCompile(`^($|#|\)|(rescue|else|ensure)\b)`)
)

// endOfMethod gives the number of a method's last line. Bytecode does not record it, so beyond the
// last line that is known to be in the method, it goes by indentation.
func (f *file) endOfMethod(first, known int) int {
	depth, _ := indentation(f.lines[first-1].text)
	last := min(max(first, known), len(f.lines))
	for i := last; i < len(f.lines); i++ {
		switch indent, code := indentation(f.lines[i].text); {
		case indent == depth && closesMethod.MatchString(code):
			return i + 1
		case continuesMethod.MatchString(code):
		case indent <= depth:
			return last
		default:
			last = i + 1
		}
	}
	return last
}

func indentation(text string) (width int, code string) {
	code = strings.TrimLeft(text, " \t")
	return len(text) - len(code), code
}
