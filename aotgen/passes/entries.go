package passes

// The pass "entries" gives each inner loop a preheader: one block in front, through which every way in goes.
// A loop that the VM can come back to has several. What only differs between them is then the same on every round,
// so "parameters" can take it out of the header, and "hoist" has somewhere to put what it moves.

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
)

func joinEntries(f *ssa.Func) {
	for _, lp := range innerLoops(f) {
		if len(lp.entries) < 2 {
			continue
		}
		header, preheader := lp.blocks[0], f.NewBlock()
		for _, param := range header.Params {
			joined := f.NewValue(param.Storage())
			joined.Name = param.Name
			preheader.Params = append(preheader.Params, joined)
		}
		preheader.End = ssa.End{Kind: ssa.Jump, Edges: []*ssa.Block{header}, Args: slices.Clone(preheader.Params)}
		for _, entry := range lp.entries {
			entry.End.Edges = []*ssa.Block{preheader}
		}
	}
}
