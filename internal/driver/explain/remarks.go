package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/report"
)

// remark is the notes of one line that have the same kind and reason, in an author's words.
// A note that was counted, and each exit, is a remark of its own.
type remark struct {
	at     position
	Kind   report.NoteKind
	Reason report.Reason
	Detail string
	Help   string // empty if the reason's own help is all there is to say
	Taken  uint64
	// Untaken is set for an exit that the counted run never reached.
	Untaken bool
	// isCertain is set for an exit that is taken whenever its line is reached.
	isCertain bool
}

// The costliest come first.
var kindOrder = []report.NoteKind{report.Exits, report.Allocates, report.Unboxed, report.Inlined, report.Guarded}

func (r *Report) remarksOn(m *method) (remarks []remark) {
	notes := slices.Clone(m.Notes)
	if m.isWhollyBytecode() {
		// The notes describe C that was dropped. Only the exits say why.
		notes = slices.DeleteFunc(notes, func(n report.Note) bool { return n.Kind != report.Exits || n.Reason == report.Raises })
	}
	isCertain := map[report.Note]bool{}
	for i, note := range notes {
		notes[i].IsFinal, notes[i].IsFallback = false, false // counts do not have them
		notes[i].Detail = r.ownDetail(notes[i])
		isCertain[notes[i]] = isCertain[notes[i]] || (note.Kind == report.Exits && !note.IsFallback)
	}
	taken := map[report.Note]uint64{}
	for _, exit := range m.exits {
		note := report.Note{File: exit.File, Line: exit.Line, Kind: report.Exits, Reason: exit.Reason, Detail: exit.Detail}
		note.Detail = r.ownDetail(note)
		if !slices.Contains(notes, note) {
			// An exit that only an inlined copy has, or one for depth or a task switch, has no note.
			note.Kind = kindOfExit(exit.Reason)
			if !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
		taken[note] += exit.Count
	}

	details := map[remark][]string{}
	for _, note := range notes {
		key := remark{at: position{note.File, note.Line}, Kind: note.Kind, Reason: note.Reason, Taken: taken[note]}
		if key.Kind == report.Exits || key.Taken > 0 {
			key.Detail, key.Help, key.isCertain = plain(note), r.help(note), isCertain[note]
		}
		if details[key] == nil {
			remarks = append(remarks, key)
		}
		details[key] = append(details[key], plain(note))
	}
	for i, key := range remarks {
		// A line's counts go to its own method, so an inlined copy cannot tell.
		isCounted := r.in.Stats != nil && !m.isWhollyBytecode() && r.inlinedFrom(m, key) == nil
		remarks[i].Untaken = isCounted && key.Kind == report.Exits && key.Taken == 0
		if key.Kind == report.Unboxed {
			remarks[i].Detail = describeUnboxed(details[key], r.lines[key.at])
		} else {
			remarks[i].Detail = strings.ReplaceAll(list(details[key]), ", expected ", ", ")
		}
	}

	// A method's own lines come before those that it inlines.
	inlined := func(remark remark) int {
		if r.inlinedFrom(m, remark) != nil {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(remarks, func(a, b remark) int {
		return cmp.Or(inlined(a)-inlined(b), cmp.Compare(a.at.file, b.at.file), a.at.line-b.at.line,
			cmp.Compare(b.Taken, a.Taken), slices.Index(kindOrder, a.Kind)-slices.Index(kindOrder, b.Kind))
	})
	return remarks
}

func kindOfExit(reason report.Reason) report.NoteKind {
	if slices.Contains([]report.Reason{report.CallsVM, report.Closure, report.Instruction, report.Raises, report.Returns}, reason) {
		return report.Exits
	}
	return report.Guarded
}

// inlinedFrom gives the other method on whose line a remark of m is, or nil.
func (r *Report) inlinedFrom(m *method, remark remark) *method {
	if l := r.lines[remark.at]; l != nil && !slices.Contains(l.within, m) {
		return l.owner()
	}
	return nil
}

// isSlow tells the exits that cost time in a run that goes well from those that only an error reaches, or nothing did.
func (remark remark) isSlow() bool {
	isExpected := remark.Kind == report.Exits && remark.Reason != report.Raises && !remark.Untaken
	return remark.needsAction() && (remark.Taken > 0 || isExpected)
}

// label names a remark's kind. A method that stays bytecode has no exits, only ones that it would have had.
func (remark remark) label(m *method) string {
	if m.isWhollyBytecode() && remark.Taken == 0 {
		return "would exit"
	}
	return string(remark.Kind)
}
