package build

// A number that does not fit the VM's boxing is an object, and equal? tells two such boxes apart. So one value must
// have one box, although native code holds it unboxed:
//
//   - A number remembers the box that it came from or was first given, and exits and later stores use that.
//   - Where paths meet, the box is passed on too, if all of them have one.
//   - Where a box would be lost, or one number goes on as two, a guard shows that the number needs no object.
//
// A VM on which many numbers are objects gets no such guard, since native code would keep leaving.

import (
	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/guards"
)

// HasIdentity reports whether v is an unboxed number whose box may be an object.
func (t *Target) HasIdentity(v *abstract.Value) bool { return v.MayBeHeapNumber(t.Numbers.Any) }

// requireNoIdentity guards for a number that needs no object, where nearly all are such.
func (b *Builder) requireNoIdentity(v *abstract.Value) {
	v = b.Current(v)
	if !v.MayBeHeapNumber(b.Numbers.Rarely) {
		return
	}
	guard := guards.RequireInline
	if v.Rep() == guards.Float {
		guard = guards.RequireInlineFloat
	}
	b.EmitFor(report.Overflow, "a number that is an object", guard, v.SSA)
	inline := v.Copy()
	inline.IsInline = true
	b.Path.Become(v, inline)
}

// BeforePassing comes before a number goes where its box cannot follow: to a callee, or out through an ensure clause.
func (b *Builder) BeforePassing(v *abstract.Value) {
	v = b.Current(v)
	if !v.MayBeHeapNumber(b.Numbers.Rarely) {
		return
	}
	holders := 0
	b.walker.AnyLive(func(held *abstract.Value) bool {
		if held == v {
			holders++
		}
		return false
	})
	if v.Boxed != nil || holders > 1 {
		b.requireNoIdentity(v)
	}
}
