package passes

import (
	"maps"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

func definedBy(v *ssa.Value, ops ...*guards.Op) bool {
	return v.Def != nil && slices.Contains(ops, v.Def.Op)
}

// owner gives the boxed value that v is, or points into. It is nil for a constant and for an argument, which the caller keeps.
func owner(f *ssa.Func, v *ssa.Value) *ssa.Value {
	if v.Def != nil && v.Def.Op != nil && v.Def.Op.Has(guards.Borrows) {
		return owner(f, v.Def.Args[0])
	}
	if v.Rep != guards.Boxed || v.Const != nil || slices.Contains(f.Params, v) || definedBy(v, guards.Argument, guards.FrameRegister) ||
		definedBy(v, guards.UnboxObject) && owner(f, v.Def.Args[0]) == nil {
		return nil
	}
	return v
}

// assignRoots gives a word of the window to each object that is live while something allocates,
// and says how many words that took. The value is stored there when it is defined.
func assignRoots(f *ssa.Func, compact bool) (words int) {
	if !f.Allocates && !compact {
		return 0
	}
	var housed valueSet
	if compact {
		housed = house(f)
	}
	rooted, live := liveAcross(f, func(v *ssa.Value) *ssa.Value {
		if v = owner(f, v); v == nil || v.IsAlias || !housed[v] && v.Def != nil && v.Def.Op != nil && v.Def.Op.Has(guards.Immediate) {
			return nil
		}
		return v
	}, allocates)
	maps.Copy(rooted, housed)

	clashes, kin := map[*ssa.Value][]*ssa.Value{}, map[*ssa.Value][]*ssa.Value{}
	for _, b := range f.Blocks {
		live.backward(b, func(v *ssa.Value, live valueSet) {
			if !rooted[v] {
				return
			}
			for other := range live {
				if rooted[other] && other != v {
					clashes[v], clashes[other] = append(clashes[v], other), append(clashes[other], v)
				}
			}
		}, func(*ssa.Instr, valueSet) {})
		if b.End.Kind == ssa.Jump {
			for i, param := range b.End.Edges[0].Params {
				if arg := b.End.Args[i]; housed[arg] && housed[param] {
					kin[arg], kin[param] = append(kin[arg], param), append(kin[param], arg)
				}
			}
		}
	}
	for _, v := range slices.SortedFunc(maps.Keys(rooted), func(a, b *ssa.Value) int { return a.ID - b.ID }) {
		isFree := func(root int) bool {
			return root > 0 && !slices.ContainsFunc(clashes[v], func(other *ssa.Value) bool { return other.Root == root })
		}
		// A jump copies nothing where its argument and the parameter share a word.
		if i := slices.IndexFunc(kin[v], func(other *ssa.Value) bool { return isFree(other.Root) }); i >= 0 {
			v.Root = kin[v][i].Root
		}
		for !isFree(v.Root) {
			v.Root++
		}
		words = max(words, v.Root)
	}
	// A String that is reused stays alive between its uses.
	instrsOf(f, func(in *ssa.Instr) {
		if in.Op == guards.ReuseString {
			words++
			in.Result().Root = words
		}
	})
	return words
}

// house finds the boxed values that live in the window alone, and marks the aliases, which need not live anywhere.
// An mrb_value may take four words, which C compilers copy through the stack each time that it is named.
func house(f *ssa.Func) (housed valueSet) {
	isInMemory := func(v *ssa.Value) bool { return definedBy(v, guards.Load, nil) && !v.IsObject }
	outlasting, _ := liveAcross(f, func(v *ssa.Value) *ssa.Value {
		if v = owner(f, v); v != nil && isInMemory(v) {
			return v
		}
		return nil
	}, func(in *ssa.Instr) bool { return in.Callee != nil || in.Op.Has(guards.Allocates|guards.Writes) })

	housed = valueSet{}
	place := func(v *ssa.Value) {
		switch {
		case v.IsObject:
		case definedBy(v, guards.Argument, guards.FrameRegister, guards.BoxFixnum, guards.BoxBool, guards.TextOfString):
			v.IsAlias = true
		case v.Rep != guards.Boxed:
		case isInMemory(v) && !outlasting[v]:
			v.IsAlias = true
		default:
			housed[v] = true
		}
	}
	for _, b := range f.Blocks {
		definitions(b, place)
	}
	return housed
}
