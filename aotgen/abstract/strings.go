package abstract

import (
	"slices"
	"unicode/utf8"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// Fold says how a View's String would differ from the bytes that it points to.
type Fold uint8

// The folds.
const (
	AsIs Fold = iota
	Downcased
	Upcased
	// Copied means that the VM would not have shared the bytes. Some of its methods look at the byte after a String.
	Copied
)

// NewLiteral is a String literal that has not been made.
func NewLiteral(text string) *Value {
	return &Value{Proof: OfKinds(types.String), Shape: Literal, Text: text}
}

// NewChar is a String of one character that has not been made. The kinds say whether it may be nil.
func NewChar(v *ssa.Value, kinds types.Kind) *Value {
	return &Value{Proof: OfKinds(kinds), Shape: Char, SSA: v}
}

// NewOwned is a String that has just been made.
func NewOwned(v *ssa.Value) *Value {
	v.IsObject = true
	return &Value{Proof: OfKinds(types.String), Shape: Owned, SSA: v, Reusable: ssa.Bool(guards.Bool, true)}
}

// NewView is a substring that has not been made: the String that holds its bytes, the offset of the first,
// and their number, which is nil for nil.
func NewView(base, first, count *Value, fold Fold) *Value {
	kinds := types.String | count.Kinds&types.Nil
	return &Value{Proof: OfKinds(kinds), Shape: View, Parts: []*Value{base, first, count}, Fold: fold}
}

// AsView gives v as a View, if it is one or nil.
func (v *Value) AsView() *Value {
	if v.Kinds == types.Nil {
		none := NewView(Nil(), Int(0), Nil(), AsIs)
		none.Kinds = types.Nil
		return none
	}
	if v.Shape == View {
		return v
	}
	return nil
}

// IsUnmadeString reports whether v is a String, or a nil in its place, that has not been made.
func (v *Value) IsUnmadeString() bool {
	return v.Shape == Literal || v.Shape == Char || v.Shape == View
}

// IsFolded reports whether v is a View whose String has other bytes than it points to.
func (v *Value) IsFolded() bool { return v.Shape == View && (v.Fold == Downcased || v.Fold == Upcased) }

// IsPlainView reports whether v is a View of the very bytes that it points to.
func (v *Value) IsPlainView() bool { return v.Shape == View && !v.IsFolded() }

// IsSurelyUnshared reports whether v is an Owned String that nothing else refers to, on any path.
func (v *Value) IsSurelyUnshared() bool {
	return v.Shape == Owned && v.Reusable.Const != nil && v.Reusable.Const.Int != 0
}

// FoldOfSubstring gives the fold of a View that is cut from v.
func (v *Value) FoldOfSubstring() Fold {
	if v.Shape == View && v.Fold == Copied {
		return Copied
	}
	return AsIs
}

// HasText reports whether v's bytes can be read. Those of a nil are never looked at.
func (v *Value) HasText() bool { return v.Kinds == types.String || v.Shape == Char || v.IsPlainView() }

// AsChar gives the value as a character, if it is one, a literal of one, or nil.
func (v *Value) AsChar(isUTF8 bool) *ssa.Value {
	switch {
	case v.Shape == Char:
		return v.SSA
	case v.Kinds == types.Nil:
		return ssa.Nil(guards.Char)
	case v.Shape != Literal || !isOneCharacter(v.Text, isUTF8):
		return nil
	}
	var packed uint32
	for _, b := range []byte(v.Text) {
		packed = packed<<8 | uint32(b)
	}
	return ssa.Int(guards.Char, int64(int32(packed)))
}

func isOneCharacter(text string, isUTF8 bool) bool {
	if isUTF8 {
		return utf8.ValidString(text) && utf8.RuneCountInString(text) == 1
	}
	return len(text) == 1
}

// IsASCII reports whether every byte is a character of its own in any encoding.
func IsASCII(text string) bool {
	return !slices.ContainsFunc([]byte(text), func(b byte) bool { return b >= utf8.RuneSelf })
}
