package passes

// The pass "dead" is dead code elimination, by marking. Calls, effects, guards and terminators are needed, and so is
// whatever they use. A jump's argument is needed only if its parameter is, so a value that only feeds itself round a
// loop goes. An allocation that nothing uses goes too. A guard always stays: the VM might raise there.

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

func dropDead(f *ssa.Func) {
	isNeeded := neededValues(f)
	for _, b := range f.Blocks {
		b.Instrs = slices.DeleteFunc(b.Instrs, func(in *ssa.Instr) bool {
			hasNeededResult := in.Result() != nil && isNeeded[in.Result().ID]
			return !mustRun(in) && !hasNeededResult
		})
	}
	removeParameters(f, func(param *ssa.Value) bool { return !isNeeded[param.ID] })
}

func mustRun(in *ssa.Instr) bool {
	return in.Callee != nil || in.Op.Unless != "" || in.Has(guards.Writes|guards.Builds)
}

// neededValues marks values by ID.
func neededValues(f *ssa.Func) []bool {
	isNeeded := make([]bool, f.ValueLimit())
	var work []*ssa.Value
	need := func(v **ssa.Value) {
		if (*v).Const == nil && !isNeeded[(*v).ID] {
			isNeeded[(*v).ID] = true
			work = append(work, *v)
		}
	}
	arguments := map[*ssa.Value][]*ssa.Value{} // of each block parameter
	for _, b := range f.Blocks {
		for _, in := range b.Instrs {
			if mustRun(in) {
				in.Operands(need)
			}
		}
		if b.End.Kind != ssa.Jump {
			b.End.Operands(need)
			continue
		}
		for i, param := range b.End.Edges[0].Params {
			arguments[param] = append(arguments[param], b.End.Args[i])
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		if v.Def != nil {
			v.Def.Operands(need)
		}
		for i := range arguments[v] {
			need(&arguments[v][i])
		}
	}
	return isNeeded
}
