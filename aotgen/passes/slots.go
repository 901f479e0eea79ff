package passes

// In compact code a boxed value stays where it was read from until something may overwrite it there (see house).
// That works for a Load, so each other read from memory is split into the search for its slot and a Load.

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

func readThroughSlots(f *ssa.Func) {
	for _, b := range f.Blocks {
		for i := 0; i < len(b.Instrs); i++ {
			in := b.Instrs[i]
			switch {
			case guards.SlotOf[in.Op] != nil:
				b.Instrs = slices.Insert(b.Instrs, i+1, splitRead(f, in, guards.SlotOf[in.Op]))
			case in.Op == guards.NilIfUnset && isStillInSlot(in.Args[0], b.Instrs[:i]):
				in.Args = slices.Clone(in.Args[0].Def.Args)
				b.Instrs = slices.Insert(b.Instrs, i+1, splitRead(f, in, guards.NilSlotIfUnset))
			}
		}
	}
	dropDead(f)
}

// isStillInSlot reports whether the last of the instructions has loaded the value.
func isStillInSlot(v *ssa.Value, before []*ssa.Instr) bool {
	return v.IsResultOf(guards.Load) && len(before) > 0 && before[len(before)-1] == v.Def
}

// splitRead makes the instruction give a slot, and gives the Load that takes its result over.
func splitRead(f *ssa.Func, in *ssa.Instr, op *guards.Op) *ssa.Instr {
	slot := f.NewValue(guards.Slot)
	load := &ssa.Instr{Op: guards.Load, Args: []*ssa.Value{slot}, Results: in.Results, Site: in.Site}
	load.Result().Def = load
	in.Op, in.Results, slot.Def = op, []*ssa.Value{slot}, in
	return load
}
