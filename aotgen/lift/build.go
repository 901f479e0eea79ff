package lift

import (
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// site is the current instruction. Code of the core has no lines that a gem's author would look for,
// so it counts as the call that led to it.
func (l *lifter) site(reason report.Reason, detail string) ssa.Site {
	site := ssa.Site{Method: l.fn.Method, File: l.fn.Method.File, Line: l.fn.Method.Line, Reason: reason, Detail: detail}
	for i := range l.st.frames {
		if f := &l.st.frames[i]; i == 0 || f.method.Library == l.fn.Method.Library && f.insn().Line > 0 {
			site.Method, site.File, site.Line = f.method, f.insn().File, f.insn().Line
		}
	}
	return site
}

// emit adds an operation, or gives its value if the arguments decide it.
func (l *lifter) emit(op *guards.Op, args ...*ssa.Value) *ssa.Value {
	reason := report.OutOfDomain
	if op.Result == guards.Int && op.Code == "" && op.Args[0] == guards.Int {
		reason = report.Overflow
	}
	return l.emitFor(reason, op.Name, op, args...)
}

func (l *lifter) emitFor(reason report.Reason, detail string, op *guards.Op, args ...*ssa.Value) *ssa.Value {
	if folded := ssa.Fold(op, args); folded != nil {
		return folded
	}
	in := &ssa.Instr{Op: op, Args: args, Site: l.site(reason, detail)}
	in.Protected = op.Has(guards.Allocates) && l.mustCatchNoMemory()
	if op.Unless != "" || in.Protected {
		in.Exit = l.checkpoint()
	}
	if op.Result != guards.None {
		in.Results = []*ssa.Value{l.fn.NewValue(op.Result)}
		in.Results[0].Def = in
	}
	if op.Has(guards.Writes) {
		l.refuseFilling()
		l.st.checkpoint = nil
	}
	l.add(in, op.Cost)
	return in.Result()
}

func (l *lifter) add(in *ssa.Instr, cost int) {
	l.st.block.Instrs = append(l.st.block.Instrs, in)
	l.st.block.Saved -= float64(cost)
	l.size++
}

// require exits unless the condition holds.
func (l *lifter) require(condition *ssa.Value, reason report.Reason, detail string) {
	switch {
	case condition.Const == nil:
		l.emitFor(reason, detail, guards.Require, condition)
	case condition.Const.Int == 0:
		l.abandon(reason, detail)
	}
}

func (l *lifter) not(v *ssa.Value) *ssa.Value { return l.emit(guards.Not, v) }

func (l *lifter) and(a, b *ssa.Value) *ssa.Value { return l.emit(guards.And, a, b) }

func (l *lifter) or(a, b *ssa.Value) *ssa.Value { return l.not(l.and(l.not(a), l.not(b))) }

// gone ends the current path early. Only attempt recovers it.
type gone struct{}

// attempt follows a path until it ends or leaves for the VM.
func (l *lifter) attempt(st *state, follow func()) {
	defer func() {
		if r := recover(); r != nil && r != (gone{}) {
			panic(r)
		}
	}()
	l.st = st
	follow()
}

// fork follows yes or no, or both with a branch between. Each must end its path.
func (l *lifter) fork(condition *ssa.Value, chance float64, yes, no func()) {
	st := l.st
	if condition.Const != nil {
		if condition.Const.Int == 0 {
			yes = no
		}
		yes()
		return
	}
	then, otherwise := l.fn.NewBlock(), l.fn.NewBlock()
	st.block.End = ssa.End{Kind: ssa.Branch, Value: condition, Edges: []*ssa.Block{then, otherwise}, Chance: chance}
	other := st.clone(otherwise)
	st.block = then
	l.attempt(st, yes)
	l.attempt(other, no)
}

// isKind tests a value's kind.
func (l *lifter) isKind(v *value, kinds types.Kind) *ssa.Value {
	v = l.now(v)
	switch {
	case v.kinds.Within(kinds) || v.kinds&kinds == 0:
		return ssa.Bool(guards.Bool, v.kinds&kinds != 0)
	case v.shape == view:
		return l.isKind(made(l.viewArguments(v)[2], types.Integer|types.Nil), map[bool]types.Kind{true: types.Nil, false: types.Integer}[kinds&types.Nil != 0])
	case v.rep() == guards.Boxed:
		// Kinds that are already ruled out may go either way, and Object is cheaper on the side that is not tested.
		test := func(kinds types.Kind) *ssa.Value {
			return l.emit(guards.IsKind, asStored(v.ssa, kinds), ssa.Token(int(kinds)))
		}
		if kinds&v.kinds&types.Object != 0 {
			return l.not(test(v.kinds &^ kinds))
		}
		return test(v.kinds & kinds)
	}
	present, absent := v.ssa, types.False
	if op := map[guards.Rep]*guards.Op{guards.Int: guards.HasInt, guards.Char: guards.HasChar}[v.rep()]; op != nil {
		present, absent = l.emit(op, v.ssa), types.Nil
	}
	if kinds&absent != 0 {
		return l.not(present)
	}
	return present
}

// asStored skips the step that turns an unset variable into nil, where nil is not among the kinds anyway.
func asStored(v *ssa.Value, kinds types.Kind) *ssa.Value {
	if kinds&types.Nil == 0 && v != nil && v.Def != nil && v.Def.Op == guards.NilIfUnset {
		return v.Def.Args[0]
	}
	return v
}

// passes tests for a proof. A class is matched exactly where the proof says so.
func (l *lifter) passes(v *value, p proof) *ssa.Value {
	v = l.now(v)
	if v.implies(p) {
		return ssa.Bool(guards.Bool, true)
	}
	if p.class == nil {
		return l.isKind(v, p.kinds)
	}
	if p.kinds&v.kinds&types.Object == 0 || v.shape != real {
		return l.isKind(v, p.kinds&^types.Object)
	}
	op := guards.IsInstance
	if p.exact {
		op = guards.IsExactly
	}
	return l.or(l.isKind(v, p.kinds&^types.Object), l.emit(op, asStored(v.ssa, types.Object), l.classToken(p.class)))
}

// learn records that v has passed a test, and unboxes it if it can now be.
func (l *lifter) learn(v *value, p proof) *value {
	v = l.now(v)
	if v.implies(p) {
		return v
	}
	narrowed := v.copied()
	if narrowed.proof = v.only(p.kinds); p.class != nil && narrowed.kinds&types.Object != 0 && !v.isNarrowerThan(p) {
		narrowed.class, narrowed.exact = p.class, p.exact
	}
	raw := asStored(v.ssa, narrowed.kinds)
	narrowed.ssa = raw
	switch kinds := narrowed.kinds; {
	case kinds == 0:
		l.abandon(report.WrongType, "the tests contradict each other")
	case kinds == types.Nil:
		narrowed = nilValue()
	case kinds == types.True, kinds == types.False:
		narrowed = boolValue(kinds == types.True)
	case v.rep() != guards.Boxed:
	case kinds == types.Integer:
		narrowed.boxed, narrowed.ssa = raw, l.emit(guards.UnboxInt, raw)
	case kinds == types.Float:
		narrowed.boxed, narrowed.ssa = raw, l.emit(guards.UnboxFloat, raw)
	case kinds == types.Bool:
		narrowed.boxed, narrowed.ssa = raw, l.emit(guards.UnboxBool, raw)
	case narrowed.isOnHeap() && !raw.IsObject && raw.Const == nil:
		narrowed.ssa = l.emit(guards.UnboxObject, raw)
	}
	if narrowed.ssa != nil && narrowed.ssa.Const == nil {
		narrowed.ssa.Name = v.ssa.Name
	}
	return l.st.become(v, narrowed)
}

// prove guards for a proof.
func (l *lifter) prove(v *value, p proof) *value {
	l.require(l.passes(v, p), report.WrongType, "expected "+p.String())
	return l.learn(v, p)
}

func (l *lifter) proveKind(v *value, kinds types.Kind) *value { return l.prove(v, proof{kinds: kinds}) }

// split follows each alternative that v may be. If rest is nil, any other value fails a guard.
func (l *lifter) split(v *value, alternatives []proof, each func(*value), rest func()) {
	if len(alternatives) == 0 {
		rest()
		return
	}
	p := alternatives[0]
	if len(alternatives) == 1 && rest == nil || l.now(v).implies(p) {
		each(l.prove(v, p))
		return
	}
	if len(l.st.frames) > 0 {
		l.checkpoint() // one for all the branches
	}
	// A failed search for a conforming class is slow, so only the last alternative makes one.
	p.exact = p.class != nil && len(alternatives) > 1
	chance := 1 / (float64(len(alternatives)) + 0.1)
	l.fork(l.passes(v, p), chance, func() { each(l.learn(v, p)) }, func() {
		if p.class == nil {
			l.learn(v, proof{kinds: types.Any &^ p.kinds})
		}
		l.split(v, alternatives[1:], each, rest)
	})
}
