package emit

// The calling convention. A function returns its first result as C does, and leaves the others in the state's result
// cells. Compact code passes boxed values by address, and returns them in a cell too. A callee that has exited sets
// S->exiting, and each caller then takes its own Unwind exit.

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/policy"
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
		params = append(params, declaration(w.parameterType(p.Storage()), w.variable(p)))
	}
	if f.Point != nil {
		params = append(params, "int point")
	}
	linkage := "static"
	if w.isExported[f] {
		linkage = "extern"
	}
	return fmt.Sprintf("%s %s\n%s(%s)", linkage, w.returned(f).CType(), f.Name, strings.Join(params, ", "))
}

func (out *file) goesByAddress(rep guards.Rep) bool { return out.isCompact() && rep == guards.Boxed }

func (out *file) parameterType(rep guards.Rep) string {
	if out.goesByAddress(rep) {
		return guards.Slot.CType()
	}
	return rep.CType()
}

// returned gives what the C function returns. The runtime, which calls a start, takes an mrb_value on every target.
func (out *file) returned(f *ssa.Func) guards.Rep {
	if len(f.Results) == 0 {
		return guards.None
	}
	if out.goesByAddress(f.Results[0]) && !f.IsStart {
		return guards.None
	}
	return f.Results[0]
}

func resultCell(i int, rep guards.Rep) string { return fmt.Sprintf("G->results[%d].%s", i, rep.Word()) }

func (w *function) call(in *ssa.Instr) {
	callee := in.Callee
	copies, handed := w.handOver(in)
	args, hasTemporaries := w.callArguments(in, handed)
	if in.Exit != nil {
		site := in.Site
		site.Reason = report.Depth
		w.guard(w.mustStayOut(fmt.Sprintf("&AOT_ROOT(%d)", w.f.Advance+callee.Window), w.framesTaken(in)), in.Exit, site)
	}
	if w.f.IsStart {
		entryCost, wayBackCost := policy.StartCosts()
		w.printf("AOT_COUNT_START(point, %s, %d, %d);", w.counter, entryCost, wayBackCost)
	} else if callee.CallsOut {
		w.noteSite(in)
		w.printf("S->run.last_call = NULL;")
	}

	statement := fmt.Sprintf("%s(%s);", callee.Name, strings.Join(args, ", "))
	firstInCell := 0
	if len(in.Results) > 0 && w.returned(callee) != guards.None {
		statement = w.variable(in.Results[0]) + " = " + statement
		firstInCell = 1
	}
	needsScope := hasTemporaries || copies != "" // so that calls share the C stack that those take
	if needsScope {
		w.printf("%s", strings.TrimSpace("{ "+copies))
	}
	w.release(in.Releases)
	w.releaseArguments(in)
	w.printf("%s", statement)
	if needsScope {
		w.printf("}")
	}
	w.printf("if (AOT_RARE(S->exiting)) goto %s;", w.unwindLabel(in))
	if callee.CallsOut && !w.f.IsStart {
		w.printf("aot_note_return(S, sp);")
	}
	if in.Exit != nil {
		w.printf("S->run.spare_frames += %d;", w.framesTaken(in))
	}

	for i := firstInCell; i < len(in.Results); i++ {
		w.resultCells = max(w.resultCells, i+1)
		if result := in.Results[i]; !result.IsAlias {
			w.printf("%s = %s;", w.place(result), resultCell(i, result.Storage()))
		}
	}
}

// mustStayOut gives the condition on which the VM makes a checked call.
func (out *file) mustStayOut(windowEnd string, frames int) string {
	const condition = "aot_is_too_deep(S, %s, %v) || aot_must_switch(S)"
	if !out.isCompact() {
		return fmt.Sprintf(condition, windowEnd, frames)
	}
	const definition = "AOT_THUNK int\n@(aot_state *S, const mrb_value *end, int frames)\n{\n  return " + condition + ";\n}\n\n"
	name := out.thunk("must_stay_out", fmt.Sprintf(definition, "end", "frames"))
	return fmt.Sprintf("%s(S, %s, %d)", name, windowEnd, frames)
}

// framesTaken gives the VM frames that a checked call needs, beyond those that its caller's entry has allowed for.
func (w *function) framesTaken(in *ssa.Instr) int {
	if in.Callee.Group == w.f.Group {
		return len(in.Unwind.Frames)
	}
	return in.Callee.Frames
}

// invoke writes the record of a call whose callee has been found at run time, and makes the call.
func (w *function) invoke(in *ssa.Instr) {
	if w.address(in.Result()) == "" {
		w.invokeInPlace(in)
	} else {
		w.invokeBySite(in)
	}
	for _, i := range in.ReleasedRegisters {
		w.printf("aot_release(&AOT_REGISTER(%d, %d));", w.f.Advance, i)
	}
}

func (w *function) invokeInPlace(in *ssa.Instr) {
	callee, shape := w.name(in.Args[0]), w.name(in.Args[1])
	w.noteSite(in)
	w.setRegisters(in.CallRegisters())
	w.printf("%s = %s->invoke(S, &AOT_ROOT(%d), %s, %s);", w.place(in.Result()), callee, w.f.Advance, callee, shape)
	w.printf("if (AOT_RARE(S->exiting)) goto %s;", w.unwindLabel(in))
}

// invokeBySite is for compact code. A row of constants is shorter than the instructions that would load them.
func (w *function) invokeBySite(in *ssa.Instr) {
	registers := in.CallRegisters()
	rest := invocation{shape: int(in.Args[1].Const.Int), result: in.Result().Root}
	if last := len(registers) - 1; last <= math.MaxUint8 && registers[last].Is(ssa.Nothing) { // most calls pass no block
		rest.nilRegister, registers = last, registers[:last]
	}
	w.setRegisters(registers)
	w.printf("if (AOT_RARE(mrbaot_invoke_at(S, sp, %s, %d))) goto %s;", w.name(in.Args[0]), w.callSite(in, rest), w.unwindLabel(in))
}

func (w *function) setRegisters(registers []*ssa.Value) {
	for i, v := range registers {
		w.printf("AOT_REGISTER(%d, %d) = %s;", w.f.Advance, i, w.name(v))
	}
}

func (w *function) callArguments(in *ssa.Instr, handed map[int]string) (args []string, hasTemporaries bool) {
	args = []string{"S", fmt.Sprintf("&AOT_ROOT(%d)", w.f.Advance)}
	for i, arg := range in.Args {
		rep := in.Callee.Params[i].Storage()
		switch {
		case handed[i] != "":
			args = append(args, handed[i])
		case !w.goesByAddress(rep):
			args = append(args, w.stored(arg, rep))
		case w.address(arg) != "":
			args = append(args, w.address(arg))
		case arg.Is(ssa.Nothing):
			args = append(args, "&mrbaot_nil")
		default:
			args = append(args, "(mrb_value *)AOT_LIST("+w.name(arg)+")")
			hasTemporaries = true
		}
	}
	if in.Callee.Point != nil {
		args = append(args, w.name(cmp.Or(in.Point, ssa.Token(0))))
	}
	return args, hasTemporaries
}

func (w *function) returns(end *ssa.End) {
	values := end.Args
	if w.f.IsStart {
		w.printf("AOT_COUNT_END(point, %s);", w.counter)
	}
	rep := w.returned(w.f)
	var toCells []move
	for i, v := range values {
		if i > 0 || rep == guards.None {
			w.resultCells = max(w.resultCells, i+1)
			toCells = append(toCells, move{to: resultCell(i, w.f.Results[i]), rep: w.f.Results[i], from: v})
		}
	}
	switch {
	case rep == guards.None:
		w.moveAll(toCells)
		w.release(end.Releases)
		w.printf("return;")
	case len(toCells) == 0 && len(end.Releases) == 0:
		w.printf("return %s;", w.stored(values[0], rep))
	default:
		// The first result may lie in a cell that the others overwrite, or in a word that is released.
		w.printf("{\n    %s = %s;", declaration(rep.CType(), "first"), w.stored(values[0], rep))
		w.moveAll(toCells)
		w.release(end.Releases)
		w.printf("  return first;\n  }")
	}
}
