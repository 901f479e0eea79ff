package program

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// loader holds what is only needed while the model is built.
type loader struct {
	*Program
	facts   Facts
	library *Library     // the one that is loading
	readers frameReaders // among its C functions
	all     []*Class     // anonymous classes too

	main      *Class // the lone class of the main object
	loneNames []loneName

	fields         map[string]value  // members of mrb_state, such as "mrb->string_class"
	macros         map[string]string // C macros of the whole build
	inROM          map[*Method]bool
	moduleFunction moduleFunctionRules

	doubtful          bool // the code that is running may not run in the real VM
	doubtfulMethods   map[*Method]bool
	doubtfulConstants map[*Constant]bool
	ran               map[*rite.Irep]bool
	depth, fuel       int
}

// moduleFunctionRules says what this VM's module_function does besides copying the methods that it is given.
type moduleFunctionRules struct {
	opensScope    bool // without arguments, it applies to the definitions that follow
	hidesOriginal bool
	hidesCopy     bool
}

// Load builds the model by following each library's C definitions and then its Ruby top level.
// The libraries come in load order, the core first. It fails only if a C file cannot be read.
func Load(libraries []*Library, target Facts) (*Program, error) {
	l := newLoader(libraries, target)
	for _, library := range libraries {
		l.library = library
		l.readers = findFrameReaders(library)
		library.ReadsFrames = l.readers.hasAny
		if err := l.loadC(); err != nil {
			return nil, fmt.Errorf("scanning the C sources of %s: %w", library.Name, err)
		}
		// C sets this from a macro in a header, which the scanner does not read.
		l.setConstant(l.object, "RUBY_ENGINE", stringValue(cmp.Or(target.Engine, "mruby")))
		if library.Code != nil {
			l.loadRuby()
		}
	}
	l.nameLoneClasses()
	l.nameScopes()
	l.freeze(l.all)
	return l.Program, nil
}

func newLoader(libraries []*Library, target Facts) *loader {
	l := &loader{
		Program: &Program{
			Libraries: slices.Clone(libraries), byName: map[string]*Class{},
			descendants: map[*Class][]*Class{}, definers: map[string][]*Method{},
			defined: map[*Library][]*Method{}, scopes: map[*Library][]*Method{},
			methodOf: map[*rite.Irep]*Method{},
		},
		facts: target, inROM: map[*Method]bool{},
		doubtfulMethods: map[*Method]bool{}, doubtfulConstants: map[*Constant]bool{},
	}
	if len(libraries) > 0 {
		l.library = libraries[0]
	}
	l.macros = l.buildMacros()
	l.boot()
	return l
}

// boot makes the classes that the VM builds by hand, before it can define any.
func (l *loader) boot() {
	basic := l.anonymousClass(nil)
	l.object = l.anonymousClass(basic)
	l.module = l.anonymousClass(l.object)
	l.class = l.anonymousClass(l.module)
	for i, name := range []string{"BasicObject", "Object", "Module", "Class"} {
		l.setConstant(l.object, name, classValue(l.all[i]))
	}
	l.fields = map[string]value{
		"mrb->object_class": classValue(l.object),
		"mrb->module_class": classValue(l.module),
		"mrb->class_class":  classValue(l.class),
	}
}

func (l *loader) anonymousClass(super *Class) *Class {
	c := l.newClass("", l.library)
	c.Super = super
	l.all = append(l.all, c)
	return c
}

func (l *loader) anonymousModule() *Class {
	c := l.anonymousClass(nil)
	c.IsModule = true
	return c
}

// openClass finds or defines outer::name. A nil superclass means Object.
func (l *loader) openClass(outer *Class, name string, super value) *Class {
	if existing := outer.Constants[name]; existing != nil && existing.Class != nil {
		return existing.Class
	}
	c := l.subclass(super)
	l.setConstant(outer, name, classValue(c))
	return c
}

func (l *loader) subclass(super value) *Class {
	if super.class != nil && !super.class.IsModule && super.class.Attached == nil {
		return l.anonymousClass(super.class)
	}
	c := l.anonymousClass(l.object)
	c.Opaque = super.kind != NilValue
	if c.Opaque && l.library.HasHost {
		c.Super = l.hostClass()
	}
	return c
}

// hostClass stands for a superclass that a host program defines in C. It may hold data, and have an initializer.
func (l *loader) hostClass() *Class {
	c := l.anonymousClass(l.object)
	c.Opaque = true
	l.define(c, "initialize", Method{Kind: CFunction, ReadsFrames: true})
	return c
}

// openModule finds or defines outer::name.
func (l *loader) openModule(outer *Class, name string) *Class {
	if existing := outer.Constants[name]; existing != nil && existing.Class != nil {
		return existing.Class
	}
	c := l.anonymousModule()
	l.setConstant(outer, name, classValue(c))
	return c
}

func (l *loader) setConstant(owner *Class, name string, v value) {
	constant := &Constant{Owner: owner, Name: name, Kind: v.kind, Class: v.class, Object: v.object, Int: v.integer, Float: v.float, Text: v.text}
	old := owner.Constants[name]
	if l.doubtful && old != nil && *old != *constant && v.class == nil {
		constant = &Constant{Owner: owner, Name: name} // either assignment may be the last
	}
	l.doubtfulConstants[constant] = l.doubtful && (old == nil || l.doubtfulConstants[old])
	owner.Constants[name] = constant
	if v.object != nil {
		l.loneNames = append(l.loneNames, loneName{v.object, owner, name})
	}
	if c := v.class; c != nil && c.Name == "" && c.Attached == nil && owner.Attached == nil {
		l.christen(c, owner, name)
	}
}

// christen names a class after the first constant that holds it.
func (l *loader) christen(c, outer *Class, name string) {
	switch {
	case outer == l.object:
		c.Name = name
	case outer.Name != "":
		c.Name = outer.Name + "::" + name
	default:
		return
	}
	c.Singleton().Name = c.Name
	l.classes = append(l.classes, c)
	l.byName[c.Name] = c
}

// define puts a copy of entry into a class's table.
func (l *loader) define(owner *Class, name string, entry Method) *Method {
	entry.Owner, entry.Name, entry.Library = owner, name, l.library
	entry.Original = cmp.Or(entry.Original, name)
	if name == "initialize" || name == "initialize_copy" || name == "respond_to_missing?" {
		entry.Visibility = Private
	}
	if old := owner.Methods[name]; l.doubtful && (old == nil || l.doubtfulMethods[old] || entry.Kind == Undefined) {
		l.doubtfulMethods[&entry] = true
	}
	if old := owner.Methods[name]; old != nil && old.Kind == CFunction && entry.Kind == CFunction {
		isCertain := !l.doubtful && !l.doubtfulMethods[old] && entry.Original == name
		entry.Supersedes = isCertain && old.Library.Bundled && old.Library != l.library && old.Function != entry.Function
	}
	owner.Methods[name] = &entry
	return &entry
}

// lookupForDefinition finds the method that alias or private refers to. In a module it may be one of Object's.
func (l *loader) lookupForDefinition(c *Class, name string) *Method {
	if m := c.Lookup(name); m != nil || !c.IsModule {
		return m
	}
	return l.object.Lookup(name)
}

func (l *loader) alias(c *Class, name, original string) {
	switch m := l.lookupForDefinition(c, original); {
	case name == original:
	case m == nil:
		l.define(c, name, Method{Kind: Opaque, Original: original})
	default:
		l.define(c, name, *m)
	}
}

func (l *loader) undefine(c *Class, name string) { l.define(c, name, Method{Kind: Undefined}) }

// mix includes or prepends a module, by the method value given.
func mix(c *Class, module value, add func(c, module *Class)) {
	if module.class != nil && module.class.IsModule {
		add(c, module.class)
	} else {
		c.Opaque = true
	}
}

// buildMacros returns the macros that decide which C definitions a build has.
func (l *loader) buildMacros() map[string]string {
	macros := map[string]string{"PICORB_VM_MRUBY": "1"}
	for name, set := range map[string]bool{
		"MRB_INT32":        l.facts.Int32,
		"MRB_INT64":        !l.facts.Int32,
		"MRB_NO_FLOAT":     l.facts.NoFloat,
		"MRB_USE_BIGINT":   l.HasLibrary("mruby-bigint"),
		"MRB_USE_RATIONAL": l.HasLibrary("mruby-rational"),
		"MRB_USE_COMPLEX":  l.HasLibrary("mruby-complex"),
		"MRB_UTF8_STRING":  l.HasLibrary("mruby-encoding"),
	} {
		if set {
			macros[name] = "1"
		}
	}
	for _, define := range l.facts.Defines {
		name, text, _ := strings.Cut(define, "=")
		macros[name] = cmp.Or(text, "1")
	}
	return macros
}
