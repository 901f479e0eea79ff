package lift

import (
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// byIdentity holds the kinds whose builtin == is identity.
const byIdentity = types.Nil | types.Bool | types.Symbol

// identical is the VM's own test for the same object.
func (l *lifter) identical(a, b *value) *ssa.Value {
	a, b = l.now(a), l.now(b)
	if b.kinds.Single() && b.kinds.Within(types.Nil|types.Bool) {
		a, b = b, a
	}
	switch {
	case a.kinds&b.kinds == 0:
		return ssa.Bool(guards.Bool, false)
	case a.kinds.Single() && a.kinds.Within(types.Nil|types.Bool):
		return l.isKind(b, a.kinds)
	case a.shape != real && a.kinds&types.Nil == 0, b.shape != real && b.kinds&types.Nil == 0:
		if a.shape != owned && b.shape != owned || a == b {
			return ssa.Bool(guards.Bool, a == b)
		}
	case a.kinds|b.kinds == types.Integer:
		return l.emit(guards.IntEq, a.ssa, b.ssa)
	case a.isSameBox(b):
		// Only a NaN may differ from itself.
		l.require(l.emit(guards.Identical, a.ssa, b.ssa), report.OutOfDomain, "NaN")
		return ssa.Bool(guards.Bool, true)
	case a.rep() == guards.Bool && b.rep() == guards.Bool:
		return l.emit(guards.SameBool, a.ssa, b.ssa)
	}
	return l.emit(guards.Identical, l.peek(a), l.peek(b))
}

// equalityDeps gives the facts under which == of a core kind is the builtin, or false.
func (l *lifter) equalityDeps(kind types.Kind) ([]*ssa.Dep, bool) {
	p := proof{kinds: kind}
	if dep := l.builtinDep(p, "==", true); dep != nil {
		return []*ssa.Dep{dep}, true
	}
	// Older VMs compare Symbols by Comparable#==, which comes to identity.
	m := l.classOf(p).Lookup("==")
	if kind != types.Symbol || m == nil || m.Kind != program.Bytecode || !m.Library.Bundled || m.Owner.Name != "Comparable" {
		return nil, false
	}
	deps := []*ssa.Dep{{Kind: ssa.FindsBytecode, Receiver: l.classOf(p), Name: "==", Body: m.Body, Public: true}, l.builtinDep(p, "<=>", false)}
	for _, name := range []string{"==", "equal?"} {
		deps = append(deps, l.builtinDep(proof{kinds: types.Nil}, name, true), l.builtinDep(proof{kinds: types.Integer}, name, true))
	}
	for _, dep := range deps {
		if dep == nil {
			return nil, false
		}
	}
	return deps, true
}

// plainKinds relies on the builtin == for each of the kinds that has it, and gives those.
func (l *lifter) plainKinds(kinds types.Kind) (plain types.Kind) {
	for _, kind := range (kinds & (byIdentity | numeric | types.String)).Each() {
		if deps, ok := l.equalityDeps(kind); ok {
			plain |= kind
			for _, dep := range deps {
				l.rely(*dep)
			}
		}
	}
	return plain
}

// equal gives a == b where that needs no branch and no call, and otherwise nil. The opcode compares numbers itself.
func (l *lifter) equal(a, b *value, isOpcode bool) *ssa.Value {
	a, b = l.guess(a), l.now(b)
	isPlain := func() bool { return l.plainKinds(a.kinds) == a.kinds }
	if a.kinds&(numeric|types.String) != 0 && a.kinds.Within(numeric|types.String|types.Nil) {
		b = l.guess(b)
	}
	switch {
	case a.isSameBox(b):
		return l.identical(a, b) // the VM tests for one object first
	case a.kinds.Single() && b.kinds.Single() && (a.kinds | b.kinds).Within(numeric):
		if isOpcode || isPlain() {
			return l.arithmetic(operator{ints: guards.IntEq, floats: guards.FloatEq}, a, b).ssa
		}
	case a.kinds == types.Symbol && isOpcode && l.VM.ComparesSymbols:
		return l.identical(a, b)
	case !a.kinds.Within(byIdentity|numeric|types.String) || !isPlain():
	case a.kinds.Within(byIdentity), b.kinds.Within(byIdentity):
		return l.identical(a, b)
	case a.rep() == guards.Int && b.rep() == guards.Int:
		return l.emit(guards.IntEq, l.held(a, guards.Int, a.kinds|b.kinds), l.held(b, guards.Int, a.kinds|b.kinds))
	case a.asChar(l.VM.UTF8) != nil && b.asChar(l.VM.UTF8) != nil:
		return l.emit(guards.CharEq, a.asChar(l.VM.UTF8), b.asChar(l.VM.UTF8))
	case a.hasText() && b.hasText():
		equal := l.and(l.isKind(a, types.String), l.and(l.isKind(b, types.String), l.textsEqual(a, b)))
		if a.kinds&b.kinds&types.Nil != 0 {
			return l.or(equal, l.and(l.isKind(a, types.Nil), l.isKind(b, types.Nil)))
		}
		return equal
	case b.kinds&types.Object == 0 && a.kinds&b.kinds == 0 && (a.kinds&numeric == 0 || b.kinds&numeric == 0):
		return ssa.Bool(guards.Bool, false)
	}
	return nil
}

// guess guards for the one core kind that a value is expected to be, or an Integer that may be nil.
func (l *lifter) guess(v *value) *value {
	v = l.now(v)
	switch expected := v.expected().Kinds; {
	case v.shape != real || v.rep() != guards.Boxed || v.isConstant() && v.kinds.Single():
	case expected.Single() && expected != types.Object && expected != types.Nil:
		return l.proveKind(v, expected)
	case expected == types.Integer|types.Nil:
		v = l.proveKind(v, expected)
		optional := made(l.held(v, guards.Int, expected), expected)
		optional.boxed = v.ssa
		return l.st.become(v, optional)
	}
	return v
}

// compare follows a == b with its result, as mrb_equal and the opcode find it. If the receiver
// has an == of its own, other is followed instead.
func (l *lifter) compare(c *call, isOpcode bool, follow func(*ssa.Value), other func()) {
	a, b := c.receiver, c.args[0]
	if result := l.equal(a, b, isOpcode); result != nil {
		follow(result)
		return
	}
	a, b = l.now(a), l.now(b)
	switch alternatives, _ := l.expectedProofs(a); {
	case !a.resolvable() && len(alternatives) > 0 && len(alternatives) <= mostAlternatives:
		l.split(a, alternatives, func(*value) { l.compare(c, isOpcode, follow, other) }, nil)
	case a.resolvable() && l.plainKinds(a.kinds) == 0:
		if dep := l.builtinDep(a.proof, "==", true); dep != nil && dep.Owner.Name == "BasicObject" {
			l.rely(*dep)
			follow(l.identical(a, b))
			return
		}
		l.fork(l.identical(a, b), 0.2, func() { follow(ssa.Bool(guards.Bool, true)) }, other)
	case a.resolvable():
		l.compareWithAny(a, b, func() { l.compare(c, isOpcode, follow, other) }, follow)
	case b.kinds == types.String || b.kinds&numeric != 0 && b.kinds.Single():
		l.compareWithAny(b, a, func() { l.compare(c, isOpcode, follow, other) }, func(result *ssa.Value) {
			l.requirePlainEquality(a)
			follow(result)
		})
	default:
		l.requirePlainEquality(a)
		follow(l.emit(guards.PlainEqual, l.peek(a), l.peek(b)))
	}
}

// requirePlainEquality guards for a value whose == is the builtin of an Integer or a String, or identity.
func (l *lifter) requirePlainEquality(v *value) {
	plain := l.plainKinds(l.now(v).kinds &^ types.Float)
	if dep := l.builtinDep(proof{kinds: types.Object, class: l.Program.Class("Object")}, "==", true); dep != nil && dep.Owner.Name == "BasicObject" {
		l.requireFinds(v, plain, l.rely(*dep))
		return
	}
	l.proveKind(v, plain)
}

// compareWithAny compares a String or a number with a value of any class.
func (l *lifter) compareWithAny(known, v *value, again func(), follow func(*ssa.Value)) {
	alternatives := []proof{{kinds: known.kinds}}
	if known.kinds&numeric != 0 && !l.VM.NoFloat {
		alternatives = append(alternatives, proof{kinds: numeric &^ known.kinds})
	}
	l.split(v, alternatives, func(*value) { again() }, func() {
		// A subclass of String, a Bignum or a Rational may be equal too.
		if rest := l.now(v); rest.kinds&types.Object != 0 && rest.shape == real && known.kinds == types.String {
			l.require(l.not(l.emit(guards.IsBuiltFrom[types.String], rest.ssa)), report.WrongType, "a subclass of String")
		} else if known.kinds != types.String {
			l.proveKind(rest, types.Any&^types.Object)
		}
		follow(ssa.Bool(guards.Bool, false))
	})
}

func (l *lifter) equalOpcode(register int) {
	c := &call{name: "==", receiver: l.get(register), args: l.getAll(register+1, 1), dest: register, isExplicit: true}
	l.compare(c, true, func(result *ssa.Value) {
		v := boolean(result)
		if b := l.now(c.args[0]); b.kinds == types.Nil {
			v.test = &test{subject: c.receiver, yes: types.Nil, no: types.Any &^ types.Nil}
		}
		l.finish(register, v)
	}, func() { l.sendTo(c) })
}

// isA gives v.is_a?(class).
func (l *lifter) isA(v *value, class *program.Class) *value {
	v = l.now(v)
	kind := types.KindOf(class.Name)
	if class.Attached != nil {
		kind = types.Object
	}
	var result *value
	switch op := guards.IsBuiltFrom[kind]; {
	case kind != types.Object && (op == nil || v.kinds&types.Object == 0 || v.shape != real || v.isPlainObject()):
		result = boolean(l.isKind(v, kind))
		result.test = &test{subject: v, yes: kind, no: types.Any &^ kind}
	case kind != types.Object:
		result = boolean(l.emit(op, v.ssa))
		result.test = &test{subject: v, yes: kind | types.Object, no: types.Any &^ kind, claim: types.Claim{Kinds: kind}}
	case v.resolvable() && (v.exact || v.class == nil || v.class.IsA(class)):
		dep := ssa.Dep{Kind: ssa.IsKindOf, Receiver: l.classOf(v.proof), Owner: class}
		if dep.Receiver.IsA(class) {
			dep.Int = 1
		}
		return boolValue(l.rely(dep).Int != 0)
	default:
		result = boolean(l.emit(guards.IsKindOf, l.peek(v), l.classToken(class)))
		result.test = &test{subject: v, yes: types.Any, no: types.Any, claim: l.claimOfInstances(class)}
	}
	return result
}

func (l *lifter) claimOfInstances(class *program.Class) (claim types.Claim) {
	for _, c := range append(l.Program.Descendants(class), class) {
		if !c.IsModule && c.Attached == nil && c.Name != "Numeric" {
			one := types.Claim{Kinds: types.KindOf(c.Name)}
			if one.Kinds == types.Object {
				one.Classes = []types.ClassRef{{Name: c.Name}}
			}
			if claim.Kinds == 0 {
				claim = one
			}
			claim = unionClaims(claim, one)
		}
	}
	return claim
}
