package passes

// The window is VM stack above the top frame, which native code uses for GC roots and for the records of exits.
// Each C function has a part of it, which starts at its sp:
//
//	word 0          the recipe of an exit
//	words 1..Roots  its roots
//	after those     the log of an exit
//	from Advance    the part of the function that it calls
//
// A callee that exits leaves its record where it is, so Advance lies past the longest record that the caller may write
// after a call. Without recursion the whole need is known, and the entry checks it once, with the VM frames that an exit
// would push. A recursive call checks one limit for both: it takes at least Stride words for each frame that it stands for.

import (
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

// layOut gives the functions of a group their roots and windows. Their other callees already have theirs.
// It adds the liveness of their roots to liveRoots.
func layOut(group []*ssa.Func, number int, compact bool, liveRoots map[*ssa.Func]*liveness) {
	anyAllocates, anyTakesMemory := false, false
	for _, f := range group {
		f.Group = number
		for in := range f.Instrs() {
			anyAllocates = anyAllocates || allocates(in)
			anyTakesMemory = anyTakesMemory || takesMemory(in)
		}
	}
	for _, f := range group {
		f.Allocates, f.TakesMemory = anyAllocates, anyTakesMemory
	}

	frames, stride := 0, 0
	for _, f := range group {
		if compact {
			markHot(f)
		}
		dropDepthChecks(f)
		liveRoots[f] = assignRoots(f, compact)
		f.Advance = advanceOf(f)
		f.Window = windowOf(f)
		f.Marked = markedOf(f)
		frames = max(frames, framesOf(f))
		stride = narrower(stride, strideOf(f))
	}
	for _, f := range group {
		f.Frames, f.Stride = frames, stride
	}
}

// allocates reports whether the GC may run during the instruction.
func allocates(in *ssa.Instr) bool {
	if in.Callee != nil {
		return in.Callee.Allocates
	}
	return in.Has(guards.Allocates)
}

func recurses(f *ssa.Func, in *ssa.Instr) bool { return in.Callee != nil && in.Callee.Group == f.Group }

func callsOutOfGroup(f *ssa.Func, in *ssa.Instr) bool { return in.Callee != nil && !recurses(f, in) }

// dropDepthChecks leaves only recursion to check its depth.
func dropDepthChecks(f *ssa.Func) {
	for in := range f.Instrs() {
		if callsOutOfGroup(f, in) {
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
		if in.Unwind != nil {
			words = max(words, recordSize(f, in.Unwind), len(in.Unwind.Frames)) // the last keeps the stride above 0
		}
	}
	return words
}

func windowOf(f *ssa.Func) int {
	words := max(1+f.Roots, f.Advance)
	for _, b := range f.Blocks {
		words = max(words, recordSize(f, b.End.Exit))
	}
	for in := range f.Instrs() {
		words = max(words, recordSize(f, in.Exit))
		if callsOutOfGroup(f, in) {
			words = max(words, f.Advance+in.Callee.Window)
		}
	}
	return words
}

func markedOf(f *ssa.Func) int {
	words := 1 + f.Roots
	for in := range f.Instrs() {
		if callsOutOfGroup(f, in) {
			words = max(words, f.Advance+in.Callee.Marked)
		}
	}
	return words
}

func framesOf(f *ssa.Func) int {
	const builtinFrames = 3 // the VM would also have had frames for a builtin, and for those that it calls
	above := builtinFrames
	for in := range f.Instrs() {
		if callsOutOfGroup(f, in) {
			above = max(above, in.Callee.Frames)
		}
	}
	return f.Depth + above
}

func strideOf(f *ssa.Func) (stride int) {
	const widest = 255 // the runtime keeps it in a byte
	for in := range f.Instrs() {
		switch {
		case recurses(f, in):
			stride = narrower(stride, min(f.Advance/len(in.Unwind.Frames), widest))
		case in.Callee != nil:
			stride = narrower(stride, in.Callee.Stride)
		}
	}
	return stride
}

// narrower gives the lesser of two strides, where 0 stands for no recursion.
func narrower(a, b int) int {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}
