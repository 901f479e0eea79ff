package passes

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

// expression identifies an operation by what it computes.
type expression struct {
	op     *guards.Op
	args   [3]*ssa.Value
	consts [3]int // numbered
	memory int    // for one that reads objects: which stretch without changes it is in
}

type sharer struct {
	known    map[expression]*ssa.Instr
	consts   map[ssa.Const]int
	with     map[*ssa.Value]*ssa.Value
	children [][]*ssa.Block
	preds    [][]*ssa.Block
	memories int
}

// shareCommon folds constants, and reuses an operation or a guard that dominates an equal one.
func shareCommon(f *ssa.Func) {
	s := sharer{map[expression]*ssa.Instr{}, map[ssa.Const]int{}, map[*ssa.Value]*ssa.Value{}, f.Dominators().Children(), f.Predecessors(), 0}
	s.visit(f.Blocks[0], 0)
	replace(f, s.with)
}

func (s *sharer) visit(b *ssa.Block, memory int) {
	change := func() {
		s.memories++
		memory = s.memories
	}
	if len(s.preds[b.ID]) != 1 {
		change()
	}
	var added []expression
	b.Instrs = slices.DeleteFunc(b.Instrs, func(in *ssa.Instr) bool {
		for i, arg := range in.Args {
			in.Args[i] = follow(s.with, arg)
		}
		if in.Callee != nil || in.Op.Has(guards.Writes|guards.Allocates|guards.Builds) {
			if changesObjects(in) {
				change()
			}
			return false
		}
		if folded := ssa.Fold(in.Op, in.Args); folded != nil {
			s.with[in.Result()] = folded
			return true
		}
		if in.Op == guards.Require && in.Args[0].Const != nil {
			return in.Args[0].Const.Int != 0
		}
		key, ok := s.expressionOf(in, memory)
		if earlier := s.known[key]; ok && earlier != nil {
			if in.Result() != nil {
				s.with[in.Result()] = earlier.Result()
			}
			return true
		}
		if ok {
			s.known[key], added = in, append(added, key)
		}
		return false
	})
	for _, child := range s.children[b.ID] {
		s.visit(child, memory)
	}
	for _, key := range added {
		delete(s.known, key)
	}
}

// changesObjects leaves variables out: they are the lifter's business, and no pass reads them.
func changesObjects(in *ssa.Instr) bool {
	return in.Callee != nil || in.Op.Has(guards.Writes|guards.Allocates|guards.Builds) && !slices.Contains(harmless, in.Op)
}

var harmless = []*guards.Op{guards.Store, guards.StoreOrAdd, guards.StoreGlobal, guards.Lap, guards.Mark, guards.BoxInt, guards.BoxOptInt, guards.BoxFloat}

func (s *sharer) expressionOf(in *ssa.Instr, memory int) (key expression, ok bool) {
	if len(in.Args) > len(key.args) || in.Op.Result == guards.Slot || in.Op == guards.Load {
		return key, false
	}
	key.op = in.Op
	for i, arg := range in.Args {
		if arg.Const != nil {
			if s.consts[*arg.Const] == 0 {
				s.consts[*arg.Const] = len(s.consts) + 1
			}
			key.consts[i] = s.consts[*arg.Const]
		} else {
			key.args[i] = arg
		}
	}
	if in.Op.Has(guards.Reads) {
		key.memory = memory
	}
	return key, true
}
