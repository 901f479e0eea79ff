package guards

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/oracle/types"
)

// An entry is a Primitive as the tables write it: a row or a vmCall.
type entry interface {
	primitive() *Primitive
}

// kinds lists what each argument may be.
type kinds = []types.Kind

// A row is a method that native code does by itself. Its fields are those of Primitive.
type row struct {
	receiver types.Kind
	module   string
	names    string // with spaces between them
	args     kinds
	result   types.Kind
	flags    Flag
	needs    string
	reaches  []string
	op       *Op // without a Name, it takes the method's
}

func (r row) primitive() *Primitive {
	p := &Primitive{
		Receiver: r.receiver, Module: r.module, Names: strings.Fields(r.names),
		Args: r.args, Result: r.result, Op: r.op, Flags: r.flags, Needs: r.needs, Reaches: r.reaches,
	}
	if p.Op != nil && p.Op.Name == "" {
		owner := cmp.Or(r.module, r.receiver.String())
		p.Op.Name = strings.ToLower(owner) + "." + p.Names[0]
	}
	return p
}

// A vmCall is a method for which native code calls the VM's own function.
type vmCall struct {
	receiver types.Kind
	names    string // with spaces between them
	args     kinds
	result   types.Kind
	changes  bool // the function changes its receiver
	flags    Flag
	// unless is C that is true for every receiver ($0) and arguments with which the function could raise or call Ruby.
	// Native code then exits. With the flag Partial it has the VM make this one call, and carries on.
	unless string
	// mayRaise is C that is true wherever the function could raise, having changed nothing and called no Ruby.
	// The call is then made under protection. It suits a function whose operands only a scan could vouch for.
	mayRaise string
}

func (c vmCall) primitive() *Primitive {
	op := Op{
		Args:    append(slices.Repeat(reps{Boxed}, 1+len(c.args)), Token),
		Result:  Boxed,
		Effects: Reads | Allocates | Makes,
		Cost:    allocation + 102,
		Unless:  c.unless,
		Code:    c.code(),
	}
	flags := c.flags | Shared
	if flags&Partial != 0 {
		op.Code = "(" + op.Unless + " ? mrb_undef_value() : " + op.Code + ")"
		op.Unless = ""
	}
	if c.mayRaise != "" {
		flags |= Partial
	}
	if c.changes {
		flags |= Keeps | Aliases
		op.Effects |= Writes
		op.Unless = strings.TrimSuffix(frozen+" || "+op.Unless, " || ")
	}
	if c.changes && c.receiver == str {
		op.Code = "(aot_drop_cursor(S), " + op.Code + ")"
	}
	return row{receiver: c.receiver, names: c.names, args: c.args, result: c.result, flags: flags, op: define(op)}.primitive()
}

// code calls the function, which is the operand after the arguments.
func (c vmCall) code() string {
	count := len(c.args)
	list := "NULL"
	if count > 0 {
		var operands []string
		for i := range count {
			operands = append(operands, fmt.Sprint("$", 1+i))
		}
		list = "AOT_LIST(" + strings.Join(operands, ", ") + ")"
	}
	caller := "aot_builtin"
	if c.mayRaise != "" {
		caller = "(" + c.mayRaise + " ? aot_attempt : aot_builtin)"
	}
	operands := fmt.Sprintf("S, $%d, $0, %d, %s", 1+count, count, list)
	if mayGrow := c.changes && count > 0; mayGrow {
		return "aot_edit(" + caller + ", " + operands + ")"
	}
	return caller + "(" + operands + ")"
}
