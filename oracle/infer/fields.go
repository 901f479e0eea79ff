package infer

import (
	"slices"

	"github.com/mrbaot/mrbaot/oracle/types"
)

// hashLiteral makes a Hash from keys and values. If its keys are Symbols as written, each has a type of its own.
func (f *frame) hashLiteral(anchor *cell, pairs []slot) value {
	var names []string
	for pair := range slices.Chunk(pairs, 2) {
		names = append(names, symbolOf(f.maker(pair[0])))
	}
	if len(names) == 0 || slices.Contains(names, "") {
		return f.hashOf(anchor, pairs)
	}
	hash, isNew := f.collection(anchor, byName, "Hash", 0)
	if isNew {
		hash.collection.fields = map[string]*cell{}
		values := &hash.collection.params[1]
		values.in = &cell{feeds: []*cell{values.out}}
	}
	f.write(hash.collection.params[0].in, value{kinds: types.Symbol})
	for i, name := range names {
		f.write(hash.collection.field(name), pairs[2*i+1].value)
	}
	return hash.value()
}

func (c *collection) field(name string) *cell {
	if c.fields[name] == nil {
		all := c.params[1].out
		c.fields[name] = &cell{feeds: []*cell{all}, depth: all.depth}
	}
	return c.fields[name]
}

// callField reads or writes one key of a Hash from hashLiteral, and reports false for any other call.
func (a *analysis) callField(c *call, self value) bool {
	name := symbolOf(c.literal)
	if name == "" || len(self.atoms) == 0 || self.atoms[0].collection == nil || self.atoms[0].collection.fields == nil {
		return false
	}
	hash := self.atoms[0].collection
	switch {
	case c.name == "[]=" && len(c.arguments) == 2:
		a.write(hash.field(name), c.arguments[1])
		a.write(c.site, c.arguments[1])
	case c.name == "[]" || c.name == "delete" || (c.name == "fetch" && !c.hasBlock()):
		// A value stored under a key that is not written out may be under this one.
		found := a.read(hash.field(name)).join(a.read(hash.params[1].in)).with(self.flags)
		if c.name != "fetch" {
			found.flags |= rareNil
		} else if len(c.arguments) == 2 {
			found = found.join(c.arguments[1])
		}
		c.site.open = true
		a.fetch(c.site, found)
	default:
		return false
	}
	return true
}
