package emit

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

func (w *function) signature() string {
	f := w.f
	params := []string{"aot_state *S", "mrb_value *sp"}
	if f.IsStart {
		params = append(params, "mrb_value *arguments")
	}
	for _, p := range f.Params {
		params = append(params, declaration(w.cType(p.Storage()), w.variable(p)))
	}
	if f.Point != nil {
		params = append(params, "int point")
	}
	return fmt.Sprintf("AOT_FUNCTION %s\n%s(%s)", w.returned(f).CType(), f.Name, strings.Join(params, ", "))
}

// returned gives what the C function returns. The other results go through the state.
func (out *file) returned(f *ssa.Func) guards.Rep {
	if len(f.Results) == 0 || out.isCompact() && f.Results[0] == guards.Boxed && !f.IsStart {
		return guards.None
	}
	return f.Results[0]
}

func resultCell(i int, rep guards.Rep) string { return fmt.Sprintf("G->results[%d].%s", i, rep.Word()) }

func (w *function) call(in *ssa.Instr) {
	callee := in.Callee
	args, format := []string{"S", fmt.Sprintf("&AOT_ROOT(%d)", w.f.Advance)}, "%s"
	for i, arg := range in.Args {
		switch rep := callee.Params[i].Storage(); {
		case !w.isCompact() || rep != guards.Boxed:
			args = append(args, w.stored(arg, rep))
		case w.address(arg) != "":
			args = append(args, w.address(arg))
		default:
			args, format = append(args, "(mrb_value *)AOT_LIST("+w.name(arg)+")"), "{ %s }" // so that calls share the stack for these
		}
	}
	if callee.Point != nil {
		args = append(args, w.name(cmp.Or(in.Point, ssa.Token(0))))
	}
	if in.Exit != nil {
		site := in.Site
		site.Reason = report.Depth
		w.guard(fmt.Sprintf("aot_is_too_deep(S, &AOT_ROOT(%d))", w.f.Advance+callee.Window), in.Exit, site)
	}
	if w.f.IsStart {
		w.printf("AOT_COUNT(%s, %d);", map[bool]string{true: "entries", false: "resumes"}[in.Point == nil], w.counters.add(w.f.Method))
	}
	call, first := fmt.Sprintf("%s(%s);", callee.Name, strings.Join(args, ", ")), 0
	if len(in.Results) > 0 && w.returned(callee) != guards.None {
		call, first = w.variable(in.Results[0])+" = "+call, 1
	}
	w.printf(format, call)
	w.printf("if (AOT_RARE(S->exiting)) goto %s;", w.exitLabel(in.Unwind))
	for i := first; i < len(in.Results); i++ {
		if w.results = max(w.results, i+1); !in.Results[i].IsAlias {
			w.printf("%s = %s;", w.place(in.Results[i]), resultCell(i, in.Results[i].Storage()))
		}
	}
}

func (w *function) returns(values []*ssa.Value) {
	if w.f.IsStart {
		w.printf("AOT_COUNT(completions, %d);", w.counters.add(w.f.Method))
	}
	rep := w.returned(w.f)
	var moves []move
	for i, v := range values {
		if i > 0 || rep == guards.None {
			w.results, moves = max(w.results, i+1), append(moves, move{resultCell(i, w.f.Results[i]), w.f.Results[i], v})
		}
	}
	switch {
	case rep == guards.None:
		w.moveAll(moves)
		w.printf("return;")
	case len(moves) == 0:
		w.printf("return %s;", w.stored(values[0], rep))
	default:
		w.printf("{\n    %s = %s;", declaration(rep.CType(), "first"), w.stored(values[0], rep))
		w.moveAll(moves)
		w.printf("  return first;\n  }")
	}
}
