package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

// passer takes a C variable or constant that an operand is made of, and gives its name where the operation is written.
type passer func(cType, code string) string

func inPlace(_, code string) string { return code }

func declaration(cType, name string) string { return strings.ReplaceAll(cType+" "+name, "* ", "*") }

func (w *function) variable(v *ssa.Value) string {
	switch name := strings.TrimLeft(ssa.Identifier(v.Name), "_0123456789"); {
	case v == w.f.Point:
		return "point"
	case name != "" && !strings.HasPrefix(name, "aot_"):
		return fmt.Sprintf("%s_%d", name, v.ID)
	}
	return fmt.Sprintf("v%d", v.ID)
}

// cType is that of a variable or a parameter. Compact code passes a boxed value by its address.
func (out *file) cType(rep guards.Rep) string {
	if out.isCompact() && rep == guards.Boxed {
		rep = guards.Slot
	}
	return rep.CType()
}

func (out *file) isCompact() bool { return out.VM.Bits32 }

// address gives where a boxed value lies in memory, or nothing if it is in a variable or has to be computed.
func (w *function) address(v *ssa.Value) string {
	switch in := v.Def; {
	case v.Const != nil && v.Is(ssa.Looked) && v.Rep == guards.Boxed:
		return "&" + w.constant(v, inPlace)
	case !w.isCompact() || v.Storage() != guards.Boxed || v.Const != nil:
	case v.Root > 0:
		return fmt.Sprintf("&AOT_ROOT(%d)", v.Root)
	case !v.IsAlias:
		return w.variable(v)
	case in.Callee != nil:
		return "&" + resultCell(slices.Index(in.Results, v), guards.Boxed)
	case in.Op == guards.Load:
		return w.variable(in.Args[0])
	case in.Op == guards.Argument, in.Op == guards.FrameRegister:
		return "&" + w.expand(in, in.Op.Code, w.operands(in.Args, inPlace), "")
	}
	return ""
}

func at(address string) string {
	if place, ok := strings.CutPrefix(address, "&"); ok {
		return place
	}
	return "(*" + address + ")"
}

// operand gives a value as operations take it.
func (w *function) operand(v *ssa.Value, pass passer) string {
	switch address := w.address(v); {
	case address != "":
		return at(pass(guards.Slot.CType(), address))
	case v.Const != nil:
		return w.constant(v, pass)
	case v.IsAlias:
		return w.expand(v.Def, v.Def.Op.Code, w.operands(v.Def.Args, pass), "")
	case v.IsObject:
		return "mrb_obj_value(" + pass(guards.Object.CType(), w.variable(v)) + ")"
	}
	return pass(v.Rep.CType(), w.variable(v))
}

func (w *function) operands(values []*ssa.Value, pass passer) []string {
	names := make([]string, len(values))
	for i, v := range values {
		names[i] = w.operand(v, pass)
	}
	return names
}

func (w *function) name(v *ssa.Value) string { return w.operand(v, inPlace) }

// place gives what is assigned to define a value.
func (w *function) place(v *ssa.Value) string {
	if address := w.address(v); address != "" {
		return at(address)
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

func (w *function) expand(in *ssa.Instr, code string, args []string, result string) string {
	parts := strings.Split(code, "$")
	for i, part := range parts[1:] {
		switch filled, rest := &parts[i+1], part[1:]; part[0] {
		case 'r':
			if *filled = result + rest; strings.HasPrefix(rest, "_bytes") {
				w.declared = append(w.declared, "char "+result+"_bytes[4]")
			}
		case '*':
			*filled = strings.Join(args[len(in.Op.Args):], ", ") + rest
		default:
			*filled = args[part[0]-'0'] + rest
		}
	}
	return strings.Join(parts, "")
}

// move is one of several assignments that happen at once.
type move struct {
	to   string
	rep  guards.Rep
	from *ssa.Value
}

// cell names the storage of a variable, of an element, or of a union's member.
func cell(code string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(code, "&"), "].")
	return name
}

// moveAll goes through temporaries if a move would overwrite what a later one reads.
func (w *function) moveAll(moves []move) {
	moves = slices.DeleteFunc(moves, func(m move) bool { return m.to == w.stored(m.from, m.rep) })
	isSwap := false
	for i, m := range moves {
		w.operand(m.from, func(_, code string) string {
			isSwap = isSwap || slices.ContainsFunc(moves[:i], func(earlier move) bool { return cell(earlier.to) == cell(code) })
			return code
		})
	}
	if !isSwap {
		for _, m := range moves {
			w.printf("%s = %s;", m.to, w.stored(m.from, m.rep))
		}
		return
	}
	w.printf("{")
	for i, m := range moves {
		w.printf("  %s = %s;", declaration(m.rep.CType(), fmt.Sprintf("next%d", i)), w.stored(m.from, m.rep))
	}
	for i, m := range moves {
		w.printf("  %s = next%d;", m.to, i)
	}
	w.printf("}")
}
