package emit

// A C function may raise, and then its backtrace needs the frames that native code stands for. So each call that may lead
// to C has a site, from which the runtime pushes stand-ins for them. mrbaot_stand_ins.c reads these rows.

import (
	"fmt"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

type siteTable struct {
	callSites    table[string]
	standIns     table[string] // a tree: each row names its caller's, so sites share the frames that they have in common
	standInProcs table[*rite.Irep]
}

// noteSite leaves the number of a call's site where the runtime looks for it.
func (w *function) noteSite(call *ssa.Instr) {
	w.printf("AOT_ROOT(0) = mrb_fixnum_value(%s);", w.number(w.callSite(call, invocation{})))
}

// invocation is the part of a call that compact code leaves to the runtime.
type invocation struct {
	nilRegister, shape, result int
}

// callSite gives the number of a call's site.
func (w *function) callSite(call *ssa.Instr, rest invocation) int {
	frames := call.Unwind.Frames
	callee := fmt.Sprint(none)
	if !call.Unwind.Callee.IsInvoked {
		callee = w.frameName(call.Unwind.Callee)
	}
	return w.callSites.add(fmt.Sprintf("{%d, %d, %d, %s, %d, %d, %d, %d, %d},", w.lastStandIn(frames), frames[len(frames)-1].PC,
		w.f.Advance, callee, len(frames), flagIf(mustCatch(call), 1), rest.nilRegister, rest.shape, rest.result))
}

// mustCatch reports whether a throw from the call could need the caller's frames, which only an exit can rebuild.
// So that the runtime tests one flag, it also holds for a call with a block, keywords or packed arguments.
func mustCatch(call *ssa.Instr) bool {
	if slices.ContainsFunc(call.Unwind.Frames, func(f ssa.Frame) bool { return len(f.Body.Handlers) > 0 }) {
		return true
	}
	if call.Op != guards.Invoke {
		return false
	}
	registers := call.CallRegisters()
	shape, block := call.Args[1].Const.Int, registers[len(registers)-1]
	return shape >= rite.Packed || !block.Is(ssa.Nothing)
}

// lastStandIn gives the row of the innermost frame. It has no pc, so that sites which differ only in that share it.
func (t *tables) lastStandIn(frames []ssa.Frame) int {
	row := none
	for i, frame := range frames {
		pc, name, proc, home := frame.PC, fmt.Sprint(none), none, 0
		if i == len(frames)-1 {
			pc = 0
		}
		if frame.Opening != nil {
			name, home = t.frameName(frame.Opening), i-max(frame.Opening.Home, 0)
		}
		if t.isBlock(frame.Body) {
			proc = t.standInProcs.add(frame.Body)
		}
		body := none
		if !frame.Fills {
			body = t.bodies.add(frame.Body)
		}
		row = t.standIns.add(fmt.Sprintf("{%d, %d, %s, %d, %d, %d},", body, pc, name, proc, row, home))
	}
	return row
}

// frameName gives the C for the name that a frame bears.
func (t *tables) frameName(o *ssa.Opening) string {
	switch {
	case o.Original == "":
		return fmt.Sprint(none)
	case o.Dep == nil || o.Dep.Name == o.Original:
		return fmt.Sprint(t.symbols.add(o.Original))
	}
	return fmt.Sprintf("AOT_FRAME_NAME(%d, %d)", t.symbols.add(o.Dep.Name), t.symbols.add(o.Original))
}

func (t *tables) isBlock(body *rite.Irep) bool {
	method := t.program.MethodOf(body)
	return method != nil && method.Body != body
}

func (out *file) lightRows() (rows []string) {
	for _, m := range out.Lights {
		rows = append(rows, fmt.Sprintf("{%d, %d}, %s", out.class(m.Owner), out.symbols.add(m.Name), comment(m.FullName())))
	}
	return rows
}
