package abstract

import (
	"maps"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// Heap is what one path knows beyond its registers: what has become of each value, and what variables hold.
type Heap struct {
	Fields     []Field
	successors map[*Value]*Value
}

// Field is what a path knows of an instance, class or global variable. Stores always go
// to the VM's own slot too, so exits have nothing to write back.
type Field struct {
	Holder *Value // nil for a global
	Name   string
	Value  *Value
	Slot   *ssa.Value  // nil if not known
	IsSet  bool        // the variable exists, whatever its value
	Claim  types.Claim // for reading it again
}

// MostFields limits the variables that a path remembers, since each may take a register.
const MostFields = 12

// Clone gives a heap for another path.
func (h *Heap) Clone() Heap { return Heap{slices.Clone(h.Fields), maps.Clone(h.successors)} }

// WithoutFields gives the same values, and no variables.
func (h *Heap) WithoutFields() *Heap { return &Heap{successors: h.successors} }

// Resolve gives what v has become on this path: narrowed, changed or made.
func (h *Heap) Resolve(v *Value) *Value {
	for h.successors[v] != nil {
		v = h.successors[v]
	}
	return v
}

// Become makes every reference to old stand for its successor, which it gives.
func (h *Heap) Become(old, successor *Value) *Value {
	old = h.Resolve(old)
	if old == successor {
		return successor
	}
	if h.successors == nil {
		h.successors = map[*Value]*Value{}
	}
	h.successors[old] = successor
	return successor
}

// Reach visits v and the values inside it, except those already seen.
func (h *Heap) Reach(v *Value, seen map[*Value]bool, visit func(*Value)) {
	v = h.Resolve(v)
	if v == nil || seen[v] {
		return
	}
	seen[v] = true
	visit(v)
	for _, part := range v.Parts {
		h.Reach(part, seen, visit)
	}
}

// Holds reports whether v, or a value inside it, matches.
func (h *Heap) Holds(v *Value, matches func(*Value) bool) (found bool) {
	v = h.Resolve(v)
	if v == nil {
		return false
	}
	if len(v.Parts) == 0 {
		return matches(v)
	}
	h.Reach(v, map[*Value]bool{}, func(part *Value) { found = found || matches(part) })
	return found
}

// HoldsProc reports whether v is, or holds, a Proc that has not been made.
func (h *Heap) HoldsProc(v *Value) bool { return h.Holds(v, (*Value).IsUnmadeProc) }

// SameHolder reports whether two values are known to be one object.
func (h *Heap) SameHolder(a, b *Value) bool {
	a, b = h.Resolve(a), h.Resolve(b)
	if a == nil || b == nil {
		return a == b
	}
	return a == b || (a.SSA != nil && ssa.Same(a.SSA, b.SSA))
}

// Field gives what is known of a variable, or nil.
func (h *Heap) Field(holder *Value, name string) *Field {
	for i := range h.Fields {
		field := &h.Fields[i]
		if field.Name == name && h.SameHolder(field.Holder, holder) {
			return field
		}
	}
	return nil
}

// Remember notes a variable, in place of the oldest if there are too many.
func (h *Heap) Remember(field Field) {
	if old := h.Field(field.Holder, field.Name); old != nil {
		*old = field
		return
	}
	if len(h.Fields) == MostFields {
		h.Fields = h.Fields[1:]
	}
	h.Fields = append(h.Fields, field)
}

// Forget drops what stores may have made untrue.
func (h *Heap) Forget(stores *Stores) {
	h.Fields = slices.DeleteFunc(h.Fields, func(field Field) bool { return stores.All || stores.Names[field.Name] })
	if stores.MovesSlots {
		for i := range h.Fields {
			h.Fields[i].Slot = nil
		}
	}
}

// Stores is what some code may do to variables and Strings: its side effects.
type Stores struct {
	Names       map[string]bool
	All         bool // it runs code that the compiler has not seen
	MovesSlots  bool // it may add a variable to an object, or freeze one
	ChangesText bool // it may change what a String holds
}

// Add takes in what other code may do, and says whether any of it was new.
func (s *Stores) Add(other *Stores) (grew bool) {
	grew = (other.All && !s.All) || (other.MovesSlots && !s.MovesSlots) || (other.ChangesText && !s.ChangesText)
	s.All = s.All || other.All
	s.MovesSlots = s.MovesSlots || other.MovesSlots
	s.ChangesText = s.ChangesText || other.ChangesText
	if s.Names == nil {
		s.Names = map[string]bool{}
	}
	for name := range other.Names {
		grew = grew || !s.Names[name]
		s.Names[name] = true
	}
	return grew
}
