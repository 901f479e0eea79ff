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

func (w *function) storeRoot(v *ssa.Value) { w.printf("AOT_ROOT(%d) = %s;", v.Root, w.name(v)) }

// findRootedByJumps finds the parameters whose argument, at some jump, is in their word already.
// Compact code would rather have one store, in the block.
func (w *function) findRootedByJumps() map[*ssa.Value]bool {
	found := map[*ssa.Value]bool{}
	for _, b := range w.f.Blocks {
		if b.End.Kind != ssa.Jump || w.isCompact() {
			continue
		}
		for i, param := range b.End.Edges[0].Params {
			found[param] = found[param] || (param.Root > 0 && b.End.Args[i].Root == param.Root)
		}
	}
	return found
}

// rootForJump stores those of them that this jump gives another object.
func (w *function) rootForJump(end *ssa.End) {
	for i, param := range end.Edges[0].Params {
		if w.isRootedByJumps[param] && end.Args[i].Root != param.Root {
			w.storeRoot(param)
		}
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
