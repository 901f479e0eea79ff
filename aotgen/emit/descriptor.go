package emit

// The descriptor is the constant data that the runtime reads: an aot_gem, and the tables that it points to.
// mrbaot.h declares and explains each kind of row.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/base/ctext"
	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// array writes a constant C array. C has no empty ones.
func array(text *strings.Builder, declaration string, rows []string) {
	if len(rows) == 0 {
		fmt.Fprintf(text, "static const %s[1] = AOT_EMPTY;\n\n", declaration)
		return
	}
	fmt.Fprintf(text, "static const %s[] = {\n  %s\n};\n\n", declaration, strings.Join(rows, "\n  "))
}

func numbers[T byte | int | int64](values []T) (rows []string) {
	for chunk := range slices.Chunk(values, 24) {
		var row strings.Builder
		for _, n := range chunk {
			row.WriteString(integer(int64(n)) + ",")
		}
		rows = append(rows, row.String())
	}
	return rows
}

// descriptor writes the constant tables, each after those that add to it.
func (out *file) descriptor() (string, error) {
	var text strings.Builder
	groups, groupOf := out.groupRows()
	methods := out.methodRows(groupOf)
	resumes := out.resumeRows()
	declared := out.declaredRows()
	deps := out.depRows()
	bodies, hooks := out.bodyRows()
	classes := out.classRows()
	const hookLimit = 1 << 15 // a shadow loads a hook's number as a signed operand
	most := max(len(out.symbols.items), len(deps), len(bodies), len(groups), len(resumes))
	if most >= none || len(hooks) >= hookLimit {
		return "", &diag.Error{ID: "gem_too_large", Cause: fmt.Sprintf("the gem %s needs a table of %d rows, past the limit of 65,534", out.Name, most), Fix: "split the gem"}
	}

	for i, f := range out.Starts {
		fmt.Fprintf(&text, "static mrb_value enter_%d(mrb_state *mrb, mrb_value self); %s\n", i, comment(f.Method.FullName()))
	}
	text.WriteString("\nstatic const char names[] = \"\"")
	nameStarts := []int{0}
	for i, name := range out.symbols.items {
		fmt.Fprintf(&text, "\n  %s", ctext.Quote(name))
		nameStarts = append(nameStarts, nameStarts[i]+len(name))
	}
	text.WriteString(";\n\n")
	array(&text, "uint32_t name_starts", numbers(nameStarts))
	array(&text, "uint16_t name_slots", numbers(guards.NameSlots(out.symbols.items)))
	array(&text, "aot_class classes", classes)
	array(&text, "aot_body bodies", bodies)
	array(&text, "aot_hook hooks", hooks)
	array(&text, "aot_dep deps", deps)
	array(&text, "int64_t integers", numbers(out.integers.items))
	array(&text, "aot_group groups", groups)
	array(&text, "uint16_t links", numbers(out.links))
	array(&text, "aot_method methods", methods)
	array(&text, "aot_resume resumes", resumes)
	array(&text, "aot_declared declared", declared)
	array(&text, "uint8_t recipes", numbers(out.recipes.bytes))
	for i := range out.Starts {
		fmt.Fprintf(&text, "AOT_ENTRY(%d)\n", i)
	}

	block := "0"
	if out.VM.FramesHoldBlocks {
		block = "offsetof(mrb_callinfo, blk)"
	}
	fmt.Fprintf(&text, `
static const aot_gem gem = {
  names, name_starts, name_slots, classes, bodies, hooks, deps, integers, groups, links, methods, resumes, declared, recipes, AOT_POLL, AOT_UNMET,
  %d, %d, %d, %d, %d, %d, %d, %d,
  AOT_STATE_LAYOUT(gem_state), %s, %s,
};

`, len(out.symbols.items), kindCount+len(classes), len(bodies), len(groups), len(deps), len(methods), len(resumes), len(declared), block, out.gemFlags())
	return text.String(), nil
}

func (out *file) gemFlags() string {
	flags := []string{"AOT_EAGER_IF_COUNTED"}
	for flag, isSet := range map[string]bool{
		"AOT_MAY_DEMOTE":         out.Demotes,
		"AOT_IS_EAGER":           !out.Demotes,
		"AOT_COPIES_KEYWORDS":    out.VM.CopiesKeywords,
		"AOT_FLAGS_KEYWORDS":     out.VM.FlagsKeywords,
		"AOT_OVERLOOKS_KEYWORDS": out.VM.OverlooksKeywords,
	} {
		if isSet {
			flags = append(flags, flag)
		}
	}
	slices.Sort(flags)
	return strings.Join(flags, " | ")
}

func (out *file) methodRows(groupOf map[*ssa.Func]int) (rows []string) {
	waits := policy.Waits{Program: out.Program, HasEntry: out.hasEntry}
	for i, f := range out.Starts {
		m := f.Method
		aspec := 0
		if first := m.Body.Insns[0]; first.Op == rite.Enter {
			aspec = first.A
		}
		flags := flagIf(callsSuper(m.Body), methodCallsSuper) | flagIf(len(out.Declared[m]) > 0, methodIsStrict)
		flags |= flagIf(out.isEarly(m), methodIsEarly)
		boundWords := m.Body.Params().Positional() + 3 // with self, the keywords and the block
		window := boundWords + f.Window
		marked := 0
		if f.TakesMemory {
			marked = f.Marked
		}
		wait := 0 // a signature is enforced from the first call
		if flags&methodIsStrict == 0 {
			wait = waitCode(waits.Of(f, out.Gains[m]))
		}
		rows = append(rows, fmt.Sprintf("{%s, enter_%d, %#x, %d, %d, %d, %d, %d, %d, %d, %d, %d, %d},", f.Name, i, aspec,
			out.class(m.Owner), out.symbols.add(m.Name), out.bodies.add(m.Body), groupOf[f], wait, window, f.Frames, marked, f.Stride, flags))
	}
	return rows
}

func (out *file) hasEntry(m *program.Method) bool {
	_, has := out.Gains[m]
	return has
}

func waitCode(wait policy.Wait) int {
	return wait.Calls | flagIf(wait.CountsElements && wait.Calls > 0, guards.Enum("AOT_WAIT_COUNTS_ELEMENTS"))
}

func callsSuper(body *rite.Irep) (calls bool) {
	body.Walk(func(r *rite.Irep) {
		calls = calls || slices.ContainsFunc(r.Insns, func(in rite.Insn) bool { return in.Op == rite.Super })
	})
	return calls
}

// resumeRows sorts the ways back in as the runtime searches them: by hook, and then from the deepest.
func (out *file) resumeRows() (rows []string) {
	type resume struct{ chain, hook, method, point, depth int }
	var all []resume
	for method, f := range out.Starts {
		for _, r := range f.Resumes {
			chain := len(out.links)
			for _, pause := range r.Paused {
				out.link(out.bodies.add(pause.Body), pause.PC)
			}
			for _, hook := range r.Hooks {
				number := out.firstHook(out.bodies.add(hook.Body)) + slices.Index(out.hooks[hook.Body], hook.Insn)
				all = append(all, resume{chain: chain, hook: number, method: method, point: r.Point, depth: len(r.Paused)})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b resume) int { return cmp.Or(a.hook-b.hook, b.depth-a.depth) })
	for _, r := range all {
		rows = append(rows, fmt.Sprintf("{%d, %d, %d, %d, %d},", r.chain, r.hook, r.method, r.point, r.depth))
	}
	return rows
}

// declaredRows leaves out a parameter that may be of a class which the build does not define.
func (out *file) declaredRows() (rows []string) {
	for i, f := range out.Starts {
		for _, param := range out.Declared[f.Method] {
			var classes []int
			for _, name := range param.Classes {
				if class := out.Program.Class(name); class != nil {
					classes = append(classes, out.class(class))
				}
			}
			if len(classes) == len(param.Classes) {
				message := fmt.Sprintf("%s: parameter %s is declared %s at %s", f.Method.FullName(), param.Name, param.RBS, param.At)
				rows = append(rows, fmt.Sprintf("{%d, %d, %d, %d, %s},", out.link(classes...), i, param.Register, len(classes), ctext.Quote(message)))
			}
		}
	}
	return rows
}

func (out *file) bodyRows() (rows, hooks []string) {
	for i := 0; i < len(out.bodies.items); i++ { // a block's row adds its parent
		body := out.bodies.items[i]
		method := out.Program.MethodOf(body)
		// A block is found through its parent, whose fingerprint covers it.
		fingerprint, parent, child := uint32(0), none, 0
		var label string
		switch {
		case method == nil:
			fingerprint, label = out.VM.Fingerprint(body), "handwritten"
		case method.Body == body:
			fingerprint, label = out.VM.Fingerprint(body), method.FullName()
		default:
			parent, child = out.bodies.add(body.Parent), slices.Index(body.Parent.Children, body)
			label = "block in " + method.FullName()
		}
		rows = append(rows, fmt.Sprintf("{%#x, %d, %d, %d, %d}, %s", fingerprint, parent, child, len(hooks), len(out.hooks[body]), comment(label)))
		for _, in := range out.hooks[body] {
			hooks = append(hooks, hookRow(in))
		}
	}
	return rows, hooks
}

func hookRow(in *rite.Insn) string {
	if in.Op.Jumps() {
		return fmt.Sprintf("{%d, %d, %d, 1},", in.PC, in.Next, in.Target)
	}
	return fmt.Sprintf("{%d, %d, %d, 0},", in.PC, in.Next, in.Next)
}

func (out *file) classRows() (rows []string) {
	for i := 0; i < len(out.classes.items); i++ { // a row adds its outer class
		c := out.classes.items[i]
		outer, name := c.Attached, none
		if outer == nil {
			outer, name = out.outerOf(c)
		}
		rows = append(rows, fmt.Sprintf("{%d, %d}, %s", out.class(outer), name, comment(c.String())))
	}
	return rows
}

func (out *file) outerOf(c *program.Class) (*program.Class, int) {
	outer, name := "Object", c.Name
	if i := strings.LastIndex(c.Name, "::"); i >= 0 {
		outer, name = c.Name[:i], c.Name[i+2:]
	}
	return cmp.Or(out.Program.Class(outer), out.Program.Class("Object")), out.symbols.add(name)
}
