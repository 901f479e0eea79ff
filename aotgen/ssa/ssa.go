// Package ssa is the form between bytecode and C: typed values, blocks with parameters in place of phis,
// and exits that say which VM frames the values stand for.
//
// An instruction is a call or a guards.Op, which holds its own C and its effects. So this package and the passes know
// few operations by name. A value has a representation (guards.Rep) but no class: the lifter has placed the guards,
// and an operation trusts them.
//
// There are no slow paths. An operation that cannot do its work takes its Exit before it has changed anything. That
// is deoptimisation, and an Exit is what other compilers call a frame state or a snapshot. The values that it names
// are uses like any other, so they stay live. A Resume is the way back: on-stack replacement.
//
// Verify checks the invariants, String prints a function, and docs/explain.md has a key to that text.
package ssa

import (
	"iter"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// Func becomes one C function.
type Func struct {
	Name    string
	Method  *program.Method
	Body    *rite.Irep // the method's own, or a block in it
	Params  []*Value
	Point   *Value // which way back in to take; nil if there is none
	Results []guards.Rep
	Blocks  []*Block // the first is the entry
	Deps    []*Dep
	Resumes []Resume
	// IsStart marks the function that the runtime calls. It takes boxed arguments and has no frame of its own.
	IsStart bool
	Ways    Ways // by which a start is reached, besides its Resumes
	// SharesFrame says that its own frame is real, and holds its locals whenever other code runs.
	SharesFrame bool
	Depth       int // the most VM frames that it stands for at once
	// IsFor32Bits says that the machine's words have 32 bits, so that an Integer of 64 takes two.
	IsFor32Bits bool

	Layout
	values, blocks int
}

// Ways says how the runtime gets to a body's start function.
type Ways struct {
	Replaces   bool // a C function takes the place of the method
	RunsShadow bool // the body stays bytecode, with hooks
	HooksStart bool // one of those comes before its first instruction
	IsTarget   bool // native code may find it at run time
	// NeedsOwnClass bars those to a block whose frame has another class than its env.
	NeedsOwnClass bool
	// IgnoresScope opens them to any closure of a block, whatever the class of its env.
	IgnoresScope bool
	// Walked is the register of a collection that must be large for a region to repay its checks, or 0.
	Walked int

	Gain float64 // what a call is expected to save, in machine instructions
}

// Layout is how a function uses its window, in words. The passes fill it in.
type Layout struct {
	Roots       int  // they follow the word for an exit's recipe, and its log follows them
	Advance     int  // from its own window to a callee's
	Window      int  // what it and its callees need, short of checked calls
	Marked      int  // the part of that which holds roots, and which the GC must see
	Allocates   bool // the GC may run
	TakesMemory bool // more than a few words, so no dead object may stay in the window
	Frames      int  // the VM frames that it and its callees stand for, short of checked calls
	Height      int  // the C functions that it and its callees nest, short of checked calls
	CallsOut    bool // it or a callee invokes a callee that is found at run time
	// CallsOutOften says that a call of it is likely to do so more than once.
	CallsOutOften bool
	Nests         bool // it or a callee does that, or makes a checked call
	Group         int  // functions that call each other share one
}

// Value is a constant, a parameter or the result of an instruction.
type Value struct {
	ID    int
	Rep   guards.Rep
	Name  string // the Ruby variable, if it had one
	Const *Const
	Def   *Instr
	// IsObject marks a Boxed value that is on the heap. C keeps only its pointer, where an mrb_value may take four words.
	IsObject bool
	Root     int // its word of the window, or 0 if it has none
	// IsShort marks an Int that is never nil and fits 32 bits, which is all that C keeps of it.
	IsShort bool
	// IsAlias marks a value without storage of its own: each use reads what its definition would have.
	IsAlias bool
	// IsReassigned marks a parameter of the function, or a frame's register, whose Ruby variable may be given another
	// value. Bytecode then lets the object go, so the caller or the frame does not keep it either.
	IsReassigned bool
}

// Release sets a word of the window to nil, because the object there is dead.
type Release struct {
	Word        int
	OnlyIfLarge bool // it holds a String that may be reused
}

// Block is a run of instructions.
type Block struct {
	ID     int
	Params []*Value
	Instrs []*Instr
	End    End
	Saved  float64 // what the bytecode that it stands for would have cost, less its own cost
	IsHot  bool    // it is worth its room even in compact code
}

// Site is where in the Ruby source something comes from and, for an exit, why it is taken.
type Site struct {
	Method *program.Method
	File   string
	Line   int
	Reason report.Reason
	Detail string
}

// Instr is an operation or a call.
type Instr struct {
	Op      *guards.Op
	Callee  *Func
	Args    []*Value
	Results []*Value
	Site    Site
	// Exit is taken instead, if the operation declines or the call would go too deep.
	Exit *Exit
	// Protected means that running out of memory takes Exit too, so that a rescue or ensure can run.
	Protected bool
	// MayGiveBignum says that where the operation overflows, the VM would go on with a Bignum and run no other code.
	MayGiveBignum bool
	// Unwind is taken after a callee that has exited, or that has done what native code cannot go on from.
	Unwind *Exit
	// CalleeReshapes says that the callee may add an instance variable to an object, or freeze one.
	CalleeReshapes bool
	// Point is passed to a callee that has one. It is nil for an ordinary call.
	Point *Value
	// Releases come before an operation, and between a call's arguments and the call.
	Releases []Release
	// ReleasedRegisters are those of an Invoke's record that must not keep their objects alive after it.
	ReleasedRegisters []int
}

// EndKind is how a block ends.
type EndKind uint8

// The ways to end a block.
const (
	Unreachable EndKind = iota
	Jump
	Branch // to the first edge if Value is true
	Switch // to the edge of the case that equals Value, or else to the last edge
	Return
	Leave
)

// End is a block's terminator. Only a Jump passes arguments.
type End struct {
	Kind   EndKind
	Value  *Value
	Edges  []*Block
	Cases  []int64
	Args   []*Value // of a Jump or a Return
	Exit   *Exit
	Site   Site
	Chance float64 // of a Branch's first edge
	Then   *Block  // where native code goes on after a Leave, if it comes back
	// IsFinal marks a Leave after which the VM has work left in this function, and no way to give it back.
	IsFinal bool
	// IsUnexpected marks a Leave that is only taken if a lookup at run time fails.
	IsUnexpected bool
	// IsFallback marks a Leave for a call that native code makes itself for other classes or values.
	IsFallback bool
	// Releases come before a Jump's arguments are passed, and after a Return's have been read.
	Releases []Release
}

// NewValue makes a value that has no definition yet.
func (f *Func) NewValue(rep guards.Rep) *Value {
	f.values++
	v := Unnumbered(rep)
	v.ID = f.values
	return v
}

// Unnumbered makes a value that belongs to no function.
func Unnumbered(rep guards.Rep) *Value {
	if rep == guards.Object {
		return &Value{Rep: guards.Boxed, IsObject: true}
	}
	return &Value{Rep: rep}
}

// Storage is how C holds the value.
func (v *Value) Storage() guards.Rep {
	if v.IsObject {
		return guards.Object
	}
	return v.Rep
}

// NewBlock adds an empty block.
func (f *Func) NewBlock() *Block {
	b := &Block{ID: f.blocks}
	f.blocks++
	f.Blocks = append(f.Blocks, b)
	return b
}

// Reset empties the function, for building it again.
func (f *Func) Reset() {
	*f = Func{Name: f.Name, Method: f.Method, Body: f.Body, IsStart: f.IsStart, IsFor32Bits: f.IsFor32Bits, Results: f.Results}
}

// ValueLimit is above every value's ID.
func (f *Func) ValueLimit() int { return f.values + 1 }

// BlockLimit is above every block's ID.
func (f *Func) BlockLimit() int { return f.blocks }

// Size counts the instructions and blocks.
func (f *Func) Size() int {
	n := 0
	for _, b := range f.Blocks {
		n += 1 + len(b.Instrs)
	}
	return n
}

// Instrs yields the instructions of each block in turn.
func (f *Func) Instrs() iter.Seq[*Instr] {
	return func(yield func(*Instr) bool) {
		for _, b := range f.Blocks {
			for _, in := range b.Instrs {
				if !yield(in) {
					return
				}
			}
		}
	}
}

// Callees lists the functions that f calls, with repeats.
func (f *Func) Callees() (callees []*Func) {
	for in := range f.Instrs() {
		if in.Callee != nil {
			callees = append(callees, in.Callee)
		}
	}
	return callees
}

// Definitions yields the block's parameters, and then the results of its instructions.
func (b *Block) Definitions() iter.Seq[*Value] {
	return func(yield func(*Value) bool) {
		for _, param := range b.Params {
			if !yield(param) {
				return
			}
		}
		for _, in := range b.Instrs {
			for _, result := range in.Results {
				if !yield(result) {
					return
				}
			}
		}
	}
}

// IsResultOf reports whether one of the operations defines the value.
func (v *Value) IsResultOf(ops ...*guards.Op) bool {
	return v.Def != nil && slices.Contains(ops, v.Def.Op)
}

// Has reports whether the instruction is an operation with any of the effects. It says nothing of a call.
func (in *Instr) Has(effects guards.Effect) bool { return in.Op != nil && in.Op.Has(effects) }

// CallsOut reports whether code that the compiler has not seen may run during the instruction. It needs the layout.
func (in *Instr) CallsOut() bool {
	return in.Has(guards.CallsOut) || (in.Callee != nil && in.Callee.CallsOut)
}

// CallRegisters gives the arguments of an Invoke that become its callee's registers.
func (in *Instr) CallRegisters() []*Value { return in.Args[len(in.Op.Args):] }

// IsLoopHeader reports whether each round of a loop starts with the block.
func (b *Block) IsLoopHeader() bool { return len(b.Instrs) > 0 && b.Instrs[0].Op == guards.Lap }

// HandsOver reports whether the callee keeps argument i alive itself, for as long as it needs to.
func (in *Instr) HandsOver(i int) bool {
	return in.Callee != nil && in.Callee.TakesMemory && in.Callee.Params[i].IsReassigned
}

// Result is the instruction's only result, or nil.
func (in *Instr) Result() *Value {
	if len(in.Results) != 1 {
		return nil
	}
	return in.Results[0]
}

// Operands visits each use of a value, those of its exits included.
func (in *Instr) Operands(visit func(**Value)) {
	for i := range in.Args {
		visit(&in.Args[i])
	}
	if in.Point != nil {
		visit(&in.Point)
	}
	in.Exit.Operands(visit)
	in.Unwind.Operands(visit)
}

// Operands visits each use of a value.
func (e *End) Operands(visit func(**Value)) {
	if e.Value != nil {
		visit(&e.Value)
	}
	for i := range e.Args {
		visit(&e.Args[i])
	}
	e.Exit.Operands(visit)
}

// Operands visits each use of a value in the function.
func (f *Func) Operands(visit func(**Value)) {
	for _, b := range f.Blocks {
		for _, in := range b.Instrs {
			in.Operands(visit)
		}
		b.End.Operands(visit)
	}
}
