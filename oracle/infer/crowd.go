package infer

import (
	"github.com/mrbaot/mrbaot/oracle/sigs"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// A value has room for only so many closures, and a table of handlers may hold more. The crowd is one Proc that
// stands for all those that have found no room: they get its arguments, and it gives their results.

// crowdParams is how many positional arguments the crowd passes on.
const crowdParams = 8

func (a *analysis) newCrowd() *atom {
	crowd := a.newAtom(a.kindClasses[types.Proc])
	crowd.signature = &procedure{result: &cell{}, isCrowd: true}
	for range crowdParams {
		crowd.signature.params = append(crowd.signature.params, &cell{})
	}
	return crowd
}

func (at *atom) isCrowd() bool { return at.signature != nil && at.signature.isCrowd }

// gatherCrowd has the crowd take in the closures that joins have crowded out, and reports whether there were any.
func (a *analysis) gatherCrowd() (changed bool) {
	for _, s := range a.scopes {
		if !s.isCrowdedOut || s.isInCrowd {
			continue
		}
		s.isInCrowd, changed = true, true
		a.feed(s.result, a.crowd.signature.result)
		for _, p := range s.params {
			isLeading := p.Kind == sigs.Required || p.Kind == sigs.Optional
			if isLeading && p.Index < crowdParams {
				a.feed(a.crowd.signature.params[p.Index], p.cell)
			}
		}
	}
	return changed
}

// feed has one cell get whatever another has and gets.
func (a *analysis) feed(from, to *cell) {
	from.feeds = append(from.feeds, to)
	a.write(to, from.value)
}
