package figures

import (
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/report"
)

// CensusRow labels a kind of method or of exit.
type CensusRow string

const (
	nativeMethods   CensusRow = "methods that are native"
	bytecodeMethods CensusRow = "methods that stay bytecode"
	raises          CensusRow = "exits for a `raise`"
	fallbacks       CensusRow = "for a class or a value other than those that native code serves on that line (`fallback`)"
	sleeps          CensusRow = "for `sleep_ms`, or a callee that reaches it"
	leavingCallees  CensusRow = "for another callee that always leaves, or is better as bytecode"
	otherCalls      CensusRow = "for any other call, such as `Task.new`, `Proc.new` or a method that the build lacks"
	closures        CensusRow = "for a closure"
	otherExits      CensusRow = "for anything else, such as a jump through an `ensure`"
)

// CensusRows lists them all.
var CensusRows = []CensusRow{nativeMethods, bytecodeMethods, raises, fallbacks, sleeps, leavingCallees, otherCalls, closures, otherExits}

// Census counts a manifest's methods, and its places that exit. A place that several methods have inlined counts once.
func Census(manifest report.Manifest) map[CensusRow]int {
	counts, isCounted := map[CensusRow]int{}, map[report.Note]bool{}
	for _, m := range manifest.Methods {
		if m.Status == report.Native {
			counts[nativeMethods]++
		} else {
			counts[bytecodeMethods]++
		}
		for _, note := range m.Notes {
			note.IsFinal = false // that is about the method, not the place
			if note.Kind == report.Exits && !isCounted[note] {
				isCounted[note] = true
				counts[rowOfExit(note)]++
			}
		}
	}
	return counts
}

func rowOfExit(exit report.Note) CensusRow {
	switch {
	case exit.Reason == report.Raises:
		return raises
	case exit.IsFallback:
		return fallbacks
	case exit.Reason == report.Closure:
		return closures
	case exit.Reason != report.CallsVM:
		return otherExits
	case strings.Contains(exit.Detail, "sleep_ms"):
		return sleeps
	case strings.Contains(exit.Detail, ", which "):
		return leavingCallees
	}
	return otherCalls
}
