package lift

// A send goes through three stages: dispatch finds the receiver's class, sendTo the method, and callFound calls it.

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/build"
	"github.com/mrbaot/mrbaot/aotgen/intrinsics"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

func (l *lifter) send(c *call) {
	if c.name == "raise" && !c.isExplicit {
		l.EndColdPath(report.Raises, "")
	}
	if c.name == "initialize" {
		l.claimAllocated(c.receiver)
	}
	isOnAnySelf := !c.isExplicit && !c.isByName && !l.frame().method.Library.Bundled && !l.Current(c.receiver).Claim.Known()
	switch {
	case l.isSentToMain(c):
		l.Split(c.receiver, []proof{abstract.Exactly(l.Program.Class(program.MainName))}, func(*value) { l.sendTo(c) }, nil)
	case l.Current(c.receiver).IsResolvable():
		l.sendTo(c)
	case l.sendToAny(c):
	case isOnAnySelf:
		l.sendAtRunTime(c, "")
	default:
		l.dispatch(c, func() { l.sendTo(c) })
	}
}

// isSentToMain reports whether the receiver may be any object, and only the main object has the method.
func (l *lifter) isSentToMain(c *call) bool {
	definers := l.Program.Definers(c.name)
	return l.Current(c.receiver).Proof == l.AnyObject() && len(definers) == 1 && definers[0].Owner.Name == program.MainName
}

// claimAllocated expects what C has allocated for the core's `new` to be of the class that was asked.
func (l *lifter) claimAllocated(object *value) {
	f := l.frame()
	asked := l.Current(f.regs[f.receiverSlot()])
	if f.method.Name != "new" || !isBundled(f.method) || asked == nil {
		return
	}
	class := asked.ConstantClass()
	if class != nil && types.KindOf(class.Name) == types.Object {
		l.Claimed(object, types.Claim{Kinds: types.Object, Classes: []types.ClassRef{{Name: class.Name}}})
	}
}

// sendByName makes the call that __send__ stands for, in which an operator is an ordinary method.
func (l *lifter) sendByName(c *call) {
	operator, isOperator := build.Operators[c.name]
	if !isOperator || c.name == "/" || len(c.args) != 1 || c.block != nil {
		l.send(c)
		return
	}
	guess := *c
	guess.isArithmetic = true
	l.dispatch(&guess, func() {
		left := l.Current(c.receiver)
		fact := l.BuiltinFact(left.Proof, c.name, c.isExplicit)
		// The methods for ordering differ from their opcodes on large numbers.
		if fact == nil || left.Kinds&abstract.Numeric == 0 || operator.OnInts.Result != guards.Int {
			l.sendTo(c)
			return
		}
		l.Rely(*fact)
		l.arithmetic(c, operator.AsMethod())
	})
}

// lookup gives the method that the model expects the call to find, or nil.
func (l *lifter) lookup(receiver proof, c *call) *program.Method {
	class := l.ClassOf(receiver)
	if class != nil && c.after != nil {
		return class.LookupAfter(c.after, c.name)
	}
	return l.Find(receiver, c.name)
}

// universalNames are those of the methods that few classes override.
var universalNames = []string{
	"nil?", "!", "!=", "is_a?", "kind_of?", "equal?", "__send__", "===", "respond_to?", "instance_of?", "class",
}

// sendToAny serves the methods that all objects share, without asking for the receiver's class.
func (l *lifter) sendToAny(c *call) bool {
	receiver := l.Current(c.receiver)
	m := l.lookup(l.AnyObject(), c)
	mayBeClass := c.name == "===" && receiver.Kinds&types.Object != 0
	others := keep(l.Program.Definers(c.name), func(other *program.Method) bool { return other != m })
	areOthersBundled := len(keep(others, isBundled)) == len(others)
	isFunction := !c.isExplicit && areOthersBundled
	isEveryones := len(others) == 0 || (slices.Contains(sendingNames, c.name) && areOthersBundled)
	claimed, _ := l.ExpectedProofs(receiver)
	isVague := c.isFallback || len(claimed) == 0 || len(l.withDifferingDescendants(claimed)) > l.Policy.MostClasses(c.block != nil)
	isUniversal := slices.Contains(universalNames, c.name) || (c.isExplicit && isEveryones && isVague)
	if m == nil || l.avoids(m) || !(isUniversal || isFunction) || mayBeClass {
		return false
	}
	if !isUniversal && slices.ContainsFunc(claimed, func(p proof) bool { return p.Class != nil && l.lookup(p, c) != m }) {
		return false
	}
	fact := l.factOf(l.AnyObject(), m, c)
	if fact == nil || (m.Kind == program.CFunction && !m.Library.Bundled) {
		return false
	}
	if m.Kind == program.CFunction && !intrinsics.Serves(types.Object, c.name) {
		return false
	}
	checked := types.Kind(0)
	if isUniversal {
		checked = l.relyOnCoreKinds(c, m)
	}
	fact = l.Rely(*fact)
	switch {
	case receiver.Kinds.Within(checked):
	case receiver.Rep() != guards.Boxed:
		return false
	case receiver.Expected().Kinds.Within(checked) && !slices.Contains(sendingNames, c.name):
		l.ProveKind(receiver, checked)
	default:
		l.RequireFinds(receiver, checked, fact)
	}
	l.callFound(c, m, fact)
	return true
}

// relyOnCoreKinds gives the likely core kinds of the receiver that answer as Object's method m does, and relies on that.
func (l *lifter) relyOnCoreKinds(c *call, m *program.Method) (checked types.Kind) {
	for _, kind := range (l.Current(c.receiver).LikelyKinds() &^ types.Object).Each() {
		own := l.lookup(abstract.OfKinds(kind), c)
		if own == m || (c.name == "nil?" && build.IsBuiltin(own) && l.FollowsRuleOf(own)) {
			l.Rely(*l.factOf(abstract.OfKinds(kind), own, c))
			checked |= kind
		}
	}
	return checked
}

// factOf gives the fact that the call finds m, or nil if the VM must make the call.
func (l *lifter) factOf(receiver proof, m *program.Method, c *call) *ssa.Dep {
	fact := &ssa.Dep{Receiver: l.ClassOf(receiver), Name: c.name, Public: c.isExplicit, After: c.after}
	if c.isExplicit && !l.IsPublic(m) {
		if c.isByName || !l.mayCallProtected(m) {
			return nil
		}
		fact.Protected = true
	}
	switch m.Kind {
	case program.Bytecode:
		fact.Kind, fact.Body = ssa.FindsBytecode, m.Body
	case program.AttrReader:
		fact.Kind, fact.Ivar = ssa.FindsReader, m.Ivar
	case program.AttrWriter:
		fact.Kind, fact.Ivar = ssa.FindsWriter, m.Ivar
	case program.CFunction:
		fact.Kind, fact.Owner = ssa.FindsBuiltin, m.Owner
	case program.Opaque:
		return l.opaqueFact(fact, m)
	}
	return fact
}

// mayCallProtected reports whether the current frame may call m with a receiver, and relies on it.
func (l *lifter) mayCallProtected(m *program.Method) bool {
	self := l.self()
	if m.Visibility == program.Private || !l.VM.AdmitsProtected {
		return false
	}
	if !self.IsResolvable() || !l.ClassOf(self.Proof).IsA(m.Owner) {
		return false
	}
	l.IsA(self, m.Owner)
	return true
}

// opaqueFact completes the fact for what Struct.new defined, or for what the core spells out as opcodes.
func (l *lifter) opaqueFact(fact *ssa.Dep, m *program.Method) *ssa.Dep {
	switch {
	case l.structOf(m) != nil:
		return l.structFact(fact, m)
	case m.Library != l.Program.Libraries[0]:
		return nil
	case m.Owner.Name == "Proc":
		fact.Kind = ssa.FindsProcCall
	case l.VM.Handwritten[m.Name] != nil:
		fact.Kind, fact.Body = ssa.FindsBytecode, l.VM.Handwritten[m.Name]
	default:
		return nil
	}
	return fact
}

// sendTo makes a call whose receiver's class is known.
func (l *lifter) sendTo(c *call) {
	l.noteReceiver(c.receiver)
	receiver := l.searchedProof(c)
	m := l.lookup(receiver, c)
	var fact *ssa.Dep
	switch {
	case m == nil || l.avoids(m):
	case m.Kind == program.CFunction && (!m.Library.Bundled || !l.Current(c.receiver).IsResolvable()):
	default:
		fact = l.factOf(receiver, m, c)
	}
	if fact == nil {
		l.sendAtRunTime(c, "")
		return
	}
	l.callFound(c, m, fact)
}

// callFound calls the method that the fact names.
func (l *lifter) callFound(c *call, m *program.Method, fact *ssa.Dep) {
	isServed := true
	switch fact.Kind {
	case ssa.FindsBytecode:
		if !l.replaceCoreRuby(c, m, fact) {
			l.callBytecode(c, l.withBody(m, fact.Body), fact)
		}
	case ssa.FindsProcCall:
		l.Rely(*fact)
		l.callProc(c)
	case ssa.FindsBuiltin:
		isServed = l.FollowsRuleOf(m) && (l.fillFromBlock(c, fact) || l.builtinOfHeir(c, fact) || l.builtin(c, fact))
	case ssa.FindsStructNew:
		isServed = l.newStruct(c, fact)
	default:
		isServed = c.isPlain() && l.Current(c.receiver).Kinds == types.Object && l.accessor(c, m, fact)
	}
	if !isServed {
		l.sendAtRunTime(c, "")
	}
}

// accessor lifts a method that attr_accessor or Struct.new made, and says whether it had a way to.
func (l *lifter) accessor(c *call, m *program.Method, fact *ssa.Dep) bool {
	switch {
	case fact.Kind == ssa.FindsMember:
		return l.accessMember(c, m, fact)
	case fact.Kind == ssa.FindsReader && len(c.args) == 0:
		l.Rely(*fact)
		l.finishClaimed(c.dest, l.Read(c.receiver, m.Ivar, l.resultClaim()))
	case fact.Kind == ssa.FindsWriter && len(c.args) == 1:
		l.Rely(*fact)
		l.Write(c.receiver, m.Ivar, c.args[0])
		l.finish(c.dest, c.args[0])
	default:
		return false
	}
	return true
}

// withBody gives a handwritten method its bytecode.
func (s *session) withBody(m *program.Method, body *rite.Irep) *program.Method {
	if m.Body == body {
		return m
	}
	if s.handwritten[body] == nil {
		whole := *m
		whole.Kind, whole.Body, whole.Original = program.Bytecode, body, m.Name
		s.handwritten[body] = &whole
	}
	return s.handwritten[body]
}
