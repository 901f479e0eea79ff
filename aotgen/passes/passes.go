// Package passes tidies lifted functions and lays out their windows.
package passes

import (
	"fmt"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
)

// Pass is one step over a function.
type Pass struct {
	Name string
	Run  func(*ssa.Func)
	// Required passes cannot be skipped: the C would not compile cleanly.
	Required bool
}

// Table lists the passes in order.
var Table = []Pass{
	{"branches", simplifyBranches, true}, // first, so that the others see only reachable blocks
	{"entries", joinEntries, false},
	{"parameters", dropSameParameters, false}, // the lifter gives a loop a parameter for every register
	{"common", shareCommon, false},            // after parameters, which makes more values equal
	{"ranges", narrowRanges, false},           // after common, so that a test and its use name one value
	{"branches", simplifyBranches, true},      // ranges and folding decide some
	{"dead", dropDead, true},                  // before switches, which need empty blocks
	{"switches", buildSwitches, false},
	{"dead", dropDead, true},
	{"hoist", hoistReads, false},     // after ranges, which finds boxing that allocates nothing
	{"scratch", reuseScratch, false}, // after dead, which drops uses
}

// Run runs the table over each function that the starts reach, lays out their windows, and lists them, callees first.
// For compact code, the window also holds each boxed value.
func Run(starts []*ssa.Func, skip []string, compact bool) ([]*ssa.Func, error) {
	var err error
	groups := components(starts, func(f *ssa.Func) {
		for _, pass := range Table {
			if err != nil || !pass.Required && slices.Contains(skip, pass.Name) {
				continue
			}
			pass.Run(f)
			if fault := verify(f, pass); fault != nil {
				err = fmt.Errorf("internal error after the pass %q: %w", pass.Name, fault)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	for number, group := range groups {
		layOut(group, number, compact)
	}
	return slices.Concat(groups...), nil
}

// VerifyEach checks a function after every pass, instead of only after those that drop dead code. Tests set it.
var VerifyEach bool

func verify(f *ssa.Func, after Pass) error {
	if VerifyEach || after.Name == "dead" {
		return f.Verify()
	}
	return nil
}

// replace rewrites each use of a key, following chains.
func replace(f *ssa.Func, with map[*ssa.Value]*ssa.Value) {
	if len(with) > 0 {
		f.Operands(func(v **ssa.Value) { *v = follow(with, *v) })
	}
}

func follow(with map[*ssa.Value]*ssa.Value, v *ssa.Value) *ssa.Value {
	for with[v] != nil {
		v = with[v]
	}
	return v
}
