package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/base/ctext"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
)

// page is what page.html shows.
type page struct {
	Gem, Summary string
	Notices      []string
	HasCounts    bool
	HasTime      bool
	MostTime     float64 // that any line has
	Start        string  // the title of the places
	Places       []pagePlace
	Methods      []pageMethod
	Files        []pageFile
	Reasons      []report.Explanation
}

type pagePlace struct {
	ranked
	link
}

// link names a line, and has its id if the page shows it.
type link struct{ Place, Anchor string }

type pageMethod struct {
	report.Method
	Index      int
	Anchor     string // the id of its first line
	Order      int    // of that line in the whole gem
	Help       string
	Code       string
	Exits      int // lines, here or inlined, that leave for the VM
	Allocating int // lines, here or inlined
	Counts     pipeline.MethodStats
	Taken      uint64
	Time       float64
}

type pageFile struct {
	Name  string
	InC   string // as a comment in C spells it
	Lines []pageLine
}

// Chunks cuts a file into pieces that the browser lays out only when they come into view. page.css knows their height.
func (f pageFile) Chunks() [][]pageLine { return slices.Collect(slices.Chunk(f.Lines, 50)) }

type pageLine struct {
	ID      string
	Number  int
	Text    string
	Cost    cost
	Method  int // an index into Methods, unless Cost is empty
	Taken   uint64
	Time    float64
	Timing  string
	Remarks []pageRemark
}

type pageRemark struct {
	remark
	Label  string
	Cost   cost
	Advice string
	Within []string // the methods whose inlined copies it is about, if it is not about the line's own method
	// For an exit in code that the line calls, these say where it is.
	Callee string
	link
}

// cost is a CSS class. It is empty for a line outside any method.
type cost string

const (
	costBytecode  cost = "bytecode"
	costNative    cost = "native"
	costAllocates cost = "allocates"
	costExit      cost = "exit"
)

func (r *Report) page() page {
	p := page{
		Gem: r.in.Manifest.Gem, Summary: r.summary(), Notices: r.notices(), HasCounts: r.in.Stats != nil, HasTime: r.in.Profile != nil,
		Reasons: r.explanations(func(*method, remark) bool { return true }),
	}
	remarks := r.remarksByLine()
	order := map[position]int{}
	ranking := r.rank()
	p.Start = ranking.Title
	for _, place := range ranking.Places {
		p.Places = append(p.Places, pagePlace{place, r.linkTo(place.at)})
	}
	for _, f := range r.files {
		shown := pageFile{Name: f.name, InC: ctext.InComment(f.name)}
		for j, l := range f.lines {
			at := position{f.name, j + 1}
			order[at], p.MostTime = len(order), max(p.MostTime, l.time.shares.Sum())
			shown.Lines = append(shown.Lines, newPageLine(r.linkTo(at).Anchor, l, remarks[at]))
		}
		p.Files = append(p.Files, shown)
	}
	functions := splitFunctions(r.in.C)
	for _, m := range r.methods {
		var code []string
		for _, name := range m.C {
			code = append(code, functions[name])
		}
		at := position{m.File, m.Line}
		p.Methods = append(p.Methods, pageMethod{
			Method: m.Method, Index: m.index, Anchor: r.linkTo(at).Anchor, Order: order[at],
			Help: adviceFor(m.Reason), Time: m.time().Sum(), Code: strings.Join(code, "\n\n"),
			Exits: m.linesOf(costExit), Allocating: m.linesOf(costAllocates), Counts: m.counts, Taken: m.exitsTaken(),
		})
	}
	return p
}

func (r *Report) linkTo(at position) link {
	to := link{Place: fmt.Sprintf("%s:%d", at.file, at.line)}
	if r.lines[at] != nil {
		to.Anchor = fmt.Sprintf("f%d-%d", 1+slices.IndexFunc(r.files, func(f *file) bool { return f.name == at.file }), at.line)
	}
	return to
}

// remarksByLine gives each line the remarks of its own methods, then the costs that only its inlined copies have,
// and last the exits in the code that it calls.
func (r *Report) remarksByLine() map[position][]pageRemark {
	byLine := map[position][]pageRemark{}
	add := func(m *method, remark remark, isInlined bool) {
		shown := byLine[remark.at]
		i := slices.IndexFunc(shown, func(p pageRemark) bool {
			return p.Kind == remark.Kind && p.Reason == remark.Reason && p.Detail == remark.Detail && (remark.Taken == 0 || p.Taken == 0)
		})
		if i < 0 {
			i, shown = len(shown), append(shown, newPageRemark(m, remark))
			if isInlined {
				shown[i].Within = []string{m.Name}
			}
		} else if shown[i].Within != nil {
			shown[i].Within = append(shown[i].Within, m.Name)
		} else if remark.Taken > 0 {
			shown[i] = newPageRemark(m, remark)
		}
		byLine[remark.at] = shown
	}
	for _, m := range r.methods {
		for _, remark := range m.remarks {
			if r.inlinedFrom(m, remark) == nil {
				add(m, remark, false)
			}
		}
	}
	for _, m := range r.methods {
		for _, remark := range m.remarks {
			if !m.isWhollyBytecode() && r.inlinedFrom(m, remark) != nil && remark.cost() != costNative {
				add(m, remark, true)
			}
		}
	}
	for _, m := range r.methods {
		if m.isWhollyBytecode() {
			continue
		}
		for _, exit := range r.tracedExits(m) {
			shown := newPageRemark(m, exit.remark)
			shown.Callee, shown.link = exit.method, r.linkTo(exit.at)
			byLine[exit.from] = append(byLine[exit.from], shown)
		}
	}
	return byLine
}

func newPageRemark(m *method, remark remark) pageRemark {
	return pageRemark{remark: remark, Label: remark.label(m), Cost: remark.cost(), Advice: remark.advice()}
}

func newPageLine(id string, l *line, remarks []pageRemark) pageLine {
	shown := pageLine{ID: id, Number: l.number, Text: visible(l.text), Time: l.time.shares.Sum(), Timing: describeTime(l.time.shares), Remarks: remarks}
	m := l.owner()
	if m == nil {
		return shown
	}
	for _, remark := range remarks {
		if remark.isSlow() {
			shown.Taken += remark.Taken
		}
	}
	has := func(c cost) bool {
		return slices.ContainsFunc(remarks, func(p pageRemark) bool { return p.Cost == c && p.Within == nil })
	}
	switch shown.Method = m.index; {
	case shown.Taken > 0:
		shown.Cost = costExit
	case m.isWhollyBytecode(), m.Status != report.Native && len(remarks) == 0:
		shown.Cost = costBytecode
	case has(costExit):
		shown.Cost = costExit
	case has(costAllocates):
		shown.Cost = costAllocates
	default:
		shown.Cost = costNative
	}
	return shown
}

func (remark remark) cost() cost {
	switch {
	case remark.isSlow():
		return costExit
	case remark.Kind == report.Allocates:
		return costAllocates
	}
	return costNative
}

func (m *method) linesOf(c cost) int {
	lines := map[position]bool{}
	for _, remark := range m.remarks {
		if remark.cost() == c {
			lines[remark.at] = true
		}
	}
	return len(lines)
}

// visible gives control characters their pictures, since a browser would drop them or break the line.
func visible(text string) string {
	const pictures = '\u2400'
	return strings.Map(func(r rune) rune {
		if r < ' ' && r != '\t' {
			return pictures + r
		}
		return r
	}, text)
}
