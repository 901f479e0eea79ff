// Package build turns operations on abstract values into SSA: guards, boxing, making objects, Strings,
// collections, equality and variables. It knows nothing of bytecode, frames or inlining.
//
// A Builder adds to one path at a time. Any method that adds a guard may find that the guard can never
// pass, and then it ends the path and does not return; see Walker.
package build

import (
	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// Path is what is known at the end of one path through the function.
type Path struct {
	Block *ssa.Block
	abstract.Heap
}

// Walker is what a Builder needs from whoever follows the bytecode.
type Walker interface {
	// Site is the current instruction.
	Site(reason report.Reason, detail string) ssa.Site
	// Checkpoint gives an exit from which the VM gets to the current instruction with the same effect.
	Checkpoint() *ssa.Exit
	// BeforeWrite announces a change that the program can see, so no earlier exit may be taken after it.
	BeforeWrite()
	// BeforeTakingMemory announces an operation that may allocate much.
	BeforeTakingMemory()
	// NoteStores announces what the function does to variables and Strings.
	NoteStores(*abstract.Stores)
	// MustCatchNoMemory reports whether a rescue or ensure could see an allocation fail.
	MustCatchNoMemory() bool
	// IsRunningAny reports whether one of the bodies has a frame in the function.
	IsRunningAny(bodies map[*rite.Irep]bool) bool
	// AnyLive reports whether a value that the VM could still read, or one inside it, matches.
	AnyLive(matches func(*abstract.Value) bool) bool

	// MakeProc makes a Proc that has not been made, or ends the path.
	MakeProc(*abstract.Value) *abstract.Value
	// OwnProc gives the Proc that is running, in a function that was compiled from a block.
	OwnProc() *ssa.Value

	// Fork follows yes or no, or both with a branch between. Each must end its path.
	Fork(condition *ssa.Value, chance float64, yes, no func())
	// EndPathInVM has the VM run the current instruction. It does not return.
	EndPathInVM(reason report.Reason, detail string)
	// EndColdPath is EndPathInVM for a path that is not expected to run. It does not return.
	EndColdPath(reason report.Reason, detail string)
}

// Target is what the functions of one library are built for, and the facts that they share.
type Target struct {
	Program *program.Program
	VM      guards.VM
	Numbers guards.HeapNumbers
	Policy  policy.Policy
	Skipped policy.Skipped
	facts   map[ssa.Dep]*ssa.Dep
}

// NewTarget starts on a library.
func NewTarget(p *program.Program, vm guards.VM, judgement policy.Policy, skipped policy.Skipped) *Target {
	numbers := vm.HeapNumbers(p.Mentions(identityQuestions...))
	return &Target{Program: p, VM: vm, Numbers: numbers, Policy: judgement, Skipped: skipped, facts: map[ssa.Dep]*ssa.Dep{}}
}

// Builder fills one function.
type Builder struct {
	*Target
	Func *ssa.Func
	Path *Path
	// Size counts the instructions that were added, and whatever else the walker charges for.
	Size int

	walker Walker
	relied map[*ssa.Dep]bool
}

// New empties fn, and gives a Builder for it.
func New(target *Target, fn *ssa.Func, walker Walker) *Builder {
	fn.Reset()
	return &Builder{Target: target, Func: fn, walker: walker, relied: map[*ssa.Dep]bool{}}
}

// Current gives what v has become on this path.
func (b *Builder) Current(v *abstract.Value) *abstract.Value { return b.Path.Resolve(v) }

// Save credits the path with machine instructions that bytecode would have spent.
func (b *Builder) Save(instructions float64) { b.Path.Block.Saved += instructions }

// Emit adds an operation, or gives its value if the arguments decide it.
func (b *Builder) Emit(op *guards.Op, args ...*ssa.Value) *ssa.Value {
	reason := report.OutOfDomain
	isCheckedArithmetic := op.Result == guards.Int && op.Code == "" && op.Args[0] == guards.Int
	if isCheckedArithmetic {
		reason = report.Overflow
	}
	return b.EmitFor(reason, op.Name, op, args...)
}

// EmitFor is Emit with the reason for the operation's exit.
func (b *Builder) EmitFor(reason report.Reason, detail string, op *guards.Op, args ...*ssa.Value) *ssa.Value {
	if folded := ssa.Fold(op, args); folded != nil {
		return folded
	}
	op, args = ssa.Simplify(op, args)
	if op.TakesMemory() {
		b.walker.BeforeTakingMemory()
	}
	in := &ssa.Instr{Op: op, Args: args, Site: b.walker.Site(reason, detail)}
	in.Protected = op.Has(guards.Allocates) && b.walker.MustCatchNoMemory()
	if op.Unless != "" || in.Protected {
		in.Exit = b.walker.Checkpoint()
	}
	if op.Result != guards.None {
		b.AddResult(in, op.Result)
	}
	if op.Has(guards.Writes) {
		b.walker.BeforeWrite()
	}
	b.Add(in, op.Cost)
	return in.Result()
}

// AddResult gives an instruction one more result.
func (b *Builder) AddResult(in *ssa.Instr, rep guards.Rep) {
	result := b.Func.NewValue(rep)
	result.Def = in
	in.Results = append(in.Results, result)
}

// Add appends an instruction that costs so many machine instructions.
func (b *Builder) Add(in *ssa.Instr, cost int) {
	b.Path.Block.Instrs = append(b.Path.Block.Instrs, in)
	b.Save(-float64(cost))
	b.Size++
}

// Require exits unless the condition holds.
func (b *Builder) Require(condition *ssa.Value, reason report.Reason, detail string) {
	switch {
	case condition.Const == nil:
		b.EmitFor(reason, detail, guards.Require, condition)
	case condition.Const.Int == 0:
		b.walker.EndColdPath(reason, detail)
	}
}

// Not negates a condition.
func (b *Builder) Not(v *ssa.Value) *ssa.Value { return b.Emit(guards.Not, v) }

// And is true if both conditions are. Both are always computed.
func (b *Builder) And(x, y *ssa.Value) *ssa.Value { return b.Emit(guards.And, x, y) }

// Or is true if either condition is. Both are always computed.
func (b *Builder) Or(x, y *ssa.Value) *ssa.Value { return b.Not(b.And(b.Not(x), b.Not(y))) }

// Condition is a constant condition.
func Condition(isTrue bool) *ssa.Value { return ssa.Bool(guards.Bool, isTrue) }

// Integer is an unboxed constant.
func Integer(n int64) *ssa.Value { return ssa.Int(guards.Int, n) }

// SymbolToken is a name as C takes it.
func SymbolToken(name string) *ssa.Value {
	return ssa.Constant(guards.Token, ssa.Const{Kind: ssa.Symbol, Text: name})
}

// FlagToken is 1 or 0.
func FlagToken(flag bool) *ssa.Value {
	if flag {
		return ssa.Token(1)
	}
	return ssa.Token(0)
}
