package firmware

import (
	"cmp"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
)

// Omissions names, for each gem, the methods that stay bytecode to save flash.
type Omissions map[string][]string

// trial builds with some methods left out, and gives the flash that this adds.
type trial func(Omissions) (Size, error)

// fit chooses the methods with the most gain per byte. manifests and whole describe the build
// that leaves nothing out. Bytes are only estimated for choosing: whatever it returns was measured,
// unless it leaves out every method.
func fit(budget, whole Size, manifests []report.Manifest, counts *pipeline.Stats, try trial) (Omissions, error) {
	const (
		mostTrials = 8
		smallRoom  = 100
		closeShare = 50 // a choice that leaves 1/50 of the budget unused will do
	)
	if whole <= budget {
		return Omissions{}, nil
	}
	all := candidates(manifests, counts)
	best, _ := choose(all, 0)
	_, wholeCost := choose(all, unlimited)

	// Past the runtime's fixed size, the flash that a room of SSA instructions takes is nearly linear.
	// So the first trial is a small one, and the others interpolate.
	type point struct {
		room  int
		flash Size
	}
	fits, exceeds := point{}, point{wholeCost, whole}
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
		omissions, cost := choose(all, room)
		flash, known := measured[cost]
		if !known {
			var err error
			if flash, err = try(omissions); err != nil {
				return nil, err
			}
			measured[cost] = flash
		}
		if flash <= budget {
			best, fits = omissions, point{room, flash}
		} else {
			exceeds = point{cost, flash}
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

const (
	// entryCost is what it takes for the VM to enter a method, in SSA instructions.
	entryCost = 12
	unlimited = 1 << 30

	// Without counts, a method is taken to run once, and mostly from its native callers if it has any.
	guessedEntries = 0.1
	// An estimate multiplies its guesses at nested loops and recursion, and past this it says only that a method gains much.
	mostGuessedGain = 30000
	// With counts, methods that never ran only share what is left over.
	neverRan = 1e-6
)

// candidate is a method that has native code in the whole build.
type candidate struct {
	gem, name string
	native    bool    // the VM can enter it; if not, it is only a callee
	size      int     // SSA instructions
	worth     float64 // machine instructions saved over all its runs
	entered   float64 // the part of worth that is from calls by the VM
	reaches   []*candidate
}

func candidates(manifests []report.Manifest, counts *pipeline.Stats) []*candidate {
	counted := map[[2]string]pipeline.MethodStats{}
	if counts != nil {
		for _, m := range counts.Methods {
			counted[[2]string{m.Gem, m.Name}] = m
		}
	}
	var all []*candidate
	for _, manifest := range manifests {
		byName, calls := map[string]*candidate{}, map[string][]string{}
		for _, m := range manifest.Methods {
			if len(m.C) == 0 && !mayStart(m) {
				continue
			}
			gain := min(max(m.Gain, 1), mostGuessedGain)
			c := &candidate{gem: manifest.Gem, name: m.Name, native: mayStart(m), size: m.Size, worth: gain, entered: gain * guessedEntries}
			if count := counted[[2]string{cmp.Or(m.Gem, manifest.Gem), m.Name}]; counts != nil {
				c.worth, c.entered = float64(count.Saved)+c.worth*neverRan, gain*float64(count.Entries)*guessedEntries+c.entered*neverRan
			}
			all, byName[m.Name], calls[m.Name] = append(all, c), c, m.Calls
		}
		for _, c := range byName {
			c.reaches = []*candidate{c}
			for i := 0; i < len(c.reaches); i++ {
				for _, name := range calls[c.reaches[i].name] {
					if callee := byName[name]; callee != nil && !slices.Contains(c.reaches, callee) {
						c.reaches = append(c.reaches, callee)
					}
				}
			}
		}
	}
	return all
}

// mayStart reports whether the VM enters native code in a method, or might once its callers are left out.
func mayStart(m report.Method) bool {
	return m.Status == report.Native || len(m.Regions) > 0 || m.Reason == report.NoEntry || m.Reason == report.Waits
}

// choose fills a room greedily. A method brings its callees with it, so it is judged together
// with those that no earlier choice has paid for.
func choose(all []*candidate, room int) (omissions Omissions, used int) {
	chosen, paid := map[*candidate]bool{}, map[*candidate]bool{}
	for {
		var best *candidate
		var bestCost int
		var bestRatio float64
		for _, c := range all {
			if !c.native || chosen[c] || c.size == 0 {
				continue
			}
			worth, cost := c.entered, entryCost
			for _, reached := range c.reaches {
				if !paid[reached] {
					worth, cost = worth+reached.worth, cost+reached.size
				}
			}
			if ratio := worth / float64(cost); used+cost <= room && ratio > bestRatio {
				best, bestCost, bestRatio = c, cost, ratio
			}
		}
		if best == nil {
			break
		}
		chosen[best], used = true, used+bestCost
		for _, reached := range best.reaches {
			paid[reached] = true
		}
	}
	omissions = Omissions{}
	for _, c := range all {
		if c.native && !chosen[c] {
			omissions[c.gem] = append(omissions[c.gem], c.name)
		}
	}
	return omissions, used
}
