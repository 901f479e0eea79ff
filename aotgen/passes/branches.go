package passes

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

// simplifyBranches takes the branches that constants decide, drops unreachable blocks and joins straight runs.
func simplifyBranches(f *ssa.Func) {
	for _, b := range f.Blocks {
		decide(&b.End)
	}
	f.Blocks = f.ReversePostorder()

	preds := f.Predecessors()
	with := map[*ssa.Value]*ssa.Value{}
	for _, b := range f.Blocks {
		for b.End.Kind == ssa.Jump && len(preds[b.End.Edges[0].ID]) == 1 && b.End.Edges[0] != b {
			next := b.End.Edges[0]
			for i, param := range next.Params {
				with[param] = b.End.Args[i]
			}
			b.Instrs, b.End, b.Saved = append(b.Instrs, next.Instrs...), next.End, b.Saved+next.Saved
			*next = ssa.Block{ID: next.ID}
		}
	}
	f.Blocks = f.ReversePostorder()
	replace(f, with)
}

func decide(end *ssa.End) {
	for end.Kind == ssa.Branch && end.Value.Def != nil && end.Value.Def.Op == guards.Not {
		end.Value, end.Chance = end.Value.Def.Args[0], 1-end.Chance
		end.Edges = []*ssa.Block{end.Edges[1], end.Edges[0]}
	}
	if end.Value == nil || end.Value.Const == nil && len(end.Edges) > 1 {
		return
	}
	taken := len(end.Edges) - 1
	if end.Kind == ssa.Branch && end.Value.Const.Int != 0 {
		taken = 0
	} else if end.Value.Is(ssa.Integer) && slices.Contains(end.Cases, end.Value.Const.Int) {
		taken = slices.Index(end.Cases, end.Value.Const.Int)
	}
	*end = ssa.End{Kind: ssa.Jump, Edges: []*ssa.Block{end.Edges[taken]}}
}
