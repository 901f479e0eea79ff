// Package rbs parses RBS, Ruby's signature language.
package rbs

import "github.com/mrbaot/mrbaot/internal/base/diag"

// TypeKind says which form a Type has.
type TypeKind uint8

// The forms of type.
const (
	Untyped TypeKind = iota // also top and __todo__
	Void
	Bottom
	Nil
	Bool
	Self
	Instance     // the keyword instance
	Class        // the keyword class
	Nominal      // Name[Args]: an instance of a class or module
	Interface    // _Name[Args]
	Alias        // name[Args]
	Variable     // Name
	Singleton    // singleton(Name)
	Literal      // Name is the literal's class
	Union        // Args
	Intersection // Args
	Optional     // Args[0]
	Tuple        // Args
	Record       // Fields
	Proc         // Function
)

// Type is a type expression.
type Type struct {
	Kind     TypeKind
	Name     string
	Args     []*Type
	Fields   []Field
	Function *Function
	Text     string // as written
	At       diag.Position
}

// Field is an entry of a record. Its key is a Literal.
type Field struct {
	Key, Type *Type
	Optional  bool
}

// Param is a parameter. A keyword parameter's Name is its keyword.
type Param struct {
	Name     string
	Type     *Type
	Optional bool
}

// Function is a method type, a proc type or a block.
type Function struct {
	TypeParams                   []string
	Untyped                      bool // (?): any arguments
	Required, Optional, Trailing []Param
	Keywords                     []Param
	Rest, KeywordRest            *Param
	SelfType                     *Type
	Block                        *Function
	BlockOptional                bool
	Result                       *Type
	At                           diag.Position
}

// Accepts reports whether a call may pass that many positional arguments.
func (f *Function) Accepts(count int) bool {
	least := len(f.Required) + len(f.Trailing)
	return f.Untyped || (count >= least && (f.Rest != nil || count <= least+len(f.Optional)))
}

// ParamAt gives the type that receives argument index of count, or nil.
func (f *Function) ParamAt(index, count int) *Type {
	firstTrailing := max(count-len(f.Trailing), len(f.Required))
	switch {
	case index < len(f.Required):
		return f.Required[index].Type
	case index >= firstTrailing && index-firstTrailing < len(f.Trailing):
		return f.Trailing[index-firstTrailing].Type
	case index-len(f.Required) < len(f.Optional):
		return f.Optional[index-len(f.Required)].Type
	case f.Rest != nil:
		return f.Rest.Type
	}
	return nil
}

// Keyword gives the type that receives a keyword argument, or nil.
func (f *Function) Keyword(name string) *Type {
	for _, param := range f.Keywords {
		if param.Name == name {
			return param.Type
		}
	}
	if f.KeywordRest != nil {
		return f.KeywordRest.Type
	}
	return nil
}

// DeclKind says what a Decl declares.
type DeclKind uint8

// The declarations and members, each with the fields that it sets besides Name.
const (
	ClassDecl     DeclKind = iota // TypeParams, Type (the superclass, or nil), Members
	ModuleDecl                    // TypeParams, Members
	InterfaceDecl                 // TypeParams, Members
	ClassAlias                    // Target
	TypeAlias                     // TypeParams, Type
	Constant                      // Type
	Global                        // Type
	Ivar                          // Type, Side
	ClassVariable                 // Type
	Method                        // Overloads, Extends, Side
	MethodAlias                   // Target, Side
	AttrReader                    // Type, Side, Target (the instance variable, or "")
	AttrWriter                    // likewise
	AttrAccessor                  // likewise
	Include                       // Type
	Extend                        // Type
	Prepend                       // Type
)

// Side says whether a member belongs to the instances, to the class, or (self?.) to both.
type Side uint8

// The sides.
const (
	InstanceSide Side = 1 << iota
	SingletonSide
)

// Decl is a declaration or a member of one.
type Decl struct {
	Kind       DeclKind
	Name       string
	TypeParams []string
	Type       *Type
	Members    []*Decl
	Overloads  []*Function
	Extends    bool // "...": adds to the overloads declared elsewhere
	Side       Side
	Target     string
	At         diag.Position
}

// Use is a clause of a use directive. A wildcard has the namespace as Name, and no As.
type Use struct{ Name, As string }

// File is a parsed signature file.
type File struct {
	Uses  []Use
	Decls []*Decl
}
