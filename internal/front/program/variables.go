package program

// What the source says of an object's instance variables. These are expectations: any code may add or remove one.

import (
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// Variables describes the instance variables of a class's objects.
type Variables struct {
	// Count is how many its methods assign.
	Count int
	// Initial holds those that every new object gets.
	Initial map[string]bool
	// Initialisers holds `initialize` and the methods that it may call on self, which see an object without them.
	Initialisers map[*rite.Irep]bool
}

// Variables looks through the methods of the class and its ancestors.
func (c *Class) Variables() *Variables {
	c.variablesOnce.Do(func() {
		c.variables = &Variables{Count: c.countVariables(), Initial: map[string]bool{}, Initialisers: map[*rite.Irep]bool{}}
		c.followInitialiser(c.Lookup("initialize"), true, map[*Method]bool{})
	})
	return c.variables
}

func (c *Class) countVariables() int {
	isAssigned := map[string]bool{}
	for _, ancestor := range c.Ancestors() {
		for _, m := range ancestor.Methods {
			if m.Kind == AttrWriter {
				isAssigned[m.Ivar] = true
			}
			if m.Kind != Bytecode || m.Library.Bundled {
				continue
			}
			m.Body.Walk(func(body *rite.Irep) {
				for _, in := range body.Insns {
					if in.Op == rite.SetIV {
						isAssigned[in.Sym] = true
					}
				}
			})
		}
	}
	return len(isAssigned)
}

// followInitialiser notes what a method sets, if it is certain to run. The map says how each has been followed so far.
func (c *Class) followInitialiser(m *Method, isCertain bool, wasCertain map[*Method]bool) {
	was, isFollowed := wasCertain[m]
	if m == nil || m.Kind != Bytecode || (isFollowed && (was || !isCertain)) {
		return
	}
	wasCertain[m] = isCertain
	m.Body.Walk(func(body *rite.Irep) {
		c.variables.Initialisers[body] = true
		isSkippable := skippable(body)
		for i, in := range body.Insns {
			runs := isCertain && body == m.Body && !isSkippable[i]
			switch {
			case in.Op == rite.SetIV && runs:
				c.variables.Initial[in.Sym] = true
			case in.Op == rite.Super:
				c.followInitialiser(c.LookupAfter(m.Owner, m.Name), runs, wasCertain)
			case in.Op == rite.SSend || in.Op == rite.SSendB:
				c.followInitialiser(c.Lookup(in.Sym), runs, wasCertain)
			}
		}
	})
}

// skippable marks the instructions that a jump or an early return can pass over.
func skippable(body *rite.Irep) []bool {
	marks := make([]bool, len(body.Insns))
	furthest := 0
	for i, in := range body.Insns {
		marks[i] = i < furthest
		if !in.Op.FallsThrough() && !in.Op.Jumps() {
			furthest = len(body.Insns)
		}
		furthest = slices.Max(append(body.Successors(i), furthest))
	}
	return marks
}
