package abstract

import (
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// Shape says whether a value exists at run time. This is partial escape analysis: every shape but Real and
// Owned is an object that nothing outside the lifter's state can reach, so it is not made until it escapes.
// Other compilers call such an object virtual, and making it materialisation.
type Shape uint8

// The shapes.
const (
	Real       Shape = iota
	Literal          // a String that still equals its literal
	Char             // a String of one character, or nil
	Owned            // a String that exists, and that `+` may append to while nothing else refers to it
	View             // a substring, or nil
	Array            // with a fixed number of elements
	Hash             // with Symbol keys
	Range            // its parts are its ends
	Instance         // its parts are its instance variables
	Closure          // a block or a lambda
	SymbolProc       // what &:name passes
)

// MostParts limits an object that is not made, since each exit has to describe it.
const MostParts = 12

// Exists reports whether the value is there at run time.
func (v *Value) Exists() bool { return v.Shape == Real || v.Shape == Owned }

// IsUnmadeProc reports whether the value is a Proc that has not been made.
func (v *Value) IsUnmadeProc() bool { return v.Shape == Closure || v.Shape == SymbolProc }

// NewArray is an Array that has not been made.
func NewArray(parts []*Value) *Value {
	return &Value{Proof: OfKinds(types.Array), Shape: Array, Parts: slices.Clone(parts)}
}

// NewHash is a Hash with Symbol keys that has not been made.
func NewHash(names []string, parts []*Value) *Value {
	return &Value{Proof: OfKinds(types.Hash), Shape: Hash, Names: slices.Clone(names), Parts: slices.Clone(parts)}
}

// NewRange is a Range that has not been made.
func NewRange(first, last *Value, excludesEnd bool) *Value {
	return &Value{Proof: OfKinds(types.Range), Shape: Range, Parts: []*Value{first, last}, ExcludesEnd: excludesEnd}
}

// NewInstance is an object without variables that has not been made.
func NewInstance(class *program.Class) *Value { return &Value{Proof: Exactly(class), Shape: Instance} }

// NewClosure is a block or a lambda of the frame at depth home.
func NewClosure(body *rite.Irep, home int, isLambda bool) *Value {
	return &Value{Proof: OfKinds(types.Proc), Shape: Closure, Body: body, Home: home, IsLambda: isLambda}
}

// NewSymbolProc is what Symbol#to_proc, whose lambda is body, makes of a name.
func NewSymbolProc(name string, body *rite.Irep) *Value {
	return &Value{Proof: OfKinds(types.Proc), Shape: SymbolProc, Text: name, Body: body, IsLambda: true}
}

// Pairs lists the names and parts of a Hash or an Instance in turn.
func (v *Value) Pairs() (pairs []*Value) {
	for i, name := range v.Names {
		pairs = append(pairs, Symbol(name), v.Parts[i])
	}
	return pairs
}

// hasSameForm reports whether two unmade objects differ in nothing but their parts' values.
func (v *Value) hasSameForm(other *Value) bool {
	sameKind := v.Shape == other.Shape && v.Proof == other.Proof
	sameText := v.Text == other.Text && v.Fold == other.Fold
	sameCode := v.Body == other.Body && v.Home == other.Home && v.IsLambda == other.IsLambda
	sameParts := len(v.Parts) == len(other.Parts) && slices.Equal(v.Names, other.Names) && v.ExcludesEnd == other.ExcludesEnd
	return sameKind && sameText && sameCode && sameParts
}
