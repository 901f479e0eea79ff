package passes

// The pass "ranges" is value range analysis. It drops the overflow checks, 64-bit operations and allocating boxes that
// intervals show to be needless on every VM.
//
// Each Integer has one interval, which holds wherever it is used. Inside a branch, the comparisons that lead there
// narrow it further. A block's parameter starts empty and grows until nothing changes, with widening after two rounds.

import (
	"math"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

// bound is what a branch has shown: low + gap <= high, where the gap is 0 or 1. The bounds of a block form a list.
type bound struct {
	low, high *ssa.Value
	gap       int64
	outer     *bound
}

type ranger struct {
	intervals   []interval // by value
	bounds      []*bound   // by block
	isFor32Bits bool
}

func narrowRanges(f *ssa.Func) {
	const exactRounds = 2
	dominators := f.Dominators()
	r := ranger{intervals: make([]interval, f.ValueLimit()), bounds: findBounds(f, dominators), isFor32Bits: f.IsFor32Bits}
	for i := range r.intervals {
		r.intervals[i] = whole
	}
	for _, b := range dominators.Order {
		for _, param := range b.Params {
			r.intervals[param.ID] = empty
		}
	}
	for round, changed := 0, true; changed; round++ {
		changed = false
		for _, b := range dominators.Order {
			hasGrown := r.flow(b, round >= exactRounds)
			changed = changed || hasGrown
		}
	}
	for _, b := range dominators.Order {
		b.Instrs = slices.DeleteFunc(b.Instrs, func(in *ssa.Instr) bool {
			return in.Op == guards.RequireInline && r.at(in.Args[0], b).within(ssa.Fixnum)
		})
		for _, in := range b.Instrs {
			r.rewrite(in, b)
		}
	}
	if f.IsFor32Bits {
		r.markShort(dominators.Order)
	}
}

func findBounds(f *ssa.Func, dominators *ssa.Dominators) []*bound {
	preds := f.Predecessors()
	bounds := make([]*bound, f.BlockLimit())
	for _, b := range dominators.Order[1:] {
		parent := dominators.Parent[b.ID]
		bounds[b.ID] = bounds[parent.ID]
		if len(preds[b.ID]) == 1 && parent.End.Kind == ssa.Branch {
			bounds[b.ID] = shown(parent.End.Value, parent.End.Edges[0] == b, bounds[b.ID])
		}
	}
	return bounds
}

// shown adds what follows from a condition that holds, or that does not.
func shown(condition *ssa.Value, holds bool, outer *bound) *bound {
	if !condition.IsResultOf(guards.And, guards.IntLt, guards.IntLe) {
		return outer
	}
	op, left, right := condition.Def.Op, condition.Def.Args[0], condition.Def.Args[1]
	switch {
	case op == guards.And && holds:
		return shown(left, true, shown(right, true, outer))
	case op == guards.IntLt && holds:
		return &bound{low: left, high: right, gap: 1, outer: outer}
	case op == guards.IntLe && holds:
		return &bound{low: left, high: right, gap: 0, outer: outer}
	case op == guards.IntLt:
		return &bound{low: right, high: left, gap: 0, outer: outer}
	case op == guards.IntLe:
		return &bound{low: right, high: left, gap: 1, outer: outer}
	}
	return outer
}

func (r *ranger) everywhere(v *ssa.Value) interval {
	switch {
	case v.Is(ssa.Integer):
		return exactly(v.Const.Int)
	case v.Const != nil:
		return exactly(0) // nil, which no arithmetic sees
	}
	return r.intervals[v.ID]
}

// at gives a value's interval inside a block.
func (r *ranger) at(v *ssa.Value, b *ssa.Block) interval {
	const mostBounds = 24 // keeps the pass linear
	a := r.everywhere(v)
	if a == empty {
		return a
	}
	for known, n := r.bounds[b.ID], 0; known != nil && n < mostBounds; known, n = known.outer, n+1 {
		above, below := r.everywhere(known.high), r.everywhere(known.low)
		if known.low == v && above != empty && above.high > math.MinInt64 {
			a.high = max(min(a.high, above.high-known.gap), a.low)
		}
		if known.high == v && below != empty && below.low < math.MaxInt64 {
			a.low = min(max(a.low, below.low+known.gap), a.high)
		}
	}
	return a
}

// flow updates a block's results and its target's parameters.
func (r *ranger) flow(b *ssa.Block, widens bool) (hasGrown bool) {
	for _, in := range b.Instrs {
		if in.Op != nil && in.Op.Result == guards.Int {
			r.intervals[in.Result().ID] = r.result(in, b)
		}
	}
	if b.End.Kind != ssa.Jump {
		return false
	}
	for i, param := range b.End.Edges[0].Params {
		old := r.intervals[param.ID]
		grown := old.union(r.at(b.End.Args[i], b))
		if param.Rep != guards.Int || grown == old {
			continue
		}
		if widens && old != empty {
			grown = widen(old, grown)
		}
		r.intervals[param.ID] = grown
		hasGrown = true
	}
	return hasGrown
}

func (r *ranger) result(in *ssa.Instr, b *ssa.Block) interval {
	if in.Op.Most == guards.AnySize && r.isFor32Bits {
		return upTo(math.MaxInt32)
	}
	if in.Op.Most > 0 {
		return upTo(in.Op.Most)
	}
	takesTwoIntegers := len(in.Args) == 2 && in.Args[0].Rep == guards.Int && in.Args[1].Rep == guards.Int
	if !takesTwoIntegers {
		return whole
	}
	return arithmetic(in.Op, r.at(in.Args[0], b), r.at(in.Args[1], b))
}

// uncheckedOps gives the form of an operation that has no guard.
var uncheckedOps = map[*guards.Op]*guards.Op{
	guards.IntAdd: guards.SmallAdd,
	guards.IntSub: guards.SmallSub,
	guards.IntMul: guards.SmallMul,
	guards.IntShl: guards.SmallShl,
	guards.IntDiv: guards.SmallDiv,
	guards.IntMod: guards.SmallMod,
}

func (r *ranger) rewrite(in *ssa.Instr, b *ssa.Block) {
	switch {
	case in.Op == guards.BoxInt && r.at(in.Args[0], b).within(ssa.Fixnum):
		in.Op, in.Exit, in.Protected = guards.BoxFixnum, nil, false
	case uncheckedOps[in.Op] != nil && r.needsNoCheck(in, b):
		in.Op, in.Exit = uncheckedOps[in.Op], nil
	case shortOps[in.Op] != nil && r.isFor32Bits && r.at(in.Args[0], b).isShort() && r.at(in.Args[1], b).isShort():
		in.Op = shortOps[in.Op]
	}
}

func (r *ranger) needsNoCheck(in *ssa.Instr, b *ssa.Block) bool {
	x, y := r.at(in.Args[0], b), r.at(in.Args[1], b)
	areFixnums := x.within(ssa.Fixnum) && y.within(ssa.Fixnum) && r.intervals[in.Result().ID].within(ssa.Fixnum)
	switch in.Op {
	case guards.IntAdd:
		countsUp := y == exactly(1) && r.isBelowAnother(in.Args[0], b)
		return areFixnums || countsUp
	case guards.IntSub:
		return areFixnums || (x.isNatural() && y.isNatural())
	case guards.IntDiv, guards.IntMod:
		fit32Bits := x.within(1<<32) && y.within(1<<32)
		return fit32Bits && x.isNatural() && y.low > 0
	}
	return areFixnums
}

// isBelowAnother reports whether a branch has shown v to be less than some Integer, so that v + 1 is one too.
func (r *ranger) isBelowAnother(v *ssa.Value, b *ssa.Block) bool {
	for known := r.bounds[b.ID]; known != nil; known = known.outer {
		if known.low == v && known.gap == 1 {
			return true
		}
	}
	return false
}
