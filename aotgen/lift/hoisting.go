package lift

// A variable that every round of a loop reads is read once before it, and then carried round in the template.
// Likewise a guard that every round makes, of an object that no round replaces, is made once before it.

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

func unhoisted(lp *loop, name string) decision {
	return decision{verdict: doNotHoist, at: lp.key, variable: name}
}

// noteWanted finds the variables that this back edge and all earlier ones know, of objects that the loop does not change.
func (l *lifter) noteWanted(lp *loop, j *abstract.Joiner) {
	var wanted []abstract.Field
	for _, field := range l.st.Fields {
		holder, isInvariant := l.patternOf(lp, field.Holder)
		if !isInvariant || !field.Claim.Known() || l.hasDecided(unhoisted(lp, field.Name)) {
			continue
		}
		isSame := func(other abstract.Field) bool {
			return other.Name == field.Name && l.st.SameHolder(other.Holder, holder)
		}
		isCarried := slices.ContainsFunc(lp.template.Fields, isSame)
		othersKnowIt := !lp.isClosed || slices.ContainsFunc(lp.wanted, isSame)
		if othersKnowIt && !isCarried {
			loaded := abstract.Unknown(abstract.Parameter(guards.Boxed), field.Claim)
			pattern := j.Existing(loaded, l.Current(field.Value))
			wanted = append(wanted, abstract.Field{Holder: holder, Name: field.Name, Value: pattern, Slot: field.Slot, Claim: field.Claim})
		}
	}
	lp.wanted = wanted
}

// noteProved finds the values whose class this back edge and all earlier ones know, and the header does not.
func (l *lifter) noteProved(lp *loop) {
	proved := map[*value]proof{}
	slots := l.slotsOf(l.st)
	for i, pattern := range lp.template.Slots {
		if pattern == nil || slots[i] == nil || !pattern.MayBeDemanded() {
			continue
		}
		now := l.Current(slots[i])
		isUnboxedHeader := now.SSA != nil && now.SSA.IsResultOf(guards.UnboxObject) && now.SSA.Def.Args[0] == lp.values[pattern].SSA
		found := proof{Kinds: now.Kinds, Class: now.Class}
		othersKnowIt := !lp.isClosed || lp.proved[pattern] == found
		if isUnboxedHeader && found.IsResolvable() && othersKnowIt {
			proved[pattern] = found
		}
	}
	lp.proved = proved
}

// patternOf gives the template's pattern for a holder, if that is the same object on every round.
func (l *lifter) patternOf(lp *loop, holder *value) (*value, bool) {
	holder = l.Current(holder)
	if holder == nil || holder.IsConstant() {
		return holder, true
	}
	slots := l.slotsOf(l.st)
	for i, pattern := range lp.template.Slots {
		if pattern == nil || pattern.Class == nil || pattern.Kinds != types.Object || slots[i] == nil {
			continue
		}
		if lp.values[pattern].SSA == holder.SSA && slots[i].SSA == holder.SSA {
			return pattern, true
		}
	}
	return nil, false
}

// hoist adds the guards and then the wanted variables to a loop's template, once the rest of it has stopped changing.
func (l *lifter) hoist(lp *loop) {
	t := l.unit.decisions.templates[lp.key]
	hasSettled := t == lp.template
	if hasSettled && len(lp.proved) > 0 && !l.hasDecided(hasHoistedGuards.at(lp.key)) {
		for pattern, p := range lp.proved {
			pattern.Demand(p)
		}
		l.decide(hasHoistedGuards.at(lp.key), "a loop's guards can be made before it")
		return
	}
	hasRoom := len(t.Fields) < abstract.MostFields/2
	if hasSettled && hasRoom && len(lp.wanted) > 0 && !l.hasDecided(hasHoisted.at(lp.key)) {
		l.unit.decisions.templates[lp.key] = &abstract.Template{Slots: t.Slots, Fields: slices.Concat(t.Fields, lp.wanted)}
		l.decide(hasHoisted.at(lp.key), "a loop's variables can be read before it")
	}
}
