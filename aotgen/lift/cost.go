package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
)

// dropLosses stops native code where it is expected to lose, and says whether a unit must be lifted again for that.
func (s *session) dropLosses(entries [][]*unit) (changed bool) {
	outlooks := s.estimate()
	for _, u := range s.units {
		if !u.isShunned && s.isBetterAsBytecode(u) {
			u.isShunned = true
			u.dirtyUsers()
			changed = changed || len(u.users) > 0
		}
		for _, way := range u.waysBack {
			if !u.isGivenUp && !s.policy.PaysForWayBack(outlooks[u][way.block.ID].Saved) {
				u.decisions.causes[doNotResume.at(way.key)] = ssa.Site{Method: u.method, Reason: report.Unprofitable}
				u.isDirty, changed = true, true
			}
		}
	}
	if changed || s.policy.Widened {
		return changed
	}
	return s.dropLosingEntries(entries)
}

func (s *session) isBetterAsBytecode(callee *unit) bool {
	if callee.vmCalls == 0 {
		return false
	}
	// A callee that never returns natively is no use even in the widened variant.
	return callee.returns == nil || (callee.gain < 0 && !s.policy.Widened)
}

func (s *session) dropLosingEntries(entries [][]*unit) (changed bool) {
	for _, units := range entries {
		for _, u := range units {
			hasLoop := slices.ContainsFunc(u.fn.Blocks, (*ssa.Block).IsLoopHeader)
			if u.isEntry && !s.policy.PaysForEntry(entryGain(units), hasLoop) {
				u.isEntry = false
				u.isDirty = len(u.waysBack) > 0 && len(u.users) > 0
				changed = changed || u.isDirty
			}
		}
	}
	return changed
}

// entryGain is what a call from the VM is expected to save, for the best of a method's units.
func entryGain(units []*unit) float64 {
	best := slices.MaxFunc(units, func(a, b *unit) int { return int(a.gain - b.gain) })
	return best.gain - policy.EntryCost
}

// estimate gives the outlook from each block of each unit, and sets the units' gains.
func (s *session) estimate() map[*unit][]policy.Outlook {
	const rounds = 3 // for callees that come later, and for recursion
	ofCallee := func(fn *ssa.Func) policy.Outlook {
		u := s.unitOf[fn]
		onlyRaises := u.returns == nil && u.vmCalls == 0
		return policy.Outlook{Saved: u.gain, IsCold: onlyRaises}
	}
	for _, u := range s.units {
		u.gain = 0
	}
	outlooks := map[*unit][]policy.Outlook{}
	for round := range rounds {
		for _, u := range slices.Backward(s.units) {
			if !u.isGivenUp && (round == 0 || u.callsUnits) {
				outlooks[u] = policy.Estimate(u.fn, ofCallee)
				u.gain = outlooks[u][0].Saved
			}
		}
	}
	return outlooks
}
