package emit

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-json"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/base/ctext"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle"
)

// Gem is what one C file holds.
type Gem struct {
	Program       *program.Program
	Name          string
	IsScript      bool
	Adopts        bool // the script has native code for gems that have loaded
	Compact       bool
	IsLean        bool // it makes no calls out, and does without what else serves only unusual calls or the start
	VM            guards.VM
	Entry, Loader string
	Starts        []*ssa.Func // those that replace their methods come first
	Funcs         []*ssa.Func // all of them, callees first
	// Lights lists the C methods that may be called without their callers' registers.
	Lights []*program.Method
	// DefinesMethods says that a block may become a method.
	DefinesMethods bool
	// Demotes lets a method that keeps leaving native code go back to bytecode.
	Demotes bool
	// Early holds the methods that loading may call, which are installed as soon as they are defined.
	Early map[*program.Method]bool
	// Declared holds what aot_strict enforces.
	Declared map[*program.Method][]oracle.DeclaredParam
}

// file is a Gem that is being written.
type file struct {
	Gem
	tables
	recipes     recipes
	thunks      table[string] // their definitions
	sites       []ssa.Site    // where the code can exit
	resultCells int
	groups      int
	// countsElements says that some method's wait goes by the sizes of what it is given.
	countsElements bool
}

// isCompact reports whether the code is for a target that is short of flash and C stack.
func (out *file) isCompact() bool { return out.Compact }

// site numbers a place where the code can exit, for statistics and for tests that force exits.
func (out *file) site(site ssa.Site) int {
	out.sites = append(out.sites, site)
	return len(out.sites) - 1
}

// File gives the C, and the number of places where it can exit.
func File(gem Gem) (c []byte, sites int, err error) {
	out := &file{Gem: gem, tables: tables{program: gem.Program}}
	var text bytes.Buffer
	text.WriteString(out.opening())
	if len(gem.Starts) == 0 {
		fmt.Fprintf(&text, "#if MRBAOT_PART == 0\n%s#endif\n", out.entry())
		return text.Bytes(), 0, nil
	}

	if gem.Compact {
		out.recipes.repeats = repeats{}
	}
	out.addShadows(gem.Starts)
	for _, f := range gem.Starts {
		out.counters.add(f.Method)
	}
	code := out.functionsText()
	data, err := out.descriptor()
	if err != nil {
		return nil, 0, err
	}
	text.WriteString(gem.VM.Preamble())
	entry := out.entry()
	helpers := guards.Helpers(append(slices.Clip(code), entry, out.settler())...)
	fmt.Fprintf(&text, "#define AOT_GLOBAL(name) %s_##name\n", gem.Loader)
	pieces := slices.Concat([]string{text.String(), out.probes(), out.state(), helpers}, code, []string{"#if MRBAOT_PART == 0\n", data, entry, "#endif\n"})
	return []byte(strings.Join(pieces, "")), len(out.sites), nil
}

// has reports whether any operation in the file has the effect.
func (out *file) has(effect guards.Effect) bool {
	return out.hasInstr(func(in *ssa.Instr) bool { return in.Has(effect) })
}

func (out *file) hasInstr(matches func(*ssa.Instr) bool) bool {
	for _, f := range out.Funcs {
		for in := range f.Instrs() {
			if matches(in) {
				return true
			}
		}
	}
	return false
}

// functionsText gives each function its position in the whole, by which a file that is compiled in parts shares them out.
func (out *file) functionsText() []string {
	const whole = 1000 // AOT_IS_IN_PART takes thousandths
	var names, prototypes strings.Builder
	var definitions []string
	total, before := 0, 0
	for _, f := range out.Funcs {
		total += f.Size()
	}
	for _, f := range out.Funcs {
		prototype, definition := out.function(f)
		fmt.Fprintf(&names, "#define %s AOT_GLOBAL(%s)\n", f.Name, f.Name)
		prototypes.WriteString(prototype)
		definitions = append(definitions, fmt.Sprintf("#if AOT_IS_IN_PART(%d)\n", before*whole/total), definition, "#endif\n\n")
		before += f.Size()
	}
	return slices.Concat(out.thunks.items, []string{"#if MRBAOT_PARTS > 1\n", names.String(), "#endif\n", prototypes.String(), "\n"}, definitions)
}

func jsonText(text string) string {
	encoded, _ := json.Marshal(text) // a string always encodes
	return string(encoded)
}

// probes names the methods, sites and facts that a build with statistics counts.
func (out *file) probes() string {
	var text strings.Builder
	fmt.Fprintf(&text, "#ifdef MRBAOT_STATS\n#define AOT_GEM_NAME %s\n#define AOT_METHOD_NAMES", ctext.Quote(jsonText(out.Name)))
	for _, m := range out.counters.items {
		fmt.Fprintf(&text, " \\\n  %s,", ctext.Quote(jsonText(m.FullName())+out.countedFor(m)))
	}
	text.WriteString("\n#define AOT_SITE_NAMES")
	for _, s := range out.sites {
		fields := fmt.Sprintf(`"method":%s,"file":%s,"line":%d,"reason":"%s","detail":%s`, jsonText(s.Method.FullName()), jsonText(s.File), s.Line, s.Reason, jsonText(s.Detail))
		fmt.Fprintf(&text, " \\\n  %s,", ctext.Quote(fields+out.countedFor(s.Method)))
	}
	text.WriteString("\n#define AOT_DEP_NAMES")
	for _, dep := range out.deps.items {
		fmt.Fprintf(&text, " \\\n  %s,", ctext.Quote(jsonText(dep.String())))
	}
	return text.String() + "\n#endif\n#include \"mrbaot_probes.h\"\n\n"
}

// state declares what the gem keeps for each mrb_state.
func (out *file) state() string {
	var text strings.Builder
	text.WriteString("typedef struct {\n  aot_state base;\n")
	for _, array := range []struct {
		declaration string
		size        int
	}{
		{"struct RClass *classes", kindCount + len(out.classes.items)},
		{"struct RClass *alike", kindCount + len(out.classes.items)},
		{"aot_place places", len(out.places.items)},
		{"aot_result results", out.resultCells},
		{"mrb_value constants", len(out.constants.items)},
		{"mrb_func_t functions", len(out.functions.items)},
		{"aot_known_body bodies", len(out.bodies.items)},
		{"aot_shadow shadows", len(out.shadows)},
		{"struct RProc stand_ins", len(out.standInProcs.items)},
		{"mrb_sym symbols", len(out.symbols.items)},
		{"uint32_t checked", 2*(len(out.Starts)+len(out.shadowedMethods())) + out.groups},
		{"int32_t debts", len(out.Starts)},
		{"uint8_t held", len(out.deps.items)/8 + 1},
	} {
		fmt.Fprintf(&text, "  %s[%d];\n", array.declaration, max(array.size, 1))
	}
	return text.String() + "} gem_state;\n#define G ((gem_state *)S)\n\n"
}
