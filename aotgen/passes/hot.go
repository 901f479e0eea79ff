package passes

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
)

// markHot marks the blocks of each short loop that has no call and no other loop in it.
func markHot(f *ssa.Func) {
	const longest = 80
	d, preds := f.Dominators(), f.Predecessors()
	latches := func(header *ssa.Block) []*ssa.Block {
		return slices.DeleteFunc(slices.Clone(preds[header.ID]), func(b *ssa.Block) bool { return !d.Dominates(header, b) })
	}
	for _, header := range d.Order {
		work := latches(header)
		if len(work) == 0 {
			continue
		}
		loop, size, isLeaf := []*ssa.Block{header}, 0, true
		for ; len(work) > 0 && len(loop) < longest; work = work[1:] {
			if b := work[0]; !slices.Contains(loop, b) {
				loop, work, isLeaf = append(loop, b), append(work, preds[b.ID]...), isLeaf && len(latches(b)) == 0
			}
		}
		for _, b := range loop {
			size += len(b.Instrs)
			isLeaf = isLeaf && !slices.ContainsFunc(b.Instrs, func(in *ssa.Instr) bool { return in.Callee != nil })
		}
		for _, b := range loop {
			b.IsHot = b.IsHot || isLeaf && len(work) == 0 && size <= longest
		}
	}
}
