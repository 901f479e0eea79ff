package policy

// How much one call of a method can have to do. The runtime can see the sizes of self, of the arguments and of their
// variables, so a method whose loops only walk those may wait while they are small.

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// largestSmallSize is the largest number in the code that is not taken for the size of much work.
const largestSmallSize = 1000

// deepestWalk is the deepest nest of loops whose rounds the runtime can reckon.
const deepestWalk = 2

// extent says what bounds the work of a function and of those that it calls.
type extent struct {
	walks        bool // it has a loop that is taken to go over the data at hand
	depth        int  // of such loops that run the gem's own code, one inside another
	loopsFreely  bool // it has any other loop, or recursion that nothing counts
	hasOtherData bool // it may come by a large collection that is not at hand
	hasSource    bool // it names a class such as File, which may give it data to loop over with its own code
}

func (e extent) isOpen() bool {
	return e.loopsFreely || e.depth > deepestWalk || (e.walks && e.hasOtherData) || (e.depth > 0 && e.hasSource)
}

func (e *extent) add(other extent) {
	e.walks = e.walks || other.walks
	e.depth = max(e.depth, other.depth)
	e.loopsFreely = e.loopsFreely || other.loopsFreely
	e.hasOtherData = e.hasOtherData || other.hasOtherData
	e.hasSource = e.hasSource || other.hasSource
}

func isOwn(m *program.Method) bool { return m != nil && m.Library != nil && !m.Library.Bundled }

func (w *Waits) extentOf(f *ssa.Func) extent {
	if e, isKnown := w.extents[f]; isKnown {
		return e
	}
	if w.extents == nil {
		w.extents = map[*ssa.Func]extent{}
	}
	// To meet it again on the way is recursion. If the method has an entry, the runtime counts each of those calls.
	// The core's own recursion, as in `inspect`, follows its data.
	w.extents[f] = extent{walks: !isOwn(f.Method), loopsFreely: isOwn(f.Method) && !w.HasEntry(f.Method)}
	e := w.dataOf(f)
	for _, callee := range f.Callees() {
		e.add(w.extentOf(callee))
	}
	if !e.loopsFreely {
		e.add(w.extentOfLoops(f))
	}
	w.extents[f] = e
	return e
}

func (w *Waits) extentOfLoops(f *ssa.Func) (e extent) {
	depths := map[*ssa.Block]int{} // by header; an inner loop's comes later, and so is known first
	for _, header := range slices.Backward(f.Blocks) {
		if !header.IsLoopHeader() {
			continue
		}
		if header.Instrs[0].Exit == nil {
			return extent{loopsFreely: true} // nothing says whose loop it is
		}
		frames := header.Instrs[0].Exit.Frames
		iterator := w.Program.MethodOf(frames[len(frames)-1].Body)
		hasOwnBlock := slices.ContainsFunc(frames, w.hasOwnBlock)
		// An iterator with an argument, such as cycle or combination, may go round far more often than there are elements.
		if !followsData(iterator) || (hasOwnBlock && iterator.Body.Params().Positional() > 0) {
			return extent{loopsFreely: true}
		}
		e.walks = true
		if hasOwnBlock {
			depths[header] = 1 + w.depthWithin(roundOf(f, header), depths)
			e.depth = max(e.depth, depths[header])
		}
	}
	return e
}

func (w *Waits) depthWithin(round map[*ssa.Block]bool, depths map[*ssa.Block]int) (depth int) {
	for b := range round {
		depth = max(depth, depths[b])
		for _, in := range b.Instrs {
			if in.Callee != nil {
				depth = max(depth, w.extentOf(in.Callee).depth)
			}
		}
	}
	return depth
}

// roundOf gives the blocks that may run in one round of a loop, those that the VM comes back to included.
// A round does not pass the head of a loop that comes earlier, which is one around it.
func roundOf(f *ssa.Func, header *ssa.Block) map[*ssa.Block]bool {
	outer := f.Blocks[:slices.Index(f.Blocks, header)]
	predecessors := map[*ssa.Block][]*ssa.Block{}
	successors := func(b *ssa.Block) []*ssa.Block {
		next := b.End.Edges
		if b.End.Then != nil {
			next = []*ssa.Block{b.End.Then}
		}
		if b.IsLoopHeader() && slices.Contains(outer, b) {
			return nil
		}
		for _, successor := range next {
			predecessors[successor] = append(predecessors[successor], b)
		}
		return next
	}
	reachable(header, successors)
	return reachable(header, func(b *ssa.Block) []*ssa.Block { return predecessors[b] })
}

func (w *Waits) hasOwnBlock(frame ssa.Frame) bool {
	isOwnBlock := func(o *ssa.Object) bool { return o != nil && o.Body != nil && isOwn(w.Program.MethodOf(o.Body)) }
	return isOwnBlock(frame.Block.Object) || slices.ContainsFunc(frame.Registers, func(r ssa.Register) bool { return isOwnBlock(r.Operand.Object) })
}

// followsData reports whether a loop is in a method of the core that goes by what its receiver holds, and not by a count.
func followsData(m *program.Method) bool {
	return m != nil && !isOwn(m) && slices.Contains([]string{"Array", "Hash", "String"}, m.Owner.Name) && m.Owner.Attached == nil
}

// dataOf says what a function may come by beside self and its arguments.
func (w *Waits) dataOf(f *ssa.Func) (e extent) {
	bodies := []*rite.Irep{f.Method.Body}
	for _, dep := range f.Deps {
		isInCore := dep.Body != nil && !isOwn(w.Program.MethodOf(dep.Body))
		switch {
		case isInCore:
		case dep.Kind == ssa.FindsBytecode:
			bodies = append(bodies, dep.Body)
		case dep.Kind != ssa.HasConstant:
		case dep.IsClass != nil:
			e.hasSource = e.hasSource || w.isSource(dep.IsClass)
		case !dep.IsInteger || dep.Int > largestSmallSize:
			e.hasOtherData = true // a table or a size
		}
	}
	e.hasOtherData = e.hasOtherData || slices.ContainsFunc(bodies, namesData)
	return e
}

func (w *Waits) isSource(c *program.Class) bool {
	isOfGem := c.Library != nil && !c.Library.Bundled
	exception := w.Program.Class("Exception")
	return !isOfGem && types.KindOf(c.Name) == types.Object && (exception == nil || !c.IsA(exception))
}

func namesData(body *rite.Irep) (names bool) {
	body.Walk(func(r *rite.Irep) {
		names = names || slices.ContainsFunc(r.Insns, func(in rite.Insn) bool {
			return in.Op == rite.GetGV || in.Op == rite.GetCV || (in.Op == rite.LoadInt && in.Int > largestSmallSize)
		})
	})
	return names
}

// reachable gives what lies at least one step from the first.
func reachable[T comparable](first T, next func(T) []T) map[T]bool {
	isReached := map[T]bool{}
	for queue := []T{first}; len(queue) > 0; queue = queue[1:] {
		for _, item := range next(queue[0]) {
			if !isReached[item] {
				isReached[item] = true
				queue = append(queue, item)
			}
		}
	}
	return isReached
}
