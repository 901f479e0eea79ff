package emit

// A gem's descriptor names the optional parts of the runtime that its code needs. mrbaot_optional.h explains them.

import (
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
)

// optionalParts gives the initializer of an aot_optional. It comes after the functions and the tables have been written.
func (out *file) optionalParts() string {
	callsHeld := slices.ContainsFunc(out.Lights, func(m *program.Method) bool { return m.Owner.Name == "Method" })
	sharesFrames := out.hasStart(func(f *ssa.Func) bool { return f.SharesFrame })
	parts := []struct {
		name     string
		isNeeded bool
	}{
		{"aim_at_body", out.hasStart(out.mayBeFoundByName)},
		{"aim_at_block", out.hasStart(isBlock)},
		{"aim_at_filled", out.uses(guards.FindFilled)},
		{"aim_at_rebinding", slices.ContainsFunc(out.Lights, (*program.Method).EvaluatesBlocks)},
		{"aim_at_bound", callsHeld},
		{"find_held", callsHeld},
		{"provide_shadow", len(out.shadows) > 0},
		{"bind_any", !out.IsLean || out.hasStart(expectsUnusualCalls)},
		{"share_frame", sharesFrames},
		{"unshare_frame", sharesFrames},
		{"start_catching", out.hasStart(out.catchesOnce)},
		{"find_attr_functions", !out.IsLean || out.reliesOn(ssa.FindsReader, ssa.FindsWriter)},
		{"enforce_signature", out.hasStart(func(f *ssa.Func) bool { return out.methodFlags(f)&methodIsStrict != 0 })},
		{"calls_worth", out.countsElements},
		{"struct_holds", out.reliesOn(ssa.FindsMember, ssa.FindsStructNew)},
		{"class_variable_holds", out.reliesOn(ssa.HasClassVariable)},
		{"finish_fillings", out.hasFillings},
		{"refill", out.uses(guards.FindFilled)},
		{"call_exits", out.uses(guards.Invoke)},
	}
	var functions []string
	for _, part := range parts {
		functions = append(functions, partIf(part.isNeeded, part.name))
	}
	return "{" + strings.Join(append(functions, out.makers()), ", ") + "}"
}

func partIf(isNeeded bool, name string) string {
	if !isNeeded {
		return "NULL"
	}
	return "mrbaot_" + name
}

// makers lists the functions that make the objects which the recipes have, each in the place of its command.
func (out *file) makers() string {
	functions := make([]string, len(makerNames))
	for kind, name := range makerNames {
		functions[doMake(kind)-doMake(ssa.StringObject)] = partIf(out.recipes.makes[kind], "make_"+name)
	}
	return "{" + strings.Join(functions, ", ") + "}"
}

func (out *file) hasStart(matches func(*ssa.Func) bool) bool {
	return slices.ContainsFunc(out.Starts, matches)
}

func isBlock(f *ssa.Func) bool { return f.Body != f.Method.Body }

// expectsUnusualCalls reports whether a start's arguments often need more than to be copied. `new` may pass them as an Array.
func expectsUnusualCalls(f *ssa.Func) bool {
	params := f.Body.Params()
	isSimple := params.Positional() == params.Required+params.Optional && !params.TakesKeywords() && !params.NoBlock
	return !isSimple || isBlock(f) || f.Method.Name == "initialize"
}

// mayBeFoundByName reports whether the lookup of a method may give the start as its target.
func (out *file) mayBeFoundByName(f *ssa.Func) bool {
	return f.Ways.IsTarget && (!isBlock(f) || out.DefinesMethods)
}

func (out *file) uses(op *guards.Op) bool {
	return out.hasInstr(func(in *ssa.Instr) bool { return in.Op == op })
}

func (out *file) reliesOn(kinds ...ssa.DepKind) bool {
	return slices.ContainsFunc(out.deps.items, func(dep *ssa.Dep) bool { return slices.Contains(kinds, dep.Kind) })
}
