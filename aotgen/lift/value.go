package lift

import (
	"slices"
	"unicode/utf8"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// proof is what guards have shown of a value.
type proof struct {
	kinds types.Kind
	// class, if set, holds for the Object kind: its class is this one or, unless exact,
	// a descendant that finds all that native code expects of this one.
	class *program.Class
	exact bool
}

var anything = proof{kinds: types.Any}

// resolvable reports whether methods can be looked up on it.
func (p proof) resolvable() bool {
	return p.kinds.Single() && (p.kinds != types.Object || p.class != nil)
}

func (p proof) isNarrowerThan(q proof) bool {
	return p.class != nil && p.class != q.class && p.class.IsA(q.class) && !q.exact
}

// isPlainObject reports whether its class is Object itself.
func (p proof) isPlainObject() bool {
	return p.kinds == types.Object && p.exact && p.class != nil && p.class.Attached == nil && p.class.Name == "Object"
}

func (p proof) isOnHeap() bool {
	const heap = types.String | types.Array | types.Hash | types.Range | types.Proc
	return p.kinds.Within(heap) || p.kinds.Within(heap|types.Object) && p.class != nil
}

func (p proof) implies(q proof) bool {
	if !p.kinds.Within(q.kinds) {
		return false
	}
	return p.kinds&types.Object == 0 || q.class == nil || p.class == q.class && (p.exact || !q.exact)
}

func (p proof) only(kinds types.Kind) proof {
	if p.kinds &= kinds; p.kinds&types.Object == 0 {
		return proof{kinds: p.kinds}
	}
	return p
}

func (p proof) union(q proof) proof {
	kinds := p.kinds | q.kinds
	switch {
	case q.kinds&types.Object == 0:
		return proof{kinds, p.class, p.exact}
	case p.kinds&types.Object == 0:
		return proof{kinds, q.class, q.exact}
	case p.class == q.class:
		return proof{kinds, p.class, p.exact && q.exact}
	}
	return proof{kinds: kinds}
}

func (p proof) String() string {
	if p.kinds == types.Object && p.class != nil {
		return p.class.String()
	}
	return p.kinds.String()
}

// shape says whether a value exists at run time. Every shape but real is an object that
// nothing outside the lifter's state can reach, so it need not be made until it escapes.
type shape uint8

const (
	real       shape = iota
	literal          // a String that still equals its literal
	char             // a String of one character, or nil
	owned            // a String that exists, and that nothing else refers to if `reusable` is true
	view             // a substring, or nil
	array            //
	hash             // with Symbol keys
	span             // a Range; flag excludes its end
	instance         //
	closure          // flag makes it a lambda
	symbolProc       // what &:name passes
)

// value is a register's content. It never changes: state.forward says what has become of it.
//
// A real Integer, Float, true or false is unboxed, and nil is a constant. Integer|nil may be unboxed too.
type value struct {
	proof
	claim types.Claim
	shape shape

	ssa      *ssa.Value
	boxed    *ssa.Value // what an unboxed value came from
	reusable *ssa.Value
	test     *test

	parts []*value
	names []string // of a hash's or an instance's parts
	text  string
	flag  bool
	body  *rite.Irep
	home  int // the depth of the frame that made a closure

	settled bool // in a template: it has been found too varied to guard for
}

// test is what a boolean says of another value.
type test struct {
	subject *value
	yes, no types.Kind
	claim   types.Claim // when true
	negated bool
}

func (v *value) copied() *value {
	c := *v
	return &c
}

func (v *value) withClaim(claim types.Claim) *value {
	if !claim.Known() || v.shape != real || v.ssa.Rep != guards.Boxed || v.resolvable() {
		return v
	}
	c := v.copied()
	c.claim = claim
	return c
}

// expected is the narrowest guess: the claim, where it agrees with the proof.
func (v *value) expected() types.Claim {
	claim := types.Claim{Kinds: v.kinds}
	if v.claim.Known() && v.claim.Kinds&v.kinds != 0 {
		claim.Kinds &= v.claim.Kinds
		claim.Classes = v.claim.Classes
	} else if v.kinds&types.Object != 0 && v.class == nil {
		claim.Kinds = types.Any // a test has ruled some kinds out, which is no guess
	}
	if claim.Kinds&types.Object == 0 {
		claim.Classes = nil
	} else if v.class != nil {
		claim.Classes = []types.ClassRef{{Name: v.class.Name, Singleton: v.class.Attached != nil}}
	}
	return claim
}

func unionClaims(a, b types.Claim) types.Claim {
	const mostClasses = 6
	if !a.Known() || !b.Known() {
		return types.Claim{}
	}
	claim := types.Claim{Kinds: a.Kinds | b.Kinds, Classes: slices.Clone(a.Classes)}
	for _, c := range b.Classes {
		if !slices.Contains(claim.Classes, c) {
			claim.Classes = append(claim.Classes, c)
		}
	}
	vague := func(c types.Claim) bool { return c.Kinds&types.Object != 0 && len(c.Classes) == 0 }
	if vague(a) || vague(b) || len(claim.Classes) > mostClasses {
		claim.Classes = nil
	}
	return claim
}

func made(v *ssa.Value, kinds types.Kind) *value { return &value{proof: proof{kinds: kinds}, ssa: v} }

func unknown(v *ssa.Value, claim types.Claim) *value {
	return &value{proof: anything, ssa: v, claim: claim}
}

func nilValue() *value { return made(ssa.Nil(guards.Boxed), types.Nil) }

func intValue(n int64) *value { return made(ssa.Int(guards.Int, n), types.Integer) }

func boolValue(truth bool) *value { return boolean(ssa.Bool(guards.Bool, truth)) }

func boolean(v *ssa.Value) *value {
	switch {
	case v.Const == nil:
		return made(v, types.Bool)
	case v.Const.Int != 0:
		return made(v, types.True)
	}
	return made(v, types.False)
}

func symbolValue(name string) *value {
	return made(ssa.Constant(guards.Boxed, ssa.Const{Kind: ssa.Symbol, Text: name}), types.Symbol)
}

func symbolToken(name string) *ssa.Value {
	return ssa.Constant(guards.Token, ssa.Const{Kind: ssa.Symbol, Text: name})
}

func flagToken(flag bool) *ssa.Value {
	if flag {
		return ssa.Token(1)
	}
	return ssa.Token(0)
}

func literalValue(text string) *value {
	return &value{proof: proof{kinds: types.String}, shape: literal, text: text}
}

func charValue(v *ssa.Value, kinds types.Kind) *value {
	return &value{proof: proof{kinds: kinds}, shape: char, ssa: v}
}

func ownedString(v *ssa.Value) *value {
	v.IsObject = true
	return &value{proof: proof{kinds: types.String}, shape: owned, ssa: v, reusable: ssa.Bool(guards.Bool, true)}
}

func arrayValue(parts []*value) *value {
	return &value{proof: proof{kinds: types.Array}, shape: array, parts: slices.Clone(parts)}
}

func hashValue(names []string, parts []*value) *value {
	return &value{proof: proof{kinds: types.Hash}, shape: hash, names: slices.Clone(names), parts: slices.Clone(parts)}
}

func (v *value) rep() guards.Rep {
	if v.ssa == nil {
		return guards.None
	}
	return v.ssa.Rep
}

func (v *value) isConstant() bool { return v.shape == real && v.ssa.Const != nil }

func (v *value) isSameBox(other *value) bool {
	return v.shape == real && other.shape == real && v.rep() == guards.Boxed && ssa.Same(v.ssa, other.ssa)
}

func (v *value) isProc() bool { return v.shape == closure || v.shape == symbolProc }

func (v *value) constantInt() (int64, bool) {
	if v.kinds != types.Integer || !v.ssa.Is(ssa.Integer) {
		return 0, false
	}
	return v.ssa.Const.Int, true
}

func (v *value) constantSymbol() (string, bool) {
	if !v.ssa.Is(ssa.Symbol) {
		return "", false
	}
	return v.ssa.Const.Text, true
}

func (v *value) constantClass() *program.Class {
	if !v.ssa.Is(ssa.Class) {
		return nil
	}
	return v.ssa.Const.Class
}

// hasText reports whether v's bytes can be read. Those of a nil are never looked at.
func (v *value) hasText() bool {
	return v.kinds == types.String || v.shape == char || v.shape == view && !v.isFolded()
}

// asChar gives the value as a character, if it is one, a literal of one, or nil.
func (v *value) asChar(isUTF8 bool) *ssa.Value {
	switch {
	case v.shape == char:
		return v.ssa
	case v.kinds == types.Nil:
		return ssa.Nil(guards.Char)
	case v.shape != literal:
		return nil
	case isUTF8 && utf8.ValidString(v.text) && utf8.RuneCountInString(v.text) == 1, !isUTF8 && len(v.text) == 1:
		var packed uint32
		for _, b := range []byte(v.text) {
			packed = packed<<8 | uint32(b)
		}
		return ssa.Int(guards.Char, int64(int32(packed)))
	}
	return nil
}

func isASCII(text string) bool {
	return !slices.ContainsFunc([]byte(text), func(b byte) bool { return b >= utf8.RuneSelf })
}
