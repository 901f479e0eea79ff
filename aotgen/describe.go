package aotgen

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/lift"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

// listFunctions fills in what was emitted for a method. One that is over a budget may still have code for its callers.
func listFunctions(row *report.Method, functions []*ssa.Func) {
	for _, f := range functions {
		row.Size += f.Size()
		row.C = append(row.C, f.Name)
		for _, callee := range f.Callees() {
			if name := callee.Method.FullName(); name != row.Name && !slices.Contains(row.Calls, name) {
				row.Calls = append(row.Calls, name)
			}
		}
	}
}

// describe fills in the row of a method that was lifted.
func describe(row *report.Method, m lift.Method) {
	switch {
	case m.IsScope():
		row.Status = report.Native
	case row.Reason == report.Waits:
	case m.Reason == "":
		row.Status, row.Gain = report.Native, math.Round(m.Gain)
	case m.Reason == report.Unsettled:
		row.Reason, row.Detail = m.Reason, fmt.Sprintf("At line %d, %s.", m.Cause.Line, m.Cause.Detail)
	default:
		row.Reason, row.Detail, row.Gain = m.Reason, meaning(m.Reason), math.Round(m.Gain)
	}
	row.Regions, row.Loops = regions(m.Starts), m.Loops
	for _, f := range m.Bodies {
		row.Notes = append(row.Notes, notes(f)...)
	}
	slices.SortFunc(row.Notes, func(a, b report.Note) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Detail, b.Detail))
	})
	row.Notes = slices.Compact(row.Notes)
	isCall := func(n report.Note) bool {
		return n.Kind == report.Exits && n.Reason != report.Raises && n.Reason != report.Returns
	}
	if i := slices.IndexFunc(row.Notes, isCall); i >= 0 && row.Reason == report.Unprofitable {
		exit := row.Notes[i]
		if cause := exit.RootCause(); cause.File == exit.File {
			exit = cause
		}
		row.Detail = fmt.Sprintf("Line %d needs the VM (%s), and the rest gains too little.", exit.Line, exit.Detail)
	}
}

// regions lists the lines at which native code starts, other than by a call of the method.
func regions(starts []*ssa.Func) (all []report.Region) {
	for _, f := range starts {
		isBlock := f.Body != f.Method.Body
		if isBlock || f.Ways.HooksStart {
			all = append(all, report.Region{Line: f.Body.Insns[0].Line, IsBlock: isBlock})
		}
		for _, resume := range f.Resumes {
			if f.Ways.RunsShadow && len(resume.Paused) == 0 && len(resume.Hooks) > 0 {
				all = append(all, report.Region{Line: resume.Hooks[0].Insn.Line})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b report.Region) int { return a.Line - b.Line })
	return slices.Compact(all)
}

var unboxedClasses = map[guards.Rep]string{guards.Int: "Integer", guards.Float: "Float", guards.Char: "a character"}

func notes(f *ssa.Func) (all []report.Note) {
	note := func(site ssa.Site, kind report.NoteKind, reason report.Reason, detail string) {
		all = append(all, report.Note{File: site.File, Line: site.Line, Kind: kind, Reason: reason, Detail: detail})
	}
	for _, p := range f.Params {
		if class := unboxedClasses[p.Rep]; class != "" {
			note(ssa.Site{File: f.Method.File, Line: f.Method.Line}, report.Unboxed, "", p.Name+": "+class)
		}
	}
	for _, b := range f.ReversePostorder() {
		for _, in := range b.Instrs {
			switch {
			case in.Op == nil:
				continue
			case in.Op == guards.Mark && in.Args[0].Const.Method != f.Method:
				note(in.Site, report.Inlined, "", in.Args[0].Const.Method.FullName())
			case in.Op.Has(guards.Makes):
				note(in.Site, report.Allocates, "", in.Op.Name)
			case unboxedClasses[in.Op.Result] != "":
				note(in.Site, report.Unboxed, "", strings.TrimPrefix(in.Result().Name+": ", ": ")+unboxedClasses[in.Op.Result])
			}
			if in.Op.Unless != "" && in.Op != guards.Lap {
				note(in.Site, report.Guarded, in.Site.Reason, in.Site.Detail)
			}
		}
		switch site := b.End.Site; {
		case b.End.Kind != ssa.Leave || site.Reason == report.Returns:
		case b.End.IsUnexpected:
			note(site, report.Guarded, site.Reason, site.Detail)
		default:
			note(site, report.Exits, site.Reason, cmp.Or(site.Detail, meaning(site.Reason)))
			all[len(all)-1].IsFinal, all[len(all)-1].IsFallback = b.End.IsFinal, b.End.IsFallback
		}
	}
	return all
}
