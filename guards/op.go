package guards

import (
	"regexp"
	"strings"
)

// Rep is how a value is held in C.
type Rep uint8

// The representations. An Int or a Char may be nil, where its type says so.
const (
	None      Rep = iota
	Boxed         // mrb_value
	Int           // int64_t
	Float         // mrb_float
	Bool          // int
	Char          // int32_t: the bytes of a one-character String that has not been made
	Text          // a pointer and a length, good until its string changes
	Slot          // mrb_value *: where a variable lives
	Object        // void *: how C stores a Boxed value that is known to be on the heap
	Callee        // const aot_target *: what a lookup at run time has found, or NULL
	Variables     // aot_variables: where an object keeps its instance variables
	Token         // a constant that only C understands: an index, a symbol, a cache
)

var (
	repNames = [...]string{"none", "boxed", "int", "float", "bool", "char", "text", "slot", "object", "callee", "variables", "token"}
	repTypes = [...]string{"void", "mrb_value", "int64_t", "aot_float", "int", "int32_t", "aot_text", "mrb_value *", "void *", "const aot_target *", "aot_variables", "int"}
	repWords = [...]string{"", "boxed", "integer", "number", "small", "small", "", "pointer", "pointer", "", "", "small"}
)

func (r Rep) String() string { return repNames[r] }

// CType is the C type of a variable.
func (r Rep) CType() string { return repTypes[r] }

// Word is the member of aot_word that holds the value.
func (r Rep) Word() string { return repWords[r] }

// Effect is a set of things that an Op does besides giving its result.
type Effect uint16

// The effects.
const (
	Reads     Effect = 1 << iota // its result depends on objects that may change
	Writes                       // it changes an object that the program can see, so it must not run twice
	Allocates                    // it may collect garbage or run out of memory
	Makes                        // it leaves new objects in the arena
	Builds                       // it changes an object that is still being made
	Borrows                      // its result points into its first argument
	Immediate                    // its boxed result is never on the heap
	Peeks                        // it keeps no reference to a String argument, nor to its bytes
	CallsOut                     // it runs code that the compiler has not seen, which may do anything
	Reshapes                     // it may add an instance variable to an object, or freeze one

	// These two follow from an operation's C, and define adds them.
	UsesState    // it needs the gem's state, S
	MimicsFloats // it repeats the way the VM boxes or rounds a Float, which start-up must check
)

// Op is an SSA operation and its C. In the C, $0, $1... are the arguments, $* is all of them from
// the first one that Args leaves out, $r is the result, $w is the result's word of the window, and S is the gem's state.
// The C may call the helpers in helpers/ and whatever the runtime's headers declare.
type Op struct {
	Name   string
	Args   []Rep
	Result Rep
	// Unless, if there is one, is tested first, and native code exits if it is true. It may set $r.
	// It has changed nothing when it is true.
	Unless string
	// Code is an expression. It is empty if Unless does all the work.
	Code string
	// Spare, if there is one, is true when Code has the room it needs, and so cannot run out of memory.
	Spare    string
	Effects  Effect
	Variadic bool  // further arguments are Boxed
	Most     int64 // if not 0, an Int result is nil or lies between 0 and this
	Cost     int   // in machine instructions, roughly
}

// Has reports whether the operation has any of the effects.
func (op *Op) Has(effects Effect) bool { return op.Effects&effects != 0 }

// reps lists the representations of an Op's arguments.
type reps = []Rep

// AnySize bounds the size of a String, an Array or a Hash.
const AnySize = 1 << 48

// allocation is what making and collecting one object costs.
const allocation = 250

// G is S, seen as the state of this gem.
var stateName = regexp.MustCompile(`\b[SG]\b`)

// define completes an Op with the effects that follow from its C.
func define(op Op) *Op {
	code := strings.Join([]string{op.Unless, op.Spare, op.Code}, "\n")
	if op.Has(Makes) || stateName.MatchString(code) {
		op.Effects |= UsesState
	}
	if library().mimicsFloats(code) {
		op.Effects |= MimicsFloats
	}
	return &op
}
