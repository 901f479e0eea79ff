package guards

import (
	"slices"

	"github.com/mrbaot/mrbaot/oracle/types"
)

// Primitive is a core method that native code does itself, for one receiver and one shape of arguments.
// It never raises and never calls Ruby: its Op exits first.
type Primitive struct {
	Receiver types.Kind // 0 for a module function
	Module   string     // of a module function
	Names    []string
	Args     []types.Kind
	// Result is proved, unless the row is Shared or Partial; then it is only a claim.
	Result types.Kind
	// Op takes the receiver (unless it is a module), the arguments, and the VM's function if Shared.
	// Without one the result is the receiver.
	Op    *Op
	Flags Flag
	Needs string // another method of the receiver that must be the builtin too
	// Reaches is only set for a method that the core writes in Ruby. It names the classes of the other objects that
	// this Ruby sends to, where the VM has them. All that it could call on those must be the core's own.
	Reaches []string
}

// Flag is a set of properties of a Primitive.
type Flag uint16

// The flags.
const (
	Shared        Flag = 1 << iota // the Op calls the VM's own function
	Fresh                          // a String result is new
	Keeps                          // the arguments stay reachable
	GivesReceiver                  // the result is the receiver
	GivesLast                      // the result is the last argument
	Wide                           // Integers beyond mrb_int are handled
	Aliases                        // the result may be the receiver
	Claimed                        // a first argument of unknown class does not choose it
	Rare                           // its name more often means another class's method, so no receiver is guessed to be its own
	Partial                        // the result is undef, and nothing has changed, where the VM must make the call
	GivesUp                        // as Partial, but native code exits then, so the result is proved
	Compares                       // it relies on the builtin == of Plain kinds, and the Op takes the fact that Object's is identity
	Seeks                          // the Op also takes the first argument as a String, or nil if it has not been made
	Hashes                         // the first argument is a key, and the Op's guard fails unless it is one of PlainKeys
)

// PlainKeys holds the kinds that a Hash hashes and compares without running Ruby.
const PlainKeys = types.Symbol | types.Integer | types.String | types.Nil | types.Bool

// ClassBlind names, for the kinds that programs make subclasses of, the methods that never ask for their receiver's class.
var ClassBlind = map[types.Kind][]string{
	types.Array: {"size", "length", "empty?", "first", "last", "[]", "at", "[]=", "<<", "push", "pop", "shift", "unshift", "clear"},
	types.Hash:  {"size", "length", "empty?", "[]", "[]=", "store", "key?", "has_key?", "include?", "keys", "values", "__delete"},
}

// Plain holds the kinds that a row which Compares tells apart by itself.
const Plain = types.Nil | types.Bool | types.Symbol | types.Integer | types.Float | types.String

// Primitives is the table, in order of preference.
var Primitives = slices.Concat(
	table(integerRows), table(floatRows), table(operatorRows), table(mathRows), table(kernelRows),
	table(stringRows), rare(table(editRows)), table(symbolRows), table(constantRows),
	table(arrayRows), table(zipRows), table(searchRows), table(hashRows), rare(table(rangeRows)),
)

func table(entries []entry) (rows []*Primitive) {
	for _, e := range entries {
		rows = append(rows, e.primitive())
	}
	return rows
}

func rare(rows []*Primitive) []*Primitive {
	for _, p := range rows {
		p.Flags |= Rare
	}
	return rows
}

var byName = func() map[string][]*Primitive {
	index := map[string][]*Primitive{}
	for _, p := range Primitives {
		for _, name := range p.Names {
			index[name] = append(index[name], p)
		}
	}
	return index
}()

// Named lists the rows for a method name.
func Named(name string) []*Primitive { return byName[name] }

// IsInRuby reports whether the core writes the method in Ruby.
func (p *Primitive) IsInRuby() bool { return p.Reaches != nil }

// Has reports whether the row has the flag.
func (p *Primitive) Has(flag Flag) bool { return p.Flags&flag != 0 }

const (
	null    = types.Nil
	boolean = types.Bool
	integer = types.Integer
	float   = types.Float
	symbol  = types.Symbol
	str     = types.String
	array   = types.Array
	dict    = types.Hash
	number  = integer | float
	span    = types.Range
	anyKind = types.Any
)
