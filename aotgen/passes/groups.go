package passes

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
)

// components finds the groups of functions that call each other, callees first: the strongly connected components of
// the call graph, by Tarjan's algorithm. It prepares each function before it reads its calls, since that may drop some.
func components(starts []*ssa.Func, prepare func(*ssa.Func)) (groups [][]*ssa.Func) {
	number := map[*ssa.Func]int{} // in the order of visits, from 1
	lowest := map[*ssa.Func]int{} // the least number on the stack that the function reaches
	isGrouped := map[*ssa.Func]bool{}
	var stack []*ssa.Func
	var visit func(f *ssa.Func)
	visit = func(f *ssa.Func) {
		number[f] = len(number) + 1
		lowest[f] = number[f]
		first := len(stack)
		stack = append(stack, f)
		prepare(f)
		for _, callee := range f.Callees() {
			if number[callee] == 0 {
				visit(callee)
			}
			if !isGrouped[callee] {
				lowest[f] = min(lowest[f], lowest[callee])
			}
		}
		if lowest[f] == number[f] {
			groups = append(groups, slices.Clone(stack[first:]))
			for _, member := range stack[first:] {
				isGrouped[member] = true
			}
			stack = stack[:first]
		}
	}
	for _, f := range starts {
		visit(f)
	}
	return groups
}
