package firmware

// What each method is worth to a flash budget, and what it brings with it.

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
)

const (
	// Without counts, a method is taken to run once, and mostly from its native callers if it has any.
	guessedEntries = 0.1
	// An estimate multiplies its guesses at nested loops and recursion, and past this it says only that a method gains much.
	mostGuessedGain = 30000
	// With counts, methods that never ran only share what is left over.
	neverRan = 1e-6
	// A job is only as fast as its slowest part, so without its callers a part gains this much of what it would with them.
	shareOfPart = 0.1
	// Each loop of the script around a call makes it so much likelier to be where the time goes.
	weightOfLoop = 2
)

// candidate is a method that has native code in the whole build.
type candidate struct {
	gem, name string  // the gem is the one whose C holds the code
	home      string  // the gem that defines it
	native    bool    // the VM can enter it; if not, it is only a callee
	size      int     // SSA instructions
	gain      float64 // machine instructions that one call is expected to save
	worth     float64 // the same for all its runs
	entered   float64 // the part of worth that is from calls by the VM
	// weight multiplies that worth and its callees', if the VM enters here. It stands in for counts.
	weight  float64
	callees []*candidate
	reaches []*candidate // itself, and its callees at any depth
}

func candidates(manifests []report.Manifest, counts *pipeline.Stats) (all []*candidate) {
	counted := map[[2]string]pipeline.MethodStats{}
	if counts != nil {
		for _, m := range counts.Methods {
			counted[[2]string{m.Gem, m.Name}] = m
		}
	}
	for _, manifest := range manifests {
		all = append(all, candidatesOf(manifest)...)
	}
	if counts == nil {
		return all
	}
	for _, c := range all {
		count := counted[[2]string{c.home, c.name}]
		c.worth = float64(count.Saved) + c.worth*neverRan
		c.entered *= float64(count.Entries) + neverRan
		c.weight = 1
	}
	return all
}

// candidatesOf values a gem's methods by the compiler's estimates.
func candidatesOf(manifest report.Manifest) (all []*candidate) {
	byName := map[string]*candidate{}
	for _, m := range manifest.Methods {
		if !hasCode(m) && !mayStart(m) {
			continue
		}
		gain := min(max(m.Gain, 1), mostGuessedGain)
		byName[m.Name] = &candidate{
			gem: manifest.Gem, home: cmp.Or(m.Gem, manifest.Gem), name: m.Name, native: mayStart(m), size: m.Size,
			gain: gain, entered: gain * guessedEntries, weight: math.Pow(weightOfLoop, float64(m.Loops)),
		}
		all = append(all, byName[m.Name])
	}
	for _, m := range manifest.Methods {
		for _, name := range m.Calls {
			if caller, callee := byName[m.Name], byName[name]; caller != nil && callee != nil {
				caller.callees = append(caller.callees, callee)
			}
		}
	}
	isPart := parts(manifest)
	for _, c := range all {
		c.reaches = reachedFrom(c)
		c.worth = c.ownGain()
		// A constructor only prepares for the job that its object does.
		if isPart[c.name] || strings.HasSuffix(c.name, "#initialize") {
			c.weight *= shareOfPart
		}
	}
	return all
}

// ownGain takes out of an estimate the largest callee's that is plainly a part of it, which would otherwise count twice.
func (c *candidate) ownGain() float64 {
	own := c.gain
	for _, callee := range c.callees {
		if callee.gain < c.gain && c.gain < mostGuessedGain {
			own = min(own, c.gain-callee.gain)
		}
	}
	return own
}

func reachedFrom(first *candidate) []*candidate {
	reached := []*candidate{first}
	for i := 0; i < len(reached); i++ {
		for _, callee := range reached[i].callees {
			if !slices.Contains(reached, callee) {
				reached = append(reached, callee)
			}
		}
	}
	return reached
}

// parts finds the methods that only their own gem calls or inlines. Each is a piece of some larger job.
func parts(manifest report.Manifest) map[string]bool {
	homes := map[string]string{}
	for _, m := range manifest.Methods {
		homes[m.Name] = m.Gem
	}
	isPart := map[string]bool{}
	for _, caller := range manifest.Methods {
		for _, name := range usedBy(caller) {
			wasPart, isKnown := isPart[name]
			isPart[name] = homes[name] == caller.Gem && (wasPart || !isKnown)
		}
	}
	return isPart
}

func usedBy(m report.Method) []string {
	names := slices.Clone(m.Calls)
	for _, note := range m.Notes {
		if note.Kind == report.Inlined {
			names = append(names, note.Detail)
		}
	}
	return names
}

// leanCandidates values the methods of a lean build. Each loses weight as it has lost gain, and one that has none cannot be entered.
func leanCandidates(manifests []report.Manifest, usual []*candidate, counts *pipeline.Stats) []*candidate {
	all := candidates(manifests, counts)
	for _, c := range all {
		i := slices.IndexFunc(usual, func(u *candidate) bool { return u.gem == c.gem && u.name == c.name })
		if i < 0 {
			continue
		}
		// A part stays one, even if its callers have no lean code.
		c.weight = usual[i].weight * min(c.gain/usual[i].gain, 1)
		if c.gain <= 1 {
			c.weight = 0
		}
	}
	return all
}

// mayStart reports whether the VM enters native code in a method, or might once its callers are left out.
func mayStart(m report.Method) bool {
	return m.Status == report.Native || len(m.Regions) > 0 || m.Reason == report.NoEntry || m.Reason == report.Waits
}
