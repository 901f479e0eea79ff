package guards

// SlotOf gives, for an operation that reads a boxed value from memory, one that finds where it lies. Compact code uses
// the value there for as long as it can, and so need not copy it. The operands and the guard are the same.
var SlotOf = map[*Op]*Op{
	ArrayAt:   slotOf(ArrayAt, "aot_element_slot(mrb_ary_ptr($0), $1)"),
	Member:    slotOf(Member, "RARRAY_PTR($0) + $1"),
	LoadLocal: slotOf(LoadLocal, "S->run.frame + $0"),
}

// NilSlotIfUnset is NilIfUnset for a value that is still in its slot.
var NilSlotIfUnset = define(Op{
	Name: "nil_slot_if_unset", Args: reps{Slot}, Result: Slot, Effects: Reads, Cost: 2,
	Code: "mrb_undef_p(*$0) ? &mrbaot_nil : $0",
})

func slotOf(read *Op, code string) *Op {
	op := *read
	op.Name, op.Result, op.Code = read.Name+"_slot", Slot, code
	return define(op)
}
