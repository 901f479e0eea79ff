package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
)

// dropLosses stops native code where it is expected to lose, and says whether a unit must be lifted again for that.
func (s *session) dropLosses() (changed bool) {
	outlooks := s.estimate()
	for _, u := range s.units {
		if !u.isShunned && s.isBetterAsBytecode(u) {
			u.isShunned = true
			u.dirtyUsers()
			changed = changed || len(u.users) > 0
		}
		if u.isProtected && !u.isCaughtOnce && s.Policy.PaysForOneCatch(u.catching, len(s.lights) > 0) {
			u.isCaughtOnce = true
			u.dirtyUsers()
			changed = changed || len(u.users) > 0
		}
		u.loopPaysForShadow, u.gainOfWaysBack = false, 0
		for _, way := range u.waysBack {
			if u.isGivenUp {
				break
			}
			saved := outlooks[u][way.block.ID].Saved
			if way.isLoop && !u.region.isWhole() {
				saved += s.Policy.AllowanceForRegion(u.needsVM)
			}
			u.gainOfWaysBack = max(u.gainOfWaysBack, saved)
			u.loopPaysForShadow = u.loopPaysForShadow || (way.isLoop && s.Policy.PaysForShadow(saved))
			if way.isSpare || !s.Policy.PaysForWayBack(saved) {
				u.decisions.causes[doNotResume.at(way.key)] = ssa.Site{Method: u.method, Reason: report.Unprofitable}
				u.isDirty, changed = true, true
			}
		}
	}
	return changed || s.dropLosingEntries()
}

func (s *session) isBetterAsBytecode(callee *unit) bool {
	if callee.vmCalls == 0 {
		return false
	}
	// A callee that never returns natively is no use even in the widened variant.
	return callee.returns == nil || (callee.gain < 0 && !s.Policy.Widened)
}

// dropLosingEntries chooses the ways to each root. One that nothing reaches needs no ways back either.
func (s *session) dropLosingEntries() (changed bool) {
	for _, r := range s.roots {
		s.chooseWays(r)
		sharesFrame := slices.ContainsFunc(r.units, func(u *unit) bool { return u.sharesFrame })
		for _, u := range r.units {
			switch {
			case u.isEntry && !r.isReached():
				u.isEntry = false
				u.isDirty = len(u.waysBack) > 0 && len(u.users) > 0
				u.waysBack = nil
			case sharesFrame && !u.sharesFrame: // the runtime makes the frame before it knows the unit
				u.sharesFrame, u.isDirty = true, true
				u.dirtyUsers()
			}
			changed = changed || u.isDirty
		}
	}
	return changed
}

// estimate gives the outlook from each block of each unit, and sets the units' gains.
func (s *session) estimate() map[*unit][]policy.Outlook {
	const rounds = 3 // for callees that come later, and for recursion
	ofCallee := func(fn *ssa.Func) policy.Outlook {
		u := s.unitOf[fn]
		onlyRaises := u.returns == nil && u.vmCalls == 0
		return policy.Outlook{Saved: u.gain, Catching: u.catching, IsCold: onlyRaises}
	}
	for _, u := range s.units {
		u.gain, u.catching = 0, 0
	}
	outlooks := map[*unit][]policy.Outlook{}
	for round := range rounds {
		for _, u := range slices.Backward(s.units) {
			if !u.isGivenUp && (round == 0 || u.callsUnits) {
				outlooks[u] = policy.Estimate(u.fn, ofCallee)
				u.gain, u.catching = outlooks[u][0].Saved, outlooks[u][0].Catching
			}
		}
	}
	return outlooks
}
