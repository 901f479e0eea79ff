package passes

// The pass "branches" simplifies the control flow graph. A branch on a constant becomes a jump, a block that nothing
// reaches goes, and a block that one jump alone reaches is merged into the block that jumps. It leaves the blocks in
// reverse postorder, which is the order of the C.

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

func simplifyBranches(f *ssa.Func) {
	for _, b := range f.Blocks {
		dropNegations(&b.End)
		if target := onlyTarget(&b.End); target != nil {
			b.End = ssa.End{Kind: ssa.Jump, Edges: []*ssa.Block{target}}
		}
	}
	f.Blocks = f.ReversePostorder()
	mergeStraightRuns(f)
}

// dropNegations swaps the edges of a branch on "not".
func dropNegations(end *ssa.End) {
	for end.Kind == ssa.Branch && end.Value.IsResultOf(guards.Not) {
		end.Value = end.Value.Def.Args[0]
		end.Chance = 1 - end.Chance
		end.Edges = []*ssa.Block{end.Edges[1], end.Edges[0]}
	}
}

// onlyTarget gives the edge that a branch or a switch always takes, or nil.
func onlyTarget(end *ssa.End) *ssa.Block {
	if end.Value == nil {
		return nil
	}
	otherwise := end.Edges[len(end.Edges)-1]
	constant := end.Value.Const
	switch {
	case len(end.Edges) == 1:
		return otherwise
	case constant == nil:
		return nil
	case end.Kind == ssa.Branch && constant.Int != 0:
		return end.Edges[0]
	case constant.Kind == ssa.Integer && slices.Contains(end.Cases, constant.Int):
		return end.Edges[slices.Index(end.Cases, constant.Int)]
	}
	return otherwise
}

func mergeStraightRuns(f *ssa.Func) {
	preds := f.Predecessors()
	ownsItsTarget := func(b *ssa.Block) bool {
		return b.End.Kind == ssa.Jump && b.End.Edges[0] != b && len(preds[b.End.Edges[0].ID]) == 1
	}
	replaced := replacements{}
	for _, b := range f.Blocks {
		for ownsItsTarget(b) {
			next := b.End.Edges[0]
			for i, param := range next.Params {
				replaced[param] = b.End.Args[i]
			}
			b.Instrs = append(b.Instrs, next.Instrs...)
			b.End = next.End
			b.Saved += next.Saved
			*next = ssa.Block{ID: next.ID}
		}
	}
	f.Blocks = f.ReversePostorder()
	replaced.apply(f)
}
