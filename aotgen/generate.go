package aotgen

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/emit"
	"github.com/mrbaot/mrbaot/aotgen/lift"
	"github.com/mrbaot/mrbaot/aotgen/passes"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle"
)

// Generate compiles one library. The same options always give the same bytes.
func Generate(o Options) (*Output, error) {
	methods := o.Program.Defined(o.Library)
	excludable := slices.Concat(methods, o.Program.Scopes(o.Library))
	if err := checkNamed(o, excludable, o.Exclude, "aot_exclude", "unknown_exclude"); err != nil {
		return nil, err
	}
	entries, err := namedEntries(o, methods)
	if err != nil {
		return nil, err
	}
	methods = append(o.selected(methods), o.adoptedMethods()...)
	rows, avoided := rule(o, methods)
	avoidOthers(o, avoided)
	waits := map[*program.Method]bool{}
	var candidates []*program.Method
	for _, m := range methods {
		waits[m] = rows[m].Reason == report.Waits
		if rows[m].Reason == "" || (waits[m] && m.Current()) {
			candidates = append(candidates, m)
		}
	}
	if o.Variant != Bytecode && o.VM.Unrecognised() == "" && o.Only == nil {
		for _, scope := range o.Program.Scopes(o.Library) {
			if row := ruleOutScope(o, scope); row != nil {
				methods, rows[scope], avoided[scope] = append(slices.Clip(methods), scope), row, true
			} else if !hasUnknownOpcode(scope) {
				candidates = append(candidates, scope)
			}
		}
	}
	overBudget := map[*program.Method]bool{}
	for _, m := range methods {
		overBudget[m] = slices.Contains(o.OverBudget, m.FullName())
	}
	candidates = slices.DeleteFunc(candidates, func(m *program.Method) bool { return overBudget[m] })
	lifted := lift.Lift(lift.Config{
		Program: o.Program, Library: o.Library, Types: o.Types, VM: o.VM,
		Avoided: avoided, Waits: waits, Widened: o.Variant == Widened, Strict: o.Strict,
		OverBudget: overBudget, Skipped: o.skipped(),
		Compact: o.isCompact(), Adopted: o.Adopted, KnowsEntries: o.knowsEntries(), Entries: entries, GuessesEntries: o.guessesEntries(),
	}, candidates)

	gem := emit.Gem{
		Program: o.Program, Name: o.Library.Name, VM: o.VM, Entry: o.Entry, Loader: o.Loader, IsScript: o.Library.IsScript, Early: calledByLoading(o),
		Compact: o.isCompact(), Adopts: len(o.Adopted) > 0, Starts: lifted.Starts, Lights: lifted.Lights, DefinesMethods: lifted.DefinesMethods,
		Parts: o.parts, IsLean: o.isLean(), Demotes: o.Variant != Widened, Declared: map[*program.Method][]oracle.DeclaredParam{},
	}
	for _, m := range lifted.Methods {
		if o.Strict && !m.IsScope() {
			gem.Declared[m.Method] = o.Types.Declared(m.Method)
		}
	}
	if gem.Funcs, err = passes.Run(gem.Starts, o.skipped(), o.isCompact()); err != nil {
		return nil, err
	}
	c, err := emit.File(gem)
	if err != nil {
		return nil, err
	}
	out := &Output{C: c.Whole, Parts: c.Parts}
	out.Manifest = report.Manifest{
		Gem: o.Library.Name, Variant: string(o.Variant), Methods: []report.Method{}, Guards: c.Sites, LacksEntries: o.lacksEntries(),
	}

	if o.KeepSSA {
		out.SSA, out.Bytecode = listings(o, gem.Funcs)
	}
	functions := map[*program.Method][]*ssa.Func{}
	for _, f := range gem.Funcs {
		functions[f.Method] = append(functions[f.Method], f)
	}
	for _, m := range lifted.Methods {
		if m.IsScope() && len(m.Starts) > 0 {
			rows[m.Method] = &report.Method{Name: m.FullName(), File: m.File, Line: m.Line}
			methods = append(methods, m.Method)
		}
		if rows[m.Method] != nil {
			describe(rows[m.Method], m)
		}
	}
	for _, m := range methods {
		listFunctions(rows[m], functions[m])
		out.Manifest.Methods = append(out.Manifest.Methods, *rows[m])
	}
	return out, nil
}

// checkNamed reports a name in a setting that is none of the methods'.
func checkNamed(o Options, methods []*program.Method, names []string, setting, id string) error {
	for _, name := range names {
		if !slices.ContainsFunc(methods, func(m *program.Method) bool { return m.FullName() == name }) {
			fix := "write instance methods as A::B#name and singleton methods as A::B.name; mrbaot explain lists them"
			bare := name[strings.LastIndexAny(name, "#.")+1:]
			if i := slices.IndexFunc(methods, func(m *program.Method) bool { return m.Name == bare }); i >= 0 {
				fix = "did you mean " + methods[i].FullName() + "?"
			}
			return &diag.Error{ID: id, Cause: fmt.Sprintf("%s names %s, which the gem %s does not define", setting, name, o.Library.Name), Fix: fix}
		}
	}
	return nil
}

// rule gives each method its row, with a reason if it stays bytecode whatever it would gain.
// Native code neither inlines nor calls the avoided ones, nor their aliases.
func rule(o Options, methods []*program.Method) (rows map[*program.Method]*report.Method, avoided map[*program.Method]bool) {
	rows, avoided = map[*program.Method]*report.Method{}, map[*program.Method]bool{}
	avoidUnknownOpcodes(o.Program, avoided)
	waits := map[*program.Method][]string{}
	if len(methods) > 0 {
		for _, library := range append(slices.Clip(o.Adopted), o.Library) {
			maps.Copy(waits, oracle.Waits(o.Program, library, o.Types))
		}
	}
	for _, m := range methods {
		row := &report.Method{Name: m.FullName(), File: m.File, Line: m.Line, Status: report.Bytecode}
		isAdopted := m.Library != o.Library
		if isAdopted {
			row.Gem = m.Library.Name
		}
		switch rows[m] = row; {
		case o.Variant == Bytecode:
			row.Reason = report.Variant
		case o.VM.Unrecognised() != "":
			row.Reason, row.Detail = report.UnknownVM, o.VM.Unrecognised()
		case hasUnknownOpcode(m):
			row.Reason = report.UnknownVM
		case slices.Contains(o.Exclude, row.Name), isAdopted && slices.Contains(o.Avoid, row.Name):
			row.Reason, avoided[m] = report.Excluded, true
		case waits[m] != nil:
			row.Reason, row.Detail = report.Waits, strings.Join(waits[m], " -> ")
		case !m.Current():
			row.Reason = report.Replaced
		case slices.Contains(o.OverBudget, row.Name):
			row.Reason = report.OverBudget
		}
		row.Detail = cmp.Or(row.Detail, meaning(row.Reason))
		for _, alias := range m.Owner.Methods {
			avoided[alias] = avoided[alias] || (avoided[m] && alias.Body == m.Body)
		}
	}
	return rows, avoided
}

func meaning(reason report.Reason) string {
	if i := slices.IndexFunc(report.Explanations, func(e report.Explanation) bool { return e.Reason == reason }); i >= 0 {
		return report.Explanations[i].Meaning
	}
	return ""
}
