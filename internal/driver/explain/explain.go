// Package explain tells a gem's author what the compiler did with each method and line, as text or as a web page.
package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/profile"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle"
)

// Input is what a Report is made from.
type Input struct {
	Manifest report.Manifest
	C        []byte
	Dir      string // what the manifest's file names are relative to
	Sources  []oracle.File
	Claims   []Claim
	Join     *oracle.Join     // nil without a types file
	Stats    *pipeline.Stats  // nil if nothing was counted
	Profile  *profile.Profile // nil if nothing was sampled
	Program  *program.Program // the model of the whole build; may be nil
	Edited   []string         // the sources that are newer than the manifest
}

// Report joins a manifest with the gem's source, the oracle's claims and the counts of a run.
type Report struct {
	in      Input
	methods []*method
	named   map[string][]*method
	files   []*file
	lines   map[position]*line
	foreign []pipeline.ExitStats // taken in the gem's native copies of other libraries' methods
	strays  int                  // counted places that fit no method of this build

	timeElsewhere float64 // the share of the profile in which none of the source was running
}

type position struct {
	file string
	line int
}

// method is a row of the manifest. Its remarks include those on the lines that it inlines.
type method struct {
	report.Method
	index      int
	lines      []*line
	remarks    []remark
	parameters []Claim // its own and those of its blocks
	counts     pipeline.MethodStats
	exits      []pipeline.ExitStats // those taken on its own lines, wherever they were inlined
}

// isWhollyBytecode reports whether no part of the method has native code.
func (m *method) isWhollyBytecode() bool { return m.Status != report.Native && len(m.Regions) == 0 }

// New makes a Report.
func New(in Input) *Report {
	r := &Report{in: in, named: map[string][]*method{}, lines: map[position]*line{}}
	for i, row := range in.Manifest.Methods {
		m := &method{Method: row, index: i}
		r.methods, r.named[m.Name] = append(r.methods, m), append(r.named[m.Name], m)
	}
	r.layOutSources()
	if in.Stats != nil {
		r.assignCounts(*in.Stats)
	}
	if in.Profile != nil {
		r.assignTime(in.Profile)
	}
	for _, m := range r.methods {
		m.remarks = r.remarksOn(m)
	}
	return r
}

// current gives the definition of a name that stays, or nil.
func (r *Report) current(name string) *method {
	if all := r.named[name]; len(all) > 0 {
		return all[len(all)-1]
	}
	return nil
}

func (r *Report) summary() string {
	native := 0
	for _, m := range r.methods {
		if m.Status == report.Native {
			native++
		}
	}
	return fmt.Sprintf("variant %s: %d of %d methods are native.", r.in.Manifest.Variant, native, len(r.methods))
}

// notices are the sentences that concern the whole gem.
func (r *Report) notices() (all []string) {
	if join := r.in.Join; join != nil && join.Spinel {
		all = append(all, fmt.Sprintf("Spinel's types cover %s.", join))
	} else if join != nil {
		all = append(all, fmt.Sprintf("The types file covers %s.", join))
	}
	if len(r.in.Edited) > 0 {
		all = append(all, "These files have changed since the build, so lines may be off: "+list(r.in.Edited)+". Run rake again.")
	}
	if r.strays > 0 {
		all = append(all, "Some counts fit no method or line of this build, and are left out. Count again with the same source and flags.")
	}
	for _, exit := range commonest(r.foreign) {
		all = append(all, fmt.Sprintf("%s, which the gem calls, left native code %s%s", exit.Method, times(exit.Count), becauseOf(exit)))
	}
	if r.in.Stats != nil && len(r.in.Stats.Unmet) > 0 {
		all = append(all, "Native code relies on these facts, and each was false at some time in the run: "+strings.Join(r.in.Stats.Unmet, "; ")+".")
	}
	return all
}

// explanations lists the reasons of the methods, and of the remarks that are shown.
func (r *Report) explanations(shown func(*method, remark) bool) []report.Explanation {
	occurs := map[report.Reason]bool{}
	for _, m := range r.methods {
		occurs[m.Reason] = true
		for _, remark := range m.remarks {
			occurs[remark.Reason] = occurs[remark.Reason] || shown(m, remark)
		}
	}
	all := slices.DeleteFunc(slices.Clone(report.Explanations), func(e report.Explanation) bool { return !occurs[e.Reason] })
	for i := range all {
		all[i].Help = adviceFor(all[i].Reason)
	}
	return all
}
