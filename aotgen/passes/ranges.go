package passes

import (
	"math"
	"math/bits"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

// interval holds an Integer. The nil of an optional one is left out: no arithmetic sees it.
type interval struct{ low, high int64 }

var (
	whole = interval{math.MinInt64, math.MaxInt64}
	empty = interval{1, 0}
)

// within reports whether the interval lies in -limit...limit.
func (a interval) within(limit int64) bool { return a.low >= -limit && a.high < limit }

func (a interval) union(b interval) interval {
	switch {
	case a == empty:
		return b
	case b == empty:
		return a
	}
	return interval{min(a.low, b.low), max(a.high, b.high)}
}

// bound is what a branch has shown: low <= high, or low < high.
type bound struct {
	low, high *ssa.Value
	gap       int64
	outer     *bound
}

type ranger struct {
	of     []interval // by value
	bounds []*bound   // by block
}

// narrowRanges drops the overflow checks and 64-bit operations that intervals show to be needless on every VM.
func narrowRanges(f *ssa.Func) {
	d, preds := f.Dominators(), f.Predecessors()
	r := ranger{make([]interval, f.ValueLimit()), make([]*bound, f.BlockLimit())}
	for i := range r.of {
		r.of[i] = whole
	}
	for _, b := range d.Order {
		for _, param := range b.Params {
			r.of[param.ID] = empty
		}
		if parent := d.Parent[b.ID]; b != parent {
			r.bounds[b.ID] = r.bounds[parent.ID]
			if len(preds[b.ID]) == 1 && parent.End.Kind == ssa.Branch {
				r.bounds[b.ID] = shown(parent.End.Value, parent.End.Edges[0] == b, r.bounds[b.ID])
			}
		}
	}
	for round, changed := 0, true; changed; round++ {
		changed = false
		for _, b := range d.Order {
			changed = r.flow(b, round >= 2) || changed
		}
	}
	for _, b := range d.Order {
		for _, in := range b.Instrs {
			r.rewrite(in, b)
		}
	}
}

func shown(condition *ssa.Value, holds bool, outer *bound) *bound {
	in := condition.Def
	switch {
	case in == nil:
	case in.Op == guards.And && holds:
		return shown(in.Args[0], true, shown(in.Args[1], true, outer))
	case in.Op == guards.IntLt && holds:
		return &bound{in.Args[0], in.Args[1], 1, outer}
	case in.Op == guards.IntLe && holds:
		return &bound{in.Args[0], in.Args[1], 0, outer}
	case in.Op == guards.IntLt:
		return &bound{in.Args[1], in.Args[0], 0, outer}
	case in.Op == guards.IntLe:
		return &bound{in.Args[1], in.Args[0], 1, outer}
	}
	return outer
}

func (r *ranger) everywhere(v *ssa.Value) interval {
	switch {
	case v.Is(ssa.Integer):
		return interval{v.Const.Int, v.Const.Int}
	case v.Const != nil:
		return interval{0, 0}
	}
	return r.of[v.ID]
}

func (r *ranger) at(v *ssa.Value, b *ssa.Block) interval {
	const mostBounds = 24
	a := r.everywhere(v)
	for known, n := r.bounds[b.ID], 0; known != nil && a != empty && n < mostBounds; known, n = known.outer, n+1 {
		if other := r.everywhere(known.high); known.low == v && other != empty && other.high > math.MinInt64 {
			a.high = max(min(a.high, other.high-known.gap), a.low)
		}
		if other := r.everywhere(known.low); known.high == v && other != empty && other.low < math.MaxInt64 {
			a.low = min(max(a.low, other.low+known.gap), a.high)
		}
	}
	return a
}

// flow updates a block's results and its target's parameters. Late growth of a parameter goes straight to the next limit.
func (r *ranger) flow(b *ssa.Block, widens bool) (changed bool) {
	for _, in := range b.Instrs {
		if in.Op != nil && in.Op.Result == guards.Int {
			r.of[in.Result().ID] = r.result(in, b)
		}
	}
	if b.End.Kind != ssa.Jump {
		return false
	}
	for i, param := range b.End.Edges[0].Params {
		old := r.of[param.ID]
		grown := old.union(r.at(b.End.Args[i], b))
		if param.Rep != guards.Int || grown == old {
			continue
		}
		if widens && old != empty {
			grown = widen(old, grown)
		}
		r.of[param.ID], changed = grown, true
	}
	return changed
}

func widen(old, grown interval) interval {
	next := func(n int64) int64 {
		for _, limit := range []int64{1<<8 - 1, 1<<16 - 1, 1<<24 - 1, 1<<32 - 1} {
			if n <= limit {
				return limit
			}
		}
		return math.MaxInt64
	}
	if grown.high > old.high {
		grown.high = next(grown.high)
	}
	if grown.low < old.low && grown.low < 0 {
		grown.low = -next(-(grown.low + 1)) - 1
	} else if grown.low < old.low {
		grown.low = 0
	}
	return grown
}

func (r *ranger) result(in *ssa.Instr, b *ssa.Block) interval {
	if in.Op.Most > 0 {
		return interval{0, in.Op.Most}
	}
	if len(in.Args) != 2 || in.Args[0].Rep != guards.Int || in.Args[1].Rep != guards.Int {
		return whole
	}
	x, y := r.at(in.Args[0], b), r.at(in.Args[1], b)
	const half = 1 << 31
	switch op := in.Op; {
	case x == empty || y == empty:
		return empty
	case op == guards.IntAdd:
		return interval{saturated(x.low, y.low), saturated(x.high, y.high)}
	case op == guards.IntSub && y.low > math.MinInt64:
		return interval{saturated(x.low, -y.high), saturated(x.high, -y.low)}
	case op == guards.IntMul && x.within(half) && y.within(half):
		return interval{min(x.low*y.low, x.low*y.high, x.high*y.low, x.high*y.high), max(x.low*y.low, x.low*y.high, x.high*y.low, x.high*y.high)}
	case op == guards.IntAnd && x.low >= 0 && y.low >= 0:
		return interval{0, min(x.high, y.high)}
	case op == guards.IntAnd && y.low >= 0:
		return interval{0, y.high}
	case op == guards.IntAnd && x.low >= 0, (op == guards.IntShr || op == guards.IntDiv) && x.low >= 0 && y.low >= 0:
		if op == guards.IntShr && y.low < 63 {
			x.high >>= y.low
		}
		return interval{0, x.high}
	case (op == guards.IntOr || op == guards.IntXor) && x.low >= 0 && y.low >= 0:
		return interval{0, int64(uint64(1)<<bits.Len64(uint64(x.high|y.high)) - 1)}
	case op == guards.IntShl && x.within(half) && y.low >= 0 && y.high < 32:
		return interval{min(x.low<<y.high, x.low), max(x.high<<y.high, x.high)}
	case op == guards.IntMod && y.low > 0:
		return interval{0, y.high - 1}
	case op == guards.IntMul && x.low >= 0 && y.low >= 0:
		return interval{0, math.MaxInt64}
	}
	return whole
}

func saturated(a, b int64) int64 {
	switch sum := a + b; {
	case a > 0 && b > 0 && sum < 0:
		return math.MaxInt64
	case a < 0 && b < 0 && sum >= 0:
		return math.MinInt64
	default:
		return sum
	}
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

var smallOps = map[*guards.Op]*guards.Op{
	guards.IntAdd: guards.SmallAdd, guards.IntSub: guards.SmallSub, guards.IntMul: guards.SmallMul, guards.IntShl: guards.SmallShl,
	guards.IntDiv: guards.SmallDiv, guards.IntMod: guards.SmallMod,
}

func (r *ranger) rewrite(in *ssa.Instr, b *ssa.Block) {
	if in.Op == guards.BoxInt && r.at(in.Args[0], b).within(ssa.Fixnum) {
		in.Op, in.Exit, in.Protected = guards.BoxFixnum, nil, false
	}
	small := smallOps[in.Op]
	if small == nil {
		return
	}
	x, y := r.at(in.Args[0], b), r.at(in.Args[1], b)
	isSafe := x.within(ssa.Fixnum) && y.within(ssa.Fixnum) && r.of[in.Result().ID].within(ssa.Fixnum)
	switch in.Op {
	case guards.IntAdd:
		isSafe = isSafe || y == interval{1, 1} && r.isBelowAnother(in.Args[0], b)
	case guards.IntSub:
		isSafe = isSafe || x.low >= 0 && y.low >= 0
	case guards.IntDiv, guards.IntMod:
		isSafe = x.low >= 0 && y.low > 0 && x.within(1<<32) && y.within(1<<32)
	}
	if isSafe {
		in.Op, in.Exit = small, nil
	}
}
