package emit

// A dep is a fact about classes that native code relies on instead of testing it. Functions that call each other form
// a group, and an entry checks the deps of its group and of each group that it reaches.

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
)

type group struct {
	deps    table[*ssa.Dep]
	callees table[int] // other groups
	symbols table[int] // that its code uses
}

// groupRows lists each group's deps, callees and symbols, and numbers the groups.
func (out *file) groupRows() (rows []string, groupOf map[*ssa.Func]int) {
	var numbers table[int]
	groupOf = map[*ssa.Func]int{}
	joined := joinSoleCallees(out.Funcs)
	for _, f := range out.Funcs {
		groupOf[f] = numbers.add(joined[checkedGroup(f)])
	}
	groups := make([]group, len(numbers.items))
	for _, f := range out.Funcs {
		g := &groups[groupOf[f]]
		for _, dep := range f.Deps {
			g.deps.add(dep)
		}
		f.Operands(func(v **ssa.Value) {
			if (*v).Is(ssa.Symbol) {
				g.symbols.add(out.symbols.add((*v).Const.Text))
			}
		})
		for _, callee := range f.Callees() {
			if groupOf[callee] != groupOf[f] {
				g.callees.add(groupOf[callee])
			}
		}
	}
	for _, g := range groups {
		// Methods come first: constants are looked up from the bodies that they find.
		deps := slices.Clone(g.deps.items)
		slices.SortStableFunc(deps, func(a, b *ssa.Dep) int { return cmp.Compare(a.Kind, b.Kind) })
		first := len(out.links)
		for _, dep := range deps {
			out.link(out.deps.add(dep))
		}
		out.link(g.callees.items...)
		out.link(g.symbols.items...)
		rows = append(rows, fmt.Sprintf("{%d, %d, %d, %d},", first, len(deps), len(g.callees.items), len(g.symbols.items)))
	}
	out.groups = len(rows)
	return rows, groupOf
}

// checkedGroup gives the group that a function's deps are checked with. A start that calls into one group joins it.
func checkedGroup(f *ssa.Func) int {
	callees := f.Callees()
	if !f.IsStart || len(callees) == 0 {
		return f.Group
	}
	for _, callee := range callees {
		if callee.Group != callees[0].Group {
			return f.Group
		}
	}
	return callees[0].Group
}

// joinSoleCallees gives the group that each is checked with. One that has no start, and that only one other calls, is only
// ever checked along with that, and so needs no row of its own. The functions are listed callees first.
func joinSoleCallees(funcs []*ssa.Func) (joined map[int]int) {
	hasStart, callers := map[int]bool{}, map[int]*table[int]{}
	for _, f := range funcs {
		hasStart[checkedGroup(f)] = hasStart[checkedGroup(f)] || f.IsStart
		callers[checkedGroup(f)] = &table[int]{}
	}
	joined = map[int]int{}
	for _, f := range slices.Backward(funcs) {
		group := checkedGroup(f)
		if _, isDecided := joined[group]; !isDecided {
			joined[group] = group
			if sole := callers[group].items; len(sole) == 1 && !hasStart[group] {
				joined[group] = sole[0]
			}
		}
		for _, callee := range f.Callees() {
			callers[checkedGroup(callee)].add(joined[group])
		}
	}
	return joined
}

func (out *file) depRows() (rows []string) {
	for _, dep := range out.deps.items {
		flags, a, b := out.depFields(dep)
		flags |= flagIf(dep.Public, depPublic) | flagIf(dep.Protected, depProtected)
		if dep.After != nil {
			flags |= depSuper
			b = out.class(dep.After)
		}
		name := 0
		if dep.Name != "" {
			name = out.symbols.add(dep.Name)
		}
		kind := codeOf(depKinds, dep.Kind)
		rows = append(rows, fmt.Sprintf("{%d, %d, %d, %d, %d, %d}, %s", kind, flags, out.class(dep.Receiver), name, a, b, comment(dep.String())))
	}
	return rows
}

// depFields gives the fields of aot_dep whose meaning depends on the kind.
func (out *file) depFields(dep *ssa.Dep) (flags, a, b int) {
	switch dep.Kind {
	case ssa.FindsBytecode:
		return 0, out.bodies.add(dep.Body), 0
	case ssa.FindsReader, ssa.FindsWriter, ssa.FindsMember:
		return 0, out.symbols.add(dep.Ivar), int(dep.Int)
	case ssa.FindsBuiltin, ssa.FindsIn:
		m := dep.Owner.Methods[dep.Name]
		flags = flagIf(m != nil && m.Supersedes, depSupersedes)
		if dep.Called {
			return flags | depCalled, out.class(dep.Owner), out.functions.add(dep)
		}
		return flags, out.class(dep.Owner), 0
	case ssa.IsKindOf, ssa.FindsStructNew:
		return 0, out.class(dep.Owner), int(dep.Int)
	case ssa.HasClassVariable:
		return 0, out.bodies.add(dep.Body), out.class(dep.Owner)
	case ssa.HasConstant:
		return out.constantFields(dep)
	}
	return 0, 0, 0
}

func (out *file) constantFields(dep *ssa.Dep) (flags, a, b int) {
	if dep.Owner != nil {
		flags, a = depScoped, out.class(dep.Owner)
	} else {
		a = out.bodies.add(dep.Body)
	}
	switch {
	case dep.IsClass != nil:
		return flags | depIsClass, a, out.class(dep.IsClass)
	case dep.IsInteger:
		return flags | depIsInteger, a, out.integers.add(dep.Int)
	}
	return flags, a, out.constants.add(dep)
}
