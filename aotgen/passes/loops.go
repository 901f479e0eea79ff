package passes

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

// loop is an innermost natural loop: it has no other in it, and no way in but its header.
type loop struct {
	blocks  []*ssa.Block // the header first
	entries []*ssa.Block // outside, and jumping to the header
}

func innerLoops(f *ssa.Func) (loops []loop) {
	dominators, preds := f.Dominators(), f.Predecessors()
	for _, header := range dominators.Order {
		if !header.IsLoopHeader() {
			continue
		}
		var entries, latches []*ssa.Block
		for _, b := range preds[header.ID] {
			if dominators.Dominates(header, b) {
				latches = append(latches, b)
			} else {
				entries = append(entries, b)
			}
		}
		blocks := loopBlocks(header, latches, preds)
		isInnermost := !slices.ContainsFunc(blocks[1:], (*ssa.Block).IsLoopHeader)
		if len(latches) > 0 && isInnermost {
			loops = append(loops, loop{blocks: blocks, entries: entries})
		}
	}
	return loops
}

// loopBlocks lists the header, and the blocks that reach a jump back to it without going through it.
func loopBlocks(header *ssa.Block, latches []*ssa.Block, preds [][]*ssa.Block) []*ssa.Block {
	blocks := []*ssa.Block{header}
	isListed := map[*ssa.Block]bool{header: true}
	for work := slices.Clone(latches); len(work) > 0; work = work[1:] {
		if b := work[0]; !isListed[b] {
			isListed[b] = true
			blocks = append(blocks, b)
			work = append(work, preds[b.ID]...)
		}
	}
	return blocks
}

func (lp loop) has(matches func(*ssa.Instr) bool) bool {
	return slices.ContainsFunc(lp.blocks, func(b *ssa.Block) bool { return slices.ContainsFunc(b.Instrs, matches) })
}

// markHot marks the blocks of each short inner loop without a call. Compact code keeps their cheap operations in line.
func markHot(f *ssa.Func) {
	const longest = 80
	for _, lp := range innerLoops(f) {
		size := 0
		for _, b := range lp.blocks {
			size += len(b.Instrs)
		}
		hasCall := lp.has(func(in *ssa.Instr) bool { return in.Callee != nil || in.Op == guards.Invoke })
		for _, b := range lp.blocks {
			b.IsHot = size <= longest && !hasCall
		}
	}
}
