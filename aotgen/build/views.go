package build

// A view is a substring that has not been made. It points into another String, so it must be made
// before anything could change that String's bytes or how they are read.

import (
	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// ViewArguments gives a view's parts as C takes them.
func (b *Builder) ViewArguments(v *abstract.Value) []*ssa.Value {
	count := b.Current(v.Parts[2])
	if count.Kinds == types.Nil {
		return []*ssa.Value{ssa.Nil(guards.Boxed), Integer(0), ssa.Nil(guards.Int)}
	}
	return []*ssa.Value{b.Current(v.Parts[0]).SSA, b.Current(v.Parts[1]).SSA, count.SSA}
}

// Source says where a String's bytes are.
type Source struct {
	Base  *abstract.Value // the String that holds them
	First *ssa.Value      // where they start in it
	Text  *ssa.Value
}

// SourceOf finds v's bytes, for a view to be cut from them.
func (b *Builder) SourceOf(v *abstract.Value) Source {
	v = b.Current(v)
	if v.IsPlainView() {
		return Source{Base: b.Current(v.Parts[0]), First: b.Current(v.Parts[1]).SSA, Text: b.Text(v)}
	}
	base := b.Escape(v)
	return Source{Base: base, First: Integer(0), Text: b.Text(base)}
}

// MakeViews makes every view but one, which may be nil.
func (b *Builder) MakeViews(except *abstract.Value) {
	var views []*abstract.Value
	b.walker.AnyLive(func(v *abstract.Value) bool {
		if v.Shape == abstract.View && v != except {
			views = append(views, v)
		}
		return false
	})
	for _, v := range views {
		b.Make(v)
	}
}

// BeforeChangingText comes before an operation that may change what a String already holds.
func (b *Builder) BeforeChangingText(except *abstract.Value) {
	b.MakeViews(except)
	b.Forget(&abstract.Stores{ChangesText: true})
}
