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
	resumes, firstResumes := out.resumeRows()
	lights := out.lightRows()
	declared := out.declaredRows()
	deps := out.depRows()
	bodies, hooks := out.bodyRows(firstResumes)
	classes := out.classRows()
	const hookLimit = 1 << 15 // a shadow loads a hook's number as a signed operand
	most := max(len(out.symbols.items), len(deps), len(bodies), len(groups), len(resumes), len(out.standIns.items), len(out.callSites.items))
	if out.VM.Bits32 {
		most = max(most, len(strings.Join(out.symbols.items, "")))
	}
	if most >= none || len(hooks) >= hookLimit {
		return "", &diag.Error{ID: "gem_too_large", Cause: fmt.Sprintf("the gem %s needs a table of %d rows, past the limit of 65,534", out.Name, most), Fix: "split the gem"}
	}

	for i, f := range out.Starts {
		if f.Ways.Replaces {
			fmt.Fprintf(&text, "static mrb_value enter_%d(mrb_state *mrb, mrb_value self); %s\n", i, comment(f.Method.FullName()))
		}
	}
	text.WriteString("\nstatic const char names[] = \"\"")
	nameStarts := []int{0}
	for i, name := range out.symbols.items {
		fmt.Fprintf(&text, "\n  %s", ctext.Quote(name))
		nameStarts = append(nameStarts, nameStarts[i]+len(name))
	}
	text.WriteString(";\n\n")
	array(&text, "aot_name_start name_starts", numbers(nameStarts))
	nameSlots := "NULL" // they only make the first check of a fact quicker
	if !out.IsLean {
		nameSlots = "name_slots"
		array(&text, "uint16_t name_slots", numbers(guards.NameSlots(out.symbols.items)))
	}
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
	array(&text, "aot_site sites", out.callSites.items)
	array(&text, "aot_stand_in stand_ins", out.standIns.items)
	array(&text, "aot_light lights", lights)
	for i, f := range out.Starts {
		if f.Ways.Replaces {
			fmt.Fprintf(&text, "AOT_ENTRY(%d)\n", i)
		}
	}

	block := "0"
	if out.VM.FramesHoldBlocks {
		block = "offsetof(mrb_callinfo, blk)"
	}
	fmt.Fprintf(&text, `
static const aot_gem gem = {
  %s, %s,
  %d, %d, %d, %d, %d, %d, %d, %d, %d,
  AOT_STATE_LAYOUT(gem_state),
  names, name_starts, %s, classes, bodies, hooks, deps, integers, groups, links, methods, resumes, declared, recipes,
  sites, stand_ins, lights, %s, AOT_POLL, AOT_UNMET,
  %s,
};

`, block, out.gemFlags(),
		len(out.symbols.items), kindCount+len(classes), len(bodies), len(groups), len(deps), len(methods), len(resumes), len(declared), len(lights),
		nameSlots, out.settler(), out.optionalParts())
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
		entry := "NULL"
		if f.Ways.Replaces {
			entry = fmt.Sprintf("enter_%d", i)
		}
		aspec := 0
		if first := f.Body.Insns[0]; first.Op == rite.Enter {
			aspec = first.A
		}
		boundWords := f.Body.Params().Positional() + 4 // with self, the keywords, the block and a block's own Proc
		marked := 0
		if f.TakesMemory {
			marked = f.Marked
		}
		wait := f.Ways.Walked
		isEnforcedAtOnce := out.methodFlags(f)&methodIsStrict != 0
		if f.Ways.Replaces && !isEnforcedAtOnce {
			wait = waitCode(waits.Of(f, f.Ways.Gain))
		}
		out.countsElements = out.countsElements || wait&guards.Enum("AOT_WAIT_COUNTS_ELEMENTS") != 0
		owner, name := out.placeOf(f)
		rows = append(rows, fmt.Sprintf("{%s, %s, %#x, %d, %d, %d, %d, %d, %d, %d, %d, %d},", f.Name, entry, aspec,
			owner, name, out.bodies.add(f.Body), groupOf[f], wait, boundWords+f.Window, f.Frames, marked, out.methodFlags(f)))
	}
	for _, m := range out.shadowedMethods() {
		rows = append(rows, fmt.Sprintf("{NULL, NULL, 0, %d, %d, %d, 0, 0, 0, 0, 0, %d},",
			out.class(m.Owner), out.symbols.add(m.Name), out.bodies.add(m.Body), methodRunsShadow|flagIf(out.isEarly(m), methodIsEarly)))
	}
	return rows
}

func (out *file) hasEntry(m *program.Method) bool {
	return slices.ContainsFunc(out.Starts, func(f *ssa.Func) bool { return f.Method == m && f.Ways.Replaces })
}

func waitCode(wait policy.Wait) int {
	if wait.Calls == 0 {
		return 0
	}
	elements := flagIf(wait.CountsElements, guards.Enum("AOT_WAIT_COUNTS_ELEMENTS"))
	pairs := flagIf(wait.CountsPairs, guards.Enum("AOT_WAIT_COUNTS_PAIRS"))
	return wait.Calls | elements | pairs
}

// placeOf gives the class and name of a method. A block or a scope has no name, and the class that its frame would have.
func (out *file) placeOf(f *ssa.Func) (owner, name int) {
	m := f.Method
	switch {
	case m.Role == program.ClassBody:
		return out.class(m.Owner.Attached), none
	case m.IsScope() || f.Body != m.Body:
		return out.class(m.Owner), none
	}
	return out.class(m.Owner), out.symbols.add(m.Name)
}

func (out *file) methodFlags(f *ssa.Func) int {
	isMethod := !isBlock(f) && !f.Method.IsScope()
	return flagIf(isMethod && (f.Body.CallsSuper() || f.Body.Mentions("__method__")), methodNeedsOwnFrame) |
		flagIf(isMethod && len(out.Declared[f.Method]) > 0, methodIsStrict) |
		flagIf(f.Nests || f.SharesFrame, methodNests) |
		flagIf(f.SharesFrame, methodSharesFrame) |
		flagIf(isBlock(f), methodIsBlock) |
		flagIf(f.Ways.Replaces && out.isEarly(f.Method), methodIsEarly) |
		flagIf(f.Method.Role == program.ClassBody, methodInClassBody) |
		flagIf(out.catchesOnce(f), methodCatchesOnce) |
		flagIf(f.Ways.NeedsOwnClass, methodNeedsOwnClass) |
		flagIf(f.Ways.IgnoresScope, methodIgnoresScope) |
		flagIf(f.Ways.IsTarget, methodIsTarget)
}

// catchesOnce reports whether a run of the start sets up one catch for all its calls to C. A break or a return from a real
// block could end in a shared frame at any call.
func (out *file) catchesOnce(f *ssa.Func) bool {
	mayLandInFrame := f.SharesFrame && (f.Body.HasBlockThatJumps() || f.Ways.Replaces || f.Ways.IsTarget)
	return f.CallsOutOften && len(out.Lights) > 0 && !mayLandInFrame
}

// shadowedMethods lists the methods that stay bytecode, and whose place a shadow takes.
func (out *file) shadowedMethods() []*program.Method {
	var shadowed table[*program.Method]
	isReplaced := map[*program.Method]bool{}
	for _, f := range out.Starts {
		isReplaced[f.Method] = isReplaced[f.Method] || f.Ways.Replaces
	}
	for _, f := range out.Starts {
		if f.Ways.RunsShadow && !isReplaced[f.Method] && !f.Method.IsScope() {
			shadowed.add(f.Method)
		}
	}
	return shadowed.items
}

// declaredRows leaves out a parameter that may be of a class which the build does not define.
func (out *file) declaredRows() (rows []string) {
	for i, f := range out.Starts {
		if f.Body != f.Method.Body {
			continue
		}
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

func (out *file) bodyRows(firstResumes map[int]int) (rows, hooks []string) {
	for i := 0; i < len(out.bodies.items); i++ { // a block's row adds its parent
		body := out.bodies.items[i]
		method := out.Program.MethodOf(body)
		// A block is found through its parent, whose fingerprint covers it.
		fingerprint, parent, child := uint32(len(body.Code)), none, 0
		flags := out.shadows[body].flags()
		var label string
		switch {
		case method == nil:
			fingerprint, label = out.VM.Fingerprint(body), "handwritten"
		case method.Body == body:
			fingerprint, label = out.VM.Fingerprint(body), method.FullName()
			flags |= flagIf(method.IsScope(), bodyIsScope)
			if method.Role == program.ClassBody && flags&bodyOffers != 0 {
				parent, child = out.placeInParent(body)
			}
		default:
			parent, child = out.placeInParent(body)
			label = "block in " + method.FullName()
		}
		own := out.hookRows(i, firstResumes)
		rows = append(rows, fmt.Sprintf("{%#x, %d, %d, %d, %d, %d}, %s", fingerprint, parent, child, len(hooks), len(own), flags, comment(label)))
		hooks = append(hooks, own...)
	}
	return rows, hooks
}

func (out *file) placeInParent(body *rite.Irep) (parent, child int) {
	return out.bodies.add(body.Parent), slices.Index(body.Parent.Children, body)
}

func (out *file) classRows() (rows []string) {
	for i := 0; i < len(out.classes.items); i++ { // a row adds its outer class
		c := out.classes.items[i]
		outer, name := c.Attached, none
		if outer == nil {
			outer, name = out.outerOf(c)
		}
		rows = append(rows, fmt.Sprintf("{%d, %d, %d}, %s", out.class(outer), name, flagIf(c.IsLone, 1), comment(c.String())))
	}
	return rows
}

func (out *file) outerOf(c *program.Class) (*program.Class, int) {
	outer, name := "Object", c.Name
	if name == program.MainName {
		return out.Program.Class(outer), none
	}
	if i := strings.LastIndex(c.Name, "::"); i >= 0 {
		outer, name = c.Name[:i], c.Name[i+2:]
	}
	return cmp.Or(out.Program.Class(outer), out.Program.Class("Object")), out.symbols.add(name)
}

// settler names the helper that the runtime calls after a C method has made objects.
func (out *file) settler() string {
	if len(out.callSites.items) == 0 {
		return "NULL"
	}
	return "aot_weigh_and_settle"
}
