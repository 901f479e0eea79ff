package emit

import (
	"strconv"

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

// variablePlace is an inline cache: where a variable was last found. A new object's layout takes a run of them.
type variablePlace struct {
	class     *program.Class
	name      string
	nth, last int64
}

func (p variablePlace) isInRun() bool { return p.last > 0 }

func (p variablePlace) key() string {
	if p.class == nil {
		return p.name
	}
	return p.class.String() + p.name
}

// tables is everything that the C refers to by number.
type tables struct {
	program   *program.Program
	symbols   table[string]
	classes   table[*program.Class] // after the kinds
	bodies    table[*rite.Irep]     // those with shadows first
	deps      table[*ssa.Dep]
	constants table[*ssa.Dep]
	functions table[*ssa.Dep]
	integers  table[int64]
	places    table[variablePlace]
	counters  table[*program.Method]
	shadowTable
	siteTable
	links []int

	part     *part // that is being written
	isStable bool  // stable.go says what that means

	hasFillings bool // some exit rebuilds the frame of Array#initialize in C
}

func (t *tables) class(c *program.Class) int {
	if c == nil {
		return none
	}
	kind := types.KindOf(c.Name)
	isKind := c.Attached == nil && kind.String() == c.Name
	if isKind {
		return codeOf(kindIndexes, kind)
	}
	return kindCount + t.classes.add(c)
}

// firstPlace gives the C for the index of the place, or of the run of places, that a constant names.
func (t *tables) firstPlace(c *ssa.Const) string {
	place := variablePlace{class: c.Class, name: c.Text, last: c.Int}
	first := t.places.add(place)
	if !place.isInRun() {
		return strconv.Itoa(first)
	}
	for place.nth < place.last {
		place.nth++
		t.places.add(place)
	}
	return t.number(first)
}

// link appends to the links, and gives the index of the first of these.
func (t *tables) link(values ...int) int {
	t.links = append(t.links, values...)
	return len(t.links) - len(values)
}
