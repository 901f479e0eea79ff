package build

import (
	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// Text gives the bytes of a String. They are good until something allocates or changes it.
func (b *Builder) Text(v *abstract.Value) *ssa.Value {
	v = b.Current(v)
	switch {
	case v.Shape == abstract.Literal:
		return LiteralText(v.Text)
	case v.Shape == abstract.Char:
		return b.Emit(guards.TextOfChar, v.SSA)
	case v.IsPlainView():
		return b.Emit(guards.TextOfView, b.ViewArguments(v)...)
	}
	return b.Emit(guards.TextOfString, b.Make(v).SSA)
}

// LiteralText gives constant bytes.
func LiteralText(text string) *ssa.Value {
	return ssa.Constant(guards.Text, ssa.Const{Kind: ssa.Literal, Text: text})
}

// AsChar gives v as a character on this VM, or nil.
func (b *Builder) AsChar(v *abstract.Value) *ssa.Value { return b.Current(v).AsChar(b.VM.UTF8) }

// Plus adds two Strings. It appends to the first if that is owned and isLastUse says that nothing reads it again.
func (b *Builder) Plus(left, right *abstract.Value, isLastUse func() bool) *abstract.Value {
	left, right = b.Current(left), b.Current(right)
	if left.Shape == abstract.Literal && right.Shape == abstract.Literal {
		return abstract.NewLiteral(left.Text + right.Text)
	}
	b.Save(policy.BytecodeCost(rite.String))
	first, isReusable := left.SSA, Condition(false)
	switch {
	case left.IsUnmadeString():
		first, isReusable = b.Make(left.Copy()).SSA, Condition(true)
	case left.Shape == abstract.Owned && left != right && isLastUse():
		isReusable = left.Reusable
	default:
		b.Save(-policy.BytecodeCost(rite.String))
	}

	var sum *ssa.Value
	switch char := right.AsChar(b.VM.UTF8); {
	case char != nil:
		sum = b.Emit(guards.PlusChar, first, isReusable, char)
	case right.Shape == abstract.Literal:
		sum = b.Emit(guards.PlusText, first, isReusable, b.Text(right), FlagToken(abstract.IsASCII(right.Text)))
	case right.IsPlainView():
		source := b.SourceOf(right)
		sum = b.Emit(guards.PlusView, first, isReusable, source.Base.SSA, source.Text)
	default:
		sum = b.Emit(guards.PlusString, first, isReusable, b.Peek(right))
	}
	return abstract.NewOwned(sum)
}

// AppendText adds a String to one that is known not to be frozen.
func (b *Builder) AppendText(to, from *abstract.Value) {
	if b.Current(to).Shape == abstract.Literal && b.Current(from).Shape == abstract.Literal {
		b.Path.Become(to, abstract.NewLiteral(b.Current(to).Text+b.Current(from).Text))
		return
	}
	target := b.Peek(to)
	from = b.Current(from)
	switch {
	case b.AsChar(from) != nil:
		b.Emit(guards.AppendChar, target, b.AsChar(from))
	case from.Shape == abstract.Literal:
		b.Emit(guards.AppendText, target, b.Text(from), FlagToken(abstract.IsASCII(from.Text)))
	case from.IsPlainView():
		b.beforeAppending(to, from)
		source := b.SourceOf(from)
		b.Emit(guards.AppendView, target, source.Base.SSA, source.Text)
	default:
		b.beforeAppending(to, from)
		b.Emit(guards.AppendString, target, b.Peek(from))
	}
}

// Appending leaves views whole, unless it changes how the String is read. No view is of an owned String.
func (b *Builder) beforeAppending(to, from *abstract.Value) {
	if b.VM.BinaryStrings && !b.Current(to).IsSurelyUnshared() {
		b.BeforeChangingText(from)
	}
}

// textsEqual compares two Strings, of which one may be a folded view.
func (b *Builder) textsEqual(x, y *abstract.Value) *ssa.Value {
	if x.IsFolded() {
		x, y = y, x
	}
	if !y.IsFolded() || x == y {
		return b.Emit(guards.TextEq, b.Text(x), b.Text(y))
	}
	return b.Emit(guards.FoldedEq, b.Text(x), b.Emit(guards.TextOfView, b.ViewArguments(y)...), ssa.Token(int(y.Fold)))
}
