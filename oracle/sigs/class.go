package sigs

import (
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle/rbs"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// Class is a class, module or singleton class that the program has, that a signature declares, or both.
type Class struct {
	types.ClassRef
	Model *program.Class // nil if the program lacks it

	env            *Env
	declaredSuper  *Class
	declaredModule bool
	mixins         []mixin
	methods        map[string]*Method
	variables      map[string]*Variable
	ancestors      []*Class
	family         []*Class
}

// mixin is an include, whose type arguments may use the includer's parameters.
type mixin struct {
	module *rbs.Type
	params []string
	origin Origin
}

// Class returns the class with a full path. It is never nil.
func (e *Env) Class(name string) *Class { return e.Ref(types.ClassRef{Name: name}) }

// Of returns the Class of one of the program's. Those without a name are all Object.
func (e *Env) Of(model *program.Class) *Class {
	if model.Name == "" {
		return e.Class("Object")
	}
	return e.Ref(types.ClassRef{Name: model.Name, Singleton: model.Attached != nil})
}

// Ref returns the class that ref names. It is never nil.
func (e *Env) Ref(ref types.ClassRef) *Class {
	c := e.classes[ref]
	if c == nil {
		c = &Class{ClassRef: ref, Model: e.Program.Class(ref.Name), env: e, methods: map[string]*Method{}, variables: map[string]*Variable{}}
		if c.Model != nil && ref.Singleton {
			c.Model = c.Model.Singleton()
		}
		e.classes[ref] = c
	}
	return c
}

// Meta returns the singleton class of c.
func (c *Class) Meta() *Class { return c.env.Ref(types.ClassRef{Name: c.Name, Singleton: true}) }

// Plain returns the class whose singleton class c is, or c itself.
func (c *Class) Plain() *Class { return c.env.Class(c.Name) }

// IsModule reports whether c is a module or an interface.
func (c *Class) IsModule() bool {
	if c.Model != nil {
		return c.Model.IsModule
	}
	return c.declaredModule
}

// Ancestors lists where a method is looked for, in order: the program's chain, filled in from the signatures.
func (c *Class) Ancestors() []*Class {
	if c.ancestors != nil {
		return c.ancestors
	}
	c.ancestors = []*Class{c} // signatures may be circular
	var chain []*Class
	var add func(*Class)
	add = func(ancestor *Class) {
		if !slices.Contains(chain, ancestor) {
			chain = append(chain, ancestor)
			for _, m := range slices.Backward(ancestor.mixins) {
				add(c.env.Class(m.module.Name))
			}
		}
	}
	if c.Model != nil {
		for _, model := range c.Model.Ancestors() {
			if model.Name != "" {
				add(c.env.Of(model))
			}
		}
	}
	add(c)
	if super := c.super(); super != nil {
		for _, ancestor := range super.Ancestors() {
			add(ancestor)
		}
	}
	c.ancestors = chain
	return chain
}

// super is the superclass by the signatures. A module gets Object, whose methods its includers have.
func (c *Class) super() *Class {
	switch plain := c.Plain(); {
	case c.Singleton && plain.IsModule():
		return c.env.Class("Module")
	case c.Singleton && plain.declaredSuper != nil:
		return plain.declaredSuper.Meta()
	case c.Singleton:
		return c.env.Class("Class")
	case c.declaredSuper != nil || c.Name == "BasicObject":
		return c.declaredSuper
	}
	return c.env.Class("Object")
}

// IsA reports whether other is among c's ancestors.
func (c *Class) IsA(other *Class) bool { return slices.Contains(c.Ancestors(), other) }

// Family lists the classes whose instances are a c: c unless it is a module, and its descendants in the program.
func (c *Class) Family() []*Class {
	if c.family != nil {
		return c.family
	}
	family := []*Class{}
	if !c.IsModule() {
		family = append(family, c)
	}
	if c.Model != nil {
		for _, model := range c.env.Program.Descendants(c.Model) {
			if !model.IsModule {
				family = append(family, c.env.Of(model))
			}
		}
	}
	c.family = slices.Clip(family)
	return c.family
}

// Signature returns c's own signature for a method, or nil.
func (c *Class) Signature(name string) *Method {
	m := c.methods[name]
	for range len(c.methods) { // a bound, since aliases may be circular
		if m == nil || m.aliasOf == "" {
			return m
		}
		target := m.aliasOf
		for _, ancestor := range c.Ancestors() {
			m = ancestor.methods[target]
			if m != nil {
				break
			}
		}
	}
	if m != nil && m.aliasOf != "" {
		return nil
	}
	return m
}

// Variable returns the declaration of a constant or variable, by its name with any sigil, in c or an ancestor.
func (c *Class) Variable(name string) *Variable {
	for _, ancestor := range c.Ancestors() {
		if v := ancestor.variables[name]; v != nil {
			return v
		}
	}
	return nil
}

// MixinArguments gives the type arguments with which the core has c include module, and c's names for its own.
func (c *Class) MixinArguments(module *Class) (arguments []*rbs.Type, params []string) {
	for _, m := range c.mixins {
		if m.origin == Core && m.module.Name == module.Name {
			return m.module.Args, m.params
		}
	}
	return nil, nil
}

// Declaration returns what the gem's own signatures say of one of its methods, or nil.
func (e *Env) Declaration(m *program.Method) *Method {
	owner := e.Of(m.Owner)
	owners := []*Class{owner}
	// The two halves of a module function share their body, and often one signature.
	for _, twin := range []*Class{owner.Plain(), owner.Meta()} {
		if twin.Model != nil && m.Body != nil && twin.Model.Methods[m.Name] != nil && twin.Model.Methods[m.Name].Body == m.Body {
			owners = append(owners, twin)
		}
	}
	for _, candidate := range owners {
		if signature := candidate.Signature(m.Name); signature != nil && signature.Origin == Gem {
			return signature
		}
	}
	return nil
}

// MemberName gives a member's name as A#b or, for a singleton class, A.b.
func (c *Class) MemberName(name string) string {
	if c.Singleton {
		return c.Name + "." + name
	}
	return c.Name + "#" + name
}
