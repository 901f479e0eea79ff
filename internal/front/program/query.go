package program

import (
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// Program is the state of the VM after every library has loaded.
// It does not change after Load and is safe for concurrent use. Callers must not change the slices that it returns.
type Program struct {
	Libraries []*Library // in load order

	object, module, class *Class

	classes     []*Class // those with a name
	byName      map[string]*Class
	descendants map[*Class][]*Class
	definers    map[string][]*Method
	defined     map[*Library][]*Method
	scopes      map[*Library][]*Method
	methodOf    map[*rite.Irep]*Method
}

// Script returns the library that is the program's own script, or nil.
func (p *Program) Script() *Library {
	if last := len(p.Libraries) - 1; last >= 0 && p.Libraries[last].IsScript {
		return p.Libraries[last]
	}
	return nil
}

// Class returns the class or module with a full path such as "A::B", or nil.
func (p *Program) Class(name string) *Class { return p.byName[name] }

// Classes returns the classes and modules that have a name, in definition order, without singleton classes.
func (p *Program) Classes() []*Class { return p.classes }

// Descendants returns the named classes and modules, and their singleton classes, that have c among their ancestors.
// It leaves out c itself.
func (p *Program) Descendants(c *Class) []*Class { return p.descendants[c] }

// Definers returns every current entry with a name, those of kind Undefined too.
func (p *Program) Definers(name string) []*Method { return p.definers[name] }

// Defined returns the Bytecode entries that a library's Ruby defined, in source order.
// It has both halves of a module function and entries that were replaced later, but no aliases,
// and no methods of objects or classes that lack a name.
func (p *Program) Defined(l *Library) []*Method { return p.defined[l] }

// Scopes returns a library's top level and then its class, module and singleton-class bodies, in the order that they run.
// It lacks a body that loading does not reach, or whose class is unknown or has no name.
func (p *Program) Scopes(l *Library) []*Method { return p.scopes[l] }

// MethodOf returns the method or scope that has a body, as its own or as a block at any depth. Otherwise it is nil.
func (p *Program) MethodOf(body *rite.Irep) *Method { return p.methodOf[body] }

// Constant resolves a bare constant in a lexical scope, given innermost first. It returns nil if there is none.
func (p *Program) Constant(scope []*Class, name string) *Constant {
	for _, c := range scope {
		if found := c.Constants[name]; found != nil {
			return found
		}
	}
	if len(scope) > 0 {
		for c := scope[0]; c != nil; c = c.Attached {
			if found := c.Constant(name); found != nil {
				return found
			}
		}
	}
	return p.object.Constant(name)
}

// HasLibrary reports whether the build has the gem of that name.
func (p *Program) HasLibrary(name string) bool {
	return slices.ContainsFunc(p.Libraries, func(library *Library) bool { return library.Name == name })
}

func (p *Program) newClass(name string, library *Library) *Class {
	return &Class{
		Name: name, Library: library, program: p,
		Methods: map[string]*Method{}, Constants: map[string]*Constant{},
	}
}

// freeze builds the indexes, once nothing changes any more. It is given the anonymous classes too.
func (p *Program) freeze(all []*Class) {
	for _, plain := range all {
		for _, c := range []*Class{plain, plain.Singleton()} {
			c.ancestors = c.Ancestors()
			p.index(c)
		}
	}
	for _, l := range p.Libraries {
		p.defined[l] = slices.DeleteFunc(p.defined[l], func(m *Method) bool { return !m.Owner.reachable() })
		p.scopes[l] = slices.DeleteFunc(p.scopes[l], func(m *Method) bool { return !m.opensReachableClass() })
		for _, m := range slices.Concat(p.defined[l], p.scopes[l]) {
			p.claim(m.Body, m)
		}
	}
	clipAll(p.descendants)
	clipAll(p.definers)
	clipAll(p.defined)
	clipAll(p.scopes)
	p.classes = slices.Clip(p.classes)
}

func (p *Program) index(c *Class) {
	for name, m := range c.Methods { // each name has its own list, so the map's order does not show
		p.definers[name] = append(p.definers[name], m)
	}
	for i, ancestor := range c.ancestors {
		if ancestor != c && c.reachable() && slices.Index(c.ancestors, ancestor) == i {
			p.descendants[ancestor] = append(p.descendants[ancestor], c)
		}
	}
}

// claim records m as the method of a body and its blocks, unless an earlier method has them.
func (p *Program) claim(body *rite.Irep, m *Method) {
	if p.methodOf[body] != nil {
		return
	}
	p.methodOf[body] = m
	for i := range body.Insns {
		if in := &body.Insns[i]; in.Op == rite.Block || in.Op == rite.Lambda {
			p.claim(body.Child(in), m)
		}
	}
}

// clipAll makes it safe for callers to append to the lists.
func clipAll[K comparable, V *Class | *Method](lists map[K][]V) {
	for key, list := range lists {
		lists[key] = slices.Clip(list)
	}
}

// Mentions reports whether any Ruby but that of mruby's own libraries has one of the names.
func (p *Program) Mentions(names ...string) bool {
	return p.AnyOwnCode(func(code *rite.Irep) bool { return code.Mentions(names...) })
}

// MayRename reports whether that Ruby may make one of the methods callable by another name.
func (p *Program) MayRename(names ...string) bool {
	isAliased := p.AnyOwnCode(func(code *rite.Irep) bool { return code.Aliases(names...) })
	isValue := p.AnyOwnCode(func(code *rite.Irep) bool { return code.HasAsValue(names...) })
	return isAliased || (isValue && p.Mentions("alias_method", "method", "instance_method"))
}

// ComputesAttributes reports whether that Ruby may define readers or writers whose names the model does not have.
func (p *Program) ComputesAttributes() bool {
	return p.AnyOwnCode(func(code *rite.Irep) bool {
		return code.PassesComputedName("attr", "attr_reader", "attr_writer", "attr_accessor")
	})
}

// AnyOwnCode reports whether that Ruby matches, in any library.
func (p *Program) AnyOwnCode(matches func(*rite.Irep) bool) bool {
	return slices.ContainsFunc(p.Libraries, func(library *Library) bool {
		return !library.Bundled && library.Code != nil && matches(library.Code)
	})
}
