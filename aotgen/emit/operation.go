package emit

import (
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

func (w *function) operation(in *ssa.Instr, b *ssa.Block) {
	result := in.Result()
	switch {
	case result != nil && result.IsAlias:
		w.operand(result, func(_, code string) string { // in case nothing else reads it
			w.printf("(void)%s;", code)
			return code
		})
		return
	case w.isOutlined(in, b):
		w.outlined(in)
		return
	}
	args, place := w.operands(in.Args, inPlace), ""
	if result != nil {
		place = w.place(result)
	}
	if in.Op.Unless != "" {
		w.guard(w.expand(in, in.Op.Unless, args, place), in.Exit, in.Site)
	}
	switch {
	case in.Op.Code == "":
	case !in.Protected:
		w.printf("%s", w.statement(in, args, place))
	case in.Op.Spare != "":
		w.printf("if (AOT_LIKELY(%s)) %s\n  else", w.expand(in, in.Op.Spare, args, place), w.statement(in, args, place))
		fallthrough
	default:
		w.protected(in, place)
	}
}

// statement runs an operation whose guard has passed.
func (w *function) statement(in *ssa.Instr, args []string, place string) string {
	code := w.expand(in, in.Op.Code, args, place)
	if place != "" {
		code = place + " = " + converted(code, in.Result().Storage())
	}
	if in.Op.Has(guards.Makes) {
		code += ", aot_settle(S)"
	}
	return code + ";"
}

func (w *function) guard(condition string, exit *ssa.Exit, site ssa.Site) {
	w.printf("if (AOT_FAILS(%d, %s)) goto %s;", w.site(site), condition, w.exitLabel(exit))
}
