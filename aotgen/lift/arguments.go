package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/build"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// binding is what ENTER leaves: the registers up to the block's, and how many optional arguments were given.
type binding struct {
	regs  []*value
	given int
}

// bind does what ENTER does. It leaves a call that would raise, or that VMs treat differently, to the VM.
// A strict callee is a method or a lambda.
func (l *lifter) bind(c *call, params rite.Params, isStrict bool) binding {
	var args []*value
	takesOnlyRest := isStrict && params.Rest && params.Positional() == 1
	passesRestOn := c.packed != nil && takesOnlyRest && (params.TakesKeywords() || !l.hasKeywords(c))
	if !passesRestOn {
		args = l.positionalArguments(c, params, isStrict)
	}
	bound := rite.Bind(params, args)

	b := binding{regs: append([]*value{c.receiver}, bound.Leading...), given: max(len(bound.Leading)-params.Required, 0)}
	for len(b.regs) <= params.Required+params.Optional {
		b.regs = append(b.regs, abstract.Nil())
	}
	if passesRestOn {
		b.regs = append(b.regs, l.copyOfSplat(c.packed))
	} else if params.Rest {
		b.regs = append(b.regs, l.ArrayOf(bound.Rest))
	}
	b.regs = append(b.regs, bound.Post...)

	c.opening = ssa.Opening{Offset: c.dest, Positional: params.Positional()}
	if params.TakesKeywords() {
		c.opening.HasKeywords = l.VM.FlagsKeywords || l.hasKeywords(c)
		b.regs = append(b.regs, l.keywordHash(c, params))
	}
	b.regs = append(b.regs, abstract.OrNil(c.block))
	return b
}

// positionalArguments gives the arguments to bind, after splats, keywords and a lone Array have become plain ones.
func (l *lifter) positionalArguments(c *call, params rite.Params, isStrict bool) []*value {
	args := c.args
	if c.packed != nil {
		args = l.unpack(c, params, isStrict)
	}
	if c.keywords != nil && !params.TakesKeywords() {
		args = l.withKeywordsAsHash(args, c, params, isStrict)
	}
	if !isStrict && params.SpreadsArray(len(args)) {
		args = l.spreadForBlock(c, args[0], params)
	}

	isTooLong := max(params.Positional(), len(args)) >= rite.Packed-1
	refusesBlock := params.NoBlock && c.block != nil
	lacksPost := !isStrict && params.Post > 0 && len(args) < params.Least()
	if isTooLong || refusesBlock || lacksPost {
		l.endPathAtCall(c, "")
	}
	if isStrict && !params.Accepts(len(args)) {
		l.EndColdPath(report.Raises, "the wrong number of arguments")
	}
	return args
}

// withKeywordsAsHash passes keywords as a last argument, to a callee that takes none.
func (l *lifter) withKeywordsAsHash(args []*value, c *call, params rite.Params, isStrict bool) []*value {
	if !l.hasKeywords(c) {
		if !c.wasPacked {
			l.endPathAtCall(c, ", with empty keywords")
		}
		return args
	}
	if l.VM.OverlooksKeywords && isStrict && params.Positional() == params.Required {
		l.endPathAtCall(c, ", with keywords for a Hash")
	}
	return append(slices.Clone(args), l.Current(c.keywords))
}

// passKeywords follows a call whose keywords are a Hash that exists. Where an empty one counts as none, that is a path of its own.
func (l *lifter) passKeywords(c *call, follow func(*call)) {
	c.keywords = l.ProveKind(c.keywords, types.Hash)
	if l.VM.FlagsKeywords {
		follow(c)
		return
	}
	without := *c
	without.keywords = abstract.NewHash(nil, nil)
	isEmpty := l.Emit(guards.IntEq, l.Emit(guards.HashSize, l.Box(c.keywords)), build.Integer(0))
	l.Fork(isEmpty, 0.5, func() { follow(&without) }, func() { follow(c) })
}

// keywordHash gives the Hash that the callee's KARG instructions take their keywords out of.
func (l *lifter) keywordHash(c *call, params rite.Params) *value {
	keywords := l.Current(c.keywords)
	switch {
	case keywords == nil || !c.opening.HasKeywords:
		return abstract.NewHash(nil, nil)
	case params.Keywords > 0 && l.VM.CopiesKeywords && keywords.Exists():
		return abstract.Known(l.Emit(guards.CopyKeywords, l.Box(keywords)), types.Hash)
	case params.Keywords > 0 && l.VM.CopiesKeywords:
		return abstract.NewHash(keywords.Names, keywords.Parts)
	}
	return keywords
}

// unpack gives the elements of a splat, for a callee that takes a fixed number.
func (l *lifter) unpack(c *call, params rite.Params, isStrict bool) []*value {
	takesFixedNumber := isStrict && params.Positional() == params.Required
	if !takesFixedNumber || (l.hasKeywords(c) && !params.TakesKeywords()) {
		l.callUnbound(c, ", with a splat")
	}
	return l.spread(c.packed, params.Required)
}

// spreadForBlock gives the arguments of a block with several parameters that is given one.
func (l *lifter) spreadForBlock(c *call, v *value, params rite.Params) []*value {
	v = l.Current(v)
	switch {
	case v.Shape == abstract.Array:
		return v.Parts
	case !l.MayBe(v, types.Array):
		v = l.ProveKind(v, types.Any&^types.Array)
		l.RuleOutSubclass(v, types.Array)
		return []*value{v}
	case params.Positional() != params.Required:
		l.callUnbound(c, "")
	case v.IsBoxed() && !v.LikelyKinds().Within(types.Array|types.Nil):
		return l.ElementsOrSelf(v, params.Required)
	}
	return l.FirstElements(l.ProveKind(v, types.Array), params.Required)
}

// skipDefaults goes to the code after ENTER, past the defaults of the arguments that were given.
func (l *lifter) skipDefaults(given *ssa.Value) {
	irep := l.frame().irep
	if irep.Insns[0].Op != rite.Enter {
		l.arrive(0)
		return
	}
	l.switchOn(given, irep.Params().Optional+1, func(i int) { l.arrive(1 + i) })
}

// enforceSignature leaves a call that aot_strict may refuse to the VM, where the method's entry raises.
func (l *lifter) enforceSignature(m *program.Method, b binding) {
	if !l.isStrict {
		return
	}
	params := m.Body.Params()
	for _, declared := range l.oracle.Declared(m) {
		r := declared.Register
		hasDefault := r > params.Required+b.given && r <= params.Required+params.Optional
		if r > params.Positional() || hasDefault {
			continue
		}
		fits := build.Condition(false)
		for _, name := range declared.Classes {
			if class := l.Program.Class(name); class != nil {
				fits = l.Or(fits, l.IsA(b.regs[r], class).SSA)
			} else {
				fits = build.Condition(true)
			}
		}
		l.Require(fits, report.Raises, "an argument contradicts the signature")
	}
}
