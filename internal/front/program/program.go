// Package program models the classes, methods and constants that a build has once every gem is loaded.
// The model is a prediction: compiled code checks at run time each fact that it takes from here.
package program

import (
	"slices"
	"sync"

	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// Facts is what the model needs to know of the target.
type Facts struct {
	Engine  string // RUBY_ENGINE; "mruby" if empty
	Int32   bool   // mrb_int has 32 bits
	NoFloat bool
	Defines []string // further C macros of the build, as NAME or NAME=VALUE
}

// Library is mruby's core, one gem, or a script.
type Library struct {
	Name    string
	Dir     string     // a gem's folder, where its own headers are found; may be empty
	Bundled bool       // the core, or a gem from mruby's own mrbgems folder
	Code    *rite.Irep // its Ruby files compiled together; nil if it has none
	CFiles  []string   // paths of its C sources

	// IsScript marks a program's own Ruby, which is loaded after mrb_open, and so comes after every gem.
	IsScript bool
	// HasHost marks a script that is linked into a program whose own C may define more than the model has.
	HasHost bool
	// KeptOut says that its Ruby must not be part of any other library's native code: spec.aot = false.
	KeptOut bool
	// ReadsFrames says that its C may look at the VM's call frames, and so at a caller's registers. Load sets it.
	ReadsFrames bool
}

// Class is a class, a module or a singleton class.
type Class struct {
	Name      string // the full path, "A::B"; a singleton class has the name of the class it belongs to. Empty if anonymous.
	IsModule  bool
	Super     *Class
	Attached  *Class               // set for a singleton class
	Library   *Library             // where it was first defined
	Methods   map[string]*Method   // its own entries
	Constants map[string]*Constant // its own entries
	Members   []string             // in order, if Struct.new or Data.define made it from known Symbols

	// IsLone marks the singleton class of an object that is no class. It has no Attached; lone.go says more.
	IsLone bool
	// TakesKeywords marks such a class that was made with an option, which is keyword_init.
	TakesKeywords bool
	// Opaque marks a class that may have more than the model shows:
	// it comes from Struct.new or Class.new, or its superclass or one of its modules is unknown.
	Opaque bool

	program             *Program
	singletonOnce       sync.Once
	singleton           *Class
	variablesOnce       sync.Once
	variables           *Variables
	included, prepended []*Class // oldest first
	inherited           []*Class // modules that include left out because a superclass had them
	ancestors           []*Class // set when loading ends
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

// Role tells real methods from the bodies that are no method's.
type Role uint8

// The roles.
const (
	TableEntry Role = iota // a real method
	TopLevel               // a library's top-level code; self is the main object
	ClassBody              // the body of a class, a module or a singleton class; self is that class
)

// Method is an entry of a method table. An alias or a module function is a second Method with the same Body.
//
// A top level or a class body is a Method too, though in no table: see Program.Scopes.
// Its Owner is the class on which self's methods are found, and its Name is "<main>", "<class:A>" or the like.
type Method struct {
	Owner      *Class
	Name       string
	Original   string // the name it was defined under; differs from Name for an alias
	Kind       MethodKind
	Role       Role
	Visibility Visibility
	Library    *Library   // the one that made this entry
	Body       *rite.Irep // for Bytecode
	Scope      []*Class   // for Bytecode: the lexical scope of constants, innermost first, without Object
	Function   string     // for CFunction: its name in C
	Supersedes bool       // for CFunction: it took the place of another bundled library's, as mruby-regexp's String#[] does
	Ivar       string     // for attr methods, with its @
	Member     string     // for an accessor that Struct.new or Data.define made; a writer's Original ends in =
	File       string
	Line       int

	// ReadsFrames says that a CFunction may look at the VM's call frames. It is true in doubt, and for all of mruby's own.
	ReadsFrames bool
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
	// Object is the lone class of an object, whose Kind is UnknownValue. Without a name it adds nothing to its Super.
	Object *Class
	Int    int64 // may be a Bignum in a VM whose Integers are narrower
	Float  float64
	Text   string // a String's bytes or a Symbol's name
}

// FullName returns "A#b" for an instance method and "A.b" for a singleton method. A scope has only its Name.
func (m *Method) FullName() string {
	if m.IsScope() {
		return m.Name
	}
	if attached := m.Owner.Attached; attached != nil {
		return attached.String() + "." + m.Name
	}
	if m.Owner.IsLone {
		return m.Owner.String() + "." + m.Name
	}
	return m.Owner.String() + "#" + m.Name
}

// IsScope reports whether m is a top level or a class body, which nothing can call by name.
func (m *Method) IsScope() bool { return m.Role != TableEntry }

// Outermost gives the body that the VM is handed to run this one: a method's own, or else the top level.
func (m *Method) Outermost() *rite.Irep {
	if m.IsScope() {
		return m.Library.Code
	}
	return m.Body
}

// Current reports whether the entry is still in its owner's table when loading ends. Nothing replaces a scope.
func (m *Method) Current() bool { return m.IsScope() || m.Owner.Methods[m.Name] == m }

// EvaluatingNames are those of the core's methods that run a block with their receiver as its self.
var EvaluatingNames = []string{"instance_eval", "instance_exec"}

// EvaluatesBlocks reports whether m is one of those.
func (m *Method) EvaluatesBlocks() bool {
	return m.Kind == CFunction && m.Library.Bundled && slices.Contains(EvaluatingNames, m.Name)
}
