package emit

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

// function writes the C of one ssa.Func.
type function struct {
	*file
	f        *ssa.Func
	body     strings.Builder
	declared []string
	uses     map[*ssa.Value]int
	labelled map[*ssa.Block]bool
	exits    exits
	line     ssa.Site
}

func (w *function) printf(format string, args ...any) {
	fmt.Fprintf(&w.body, "  "+format+"\n", args...)
}

// name gives a value as operations take it.
func (w *function) name(v *ssa.Value) string {
	if v.IsObject {
		return "mrb_obj_value(" + w.variable(v) + ")"
	}
	return w.variable(v)
}

// stored gives a value for a variable of that representation.
func (w *function) stored(v *ssa.Value, rep guards.Rep) string {
	if v.Storage() == rep {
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

func (w *function) variable(v *ssa.Value) string {
	switch name := strings.TrimLeft(ssa.Identifier(v.Name), "_0123456789"); {
	case v.Const != nil:
		return w.constant(v)
	case v == w.f.Point:
		return "point"
	case name != "" && !strings.HasPrefix(name, "aot_"):
		return fmt.Sprintf("%s_%d", name, v.ID)
	}
	return fmt.Sprintf("v%d", v.ID)
}

func declaration(rep guards.Rep, name string) string {
	return strings.ReplaceAll(rep.CType()+" "+name, "* ", "*")
}

func (w *function) signature() string {
	f := w.f
	params := []string{"aot_state *S", "mrb_value *sp"}
	if f.IsStart {
		params = append(params, "const mrb_value *arguments")
	}
	for _, p := range f.Params {
		params = append(params, declaration(p.Storage(), w.variable(p)))
	}
	if f.Point != nil {
		params = append(params, "int point")
	}
	return fmt.Sprintf("static %s\n%s(%s)", resultRep(f).CType(), f.Name, strings.Join(params, ", "))
}

func resultRep(f *ssa.Func) guards.Rep {
	if len(f.Results) == 0 {
		return guards.None
	}
	return f.Results[0]
}

func (out *file) function(f *ssa.Func) (prototype, definition string) {
	w := &function{file: out, f: f, uses: map[*ssa.Value]int{}, labelled: map[*ssa.Block]bool{}}
	f.Operands(func(v **ssa.Value) { w.uses[*v]++ })
	var blocks []string
	for i, b := range f.Blocks {
		w.body.Reset()
		w.block(b, f.Blocks[(i+1)%len(f.Blocks)])
		blocks = append(blocks, w.body.String())
	}
	w.body.Reset()
	w.writeExits()

	var text strings.Builder
	fmt.Fprintf(&text, "%s\n%s\n{\n", comment(fmt.Sprintf("%s, %s:%d", f.Method.FullName(), filepath.Base(f.Method.File), f.Method.Line)), w.signature())
	for _, d := range w.declared {
		fmt.Fprintf(&text, "  %s;\n", d)
	}
	unused := []string{"(void)S", "(void)sp"}
	if f.IsStart {
		unused = append(unused, "(void)arguments")
	}
	for _, p := range append(slices.Clone(f.Params), f.Point) {
		if p != nil && w.uses[p] == 0 {
			unused = append(unused, "(void)"+w.variable(p))
		}
	}
	fmt.Fprintf(&text, "  %s;\n", strings.Join(unused, ", "))
	for i, b := range f.Blocks {
		if w.labelled[b] {
			fmt.Fprintf(&text, "%s:\n", b)
		}
		text.WriteString(blocks[i])
	}
	return strings.ReplaceAll(w.signature(), "\n", " ") + ";\n", text.String() + w.body.String() + "}\n\n"
}

func (w *function) block(b, following *ssa.Block) {
	for _, p := range b.Params {
		w.declared = append(w.declared, declaration(p.Storage(), w.variable(p)))
		if w.root(p); w.uses[p] == 0 {
			w.printf("(void)%s;", w.variable(p))
		}
	}
	for _, in := range b.Instrs {
		if in.Op != guards.Mark && (in.Site.Line != w.line.Line || in.Site.File != w.line.File) && in.Site.Line > 0 && !w.f.IsStart {
			w.line = in.Site
			w.printf("%s", comment(fmt.Sprintf("%s:%d", filepath.Base(in.Site.File), in.Site.Line)))
		}
		if in.Callee != nil {
			w.call(in)
		} else {
			w.operation(in)
		}
		for _, r := range in.Results {
			w.declared = append(w.declared, declaration(r.Storage(), w.variable(r))+initializer(in, r))
			if w.root(r); w.uses[r] == 0 {
				w.printf("(void)%s;", w.variable(r))
			}
		}
	}
	w.end(&b.End, following)
}

// A result that a test sets through a pointer starts with a value, for the C compiler's peace.
func initializer(in *ssa.Instr, r *ssa.Value) string {
	if in.Op == guards.ReuseString {
		return " = NULL"
	}
	if in.Op != nil && in.Op.Code == "" {
		return " = " + nothing(r.Rep)
	}
	return ""
}

func (w *function) root(v *ssa.Value) {
	if v.Root > 0 {
		w.printf("sp[%d] = %s;", v.Root-1, w.name(v))
	}
}

var placeholder = regexp.MustCompile(`\$(\d|r_bytes|r|\*)`)

func (w *function) expand(in *ssa.Instr, code string, args []string, result string) string {
	return placeholder.ReplaceAllStringFunc(code, func(p string) string {
		switch p {
		case "$r":
			return result
		case "$r_bytes":
			w.declared = append(w.declared, "char "+result+"_bytes[4]")
			return result + "_bytes"
		case "$*":
			return strings.Join(args[len(in.Op.Args):], ", ")
		}
		return args[p[1]-'0']
	})
}

func (w *function) names(values []*ssa.Value) []string {
	names := make([]string, len(values))
	for i, v := range values {
		names[i] = w.name(v)
	}
	return names
}

func (w *function) operation(in *ssa.Instr) {
	args, result := w.names(in.Args), ""
	if in.Result() != nil {
		result = w.variable(in.Result())
	}
	if in.Op.Unless != "" {
		w.guard(w.expand(in, in.Op.Unless, args, result), in.Exit, in.Site)
	}
	code := w.expand(in, in.Op.Code, args, result)
	switch {
	case code == "":
		return
	case result != "":
		code = result + " = " + converted(code, in.Result().Storage())
	}
	if in.Op.Has(guards.Makes) {
		code += ", aot_settle(S)"
	}
	code += ";"
	if !in.Protected {
		w.printf("%s", code)
		return
	}
	if in.Op.Spare != "" {
		w.printf("if (AOT_LIKELY(%s)) %s\n  else", w.expand(in, in.Op.Spare, args, result), code)
	}
	w.protected(in, args, result)
}

// protected runs an operation in a function of its own, under mrbaot_try. Word 0 is the state, and word 1 the result.
func (w *function) protected(in *ssa.Instr, args []string, result string) {
	inner := slices.Clone(args)
	w.printf("{\n    aot_word words[%d];", len(args)+2)
	for i, arg := range in.Args {
		switch {
		case arg.Const != nil:
		case arg.Rep == guards.Text:
			w.printf("  words[%d].pointer = &%s;", i+2, args[i])
			inner[i] = fmt.Sprintf("(*(const aot_text *)words[%d].pointer)", i+2)
		default:
			w.printf("  words[%d].%s = %s;", i+2, arg.Rep.Word(), args[i])
			inner[i] = fmt.Sprintf("((%s)words[%d].%s)", arg.Rep.CType(), i+2, arg.Rep.Word())
			if arg.Rep == guards.Boxed {
				inner[i] = fmt.Sprintf("words[%d].boxed", i+2)
			}
		}
	}
	step := w.expand(in, in.Op.Code, inner, "")
	if result != "" {
		step = fmt.Sprintf("words[1].%s = %s", in.Op.Result.Word(), step)
	}
	site := in.Site
	site.Reason, site.Detail = report.Raises, "out of memory"
	w.body.WriteString("  ")
	w.guard(fmt.Sprintf("!mrbaot_try(S, try_%d, words)", w.steps.add(step)), in.Exit, site)
	if result != "" {
		w.printf("  %s = %s;", result, converted("words[1]."+in.Op.Result.Word(), in.Result().Storage()))
	}
	w.printf("}")
}

func (w *function) guard(condition string, exit *ssa.Exit, site ssa.Site) {
	w.printf("if (AOT_FAILS(%d, %s)) goto %s;", w.site(site), condition, w.exitLabel(exit))
}

func (w *function) call(in *ssa.Instr) {
	callee := in.Callee
	args := []string{"S", fmt.Sprintf("sp + AOT_SLOTS(%d)", w.f.Advance)}
	for i, arg := range in.Args {
		args = append(args, w.stored(arg, callee.Params[i].Storage()))
	}
	if callee.Point != nil {
		args = append(args, w.name(cmp.Or(in.Point, ssa.Token(0))))
	}
	if in.Exit != nil {
		site := in.Site
		site.Reason = report.Depth
		w.guard(fmt.Sprintf("aot_is_too_deep(S, sp + AOT_SLOTS(%d))", w.f.Advance+callee.Window), in.Exit, site)
	}
	if w.f.IsStart {
		w.printf("AOT_COUNT(%s, %d);", map[bool]string{true: "entries", false: "resumes"}[in.Point == nil], w.counters.add(w.f.Method))
	}
	call := fmt.Sprintf("%s(%s);", callee.Name, strings.Join(args, ", "))
	if len(in.Results) > 0 {
		call = w.variable(in.Results[0]) + " = " + call
	}
	w.printf("%s", call)
	w.printf("if (AOT_RARE(S->exiting)) goto %s;", w.exitLabel(in.Unwind))
	w.results = max(w.results, len(in.Results)-1)
	for i := 1; i < len(in.Results); i++ {
		w.printf("%s = G->results[%d].%s;", w.variable(in.Results[i]), i-1, in.Results[i].Storage().Word())
	}
}

func (w *function) jump(to *ssa.Block) string {
	w.labelled[to] = true
	return fmt.Sprintf("goto %s;", to)
}

func (w *function) end(end *ssa.End, following *ssa.Block) {
	last := len(end.Edges) - 1
	switch end.Kind {
	case ssa.Jump:
		w.pass(end.Args, end.Edges[0].Params)
	case ssa.Branch:
		condition, taken := w.name(end.Value), 0
		if end.Edges[0] == following {
			condition, taken, last = "!"+condition, 1, 0
		}
		if chance := []float64{end.Chance, 1 - end.Chance}[taken]; chance < 0.1 {
			condition = "AOT_RARE(" + condition + ")"
		}
		w.printf("if (%s) %s", condition, w.jump(end.Edges[taken]))
	case ssa.Switch:
		w.printf("switch (%s) {", w.name(end.Value))
		for i, n := range end.Cases {
			w.printf("case %s: %s", integer(n), w.jump(end.Edges[i]))
		}
		w.printf("}")
	case ssa.Return:
		w.returns(end.Args)
	case ssa.Leave:
		w.printf("AOT_COUNT_EXIT(%d);\n  goto %s; %s", w.site(end.Site), w.exitLabel(end.Exit), comment(strings.TrimSuffix(string(end.Site.Reason)+": "+end.Site.Detail, ": ")))
	default:
		w.printf("__builtin_unreachable();")
	}
	if last >= 0 && end.Edges[last] != following {
		w.printf("%s", w.jump(end.Edges[last]))
	} else if last >= 0 {
		w.printf(";")
	}
}

// pass assigns a block's parameters, all at once if one of them is also an argument.
func (w *function) pass(args, params []*ssa.Value) {
	isSwap := false
	for i, arg := range args {
		isSwap = isSwap || slices.Contains(params[:i], arg)
	}
	if !isSwap {
		for i, param := range params {
			if param != args[i] {
				w.printf("%s = %s;", w.variable(param), w.stored(args[i], param.Storage()))
			}
		}
		return
	}
	w.printf("{")
	for i, param := range params {
		w.printf("  %s = %s;", declaration(param.Storage(), fmt.Sprintf("next%d", i)), w.stored(args[i], param.Storage()))
	}
	for i, param := range params {
		w.printf("  %s = next%d;", w.variable(param), i)
	}
	w.printf("}")
}

func (w *function) returns(values []*ssa.Value) {
	if w.f.IsStart {
		w.printf("AOT_COUNT(completions, %d);", w.counters.add(w.f.Method))
	}
	if len(values) == 0 {
		w.printf("return;")
		return
	}
	w.results = max(w.results, len(values)-1)
	for i, v := range values[1:] {
		w.printf("G->results[%d].%s = %s;", i, w.f.Results[i+1].Word(), w.stored(v, w.f.Results[i+1]))
	}
	w.printf("return %s;", w.stored(values[0], w.f.Results[0]))
}
