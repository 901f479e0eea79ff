package emit

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// table numbers things in the order in which they are first met.
type table[T comparable] struct {
	items []T
	index map[T]int
}

func (t *table[T]) add(item T) int {
	if i, ok := t.index[item]; ok {
		return i
	}
	if t.index == nil {
		t.index = map[T]int{}
	}
	t.index[item] = len(t.items)
	t.items = append(t.items, item)
	return len(t.items) - 1
}

type variablePlace struct {
	class   *program.Class
	name    string
	nth, of int64
}

// tables is everything that the C refers to by number.
type tables struct {
	program   *program.Program
	symbols   table[string]
	classes   table[*program.Class] // after the kinds
	bodies    table[*rite.Irep]     // those with hooks first
	deps      table[*ssa.Dep]
	constants table[*ssa.Dep]
	functions table[*ssa.Dep]
	integers  table[int64]
	places    table[variablePlace]
	counters  table[*program.Method]
	hooks     map[*rite.Irep][]*rite.Insn
	links     []int
}

const (
	kinds = 12
	none  = 0xffff
)

func (t *tables) class(c *program.Class) int {
	if c == nil {
		return none
	}
	if kind := types.KindOf(c.Name); c.Attached == nil && (kind != types.Object || c.Name == "Object") {
		return slices.Index(types.Any.Each(), kind)
	}
	return kinds + t.classes.add(c)
}

// addHooks numbers the bodies that have hooks. It comes before any other body is named.
func (t *tables) addHooks(starts []*ssa.Func) {
	t.hooks = map[*rite.Irep][]*rite.Insn{}
	for _, f := range starts {
		for _, resume := range f.Resumes {
			for _, hook := range resume.Hooks {
				if t.bodies.add(hook.Body); !slices.Contains(t.hooks[hook.Body], hook.Insn) {
					t.hooks[hook.Body] = append(t.hooks[hook.Body], hook.Insn)
				}
			}
		}
	}
}

// firstHook counts the hooks of the bodies before this one.
func (t *tables) firstHook(body int) (n int) {
	for _, earlier := range t.bodies.items[:min(body, len(t.hooks))] {
		n += len(t.hooks[earlier])
	}
	return n
}

func (t *tables) link(values ...int) int {
	t.links = append(t.links, values...)
	return len(t.links) - len(values)
}
