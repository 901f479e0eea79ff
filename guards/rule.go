package guards

import (
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// Rule names something that the VM does and native code repeats.
// Native code relies on a rule only where the tree has given evidence for it.
type Rule string

// The rules that are neither one method nor one opcode.
const (
	// Protocol is how the VM calls, returns and unwinds. All native code relies on it.
	Protocol Rule = "frames, environments and hooks"
	// StructMembers is what the methods that Struct.new defines do.
	StructMembers Rule = "Struct members"
	// ObjectKeys is how a Hash finds an Array, a Struct or a plain object among its keys.
	ObjectKeys Rule = "objects as keys"
	// ModularProducts is that a product which becomes a Bignum, and is then masked or divided, gives the exact Integer.
	ModularProducts Rule = "products modulo an Integer"
	// Heirs is that the methods of ClassBlind treat an instance of a subclass as they treat any other.
	Heirs Rule = "subclasses as receivers"
)

// MethodRule is the rule for a core method written in C, such as "String#strip".
// The owner is the class or module that defines it, and is "Math" for Math.sqrt too.
func MethodRule(owner, name string) Rule { return Rule(owner + "#" + name) }

// OpcodeRule is the rule for what an opcode does without a send, such as "OP_ADD".
func OpcodeRule(op rite.Op) Rule { return Rule("OP_" + op.String()) }

// Findings are what a conformance run learns of a VM.
type Findings struct {
	Behaviour `json:"traits"`
	// Off lists the rules that this VM breaks, or that could not be checked.
	Off []Breach `json:"off,omitempty"`
}

// Breach is a rule that is off.
type Breach struct {
	Rule Rule   `json:"rule"`
	Why  string `json:"why"`
}

// Follows reports whether native code may rely on a rule.
func (f Findings) Follows(rule Rule) bool { return f.whyOff(rule) == "" }

// FollowsMethod reports whether native code may do a core C method's work. If not, the method is as any unknown one.
func (f Findings) FollowsMethod(owner, name string) bool { return f.Follows(MethodRule(owner, name)) }

// FollowsOpcode reports whether native code may do an opcode's work. If not, the instruction is left to the VM.
func (f Findings) FollowsOpcode(op rite.Op) bool { return f.Follows(OpcodeRule(op)) }

// Unrecognised says why everything must stay bytecode on this VM. It is empty if native code may run.
func (f Findings) Unrecognised() string { return f.whyOff(Protocol) }

func (f Findings) whyOff(rule Rule) string {
	if i := slices.IndexFunc(f.Off, func(b Breach) bool { return b.Rule == rule }); i >= 0 {
		return f.Off[i].Why
	}
	return ""
}
