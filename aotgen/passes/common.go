package passes

// The pass "common" is common subexpression elimination (value numbering over the dominator tree), with constant folding.
//
// Two instructions are equal if they have the same operation and arguments. If the operation reads objects, they must
// also see the same version of memory. A new version starts after whatever may change an object, and wherever paths
// meet. An instruction that an equal one dominates is dropped. That goes for a guard too: it has passed once, so it
// would pass again.

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

// expression identifies an operation by what it computes.
type expression struct {
	op     *guards.Op
	args   [3]*ssa.Value
	consts [3]int // in place of the arguments that are constants, their numbers
	memory int    // its version, for an operation that reads objects
}

type sharer struct {
	available  map[expression]*ssa.Instr // in the block that is being visited
	consts     map[ssa.Const]int         // numbered from 1
	replaced   replacements
	exitsOf    map[*ssa.Value][]*ssa.Exit
	children   [][]*ssa.Block
	preds      [][]*ssa.Block
	lastMemory int
}

func shareCommon(f *ssa.Func) {
	s := sharer{
		available: map[expression]*ssa.Instr{},
		consts:    map[ssa.Const]int{},
		replaced:  replacements{},
		exitsOf:   exitsOfNumbers(f),
		children:  f.Dominators().Children(),
		preds:     f.Predecessors(),
	}
	s.visit(f.Blocks[0], 0)
	s.replaced.apply(f)
}

func (s *sharer) newMemory() int {
	s.lastMemory++
	return s.lastMemory
}

// visit rewrites a block and those that it dominates.
func (s *sharer) visit(b *ssa.Block, memory int) {
	if len(s.preds[b.ID]) != 1 {
		memory = s.newMemory()
	}
	var added []expression
	kept := b.Instrs[:0]
	for _, in := range b.Instrs {
		for i, arg := range in.Args {
			in.Args[i] = s.replaced.final(arg)
		}
		if changesObjects(in) {
			memory = s.newMemory()
		}
		if s.fold(in) {
			continue
		}
		if isShareable(in) {
			key := s.expressionOf(in, memory)
			if earlier := s.available[key]; earlier != nil && !s.leaveTogether(in.Result(), earlier.Result()) {
				s.reuse(in, earlier)
				continue
			}
			if s.available[key] == nil {
				s.available[key] = in
				added = append(added, key)
			}
		}
		kept = append(kept, in)
	}
	b.Instrs = kept

	for _, child := range s.children[b.ID] {
		s.visit(child, memory)
	}
	for _, key := range added {
		delete(s.available, key)
	}
}

// fold reports whether constants have made the instruction needless.
func (s *sharer) fold(in *ssa.Instr) bool {
	if hasEffects(in) {
		return false
	}
	if folded := ssa.Fold(in.Op, in.Args); folded != nil {
		s.replaced[in.Result()] = folded
		return true
	}
	return in.Op == guards.Require && in.Args[0].Const != nil && in.Args[0].Const.Int != 0
}

func (s *sharer) reuse(in, earlier *ssa.Instr) {
	if in.Result() != nil {
		s.replaced[in.Result()] = earlier.Result()
		s.exitsOf[earlier.Result()] = append(s.exitsOf[earlier.Result()], s.exitsOf[in.Result()]...)
	}
}

// leaveTogether reports whether one exit names both numbers. It must give them two boxes, which equal? may tell apart.
func (s *sharer) leaveTogether(a, b *ssa.Value) bool {
	return slices.ContainsFunc(s.exitsOf[a], func(exit *ssa.Exit) bool { return slices.Contains(s.exitsOf[b], exit) })
}

// exitsOfNumbers lists the exits that name each unboxed number.
func exitsOfNumbers(f *ssa.Func) map[*ssa.Value][]*ssa.Exit {
	exitsOf := map[*ssa.Value][]*ssa.Exit{}
	isSeen := map[*ssa.Exit]bool{}
	note := func(exit *ssa.Exit) {
		if isSeen[exit] {
			return
		}
		isSeen[exit] = true
		exit.Operands(func(v **ssa.Value) {
			isNumber := (*v).Rep == guards.Int || (*v).Rep == guards.Float
			if isNumber && (*v).Def != nil {
				exitsOf[*v] = append(exitsOf[*v], exit)
			}
		})
	}
	for _, b := range f.Blocks {
		for _, in := range b.Instrs {
			note(in.Exit)
			note(in.Unwind)
		}
		note(b.End.Exit)
	}
	return exitsOf
}

func hasEffects(in *ssa.Instr) bool {
	return in.Callee != nil || in.Has(guards.Writes|guards.Allocates|guards.Builds)
}

// changesObjects leaves variables out: they are the lifter's business, and no pass reads them.
func changesObjects(in *ssa.Instr) bool {
	return hasEffects(in) && !slices.Contains(leaveObjectsAlone, in.Op)
}

var leaveObjectsAlone = []*guards.Op{
	guards.Store, guards.StoreOrAdd, guards.StoreGlobal, guards.StoreLocal, guards.StoreUpvar, guards.Orphan,
	guards.FindMethod, guards.FindFilled, guards.FindSuper, guards.FindBlock, guards.Lap, guards.Mark, guards.ReleaseRegisters,
	guards.BoxInt, guards.BoxOptInt, guards.BoxFloat,
}

func isShareable(in *ssa.Instr) bool {
	if hasEffects(in) {
		return false
	}
	readsVariable := in.Op == guards.Load || in.Op == guards.LoadLocal || in.Op.Result == guards.Slot
	failsAlways := in.Op == guards.Require && in.Args[0].Const != nil
	return !readsVariable && !failsAlways && len(in.Args) <= len(expression{}.args)
}

func (s *sharer) expressionOf(in *ssa.Instr, memory int) expression {
	key := expression{op: in.Op}
	for i, arg := range in.Args {
		if arg.Const == nil {
			key.args[i] = arg
			continue
		}
		if s.consts[*arg.Const] == 0 {
			s.consts[*arg.Const] = len(s.consts) + 1
		}
		key.consts[i] = s.consts[*arg.Const]
	}
	if in.Has(guards.Reads) {
		key.memory = memory
	}
	return key
}
