package passes

import (
	"maps"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
)

type valueSet map[*ssa.Value]bool

// liveness follows the values that a function has chosen to track.
type liveness struct {
	f       *ssa.Func
	tracked func(*ssa.Value) *ssa.Value // what must stay for a value to be good, or nil
	atStart []valueSet                  // of each block, without its parameters
}

// liveAcross finds the tracked values that an instruction of some kind needs, or that outlive one.
func liveAcross(f *ssa.Func, tracked func(*ssa.Value) *ssa.Value, matters func(*ssa.Instr) bool) (valueSet, *liveness) {
	l, found := &liveness{f, tracked, make([]valueSet, f.BlockLimit())}, valueSet{}
	for changed := true; changed; {
		changed = false
		for _, b := range slices.Backward(f.Blocks) {
			live := l.backward(b, func(*ssa.Value, valueSet) {}, func(in *ssa.Instr, live valueSet) {
				if matters(in) {
					maps.Copy(found, live)
				}
			})
			changed = changed || len(live) != len(l.atStart[b.ID])
			l.atStart[b.ID] = live
		}
	}
	return found, l
}

// backward walks a block from its end. At each definition and each instruction it gives what is live then.
func (l *liveness) backward(b *ssa.Block, defined func(*ssa.Value, valueSet), running func(*ssa.Instr, valueSet)) valueSet {
	live := valueSet{}
	use := func(v **ssa.Value) {
		if held := l.tracked(*v); held != nil {
			live[held] = true
		}
	}
	define := func(values []*ssa.Value) {
		for _, v := range values {
			live[v] = true // one that nothing reads is still written
		}
		for _, v := range values {
			defined(v, live)
		}
		for _, v := range values {
			delete(live, v)
		}
	}
	for _, next := range b.End.Edges {
		maps.Copy(live, l.atStart[next.ID])
	}
	b.End.Operands(use)
	for _, in := range slices.Backward(b.Instrs) {
		define(in.Results)
		// An exit that is taken before the operation need not survive it.
		for i := range in.Args {
			use(&in.Args[i])
		}
		if in.Unwind.Operands(use); in.Protected {
			in.Exit.Operands(use)
		}
		running(in, live)
		in.Exit.Operands(use)
	}
	define(b.Params)
	return live
}
