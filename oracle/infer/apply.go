package infer

import (
	"slices"

	"github.com/mrbaot/mrbaot/oracle/rbs"
	"github.com/mrbaot/mrbaot/oracle/sigs"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// fit says how well arguments suit an overload, worst first.
type fit uint8

const (
	misfit  fit = iota
	waiting     // nothing is known of an argument yet
	partial
	complete
)

// apply makes a call of a method that only has a signature.
func (a *analysis) apply(c *call, m *sigs.Method, class *sigs.Class, self value) {
	overloads := c.overloadsIn(m)
	if len(overloads) == 0 {
		a.dig(c.site)
		return
	}
	x := context{anchor: c.site, class: class, self: self, flags: self.flags, isCore: m.Origin == sigs.Core}
	if !x.isCore {
		x.flags |= declared
	}
	a.bindClassParams(&x, m)
	agree := !slices.ContainsFunc(overloads, func(f *rbs.Function) bool { return f.Result.Text != overloads[0].Result.Text })
	applied := false
	for _, f := range overloads {
		suits := a.fitOf(c, f)
		if suits == waiting && !agree {
			a.expectArguments(&x, c, f)
			return
		}
		if suits != misfit || len(overloads) == 1 {
			a.applyOverload(x, c, f)
			applied = true
		}
		if suits == complete || suits == waiting {
			return
		}
	}
	if !applied {
		c.site.open, c.site.supply = true, max(c.site.supply, written)
	}
}

// overloadsIn lists the overloads that take the call's number of arguments, preferring those that agree about a block.
func (c *call) overloadsIn(m *sigs.Method) []*rbs.Function {
	var suited, others []*rbs.Function
	for _, f := range m.Overloads {
		switch {
		case !c.splat && !f.Accepts(len(c.positionalFor(f))):
		case f.BlockOptional || c.hasBlock() == (f.Block != nil):
			suited = append(suited, f)
		case f.Block == nil:
			others = append(others, f)
		}
	}
	if (len(suited) == 0 && !c.hasBlock()) || len(suited) > 0 {
		return suited
	}
	return others
}

func (c *call) positionalFor(f *rbs.Function) []value {
	if len(c.keywords) > 0 && len(f.Keywords) == 0 && f.KeywordRest == nil {
		return append(slices.Clip(c.arguments), c.hash)
	}
	return c.arguments
}

// eachArgument pairs the call's arguments with their types in an overload.
func (c *call) eachArgument(f *rbs.Function, visit func(*rbs.Type, value)) {
	if c.splat {
		if f.Rest != nil {
			visit(f.Rest.Type, c.arguments[0])
		}
		return
	}
	arguments := c.positionalFor(f)
	for i, argument := range arguments {
		if t := f.ParamAt(i, len(arguments)); t != nil {
			visit(t, argument)
		}
	}
	for _, given := range c.keywords {
		if t := f.Keyword(given.name); t != nil && given.name != "" {
			visit(t, given.value)
		}
	}
}

func (a *analysis) fitOf(c *call, f *rbs.Function) fit {
	worst := complete
	c.eachArgument(f, func(t *rbs.Type, argument value) { worst = min(worst, a.fitOfArgument(t, argument)) })
	if c.splat {
		return min(worst, partial)
	}
	return worst
}

func (a *analysis) fitOfArgument(t *rbs.Type, argument value) fit {
	admitted := a.admittedBy(t)
	if admitted == nil {
		return complete
	}
	var suited, unsuited bool
	a.members(argument, func(class *sigs.Class, member value) {
		isAdmitted := slices.ContainsFunc(admitted, class.IsA)
		suited, unsuited = suited || isAdmitted, unsuited || (!isAdmitted && member.kinds != types.Nil)
	})
	switch {
	case argument.flags&anything != 0 || (suited && unsuited):
		return partial
	case suited:
		return complete
	case unsuited:
		return misfit
	}
	return waiting
}

// admittedBy lists the classes that a parameter's type admits, or nil for any.
func (a *analysis) admittedBy(t *rbs.Type) []*sigs.Class {
	classes, cached := a.admitted[t]
	if !cached {
		names, _ := a.env.Admitted(a.env.Class("Object"), t)
		for _, name := range names {
			classes = append(classes, a.env.Class(name))
		}
		a.admitted[t] = classes
	}
	return classes
}

// bindClassParams connects the type variables of a method's class to what the receiver holds.
func (a *analysis) bindClassParams(x *context, m *sigs.Method) {
	if len(m.ClassParams) == 0 || len(x.self.atoms) == 0 || x.self.atoms[0].collection == nil {
		return
	}
	bind := func(names []string, ports []port) {
		x.variables = nil
		for i, name := range names[:min(len(names), len(ports))] {
			x.variables = append(x.variables, binding{name, ports[i]})
		}
	}
	ports := x.self.atoms[0].collection.params
	if m.Owner != x.class {
		arguments, ownNames := x.class.MixinArguments(m.Owner)
		bind(ownNames, ports)
		ports = nil
		for _, argument := range arguments {
			held := a.helper(part{x.anchor, argument, "mixin"})
			a.pour(x, argument, held)
			ports = append(ports, port{held, held})
		}
	}
	bind(m.ClassParams, ports)
}

func (a *analysis) applyOverload(x context, c *call, f *rbs.Function) {
	for _, name := range f.TypeParams {
		held := a.helper(part{c.site, f.Result, name})
		x.variables = append(slices.Clip(x.variables), binding{name, port{held, held}})
	}
	a.expectArguments(&x, c, f)
	c.eachArgument(f, func(t *rbs.Type, argument value) { a.bind(&x, t, argument) })
	if f.Block != nil && c.hasBlock() {
		var arguments []value
		for _, param := range f.Block.Required {
			yielded := a.helper(part{c.site, param.Type, "yielded"})
			a.pour(&x, param.Type, yielded)
			arguments = append(arguments, a.read(yielded))
		}
		result := a.helper(part{c.site, f.Block.Result, "block"})
		a.yield(c, arguments, result)
		a.bind(&x, f.Block.Result, a.read(result))
	}
	a.pour(&x, f.Result, c.site)
}

// bind stores v, or its parts, in the type variables that t has at their places.
func (a *analysis) bind(x *context, t *rbs.Type, v value) {
	switch t.Kind {
	case rbs.Variable:
		if bound, found := x.variable(t.Name); found {
			a.write(bound.in, v)
		}
	case rbs.Union, rbs.Optional:
		a.bind(x, t.Args[0], v.truthy())
	case rbs.Tuple:
		for i, part := range t.Args {
			a.bind(x, part, a.element(v, i))
		}
	case rbs.Nominal:
		for i, part := range t.Args[:min(len(t.Args), typeParams[t.Name])] {
			a.bind(x, part, a.contents(v, t.Name, i))
		}
	}
}

// expectArguments tells the holes among the arguments what the overload takes. Any number suits arithmetic,
// and any key a receiver that may also be a Hash.
func (a *analysis) expectArguments(x *context, c *call, f *rbs.Function) {
	mayBeKey := x.class == a.kindClasses[types.Array] &&
		slices.ContainsFunc(c.receiver.atoms, func(at *atom) bool { return at.class == a.kindClasses[types.Hash] })
	if !mayBeKey && (!arithmetic[c.name] || x.self.kinds&numeric == 0) {
		c.eachArgument(f, a.expect)
	}
}

func (a *analysis) expect(t *rbs.Type, v value) {
	if t.Kind == rbs.Nominal && t.Name == "Range" && len(t.Args) == 1 {
		a.expect(t.Args[0], a.contents(v, "Range", 0))
	}
	v.openHoles(func(h *hole) {
		switch first := a.alternativesOf(t); {
		case len(first) == 0 || first[0].Kind != rbs.Nominal || a.isVague(t):
		case first[0].Name == "Numeric":
			h.beside |= numeric
		case len(first) > 1:
			h.equalTo |= types.KindOf(first[0].Name) & scalars
		default:
			h.expected = h.expected.join(a.kindOf(h.cell, a.env.Class(first[0].Name)).known())
		}
	})
}

// agreedResult is the class that every method with a name returns, such as size or to_s; or nothing.
func (a *analysis) agreedResult(name string) value {
	agreed, cached := a.consensus[name]
	if !cached {
		agreed = a.findAgreedResult(name)
		a.consensus[name] = agreed
	}
	return agreed
}

func (a *analysis) findAgreedResult(name string) (agreed value) {
	// Whoever redefines one of Object's methods, or a comparison, keeps to its result.
	isUniversal := a.lookup(a.env.Class("Comparable"), name).signature != nil
	if !isUniversal && (a.isOwnName(name) || !unmistakable[name]) {
		return value{}
	}
	for _, m := range a.env.Named(name) {
		if m.Origin != sigs.Core {
			continue
		}
		for _, t := range a.env.Alternatives(m.Results()...) {
			switch kind := types.KindOf(t.Name); {
			case t.Kind == rbs.Bool:
				agreed.kinds |= types.Bool
			case t == sigs.OptionalNil:
			case t.Kind == rbs.Nominal && kind.Within(scalars):
				agreed.kinds |= kind
			default:
				return value{}
			}
		}
	}
	if !agreed.kinds.Single() && agreed.kinds != types.Bool {
		return value{}
	}
	return agreed
}

// unmistakable lists core methods whose names no other class is likely to use for another result.
var unmistakable = setOf("size length bytesize count to_i to_f to_sym empty? include? key? any? all? none? zero? start_with? end_with?")
