package program

import (
	"slices"
	"strings"
)

var visibilities = map[string]Visibility{
	"public": Public, "private": Private, "protected": Protected,
	"public_class_method": Public, "private_class_method": Private,
}

// changeClass follows the methods of Module that define something.
func (l *loader) changeClass(c *call, class *Class) (value, bool) {
	switch c.name {
	case "public", "private", "protected":
		if len(c.arguments) == 0 && class == c.frame.target {
			*c.frame.defaults = defaults{visibility: visibilities[c.name]}
		}
		l.setVisibility(class, c.names(), visibilities[c.name])
	case "public_class_method", "private_class_method":
		l.setVisibility(class.Singleton(), c.names(), visibilities[c.name])
	case "module_function":
		l.makeModuleFunctions(c, class)
	case "attr", "attr_reader", "attr_writer", "attr_accessor":
		l.defineAttributes(c, class)
	case "include", "prepend", "extend":
		l.mixIn(c, class)
	case "class_eval", "module_eval", "class_exec", "module_exec":
		l.evalIn(class, c.block)
		return value{}, c.block != nil
	case "private_constant", "public_constant":
	default:
		return l.changeEntries(c, class)
	}
	return value{}, true
}

// changeEntries follows the methods of Module that take the name of a method or a constant.
func (l *loader) changeEntries(c *call, class *Class) (value, bool) {
	first := c.argument(0)
	if !first.isName() {
		class.Opaque = class.Opaque || c.name == "define_method"
		return value{}, false
	}
	opaque := Method{Kind: Opaque, File: c.in.File, Line: c.in.Line}
	switch c.name {
	case "define_method":
		l.define(class, first.text, opaque)
	case "define_singleton_method":
		l.define(class.Singleton(), first.text, opaque)
	case "alias_method":
		l.alias(class, first.text, c.argument(1).text)
	case "undef_method":
		for _, name := range c.names() {
			l.undefine(class, name)
		}
	case "remove_method":
		for _, name := range c.names() {
			delete(class.Methods, name)
		}
	case "const_set":
		l.setConstant(class, first.text, c.argument(1))
	case "remove_const":
		delete(class.Constants, first.text)
	default:
		return value{}, false
	}
	if strings.HasPrefix(c.name, "define_") {
		return symbolValue(first.text), true
	}
	return value{}, true
}

func (l *loader) setVisibility(class *Class, names []string, visibility Visibility) {
	for _, name := range names {
		if own := class.Methods[name]; own != nil {
			own.Visibility = visibility
		} else if m := l.lookupForDefinition(class, name); m != nil && l.enforcesVisibility() {
			l.define(class, name, *m).Visibility = visibility // the VM copies an inherited entry down
		}
	}
}

func (l *loader) enforcesVisibility() bool {
	private := l.module.Methods["private"]
	return private == nil || private.Function != "mrb_mod_dummy_visibility"
}

func (l *loader) makeModuleFunctions(c *call, module *Class) {
	rules := l.moduleFunction
	if len(c.arguments) == 0 && rules.opensScope && module == c.frame.target {
		*c.frame.defaults = defaults{visibility: Private, moduleFunction: true}
	}
	for _, name := range c.names() {
		switch m := l.lookupForDefinition(module, name); {
		case m == nil:
			l.define(module.Singleton(), name, Method{Kind: Opaque})
		case rules.hidesCopy:
			l.copyToSingleton(module, m, Private)
		default:
			l.copyToSingleton(module, m, Public)
		}
	}
	if rules.hidesOriginal {
		l.setVisibility(module, c.names(), Private)
	}
}

func (l *loader) defineAttributes(c *call, class *Class) {
	for _, name := range c.names() {
		entry := Method{Ivar: "@" + name, File: c.in.File, Line: c.in.Line} // public in mruby, even after a bare private
		if c.name != "attr_writer" {
			entry.Kind = AttrReader
			l.define(class, name, entry)
		}
		if c.name == "attr_writer" || c.name == "attr_accessor" {
			entry.Kind = AttrWriter
			l.define(class, name+"=", entry)
		}
	}
}

func (l *loader) mixIn(c *call, class *Class) {
	into, add, hook := class, (*Class).include, "included"
	switch c.name {
	case "prepend":
		add, hook = (*Class).prepend, "prepended"
	case "extend":
		into, hook = class.Singleton(), "extended"
	}
	for _, module := range slices.Backward(c.arguments) {
		mix(into, module, add)
		if module.class != nil {
			l.notify(module.class, hook, class)
		}
	}
}

// askClass follows the reflection that libraries branch on.
func (l *loader) askClass(c *call, class *Class) (value, bool) {
	name := c.argument(0)
	switch {
	case c.name == "singleton_class":
		return classValue(singletonOf(c.receiver)), true
	case !name.isName() || len(c.arguments) != 1 || strings.Contains(name.text, "::"):
		return value{}, false
	case c.name == "method_defined?":
		return l.hasMethod(class, name.text), true
	case c.name == "const_get":
		found := l.Constant([]*Class{class}, name.text)
		return constantValue(found), found != nil
	case c.name == "const_defined?":
		found := l.Constant([]*Class{class}, name.text)
		if l.doubtfulConstants[found] || (found == nil && class.Opaque) {
			return value{}, true
		}
		return boolValue(found != nil), true
	}
	return value{}, false
}

// hasMethod answers only where every VM agrees, which they do not about private methods.
func (l *loader) hasMethod(class *Class, name string) value {
	for _, ancestor := range class.Ancestors() {
		switch m := ancestor.Methods[name]; {
		case m == nil && ancestor.Opaque:
			return value{}
		case m == nil:
		case l.doubtfulMethods[m] || (m.Visibility != Public && l.enforcesVisibility()):
			return value{}
		default:
			return boolValue(m.Kind != Undefined)
		}
	}
	return boolValue(false)
}

func (l *loader) respondsTo(class *Class, c *call) value {
	if fallback := class.Lookup("respond_to_missing?"); !c.argument(0).isName() || (fallback != nil && fallback.Kind != CFunction) {
		return value{}
	}
	return l.hasMethod(class, c.argument(0).text)
}

// makeClass follows Class.new, Module.new, Struct.new and Data.define.
func (l *loader) makeClass(c *call, factory *Class) (value, bool) {
	if factory.Attached != nil {
		return value{}, false
	}
	var made *Class
	switch factory.Name + "." + c.name {
	case "Class.new":
		super := nilValue
		if len(c.arguments) > 0 {
			super = c.arguments[0]
		}
		made = l.subclass(super)
	case "Module.new":
		made = l.anonymousModule()
	case "Struct.new", "Data.define":
		made = l.recordClass(c, factory)
	default:
		return value{}, false
	}
	made.Opaque = true
	l.evalIn(made, c.block)
	return classValue(made), true
}

// recordClass makes a subclass of Struct or Data, with its accessors.
func (l *loader) recordClass(c *call, factory *Class) *Class {
	made := l.anonymousClass(factory)
	made.TakesKeywords = c.hasKeywords
	entry := Method{Kind: Opaque, File: c.in.File, Line: c.in.Line}
	l.define(made.Singleton(), "new", entry)
	if !slices.ContainsFunc(c.arguments, func(argument value) bool { return argument.kind != SymbolValue }) {
		made.Members = c.names()
	}
	for _, member := range c.names() {
		entry.Member = member
		l.define(made, member, entry)
		if factory.Name == "Struct" {
			l.define(made, member+"=", entry)
		}
	}
	return made
}
