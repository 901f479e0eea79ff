package lift

// An heir is an instance of a subclass of Array or Hash. It is laid out as they are, so a core method that it has not
// overridden, and that never asks for its receiver's class, is lifted as if the heir were of the core's own class.

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// inheritedKind gives Array or Hash if the proof is that of an heir, and otherwise 0.
func (s *session) inheritedKind(p proof) types.Kind {
	if p.Kinds != types.Object || p.Class == nil || p.Class.Attached != nil {
		return 0
	}
	for kind := range guards.ClassBlind {
		if p.Class.IsA(s.ClassOf(abstract.OfKinds(kind))) {
			return kind
		}
	}
	return 0
}

// servesHeir reports whether the core's method of that name can be lifted for such a receiver.
func (s *session) servesHeir(p proof, name string) bool {
	kind := s.inheritedKind(p)
	if !slices.Contains(guards.ClassBlind[kind], name) || !s.VM.Follows(guards.Heirs) {
		return false
	}
	return kind != types.Hash || name != "[]" || s.defaultFact(p) != nil
}

// defaultFact gives the fact that a miss in a Hash runs the core's `default`, or nil.
func (s *session) defaultFact(hash proof) *ssa.Dep { return s.BuiltinFact(hash, "default", false) }

// asCoreKind gives the call with an heir's core kind in the place of its class. No register may hold that receiver.
func (l *lifter) asCoreKind(c *call) *call {
	heir := l.Current(c.receiver)
	kind := l.inheritedKind(heir.Proof)
	if kind == types.Hash && c.name == "[]" {
		l.Rely(*l.defaultFact(heir.Proof))
	}
	l.Require(l.Emit(guards.IsBuiltFrom[kind], l.Box(heir)), report.WrongType, "expected "+kind.String())
	viewed := *c
	viewed.heir, viewed.receiver = heir, abstract.Known(heir.SSA, kind)
	return &viewed
}

// builtinOfHeir lifts a send that finds a core method, and says whether its receiver is an heir that this could serve.
func (l *lifter) builtinOfHeir(c *call, fact *ssa.Dep) bool {
	receiver := l.Current(c.receiver).Proof
	if !c.isPlain() || !l.servesHeir(receiver, c.name) || types.KindOf(fact.Owner.Name) != l.inheritedKind(receiver) {
		return false
	}
	viewed := l.asCoreKind(c)
	viewed.isOperator = false // its opcode has made a send
	return l.builtin(viewed, fact)
}

// indexHeir lifts GETIDX on a VM that serves an heir itself, and says whether it had a way to.
func (l *lifter) indexHeir(c *call) bool {
	receiver := l.Current(c.receiver).Proof
	kind := l.inheritedKind(receiver)
	switch {
	case kind == types.Array && !l.MayBe(c.args[0], types.Integer):
		return false
	case l.servesHeir(receiver, c.name):
		if kind == types.Array {
			l.ProveKind(c.args[0], types.Integer)
		}
		return l.builtin(l.asCoreKind(c), nil)
	case kind == types.Hash && l.mayInvoke(c):
		l.Require(l.Emit(guards.IsBuiltFrom[kind], l.Box(c.receiver)), report.WrongType, "expected Hash")
		l.finishClaimed(c.dest, l.invokeOpcode(c, guards.FindHashRead, l.describe(c)))
		return true
	}
	return false
}
