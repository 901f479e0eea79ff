package guards_test

import (
	"cmp"
	_ "embed"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle/types"
	"github.com/mrbaot/mrbaot/twintest/generate"
)

//go:embed testdata/edge_values.rb
var edgeValues string

// probe is a method that makes one call of a primitive.
type probe struct {
	row  *guards.Primitive
	name string // of the primitive
	id   string // of the method
	// bySend reaches the method itself, where an operator would be an opcode.
	bySend bool
}

// MRBAOT_TEST_METHODS may hold a regular expression that chooses among names such as "String#tr".
func probes() (all []probe) {
	wanted := regexp.MustCompile(os.Getenv("MRBAOT_TEST_METHODS"))
	for _, row := range guards.Primitives {
		for _, name := range row.Names {
			if !wanted.MatchString(probe{row: row}.owner() + "#" + name) {
				continue
			}
			all = append(all, probe{row, name, fmt.Sprint("probe", len(all)), false})
			if slices.Contains([]string{"+", "-", "*", "<", "<=", ">", ">=", "==", "[]", "[]="}, name) {
				all = append(all, probe{row, name, fmt.Sprint("probe", len(all)), true})
			}
		}
	}
	return all
}

func (p probe) owner() string { return cmp.Or(p.row.Module, p.row.Receiver.String()) }

func (p probe) operands() []types.Kind {
	if p.row.Module != "" || p.name == "initialize" {
		return p.row.Args
	}
	return append([]types.Kind{p.row.Receiver}, p.row.Args...)
}

func (p probe) ruby() string {
	names := []string{"a", "b", "c", "d"}[:len(p.operands())]
	receiver, name, arguments := p.owner(), p.name, names
	if name == "initialize" {
		name = "new"
	} else if p.row.Module == "" {
		receiver, arguments = names[0], names[1:]
	}
	if p.bySend {
		name, arguments = "__send__", append([]string{":" + name}, arguments...)
	}
	if receiver += "."; p.row.Module == "Kernel" {
		receiver = ""
	}
	return fmt.Sprintf("module Probes\n  def self.%s(%s) = %s%s(%s)\nend\n", p.id, strings.Join(names, ", "), receiver, name, strings.Join(arguments, ", "))
}

func (p probe) rbs() string {
	var params []string
	for _, kind := range p.operands() {
		if kind&types.Object != 0 {
			params = append(params, "untyped")
		} else {
			params = append(params, "("+strings.Join(kindNames(kind), " | ")+")")
		}
	}
	return fmt.Sprintf("module Probes\n  def self.%s: (%s) -> untyped\nend\n", p.id, strings.Join(params, ", "))
}

func kindNames(kinds types.Kind) (names []string) {
	for _, kind := range kinds.Each() {
		names = append(names, kind.String())
	}
	return names
}

func (p probe) script() string {
	// With a large count, these would fill the memory.
	grows := slices.Contains([]string{"Integer<<", "Integer>>", "Integer**", "Integerpow", "String*", "Stringljust", "Stringrjust", "Stringcenter", "Array[]=", "Array*", "Arrayinsert"}, p.owner()+p.name)
	words := []string{"Probes", ":" + p.id}
	for i, kind := range p.operands() {
		pool := "Edges::" + strings.ReplaceAll(strings.ToUpper(strings.Join(kindNames(kind), "+")), "+", " + Edges::")
		switch {
		case kind&types.Object != 0 && len(p.operands()) == 4:
			pool = "Edges::FEW_OF_ANY"
		case kind&types.Object != 0:
			pool = "Edges::ANY"
		case kind == types.Integer && p.name == "__sub_replace":
			pool = "Edges::FEW.first(2)" // some VMs read past the String
		case kind == types.Integer && i == 0 && (p.name == "div" || p.name == "lcm"):
			pool = "Edges::SMALL" // some VMs crash on the smallest
		case kind == types.Integer && len(p.operands()) == 4:
			pool = "Edges::FEW"
		case kind == types.String && i >= 2:
			pool = "Edges::FEW_STRINGS"
		case kind == types.Integer && i == 1 && grows:
			pool = "Edges::SMALL"
		case kind == types.Integer && i == 2:
			pool = "Edges::FEW + Edges::INTEGER.last(2)"
		}
		words = append(words, pool)
	}
	var seed string
	if p.name == "rand" {
		seed = "srand(1) if Object.const_defined?(:Random)\n"
	}
	return seed + "Edges.call_with_all(" + strings.Join(words, ", ") + ")\n"
}

// isBuiltin reports whether this VM writes the method in C. Otherwise its row is not used.
func (p probe) isBuiltin(model *program.Program) bool {
	class := model.Class(p.owner())
	if p.row.Module != "" && p.row.Module != "Kernel" {
		class = class.Singleton()
	}
	m := class.Lookup(p.name)
	return m != nil && m.Kind == program.CFunction
}

// MRBAOT_TEST_DEFINES may list C macros for the VM, such as MRB_UTF8_STRING.
func TestPrimitivesDoWhatTheVMDoes(t *testing.T) {
	all := probes()
	var programs []generate.Program
	for _, p := range all {
		programs = append(programs, generate.Program{Name: p.id, Ruby: p.ruby(), RBS: p.rbs(), Script: p.script()})
	}
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		setup := generate.Setup{VM: tree.Options(), Common: edgeValues, Modes: []generate.Mode{{Variant: aotgen.Widened}}}
		setup.VM.Defines = strings.Fields(os.Getenv("MRBAOT_TEST_DEFINES"))
		result, err := generate.Compare(t.Context(), programs, setup)
		if err != nil {
			t.Fatal(err)
		}
		for _, failure := range slices.Concat(result.Failures, result.Unusable) {
			t.Errorf("%s\n%s", failure, failure.Programs[0].Ruby)
		}
		model, _ := tree.Load(t, "")
		for _, p := range all {
			if len(result.Failures) == 0 && p.isBuiltin(model) && !ranNatively(result.Stats, "Probes."+p.id) {
				t.Errorf("%s#%s%v never completed in native code", p.owner(), p.name, p.row.Args)
			}
		}
	})
}

// ranNatively reports whether some call ended without the VM having made it.
func ranNatively(stats pipeline.Stats, name string) bool {
	var handedOver uint64
	for _, exit := range stats.Exits {
		if exit.Method == name && exit.Reason == report.CallsVM {
			handedOver += exit.Count
		}
	}
	return slices.ContainsFunc(stats.Methods, func(m pipeline.MethodStats) bool {
		return m.Name == name && m.Completions > 0 && m.Entries > handedOver
	})
}
