package rbs

import (
	"fmt"
	"strings"

	"github.com/mrbaot/mrbaot/internal/base/diag"
)

// Parse parses a signature file. An error is a *diag.Error.
func Parse(name string, text []byte) (*File, error) {
	return run(diag.Position{File: name, Line: 1, Column: 1}, string(text), func(p *parser) *File {
		file := &File{}
		for p.acceptWord("use") {
			for more := true; more; more = p.accept(",") {
				file.Uses = append(file.Uses, p.useClause())
			}
		}
		for !p.atEnd() {
			p.skipAnnotations()
			file.Decls = append(file.Decls, p.declaration())
		}
		return file
	})
}

func (p *parser) useClause() Use {
	if length := namespaceLength(p.rest()); length > 0 && strings.HasPrefix(p.rest()[length:], "*") {
		return Use{Name: strings.TrimSuffix(p.advance(length+1), "::*")}
	}
	name, _ := p.typeName("a type name after use")
	use := Use{Name: name, As: name[namespaceLength(name):]}
	if p.acceptWord("as") {
		use.As, _ = p.typeName("a name after as")
	}
	return use
}

func (p *parser) declaration() *Decl {
	// A nested declaration does not see the type variables of the one around it.
	outer := p.variables
	p.variables = nil
	defer func() { p.variables = outer }()
	defer p.nest()()

	d := &Decl{At: p.position()}
	switch word := p.peekWord(); {
	case p.acceptWord("class"):
		p.classOrModule(d, ClassDecl)
	case p.acceptWord("module"):
		p.classOrModule(d, ModuleDecl)
	case p.acceptWord("interface"):
		d.Kind, d.Name = InterfaceDecl, p.nameOf(Interface, "an interface name", "start the name with _ and a capital letter")
		d.TypeParams = p.typeParams(true)
		p.members(d)
	case p.acceptWord("type"):
		d.Kind, d.Name = TypeAlias, p.nameOf(Alias, "an alias name", "start the name with a small letter")
		d.TypeParams = p.typeParams(true)
		p.expect("=", "after the alias's name")
		d.Type = p.parseType()
	case p.at("$"):
		p.variable(d, Global)
	case p.at("::") || (word != "" && isUpper(word[0])):
		d.Kind, d.Name = Constant, p.className()
		d.Type = p.annotatedType()
	default:
		p.expected("a declaration", "start it with class, module, interface or type; def, attr_reader and @name belong inside a class")
	}
	return d
}

func (p *parser) classOrModule(d *Decl, kind DeclKind) {
	d.Kind, d.Name = kind, p.className()
	if p.accept("=") {
		d.Kind, d.Target = ClassAlias, p.className()
		return
	}
	d.TypeParams = p.typeParams(true)
	if kind == ClassDecl && p.accept("<") {
		d.Type = p.spanned(p.namedType)
	}
	if kind == ModuleDecl && !p.at("::") && p.accept(":") {
		for more := true; more; more = p.accept(",") {
			p.namedType()
		}
	}
	p.members(d)
}

func (p *parser) members(owner *Decl) {
	for !p.acceptWord("end") {
		if p.atEnd() {
			p.fail(fmt.Sprintf("%s, opened on line %d, has no end", owner.Name, owner.At.Line), "close it with end")
		}
		p.skipAnnotations()
		// Visibility says nothing about types, whether it stands alone or in front of a member.
		if !p.acceptWord("public") && !p.acceptWord("private") {
			owner.Members = append(owner.Members, p.member())
		}
	}
}

var memberKeywords = map[string]DeclKind{
	"def": Method, "alias": MethodAlias, "include": Include, "extend": Extend, "prepend": Prepend,
	"attr_reader": AttrReader, "attr_writer": AttrWriter, "attr_accessor": AttrAccessor,
}

func (p *parser) member() *Decl {
	d := &Decl{At: p.position(), Side: InstanceSide}
	kind, hasKeyword := memberKeywords[p.peekWord()]
	switch {
	case hasKeyword:
		p.advance(len(p.peekWord()))
		p.keywordMember(d, kind)
	case p.at("@@"):
		p.variable(d, ClassVariable)
	case p.at("@") || p.peekWord() == "self":
		d.Side = p.side()
		p.variable(d, Ivar)
	default:
		return p.declaration()
	}
	return d
}

func (p *parser) keywordMember(d *Decl, kind DeclKind) {
	d.Kind = kind
	if kind == Include || kind == Extend || kind == Prepend {
		d.Type = p.spanned(p.namedType)
		d.Name = d.Type.Name
		return
	}
	d.Side = p.side()
	d.Name = p.methodName()
	switch kind {
	case Method:
		p.expect(":", "after the method's name")
		d.Overloads, d.Extends = p.overloads()
	case MethodAlias:
		p.side()
		d.Target = p.methodName()
	default:
		d.Target = "@" + d.Name
		if p.accept("(") {
			d.Target = p.advance(variableLength(p.rest()))
			p.expect(")", "after the instance variable")
		}
		d.Type = p.annotatedType()
	}
}

// side reads "self." or "self?.", and leaves a method that is itself named self.
func (p *parser) side() Side {
	start := p.offset
	if p.acceptWord("self") {
		side := SingletonSide
		if p.accept("?") {
			side |= InstanceSide
		}
		if p.accept(".") {
			return side
		}
	}
	p.offset = start
	return InstanceSide
}

func (p *parser) methodName() string {
	if p.at("`") && !p.at("`:") && !p.at("` ") {
		return strings.Trim(p.advance(p.quotedLength(0)), "`")
	}
	length := methodNameLength(p.rest())
	if length == 0 {
		p.expected("a method name", "write the name here; put an unusual one between backquotes")
	}
	return p.advance(length)
}

func (p *parser) variable(d *Decl, kind DeclKind) {
	length := variableLength(p.rest())
	if length == 0 {
		p.expected("a variable's name", "write it as @name: Type")
	}
	d.Kind, d.Name = kind, p.advance(length)
	d.Type = p.annotatedType()
}

func (p *parser) annotatedType() *Type {
	p.expect(":", "and a type")
	return p.parseType()
}
