package infer

import (
	"slices"

	"github.com/mrbaot/mrbaot/oracle/rbs"
	"github.com/mrbaot/mrbaot/oracle/sites"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// maxDepth bounds collections in collections that are guessed, which recursive code would nest for ever.
const maxDepth = 4

// supply says how far a cell has got towards having a value. Code outside the library is the likelier source of
// its value, the less far that is.
type supply uint8

const (
	unreachable supply = iota // nothing in the library can write to it
	unwritten                 // something may, once its receiver is known
	written                   // with nothing yet, or only with nil or false
	fed
)

// cell is a place that holds values, with every class that has been put there.
type cell struct {
	value   value
	readers []*block
	feeds   []*cell // get whatever this one gets
	backing []*cell // the variables that this one is a reading of
	peers   []*cell // the same instance variable in the other classes that share a method which reads it
	depth   int
	mixed   bool // what comes from outside may differ from key to key, so no one use speaks for the rest

	stated   value // what its signature says, if isStated
	isStated bool

	open, listed bool // open: it gets a hole if nothing feeds it
	supply       supply
	hole         *hole
	fallback     value // a parameter's default
	hint         types.Claim

	calls                    []*call // made on what is read from it
	isOperand                bool
	isTested, isTestedForNil bool // the first for any other class

	keepsNil            bool // the code copes with nil here
	rejectsNil          bool // the code would raise for it
	usedAsChar          bool
	comparedWithElement bool    // as in a[i] == b[j], which suits Strings as well as Arrays
	returnedTo          []*cell // the result that it is returned as or, for a result, the calls that get it
}

func (c *cell) noteReturn(to *cell) {
	if len(c.returnedTo) < maxAtoms && !slices.Contains(c.returnedTo, to) {
		c.returnedTo = append(c.returnedTo, to)
	}
}

// endsUpAsChar looks at the callers too, since a scanner fetches in one method and compares in others.
func (c *cell) endsUpAsChar() bool {
	seen := map[*cell]bool{}
	var visit func(*cell) bool
	visit = func(c *cell) bool {
		if seen[c] {
			return false
		}
		seen[c] = true
		return c.usedAsChar || slices.ContainsFunc(c.returnedTo, visit)
	}
	return visit(c)
}

// part names something that belongs to a cell: a type in a signature that was applied there, or a role.
type part struct {
	anchor *cell
	t      *rbs.Type
	role   string
}

func (a *analysis) site(s *scope, key sites.Key) *cell {
	c := s.sites[key]
	if c == nil {
		c = &cell{hint: a.hints.Claims[key]}
		s.sites[key] = c
	}
	return c
}

func (a *analysis) helper(p part) *cell {
	c := a.helpers[p]
	if c == nil {
		c = &cell{depth: p.anchor.depth}
		a.helpers[p] = c
	}
	return c
}

// read returns a cell's value, and has the running block run again when that grows.
func (a *analysis) read(c *cell) value {
	if last := len(c.readers) - 1; a.current != nil && (last < 0 || c.readers[last] != a.current) {
		c.readers = append(c.readers, a.current)
	}
	if c.open && !c.listed {
		c.listed = true
		a.unfed = append(a.unfed, c)
	}
	return c.value
}

// write stores a value as the library's code does.
func (a *analysis) write(c *cell, v value) {
	c.supply = max(c.supply, written)
	if v.substantial() || v.flags&anything != 0 {
		c.supply = fed
	}
	a.writeBack(c, v)
}

// writeBack stores a value that came from the cell's own readers, and so says nothing of where the first one came from.
func (a *analysis) writeBack(c *cell, v value) {
	if c.isStated {
		v = a.conform(c, v)
	}
	a.add(c, v)
}

func (a *analysis) add(c *cell, v value) {
	if c.value.includes(v) {
		return
	}
	c.value = c.value.join(v)
	for _, reader := range c.readers {
		a.wake(reader)
	}
	c.readers = c.readers[:0]
	for _, fedCell := range c.feeds {
		a.write(fedCell, v)
	}
}

// conform keeps, of a value for a cell with a signature, only what evidently goes beyond the signature.
func (a *analysis) conform(c *cell, v value) value {
	v.openHoles(func(h *hole) { h.expected = h.expected.join(c.stated.truthy().known()) })
	if v.flags&(guessed|hinted) != 0 {
		v = value{atoms: v.atoms}.keepAtoms(func(at *atom) bool { return at.collection != nil || at.closure != nil })
	}
	v.flags = 0
	return v.keepAtoms(func(at *atom) bool {
		if at.collection == nil && at.closure == nil && at.signature == nil {
			return at.hole == nil
		}
		twin := slices.IndexFunc(c.stated.atoms, func(stated *atom) bool { return stated.class == at.class })
		if twin >= 0 {
			a.link(c.stated.atoms[twin], at)
		}
		return twin < 0
	})
}

// link has the collection or Proc that a signature describes stand for an actual one.
func (a *analysis) link(stated, actual *atom) {
	pair := [2]*atom{stated, actual}
	if stated == actual || a.linked[pair] {
		return
	}
	a.linked[pair] = true
	switch {
	case stated.signature != nil && actual.closure != nil:
		arguments := make([]value, len(stated.signature.params))
		for i, param := range stated.signature.params {
			arguments[i] = a.read(param)
		}
		a.invoke(&call{site: stated.signature.result, receiver: actual.value(), arguments: arguments})
	case stated.collection == nil || actual.collection == nil:
	case len(stated.collection.slots) > 0:
		for i, slot := range stated.collection.slots {
			a.write(slot, a.element(actual.value(), i))
		}
	default:
		for i, param := range stated.collection.params {
			held := actual.collection.params[i]
			if param.in.isStated && !held.in.isStated && held.in == held.out {
				a.write(held.in, param.in.stated)
			}
			a.write(param.in, a.read(held.out))
		}
	}
}
