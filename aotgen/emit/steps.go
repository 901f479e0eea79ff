package emit

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// inputs collects what an operation that is written in another function needs from this one.
type inputs struct {
	prefix       string
	declarations []string
	values       []string
}

func (p *inputs) pass(cType, code string) string {
	p.declarations = append(p.declarations, declaration(cType, fmt.Sprintf("a%d", len(p.values))))
	p.values = append(p.values, code)
	return fmt.Sprintf("%sa%d", p.prefix, len(p.values)-1)
}

// step names a function after its text, so that the gems of a build can share it. The text has @ for the name.
func (out *file) step(op *guards.Op, text string) string {
	digest := sha256.Sum256([]byte(text))
	name := fmt.Sprintf("aot_%s_%x", strings.Trim(ssa.Identifier(op.Name), "_"), digest[:6])
	out.steps.add(strings.ReplaceAll(text, "@", name))
	return name
}

// protected runs an operation in a function of its own, under mrbaot_try.
func (w *function) protected(in *ssa.Instr, place string) {
	needs := inputs{prefix: "in->"}
	args, result := w.operands(in.Args, needs.pass), ""
	members := append([]string{"aot_state *S"}, needs.declarations...)
	if place != "" {
		members, result = append(members, declaration(in.Result().Storage().CType(), "result")), "in->result"
	}
	name := w.step(in.Op, fmt.Sprintf("struct @_inputs { %s; };\nstatic mrb_value\n@(mrb_state *mrb, void *data)\n{\n"+
		"  struct @_inputs *in = (struct @_inputs *)data;\n  aot_state *S = in->S;\n  (void)mrb, (void)S;\n  %s\n  return mrb_nil_value();\n}\n\n",
		strings.Join(members, "; "), w.statement(in, args, result)))

	w.printf("{\n    struct %s_inputs in;\n    in.S = S;", name)
	for i, value := range needs.values {
		w.printf("  in.a%d = %s;", i, value)
	}
	site := in.Site
	site.Reason, site.Detail = report.Raises, "out of memory"
	w.body.WriteString("  ")
	w.guard(fmt.Sprintf("!mrbaot_try(S, %s, &in)", name), in.Exit, site)
	if place != "" {
		w.printf("  %s = in.result;", place)
	}
	w.printf("}")
}

// isOutlined reports whether compact code calls the operation, because the call is shorter.
func (w *function) isOutlined(in *ssa.Instr, b *ssa.Block) bool {
	const longestInline, longestHot = 4, 10 // costs
	const immediates = types.Nil | types.Bool | types.Symbol
	switch op := in.Op; {
	case !w.isCompact():
		return false
	case op.Code == "" && op.Result == guards.Boxed:
		return true // its guard may write the result, whose word an exit may still need
	case in.Protected || b.IsHot && op.Cost <= longestHot || op.Result == guards.Text || op == guards.ReuseString:
		return false
	case op == guards.IsKind:
		kinds := types.Kind(in.Args[1].Const.Int)
		return kinds != types.Integer && kinds != types.Falsy && !(kinds.Single() && kinds.Within(immediates))
	default:
		return op.Cost > longestInline || op.Has(guards.Allocates|guards.Writes) || slices.Contains([]*guards.Op{guards.Lap, guards.Identical, guards.IntMul, guards.NilIfUnset}, op)
	}
}

// outlined calls an operation. The function says that its guard has failed by its result or, if that is taken, as a method would.
func (w *function) outlined(in *ssa.Instr) {
	var needs inputs
	args, result := w.operands(in.Args, needs.pass), in.Result()
	isReturned, isGuarded := result != nil && w.address(result) == "", in.Op.Unless != ""
	returned, failure, last := "void", "", ""
	if isReturned {
		returned, failure, last = result.Storage().CType(), "{ S->exiting = 1; return 0; }", "return r;"
	} else if isGuarded {
		returned, failure, last = "int", "return 1;", "return 0;"
	}

	var lines []string
	local := ""
	if result != nil {
		local, lines = "r", append(lines, declaration(result.Storage().CType(), "r")+initializer(in, result)+";")
	}
	if isGuarded {
		lines = append(lines, "if (AOT_RARE("+w.expand(in, in.Op.Unless, args, local)+")) "+failure)
	}
	if in.Op.Code != "" {
		lines = append(lines, w.statement(in, args, local))
	}
	if result != nil && !isReturned {
		lines = append(lines, "*"+needs.pass(guards.Slot.CType(), w.address(result))+" = r;")
	}
	body := strings.TrimSpace(strings.Join(append(lines, last), "\n  "))
	if w.needsState(in) {
		needs.declarations, needs.values = slices.Insert(needs.declarations, 0, "aot_state *S"), slices.Insert(needs.values, 0, "S")
	}
	name := w.step(in.Op, fmt.Sprintf("AOT_STEP %s\n@(%s)\n{\n  %s\n}\n\n", returned, strings.Join(needs.declarations, ", "), body))

	call := name + "(" + strings.Join(needs.values, ", ") + ")"
	if isReturned {
		call = w.variable(result) + " = " + call
	}
	switch {
	case !isGuarded:
		w.printf("%s;", call)
	case isReturned:
		w.guard("("+call+", S->exiting)", in.Exit, in.Site)
	default:
		w.guard(call, in.Exit, in.Site)
	}
}

// needsState reports whether an operation that is written in a function of its own must be passed S.
func (w *function) needsState(in *ssa.Instr) bool {
	result := in.Result()
	failsThroughState := in.Op.Unless != "" && result != nil && w.address(result) == ""
	return failsThroughState || w.usesState(in)
}

// usesState reports whether an operation, or an operand that is spelled out inside it, names S.
func (w *function) usesState(in *ssa.Instr) bool {
	return in.Op.Has(guards.UsesState) || slices.ContainsFunc(in.Args, func(v *ssa.Value) bool {
		switch {
		case w.address(v) != "":
			return false
		case v.Const != nil:
			return v.Const.Kind == ssa.Class && v.Rep == guards.Boxed
		default:
			return v.IsAlias && w.usesState(v.Def)
		}
	})
}
