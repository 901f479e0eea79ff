package emit

import (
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
	// Parts says into how many files so many bytes of C are divided.
	Parts func(size int) int
}

// Output is the C of a Gem.
type Output struct {
	Whole []byte
	// Parts hold the same code in several files, or there are none.
	Parts [][]byte
	// Sites counts the places where the code can exit.
	Sites int
}

// file is a Gem that is being written.
type file struct {
	Gem
	tables
	recipes     recipes
	sites       []ssa.Site // where the code can exit
	resultCells int
	groups      int
	isExported  map[*ssa.Func]bool // from its part
	namedByCode tableSizes         // before the descriptor adds to them
	// countsElements says that some method's wait goes by the sizes of what it is given.
	countsElements bool
}

// isCompact reports whether the code is for a target that is short of flash and C stack.
func (out *file) isCompact() bool { return out.Compact }

func newFile(gem Gem) *file {
	out := &file{Gem: gem, tables: tables{program: gem.Program}}
	if gem.Compact {
		out.recipes.repeats = repeats{}
	}
	out.addShadows(gem.Starts)
	for _, f := range gem.Starts {
		out.counters.add(f.Method)
	}
	return out
}

// File gives the C.
func File(gem Gem) (output Output, err error) {
	out := newFile(gem)
	if len(gem.Starts) == 0 {
		return out.withoutCode(), nil
	}
	all := &part{funcs: gem.Funcs}
	out.write(all)
	out.namedByCode = out.sizes()
	data, err := out.descriptor()
	if err != nil {
		return Output{}, err
	}
	output = Output{Whole: out.text(all, "", data), Sites: len(out.sites)}
	if count := gem.Parts(len(output.Whole)); count > 1 {
		output.Parts, err = out.partsText(count)
	}
	return output, err
}

// withoutCode gives files that only load the bytecode.
func (out *file) withoutCode() Output {
	output := Output{Whole: []byte(out.opening() + out.entry())}
	if count := out.Parts(0); count > 1 {
		output.Parts = append(slices.Repeat([][]byte{[]byte(out.opening())}, count-1), output.Whole)
	}
	return output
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

func jsonText(text string) string {
	encoded, _ := json.Marshal(text) // a string always encodes
	return string(encoded)
}

// probes names the methods, sites and facts that a build with statistics counts. Only the file with the tables needs that.
func (out *file) probes(hasData bool) string {
	const include = "#include \"mrbaot_probes.h\"\n\n"
	if !hasData {
		return include
	}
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
	return text.String() + "\n#endif\n" + include
}

// stateArray is a member of a gem's state.
type stateArray struct {
	declaration string
	size        int
}

// state declares what the gem keeps for each mrb_state. A part without the tables sees only what code may name.
func (out *file) state(hasData bool) string {
	classes := kindCount + len(out.classes.items)
	arrays := []stateArray{
		{"struct RClass *classes", classes},
		{"struct RClass *alike", classes},
		{"aot_place places", len(out.places.items)},
		{"aot_result results", out.resultCells},
		{"mrb_value constants", len(out.constants.items)},
		{"mrb_func_t functions", len(out.functions.items)},
		{"mrb_sym symbols", len(out.symbols.items)},
		{"aot_known_body bodies", len(out.bodies.items)},
	}
	if out.isStable {
		for i := range arrays {
			arrays[i].size = RoundedUp(arrays[i].size)
		}
	}
	if hasData {
		arrays = append(arrays, []stateArray{
			{"aot_shadow shadows", len(out.shadows)},
			{"struct RProc stand_ins", len(out.standInProcs.items)},
			{"uint32_t checked", 2*(len(out.Starts)+len(out.shadowedMethods())) + out.groups},
			{"int32_t debts", len(out.Starts)},
			{"uint8_t held", len(out.deps.items)/8 + 1},
		}...)
	}
	var text strings.Builder
	text.WriteString("typedef struct {\n  aot_state base;\n")
	for _, array := range arrays {
		fmt.Fprintf(&text, "  %s[%d];\n", array.declaration, max(array.size, 1))
	}
	return text.String() + "} gem_state;\n#define G ((gem_state *)S)\n\n"
}
