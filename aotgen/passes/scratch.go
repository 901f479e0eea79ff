package passes

import (
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

// reuseScratch finds the Strings that are built, looked at and dropped, and lets each round of a loop use the last one's.
// An exit may take one, since native code then starts afresh.
func reuseScratch(f *ssa.Func) {
	isKept, hasLoop := map[*ssa.Value]bool{}, false
	keep := func(values []*ssa.Value) {
		for _, v := range values {
			isKept[v] = true
		}
	}
	for _, b := range f.Blocks {
		keep(b.End.Args)
		for _, in := range b.Instrs {
			if in.Op == nil || !in.Op.Has(guards.Peeks) {
				keep(in.Args)
			}
		}
		hasLoop = hasLoop || b.IsLoopHeader()
	}
	instrsOf(f, func(in *ssa.Instr) {
		if hasLoop && in.Op == guards.NewString && !in.Protected && !isKept[in.Result()] {
			in.Op = guards.ReuseString
		}
	})
}
