package abstract

import (
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// counterpart gives the path's value for a holder in the template, and the pattern that they have joined to.
func (j *Joiner) counterpart(holder *Value) (source, pattern *Value, ok bool) {
	holder = j.heap.Resolve(holder)
	if holder == nil || holder.IsConstant() {
		return holder, holder, true
	}
	source = j.partner[holder]
	pattern = j.pairs[[2]*Value{holder, source}]
	if pattern == nil {
		return nil, nil, false
	}
	return source, pattern, pattern.Shape == Real && pattern.Kinds == types.Object && pattern.Class != nil
}

// field joins a field of the template with the path's, if the path knows it too.
func (j *Joiner) field(field Field) (Field, bool) {
	source, pattern, ok := j.counterpart(field.Holder)
	if !ok {
		return field, false
	}
	known := j.heap.Field(source, field.Name)
	if known == nil {
		return field, false
	}
	return j.joinFields(pattern, field, *known), true
}

func (j *Joiner) joinFields(holder *Value, field, other Field) Field {
	joined := Field{Holder: holder, Name: field.Name, Value: j.value(field.Value, other.Value), Claim: field.Claim}
	// The VM may come back to a loop with the variable removed.
	joined.IsSet = field.IsSet && other.IsSet && !j.IsLoop
	if field.Slot != nil && other.Slot != nil {
		joined.Slot = Parameter(guards.Slot)
	} else if field.Slot != nil {
		j.Changed = true
	}
	return joined
}

// WithLoaded joins a loop's variables with those of the way in, which will read the ones that it lacks.
func (j *Joiner) WithLoaded(fields []Field) (joined []Field) {
	for _, field := range fields {
		source, pattern, ok := j.counterpart(field.Holder)
		if !ok {
			continue
		}
		loaded := Field{Value: Unknown(Parameter(guards.Boxed), field.Claim)}
		if known := j.heap.Field(source, field.Name); known != nil {
			loaded = *known
		} else if source != nil && j.heap.Resolve(source).Shape != Real {
			continue
		}
		loaded.Slot = field.Slot
		joined = append(joined, j.joinFields(pattern, field, loaded))
	}
	return joined
}
