package lift

// A forwarder is the lambda that Symbol#to_proc or Method#to_proc makes. It only passes its arguments on, and its
// variables all hold its maker's self. So native code can make one without running its maker, and a call of a real one is
// inlined, which saves an Array and a Hash for the arguments.

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/build"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// forwarder describes one kind.
type forwarder struct {
	self   proof // of its maker
	lambda *rite.Irep
}

// forwarderOf gives the kind that to_proc makes of such a receiver, or nil if it does anything else.
func (l *lifter) forwarderOf(self proof) *forwarder {
	m := l.Find(self, "to_proc")
	if !onlyMakesLambda(m) || (m.Body.Has(rite.SSendB) && l.BuiltinFact(self, "lambda", false) == nil) {
		return nil
	}
	return &forwarder{self: self, lambda: m.Body.Children[0]}
}

// onlyMakesLambda reports whether a method does nothing but copy self to its one local, if it has one, and return a lambda
// that only reads those.
func onlyMakesLambda(m *program.Method) bool {
	if m == nil || m.Kind != program.Bytecode || m.Name != m.Original || m.Body.Params() != (rite.Params{}) {
		return false
	}
	insns, local := m.Body.Insns[1:], noRegister
	if len(insns) > 2 && insns[0].Op == rite.LoadSelf && insns[0].A < m.Body.NLocals {
		insns, local = insns[1:], insns[0].A
	}
	hasOps := func(ops ...rite.Op) bool {
		return slices.EqualFunc(insns, ops, func(in rite.Insn, op rite.Op) bool { return in.Op == op })
	}
	callsLambda := hasOps(rite.Block, rite.SSendB, rite.Return) && insns[1].Sym == "lambda"
	if !callsLambda && !hasOps(rite.Lambda, rite.Return) {
		return false
	}
	if insns[len(insns)-1].A != insns[len(insns)-2].A {
		return false // it returns something else
	}
	lambda := m.Body.Children[0]
	readsOther := slices.ContainsFunc(lambda.FreeVariables(), func(v rite.Upvar) bool { return v != rite.Upvar{Register: local} })
	usesMaker := lambda.Has(rite.SetUpvar, rite.BlkPush, rite.ArgAry, rite.Super) || lambda.Mentions("block_given?")
	return !readsOther && !usesMaker && len(lambda.Children) == 0
}

const noRegister = -1

// methodForwarder gives the kind for Method objects, or nil if the program holds no method that native code could call.
func (l *lifter) methodForwarder() *forwarder {
	class := l.Program.Class("Method")
	if class == nil || len(l.heldNames()) == 0 {
		return nil
	}
	return l.forwarderOf(abstract.Like(class))
}

func (l *lifter) relyOnMaker(kind *forwarder) {
	l.Rely(ssa.Dep{Kind: ssa.FindsBytecode, Receiver: l.ClassOf(kind.self), Name: "to_proc", Body: kind.lambda.Parent})
	if kind.lambda.Parent.Has(rite.SSendB) {
		l.Rely(*l.BuiltinFact(kind.self, "lambda", false))
	}
}

// symbolProc gives the Proc of a constant Symbol, which need not be made. For any other value it gives nil.
func (l *lifter) symbolProc(v *value) *value {
	name, isSymbol := v.ConstantSymbol()
	if !isSymbol {
		return nil
	}
	kind := l.forwarderOf(v.Proof)
	if kind == nil {
		return nil
	}
	l.relyOnMaker(kind)
	return abstract.NewSymbolProc(name, kind.lambda)
}

// madeForwarder makes the Proc of a value that is expected to be a Symbol or a Method. For any other it gives nil.
func (l *lifter) madeForwarder(v *value) *value {
	expected, _ := l.ExpectedProofs(v)
	for _, kind := range []*forwarder{l.forwarderOf(abstract.OfKinds(types.Symbol)), l.methodForwarder()} {
		if kind != nil && len(expected) == 1 && expected[0].Implies(kind.self) {
			l.relyOnMaker(kind)
			return l.makeForwarder(kind.lambda, l.Prove(v, kind.self))
		}
	}
	return nil
}

// makeForwarder makes the lambda, with the env that its maker would have left.
func (l *lifter) makeForwarder(lambda *rite.Irep, self *value) *value {
	maker := lambda.Parent
	boxed := l.Box(self)
	l.Checkpoint() // no exit may see it half filled
	upper := l.Emit(guards.MethodProc, bodyToken(maker))
	length, block := ssa.Token(maker.NLocals), ssa.Token(maker.Params().BlockRegister())
	env := l.Emit(guards.ClosedEnv, abstract.Nil().SSA, upper, build.SymbolToken("to_proc"), length, block)
	made := abstract.Known(l.Emit(guards.NewDetached, bodyToken(lambda), build.FlagToken(true), env, upper), types.Proc)
	made.SSA.IsObject = true
	for _, variable := range append(lambda.FreeVariables(), rite.Upvar{}) {
		l.Emit(guards.FillEnv, env, ssa.Token(variable.Register), boxed)
	}
	return made
}

// realForwarders lists the kinds that a call of a real Proc may meet.
func (l *lifter) realForwarders() (kinds []*forwarder) {
	given := l.givenAsBlocks()
	if kind := l.forwarderOf(abstract.OfKinds(types.Symbol)); kind != nil && len(given.symbols) > 0 {
		kinds = append(kinds, kind)
	}
	if kind := l.methodForwarder(); kind != nil && given.hasMethods {
		kinds = append(kinds, kind)
	}
	return kinds
}

// callIfForwarder follows a call of a real Proc for each of those kinds, and then for any other.
func (l *lifter) callIfForwarder(c *call, kinds []*forwarder, otherwise func()) {
	if len(kinds) == 0 {
		otherwise()
		return
	}
	if c.packed != nil {
		l.Fork(l.Emit(guards.IntEq, l.SizeOf(c.packed), build.Integer(1)), chanceOfTarget, func() {
			spread := *c
			spread.packed, spread.args = nil, l.AllElements(c.packed, 1)
			l.callIfForwarder(&spread, kinds, otherwise)
		}, otherwise)
		return
	}
	kind := kinds[0]
	l.relyOnMaker(kind)
	isOfKind := l.Emit(guards.IsLambdaOf, l.Box(c.receiver), bodyToken(kind.lambda))
	l.Fork(isOfKind, chanceOfTarget, func() { l.inlineForwarder(c, kind) }, func() { l.callIfForwarder(c, kinds[1:], otherwise) })
}

func (l *lifter) inlineForwarder(c *call, kind *forwarder) {
	proc := l.Current(c.receiver)
	act := &activation{irep: kind.lambda, site: l.siteOf(kind.lambda), isBlock: true, isLambda: true, home: noHome, forwarder: kind}
	act.method = l.Program.MethodOf(kind.lambda)
	inlined := new(*c)
	inlined.receiver, inlined.proc = l.variableOfForwarder(proc, kind, 0), proc
	b := l.bind(inlined, kind.lambda.Params(), true)
	act.opening = inlined.opening
	act.opening.Home, act.opening.Original = noHome, act.method.Name
	l.enter(act, b, proc, c.block)
}

func (l *lifter) variableOfForwarder(proc *value, kind *forwarder, register int) *value {
	slot := l.Emit(guards.FindUpvar, l.Box(proc), ssa.Token(0), ssa.Token(register))
	return l.Prove(abstract.Known(l.Emit(guards.Load, slot), types.Any), kind.self)
}

// mayInlineForwarder reports whether a call has a form that can be bound without asking for its target again.
func (l *lifter) mayInlineForwarder(c *call) bool {
	hasReceiver := len(c.args) > 0 || (c.packed != nil && isBundled(l.frame().method)) // Enumerable passes a splat of one
	return hasReceiver && c.keywords == nil && c.block == nil && l.frame().forwarder == nil
}

// blockGifts is what the program passes with & to methods that may keep it.
type blockGifts struct {
	symbols    []string
	hasMethods bool
}

// givenAsBlocks reads that from the bytecode, since the code that sets a program up is seldom lifted.
func (s *session) givenAsBlocks() *blockGifts {
	if s.gifts != nil {
		return s.gifts
	}
	s.gifts = &blockGifts{}
	for _, library := range append(slices.Clip(s.adopted), s.library) {
		if library.Code != nil && !library.Bundled {
			library.Code.Walk(s.noteGifts)
		}
	}
	return s.gifts
}

func (s *session) noteGifts(body *rite.Irep) {
	for i := 1; i < len(body.Insns); i++ {
		given, send := &body.Insns[i-1], &body.Insns[i]
		isAsked := send.Op.IsSend() && send.Sym == "to_proc"
		isKept := send.Sym == "new" || send.Sym == "proc" || send.Sym == "lambda"
		isOnlyCalled := !isKept && len(keep(s.Program.Definers(send.Sym), isBundled)) == len(s.Program.Definers(send.Sym))
		switch {
		case !isAsked && !send.PassesBlock():
		case given.Op.IsSend() && given.Sym == "method":
			s.gifts.hasMethods = true
		case given.Op != rite.LoadSym || slices.Contains(s.gifts.symbols, given.Sym):
		case isAsked || !isOnlyCalled || s.isSentToEnumerator(body, i):
			s.gifts.symbols = append(s.gifts.symbols, given.Sym)
		}
	}
}

// noteMadeSymbolProc adds a Symbol whose Proc native code makes, since its callee could not be inlined.
func (s *session) noteMadeSymbolProc(name string) {
	gifts := s.givenAsBlocks()
	if slices.Contains(gifts.symbols, name) || !s.Policy.CompilesOthersTargets() {
		return
	}
	gifts.symbols = append(gifts.symbols, name)
	for _, u := range s.units {
		u.isDirty = u.isDirty || u.callsProcs
	}
}

// namedByGifts lists the methods that a real forwarder of a Symbol is expected to send to.
func (s *session) namedByGifts() (methods []*program.Method) {
	for _, name := range s.givenAsBlocks().symbols {
		methods = append(methods, s.Program.Definers(name)...)
	}
	return methods
}
