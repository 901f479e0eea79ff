package infer

import (
	"slices"

	"github.com/mrbaot/mrbaot/oracle/sigs"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// noteUse tells the cells that a call's operands came from what is done with them.
func noteUse(c *call, receiver slot, arguments []slot) {
	if from := receiver.origin; from != nil {
		from.calls = withLatest(from.calls, c)
	}
	if len(arguments) == 1 && arithmetic[c.name] {
		for _, from := range [2]*cell{receiver.origin, arguments[0].origin} {
			if from != nil {
				from.isOperand = true
			}
		}
	}
}

// withLatest keeps one call from each site.
func withLatest(calls []*call, c *call) []*call {
	if i := slices.IndexFunc(calls, func(old *call) bool { return old.site == c.site }); i >= 0 {
		calls[i] = c
	} else if len(calls) < maxAtoms {
		calls = append(calls, c)
	}
	return calls
}

// likeliest narrows a cell with too many classes to those that suit its use. They have mostly met in a helper or a
// collection that serves several purposes, and only some come out here.
func (a *analysis) likeliest(c *cell) types.Claim {
	calls := a.tellingCalls(c.calls)
	isUsed := len(calls) > 0 || c.isOperand
	if c.isTested || !isUsed {
		return types.Claim{}
	}
	suited := value{flags: c.value.flags & anything}
	var ownSuit, ownDoNot bool
	a.members(c.value, func(class *sigs.Class, member value) {
		suits := member.isFamily() || a.takesAll(class, calls)
		if suits || (member.kinds == types.Nil && (c.keepsNil || c.isTestedForNil)) {
			suited = suited.join(member)
		}
		if class.Model != nil && a.isAnalysed[class.Model.Library] {
			ownSuit, ownDoNot = ownSuit || suits, ownDoNot || !suits
		}
	})
	switch claim := suited.claim(); {
	case claim.IsWide() && c.isOperand && suited.kinds&numeric != 0:
		return types.Claim{Kinds: suited.kinds & (numeric | types.Nil)}
	case isPrecise(claim) && ownSuit && ownDoNot: // the nodes of a tree, say, which the code tells apart somehow
	case isPrecise(claim):
		return claim
	case c.isOperand && suited.kinds&numeric != 0:
		return types.Claim{Kinds: suited.kinds & (numeric | types.Nil)}
	}
	return types.Claim{}
}

// isPrecise reports whether a claim names all its classes.
func isPrecise(claim types.Claim) bool {
	return claim.Known() && (claim.Kinds&types.Object == 0 || len(claim.Classes) > 0)
}
