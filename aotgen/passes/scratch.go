package passes

// The pass "scratch" finds the Strings that are built, looked at and dropped, and lets each round of a loop refill the
// last round's. It is a small escape analysis: a String escapes if a jump, a return or a call gets it, or an operation
// that may keep it. An exit may take one, since native code then starts afresh.

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

func reuseScratch(f *ssa.Func) {
	if !slices.ContainsFunc(f.Blocks, (*ssa.Block).IsLoopHeader) {
		return
	}
	escapes := valueSet{}
	escape := func(values []*ssa.Value) {
		for _, v := range values {
			escapes[v] = true
		}
	}
	for _, b := range f.Blocks {
		escape(b.End.Args)
	}
	for in := range f.Instrs() {
		if !in.Has(guards.Peeks) {
			escape(in.Args)
		}
	}
	for in := range f.Instrs() {
		if in.Op == guards.NewString && !in.Protected && !escapes[in.Result()] {
			in.Op = guards.ReuseString
		}
	}
}
