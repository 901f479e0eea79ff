package passes

import (
	"maps"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
)

type valueSet map[*ssa.Value]bool

// liveness is the usual backward analysis, for some of a function's values.
type liveness struct {
	tracked func(*ssa.Value) *ssa.Value // what a use of the value keeps live, or nil
	atStart []valueSet                  // by block, without its parameters
}

func findLiveness(f *ssa.Func, tracked func(*ssa.Value) *ssa.Value) *liveness {
	l := &liveness{tracked: tracked, atStart: make([]valueSet, f.BlockLimit())}
	for changed := true; changed; {
		changed = false
		for _, b := range slices.Backward(f.Blocks) {
			live := l.walk(b, liveVisitor{})
			changed = changed || len(live) != len(l.atStart[b.ID]) // the sets only grow
			l.atStart[b.ID] = live
		}
	}
	return l
}

// during gives the values that a matching instruction needs, or that outlive one.
func (l *liveness) during(f *ssa.Func, matches func(*ssa.Instr) bool) valueSet {
	found := valueSet{}
	for _, b := range f.Blocks {
		l.walk(b, liveVisitor{running: func(in *ssa.Instr, live valueSet) {
			if matches(in) {
				maps.Copy(found, live)
			}
		}})
	}
	return found
}

// liveVisitor is told what is live at each point of a block. It must not keep the set. Any function may be nil.
type liveVisitor struct {
	defined func(v *ssa.Value, live valueSet)  // as v is written
	before  func(in *ssa.Instr, live valueSet) // its guard
	running func(in *ssa.Instr, live valueSet) // after its guard, and before its results are written
}

// walk goes through a block from its end, and gives what is live at its start.
func (l *liveness) walk(b *ssa.Block, visitor liveVisitor) valueSet {
	live := l.atEnd(b)
	use := l.adder(live)
	define := func(values []*ssa.Value) {
		if visitor.defined != nil {
			for _, v := range values {
				live[v] = true // one that nothing reads is still written
			}
			for _, v := range values {
				visitor.defined(v, live)
			}
		}
		for _, v := range values {
			delete(live, v)
		}
	}
	for _, in := range slices.Backward(b.Instrs) {
		define(in.Results)
		for i := range in.Args {
			if !in.HandsOver(i) {
				use(&in.Args[i])
			}
		}
		in.Unwind.Operands(use)
		// An exit is taken before the operation, so its values need not survive that, unless it is protected.
		if in.Protected {
			in.Exit.Operands(use)
		}
		if visitor.running != nil {
			visitor.running(in, live)
		}
		in.Operands(use)
		if visitor.before != nil {
			visitor.before(in, live)
		}
	}
	define(b.Params)
	return live
}

// atEnd gives what is live before a block's terminator.
func (l *liveness) atEnd(b *ssa.Block) valueSet {
	live := valueSet{}
	for _, next := range b.End.Edges {
		maps.Copy(live, l.atStart[next.ID])
	}
	b.End.Operands(l.adder(live))
	return live
}

// adder gives a visitor of uses, which adds what they keep live.
func (l *liveness) adder(live valueSet) func(**ssa.Value) {
	return func(v **ssa.Value) {
		if held := l.tracked(*v); held != nil {
			live[held] = true
		}
	}
}
