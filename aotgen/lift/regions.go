package lift

// A scope, which is a top level or a class body, runs once and defines what its later lines use. So it is not compiled
// whole. Each of its outermost loops, and each call outside those that is given a block, is a region with a function and
// facts of its own.

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// region is the instructions from first up to end. It is empty for a whole body.
type region struct{ first, end int }

func (r region) isWhole() bool { return r.end == 0 }

func regionsOf(body *rite.Irep) (regions []region) {
	for i := 0; i < len(body.Insns); i++ {
		last, isHeader := body.LoopEnds()[i]
		switch {
		case isHeader:
			regions = append(regions, region{i, last + 1})
			i = last
		case body.Insns[i].Op == rite.Block && body.Insns[i+1].PassesBlock():
			regions = append(regions, region{i, i + 2})
		}
	}
	return regions
}

// startRegion starts the path into a region. A call has a hook before its block is made. A loop is entered by its own
// hooks, so this path only tells it what to expect.
func (l *lifter) startRegion(act *activation) {
	first := l.unit.region.first
	l.switchTo(l.newState(l.Func.NewBlock()))
	l.push(act, nil)
	var hooks []ssa.Hook
	if hook := l.hookBefore(first); hook != nil {
		hooks = []ssa.Hook{*hook}
	}
	key := place{"region", first}
	if !l.hasDecided(doNotResume.at(key)) {
		l.resumeAt(key, hooks, first, func(r int) types.Claim { return l.claimBefore(first, r) })
	}
}

// hookBefore gives the hook by which the region is entered, if that stands before this instruction of its frame.
func (l *lifter) hookBefore(index int) *ssa.Hook {
	body := l.unit.body
	_, isLoop := body.LoopEnds()[index]
	if l.unit.region.isWhole() || index != l.unit.region.first || isLoop {
		return nil
	}
	return &ssa.Hook{Body: body, Insn: &body.Insns[index], IsBefore: true}
}

var kindsMadeBy = map[rite.Op]types.Kind{
	rite.LoadInt: types.Integer, rite.LoadSym: types.Symbol, rite.String: types.String, rite.StrCat: types.String,
	rite.Array: types.Array, rite.Array2: types.Array, rite.AryPush: types.Array, rite.AryCat: types.Array,
	rite.Hash: types.Hash, rite.RangeInc: types.Range, rite.RangeExc: types.Range,
}

// claimBefore guesses what a temporary holds at an instruction, from the one that last wrote it.
func (l *lifter) claimBefore(index, register int) types.Claim {
	body := l.unit.body
	if register < body.NLocals {
		return l.oracle.Local(body, register)
	}
	for i, in := range slices.Backward(body.Insns[:index]) {
		switch {
		case !body.Assigns(register, i, i+1):
		case in.Op == rite.Move:
			return l.claimBefore(i, in.B)
		case kindsMadeBy[in.Op] != 0:
			return types.Claim{Kinds: kindsMadeBy[in.Op]}
		default:
			return l.oracle.Result(body, in.PC)
		}
	}
	return types.Claim{}
}

// hasLeftRegion reports whether the path has come to code that belongs to the VM.
func (l *lifter) hasLeftRegion() bool {
	r, f := l.unit.region, l.frame()
	return f.depth == 0 && !r.isWhole() && (f.index < r.first || f.index >= r.end)
}

func (l *lifter) leaveRegion() {
	l.root().noteLeft()
	l.giveClosuresToVM()
	exit := l.snapshot()
	exit.Planned = true
	l.leaveBy(exit, report.Returns, "")
}
