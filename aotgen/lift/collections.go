package lift

import (
	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// collection lifts the instructions that make and take apart Arrays, Hashes and Ranges. Any other is the VM's.
func (l *lifter) collection(in *rite.Insn) {
	switch in.Op {
	case rite.Array:
		l.finish(in.A, l.ArrayOf(l.getAll(in.A, in.B)))
	case rite.Array2:
		l.finish(in.A, l.ArrayOf(l.getAll(in.B, in.C)))
	case rite.AryCat:
		l.unlessAsked(in.A, l.get(in.A), l.get(in.A+1), func() { l.concatenate(in.A) })
	case rite.AryPush:
		delete(l.splats, l.get(in.A).SSA) // its length is no longer the splat's
		l.PushAll(l.get(in.A), l.getAll(in.A+1, in.B))
		l.next()
	case rite.AryDup:
		l.finish(in.A, l.splat(l.get(in.A)))
	case rite.ArySplat:
		l.unlessAsked(in.A, abstract.Nil(), l.get(in.A), func() { l.finish(in.A, l.splat(l.get(in.A))) })
	case rite.ARef:
		l.destructure(l.get(in.B), func(list *value) { l.finishClaimed(in.A, l.Element(list, abstract.Int(int64(in.C)))) })
	case rite.APost:
		l.destructure(l.get(in.A), func(list *value) { l.restOf(list, in.A, in.B, in.C) })
	case rite.Hash:
		l.finish(in.A, l.hashLiteral(l.getAll(in.A, 2*in.B)))
	case rite.HashAdd:
		l.mergeKeywords(l.get(in.A), l.hashLiteral(l.getAll(in.A+1, 2*in.B)))
	case rite.HashCat:
		l.mergeKeywords(l.get(in.A), l.get(in.A+1))
	case rite.RangeInc, rite.RangeExc:
		l.finish(in.A, l.RangeOf(l.get(in.A), l.get(in.A+1), in.Op == rite.RangeExc))
	default:
		l.EndPathInVM(report.Instruction, in.Op.String())
	}
}

func (l *lifter) mergeKeywords(into, from *value) {
	areUnmade := into.Shape == abstract.Hash && from.Shape == abstract.Hash
	if !areUnmade || len(into.Parts)+len(from.Parts) > abstract.MostParts {
		into, from = l.ProveKind(into, types.Hash), l.ProveKind(from, types.Hash)
		l.Emit(guards.HashMerge, l.Box(into), l.Box(from))
		l.next()
		return
	}
	for i, name := range from.Names {
		l.SetPart(into, name, from.Parts[i])
	}
	l.next()
}

// unlessAsked follows a splat of an Array. For what is expected to be none, C asks for its to_a, and appends that to
// `first` unless that is nil.
func (l *lifter) unlessAsked(register int, first, splatted *value, follow func()) {
	c := &call{receiver: first, args: []*value{splatted}, dest: register, isExplicit: true}
	if l.MayBe(splatted, types.Array) || !first.Kinds.Within(types.Array|types.Nil) || !l.mayInvoke(c) {
		follow()
		return
	}
	list := l.invokeOpcode(c, guards.FindSplat, "to_a, for a splat")
	l.finish(register, l.Claimed(list, types.Claim{Kinds: types.Array}))
}

// requireSplattable leaves what cannot be an Array to the VM, which asks it for its to_a.
func (l *lifter) requireSplattable(v *value) {
	if v.Kinds&types.Array == 0 {
		l.EndPathInVM(report.CallsVM, "a splat of what is not an Array")
	}
}

// splatCopy says which splat has made an Array, and how many elements it has put before the splat's own.
type splatCopy struct {
	at      place
	leading int
}

// splat copies an Array.
func (l *lifter) splat(list *value) *value {
	l.requireSplattable(list)
	list = l.ProveKind(list, types.Array)
	if list.Shape == abstract.Array {
		return abstract.NewArray(list.Parts)
	}
	here := l.frame().place()
	if l.hasDecided(spreadSplat.at(here)) {
		return abstract.NewArray(l.spread(list, l.unit.decisions.spreads[here]))
	}
	copied := abstract.Known(l.Emit(guards.CopyArray, list.SSA), types.Array)
	l.splats[copied.SSA] = splatCopy{at: here}
	return copied
}

// spread gives the elements of an Array that must have so many. If a splat has copied it, the next walk reads them there.
func (l *lifter) spread(list *value, count int) []*value {
	if splat, isCopy := l.splats[l.Current(list).SSA]; isCopy && count >= splat.leading {
		l.unit.decisions.spreads[splat.at] = count - splat.leading
		l.decide(spreadSplat.at(splat.at), "a splat has a known length")
	}
	return l.AllElements(list, count)
}

// copyOfSplat gives a rest parameter its own Array of the arguments.
func (l *lifter) copyOfSplat(packed *value) *value {
	packed = l.Current(packed)
	if _, isCopy := l.splats[packed.SSA]; isCopy {
		return packed
	}
	return abstract.Known(l.Emit(guards.Subarray, l.Box(packed), ssa.Token(0), ssa.Token(0)), types.Array)
}

func (l *lifter) concatenate(register int) {
	first, more := l.get(register), l.get(register+1)
	isEmpty := first.Kinds == types.Nil || (first.Shape == abstract.Array && len(first.Parts) == 0)
	if isEmpty {
		l.finish(register, l.splat(more))
		return
	}
	l.requireSplattable(more)
	here := l.frame().place()
	if l.hasDecided(spreadSplat.at(here)) {
		more = l.splat(more)
	}
	l.Concatenate(first, more)
	made := l.Current(first)
	delete(l.splats, made.SSA)
	if first.Shape == abstract.Array && made.Exists() && !l.hasDecided(spreadSplat.at(here)) {
		l.splats[made.SSA] = splatCopy{at: here, leading: len(first.Parts)}
	}
	l.next()
}

// destructure follows v as an Array: itself, or one that holds only v.
func (l *lifter) destructure(v *value, follow func(*value)) {
	expected := v.Expected().Kinds
	if v.Kinds&types.Array != 0 && (expected == types.Any || expected == types.Array) {
		follow(l.ProveKind(v, types.Array))
		return
	}
	l.Fork(l.IsKind(v, types.Array), 0.7, func() {
		follow(l.LearnKind(v, types.Array))
	}, func() {
		l.RuleOutSubclass(l.LearnKind(v, types.Any&^types.Array), types.Array)
		follow(abstract.NewArray([]*value{v}))
	})
}

// restOf lifts APOST: the elements between so many before and after, and then each of those after.
func (l *lifter) restOf(list *value, register, before, after int) {
	var rest *value
	if list.Shape == abstract.Array && len(list.Parts) >= before+after {
		rest = abstract.NewArray(list.Parts[before : len(list.Parts)-after])
	} else {
		rest = abstract.Known(l.Emit(guards.Subarray, l.Box(list), ssa.Token(before), ssa.Token(after)), types.Array)
	}
	for i := range after {
		l.set(register+1+i, l.Element(list, abstract.Int(int64(i-after))))
	}
	l.finish(register, rest)
}
