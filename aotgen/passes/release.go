package passes

// The GC sees each word of the window, whether or not its value is live. A dead object that stayed there could make
// native code run out of memory where bytecode does not. So before each instruction that may take much memory, the words
// that may hold a dead object are released: set to nil.
//
// It is a forward analysis of which words are dirty. A word becomes so when a value that may be large is stored there,
// and is clean again when it is released. These make it whole:
//
//   - The runtime clears the window when it enters a method that may take much memory.
//   - A function leaves its words clean, if a caller may take much memory.
//   - A parameter that the callee reassigns is handed over: the callee roots it, and the caller need not (see owner).
//
// A word is released as late as can be, so a path that takes no memory pays nothing. One that is dead before a loop is
// released there, and not on every round.

import (
	"math/big"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

func takesMemory(in *ssa.Instr) bool {
	if in.Callee != nil {
		return in.Callee.TakesMemory
	}
	return in.Op.TakesMemory()
}

func mayBeLarge(v *ssa.Value) bool {
	isImmediate := v.Def != nil && v.Def.Has(guards.Immediate)
	return !isImmediate && !v.IsResultOf(guards.NewChar, guards.RefillChar, guards.BoxInt, guards.BoxOptInt, guards.BoxFloat)
}

// releaseRoots places the releases in functions that have their layout. The groups are listed callees first.
func releaseRoots(groups [][]*ssa.Func, liveRoots map[*ssa.Func]*liveness) {
	mustLeaveClean := map[int]bool{} // by group
	for _, group := range slices.Backward(groups) {
		for _, f := range group {
			// After its call, a start only boxes the result.
			// But whoever calls it as a target may take more.
			needsCleanWindow := f.Ways.IsTarget || (!f.IsStart && (f.TakesMemory || mustLeaveClean[f.Group]))
			releaseCallRegisters(f)
			for _, callee := range f.Callees() {
				mustLeaveClean[callee.Group] = mustLeaveClean[callee.Group] || needsCleanWindow
			}
		}
		for _, f := range group {
			if !f.TakesMemory {
				keepFrames(f)
			}
			if f.Roots > 0 && (f.TakesMemory || mustLeaveClean[f.Group]) {
				newReleaser(f, liveRoots[f], mustLeaveClean[f.Group]).run()
			}
		}
	}
}

// keepFrames leaves a frame that was taken over as it is. Its registers then need no roots (see owner).
func keepFrames(f *ssa.Func) {
	for _, b := range f.Blocks {
		b.Instrs = slices.DeleteFunc(b.Instrs, func(in *ssa.Instr) bool { return in.Op == guards.ReleaseRegisters })
	}
}

// releaseCallRegisters has each Invoke let go of those arguments that may be large, and that nothing else keeps for long.
func releaseCallRegisters(f *ssa.Func) {
	for in := range f.Instrs() {
		if in.Op != guards.Invoke {
			continue
		}
		for i, v := range in.CallRegisters() {
			if owner(f, v) != nil && mayBeLarge(v) {
				in.ReleasedRegisters = append(in.ReleasedRegisters, i)
			}
		}
	}
}

// wordSet has a bit for each word of a function's part of the window.
type wordSet struct{ big.Int }

func rootsOf(values valueSet) *wordSet {
	words := &wordSet{}
	for v := range values {
		words.put(v.Root, true)
	}
	return words
}

func (s *wordSet) has(word int) bool { return s.Bit(word) == 1 }

func (s *wordSet) put(word int, isMember bool) {
	if isMember {
		s.SetBit(&s.Int, word, 1)
	} else {
		s.SetBit(&s.Int, word, 0)
	}
}

// include adds the other's words, and reports whether any is new.
func (s *wordSet) include(other *wordSet) (hasGrown bool) {
	before := new(big.Int).Set(&s.Int)
	return s.Or(&s.Int, &other.Int).Cmp(before) != 0
}

type releaser struct {
	f           *ssa.Func
	leavesClean bool
	inUse       map[*ssa.Instr]*wordSet // at each instruction that takes memory
	inUseAtLoop map[*ssa.Block]*wordSet // at the end of each block that enters a loop
	scratch     *wordSet                // the words of the Strings that are reused
	dirty       []wordSet               // at the start of each block
}

func newReleaser(f *ssa.Func, live *liveness, leavesClean bool) *releaser {
	r := &releaser{
		f:           f,
		leavesClean: leavesClean,
		inUse:       map[*ssa.Instr]*wordSet{},
		inUseAtLoop: map[*ssa.Block]*wordSet{},
		scratch:     &wordSet{},
		dirty:       make([]wordSet, f.BlockLimit()),
	}
	for in := range f.Instrs() {
		if in.Op == guards.ReuseString {
			r.scratch.put(in.Result().Root, true)
		}
	}
	leadsToTaking := blocksThatLeadTo(f, takesMemory)
	isListed := map[*ssa.Block]bool{}
	for _, b := range f.Blocks { // in reverse postorder, so a jump to a listed block goes back
		isListed[b] = true
		entersLoop := b.End.Kind == ssa.Jump && b.End.Edges[0].IsLoopHeader() && !isListed[b.End.Edges[0]]
		if entersLoop && leadsToTaking[b.End.Edges[0]] {
			r.inUseAtLoop[b] = rootsOf(live.atEnd(b))
		}
		// A call releases after its own guard, and an operation before.
		note := func(isCall bool) func(*ssa.Instr, valueSet) {
			return func(in *ssa.Instr, values valueSet) {
				if takesMemory(in) && isCall == (in.Callee != nil) {
					r.inUse[in] = rootsOf(values)
				}
			}
		}
		live.walk(b, liveVisitor{running: note(true), before: note(false)})
	}
	return r
}

// blocksThatLeadTo finds the blocks from whose start a matching instruction can be reached.
func blocksThatLeadTo(f *ssa.Func, matches func(*ssa.Instr) bool) map[*ssa.Block]bool {
	preds := f.Predecessors()
	leads := map[*ssa.Block]bool{}
	var mark func(b *ssa.Block)
	mark = func(b *ssa.Block) {
		if leads[b] {
			return
		}
		leads[b] = true
		for _, pred := range preds[b.ID] {
			mark(pred)
		}
	}
	for _, b := range f.Blocks {
		if slices.ContainsFunc(b.Instrs, matches) {
			mark(b)
		}
	}
	return leads
}

func (r *releaser) run() {
	for _, param := range r.f.Params {
		r.store(&r.dirty[r.f.Blocks[0].ID], param)
	}
	for changed := true; changed; {
		changed = false
		for _, b := range r.f.Blocks {
			dirty := r.flow(b)
			for _, next := range b.End.Edges {
				hasGrown := r.dirty[next.ID].include(dirty)
				changed = changed || hasGrown
			}
		}
	}
}

func (r *releaser) store(dirty *wordSet, v *ssa.Value) {
	if v.Root > 0 {
		dirty.put(v.Root, mayBeLarge(v))
	}
}

// flow places a block's releases, and gives the words that are dirty at its end.
func (r *releaser) flow(b *ssa.Block) *wordSet {
	dirty := &wordSet{}
	dirty.include(&r.dirty[b.ID])
	for _, param := range b.Params {
		r.store(dirty, param)
	}
	for _, in := range b.Instrs {
		if in.Op == guards.ReuseString {
			dirty.put(in.Result().Root, false) // it looks at its own word
		}
		if inUse := r.inUse[in]; inUse != nil {
			in.Releases = r.release(dirty, inUse, r.scratch)
		}
		for _, result := range in.Results {
			r.store(dirty, result)
		}
	}
	if inUse := r.inUseAtLoop[b]; inUse != nil {
		b.End.Releases = r.release(dirty, inUse, r.scratch)
	}
	if b.End.Kind == ssa.Return && r.leavesClean {
		b.End.Releases = r.release(dirty, &wordSet{}, &wordSet{})
	}
	return dirty
}

// release cleans the dirty words that are not in use.
func (r *releaser) release(dirty, inUse, keptIfSmall *wordSet) (releases []ssa.Release) {
	for word := range dirty.BitLen() {
		if dirty.has(word) && !inUse.has(word) {
			dirty.put(word, false)
			releases = append(releases, ssa.Release{Word: word, OnlyIfLarge: keptIfSmall.has(word)})
		}
	}
	return releases
}
