package firmware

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

// costlyOptimisations are what lean code does without. The first two each bring several KB of the runtime with them.
var costlyOptimisations = []string{string(policy.CallsOut), string(policy.WaysBack), "hoist"}

// fit chooses what to leave out of the whole build. Whatever it returns was measured, unless it leaves out every method.
func fit(budget Size, whole outcome, counts *pipeline.Stats, try trial) (Omissions, error) {
	// Lean code finishes a call as bytecode once a guard has failed, so it has to be worth clearly more.
	const leanMargin = 1.15
	if whole.flash <= budget {
		return Omissions{}, nil
	}
	all := candidates(whole.manifests, counts)
	usual, err := (&search{budget: budget, whole: whole.flash, all: all, isCounted: counts != nil, try: try}).run()
	if err != nil {
		return nil, err
	}
	if usual.worth*leanMargin >= noChoice.filled(all, unlimited).worth {
		return usual.omissions(all), nil
	}

	tryLean := func(omissions Omissions) (outcome, error) { return try(lean(omissions, whole.manifests)) }
	leanWhole, err := tryLean(nil)
	if err != nil {
		return nil, err
	}
	allLean := leanCandidates(leanWhole.manifests, all, counts)
	leaner, err := (&search{budget: budget, whole: leanWhole.flash, all: allLean, isCounted: counts != nil, try: tryLean}).run()
	if err != nil {
		return nil, err
	}
	if usual.worth*leanMargin >= leaner.worth {
		return usual.omissions(all), nil
	}
	return lean(leaner.omissions(allLean), whole.manifests), nil
}

// lean adds the costly optimisations to what each gem leaves out.
func lean(omissions Omissions, manifests []report.Manifest) Omissions {
	more := Omissions{}
	for _, manifest := range manifests {
		more[manifest.Gem] = slices.Concat(omissions[manifest.Gem], costlyOptimisations)
	}
	return more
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
