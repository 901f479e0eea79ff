package emit

// Where a value is, in C:
//
//	a constant   is spelled out (constants.go)
//	an alias     has no storage: each use repeats its definition
//	an object    is a variable that holds only its pointer
//	a boxed one  in compact code is a word of the window, or a parameter that points to it
//	any other    is a variable. If it has a root as well, that is a copy for the GC

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

// forwarder takes a C variable or constant that an operand is made of, and gives its name where the operation is
// written, which may be in a thunk.
type forwarder func(cType, code string) string

// inPlace is the forwarder for an operation that is written in the function itself.
func inPlace(_, code string) string { return code }

func declaration(cType, name string) string { return strings.ReplaceAll(cType+" "+name, "* ", "*") }

// shortType holds an Integer that fits it. Operations still take 64 bits, and the C compiler drops the half that they do not need.
const shortType = "int32_t"

func widened(code string) string { return "(int64_t)" + code }

// cType gives the type of a value's variable.
func cType(v *ssa.Value) string {
	if v.IsShort {
		return shortType
	}
	return v.Storage().CType()
}

// variable names a value's C variable after its Ruby variable, where that cannot clash with a helper.
func (w *function) variable(v *ssa.Value) string {
	if v == w.f.Point {
		return "point"
	}
	name := strings.TrimLeft(ssa.Identifier(v.Name), "_0123456789")
	if name == "" || strings.HasPrefix(name, "aot_") {
		return fmt.Sprintf("v%d", v.ID)
	}
	return fmt.Sprintf("%s_%d", name, v.ID)
}

// address gives where a boxed value lies in memory, or nothing if it is in a variable or has to be computed.
func (w *function) address(v *ssa.Value) string {
	switch {
	case v.Is(ssa.Looked) && v.Rep == guards.Boxed:
		return "&" + w.constant(v, inPlace)
	case v.Const != nil || !w.goesByAddress(v.Storage()):
		return ""
	case v.Root > 0:
		return fmt.Sprintf("&AOT_ROOT(%d)", v.Root)
	case v.IsAlias:
		return w.aliasAddress(v)
	}
	return w.variable(v) // a parameter, which is a pointer
}

func (w *function) aliasAddress(v *ssa.Value) string {
	in := v.Def
	switch {
	case in.Callee != nil:
		return "&" + resultCell(slices.Index(in.Results, v), guards.Boxed)
	case in.Op == guards.Load:
		return w.variable(in.Args[0])
	case in.Op == guards.Argument, in.Op == guards.FrameRegister:
		return "&" + w.repeated(in, inPlace)
	}
	return ""
}

// repeated gives the expression of an alias's definition.
func (w *function) repeated(in *ssa.Instr, forward forwarder) string {
	return w.expand(in, in.Op.Code, w.operands(in.Args, forward), "")
}

func dereferenced(address string) string {
	if place, ok := strings.CutPrefix(address, "&"); ok {
		return place
	}
	return "(*" + address + ")"
}

// operand gives a value as operations take it.
func (w *function) operand(v *ssa.Value, forward forwarder) string {
	address := w.address(v)
	switch {
	case address != "":
		return dereferenced(forward(guards.Slot.CType(), address))
	case v.Const != nil:
		return w.constant(v, forward)
	case v.IsAlias:
		return w.repeated(v.Def, forward)
	case v.IsObject:
		return "mrb_obj_value(" + forward(guards.Object.CType(), w.variable(v)) + ")"
	case v.IsShort:
		return "aot_widen(" + forward(shortType, w.variable(v)) + ")"
	}
	return forward(v.Rep.CType(), w.variable(v))
}

func (w *function) operands(values []*ssa.Value, forward forwarder) []string {
	names := make([]string, len(values))
	for i, v := range values {
		names[i] = w.operand(v, forward)
	}
	return names
}

// name gives a value as an operation in the function itself takes it.
func (w *function) name(v *ssa.Value) string { return w.operand(v, inPlace) }

// partsOf lists the C variables, addresses and constants that a use of the value reads.
func (w *function) partsOf(v *ssa.Value) (parts []string) {
	w.operand(v, func(_, code string) string {
		parts = append(parts, code)
		return code
	})
	return parts
}

// place gives what is assigned to define a value.
func (w *function) place(v *ssa.Value) string {
	if address := w.address(v); address != "" {
		return dereferenced(address)
	}
	return w.variable(v)
}

// stored gives a value for a variable of that representation.
func (w *function) stored(v *ssa.Value, rep guards.Rep) string {
	if v.IsObject && rep == guards.Object {
		return w.variable(v)
	}
	return converted(w.name(v), rep)
}

func converted(code string, rep guards.Rep) string {
	if rep == guards.Object {
		return "aot_pointer(" + code + ")"
	}
	return code
}
