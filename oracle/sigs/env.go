// Package sigs joins the signatures of the core, a gem and its dependencies to the program's classes.
package sigs

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle/rbs"
	"github.com/mrbaot/mrbaot/oracle/types"
)

//go:embed core.rbs
var coreText []byte

// File is a named text.
type File struct {
	Name string
	Text []byte
}

// Origin says who wrote a signature. A higher one replaces a lower.
type Origin uint8

// The origins. The core ranks above dependencies because its signatures are written for inference.
const (
	Dependency Origin = iota
	Core
	Gem
)

// Method is a method's signature.
type Method struct {
	Owner       *Class
	Name        string
	Origin      Origin
	Overloads   []*rbs.Function
	ClassParams []string // as the declaration around it names them

	aliasOf string
}

// Variable is the declaration of a constant, or of an instance, class or global variable.
type Variable struct {
	Owner  *Class
	Type   *rbs.Type
	Origin Origin
}

// Env holds every signature, with the type names in them made absolute. It is not safe for concurrent use.
type Env struct {
	Program *program.Program

	classes      map[types.ClassRef]*Class
	declared     map[string]bool // the names of classes, interfaces and aliases
	classAliases map[string]string
	typeAliases  map[string]*rbs.Decl
	byName       map[string][]*Method
}

// Load reads the core's signatures, the dependencies', and the gem's, including the comments in its sources.
func Load(p *program.Program, lib *program.Library, own, dependencies, sources []File) (*Env, error) {
	e := &Env{
		Program: p, classes: map[types.ClassRef]*Class{}, declared: map[string]bool{},
		classAliases: map[string]string{}, typeAliases: map[string]*rbs.Decl{}, byName: map[string][]*Method{},
	}
	type parsed struct {
		*rbs.File
		origin Origin
	}
	var files []parsed
	for origin, texts := range [][]File{Dependency: dependencies, Core: {{"core.rbs", coreText}}, Gem: own} {
		for _, text := range texts {
			file, err := rbs.Parse(text.Name, text.Text)
			if err != nil {
				return nil, err
			}
			files = append(files, parsed{file, Origin(origin)})
		}
	}
	// A file may use a name that a later one declares.
	for _, file := range files {
		e.declareNames(namespace{env: e, uses: file.Uses}, file.Decls)
	}
	for _, file := range files {
		e.define(namespace{env: e, uses: file.Uses}, &rbs.Decl{Members: file.Decls}, file.origin)
	}
	return e, e.defineInline(lib, sources)
}

func (e *Env) declareNames(space namespace, decls []*rbs.Decl) {
	for _, d := range decls {
		switch d.Kind {
		case rbs.ClassDecl, rbs.ModuleDecl, rbs.InterfaceDecl, rbs.TypeAlias, rbs.ClassAlias:
			d.Name = space.declare(d.Name)
			e.declared[d.Name] = true
			if d.Kind == rbs.ClassAlias {
				e.classAliases[d.Name] = space.resolve(d.Target)
			}
			e.declareNames(space.enter(d.Name), d.Members)
		}
	}
}

// define records the members of a class, a module, an interface or the top level.
func (e *Env) define(space namespace, outer *rbs.Decl, origin Origin) {
	owner := e.Class(space.innermost())
	for _, d := range outer.Members {
		switch d.Kind {
		case rbs.ClassDecl, rbs.ModuleDecl, rbs.InterfaceDecl:
			e.defineClass(space, d, origin)
		case rbs.TypeAlias:
			space.resolveType(d.Type)
			e.typeAliases[d.Name] = d
		case rbs.Constant:
			space.resolveType(d.Type)
			path, name := splitPath(space.declare(d.Name))
			e.Class(path).defineVariable(name, d.Type, origin)
		case rbs.Include, rbs.Prepend:
			space.resolveType(d.Type)
			owner.mixins = append(owner.mixins, mixin{d.Type, outer.TypeParams, origin})
		case rbs.Extend:
			space.resolveType(d.Type)
			owner.Meta().mixins = append(owner.Meta().mixins, mixin{d.Type, nil, origin})
		case rbs.Global, rbs.ClassVariable:
			space.resolveType(d.Type)
			owner.defineVariable(d.Name, d.Type, origin)
		case rbs.ClassAlias:
		default:
			space.resolveMember(d)
			if d.Side&rbs.InstanceSide != 0 {
				owner.defineMember(d, outer.TypeParams, origin)
			}
			if d.Side&rbs.SingletonSide != 0 {
				owner.Meta().defineMember(d, nil, origin)
			}
		}
	}
}

func (e *Env) defineClass(space namespace, d *rbs.Decl, origin Origin) {
	class := e.Class(d.Name)
	class.declaredModule = d.Kind != rbs.ClassDecl
	if d.Type != nil {
		space.resolveType(d.Type)
		class.declaredSuper = e.Class(d.Type.Name)
	}
	e.define(space.enter(d.Name), d, origin)
}

func (c *Class) defineMember(d *rbs.Decl, classParams []string, origin Origin) {
	define := func(name string, overloads ...*rbs.Function) *Method {
		return c.defineMethod(&Method{Owner: c, Name: name, Origin: origin, Overloads: overloads, ClassParams: classParams}, d.Extends)
	}
	switch d.Kind {
	case rbs.Ivar:
		c.defineVariable(d.Name, d.Type, origin)
	case rbs.Method:
		define(d.Name, d.Overloads...)
	case rbs.MethodAlias:
		define(d.Name).aliasOf = d.Target
	default:
		if d.Target != "" {
			c.defineVariable(d.Target, d.Type, origin)
		}
		if d.Kind != rbs.AttrWriter {
			define(d.Name, &rbs.Function{Result: d.Type, At: d.At})
		}
		if d.Kind != rbs.AttrReader {
			define(d.Name+"=", &rbs.Function{Required: []rbs.Param{{Type: d.Type}}, Result: d.Type, At: d.At})
		}
	}
}

func (c *Class) defineMethod(m *Method, extends bool) *Method {
	old := c.methods[m.Name]
	if old == nil {
		c.methods[m.Name] = m
		c.env.byName[m.Name] = append(c.env.byName[m.Name], m)
		return m
	}
	if extends {
		m.Overloads = slices.Concat(m.Overloads, old.Overloads)
	}
	*old = *m
	return old
}

func (c *Class) defineVariable(name string, t *rbs.Type, origin Origin) {
	c.variables[name] = &Variable{Owner: c, Type: t, Origin: origin}
}

// Named lists the signatures of every method with a name.
func (e *Env) Named(name string) []*Method {
	var methods []*Method
	for _, m := range e.byName[name] {
		m = m.Owner.Signature(name)
		if m != nil {
			methods = append(methods, m)
		}
	}
	return methods
}

// Exists reports whether the program or a signature has a class, interface or alias with that full path.
func (e *Env) Exists(name string) bool { return e.declared[name] || e.Program.Class(name) != nil }

// splitPath splits "A::B::C" into "A::B" and "C". A top-level name belongs to Object.
func splitPath(path string) (outer, name string) {
	if at := strings.LastIndex(path, "::"); at >= 0 {
		return path[:at], path[at+2:]
	}
	return "Object", path
}

// JoinPath gives the full path of a constant of outer.
func JoinPath(outer, name string) string {
	if outer == "Object" {
		return name
	}
	return outer + "::" + name
}
