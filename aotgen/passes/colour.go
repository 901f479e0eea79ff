package passes

// Words of the window are shared out as registers are, by colouring: values that are live at once get different ones.
// First a jump's argument is coalesced with its parameter where it can be. The jump then stores nothing.

import (
	"maps"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
)

// neighbours is an undirected graph of values.
type neighbours map[*ssa.Value][]*ssa.Value

func (n neighbours) join(a, b *ssa.Value) {
	n[a] = append(n[a], b)
	n[b] = append(n[b], a)
}

// interference joins the values that cannot share a word.
func interference(f *ssa.Func, l *liveness, rooted valueSet) neighbours {
	clashes := neighbours{}
	defined := func(v *ssa.Value, live valueSet) {
		if !rooted[v] {
			return
		}
		for other := range live {
			if rooted[other] && other != v {
				clashes.join(v, other)
			}
		}
	}
	for _, param := range f.Params {
		defined(param, l.atStart[f.Blocks[0].ID])
	}
	for _, b := range f.Blocks {
		l.walk(b, liveVisitor{defined: defined})
	}
	return clashes
}

// eachCopy visits each argument of a jump, with the parameter that it is for.
func eachCopy(f *ssa.Func, visit func(arg, param *ssa.Value)) {
	// The last blocks come first, so a loop's back edge has its turn before the ways into it.
	for _, b := range slices.Backward(f.Blocks) {
		if b.End.Kind == ssa.Jump {
			for i, param := range b.End.Edges[0].Params {
				visit(b.End.Args[i], param)
			}
		}
	}
}

func copiesAmong(f *ssa.Func, values valueSet) (copies [][2]*ssa.Value) {
	eachCopy(f, func(arg, param *ssa.Value) {
		if values[arg] && values[param] {
			copies = append(copies, [2]*ssa.Value{arg, param})
		}
	})
	return copies
}

// web is values that share a word.
type web struct{ members []*ssa.Value }

// coalesce gives each value its web.
func coalesce(values valueSet, clashes neighbours, copies [][2]*ssa.Value) map[*ssa.Value]*web {
	webs := map[*ssa.Value]*web{}
	for v := range values {
		webs[v] = &web{members: []*ssa.Value{v}}
	}
	for _, pair := range copies {
		smaller, larger := webs[pair[0]], webs[pair[1]]
		if len(smaller.members) > len(larger.members) {
			smaller, larger = larger, smaller
		}
		clashesWithLarger := func(v *ssa.Value) bool {
			return slices.ContainsFunc(clashes[v], func(other *ssa.Value) bool { return webs[other] == larger })
		}
		if smaller == larger || slices.ContainsFunc(smaller.members, clashesWithLarger) {
			continue
		}
		larger.members = append(larger.members, smaller.members...)
		for _, v := range smaller.members {
			webs[v] = larger
		}
	}
	return webs
}

// colour gives each web the lowest word that is free.
func colour(values valueSet, clashes neighbours, copies [][2]*ssa.Value) (words int) {
	webs := coalesce(values, clashes, copies)
	for _, v := range slices.SortedFunc(maps.Keys(values), func(a, b *ssa.Value) int { return a.ID - b.ID }) {
		if v.Root > 0 {
			continue
		}
		isTaken := map[int]bool{}
		for _, member := range webs[v].members {
			for _, other := range clashes[member] {
				isTaken[other.Root] = true
			}
		}
		word := 1
		for isTaken[word] {
			word++
		}
		for _, member := range webs[v].members {
			member.Root = word
		}
		words = max(words, word)
	}
	return words
}
