package passes

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

// dropDead removes operations and parameters that nothing needs. A guard always stays: the VM might raise there.
func dropDead(f *ssa.Func) {
	sources := map[*ssa.Value][]*ssa.Value{} // of each block parameter
	for _, b := range f.Blocks {
		if b.End.Kind == ssa.Jump {
			for i, param := range b.End.Edges[0].Params {
				sources[param] = append(sources[param], b.End.Args[i])
			}
		}
	}
	used := make([]bool, f.ValueLimit())
	var work []*ssa.Value
	use := func(v **ssa.Value) {
		if (*v).Const == nil && !used[(*v).ID] {
			used[(*v).ID] = true
			work = append(work, *v)
		}
	}
	for _, b := range f.Blocks {
		for _, in := range b.Instrs {
			if matters(in) {
				in.Operands(use)
			}
		}
		if b.End.Kind != ssa.Jump {
			b.End.Operands(use)
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		if v.Def != nil {
			v.Def.Operands(use)
		}
		for i := range sources[v] {
			use(&sources[v][i])
		}
	}
	for _, b := range f.Blocks {
		b.Instrs = slices.DeleteFunc(b.Instrs, func(in *ssa.Instr) bool { return !matters(in) && (in.Result() == nil || !used[in.Result().ID]) })
	}
	removeParameters(f, func(param *ssa.Value) bool { return !used[param.ID] })
}

func matters(in *ssa.Instr) bool {
	return in.Callee != nil || in.Op.Unless != "" || in.Op.Has(guards.Writes|guards.Builds)
}
