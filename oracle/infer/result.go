package infer

import (
	"maps"

	"github.com/mrbaot/mrbaot/oracle/sites"
	"github.com/mrbaot/mrbaot/oracle/types"
)

func (a *analysis) result() *Result {
	copiesOf := map[sites.Key][]*cell{}
	for _, s := range a.scopes {
		if !s.isAwake {
			continue
		}
		for key, c := range s.sites {
			copiesOf[key] = append(copiesOf[key], c)
		}
		copiesOf[sites.ReturnKey(s.irep)] = append(copiesOf[sites.ReturnKey(s.irep)], s.result)
	}
	result := &Result{Facts: make(map[sites.Key]types.Fact, len(copiesOf)), Calls: a.calls, Findings: findings{a}, Steps: a.steps}
	result.DefaultProcs = a.defaults.sites()
	for key, copies := range copiesOf {
		if fact := a.factOf(united(copies)); fact.Claim.Known() {
			result.Facts[key] = fact
		}
	}
	for key, hint := range a.hints.Claims {
		if _, known := result.Facts[key]; !known && hint.Known() {
			result.Facts[key] = types.Fact{Claim: hint, Source: a.hints.Source}
		}
	}
	return result
}

// united gives a cell with what the copies of one site hold, and what is done with them.
func united(copies []*cell) *cell {
	if len(copies) == 1 {
		return copies[0]
	}
	all := &cell{hint: copies[0].hint}
	for _, c := range copies {
		all.value = all.value.join(c.value)
		for _, made := range c.calls {
			all.calls = withLatest(all.calls, made)
		}
		all.isOperand = all.isOperand || c.isOperand
		all.isTested = all.isTested || c.isTested
		all.isTestedForNil = all.isTestedForNil || c.isTestedForNil
		all.keepsNil = all.keepsNil || c.keepsNil
		all.rejectsNil = all.rejectsNil || c.rejectsNil
	}
	return all
}

func (a *analysis) factOf(c *cell) types.Fact {
	fact := types.Fact{Claim: c.claim(), Source: a.sourceOf(c.value)}
	isVague := !isPrecise(fact.Claim) || fact.Claim.IsWide()
	if isVague && !c.hint.Known() {
		if claim := a.likeliest(c); isPrecise(claim) {
			return types.Fact{Claim: claim, Source: types.FromUse}
		}
	}
	return fact
}

// refinedBy gives the result of a second analysis, with the first's word wherever that has none.
func (first *Result) refinedBy(second *Result) *Result {
	maps.Copy(first.Facts, second.Facts)
	maps.Copy(first.Calls, second.Calls)
	maps.Copy(first.DefaultProcs, second.DefaultProcs)
	first.Steps += second.Steps
	return first
}
