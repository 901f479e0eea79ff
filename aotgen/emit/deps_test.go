package emit

import (
	"maps"
	"testing"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
)

func TestAGroupWithOneCallerIsCheckedWithThat(t *testing.T) {
	function := func(group int, callees ...*ssa.Func) *ssa.Func {
		f := &ssa.Func{}
		f.Group = group
		b := f.NewBlock()
		f.Blocks = []*ssa.Block{b}
		for _, callee := range callees {
			b.Instrs = append(b.Instrs, &ssa.Instr{Callee: callee})
		}
		return f
	}
	start := func(group int, callee *ssa.Func) *ssa.Func {
		f := function(group, callee)
		f.IsStart = true
		return f
	}
	shared, leaf := function(0), function(1)
	helper := function(2, leaf, shared)
	entered := function(3, shared)
	outer := function(4, helper, leaf, entered)

	got := joinSoleCallees([]*ssa.Func{shared, leaf, helper, entered, outer, start(5, entered), start(6, outer)})
	if want := map[int]int{0: 0, 1: 4, 2: 4, 3: 3, 4: 4}; !maps.Equal(got, want) {
		t.Errorf("the groups are checked with %v, want %v", got, want)
	}
}
