package emit

// The passes have said where each root is stored and released. See passes/release.go.

import (
	"fmt"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

func (w *function) release(releases []ssa.Release) {
	for _, r := range releases {
		helper := "aot_release"
		if r.OnlyIfLarge {
			helper = "aot_release_if_large"
		}
		w.printf("%s(&AOT_ROOT(%d));", helper, r.Word)
	}
}

// rootParameters stores the parameters that the caller has handed over. A way back in is given none.
func (w *function) rootParameters() {
	condition := ""
	if w.f.Point != nil {
		condition = "if (!point) "
	}
	for _, p := range w.f.Params {
		switch {
		case p.Root == 0:
		case w.goesByAddress(p.Storage()):
			w.printf("%sAOT_ROOT(%d) = *%s;", condition, p.Root, w.variable(p))
		default:
			w.printf("%sAOT_ROOT(%d) = %s;", condition, p.Root, w.name(p))
		}
	}
}

// handOver reads the arguments that a callee keeps alive itself, before the places that hold them are released.
// It gives the declarations of the copies, and the C of each as an argument.
func (w *function) handOver(in *ssa.Instr) (declarations string, args map[int]string) {
	var lines []string
	args = map[int]string{}
	for i, arg := range in.Args {
		rep := in.Callee.Params[i].Storage()
		if !in.HandsOver(i) || arg.Const != nil {
			continue
		}
		name := fmt.Sprintf("handed%d", i)
		lines = append(lines, fmt.Sprintf("%s = %s;", declaration(rep.CType(), name), w.stored(arg, rep)))
		args[i] = name
		if w.goesByAddress(rep) {
			args[i] = "&" + name
		}
	}
	return strings.Join(lines, " "), args
}

// releaseArguments takes what a start hands over out of the method's frame.
func (w *function) releaseArguments(in *ssa.Instr) {
	for i, arg := range in.Args {
		for arg.IsResultOf(guards.UnboxObject) {
			arg = arg.Def.Args[0]
		}
		if in.HandsOver(i) && arg.IsResultOf(guards.Argument) {
			w.printf("aot_release_argument(S, &%s);", w.repeated(arg.Def, inPlace))
		}
	}
}
