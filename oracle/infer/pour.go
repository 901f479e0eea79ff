package infer

import (
	"slices"

	"github.com/mrbaot/mrbaot/oracle/rbs"
	"github.com/mrbaot/mrbaot/oracle/sigs"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// context gives a meaning to the types in one signature.
type context struct {
	anchor    *cell // owns the collections that the types make
	class     *sigs.Class
	self      value
	variables []binding
	flags     flags
	isCore    bool
	declaring bool // the types describe the library's own cells, which its code writes to as well
}

type binding struct {
	name string
	port
}

func (x *context) variable(name string) (port, bool) {
	for _, b := range slices.Backward(x.variables) {
		if b.name == name {
			return b.port, true
		}
	}
	return port{}, false
}

func (a *analysis) declaring(class *sigs.Class, self value) context {
	return context{class: class, self: self, flags: declared, declaring: true}
}

// declare gives a cell its signature. It does nothing and reports false if the types admit anything.
func (a *analysis) declare(x context, c *cell, declaredTypes ...*rbs.Type) bool {
	if len(declaredTypes) == 0 || slices.ContainsFunc(declaredTypes, a.isVague) {
		return false
	}
	if x.anchor == nil {
		x.anchor = c
	}
	for _, t := range declaredTypes {
		a.pour(&x, t, c)
	}
	c.stated, c.isStated, c.open = c.value, true, false
	return true
}

func (a *analysis) alternativesOf(t *rbs.Type) []*rbs.Type {
	flat, cached := a.alternatives[t]
	if !cached {
		flat = a.env.Alternatives(t)
		a.alternatives[t] = flat
	}
	return flat
}

// isVague reports whether a type, by itself, leaves a value's class open.
func (a *analysis) isVague(t *rbs.Type) bool {
	return slices.ContainsFunc(a.alternativesOf(t), func(t *rbs.Type) bool {
		switch t.Kind {
		case rbs.Untyped, rbs.Void, rbs.Interface, rbs.Alias, rbs.Variable, rbs.Intersection:
			return true
		case rbs.Nominal, rbs.Singleton:
			return a.isBroad(a.env.Ref(types.ClassRef{Name: t.Name, Singleton: t.Kind == rbs.Singleton}))
		}
		return false
	})
}

// pour writes the values of a type to a cell.
func (a *analysis) pour(x *context, t *rbs.Type, into *cell) {
	for _, alternative := range a.alternativesOf(t) {
		switch v := a.valuesOf(x, alternative).with(x.flags); {
		case alternative.Kind == rbs.Variable && into == x.anchor:
			a.fetch(into, v)
		case alternative.Kind != rbs.Variable && v.flags&anything != 0:
			a.dig(into)
		default:
			a.write(into, v)
		}
	}
}

func (a *analysis) valuesOf(x *context, t *rbs.Type) value {
	switch t.Kind {
	case rbs.Bottom:
		return value{}
	case rbs.Nil:
		if x.isCore && t == sigs.OptionalNil {
			return value{flags: rareNil}
		}
		return null
	case rbs.Bool:
		return boolean
	case rbs.Self:
		return x.self
	case rbs.Instance:
		return a.kindOf(x.anchor, x.class.Plain())
	case rbs.Class:
		if x.class.Singleton && x.isCore {
			return unknown
		}
		return a.instance(nil, x.class.Meta())
	case rbs.Singleton:
		return a.kindOf(x.anchor, a.env.Class(t.Name).Meta())
	case rbs.Literal:
		return a.instance(x.anchor, a.env.Class(t.Name))
	case rbs.Variable:
		if bound, found := x.variable(t.Name); found {
			return a.read(bound.out)
		}
		unbound := a.helper(part{x.anchor, t, "unbound"})
		a.dig(unbound)
		return a.read(unbound)
	case rbs.Nominal:
		if len(t.Args) > 0 && typeParams[t.Name] > 0 {
			return a.collectionOf(x, t, t.Name)
		}
		return a.kindOf(x.anchor, a.env.Class(t.Name))
	case rbs.Tuple:
		return a.collectionOf(x, t, "Array")
	case rbs.Record:
		return a.collectionOf(x, t, "Hash")
	case rbs.Proc:
		return a.procedureOf(x, t)
	}
	return unknown
}

func (a *analysis) collectionOf(x *context, t *rbs.Type, className string) value {
	length := 0
	if t.Kind == rbs.Tuple {
		length = len(t.Args)
	}
	at, isNew := a.collection(x.anchor, t, className, length)
	// Only the core's types depend on the call, and they are not recursive as a gem's aliases may be.
	if !isNew && !x.isCore {
		return at.value()
	}
	for i, slot := range at.collection.slots {
		a.fillPart(x, slot, t.Args[i])
	}
	for i, param := range at.collection.params {
		switch {
		case t.Kind == rbs.Record:
			var parts []*rbs.Type
			for _, field := range t.Fields {
				parts = append(parts, []*rbs.Type{field.Key, field.Type}[i])
			}
			a.fillPart(x, param.in, parts...)
		case t.Kind == rbs.Nominal && i < len(t.Args):
			a.fillPart(x, param.in, t.Args[i])
		}
	}
	return at.value()
}

// fillPart gives the elements of a collection, or the result of a Proc, their types.
func (a *analysis) fillPart(x *context, c *cell, partTypes ...*rbs.Type) {
	switch {
	case !x.declaring:
		for _, t := range partTypes {
			a.pour(x, t, c)
		}
	case !a.declare(*x, c, partTypes...):
		a.dig(c)
	}
}

func (a *analysis) procedureOf(x *context, t *rbs.Type) value {
	at, isNew := a.procedure(x.anchor, t)
	if isNew {
		for _, declaredParam := range slices.Concat(t.Function.Required, t.Function.Optional) {
			c := &cell{open: true, supply: unwritten}
			at.signature.params = append(at.signature.params, c)
			a.declare(*x, c, declaredParam.Type)
		}
		a.fillPart(x, at.signature.result, t.Function.Result)
	}
	return at.value()
}
