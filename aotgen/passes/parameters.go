package passes

// The pass "parameters" removes trivial phis: a block's parameter that is only ever given one value, or itself, is
// replaced by that value. It repeats until none is left, since each that goes may make another trivial.

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
)

func dropSameParameters(f *ssa.Func) {
	preds := f.Predecessors()
	replaced := replacements{}
	for changed := true; changed; {
		changed = false
		for _, b := range f.Blocks {
			for i, param := range b.Params {
				if replaced[param] != nil {
					continue
				}
				if only := onlyArgument(preds[b.ID], i, param, replaced); only != nil {
					replaced[param] = only
					changed = true
				}
			}
		}
	}
	removeParameters(f, func(param *ssa.Value) bool { return replaced[param] != nil })
	replaced.apply(f)
}

// onlyArgument gives the one value besides itself that parameter i is given, or nil.
func onlyArgument(preds []*ssa.Block, i int, param *ssa.Value, replaced replacements) (only *ssa.Value) {
	for _, pred := range preds {
		switch arg := replaced.final(pred.End.Args[i]); {
		case arg == param:
		case only == nil:
			only = arg
		case !ssa.Same(only, arg):
			return nil
		}
	}
	return only
}

// removeParameters removes some parameters of blocks, and the arguments that jumps give them.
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
