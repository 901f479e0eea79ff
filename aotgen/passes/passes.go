// Package passes tidies lifted functions and lays out their windows.
//
// The lifter has done all that needs to know Ruby: inlining, unboxing and leaving objects unmade. What is left are the
// usual clean-ups of SSA, each in a file of its own, and what the C compiler cannot do for itself because it does not
// know what guards and the GC mean. Every pass keeps these true, and ssa.Verify checks the first two:
//
//   - A definition dominates its uses, those in exits included.
//   - Whatever can fail has an exit.
//   - A guard is dropped only where it cannot fail. Guards and effects keep their order.
//
// After the passes, each group of functions gets its GC roots (roots.go, release.go) and its windows (layout.go).
package passes

import (
	"fmt"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
)

// Pass is a rewriting of functions.
type Pass struct {
	Name string
	Run  func(*ssa.Func)
	// RunOnAll takes the place of Run for a pass that needs all the library's functions. Those come last.
	RunOnAll func([]*ssa.Func)
	// Required passes cannot be skipped: the C would not compile cleanly.
	Required bool
	// IsForSpeed passes make the code larger, where operations are calls.
	IsForSpeed bool
}

// Table lists the passes in order.
var Table = []Pass{
	{Name: "branches", Run: simplifyBranches, Required: true}, // first, so that the others see only reachable blocks
	{Name: "entries", Run: joinEntries},
	{Name: "parameters", Run: dropSameParameters},             // the lifter gives a loop a parameter for every register
	{Name: "common", Run: shareCommon},                        // after parameters, which makes more values equal
	{Name: "ranges", Run: narrowRanges},                       // after common, so that a test and its use name one value
	{Name: "branches", Run: simplifyBranches, Required: true}, // ranges and folding decide some
	{Name: "dead", Run: dropDead, Required: true},             // before switches, which need empty blocks
	{Name: "modular", Run: fuseModular},                       // after ranges, which finds the products that are small, and dead, which drops uses
	{Name: "switches", Run: buildSwitches},
	{Name: "frozen", Run: shareFrozenTests},                    // after parameters, so that one object is one value
	{Name: "variables", Run: shareVariables, IsForSpeed: true}, // likewise
	{Name: "dead", Run: dropDead, Required: true},
	{Name: "hoist", Run: hoistReads},     // after ranges, which finds boxing that allocates nothing
	{Name: "scratch", Run: reuseScratch}, // after dead, which drops uses
	{Name: "refill", RunOnAll: refillChars, IsForSpeed: true},
}

// VerifyEach checks a function after every pass, instead of only after those that drop dead code. Tests set it.
var VerifyEach bool

// Run runs the table over each function that the starts reach, lays out their windows, and lists them, callees first.
// For compact code, the window also holds each boxed value.
func Run(starts []*ssa.Func, skip []string, compact bool) ([]*ssa.Func, error) {
	var err error
	groups := components(starts, func(f *ssa.Func) {
		if err == nil {
			err = optimise(f, skip, compact)
		}
	})
	if err != nil {
		return nil, err
	}
	for _, pass := range Table {
		if pass.RunOnAll != nil && pass.isOn(skip, compact) {
			pass.RunOnAll(slices.Concat(groups...))
		}
	}
	liveRoots := map[*ssa.Func]*liveness{}
	for number, group := range groups {
		layOut(group, number, compact, liveRoots)
	}
	releaseRoots(groups, liveRoots)
	return slices.Concat(groups...), nil
}

func (p Pass) isOn(skip []string, compact bool) bool {
	isSkipped := slices.Contains(skip, p.Name) && !p.Required
	return !isSkipped && !(compact && p.IsForSpeed)
}

func optimise(f *ssa.Func, skip []string, compact bool) error {
	for _, pass := range Table {
		if pass.Run == nil || !pass.isOn(skip, compact) {
			continue
		}
		pass.Run(f)
		if !VerifyEach && pass.Name != "dead" {
			continue
		}
		if err := f.Verify(); err != nil {
			return fmt.Errorf("internal error after the pass %q: %w", pass.Name, err)
		}
	}
	return nil
}

// replacements says which value takes the place of which. A replacement may have one of its own.
type replacements map[*ssa.Value]*ssa.Value

// final gives what stands for v in the end.
func (r replacements) final(v *ssa.Value) *ssa.Value {
	for r[v] != nil {
		v = r[v]
	}
	return v
}

// apply rewrites every use in the function.
func (r replacements) apply(f *ssa.Func) {
	if len(r) > 0 {
		f.Operands(func(v **ssa.Value) { *v = r.final(*v) })
	}
}
