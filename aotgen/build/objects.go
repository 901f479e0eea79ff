package build

import (
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// Escape makes v an ordinary value that anything may refer to.
func (b *Builder) Escape(v *abstract.Value) *abstract.Value {
	v = b.Make(v)
	if v.Shape == abstract.Owned {
		return b.Path.Become(v, abstract.Known(v.SSA, types.String))
	}
	return v
}

// Make makes the object if it has not been made: it materialises it. A String stays owned.
func (b *Builder) Make(v *abstract.Value) *abstract.Value {
	v = b.Current(v)
	if v.Exists() {
		return v
	}
	var object *abstract.Value
	switch v.Shape {
	case abstract.Literal, abstract.Char, abstract.View:
		object = b.makeString(v)
	case abstract.Array:
		object = abstract.Known(b.newArray(v.Parts), types.Array)
	case abstract.Hash:
		object = abstract.Known(b.newHash(v.Pairs()), types.Hash)
	case abstract.Range:
		ends := b.BoxAll(v.Parts)
		object = abstract.Known(b.Emit(guards.NewRange, ends[0], ends[1], FlagToken(v.ExcludesEnd)), types.Range)
	case abstract.Instance:
		object = b.makeInstance(v)
	case abstract.Closure, abstract.SymbolProc:
		object = b.walker.MakeProc(v)
	}
	object.SSA.IsObject = object.IsOnHeap()
	return b.Path.Become(v, object)
}

func (b *Builder) makeString(v *abstract.Value) *abstract.Value {
	var text *ssa.Value
	switch v.Shape {
	case abstract.Literal:
		text = b.Emit(guards.NewString, b.Text(v), FlagToken(abstract.IsASCII(v.Text)))
	case abstract.Char:
		text = b.Emit(guards.NewChar, v.SSA)
	default:
		text = b.Emit(guards.NewSlice, append(b.ViewArguments(v), ssa.Token(int(v.Fold)))...)
	}
	if v.Kinds != types.String {
		return abstract.Known(text, v.Kinds)
	}
	return abstract.NewOwned(text)
}

func (b *Builder) newArray(parts []*abstract.Value) *ssa.Value {
	if len(parts) == 0 {
		return b.Emit(guards.NewEmpty)
	}
	return b.Emit(guards.NewArray, append([]*ssa.Value{ssa.Token(len(parts))}, b.BoxAll(parts)...)...)
}

func (b *Builder) newHash(pairs []*abstract.Value) *ssa.Value {
	boxed := b.BoxAll(pairs)
	hash := b.Emit(guards.NewHash, ssa.Token(len(pairs)/2))
	for pair := range slices.Chunk(boxed, 2) {
		fill := guards.FillHash
		if pair[0].Is(ssa.Symbol) {
			fill = guards.FillHashBySymbol
		}
		b.Emit(fill, hash, pair[0], pair[1])
	}
	return hash
}

func (b *Builder) makeInstance(v *abstract.Value) *abstract.Value {
	object := &abstract.Value{Proof: v.Proof}
	if len(v.Parts) == 0 {
		object.SSA = b.Emit(guards.NewPlain, b.ClassToken(v.Class))
		return object
	}
	variables := b.BoxAll(v.Pairs())
	layout := ssa.Constant(guards.Token, ssa.Const{Kind: ssa.Place, Text: strings.Join(v.Names, " "), Int: int64(len(v.Names))})
	header := []*ssa.Value{b.ClassToken(v.Class), ssa.Token(len(v.Parts)), layout}
	object.SSA = b.Emit(guards.NewObject, append(header, variables...)...)
	for i, name := range v.Names {
		b.Path.Remember(abstract.Field{Holder: object, Name: name, Value: v.Parts[i], IsSet: true})
	}
	return object
}

// Box gives v as an mrb_value that may be kept.
func (b *Builder) Box(v *abstract.Value) *ssa.Value { return b.Peek(b.Escape(v)) }

// BoxAll is Box for each value.
func (b *Builder) BoxAll(values []*abstract.Value) []*ssa.Value {
	boxed := make([]*ssa.Value, len(values))
	for i, v := range values {
		boxed[i] = b.Box(v)
	}
	return boxed
}

// Peek gives v as an mrb_value for an operation that keeps no reference to it.
func (b *Builder) Peek(v *abstract.Value) *ssa.Value {
	v = b.Make(v)
	if v.Boxed != nil {
		return v.Boxed
	}
	box := b.newBox(v)
	if b.HasIdentity(v) {
		boxed := v.Copy()
		boxed.Boxed = box
		b.Path.Become(v, boxed)
	}
	return box
}

func (b *Builder) newBox(v *abstract.Value) *ssa.Value {
	switch {
	case v.Rep() == guards.Bool:
		return b.Emit(guards.BoxBool, v.SSA)
	case v.Rep() == guards.Float:
		return b.Emit(guards.BoxFloat, v.SSA)
	case v.Rep() != guards.Int:
		return v.SSA
	case v.Kinds != types.Integer:
		return b.Emit(guards.BoxOptInt, v.SSA)
	case b.VM.Unboxed:
		return b.Emit(guards.BoxFixnum, v.SSA)
	}
	return b.Emit(guards.BoxInt, v.SSA)
}

// Held gives a real value in the representation that a parameter of those kinds has.
func (b *Builder) Held(v *abstract.Value, rep guards.Rep, kinds types.Kind) *ssa.Value {
	v = b.Current(v)
	switch {
	case rep == guards.Boxed, rep == guards.Object:
		return b.Box(v)
	case v.Kinds == types.Nil:
		return ssa.Nil(rep)
	case v.Rep() == guards.Boxed && rep == guards.Bool:
		return b.Emit(guards.UnboxBool, v.SSA)
	case v.Rep() == guards.Boxed:
		return b.Emit(guards.UnboxOptInt, v.SSA)
	case v.Kinds == types.Integer && kinds != types.Integer:
		b.Require(b.Emit(guards.HasInt, v.SSA), report.Overflow, "the smallest Integer") // which stands for nil
	}
	return v.SSA
}

// SetParts gives an object that has not been made its new content. It says no if that would make
// the object too large or a part of itself.
func (b *Builder) SetParts(v *abstract.Value, names []string, parts []*abstract.Value) bool {
	v = b.Current(v)
	holdsObject := func(part *abstract.Value) bool {
		return b.Path.Holds(part, func(inner *abstract.Value) bool { return inner == v })
	}
	if len(parts) > abstract.MostParts || slices.ContainsFunc(parts, holdsObject) {
		return false
	}
	changed := v.Copy()
	changed.Names, changed.Parts = names, parts
	b.Path.Become(v, changed)
	return true
}

// SetPart is SetParts for one named part of a Hash or an Instance.
func (b *Builder) SetPart(v *abstract.Value, name string, part *abstract.Value) bool {
	v = b.Current(v)
	names, parts := slices.Clone(v.Names), slices.Clone(v.Parts)
	if i := slices.Index(names, name); i >= 0 {
		parts[i] = part
		return b.SetParts(v, names, parts)
	}
	return b.SetParts(v, append(names, name), append(parts, part))
}

// Part gives a named part, or Ruby's nil.
func (b *Builder) Part(v *abstract.Value, name string) *abstract.Value {
	if i := slices.Index(v.Names, name); i >= 0 {
		return b.Current(v.Parts[i])
	}
	return abstract.Nil()
}
