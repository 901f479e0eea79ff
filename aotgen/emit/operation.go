package emit

import (
	"fmt"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

// operation writes an instruction that is not a call: its guard, then its code.
func (w *function) operation(in *ssa.Instr, b *ssa.Block) {
	result := in.Result()
	if result != nil && result.IsAlias {
		w.mentionParts(result)
		return
	}
	if in.Op == guards.Invoke {
		w.invoke(in)
		return
	}
	if w.isOutlined(in, b) {
		w.outlined(in)
		return
	}
	args := w.operands(in.Args, inPlace)
	place := ""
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
	case in.Op.Spare == "":
		w.protected(in, place)
	default:
		w.printf("if (AOT_LIKELY(%s)) %s\n  else", w.expand(in, in.Op.Spare, args, place), w.statement(in, args, place))
		w.protected(in, place)
	}
}

// mentionParts keeps the C compiler from warning about the variables behind an alias that nothing reads.
func (w *function) mentionParts(alias *ssa.Value) {
	for _, part := range w.partsOf(alias) {
		w.printf("(void)%s;", part)
	}
}

// statement runs an operation whose guard has passed.
func (w *function) statement(in *ssa.Instr, args []string, place string) string {
	code := w.expand(in, in.Op.Code, args, place)
	if place != "" {
		code = place + " = " + converted(code, in.Result().Storage())
	}
	switch {
	case in.Op.MakesAnySize():
		code += ", aot_weigh_and_settle(S)"
	case in.Op.Has(guards.Makes):
		code += ", aot_settle(S)"
	}
	return code + ";"
}

// guard takes the exit if the condition is true.
func (w *function) guard(condition string, exit *ssa.Exit, site ssa.Site) {
	w.printf("if (AOT_FAILS(%s, %s)) goto %s;", w.site(site), condition, w.exitLabel(exit))
}

// expand fills in the placeholders of a piece of an operation's C. guards.Op describes them.
func (w *function) expand(in *ssa.Instr, code string, args []string, result string) string {
	for i, arg := range args {
		// To box an object's pointer and take it out again costs the C compiler time.
		if pointer, isObject := strings.CutPrefix(arg, "mrb_obj_value("); isObject && in.Args[i].IsObject {
			code = strings.ReplaceAll(code, fmt.Sprintf("aot_pointer($%d)", i), strings.TrimSuffix(pointer, ")"))
		}
	}
	pieces := strings.Split(code, "$")
	var text strings.Builder
	text.WriteString(pieces[0])
	for _, piece := range pieces[1:] {
		placeholder, rest := piece[0], piece[1:]
		switch placeholder {
		case 'r':
			text.WriteString(result)
			if strings.HasPrefix(rest, "_bytes") { // a buffer for one character, which lasts as long as the result
				w.declared = append(w.declared, "char "+result+"_bytes[4]")
			}
		case 'w':
			fmt.Fprintf(&text, "AOT_ROOT(%d)", in.Result().Root)
		case '*':
			text.WriteString(strings.Join(args[len(in.Op.Args):], ", "))
		default:
			text.WriteString(args[placeholder-'0'])
		}
		text.WriteString(rest)
	}
	return text.String()
}
