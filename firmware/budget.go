package firmware

// A flash budget is met by trial: bytes are only estimated for choosing, and each choice is built and measured.

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
)

// Omissions names, for each gem, the methods that stay bytecode and the optimisations that are off, to save flash.
type Omissions map[string][]string

// outcome is what a build came to.
type outcome struct {
	flash     Size // that compiling adds
	manifests []report.Manifest
}

// trial builds with some things left out.
type trial func(Omissions) (outcome, error)

// costlyOptimisations each bring several KB of the runtime with them. Lean code does without them.
var costlyOptimisations = []string{string(policy.CallsOut), string(policy.WaysBack)}

// plan is a choice that fits.
type plan struct {
	omissions Omissions
	worth     float64
}

// fit chooses what to leave out of the whole build. Whatever it returns was measured, unless it leaves out every method.
func fit(budget Size, whole outcome, counts *pipeline.Stats, try trial) (Omissions, error) {
	// Lean code finishes a call as bytecode once a guard has failed, so it has to be worth clearly more.
	const leanMargin = 1.25
	if whole.flash <= budget {
		return Omissions{}, nil
	}
	all := candidates(whole.manifests, counts)
	usual, err := search(budget, whole.flash, all, try)
	if err != nil || usual.worth*leanMargin >= choose(all, unlimited).worth {
		return usual.omissions, err
	}

	tryLean := func(omissions Omissions) (outcome, error) { return try(lean(omissions, whole.manifests)) }
	leanWhole, err := tryLean(nil)
	if err != nil {
		return nil, err
	}
	leaner, err := search(budget, leanWhole.flash, leanCandidates(leanWhole.manifests, all, counts), tryLean)
	if err != nil || usual.worth*leanMargin >= leaner.worth {
		return usual.omissions, err
	}
	return lean(leaner.omissions, whole.manifests), nil
}

// lean adds the costly optimisations to what each gem leaves out.
func lean(omissions Omissions, manifests []report.Manifest) Omissions {
	more := Omissions{}
	for _, manifest := range manifests {
		more[manifest.Gem] = slices.Concat(omissions[manifest.Gem], costlyOptimisations)
	}
	return more
}

// search looks for the best choice that fits. `whole` is the flash with nothing left out.
func search(budget, whole Size, all []*candidate, try trial) (plan, error) {
	const (
		mostTrials = 8
		smallRoom  = 100
		closeShare = 50 // a choice that leaves 1/50 of the budget unused will do
	)
	largest := choose(all, unlimited)
	if whole <= budget {
		return plan{worth: largest.worth}, nil
	}
	best := plan{omissions: choose(all, 0).omissions(all)}

	// Past the runtime's fixed size, the flash that a room of SSA instructions takes is nearly linear.
	// So the first trial is a small one, and the others interpolate.
	type point struct {
		room  int
		flash Size
	}
	fits, exceeds := point{}, point{largest.size, whole}
	measured := map[int]Size{}
	for range mostTrials {
		if exceeds.room-fits.room < entryCost || budget-fits.flash <= budget/closeShare {
			break
		}
		aim := budget - budget/(2*closeShare)
		room := fits.room + int(float64(exceeds.room-fits.room)*float64(aim-fits.flash)/float64(exceeds.flash-fits.flash))
		if fits.room == 0 {
			room = min(smallRoom, exceeds.room/2)
		}
		chosen := choose(all, room)
		flash, known := measured[chosen.size]
		if !known {
			tried, err := try(chosen.omissions(all))
			if err != nil {
				return plan{}, err
			}
			flash, measured[chosen.size] = tried.flash, tried.flash
		}
		if flash > budget {
			exceeds = point{chosen.size, flash}
			continue
		}
		fits = point{room, flash}
		if chosen.worth >= best.worth {
			best = plan{chosen.omissions(all), chosen.worth}
		}
	}
	return best, nil
}

func everything(manifests []report.Manifest) Omissions {
	omissions := Omissions{}
	for _, manifest := range manifests {
		for _, m := range manifest.Methods {
			omissions[manifest.Gem] = append(omissions[manifest.Gem], m.Name)
		}
	}
	return omissions
}
