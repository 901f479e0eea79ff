package passes

// Two passes do once for an object what the lifter does for each of its instance variables: "frozen" asks whether it
// may be written, and "variables" finds its table or its shape. Either answer holds until something reshapes an object,
// which means to add a variable to it or to freeze it. That is rare, so unlike what "common" shares, an answer
// outlives stores, calls and the places where paths meet.

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

// question is something that is asked of an object, in one era: a stretch in which nothing is reshaped.
type question struct {
	object *ssa.Value
	layout int64
	era    int
}

func shareFrozenTests(f *ssa.Func) {
	walkEras(f, func(in *ssa.Instr, era int, answers *answers) []*ssa.Instr {
		if in.Op != guards.RequireUnfrozen {
			return []*ssa.Instr{in}
		}
		asked := question{object: in.Args[0], era: era}
		if answers.known[asked] != nil {
			return nil
		}
		answers.add(asked, in)
		return []*ssa.Instr{in}
	})
}

func shareVariables(f *ssa.Func) {
	walkEras(f, func(in *ssa.Instr, era int, answers *answers) (rewritten []*ssa.Instr) {
		if in.Op != guards.FindIvar {
			return []*ssa.Instr{in}
		}
		object, layout := in.Args[0], in.Args[1]
		asked := question{object: object, layout: layout.Const.Int, era: era}
		if answers.known[asked] == nil {
			variables := f.NewValue(guards.Variables)
			variables.Def = &ssa.Instr{Op: guards.VariablesOf, Args: []*ssa.Value{object, layout}, Results: []*ssa.Value{variables}, Site: in.Site}
			answers.add(asked, variables.Def)
			rewritten = append(rewritten, variables.Def)
		}
		in.Op, in.Args = guards.FindAmong, append(slices.Clip(in.Args), answers.known[asked].Result())
		return append(rewritten, in)
	})
}

// answers holds the instructions that dominate the one which is being visited.
type answers struct {
	known map[question]*ssa.Instr
	order []question
}

func (a *answers) add(asked question, in *ssa.Instr) {
	a.known[asked] = in
	a.order = append(a.order, asked)
}

func (a *answers) keepOnly(count int) {
	for _, asked := range a.order[count:] {
		delete(a.known, asked)
	}
	a.order = a.order[:count]
}

// walkEras replaces each instruction by what rewrite gives for it, going down the dominator tree.
func walkEras(f *ssa.Func, rewrite func(in *ssa.Instr, era int, answers *answers) []*ssa.Instr) {
	children, preds := f.Dominators().Children(), f.Predecessors()
	reshapes := make([]bool, f.BlockLimit())
	for _, b := range f.Blocks {
		reshapes[b.ID] = slices.ContainsFunc(b.Instrs, reshapesObjects)
	}
	given := &answers{known: map[question]*ssa.Instr{}}
	lastEra := 0

	var visit func(b *ssa.Block, era int)
	visit = func(b *ssa.Block, era int) {
		defer given.keepOnly(len(given.order))
		var kept []*ssa.Instr
		for _, in := range b.Instrs {
			kept = append(kept, rewrite(in, era, given)...)
			if reshapesObjects(in) {
				lastEra++
				era = lastEra
			}
		}
		b.Instrs = kept
		for _, child := range children[b.ID] {
			if anyBetween(b, child, preds, reshapes) {
				lastEra++
				visit(child, lastEra)
			} else {
				visit(child, era)
			}
		}
	}
	visit(f.Blocks[0], lastEra)
}

func reshapesObjects(in *ssa.Instr) bool {
	return in.CalleeReshapes || in.Has(guards.Reshapes|guards.CallsOut)
}

// anyBetween reports whether a marked block can run after a dominator has ended and before the block starts.
func anyBetween(dominator, block *ssa.Block, preds [][]*ssa.Block, isMarked []bool) bool {
	isSeen := map[*ssa.Block]bool{dominator: true}
	for pending := slices.Clone(preds[block.ID]); len(pending) > 0; {
		b := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if isSeen[b] {
			continue
		}
		if isMarked[b.ID] {
			return true
		}
		isSeen[b] = true
		pending = append(pending, preds[b.ID]...)
	}
	return false
}
