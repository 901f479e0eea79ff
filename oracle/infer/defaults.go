package infer

// Reading a Hash that has a default Proc may run that. The compiler prepares for it only where such a Hash may arrive.

import (
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/sites"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// defaults follows the Hashes that `Hash.new { }` makes.
type defaults struct {
	makers  map[*cell]bool      // the results of those calls
	procs   map[*rite.Irep]bool // their blocks, which are given the Hash
	readers map[*cell]*call     // the latest of each call of [], by its result
}

func (a *analysis) noteDefaults(c *call) {
	isHashClass := func(at *atom) bool {
		return at.class != nil && at.class.ClassRef == types.ClassRef{Name: "Hash", Singleton: true}
	}
	switch {
	case c.name == "new" && c.hasBlock() && slices.ContainsFunc(c.receiver.atoms, isHashClass):
		a.defaults.makers[c.site] = true
		for _, at := range c.block.atoms {
			if at.closure != nil {
				a.defaults.procs[at.closure.irep] = true
			}
		}
	case c.name == "[]":
		a.defaults.readers[c.site] = c
	}
}

// sites gives the calls of [] that may read such a Hash.
func (d defaults) sites() map[sites.Key]bool {
	hasProc := map[*atom]bool{}
	for maker := range d.makers {
		for _, at := range maker.value.atoms {
			hasProc[at] = true
		}
	}
	found := map[sites.Key]bool{}
	for _, c := range d.readers {
		isUnknown := len(d.makers) > 0 && c.receiver.undecided()
		isInProc := d.procs[c.key.Irep]
		if isUnknown || isInProc || slices.ContainsFunc(c.receiver.atoms, func(at *atom) bool { return hasProc[at] }) {
			found[c.key] = true
		}
	}
	return found
}
