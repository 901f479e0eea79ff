package aotgen

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/front/program"
)

// selected drops the methods that Only leaves out.
func (o Options) selected(methods []*program.Method) []*program.Method {
	if o.Only == nil {
		return methods
	}
	return slices.DeleteFunc(slices.Clone(methods), func(m *program.Method) bool { return !o.Only[m] })
}

// ruleOutScope gives the row of a top level or class body that the user or a budget keeps as bytecode. Otherwise it is nil.
func ruleOutScope(o Options, scope *program.Method) *report.Method {
	row := &report.Method{Name: scope.FullName(), File: scope.File, Line: scope.Line, Status: report.Bytecode}
	switch {
	case slices.Contains(o.Exclude, row.Name):
		row.Reason = report.Excluded
	case slices.Contains(o.OverBudget, row.Name):
		row.Reason = report.OverBudget
	default:
		return nil
	}
	row.Detail = meaning(row.Reason)
	return row
}

// avoidOthers keeps native code out of what other libraries want as bytecode, under whichever name it is called.
func avoidOthers(o Options, avoided map[*program.Method]bool) {
	for _, library := range o.Program.Libraries {
		if library == o.Library || (len(o.Avoid) == 0 && !library.KeptOut) {
			continue
		}
		for _, m := range o.Program.Defined(library) {
			if !library.KeptOut && !slices.Contains(o.Avoid, m.FullName()) {
				continue
			}
			avoided[m] = true
			for _, alias := range m.Owner.Methods {
				avoided[alias] = avoided[alias] || alias.Body == m.Body
			}
		}
	}
}

// calledByLoading predicts which methods run while the library loads.
// mruby's own are left out: the runtime cannot test the VM before those have loaded.
func calledByLoading(o Options) map[*program.Method]bool {
	if o.Library.Bundled || o.Library.IsScript {
		return nil
	}
	return o.Program.Reached(o.Library)
}

// adoptedMethods lists what a script reaches in the gems that it has adopted.
func (o Options) adoptedMethods() (methods []*program.Method) {
	if len(o.Adopted) == 0 {
		return nil
	}
	reached := o.Program.Reached(o.Library)
	for _, library := range o.Adopted {
		for _, m := range o.Program.Defined(library) {
			if reached[m] {
				methods = append(methods, m)
			}
		}
	}
	return methods
}

// skipped names what the user has turned off, and the optimisations that a budget has no room for.
func (o Options) skipped() []string {
	skippable := Skippable()
	isMethod := func(name string) bool { return !slices.Contains(skippable, name) }
	return slices.Concat(o.SkipPasses, slices.DeleteFunc(slices.Clone(o.OverBudget), isMethod))
}

// isLean reports whether compact code goes without calls out, as under a tight budget.
func (o Options) isLean() bool {
	return o.isCompact() && policy.Skipped(o.skipped()).Has(policy.CallsOut)
}

func (o Options) isCompact() bool {
	if o.Compact == nil {
		return o.VM.Bits32
	}
	return *o.Compact
}

// knowsEntries reports whether methods get an entry only if bytecode is seen to need it.
func (o Options) knowsEntries() bool {
	isClosed := len(o.Entries) > 0 || (o.Library.IsScript && o.IsWholeProgram)
	return isClosed && o.isCompact() && o.Variant != Widened && !o.Strict
}

// lacksEntries reports whether a gem's compact code could be smaller if its entry points were known.
func (o Options) lacksEntries() bool {
	return o.isCompact() && !o.Library.IsScript && len(o.Entries) == 0 && o.Only == nil
}

// guessesEntries reports whether the compiler chooses them instead.
func (o Options) guessesEntries() bool {
	return o.lacksEntries() && o.Variant != Widened && !o.Strict && !o.Library.Bundled
}

// namedEntries finds the methods that aot_entries names.
func namedEntries(o Options, methods []*program.Method) ([]*program.Method, error) {
	isOther := func(m *program.Method) bool { return !slices.Contains(o.Entries, m.FullName()) }
	return slices.DeleteFunc(slices.Clone(methods), isOther), checkNamed(o, methods, o.Entries, "aot_entries", "unknown_entry")
}
