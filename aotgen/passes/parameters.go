package passes

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
)

// dropSameParameters replaces a block's parameter that is only ever given one other value.
func dropSameParameters(f *ssa.Func) {
	preds := f.Predecessors()
	with := map[*ssa.Value]*ssa.Value{}
	for changed := true; changed; {
		changed = false
		for _, b := range f.Blocks {
			for i, param := range b.Params {
				if with[param] != nil {
					continue
				}
				if only := onlyArgument(preds[b.ID], i, param, with); only != nil {
					with[param], changed = only, true
				}
			}
		}
	}
	removeParameters(f, func(param *ssa.Value) bool { return with[param] != nil })
	replace(f, with)
}

func onlyArgument(preds []*ssa.Block, i int, param *ssa.Value, with map[*ssa.Value]*ssa.Value) (only *ssa.Value) {
	for _, p := range preds {
		switch arg := follow(with, p.End.Args[i]); {
		case arg == param:
		case only == nil:
			only = arg
		case !ssa.Same(only, arg):
			return nil
		}
	}
	return only
}

func removeParameters(f *ssa.Func, goes func(*ssa.Value) bool) {
	for _, b := range f.Blocks {
		if b.End.Kind == ssa.Jump {
			var kept []*ssa.Value
			for i, param := range b.End.Edges[0].Params {
				if !goes(param) {
					kept = append(kept, b.End.Args[i])
				}
			}
			b.End.Args = kept
		}
	}
	for _, b := range f.Blocks {
		b.Params = slices.DeleteFunc(b.Params, goes)
	}
}
