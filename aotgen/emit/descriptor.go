package emit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/internal/base/ctext"
	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// The flags of mrbaot.h.
const (
	depPublic = 1 << iota
	depProtected
	depSuper
	depCalled
	depScoped
	depIsClass
	depIsInteger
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
	methods, resumes, declared := out.methodRows(groupOf), out.resumeRows(), out.declaredRows()
	deps := out.depRows()
	bodies, hooks := out.bodyRows()
	classes := out.classRows()
	if most := max(len(out.symbols.items), len(deps), len(bodies), len(groups), len(resumes)); most >= none || len(hooks) >= 1<<15 {
		return "", &diag.Error{ID: "gem_too_large", Cause: fmt.Sprintf("the gem %s needs a table of %d rows, past the limit of 65,534", out.Name, most), Fix: "split the gem"}
	}

	for i, f := range out.Starts {
		fmt.Fprintf(&text, "static mrb_value enter_%d(mrb_state *mrb, mrb_value self); %s\n", i, comment(f.Method.FullName()))
	}
	text.WriteString("\nstatic const char symbols[] =")
	for _, name := range out.symbols.items {
		fmt.Fprintf(&text, "\n  \"\\%o\\%o\" %s", len(name)&255, len(name)>>8, ctext.Quote(name+"\x00"))
	}
	text.WriteString(";\n\n")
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

	flags := []string{"0"}
	for flag, isSet := range map[string]bool{
		"AOT_MAY_DEMOTE": out.Demotes, "AOT_COPIES_KEYWORDS": out.VM.CopiesKeywords, "AOT_FLAGS_KEYWORDS": out.VM.FlagsKeywords,
		"AOT_OVERLOOKS_KEYWORDS": out.VM.OverlooksKeywords,
	} {
		if isSet {
			flags = append(flags, flag)
		}
	}
	slices.Sort(flags)
	block := "0"
	if out.VM.FramesHoldBlocks {
		block = "offsetof(mrb_callinfo, blk)"
	}
	fmt.Fprintf(&text, `
static const aot_gem gem = {
  %s, symbols, classes, bodies, hooks, deps, integers, groups, links, methods, resumes, declared, recipes, AOT_POLL, AOT_UNMET,
  %d, %d, %d, %d, %d, %d,
  AOT_STATE_LAYOUT(gem_state), %s, %s,
};

`, ctext.Quote("__mrbaot_"+out.Name), len(out.symbols.items), kinds+len(classes), len(deps), len(methods), len(resumes), len(declared), block, strings.Join(flags, " | "))
	return text.String(), nil
}

type group struct {
	deps    table[*ssa.Dep]
	callees table[int]
}

// groupRows lists each group's facts. A start that calls into one group shares that group.
func (out *file) groupRows() (rows []string, groupOf map[*ssa.Func]int) {
	var numbered table[int]
	groupOf = map[*ssa.Func]int{}
	groups := map[int]*group{}
	for _, f := range out.Funcs {
		own := f.Group
		if callees := f.Callees(); f.IsStart && len(callees) > 0 && !slices.ContainsFunc(callees, func(c *ssa.Func) bool { return c.Group != callees[0].Group }) {
			own = callees[0].Group
		}
		groupOf[f] = numbered.add(own)
		groups[groupOf[f]] = cmp.Or(groups[groupOf[f]], &group{})
	}
	for _, f := range out.Funcs {
		g := groups[groupOf[f]]
		for _, dep := range f.Deps {
			g.deps.add(dep)
		}
		for _, callee := range f.Callees() {
			if groupOf[callee] != groupOf[f] {
				g.callees.add(groupOf[callee])
			}
		}
	}
	for _, i := range slices.Sorted(maps.Keys(groups)) {
		// Methods come first: constants are looked up from the bodies that they find.
		deps := slices.SortedStableFunc(slices.Values(groups[i].deps.items), func(a, b *ssa.Dep) int { return int(a.Kind) - int(b.Kind) })
		first := len(out.links)
		for _, dep := range deps {
			out.link(out.deps.add(dep))
		}
		out.link(groups[i].callees.items...)
		rows = append(rows, fmt.Sprintf("{%d, %d, %d},", first, len(deps), len(groups[i].callees.items)))
	}
	out.groups = len(rows)
	return rows, groupOf
}

func (out *file) methodRows(groupOf map[*ssa.Func]int) (rows []string) {
	for i, f := range out.Starts {
		m, aspec, flags := f.Method, 0, 0
		if first := m.Body.Insns[0]; first.Op == rite.Enter {
			aspec = first.A
		}
		m.Body.Walk(func(r *rite.Irep) {
			flags |= number(slices.ContainsFunc(r.Insns, func(in rite.Insn) bool { return in.Op == rite.Super }))
		})
		flags |= number(len(out.Declared[m]) > 0) << 1
		// The window also holds the cursor's string and the bound arguments.
		window := 1 + m.Body.Params().Positional() + 3 + f.Window
		rows = append(rows, fmt.Sprintf("{%s, enter_%d, %#x, %d, %d, %d, %d, %d, %d, %d, %d},", f.Name, i, aspec,
			out.class(m.Owner), out.symbols.add(m.Name), out.bodies.add(m.Body), groupOf[f], window, f.Frames, f.Stride, flags))
	}
	return rows
}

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
				all = append(all, resume{chain, out.firstHook(out.bodies.add(hook.Body)) + slices.Index(out.hooks[hook.Body], hook.Insn), method, r.Point, len(r.Paused)})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b resume) int { return cmp.Or(a.hook-b.hook, b.depth-a.depth) })
	for _, r := range all {
		rows = append(rows, fmt.Sprintf("{%d, %d, %d, %d, %d},", r.chain, r.hook, r.method, r.point, r.depth))
	}
	return rows
}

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

func (out *file) depRows() (rows []string) {
	for _, dep := range out.deps.items {
		flags, a, b := depPublic*number(dep.Public)|depProtected*number(dep.Protected), 0, 0
		switch dep.Kind {
		case ssa.FindsBytecode:
			a = out.bodies.add(dep.Body)
		case ssa.FindsReader, ssa.FindsWriter, ssa.FindsMember:
			a, b = out.symbols.add(dep.Ivar), int(dep.Int)
		case ssa.FindsBuiltin, ssa.FindsIn:
			if a = out.class(dep.Owner); dep.Called {
				flags, b = flags|depCalled, out.functions.add(dep)
			}
		case ssa.IsKindOf, ssa.FindsStructNew:
			a, b = out.class(dep.Owner), int(dep.Int)
		case ssa.HasClassVariable:
			a, b = out.bodies.add(dep.Body), out.class(dep.Owner)
		case ssa.HasConstant:
			flags, a, b = out.constantFields(dep)
		}
		if dep.After != nil {
			flags, b = flags|depSuper, out.class(dep.After)
		}
		name := 0
		if dep.Name != "" {
			name = out.symbols.add(dep.Name)
		}
		rows = append(rows, fmt.Sprintf("{%d, %d, %d, %d, %d, %d}, %s", dep.Kind, flags, out.class(dep.Receiver), name, a, b, comment(dep.String())))
	}
	return rows
}

func (out *file) constantFields(dep *ssa.Dep) (flags, a, b int) {
	if dep.Owner != nil {
		flags, a = depScoped, out.class(dep.Owner)
	} else {
		a = out.bodies.add(dep.Body)
	}
	switch {
	case dep.IsClass != nil:
		return flags | depIsClass, a, out.class(dep.IsClass)
	case dep.IsInteger:
		return flags | depIsInteger, a, out.integers.add(dep.Int)
	}
	return flags, a, out.constants.add(dep)
}

func (out *file) bodyRows() (rows, hooks []string) {
	for i := 0; i < len(out.bodies.items); i++ {
		body := out.bodies.items[i]
		fingerprint, parent, child, label := uint32(0), none, 0, "handwritten"
		if m := out.Program.MethodOf(body); m != nil && m.Body != body {
			parent, child, label = out.bodies.add(body.Parent), slices.Index(body.Parent.Children, body), "block in "+m.FullName()
		} else if fingerprint = out.VM.Fingerprint(body); m != nil {
			label = m.FullName()
		}
		rows = append(rows, fmt.Sprintf("{%#x, %d, %d, %d, %d}, %s", fingerprint, parent, child, len(hooks), len(out.hooks[body]), comment(label)))
		for _, in := range out.hooks[body] {
			target := in.Next
			if in.Op.Jumps() {
				target = in.Target
			}
			hooks = append(hooks, fmt.Sprintf("{%d, %d, %d, %d},", in.PC, in.Next, target, number(in.Op.Jumps())))
		}
	}
	return rows, hooks
}

func (out *file) classRows() (rows []string) {
	for i := 0; i < len(out.classes.items); i++ {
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
