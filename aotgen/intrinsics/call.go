// Package intrinsics lifts calls of the core's C methods. Most are rows of the primitive table in guards.
// An intrinsic is one that a row cannot express: it folds, branches, or works on an object that has not been made.
//
// It sees values, a build.Builder and a Caller, and nothing of frames, loops or inlining.
package intrinsics

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/build"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// Caller is what a core method may ask of the code that calls it.
type Caller interface {
	// Finish ends the path with the call's result.
	Finish(result *abstract.Value)
	// Fork follows yes or no, or both with a branch between. Each must end its path.
	Fork(condition *ssa.Value, chance float64, yes, no func())
	// Decline has the VM make the call, for arguments that are rare but nothing unusual. It does not return.
	Decline()
	// EndPathInVM has the VM make the call. It does not return.
	EndPathInVM(reason report.Reason, detail string)
	// SendByName ends the path with another call on the same receiver, as __send__ makes it.
	SendByName(name string, args []*abstract.Value)
	// SendByVariableName does that with the arguments after the first, for a name that is not a constant.
	SendByVariableName(name *abstract.Value)
	// MethodsBlock gives the block of the calling method, or nil if the VM must find it.
	MethodsBlock() *abstract.Value
	// MethodsName gives the name of the calling method, or nothing if the VM must find it.
	MethodsName() string
	// LikelyTexts gives guesses at a String that is not a literal, if Decline would stay in native code.
	LikelyTexts() []string
	// SkipFramesOfRuby says that native code does the work of the core's Ruby, without the frames that it would push.
	SkipFramesOfRuby()
	// IsInCore reports whether the caller is a method of the core.
	IsInCore() bool
	// IsCoreIterator reports whether the caller is a method of the core that yields.
	IsCoreIterator() bool
	// IteratedEnds gives the kinds that it is to serve as the ends of a Range.
	IteratedEnds() types.Kind
}

// Call is a call of a core method that is written in C, or of one of the few in Ruby that have a row.
type Call struct {
	*build.Builder
	Caller

	Name       string
	Receiver   *abstract.Value
	Args       []*abstract.Value
	Block      *abstract.Value // or nil
	HasOthers  bool            // it has keywords, or arguments whose number is not known
	IsExplicit bool            // it names its receiver, so visibility counts
	// Fact says that the call finds the builtin. It is nil if an opcode makes the call without looking.
	Fact *ssa.Dep
}

// Lift follows the call, and says whether it had a way to.
func Lift(c Call) bool {
	c.Receiver = c.Current(c.Receiver)
	c.Args = slices.Clone(c.Args) // other paths have them too
	for i, arg := range c.Args {
		c.Args[i] = c.Current(arg)
	}
	if c.Fact != nil && c.Fact.Kind == ssa.FindsBytecode {
		return c.liftRow()
	}
	for _, kind := range []types.Kind{c.Receiver.Kinds, anyReceiver} {
		candidates := table[key{kind, c.Name}]
		if len(candidates) > 0 && c.Fact != nil {
			c.Rely(*c.Fact)
		}
		for _, candidate := range slices.Backward(candidates) {
			if candidate.takes(len(c.Args)) && candidate.lift(&c) {
				return true
			}
		}
	}
	return c.liftRow()
}

// isFrom reports whether the builtin belongs to the class or module of that name.
func (c *Call) isFrom(owner string) bool { return c.Fact != nil && c.Fact.Owner.Name == owner }

// ownFact gives the fact that the call finds the builtin, or nil, even where an opcode would not look.
func (c *Call) ownFact() *ssa.Dep { return c.BuiltinFact(c.Receiver.Proof, c.Name, c.IsExplicit) }

// ownFunction names the C function of the builtin, or gives nil.
func (c *Call) ownFunction() *ssa.Value {
	fact := c.ownFact()
	if fact == nil {
		return nil
	}
	return c.FunctionToken(fact)
}

// unlessDeclined follows the native way where the condition holds, and otherwise has the VM make the call.
func (c *Call) unlessDeclined(condition *ssa.Value, follow func()) {
	c.Fork(condition, 0.95, follow, c.Decline)
}

// finishUnlessUndefined takes the result of an operation that gives undef where the VM must make the call.
func (c *Call) finishUnlessUndefined(result *abstract.Value) {
	c.unlessDeclined(c.Emit(guards.IsDefined, result.SSA), func() { c.Finish(result) })
}

func (c *Call) finishWithCondition(condition *ssa.Value) { c.Finish(abstract.Boolean(condition)) }
