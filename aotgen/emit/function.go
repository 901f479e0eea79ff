package emit

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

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
	return strings.ReplaceAll(w.signature(), "\n", " ") + ";\n", text.String() + w.body.String() + "}\n"
}

func (w *function) block(b, following *ssa.Block) {
	const leastCounted = 50
	for _, p := range b.Params {
		w.defined(p, "")
	}
	if b.Saved >= leastCounted {
		w.printf("AOT_COUNT_SAVED(%d, %.0f);", w.counters.add(w.f.Method), b.Saved)
	}
	for _, in := range b.Instrs {
		if in.Op != guards.Mark && (in.Site.Line != w.line.Line || in.Site.File != w.line.File) && in.Site.Line > 0 && !w.f.IsStart {
			w.line = in.Site
			w.printf("%s", comment(fmt.Sprintf("%s:%d", filepath.Base(in.Site.File), in.Site.Line)))
		}
		if in.Callee != nil {
			w.call(in)
		} else {
			w.operation(in, b)
		}
		for _, r := range in.Results {
			w.defined(r, initializer(in, r))
		}
	}
	w.end(&b.End, following)
}

// defined declares the variable of a value that has just been set, if it has one, and shows it to the GC.
func (w *function) defined(v *ssa.Value, initializer string) {
	if v.IsAlias || w.address(v) != "" {
		return
	}
	w.declared = append(w.declared, declaration(v.Storage().CType(), w.variable(v))+initializer)
	if v.Root > 0 {
		w.printf("AOT_ROOT(%d) = %s;", v.Root, w.name(v))
	} else if w.uses[v] == 0 {
		w.printf("(void)%s;", w.variable(v))
	}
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

func (w *function) jump(to *ssa.Block) string {
	w.labelled[to] = true
	return fmt.Sprintf("goto %s;", to)
}

func (w *function) end(end *ssa.End, following *ssa.Block) {
	last := len(end.Edges) - 1
	switch end.Kind {
	case ssa.Jump:
		moves := make([]move, len(end.Args))
		for i, param := range end.Edges[0].Params {
			moves[i] = move{w.place(param), param.Storage(), end.Args[i]}
		}
		w.moveAll(moves)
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
