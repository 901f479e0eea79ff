package passes

import (
	"maps"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

type valueSet map[*ssa.Value]bool

type rooter struct {
	f    *ssa.Func
	live []valueSet // at the start of each block, without its parameters
}

// holder gives the value that the GC must see for v to stay good, or nil.
// The caller keeps a function's arguments alive, and the VM's frames keep theirs.
func (r *rooter) holder(v *ssa.Value) *ssa.Value {
	if v.Def != nil && v.Def.Op != nil {
		if v.Def.Op.Has(guards.Borrows) {
			return r.holder(v.Def.Args[0])
		}
		if op := v.Def.Op; op.Has(guards.Immediate) || op == guards.UnboxObject && r.holder(v.Def.Args[0]) == nil || op == guards.Argument || op == guards.FrameRegister {
			return nil
		}
	}
	if v.Rep != guards.Boxed || v.Const != nil || slices.Contains(r.f.Params, v) {
		return nil
	}
	return v
}

// backward walks a block from its end. At each definition and each allocation it gives what is live then.
func (r *rooter) backward(b *ssa.Block, defined func(*ssa.Value, valueSet), allocating func(valueSet)) valueSet {
	live := valueSet{}
	use := func(v **ssa.Value) {
		if held := r.holder(*v); held != nil {
			live[held] = true
		}
	}
	define := func(values []*ssa.Value) {
		for _, v := range values {
			defined(v, live)
		}
		for _, v := range values {
			delete(live, v)
		}
	}
	for _, next := range b.End.Edges {
		maps.Copy(live, r.live[next.ID])
	}
	b.End.Operands(use)
	for _, in := range slices.Backward(b.Instrs) {
		define(in.Results)
		// An exit that is taken before the operation need not survive it.
		for i := range in.Args {
			use(&in.Args[i])
		}
		if in.Unwind.Operands(use); in.Protected {
			in.Exit.Operands(use)
		}
		if allocates(in) {
			allocating(live)
		}
		in.Exit.Operands(use)
	}
	define(b.Params)
	return live
}

// assignRoots gives a slot of the window to each object that is live while something allocates,
// and says how many slots that took. The value is stored there when it is defined.
func assignRoots(f *ssa.Func) (slots int) {
	if !f.Allocates {
		return 0
	}
	r := rooter{f, make([]valueSet, f.BlockLimit())}
	rooted := valueSet{}
	for changed := true; changed; {
		changed = false
		for _, b := range slices.Backward(f.Blocks) {
			live := r.backward(b, func(*ssa.Value, valueSet) {}, func(live valueSet) { maps.Copy(rooted, live) })
			changed = changed || len(live) != len(r.live[b.ID])
			r.live[b.ID] = live
		}
	}
	clashes := map[*ssa.Value][]*ssa.Value{}
	for _, b := range f.Blocks {
		r.backward(b, func(v *ssa.Value, live valueSet) {
			for other := range live {
				if rooted[v] && rooted[other] && other != v {
					clashes[v], clashes[other] = append(clashes[v], other), append(clashes[other], v)
				}
			}
		}, func(valueSet) {})
	}
	for _, v := range slices.SortedFunc(maps.Keys(rooted), func(a, b *ssa.Value) int { return a.ID - b.ID }) {
		root := 1
		for slices.ContainsFunc(clashes[v], func(other *ssa.Value) bool { return other.Root == root }) {
			root++
		}
		v.Root, slots = root, max(slots, root)
	}
	// A String that is reused stays alive between its uses.
	instrsOf(f, func(in *ssa.Instr) {
		if in.Op == guards.ReuseString {
			slots++
			in.Result().Root = slots
		}
	})
	return slots
}
