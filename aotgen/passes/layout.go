package passes

// The window is VM stack above the top frame, which native code uses for GC roots and for the records of exits.
// Each C function has a part of it, which starts at its sp:
//
//	word 0          the site of the call that it is making, or the recipe of an exit
//	words 1..Roots  its roots
//	after those     the log of an exit
//	from Advance    the part of the function that it calls, or the record of an Invoke
//
// A callee that exits leaves its record where it is, so Advance lies past the longest record that the caller may write
// after a call. An entry checks once that there is room for the window, and for the VM frames that an exit would push.
// A checked call does that again for its callee, and looks at the C stack too. Recursion is checked, and so is every
// few calls of a long chain.

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

// layOut gives the functions of a group their roots and windows. Their other callees already have theirs.
// It adds the liveness of their roots to liveRoots.
func layOut(group []*ssa.Func, number int, compact bool, liveRoots map[*ssa.Func]*liveness) {
	for _, f := range group {
		f.Group = number
	}
	var all ssa.Layout
	for _, f := range group {
		dropDepthChecks(f)
		for in := range f.Instrs() {
			all.Allocates = all.Allocates || allocates(in)
			all.TakesMemory = all.TakesMemory || takesMemory(in)
			all.CallsOut = all.CallsOut || in.CallsOut()
			all.Nests = all.Nests || nests(in)
		}
	}
	for _, f := range group {
		f.Allocates, f.TakesMemory, f.CallsOut, f.Nests = all.Allocates, all.TakesMemory, all.CallsOut, all.Nests
	}

	for _, f := range group {
		if compact {
			markHot(f)
			readThroughSlots(f)
		}
		liveRoots[f] = assignRoots(f, compact)
		f.Advance = advanceOf(f)
		f.Window = windowOf(f)
		f.Marked = markedOf(f)
		f.Height = heightOf(f)
		f.CallsOutOften = callsOutOften(f)
		all.Frames = max(all.Frames, framesOf(f))
	}
	for _, f := range group {
		f.Frames = all.Frames
	}
}

// allocates reports whether the GC may run during the instruction.
func allocates(in *ssa.Instr) bool {
	if in.Callee != nil {
		return in.Callee.Allocates
	}
	return in.Has(guards.Allocates)
}

func isUncheckedCall(in *ssa.Instr) bool { return in.Callee != nil && in.Exit == nil }

func nests(in *ssa.Instr) bool {
	if isUncheckedCall(in) {
		return in.Callee.Nests
	}
	return in.Callee != nil || in.Has(guards.CallsOut)
}

func callsOutOften(f *ssa.Func) bool {
	calls := 0
	for in := range f.Instrs() {
		if in.Callee != nil && in.Callee.CallsOutOften {
			return true
		}
		if in.CallsOut() {
			calls++
		}
	}
	return calls > 1 || (calls == 1 && slices.ContainsFunc(f.Blocks, (*ssa.Block).IsLoopHeader))
}

// dropDepthChecks leaves the checks of recursion, and of callees that would take much C stack without one.
func dropDepthChecks(f *ssa.Func) {
	const greatestHeight = 6
	for in := range f.Instrs() {
		if in.Callee != nil && in.Callee.Group != f.Group && in.Callee.Height < greatestHeight {
			in.Exit = nil
		}
	}
}

func recordSize(f *ssa.Func, e *ssa.Exit) int {
	if e == nil {
		return 0
	}
	return 1 + f.Roots + len(e.Words())
}

func advanceOf(f *ssa.Func) (words int) {
	for in := range f.Instrs() {
		words = max(words, recordSize(f, in.Unwind))
	}
	return words
}

// reach gives the words that the function's calls need, given those of a callee.
func reach(f *ssa.Func, ofCallee func(*ssa.Func) int) (words int) {
	for in := range f.Instrs() {
		switch {
		case isUncheckedCall(in):
			words = max(words, f.Advance+ofCallee(in.Callee))
		case in.Op == guards.Invoke:
			words = max(words, f.Advance+guards.CallRecordWords(len(in.CallRegisters())))
		}
	}
	return words
}

func windowOf(f *ssa.Func) int {
	words := max(1+f.Roots, f.Advance, reach(f, func(callee *ssa.Func) int { return callee.Window }))
	for _, b := range f.Blocks {
		words = max(words, recordSize(f, b.End.Exit))
	}
	for in := range f.Instrs() {
		words = max(words, recordSize(f, in.Exit))
	}
	return words
}

func markedOf(f *ssa.Func) int {
	return max(1+f.Roots, reach(f, func(callee *ssa.Func) int { return callee.Marked }))
}

func heightOf(f *ssa.Func) (height int) {
	for in := range f.Instrs() {
		if isUncheckedCall(in) {
			height = max(height, in.Callee.Height)
		}
	}
	return height + 1
}

func framesOf(f *ssa.Func) int {
	const builtinFrames = 3 // the VM would also have had frames for a builtin, and for those that it calls
	above := builtinFrames
	for in := range f.Instrs() {
		if isUncheckedCall(in) {
			above = max(above, in.Callee.Frames)
		}
	}
	return f.Depth + above
}
