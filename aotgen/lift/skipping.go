package lift

// Each optimisation can be turned off. Most have a decision that does so for one place, which then holds everywhere.
// Objects are made, and variables forgotten, between instructions, where that needs no thought about exits.

import (
	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/policy"
)

var optimisationOfVerdict = map[verdict]policy.Optimisation{
	doNotInline:      policy.Inlining,
	doNotUnroll:      policy.Unrolling,
	doNotResume:      policy.WaysBack,
	doNotDetour:      policy.Detours,
	doNotHoist:       policy.Hoisting,
	hasHoistedGuards: policy.Hoisting,
	renewCheckpoint:  policy.Checkpoints,
}

var optimisationOfShape = map[abstract.Shape]policy.Optimisation{
	abstract.Literal:  policy.Literals,
	abstract.Char:     policy.Chars,
	abstract.View:     policy.Views,
	abstract.Array:    policy.Arrays,
	abstract.Hash:     policy.Hashes,
	abstract.Range:    policy.Ranges,
	abstract.Instance: policy.Instances,
	abstract.Owned:    policy.OwnedStrings,
}

// holdsEverywhere reports whether the verdict's optimisation is off.
func (l *lifter) holdsEverywhere(v verdict) bool {
	return len(l.Skipped) > 0 && l.Skipped.Has(optimisationOfVerdict[v])
}

// forgetSkipped gives up what an optimisation that is off would have kept.
func (l *lifter) forgetSkipped() {
	if len(l.Skipped) == 0 {
		return
	}
	l.eachLive(func(_, _ int, v *value) {
		optimisation, hasOne := optimisationOfShape[v.Shape]
		if hasOne && l.Skipped.Has(optimisation) && !l.st.HoldsProc(v) {
			l.Escape(v)
		}
	})
	if l.Skipped.Has(policy.Fields) {
		l.st.Fields = nil
	}
}
