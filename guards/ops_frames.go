package guards

import "slices"

// ReleaseRegisters lets go of what registers held when native code took the method's frame over.
// It takes a register, and a bit for that one and each that follows.
var ReleaseRegisters = define(Op{
	Name: "release_registers", Args: reps{Token, Token}, Effects: Builds, Cost: 4,
	Code: "aot_release_registers(S, $0, $1)",
})

// takesLittle lists the operations that allocate a few words at most, however large their operands are.
var takesLittle = []*Op{BoxInt, BoxOptInt, BoxFloat, StoreOrAdd, StoreGlobal}

// TakesMemory reports whether the operation may allocate more than a few words, so that no dead object should be kept.
func (op *Op) TakesMemory() bool { return op.Has(Allocates) && !slices.Contains(takesLittle, op) }

// MakesAnySize reports whether the size of the objects that the operation makes depends on those that it reads,
// and it leaves them to be weighed afterwards.
func (op *Op) MakesAnySize() bool { return op.Has(Makes) && op.Has(Reads) && op != NewSlice }
