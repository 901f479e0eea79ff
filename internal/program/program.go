// Package program models the classes, methods and constants that a build has once every gem is loaded.
// The model is a prediction: compiled code checks at run time each fact that it takes from here.
package program

import "github.com/mrbaot/mrbaot/internal/rite"

// Library is mruby's core or one gem.
type Library struct {
	Name    string
	Bundled bool       // the core, or a gem from mruby's own mrbgems folder
	Code    *rite.Irep // its Ruby files compiled together; nil if it has none
	CFiles  []string   // paths of its C sources
}

// Class is a class, a module or a singleton class.
type Class struct {
	Name      string // the full path, "A::B"; a singleton class has the name of the class it belongs to
	IsModule  bool
	Super     *Class
	Attached  *Class               // set for a singleton class
	Library   *Library             // where it was first defined
	Methods   map[string]*Method   // its own entries
	Constants map[string]*Constant // its own entries

	singleton           *Class
	included, prepended []*Class
}

// MethodKind says how a method is implemented.
type MethodKind uint8

// The kinds of method.
const (
	Bytecode MethodKind = iota
	AttrReader
	AttrWriter
	CFunction
	Opaque    // defined in a way that the model cannot follow, such as define_method
	Undefined // undef: lookup stops here
)

// Visibility is what the source asks for. mruby before 3.4 ignores it.
type Visibility uint8

// The visibilities.
const (
	Public Visibility = iota
	Private
	Protected
)

// Method is an entry of a method table. An alias or a module function is a second Method with the same Body.
type Method struct {
	Owner      *Class
	Name       string
	Original   string // the name it was defined under; differs from Name for an alias
	Kind       MethodKind
	Visibility Visibility
	Library    *Library
	Body       *rite.Irep // for Bytecode
	Scope      []*Class   // for Bytecode: the lexical scope of constants, innermost first, without Object
	Ivar       string     // for attr methods, with its @
	File       string
	Line       int
}

// ConstantKind says what is known of a constant's value.
type ConstantKind uint8

// The kinds of constant.
const (
	UnknownValue ConstantKind = iota
	ClassValue
	IntValue
	FloatValue
	StringValue
	SymbolValue
	NilValue
	TrueValue
	FalseValue
)

// Constant is a constant's last assignment.
type Constant struct {
	Owner *Class
	Name  string
	Kind  ConstantKind
	Class *Class
	Int   int64
	Float float64
	Text  string // a String's bytes or a Symbol's name
}
