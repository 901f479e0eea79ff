package ssa

import (
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// Exit describes the VM's frames at one point of a function. Without frames it declines:
// the VM keeps what it had when native code was entered.
type Exit struct {
	Frames []Frame  // outermost first
	Callee *Opening // for the exit that follows a callee's. After an Invoke, only its Offset counts
	// Planned means that the cost model has already paid for it.
	Planned bool
}

// Frame is a VM frame.
type Frame struct {
	Opening   *Opening // nil for the function's own, which its caller opens
	Body      *rite.Irep
	PC        int
	Registers []Register
	Block     Operand // what the call passed
	Hooked    bool    // it should offer itself back, if its body has hooks
	Hook      *Hook   // if there is such a hook, PC is in its copy of the instruction, or just after
	IsShared  bool    // it is real, and has the locals that Registers leaves out
	Fills     bool    // it is that of Array#initialize in C, and Body only gives its size
}

// Opening is what a call does to push a frame.
type Opening struct {
	Offset      int // of its registers in the caller's
	Positional  int
	HasKeywords bool
	Dep         *Dep   // how the method was found; nil for a block
	Original    string // the name it was defined under; for a block, nothing if it has its home's
	Home        int    // the frame that made a block
	IsInvoked   bool   // the callee was found at run time, and the call's record tells the rest
	Receiver    Operand
}

// Register is a live register.
type Register struct {
	Index   int
	Operand Operand
}

// Operand is a value, or an object that only an exit makes.
type Operand struct {
	Value    *Value
	MayBeNil bool // of an Int
	Object   *Object
}

// ObjectKind is a kind of object that an exit can make.
type ObjectKind uint8

// The kinds of object.
const (
	StringObject ObjectKind = iota
	ArrayObject
	HashObject     // its parts are keys and values in turn
	RangeObject    // Flag excludes the end
	InstanceObject // its parts are the class, then names and values in turn
	ClosureObject  // Flag makes a lambda
	SymbolProcObject
	CharObject
	SliceObject // its parts are a String, an offset, a length or nil, and how it is folded
)

// Object is an object that native code has not needed to make.
type Object struct {
	Kind   ObjectKind
	Text   string
	Parts  []Operand
	Flag   bool
	Body   *rite.Irep
	Home   int // the frame that made a closure
	Hooked bool
}

// Hook is an instruction at which a frame in the VM offers itself to native code: after it, or as it jumps.
type Hook struct {
	Body     *rite.Irep
	Insn     *rite.Insn
	IsBefore bool
}

// Pause is a frame that waits for a call to return.
type Pause struct {
	Body *rite.Irep
	PC   int
}

// Resume is a way back into a function.
type Resume struct {
	Point  int
	Hooks  []Hook
	Paused []Pause // the frames below the one with the hook, outermost first
	// MayShare says that the VM may have kept a closure over the outermost frame, whose locals native code does not share.
	MayShare bool
	// MayBeCaptured says the same of a host program's C, which is too rare to share the frame for.
	MayBeCaptured bool
}

// Operands visits each use of a value. It accepts a nil Exit.
func (e *Exit) Operands(visit func(**Value)) {
	if e == nil {
		return
	}
	for i := range e.Frames {
		frame := &e.Frames[i]
		if frame.Opening != nil {
			frame.Opening.Receiver.visit(visit)
		}
		for r := range frame.Registers {
			frame.Registers[r].Operand.visit(visit)
		}
		frame.Block.visit(visit)
	}
	if e.Callee != nil {
		e.Callee.Receiver.visit(visit)
	}
}

func (o *Operand) visit(visit func(**Value)) {
	if o.Value != nil {
		visit(&o.Value)
	}
	if o.Object != nil {
		for i := range o.Object.Parts {
			o.Object.Parts[i].visit(visit)
		}
	}
}

// Words lists the values that the exit logs, each once. A root is in the window already.
func (e *Exit) Words() (words []*Value) {
	seen := map[*Value]bool{}
	e.Operands(func(v **Value) {
		needsLogging := (*v).Root == 0 && !(*v).FitsRecipe()
		if needsLogging && !seen[*v] {
			seen[*v] = true
			words = append(words, *v)
		}
	})
	return words
}

// FitsRecipe reports whether v is a constant that a recipe can spell out.
func (v *Value) FitsRecipe() bool {
	if v.Const == nil {
		return false
	}
	switch v.Const.Kind {
	case Truth, Nothing, Symbol, Class:
		return true
	case Integer:
		const limit = 1 << 24 // with its sign and its kind, an operand must fit 32 bits
		return v.Rep != guards.Char && -limit < v.Const.Int && v.Const.Int < limit
	}
	return false
}
