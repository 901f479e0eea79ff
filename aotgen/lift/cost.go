package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
)

// Costs in machine instructions, against a call that stays in the VM.
const (
	entryCost  = 90
	exitCost   = 1500
	resumeCost = 900
	leastGain  = 40
	// Where flash is scarce, an entry without a loop must also pay for its code, tables and proc.
	leastGainOnBoard = 1200
	// lookupCost is what a send adds on a VM without a method cache.
	lookupCost = 600
)

// dropLosses stops native code where it is expected to lose, and says whether that changed anything.
func (s *Session) dropLosses(entries [][]*unit) (changed bool) {
	values := s.estimate()
	for _, u := range s.units {
		// A callee that never returns natively is no use even in the widened variant.
		if !u.shunned && (u.returns == nil && u.callOuts > 0 || !s.Widened && u.gain < 0 && u.callOuts > 0) {
			u.shunned = true
			for _, user := range u.users {
				user.isDirty, changed = true, true
			}
		}
		for _, way := range u.waysBack {
			if !s.Widened && values[u][way.block.ID] < resumeCost {
				u.memory.noResume[way.key], u.isDirty, changed = true, true, true
			}
		}
	}
	if changed || s.Widened {
		return changed
	}
	for _, units := range entries {
		for _, u := range units {
			if gain := entryGain(units); u.resumable && (gain < leastGain || s.VM.Bits32 && gain < leastGainOnBoard && !slices.ContainsFunc(u.fn.Blocks, (*ssa.Block).IsLoopHeader)) {
				u.resumable = false
				u.isDirty = len(u.waysBack) > 0 && len(u.users) > 0
				changed = changed || u.isDirty
			}
		}
	}
	return changed
}

func entryGain(units []*unit) float64 {
	return slices.MaxFunc(units, func(a, b *unit) int { return int(a.gain - b.gain) }).gain - entryCost
}

// estimate gives, for each block of each unit, what running on from it is expected to save.
func (s *Session) estimate() map[*unit][]float64 {
	const rounds = 3 // for callees that come later, and for recursion
	values := map[*unit][]float64{}
	for _, u := range s.units {
		u.gain = 0
	}
	for round := range rounds {
		for _, u := range slices.Backward(s.units) {
			if !u.hasFault && (round == 0 || u.calls) {
				values[u] = s.estimateUnit(u.fn)
				u.gain = values[u][0]
			}
		}
	}
	return values
}

func (s *Session) estimateUnit(fn *ssa.Func) []float64 {
	sweeps, order := 1, fn.ReversePostorder()
	if slices.ContainsFunc(order, func(b *ssa.Block) bool {
		return b.End.Then != nil || b.IsLoopHeader()
	}) {
		sweeps = 12 // about how often a loop goes round
	}
	slices.Reverse(order)
	values, isCold := make([]float64, fn.BlockLimit()), make([]bool, fn.BlockLimit())
	for range sweeps {
		for _, b := range order {
			value := b.Saved
			for _, in := range b.Instrs {
				if in.Callee != nil {
					value += s.unitOf[in.Callee].gain
					isCold[b.ID] = isCold[b.ID] || s.unitOf[in.Callee].returns == nil && s.unitOf[in.Callee].callOuts == 0
				}
			}
			rest, cold := onward(&b.End, values, isCold)
			values[b.ID], isCold[b.ID] = value+rest, cold || isCold[b.ID]
		}
	}
	// Making an error's message is as cold as raising it.
	for _, b := range order {
		if b.End.Kind == ssa.Branch && isCold[b.End.Edges[0].ID] != isCold[b.End.Edges[1].ID] {
			b.End.Chance = map[bool]float64{true: 0, false: 1}[isCold[b.End.Edges[0].ID]]
		}
	}
	return values
}

// onward gives the value of what follows a block, and whether it is an error's path.
func onward(end *ssa.End, values []float64, isCold []bool) (float64, bool) {
	switch end.Kind {
	case ssa.Jump:
		return values[end.Edges[0].ID], isCold[end.Edges[0].ID]
	case ssa.Switch:
		// Only the point is switched on yet: its case 0, or else its default, is the ordinary way.
		usual := end.Edges[len(end.Edges)-1]
		if len(end.Cases) > 0 && end.Cases[0] == 0 {
			usual = end.Edges[0]
		}
		return values[usual.ID], isCold[usual.ID]
	case ssa.Branch:
		yes, no, chance := end.Edges[0].ID, end.Edges[1].ID, end.Chance
		if isCold[yes] != isCold[no] {
			chance = map[bool]float64{true: 0, false: 1}[isCold[yes]]
		}
		return chance*values[yes] + (1-chance)*values[no], isCold[yes] && isCold[no]
	case ssa.Leave:
		cold := end.Site.Reason == report.Raises || end.Site.Reason == report.WrongType
		if end.Then != nil {
			return -exitCost + values[end.Then.ID] - resumeCost, cold
		}
		return -exitCost, cold
	}
	return 0, false
}
