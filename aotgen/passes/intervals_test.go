package passes

import (
	"math"
	"math/big"
	"testing"

	"github.com/mrbaot/mrbaot/guards"
)

// exactResult is Ruby's, or nil where there is none or it is too large to work out.
func exactResult(op *guards.Op, x, y int64) *big.Int {
	a, b := big.NewInt(x), big.NewInt(y)
	isShort := -100 < y && y < 100
	switch {
	case op == guards.IntAdd:
		return a.Add(a, b)
	case op == guards.IntSub:
		return a.Sub(a, b)
	case op == guards.IntMul:
		return a.Mul(a, b)
	case op == guards.IntAnd:
		return a.And(a, b)
	case op == guards.IntOr:
		return a.Or(a, b)
	case op == guards.IntXor:
		return a.Xor(a, b)
	case op == guards.IntDiv && y > 0:
		return a.Div(a, b)
	case op == guards.IntMod && y > 0:
		return a.Mod(a, b)
	case op == guards.IntShl && isShort && y >= 0:
		return a.Lsh(a, uint(y))
	case op == guards.IntShr && isShort && y >= 0:
		return a.Rsh(a, uint(y))
	}
	return nil
}

func TestIntervalsHoldEveryResult(t *testing.T) {
	edges := []int64{math.MinInt64, -1<<31 - 1, -1 << 31, -3, -1, 0, 1, 5, 31, 63, 1<<31 - 1, 1 << 32, math.MaxInt64}
	type sample struct {
		interval
		members []int64
	}
	var samples []sample
	for i := range edges {
		for j := i; j < len(edges); j++ {
			samples = append(samples, sample{interval{edges[i], edges[j]}, []int64{edges[i], edges[(i+j)/2], edges[j]}})
		}
	}
	for _, op := range []*guards.Op{
		guards.IntAdd, guards.IntSub, guards.IntMul, guards.IntDiv, guards.IntMod,
		guards.IntAnd, guards.IntOr, guards.IntXor, guards.IntShl, guards.IntShr,
	} {
		for _, left := range samples {
			for _, right := range samples {
				got := arithmetic(op, left.interval, right.interval)
				for _, x := range left.members {
					for _, y := range right.members {
						exact := exactResult(op, x, y)
						if exact != nil && exact.IsInt64() && (exact.Int64() < got.low || exact.Int64() > got.high) {
							t.Fatalf("%s of %v and %v is %v, but %d and %d give %v", op.Name, left.interval, right.interval, got, x, y, exact)
						}
					}
				}
			}
		}
	}
}
