package guards

import (
	"strings"

	"github.com/mrbaot/mrbaot/oracle/types"
)

// Primitive is a core method written in C, for one receiver and one shape of arguments.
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
	Compares                       // it relies on the builtin == of Plain kinds, and the Op takes the fact that Object's is identity
)

// Plain holds the kinds that a row which Compares tells apart by itself.
const Plain = types.Nil | types.Bool | types.Symbol | types.Integer | types.Float | types.String

// Primitives is the table, in order of preference.
var Primitives = join(integerRows, floatRows, operatorRows, mathRows, kernelRows, stringRows, rare(editRows), symbolRows, constantRows, arrayRows, searchRows, hashRows, rare(rangeRows))

func join(parts ...[]*Primitive) (all []*Primitive) {
	for _, part := range parts {
		all = append(all, part...)
	}
	return all
}

func rare(rows []*Primitive) []*Primitive {
	for _, p := range rows {
		p.with(Rare)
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

func row(receiver types.Kind, names string, result types.Kind, op *Op, args ...types.Kind) *Primitive {
	p := &Primitive{Receiver: receiver, Names: strings.Fields(names), Args: args, Result: result, Op: op}
	if op != nil && op.Name == "" {
		op.Name = strings.ToLower(receiver.String()) + "." + p.Names[0]
	}
	return p
}

// inline is the Op of a row that is spelled out in C.
func inline(signature, code string) *Op { return op("", signature, code) }

// shared is a row that calls the VM's function, with arguments for which it cannot raise unless the condition holds.
func shared(receiver types.Kind, names string, result types.Kind, unless string, args ...types.Kind) *Primitive {
	n := len(args)
	values := "NULL"
	if n > 0 {
		values = "AOT_LIST(" + strings.Join([]string{"$1", "$2", "$3"}[:n], ", ") + ")"
	}
	digits := "01234"
	o := inline(strings.Repeat("v", n+1)+"k:v", "aot_builtin(S, $"+digits[n+1:n+2]+", $0, "+digits[n:n+1]+", "+values+")").does(Reads).makes()
	o.Unless = unless
	o.Cost += 100
	return row(receiver, names, result, o, args...).with(Shared)
}

// changes marks a shared row that changes its receiver.
func (p *Primitive) changes() *Primitive {
	p.Op.does(Writes)
	p.Op.Unless = strings.TrimSuffix("mrb_frozen_p(mrb_basic_ptr($0)) || "+p.Op.Unless, " || ")
	if p.Receiver == str {
		p.Op.Code = "(aot_drop_cursor(S), " + p.Op.Code + ")"
	}
	return p.with(Keeps | Aliases)
}

// partial turns the guard into a way to the VM and back, for arguments that are nothing unusual. It comes before changes.
func (p *Primitive) partial() *Primitive {
	p.Op.Code, p.Op.Unless = "("+p.Op.Unless+" ? mrb_undef_value() : "+p.Op.Code+")", ""
	return p.with(Partial)
}

// function is a row for a module function.
func function(module, names string, result types.Kind, op *Op, args ...types.Kind) *Primitive {
	op.Name = strings.ToLower(module) + "." + strings.Fields(names)[0]
	p := row(0, names, result, op, args...)
	p.Module = module
	return p
}

func (p *Primitive) with(flags Flag) *Primitive {
	p.Flags |= flags
	return p
}

func (p *Primitive) needs(name string) *Primitive {
	p.Needs = name
	return p
}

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
