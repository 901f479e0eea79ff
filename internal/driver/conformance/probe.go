package conformance

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// A probe is a small method that uses one rule. Its native code is compared with its bytecode.
type probe struct {
	subject subject
	stage   stage
	// code is the method's body, in which the operands are a, b, c and d.
	code     string
	operands []pool
	// edgesOnly spares the sweeps where native code calls the VM's own function.
	edgesOnly bool
	// isRow is set if it was made from a row of the primitive table.
	isRow bool
	// operator is also tried after it has been redefined in the first operand's class, if it is set.
	operator string

	id string // the method's name, which is given when the suite is laid out
}

// A stage orders the blame. Probes use the rules of earlier stages, so a probe's
// failure only counts against its own rule once those that failed before it are off.
type stage int

const (
	loadingValues stage = iota // constants and branches
	makingValues               // other literals, and __send__
	callingMethods
	usingOperators
	combining
)

// A subject is what a probe is about.
type subject interface {
	// rule names it, or gives false if the VM has no such rule. body is the probe's bytecode.
	rule(model *program.Program, body *rite.Irep) (guards.Rule, bool)
}

// coreMethod is the method that a class's instances find, or that the class itself does.
type coreMethod struct {
	class, name string
	onClass     bool
	isInRuby    bool
}

func (c coreMethod) rule(model *program.Program, _ *rite.Irep) (guards.Rule, bool) {
	class := model.Class(c.class)
	if class == nil {
		return "", false
	}
	if c.onClass {
		class = class.Singleton()
	}
	found, kind := class.Lookup(c.name), program.CFunction
	if c.isInRuby {
		kind = program.Bytecode
	}
	if found == nil || found.Kind != kind || !found.Library.Bundled {
		return "", false
	}
	return guards.MethodRule(found.Owner.Name, c.name), true
}

// opcodes lists what the VMs' compilers make of some Ruby. The subject is the first that this one has used.
type opcodes []rite.Op

func (candidates opcodes) rule(_ *program.Program, body *rite.Irep) (guards.Rule, bool) {
	for _, op := range candidates {
		if slices.ContainsFunc(body.Insns, func(in rite.Insn) bool { return in.Op == op }) {
			return guards.OpcodeRule(op), true
		}
	}
	return "", false
}

// namedRule is a rule that is neither a method nor an opcode. Its probe needs the class.
type namedRule struct {
	name  guards.Rule
	class string
}

func (n namedRule) rule(model *program.Program, _ *rite.Irep) (guards.Rule, bool) {
	return n.name, model.Class(n.class) != nil
}

// A pool is where an operand's values come from.
type pool struct {
	samples string // Ruby, in terms of the constants of suite/pools.rb
	rbs     string
}

// The pools that written probes use.
var (
	integers           = pool{"INTEGER", "Integer"}
	comparableIntegers = pool{"COMPARABLE_INTEGER", "Integer"}
	smallIntegers      = pool{"SMALL", "Integer"}
	fewIntegers        = pool{"FEW", "Integer"}
	floats             = pool{"FLOAT", "Float"}
	texts              = pool{"STRING", "String"}
	fewTexts           = pool{"FEW_STRINGS", "String"}
	symbols            = pool{"SYMBOL", "Symbol"}
	nils               = pool{"NILCLASS", "nil"}
	trues              = pool{"TRUECLASS", "true"}
	arrays             = pool{"ARRAY", "Array[untyped]"}
	hashes             = pool{"HASH", "Hash[untyped, untyped]"}
	keyedHashes        = pool{"KEYED_HASH", "Hash[untyped, untyped]"}
	tuples             = pool{"TUPLE", "Array[untyped]"}
	ranges             = pool{"RANGE", "Range[untyped]"}
	ownArrays          = pool{"OWN_ARRAY", "OwnArray"}
	ownHashes          = pool{"OWN_HASH", "OwnHash"}
	heirArrays         = pool{"HEIR_ARRAY", "HeirArray"}
	heirHashes         = pool{"HEIR_HASH", "HeirHash"}
	ownStrings         = pool{"OWN_STRING", "OwnString"}
	ownObjects         = pool{"OWN_OBJECT", "OwnObject"}
	plainObjects       = pool{"PLAIN_OBJECT", "PlainObject"}
	anything           = pool{"ANY", "untyped"}
	fewThings          = pool{"FEW_OF_ANY", "untyped"}
)

var operandNames = []string{"a", "b", "c", "d"}

var floatLiteral = regexp.MustCompile(`\d\.\d`)

// allProbes lists every probe that a VM with these settings can run.
func allProbes(settings guards.Settings) []*probe {
	all := slices.Concat(primitiveProbes(), intrinsicProbes(), opcodeProbes())
	if settings.NoFloat {
		all = slices.DeleteFunc(all, (*probe).needsFloats)
	}
	if !settings.Bignums {
		all = slices.DeleteFunc(all, func(p *probe) bool { return strings.Contains(p.code, wideLiteral) })
	}
	for i, p := range all {
		p.id = fmt.Sprint("probe", i)
	}
	return all
}

func (p *probe) needsFloats() bool {
	return slices.Contains(p.operands, floats) || strings.Contains(p.code, "Float") || floatLiteral.MatchString(p.code)
}

func (p *probe) fullName() string { return "Probes." + p.id }

func (p *probe) ruby() string {
	return fmt.Sprintf("  def self.%s(%s)\n    %s\n  end\n", p.id, strings.Join(operandNames[:len(p.operands)], ", "), p.code)
}

func (p *probe) signature() string {
	var params []string
	for _, operand := range p.operands {
		params = append(params, operand.rbs)
	}
	return fmt.Sprintf("  def self.%s: (%s) -> untyped\n", p.id, strings.Join(params, ", "))
}

// trials gives the ways in which the probe is run.
func (p *probe) trials() []trial {
	var pools string
	for _, operand := range p.operands {
		pools += ", " + operand.samples
	}
	driver := "try_sweeps"
	if p.edgesOnly {
		driver = "try_edges"
	}
	trials := []trial{{name: p.id, script: fmt.Sprintf("%s(:%s%s)", driver, p.id, pools), about: p.code}}
	if p.operator != "" {
		trials = append(trials, trial{
			name:   p.id + "_redefined",
			script: fmt.Sprintf("try_redefined(:%s, :%s%s)", p.id, p.operator, pools),
			about:  fmt.Sprintf("%s, once %s is redefined", p.code, p.operator),
			alone:  true,
		})
	}
	return trials
}
