package guards

import (
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// Rule names something that the VM does and native code repeats.
// Native code relies on a rule only where the tree has given evidence for it.
type Rule string

// Protocol is how the VM treats frames, environments and hooks. All native code relies on it.
const Protocol Rule = "frames, environments and hooks"

// MethodRule is the rule for a core method written in C, such as "String#strip".
// The owner is the class or module that defines it, and is "Math" for Math.sqrt too.
func MethodRule(owner, name string) Rule { return Rule(owner + "#" + name) }

// OpcodeRule is the rule for what an opcode does without a send, such as "OP_ADD".
func OpcodeRule(op rite.Op) Rule { return Rule("OP_" + op.String()) }

// Follows reports whether native code may rely on a rule.
func (vm VM) Follows(rule Rule) bool { return !slices.Contains(vm.Off, rule) }

// FollowsMethod reports whether native code may do a core C method's work. If not, the method is as any unknown one.
func (vm VM) FollowsMethod(owner, name string) bool { return vm.Follows(MethodRule(owner, name)) }

// FollowsOpcode reports whether native code may do an opcode's work. If not, the instruction is left to the VM.
func (vm VM) FollowsOpcode(op rite.Op) bool { return vm.Follows(OpcodeRule(op)) }
