package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// unit is a body compiled for one class of receiver and one set of argument types.
type unit struct {
	unitKey
	params  []proof // of the registers from 1 to the block's
	isEntry bool    // the VM runs its body too, and so may come back to it

	sharesFrame bool // its frame is real, so it cannot be called directly
	needsFrame  bool // that is because it makes closures, and not only for its ways back

	fn        *ssa.Func
	decisions decisions
	summary
	users []*unit // they rely on the summary

	isDirty       bool // it must be lifted again
	isGivenUp     bool // it is past the limits
	isUnsettled   bool // the limit is that of its walks
	isShunned     bool // calling it would lose, so the VM makes the call
	isCaughtOnce  bool // it is protected, and its callers do better to go through a target
	callsUnits    bool
	callsProcs    bool // that exist
	lendsOwnClass bool // it is a block's, and gives the class of its env to a detached closure
	vmCalls       int  // the places where the VM does a part of its work
	inlinedBlocks map[*rite.Irep]bool
	wanted        []*root // the targets that it may call, and the blocks that it lets escape
	waysBack      []wayBack
	gain          float64
	catching      float64 // see policy.Outlook
	// loopPaysForShadow says that a way back to one of its loops is worth more than a copy of its bytecode.
	loopPaysForShadow bool
	gainOfWaysBack    float64 // of the best
}

type unitKey struct {
	rootKey
	self         proof
	isProtected  bool // a caller has a rescue or ensure
	isForCallers bool // it stands in for a unit that only shares its frame for its ways back
}

// summary is what callers rely on. It only grows, and when it does they are lifted again.
type summary struct {
	returns         *abstract.Template // nil while no path is known to return
	stores          abstract.Stores
	needsVM         bool // it or a callee has the VM do a part of its work
	hasJumpingBlock bool // it gives away a block whose break or return the VM will make
	hasGrown        bool
}

// unitFor finds or makes a unit.
func (s *session) unitFor(key unitKey, params []proof) *unit {
	key.self.Exact = false
	if !key.body.UsesSelf() {
		key.self = abstract.Anything
	}
	if s.variant(key, params) == nil && len(s.variants[key]) >= policy.MostVariants {
		for i := range key.body.Params().Required {
			params[i] = abstract.Anything
		}
	}
	if u := s.variant(key, params); u != nil {
		return u
	}
	u := &unit{unitKey: key, params: params, decisions: newDecisions(), isDirty: true}
	u.fn = &ssa.Func{Name: s.functionName(key.rootKey, ""), Method: key.method, Body: key.body, IsFor32Bits: s.VM.Bits32}
	s.variants[key] = append(s.variants[key], u)
	s.units = append(s.units, u)
	s.unitOf[u.fn] = u
	return u
}

func (s *session) variant(key unitKey, params []proof) *unit {
	for _, u := range s.variants[key] {
		if slices.Equal(u.params, params) {
			return u
		}
	}
	return nil
}

// lift walks a unit until a walk has learned nothing new.
func (s *session) lift(u *unit) {
	const mostWalks = 80
	u.isDirty = false
	s.nesting++
	defer func() { s.nesting-- }()

	for walk := 0; !u.isGivenUp; walk++ {
		l := s.newLifter(u.fn, u)
		l.walk()
		u.vmCalls, u.waysBack = l.vmCalls, l.waysBack
		if l.Size >= policy.MostSize || (walk == mostWalks && l.mustRestart) {
			u.isGivenUp, u.isShunned, u.hasGrown = true, true, true
			u.isUnsettled = l.Size < policy.MostSize
		}
		if !l.mustRestart {
			break
		}
	}
	if u.hasGrown {
		u.hasGrown = false
		u.dirtyUsers()
	}
}

func (u *unit) dirtyUsers() {
	for _, user := range u.users {
		user.isDirty = true
	}
}

// paramProofs chooses what each parameter is guarded for before a call. Without args, it is a call from the VM.
func (s *session) paramProofs(key rootKey, args []*value) []proof {
	params := key.body.Params()
	proofs := make([]proof, params.BlockRegister())
	for i := range proofs {
		r := i + 1
		var arg *value
		if args != nil {
			arg = args[r]
		}
		switch {
		case r == params.BlockRegister():
			proofs[i] = blockProof(key, arg)
		case r > params.Positional():
			proofs[i] = abstract.OfKinds(types.Hash)
		case params.Rest && r == params.Required+params.Optional+1:
			proofs[i] = abstract.OfKinds(types.Array)
		case r > params.Required && r <= params.Required+params.Optional:
			proofs[i] = abstract.Anything
		default:
			proofs[i] = s.paramProof(s.oracle.Param(key.body, r), arg)
		}
	}
	return proofs
}

func blockProof(key rootKey, block *value) proof {
	// Without a block, a method of the core is often another method altogether.
	isCoreWithoutBlock := block != nil && block.Kinds == types.Nil && key.method.Library.Bundled
	if (!key.isBlock() && !key.body.NeedsBlock()) || isCoreWithoutBlock {
		return abstract.OfKinds(types.Nil)
	}
	return abstract.OfKinds(types.Proc | types.Nil)
}

// paramProof is a parameter's claim if that is one type, or else what the caller's argument is known to be.
func (s *session) paramProof(claim types.Claim, arg *value) proof {
	p := s.claimedProof(claim)
	if arg == nil {
		return p
	}
	hasOtherClass := p.Class != nil && arg.Class != nil && arg.Class != p.Class
	contradicts := arg.Expected().Kinds&p.Kinds == 0 || hasOtherClass
	switch {
	case claim.Known() && !claim.IsWide() && !contradicts:
		return p
	case arg.IsResolvable() && !arg.Kinds.Within(types.Nil|types.Bool):
		return proof{Kinds: arg.Kinds, Class: arg.Class, Exact: arg.IsPlainObject()}
	}
	return abstract.Anything
}

func (s *session) claimedProof(claim types.Claim) proof {
	if claim.Kinds == types.Bool || claim.Kinds == types.Integer|types.Nil {
		return abstract.OfKinds(claim.Kinds)
	}
	claimed, isWhole := s.ExpectedProofs(abstract.Unknown(abstract.Parameter(guards.Boxed), claim))
	isUseless := claim.Kinds == types.Nil || (claim.Kinds == types.Float && s.VM.NoFloat)
	if !isWhole || len(claimed) != 1 || isUseless {
		return abstract.Anything
	}
	return claimed[0]
}
