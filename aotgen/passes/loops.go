package passes

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

// loop is a loop with no other in it, and no way in but its header.
type loop struct {
	blocks  []*ssa.Block // the header first
	entries []*ssa.Block // outside, and jumping to the header
}

func innerLoops(f *ssa.Func) (loops []loop) {
	d, preds := f.Dominators(), f.Predecessors()
	for _, header := range d.Order {
		if !header.IsLoopHeader() {
			continue
		}
		lp := loop{blocks: []*ssa.Block{header}}
		var work []*ssa.Block
		for _, b := range preds[header.ID] {
			if d.Dominates(header, b) {
				work = append(work, b)
			} else {
				lp.entries = append(lp.entries, b)
			}
		}
		isClosed, seen := len(work) > 0, map[*ssa.Block]bool{header: true}
		for ; len(work) > 0; work = work[1:] {
			if b := work[0]; !seen[b] {
				seen[b], lp.blocks, work = true, append(lp.blocks, b), append(work, preds[b.ID]...)
			}
		}
		if isClosed && !slices.ContainsFunc(lp.blocks[1:], (*ssa.Block).IsLoopHeader) {
			loops = append(loops, lp)
		}
	}
	return loops
}

func (lp loop) has(matches func(*ssa.Instr) bool) bool {
	return slices.ContainsFunc(lp.blocks, func(b *ssa.Block) bool { return slices.ContainsFunc(b.Instrs, matches) })
}

// joinEntries gives each inner loop one block in front. What only differs between the ways in is then the same on every round.
func joinEntries(f *ssa.Func) {
	for _, lp := range innerLoops(f) {
		if len(lp.entries) < 2 {
			continue
		}
		header, front := lp.blocks[0], f.NewBlock()
		for _, param := range header.Params {
			joined := f.NewValue(param.Storage())
			joined.Name, front.Params = param.Name, append(front.Params, joined)
		}
		front.End = ssa.End{Kind: ssa.Jump, Edges: []*ssa.Block{header}, Args: slices.Clone(front.Params)}
		for _, entry := range lp.entries {
			entry.End.Edges = []*ssa.Block{front}
		}
	}
}

// hoistReads finds a String's bytes and an Array's size before a loop that changes neither. The C compiler cannot,
// where a poll may call a function. Both only read the object's own slot, which is safe before any test of its class.
func hoistReads(f *ssa.Func) {
	for _, lp := range innerLoops(f) {
		if len(lp.entries) != 1 || lp.has(changesObjects) {
			continue
		}
		isInside := valueSet{}
		for _, b := range lp.blocks {
			definitions(b, func(v *ssa.Value) { isInside[v] = true })
		}
		front := lp.entries[0]
		for _, b := range lp.blocks {
			b.Instrs = slices.DeleteFunc(b.Instrs, func(in *ssa.Instr) bool {
				if in.Op != guards.TextOfString && in.Op != guards.ArraySize || !in.Args[0].IsObject || isInside[in.Args[0]] {
					return false
				}
				if front.Instrs = append(front.Instrs, in); in.Op == guards.TextOfString {
					in.Op = guards.TextForLoop
				}
				return true
			})
		}
	}
}

// markHot marks the blocks of each short inner loop without a call.
func markHot(f *ssa.Func) {
	const longest = 80
	for _, lp := range innerLoops(f) {
		size := 0
		for _, b := range lp.blocks {
			size += len(b.Instrs)
		}
		isHot := size <= longest && !lp.has(func(in *ssa.Instr) bool { return in.Callee != nil })
		for _, b := range lp.blocks {
			b.IsHot = isHot
		}
	}
}
