package passes

// The last step of "ranges" on a 32-bit machine, where an Integer of 64 bits takes two registers and two instructions.
// One whose interval fits 32 bits is kept in one. No guard is added, so a counter or a clock that passes 2^31 stays native.

import (
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// shortOps gives the form of an operation whose operands fit 32 bits.
var shortOps = map[*guards.Op]*guards.Op{
	guards.IntAdd: guards.ShortAdd,
	guards.IntSub: guards.ShortSub,
	guards.IntMul: guards.ShortMul,
}

// neverGivesNil holds operations whose Int is always an Integer. Intervals say nothing of nil, whose code takes 64 bits.
var neverGivesNil = func() map[*guards.Op]bool {
	ops := map[*guards.Op]bool{
		guards.ArraySize: true, guards.CharOrd: true,
		guards.IntAnd: true, guards.IntOr: true, guards.IntXor: true, guards.IntShr: true,
	}
	for _, forms := range []map[*guards.Op]*guards.Op{uncheckedOps, shortOps} {
		for checked, other := range forms {
			ops[checked], ops[other] = true, true
		}
	}
	for _, row := range guards.Primitives {
		if row.Op != nil && row.Op.Most > 0 && row.Result == types.Integer {
			ops[row.Op] = true
		}
	}
	return ops
}()

func (r *ranger) markShort(blocks []*ssa.Block) {
	isNumber := neverNil(blocks)
	for _, b := range blocks {
		for v := range b.Definitions() {
			isSetByGuard := v.Def != nil && v.Def.Op != nil && v.Def.Op.Code == "" // through a pointer to 64 bits
			v.IsShort = isNumber[v] && !isSetByGuard && r.intervals[v.ID].isShort()
		}
	}
}

// neverNil finds the Ints that are always Integers. A block's parameter is one until a jump may give it anything else.
func neverNil(blocks []*ssa.Block) valueSet {
	isNumber := valueSet{}
	for _, b := range blocks {
		for v := range b.Definitions() {
			isNumber[v] = v.Rep == guards.Int && (v.Def == nil || neverGivesNil[v.Def.Op])
		}
	}
	for changed := true; changed; {
		changed = false
		for _, b := range blocks {
			if b.End.Kind != ssa.Jump {
				continue
			}
			for i, param := range b.End.Edges[0].Params {
				if arg := b.End.Args[i]; isNumber[param] && !isNumber[arg] && !arg.Is(ssa.Integer) {
					isNumber[param], changed = false, true
				}
			}
		}
	}
	return isNumber
}
