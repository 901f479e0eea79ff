package explain

import (
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
)

// callSites gives the lines of m from which a place is reached: the place itself, or the calls that inline its method.
// It gives m's first line if the manifest does not tell.
func (r *Report) callSites(m *method, at position) []position {
	var sites []position
	for open, seen := []position{at}, map[position]bool{at: true}; len(open) > 0; open = open[1:] {
		if l := r.lines[open[0]]; l != nil && slices.Contains(l.within, m) {
			sites = append(sites, open[0])
			continue
		}
		for _, note := range m.Notes {
			call := position{note.File, note.Line}
			if note.Kind == report.Inlined && !seen[call] && r.mayHold(note.Detail, open[0]) {
				open, seen[call] = append(open, call), true
			}
		}
	}
	if sites == nil {
		return []position{{m.File, m.Line}}
	}
	return sites
}

// mayHold reports whether a place may be in the named method. Of another library's source, only counts tell.
func (r *Report) mayHold(name string, at position) bool {
	if r.lines[at] != nil {
		return r.definitionAt(name, at) != nil
	}
	return slices.ContainsFunc(r.foreign, func(exit pipeline.ExitStats) bool {
		return exit.Method == name && position{exit.File, exit.Line} == at
	})
}

// nativeCallees names the methods that m inlines, or whose C functions it calls.
func (m *method) nativeCallees() []string {
	names := slices.Clone(m.Calls)
	for _, note := range m.Notes {
		if note.Kind == report.Inlined {
			names = append(names, note.Detail)
		}
	}
	return names
}

// callerHadLeft reports whether the method at a place has a native caller that the VM ran for a while, at least once
// for each time that the VM called the method.
func (r *Report) callerHadLeft(at position) bool {
	if r.lines[at] == nil || r.lines[at].owner() == nil {
		return false
	}
	callee := r.lines[at].owner()
	return callee.counts.Entries > 0 && slices.ContainsFunc(r.methods, func(caller *method) bool {
		// A caller that does not come back to native code still shows as a run that did not complete there.
		unfinished := caller.counts.Entries - min(caller.counts.Entries, caller.counts.Completions)
		timesLeft := max(caller.counts.Resumes, unfinished)
		return caller != callee && timesLeft >= callee.counts.Entries && slices.Contains(caller.nativeCallees(), callee.Name)
	})
}

// invokedOnly lists the methods that neither the VM nor any C function calls by name, as for a send with a variable name.
// The manifest does not say who their callers are.
func (r *Report) invokedOnly() []*method {
	isNamed := map[string]bool{}
	for _, caller := range r.methods {
		for _, name := range caller.nativeCallees() {
			isNamed[name] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(r.methods), func(m *method) bool {
		isTopLevel := strings.HasPrefix(m.Name, "<")
		return isTopLevel || isNamed[m.Name] || m.counts.Entries > 0
	})
}

// commonestExitBelow searches all that m may reach in native code. The method is nil if no exit was counted there.
func (r *Report) commonestExitBelow(m *method) (callee *method, commonest remark) {
	reached := []*method{m}
	if m.counts.Resumes > 0 {
		reached = append(reached, r.invokedOnly()...)
	}
	for i := 0; i < len(reached); i++ {
		for _, name := range reached[i].nativeCallees() {
			if next := r.current(name); next != nil && !slices.Contains(reached, next) {
				reached = append(reached, next)
			}
		}
		for _, exit := range reached[i].remarks {
			if exit.isSlow() && exit.Taken > commonest.Taken {
				callee, commonest = reached[i], exit
			}
		}
	}
	return callee, commonest
}

// tracedExit is an exit in other code, as seen from a line that leads to it.
type tracedExit struct {
	remark
	from   position
	method string // whose line the exit is on; empty if that is not known
}

// tracedExits lists the slow exits of the code that m inlines, and of other libraries' methods that it calls natively.
func (r *Report) tracedExits(m *method) (all []tracedExit) {
	add := func(exit remark, method string, sites []position) {
		for _, from := range sites {
			isSame := func(other tracedExit) bool {
				return other.from == from && other.at == exit.at && other.Reason == exit.Reason && other.Detail == exit.Detail
			}
			if exit.isSlow() && !slices.ContainsFunc(all, isSame) {
				all = append(all, tracedExit{exit, from, method})
			}
		}
	}
	// Counts go to the method whose line an exit is on.
	for _, note := range m.Notes {
		if callee := r.current(note.Detail); note.Kind == report.Inlined && callee != nil && callee != m {
			for _, exit := range callee.remarks {
				if exit.Taken > 0 {
					add(exit, callee.Name, r.callSites(m, exit.at))
				}
			}
		}
	}
	for _, counted := range r.foreign {
		add(r.remarkOfCounted(counted), counted.Method, r.callsOf(m, counted.Method))
	}
	for _, exit := range m.remarks {
		if callee := r.inlinedFrom(m, exit); callee != nil && r.in.Stats == nil {
			add(exit, callee.Name, r.callSites(m, exit.at))
		} else if r.lines[exit.at] == nil && r.in.Stats == nil {
			add(exit, "", r.callSites(m, exit.at))
		}
	}
	return all
}

func (r *Report) remarkOfCounted(exit pipeline.ExitStats) remark {
	note := report.Note{File: exit.File, Line: exit.Line, Kind: kindOfExit(exit.Reason), Reason: exit.Reason, Detail: exit.Detail}
	return remark{at: position{exit.File, exit.Line}, Kind: note.Kind, Reason: note.Reason, Detail: plain(note), Help: r.help(note), Taken: exit.Count}
}

// callsOf gives the lines of m that inline the named method, or that spell its name if m calls its C function.
func (r *Report) callsOf(m *method, name string) (sites []position) {
	for _, note := range m.Notes {
		if note.Kind == report.Inlined && note.Detail == name {
			sites = append(sites, r.callSites(m, position{note.File, note.Line})...)
		}
	}
	if sites != nil || !slices.Contains(m.Calls, name) {
		return sites
	}
	for _, l := range m.lines {
		if strings.Contains(l.text, bareName(name)) {
			sites = append(sites, position{m.File, l.number})
		}
	}
	if sites == nil {
		return []position{{m.File, m.Line}}
	}
	return sites
}
