package infer

import (
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/oracle/sigs"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// hole is the values that reach a cell from outside the library, with the evidence of what they are.
type hole struct {
	cell        *cell
	provisional bool // it was dug because the cell was unfed, and goes if the library feeds it after all
	local       bool // what other methods do with it is no evidence
	onlyWidens  bool // the library feeds the cell, so only Floats for its Integers are in question
	closed      bool

	computed *atom // stands for the results of arithmetic on it
	source   *hole // set in the hole of such an atom, which gathers evidence and is never filled

	calls            []*call    // made on it, the latest from each site
	expected         value      // by the signatures of what it is passed to
	beside           types.Kind // the other operands of arithmetic and ordering
	isOperand        bool
	isCalculatedWith bool    // by an operator other than +
	countedAt        []*cell // the operations whose other operand suggests an Integer
	equalTo          types.Kind
	tested           []*sigs.Class
	testedTruth      bool
	duckTyped        bool
	destructured     bool

	weighed    bool // guess and confidence are up to date
	guess      value
	confidence confidence
}

// maxAbandonments bounds how often an unknown value is guessed afresh further on. Each time is a round of the whole library.
const maxAbandonments = 12

// confidence ranks guesses, best first.
type confidence uint8

const (
	certain confidence = iota // the code would raise for another class
	likely
	plausible
	possible
	clueless
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// dig says that values from outside the library reach a cell.
func (a *analysis) dig(c *cell) {
	switch {
	case c.hole != nil:
		c.hole.provisional, c.hole.onlyWidens = false, false
	case c.isStated:
	case c.depth > maxDepth || c.mixed:
		a.write(c, unknown)
	default:
		c.hole = &hole{cell: c}
		a.holes = append(a.holes, c.hole)
		at := a.newAtom(nil)
		at.hole = c.hole
		a.add(c, at.value())
	}
}

// fetch writes a value that was taken from a collection, a variable or a call. If it may be anything, its use in this
// method may still tell.
func (a *analysis) fetch(c *cell, v value) {
	if v.flags&anything != 0 && (a.abandonments < maxAbandonments || c.hole != nil) {
		v = v.known()
		a.dig(c)
		if c.hole != nil {
			c.hole.local = true
		}
	}
	a.write(c, v)
}

// digUnfed digs the open cells whose supply has got no further than a stage, and reports whether there were any.
func (a *analysis) digUnfed(stage supply) (changed bool) {
	a.unfed = slices.DeleteFunc(a.unfed, func(c *cell) bool {
		if c.supply == fed || c.hole != nil || c.isStated {
			return true
		}
		// A class may include a module and never call the methods that read this variable.
		isUnused := c.supply == unreachable && slices.ContainsFunc(c.peers, func(peer *cell) bool { return peer.supply > unreachable })
		if isUnused || c.supply > stage || (c.supply == written && c.value.undecided()) {
			return false
		}
		a.dig(c)
		if c.hole != nil {
			c.hole.provisional = true
		}
		changed = true
		return true
	})
	return changed
}

// fill closes the holes that can be guessed with some confidence, and reports whether there were any.
func (a *analysis) fill(least confidence) bool {
	var filled []*hole
	// Weighing makes values, and so may dig more holes.
	for _, h := range slices.Clone(a.holes) {
		if h.provisional && h.cell.supply == fed {
			h.close()
			continue
		}
		if !h.weighed {
			h.guess, h.confidence = a.weigh(h)
			h.weighed = true
		}
		if h.confidence <= least {
			h.close()
			filled = append(filled, h)
		}
	}
	a.holes = slices.DeleteFunc(a.holes, func(h *hole) bool { return h.closed })
	for _, h := range filled {
		if !h.onlyWidens {
			a.write(h.cell, h.guess)
		} else if h.guess.kinds&types.Float != 0 {
			a.write(h.cell, value{kinds: types.Float, flags: guessed})
		}
	}
	return len(filled) > 0
}

// abandonHoles gives up on the holes that are left, and reports whether there were any.
func (a *analysis) abandonHoles() bool {
	abandoned := a.holes
	a.holes = nil
	a.abandonments++
	for _, h := range abandoned {
		h.close()
		if !h.onlyWidens {
			a.write(h.cell, unknown)
		}
	}
	return len(abandoned) > 0
}

func (h *hole) close() {
	h.closed = true
	if h.computed != nil {
		h.computed.hole.closed = true
	}
}

func (h *hole) noteTest(class *sigs.Class) {
	if class == nil {
		h.testedTruth = true
	} else if !slices.Contains(h.tested, class) {
		h.tested = append(h.tested, class)
	}
}
