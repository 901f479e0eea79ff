package passes

import (
	"math"
	"math/bits"

	"github.com/mrbaot/mrbaot/guards"
)

// interval holds an Integer, with both ends included. The nil of an optional one is left out: no arithmetic sees it.
type interval struct{ low, high int64 }

var (
	whole = interval{math.MinInt64, math.MaxInt64}
	empty = interval{1, 0}
)

func exactly(n int64) interval { return interval{n, n} }

func upTo(high int64) interval { return interval{0, high} }

// within reports whether the interval lies in -limit...limit.
func (a interval) within(limit int64) bool { return a.low >= -limit && a.high < limit }

func (a interval) isShort() bool { return a != empty && a.within(1<<31) }

func (a interval) isNatural() bool { return a.low >= 0 }

func (a interval) union(b interval) interval {
	switch {
	case a == empty:
		return b
	case b == empty:
		return a
	}
	return interval{min(a.low, b.low), max(a.high, b.high)}
}

// widen takes each end that has moved straight to the next of a few limits, so that a loop settles.
func widen(old, grown interval) interval {
	nextLimit := func(n int64) int64 {
		for _, limit := range []int64{1<<8 - 1, 1<<16 - 1, 1<<24 - 1, 1<<31 - 1, 1<<32 - 1} {
			if n <= limit {
				return limit
			}
		}
		return math.MaxInt64
	}
	if grown.high > old.high {
		grown.high = nextLimit(grown.high)
	}
	switch {
	case grown.low >= old.low:
	case grown.low >= 0:
		grown.low = 0
	default:
		grown.low = ^nextLimit(^grown.low)
	}
	return grown
}

// arithmetic gives an interval that holds the operation's result whenever its guard passes.
func arithmetic(op *guards.Op, x, y interval) interval {
	const half = 1 << 31 // a product of two numbers within it fits
	if x == empty || y == empty {
		return empty
	}
	areNatural := x.isNatural() && y.isNatural()
	switch op {
	case guards.IntAdd:
		return interval{saturatedSum(x.low, y.low), saturatedSum(x.high, y.high)}
	case guards.IntSub:
		if y.low > math.MinInt64 {
			return interval{saturatedSum(x.low, -y.high), saturatedSum(x.high, -y.low)}
		}
	case guards.IntMul:
		if x.within(half) && y.within(half) {
			a, b, c, d := x.low*y.low, x.low*y.high, x.high*y.low, x.high*y.high
			return interval{min(a, b, c, d), max(a, b, c, d)}
		}
		if areNatural {
			return upTo(math.MaxInt64)
		}
	case guards.IntDiv:
		if areNatural {
			return upTo(x.high)
		}
	case guards.IntMod:
		if y.low > 0 {
			return upTo(y.high - 1)
		}
	case guards.IntAnd:
		return masked(x, y)
	case guards.IntOr, guards.IntXor:
		if areNatural {
			width := bits.Len64(uint64(x.high | y.high))
			return upTo(int64(uint64(1)<<width - 1))
		}
	case guards.IntShl:
		if x.within(half) && y.isNatural() && y.high < 32 {
			return interval{min(x.low<<y.high, x.low), max(x.high<<y.high, x.high)}
		}
	case guards.IntShr:
		if areNatural && y.low < 63 {
			return upTo(x.high >> y.low)
		}
		if areNatural {
			return upTo(x.high)
		}
	}
	return whole
}

func masked(x, y interval) interval {
	switch {
	case x.isNatural() && y.isNatural():
		return upTo(min(x.high, y.high))
	case x.isNatural():
		return upTo(x.high)
	case y.isNatural():
		return upTo(y.high)
	}
	return whole
}

func saturatedSum(a, b int64) int64 {
	sum := a + b
	switch {
	case a > 0 && b > 0 && sum < 0:
		return math.MaxInt64
	case a < 0 && b < 0 && sum >= 0:
		return math.MinInt64
	}
	return sum
}
