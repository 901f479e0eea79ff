package build

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// ArrayOf gives an Array of the values, which is only made if it is large.
func (b *Builder) ArrayOf(parts []*abstract.Value) *abstract.Value {
	if len(parts) > abstract.MostParts {
		return abstract.Known(b.newArray(parts), types.Array)
	}
	return abstract.NewArray(parts)
}

// HashOf gives a Hash of keys and values in turn, which is not made if it has a few different constant Symbols.
func (b *Builder) HashOf(pairs []*abstract.Value) *abstract.Value {
	var names []string
	var parts []*abstract.Value
	for pair := range slices.Chunk(pairs, 2) {
		name, isSymbol := b.Current(pair[0]).ConstantSymbol()
		if !isSymbol || slices.Contains(names, name) || len(names) == abstract.MostParts {
			return abstract.Known(b.newHash(pairs), types.Hash)
		}
		names, parts = append(names, name), append(parts, pair[1])
	}
	return abstract.NewHash(names, parts)
}

// RangeOf gives a Range whose ends the VM compares without calling Ruby.
func (b *Builder) RangeOf(first, last *abstract.Value, excludesEnd bool) *abstract.Value {
	kinds := types.Integer
	expected := (first.Expected().Kinds | last.Expected().Kinds) &^ types.Nil
	if expected == types.String {
		kinds = types.String
	} else if expected.Within(abstract.Numeric) {
		kinds |= expected
	}
	proveEnd := func(end *abstract.Value) *abstract.Value {
		if b.Current(end).Kinds != types.Nil {
			end = b.ProveKind(end, kinds)
		}
		if end.Kinds == types.Integer {
			b.Emit(guards.RequireSmall, end.SSA)
		}
		return end
	}
	first = proveEnd(first)
	return abstract.NewRange(first, proveEnd(last), excludesEnd)
}

// SizeOf gives the number of an Array's elements.
func (b *Builder) SizeOf(list *abstract.Value) *ssa.Value {
	list = b.Current(list)
	if !list.Exists() {
		return Integer(int64(len(list.Parts)))
	}
	return b.Emit(guards.ArraySize, list.SSA)
}

// Element indexes an Array.
func (b *Builder) Element(list, index *abstract.Value) *abstract.Value {
	list = b.Current(list)
	i, isConstant := b.Current(index).ConstantInt()
	if !isConstant || list.Shape != abstract.Array {
		return abstract.Known(b.Emit(guards.ArrayAt, b.Box(list), b.Current(index).SSA), types.Any)
	}
	if i < 0 {
		i += int64(len(list.Parts))
	}
	if i < 0 || i >= int64(len(list.Parts)) {
		return abstract.Nil()
	}
	return b.Current(list.Parts[i])
}

// FirstElements gives so many elements of an Array, with nil for those that it lacks.
func (b *Builder) FirstElements(list *abstract.Value, count int) []*abstract.Value {
	parts := make([]*abstract.Value, count)
	for i := range parts {
		parts[i] = b.Element(list, abstract.Int(int64(i)))
	}
	return parts
}

// ElementsOrSelf is FirstElements for a value that may be no Array. Any other stands for an Array that holds only it.
func (b *Builder) ElementsOrSelf(v *abstract.Value, count int) []*abstract.Value {
	parts := make([]*abstract.Value, count)
	for i := range parts {
		parts[i] = abstract.Unknown(b.Emit(guards.SpreadElement, v.SSA, Integer(int64(i))), types.Claim{})
	}
	return parts
}

// AllElements gives the elements of an Array that must have that many.
func (b *Builder) AllElements(list *abstract.Value, count int) []*abstract.Value {
	hasCount := b.Emit(guards.IntEq, b.Emit(guards.ArraySize, list.SSA), Integer(int64(count)))
	b.Require(hasCount, report.OutOfDomain, "the number of arguments")
	return b.FirstElements(list, count)
}

// PushAll appends values to an Array.
func (b *Builder) PushAll(list *abstract.Value, values []*abstract.Value) {
	list = b.ProveKind(list, types.Array)
	if list.Shape == abstract.Array && b.SetParts(list, nil, slices.Concat(list.Parts, values)) {
		return
	}
	if len(values) == 1 {
		b.Emit(guards.ArrayPush, b.Box(list), b.Box(values[0]))
		return
	}
	b.Emit(guards.ArrayConcat, b.Box(list), b.newArray(values))
}

// Concatenate appends the elements of one Array to another.
func (b *Builder) Concatenate(list, more *abstract.Value) {
	list, more = b.ProveKind(list, types.Array), b.ProveKind(more, types.Array)
	areUnmade := list.Shape == abstract.Array && more.Shape == abstract.Array
	if areUnmade && b.SetParts(list, nil, slices.Concat(list.Parts, more.Parts)) {
		return
	}
	b.Emit(guards.ArrayConcat, b.Box(list), b.Box(more))
}
