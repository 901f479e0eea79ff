package emit

// A jump gives all of a block's parameters their values at once, and a return fills all of its cells at once.
// This is the usual parallel move.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

// move is one of several assignments that happen at once.
type move struct {
	to   string
	rep  guards.Rep
	from *ssa.Value
}

// moveAll goes through temporaries if a move would overwrite what a later one reads.
func (w *function) moveAll(moves []move) {
	moves = slices.DeleteFunc(moves, func(m move) bool { return m.to == w.stored(m.from, m.rep) })
	if !w.overwritesASource(moves) {
		for _, m := range moves {
			w.printf("%s = %s;", m.to, w.stored(m.from, m.rep))
		}
		return
	}
	w.printf("{")
	for i, m := range moves {
		w.printf("  %s = %s;", declaration(m.rep.CType(), fmt.Sprintf("next%d", i)), w.stored(m.from, m.rep))
	}
	for i, m := range moves {
		w.printf("  %s = next%d;", m.to, i)
	}
	w.printf("}")
}

func (w *function) overwritesASource(moves []move) bool {
	isWritten := map[string]bool{}
	for _, m := range moves {
		for _, part := range w.partsOf(m.from) {
			if isWritten[storageOf(part)] {
				return true
			}
		}
		isWritten[storageOf(m.to)] = true
	}
	return false
}

// storageOf names a place in one way, whether the code gives its address or one member of its union.
func storageOf(code string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(code, "&"), "].")
	return name
}
