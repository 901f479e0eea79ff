package abstract

import (
	"slices"

	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// WithClaim gives a copy of v with the claim, or v itself where a claim would add nothing.
func (v *Value) WithClaim(claim types.Claim) *Value {
	if !claim.Known() || !v.IsBoxed() || v.IsResolvable() {
		return v
	}
	claimed := v.Copy()
	claimed.Claim = claim
	return claimed
}

// IsBoxed reports whether v exists, as an mrb_value.
func (v *Value) IsBoxed() bool { return v.Shape == Real && v.SSA.Rep == guards.Boxed }

// Expected is the narrowest guess: the claim, where it agrees with the proof.
func (v *Value) Expected() types.Claim {
	claim := types.Claim{Kinds: v.Kinds}
	if v.Claim.Known() && v.Claim.Kinds&v.Kinds != 0 {
		claim.Kinds &= v.Claim.Kinds
		claim.Classes = v.Claim.Classes
	} else if v.Kinds&types.Object != 0 && v.Class == nil {
		claim.Kinds = types.Any // a test has ruled some kinds out, which is no guess
	}
	if claim.Kinds&types.Object == 0 {
		claim.Classes = nil
	} else if v.Class != nil {
		claim.Classes = []types.ClassRef{{Name: v.Class.Name, Singleton: v.Class.Attached != nil}}
	}
	return claim
}

// LikelyKinds gives the kinds that v is expected to have and that no guard has ruled out.
func (v *Value) LikelyKinds() types.Kind { return v.Expected().Kinds & v.Kinds }

// UnionOfClaims gives a claim that covers both.
func UnionOfClaims(a, b types.Claim) types.Claim {
	if !a.Known() || !b.Known() {
		return types.Claim{}
	}
	return a.Union(b)
}

// SameClaim reports whether two claims say the same.
func SameClaim(a, b types.Claim) bool {
	return a.Kinds == b.Kinds && slices.Equal(a.Classes, b.Classes)
}
