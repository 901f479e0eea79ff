package passes

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

// components finds the groups of functions that call each other, callees first, by Tarjan's algorithm.
// It prepares each function before it reads its calls.
func components(starts []*ssa.Func, prepare func(*ssa.Func)) (groups [][]*ssa.Func) {
	number, low, isDone := map[*ssa.Func]int{}, map[*ssa.Func]int{}, map[*ssa.Func]bool{}
	var stack []*ssa.Func
	var visit func(f *ssa.Func)
	visit = func(f *ssa.Func) {
		number[f] = len(number) + 1
		low[f] = number[f]
		first := len(stack)
		stack = append(stack, f)
		prepare(f)
		for _, callee := range f.Callees() {
			if number[callee] == 0 {
				visit(callee)
			}
			if !isDone[callee] {
				low[f] = min(low[f], low[callee])
			}
		}
		if low[f] == number[f] {
			groups = append(groups, slices.Clone(stack[first:]))
			for _, member := range stack[first:] {
				isDone[member] = true
			}
			stack = stack[:first]
		}
	}
	for _, f := range starts {
		visit(f)
	}
	return groups
}

func instrsOf(f *ssa.Func, visit func(*ssa.Instr)) {
	for _, b := range f.Blocks {
		for _, in := range b.Instrs {
			visit(in)
		}
	}
}

func definitions(b *ssa.Block, visit func(*ssa.Value)) {
	for _, param := range b.Params {
		visit(param)
	}
	for _, in := range b.Instrs {
		for _, result := range in.Results {
			visit(result)
		}
	}
}

func allocates(in *ssa.Instr) bool {
	return in.Callee != nil && in.Callee.Allocates || in.Op != nil && in.Op.Has(guards.Allocates)
}

func recordSize(f *ssa.Func, e *ssa.Exit) int {
	if e == nil {
		return 0
	}
	return 1 + f.Roots + len(e.Words())
}

// layOut gives the functions of a group their roots and windows. Their other callees already have theirs.
func layOut(group []*ssa.Func, number int, compact bool) {
	// The VM would also have had frames for a builtin, and for one that it calls.
	const builtinFrames, widestStride = 3, 255
	anyAllocates := false
	for _, f := range group {
		if f.Group = number; compact {
			markHot(f)
		}
		instrsOf(f, func(in *ssa.Instr) { anyAllocates = anyAllocates || allocates(in) })
	}
	for _, f := range group {
		f.Allocates = anyAllocates
	}
	frames, stride := 0, 0
	tighten := func(n int) {
		if n > 0 && (stride == 0 || n < stride) {
			stride = min(n, widestStride)
		}
	}
	for _, f := range group {
		instrsOf(f, func(in *ssa.Instr) {
			if in.Callee != nil && in.Callee.Group != number {
				in.Exit = nil // only recursion checks its depth
			}
		})
		f.Roots = assignRoots(f, compact)
		f.Window = 1 + f.Roots
		instrsOf(f, func(in *ssa.Instr) {
			if in.Unwind != nil {
				f.Advance = max(f.Advance, recordSize(f, in.Unwind), len(in.Unwind.Frames))
			}
		})
		frames = max(frames, f.Depth+builtinFrames)
		for _, b := range f.Blocks {
			f.Window = max(f.Window, f.Advance, recordSize(f, b.End.Exit))
		}
		instrsOf(f, func(in *ssa.Instr) {
			f.Window = max(f.Window, recordSize(f, in.Exit))
			if in.Callee != nil && in.Callee.Group == number {
				tighten(f.Advance / len(in.Unwind.Frames))
			} else if in.Callee != nil {
				f.Window = max(f.Window, f.Advance+in.Callee.Window)
				frames = max(frames, f.Depth+in.Callee.Frames)
				tighten(in.Callee.Stride)
			}
		})
	}
	for _, f := range group {
		f.Frames, f.Stride = frames, stride
	}
}
