package program

import "slices"

// String returns the class as Ruby would print it.
func (c *Class) String() string {
	switch {
	case c.Attached != nil:
		return "#<Class:" + c.Attached.String() + ">"
	case c.Name != "":
		return c.Name
	case c.IsModule:
		return "#<Module>"
	}
	return "#<Class>"
}

// Singleton returns the class that holds c's own methods. It is safe for concurrent use.
func (c *Class) Singleton() *Class {
	c.singletonOnce.Do(func() {
		s := c.program.newClass(c.Name, c.Library)
		s.Attached = c
		switch {
		case c.IsModule:
			s.Super = c.program.module
		case c.Super == nil:
			s.Super = c.program.class
		default:
			s.Super = c.Super.Singleton()
		}
		c.singleton = s
	})
	return c.singleton
}

// Ancestors returns the classes and modules that a method lookup searches, in order. The caller must not change it.
func (c *Class) Ancestors() []*Class {
	if c.ancestors != nil {
		return c.ancestors
	}
	var chain []*Class
	for level := c; level != nil; level = level.Super {
		chain = append(chain, level.withModules()...)
	}
	return slices.Clip(chain)
}

// withModules returns c among its modules, without its superclasses.
// It works from the back, because a module that is added twice keeps the place that it got first.
func (c *Class) withModules() []*Class {
	if len(c.included)+len(c.prepended) == 0 {
		return []*Class{c}
	}
	var chain []*Class
	seen := map[*Class]bool{}
	var add func(*Class)
	add = func(m *Class) {
		if seen[m] {
			return
		}
		seen[m] = true
		for _, included := range m.included {
			add(included)
		}
		if !slices.Contains(c.inherited, m) {
			chain = append(chain, m)
		}
		for _, prepended := range m.prepended {
			add(prepended)
		}
	}
	add(c)
	slices.Reverse(chain)
	return chain
}

// IsA reports whether other is among c's ancestors.
func (c *Class) IsA(other *Class) bool { return slices.Contains(c.Ancestors(), other) }

// Lookup returns the method that an instance of c runs, or nil if it is missing or undefined.
func (c *Class) Lookup(name string) *Method { return firstMethod(c.Ancestors(), name) }

// Find is Lookup for any object that c is an ancestor of. What includes a module is at least an Object.
func (c *Class) Find(name string) *Method {
	if m := c.Lookup(name); m != nil || !c.IsModule {
		return m
	}
	return c.program.object.Lookup(name)
}

// LookupAfter returns what super finds for an instance of c, in a method of owner.
func (c *Class) LookupAfter(owner *Class, name string) *Method {
	ancestors := c.Ancestors()
	at := slices.Index(ancestors, owner)
	if at < 0 {
		return nil
	}
	return firstMethod(ancestors[at+1:], name)
}

func firstMethod(classes []*Class, name string) *Method {
	for _, c := range classes {
		if m := c.Methods[name]; m != nil {
			if m.Kind == Undefined {
				return nil
			}
			return m
		}
	}
	return nil
}

// Constant returns c::name, or nil. A top-level constant is only found through Object itself.
func (c *Class) Constant(name string) *Constant {
	if own := c.Constants[name]; own != nil {
		return own
	}
	for _, ancestor := range c.Ancestors() {
		if ancestor == c.program.object && c != ancestor {
			break
		}
		if found := ancestor.Constants[name]; found != nil {
			return found
		}
	}
	return nil
}

// include adds a module behind c. Like the VM, it leaves out what a superclass has at this moment.
func (c *Class) include(module *Class) {
	if module.IsA(c) {
		return
	}
	if c.Super != nil {
		own, above := c.withModules(), c.Super.Ancestors()
		for _, m := range module.Ancestors() {
			if slices.Contains(above, m) && !slices.Contains(own, m) {
				c.inherited = append(c.inherited, m)
			}
		}
	}
	c.included = append(c.included, module)
}

// prepend adds a module in front of c.
func (c *Class) prepend(module *Class) {
	if !module.IsA(c) {
		c.prepended = append(c.prepended, module)
	}
}

// reachable reports whether a constant path leads to c, or to the class whose singleton it is.
func (c *Class) reachable() bool {
	if c.Attached != nil {
		return c.Attached.Attached == nil && c.Attached.Name != ""
	}
	return c.Name != ""
}
