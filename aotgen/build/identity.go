package build

// A number that does not fit the VM's boxing is an object, and equal? tells two such boxes apart. So one value must
// have one box, although native code holds it unboxed:
//
//   - A number remembers the box that it came from or was first given, and exits and later stores use that.
//   - Where paths meet, the box is passed on too, if all of them have one.
//   - Where a box would be lost, or one number goes on as two, a guard shows that the number needs no object.
//
// On a VM where many numbers are objects, only a program that asks for identity gets that guard.

import (
	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// identityQuestions are the methods that tell two boxes of one number apart.
var identityQuestions = []string{"equal?", "compare_by_identity"}

// HasIdentity reports whether v is an unboxed number whose box may be an object.
func (t *Target) HasIdentity(v *abstract.Value) bool { return v.MayBeHeapNumber(t.Numbers.Any) }

// requireNoIdentity guards for a number that needs no object.
func (b *Builder) requireNoIdentity(v *abstract.Value) {
	v = b.Current(v)
	if !v.MayBeHeapNumber(b.Numbers.Guarded) {
		return
	}
	guard := guards.RequireNoFloatObject
	switch {
	case v.Rep() == guards.Int:
		guard = guards.RequireInline
	case b.Numbers.Rarely&types.Float != 0:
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
	if !v.MayBeHeapNumber(b.Numbers.Guarded) {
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
