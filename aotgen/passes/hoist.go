package passes

// The pass "hoist" is loop-invariant code motion, for a String's bytes and an Array's size. It finds them once, before
// a loop that changes no object. The C compiler cannot, where the loop's poll may call a function.
// Both only read the object's own slot, which is safe before any test of its class.

import (
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

// hoistedAs gives the operation that does the work in front of the loop.
var hoistedAs = map[*guards.Op]*guards.Op{guards.TextOfString: guards.TextForLoop, guards.ArraySize: guards.ArraySize}

func hoistReads(f *ssa.Func) {
	for _, lp := range innerLoops(f) {
		if len(lp.entries) == 1 && !lp.has(changesObjects) {
			hoistFrom(lp, lp.entries[0])
		}
	}
}

func hoistFrom(lp loop, preheader *ssa.Block) {
	isInside := valueSet{}
	for _, b := range lp.blocks {
		for v := range b.Definitions() {
			isInside[v] = true
		}
	}
	for _, b := range lp.blocks {
		kept := b.Instrs[:0]
		for _, in := range b.Instrs {
			isInvariant := hoistedAs[in.Op] != nil && in.Args[0].IsObject && !isInside[in.Args[0]]
			if isInvariant {
				in.Op = hoistedAs[in.Op]
				preheader.Instrs = append(preheader.Instrs, in)
			} else {
				kept = append(kept, in)
			}
		}
		b.Instrs = kept
	}
}
