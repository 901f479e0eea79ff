package lift

import (
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// field is what a path knows of an instance, class or global variable. Stores always go
// to the VM's own slot too, so exits have nothing to write back.
type field struct {
	holder *value // nil for a global
	name   string
	value  *value
	slot   *ssa.Value  // nil if not known
	isSet  bool        // the variable exists, whatever its value
	claim  types.Claim // for reading it again
}

const mostFields = 12

func (s *state) sameHolder(a, b *value) bool {
	a, b = s.resolve(a), s.resolve(b)
	return a == b || a != nil && b != nil && a.ssa != nil && ssa.Same(a.ssa, b.ssa)
}

func (s *state) field(holder *value, name string) *field {
	for i := range s.fields {
		if f := &s.fields[i]; f.name == name && s.sameHolder(f.holder, holder) {
			return f
		}
	}
	return nil
}

func (l *lifter) remember(f field) {
	if old := l.st.field(f.holder, f.name); old != nil {
		*old = f
		return
	}
	if len(l.st.fields) == mostFields {
		l.st.fields = l.st.fields[1:]
	}
	l.st.fields = append(l.st.fields, f)
}

// forget drops what stores may have made untrue.
func (l *lifter) forget(e *stores) {
	l.st.fields = slices.DeleteFunc(l.st.fields, func(f field) bool { return e.names[f.name] })
	for i := range l.st.fields {
		if e.movesSlots {
			l.st.fields[i].slot = nil
		}
	}
	if l.unit != nil {
		l.unit.grew = l.unit.stores.add(e) || l.unit.grew
	}
}

// stores is what some code may do to variables.
type stores struct {
	names       map[string]bool
	movesSlots  bool // it may add a variable
	changesText bool // it may change what a String holds
}

func (s *stores) add(other *stores) (changed bool) {
	changed = other.movesSlots && !s.movesSlots || other.changesText && !s.changesText
	s.movesSlots, s.changesText = s.movesSlots || other.movesSlots, s.changesText || other.changesText
	for name := range other.names {
		changed = changed || !s.names[name]
		s.names[name] = true
	}
	return changed
}

func (l *lifter) slotOf(holder *value, name string) *ssa.Value {
	known := l.st.field(holder, name)
	if known != nil && known.slot != nil {
		return known.slot
	}
	place := func(class *program.Class) *ssa.Value {
		return ssa.Constant(guards.Token, ssa.Const{Kind: ssa.Place, Class: class, Text: name})
	}
	var slot *ssa.Value
	switch holder = l.now(holder); {
	case holder == nil:
		slot = l.emit(guards.FindGlobal, symbolToken(name), place(nil))
	case holder.class.Attached != nil:
		slot = l.emit(guards.FindClassVar, holder.ssa, symbolToken(name), place(holder.class))
	default:
		slot = l.emit(guards.FindIvar, holder.ssa, symbolToken(name), place(holder.class))
	}
	if known != nil {
		known.slot = slot
	}
	return slot
}

// read gives a variable of a holder whose class is known.
func (l *lifter) read(holder *value, name string, claim types.Claim) *value {
	if holder = l.now(holder); holder != nil && holder.shape == instance {
		return l.part(holder, name)
	}
	if known := l.st.field(holder, name); known != nil {
		known.claim = claim
		v := l.now(known.value)
		if !v.claim.Known() {
			v = l.st.become(v, v.withClaim(claim))
		}
		return v
	}
	slot := l.slotOf(holder, name)
	raw := l.emit(guards.Load, slot)
	if strings.HasPrefix(name, "@@") {
		l.require(l.emit(guards.IsDefined, raw), report.Raises, "the class variable is not set")
	} else {
		raw = l.emit(guards.NilIfUnset, raw)
	}
	v := unknown(raw, claim)
	v.ssa.Name = strings.TrimLeft(name, "@$")
	l.remember(field{holder: holder, name: name, value: v, slot: slot, claim: claim})
	return v
}

// write sets a variable of a holder whose class is known.
func (l *lifter) write(holder *value, name string, v *value) {
	if holder = l.now(holder); holder != nil && holder.shape == instance && l.withPart(holder, name, v) {
		return
	}
	if holder != nil {
		holder = l.escape(holder)
	}
	boxed := l.box(v)
	if strings.HasPrefix(name, "@@") {
		l.read(holder, name, types.Claim{})
	}
	slot, known := l.slotOf(holder, name), l.st.field(holder, name)
	isSet := known != nil && (known.isSet || l.now(known.value).kinds&types.Nil == 0 || strings.HasPrefix(name, "@@"))
	switch {
	case holder == nil:
		l.emit(guards.StoreGlobal, slot, symbolToken(name), boxed)
	case isSet:
		l.emit(guards.Store, holder.ssa, slot, boxed)
	default:
		l.emit(guards.StoreOrAdd, holder.ssa, slot, symbolToken(name), boxed)
	}
	stored := field{holder: holder, name: name, value: v, isSet: true}
	if known != nil {
		stored.claim = known.claim
	}
	if isSet {
		stored.slot = slot
	}
	l.forget(&stores{names: map[string]bool{name: true}, movesSlots: !isSet})
	l.remember(stored)
}

// holderOfIvars gives self, if its instance variables are within reach.
func (l *lifter) holderOfIvars() *value {
	self := l.get(0)
	if self.kinds != types.Object || self.class == nil {
		l.leave(report.Instruction, "an instance variable of an object whose class is unknown")
	}
	return self
}

// holderOfClassVariable gives the class that holds a class variable: the outermost that names it.
func (l *lifter) holderOfClassVariable(name string) *value {
	m := l.frame().method
	i := slices.IndexFunc(m.Scope, func(c *program.Class) bool { return c.Attached == nil })
	if i < 0 || l.frame().isBlock && (m.Owner.IsModule || m.Owner != m.Scope[i] && m.Owner.Attached != m.Scope[i]) {
		l.leave(report.Instruction, "a class variable outside its class")
	}
	holder := m.Scope[i]
	for _, ancestor := range holder.Ancestors() {
		if !ancestor.IsModule && l.namesClassVariable(ancestor, name) {
			holder = ancestor
		}
	}
	l.rely(ssa.Dep{Kind: ssa.HasClassVariable, Name: name, Body: m.Body, Owner: holder})
	return l.classValue(holder)
}

func (s *Session) namesClassVariable(c *program.Class, name string) bool {
	for _, owner := range []*program.Class{c, c.Singleton()} {
		for _, m := range owner.Methods {
			if m.Body != nil && (slices.Contains(m.Body.Syms, name) || m.Body.Parent != nil && slices.Contains(m.Body.Parent.Syms, name)) {
				return true
			}
		}
	}
	return false
}

// counterpart gives the path's value for a holder in the template, and the pattern that they have joined to.
func (j *joiner) counterpart(holder *value) (source, pattern *value, ok bool) {
	if holder = j.st.resolve(holder); holder == nil || holder.isConstant() {
		return holder, holder, true
	}
	source = j.partner[holder]
	pattern = j.pairs[[2]*value{holder, source}]
	return source, pattern, pattern != nil && pattern.shape == real && pattern.kinds == types.Object && pattern.class != nil
}

// field joins a field of the template with the path's, if the path knows it too.
func (j *joiner) field(f field) (field, bool) {
	source, pattern, ok := j.counterpart(f.holder)
	if !ok {
		return f, false
	}
	other := j.st.field(source, f.name)
	if other == nil {
		return f, false
	}
	joined := field{holder: pattern, name: f.name, value: j.value(f.value, other.value), claim: f.claim}
	// A loop finds again what a path has lost, and the VM may come back to one with the variable removed.
	if joined.isSet = f.isSet && other.isSet && !j.isLoop; f.slot != nil && other.slot != nil {
		joined.slot = parameter(guards.Slot)
	}
	j.changed = j.changed || f.slot != nil && joined.slot == nil
	return joined, true
}
