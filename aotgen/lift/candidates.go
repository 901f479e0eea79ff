package lift

// Which methods a lookup at run time may find, and which of those are worth compiling as targets.

import (
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/program"
)

// candidates are the methods that a call may find, and that can be targets.
type candidates struct {
	methods []*program.Method
	hasAny  bool // some target may be found
	areAll  bool // the model knows of nothing else that the call could find
}

func (l *lifter) candidatesFor(c *call) candidates {
	known := l.mayBeFound(c)
	found := candidates{areAll: len(known) > 0 && c.variableName == nil}
	for _, m := range known {
		if l.canBeTarget(m, c) {
			found.methods = append(found.methods, m)
		}
		found.areAll = found.areAll && l.canBeTarget(m, c) && !l.waits[m] && m.Kind != program.Opaque && !callsHeldMethod(m)
	}
	found.hasAny = len(found.methods) > 0 || (len(known) == 0 && l.hasUnknownNames)
	return found
}

// mayBeFound lists the methods of the model that a call may find.
func (l *lifter) mayBeFound(c *call) []*program.Method {
	receiver := l.searchedProof(c)
	switch {
	case c.variableName != nil && l.frame().forwarder != nil:
		return l.namedByGifts()
	case c.variableName != nil:
		return append(l.likelyNamed(l.namedByVariable(receiver)), l.heldIterators()...)
	case c.after != nil && c.after.IsModule && l.lookup(receiver, c) == nil:
		return keep(l.Program.Definers(c.name), func(m *program.Method) bool { return !m.Owner.IsModule && c.fits(m) })
	case receiver.IsResolvable():
		return l.mayBeFoundIn(receiver, c)
	}
	definers := keep(l.Program.Definers(c.name), c.fits)
	claimed, _ := l.ExpectedProofs(l.Current(c.receiver))
	mayCatchCall := func(m *program.Method) bool {
		isClaimed := slices.ContainsFunc(claimed, func(p proof) bool { return slices.Contains(l.mayBeFoundIn(p, c), m) })
		return !isBundled(m) && (len(definers) == 0 || isClaimed)
	}
	return slices.Concat(definers, keep(l.Program.Definers("method_missing"), mayCatchCall))
}

// keep gives the methods that match, and leaves the model's list as it is.
func keep(methods []*program.Method, matches func(*program.Method) bool) []*program.Method {
	return slices.DeleteFunc(slices.Clone(methods), func(m *program.Method) bool { return !matches(m) })
}

// mayBeFoundIn is mayBeFound for a receiver of a known class.
func (l *lifter) mayBeFoundIn(receiver proof, c *call) []*program.Method {
	if m := l.lookup(receiver, c); m != nil {
		return []*program.Method{m}
	}
	isOfSubclass := func(m *program.Method) bool { return receiver.Class != nil && m.Owner.IsA(receiver.Class) }
	if definers := l.Program.Definers(c.name); slices.ContainsFunc(definers, isOfSubclass) && c.after == nil && !receiver.Exact {
		return keep(definers, isOfSubclass)
	}
	if missing := l.Find(receiver, "method_missing"); missing != nil && !isBundled(missing) && c.after == nil {
		return []*program.Method{missing}
	}
	return nil
}

// namedByVariable lists the methods that a receiver may have. Of the core's Ruby, those that the program names count.
func (l *lifter) namedByVariable(receiver proof) (methods []*program.Method) {
	if !receiver.IsResolvable() {
		return append(slices.DeleteFunc(slices.Clone(l.compiled), (*program.Method).IsScope), l.spelledFunctions()...)
	}
	class := l.ClassOf(receiver)
	for _, owner := range class.Ancestors() {
		for _, name := range sortedKeys(owner.Methods) {
			m := owner.Methods[name]
			isSpelledOut := l.Policy.CompilesOthersTargets() && l.spelledNames()[name]
			if (l.isOwn(m) || !isEveryObjects(owner)) && (!isBundled(m) || m.Kind == program.CFunction || isSpelledOut) {
				methods = append(methods, m)
			}
		}
	}
	return methods
}

func isBundled(m *program.Method) bool { return m.Library.Bundled }

// canBeTarget reports whether native code could call m if a lookup found it.
func (l *lifter) canBeTarget(m *program.Method, c *call) bool {
	switch {
	case m.Owner.Name == "" && m.Kind != program.Opaque:
		return false
	case m.Kind == program.CFunction:
		return l.isLight(m) || c.evaluatesBlock(m) || (callsHeldMethod(m) && len(l.heldNames()) > 0)
	case c.after != nil && m.Kind != program.Bytecode:
		return m.Member != ""
	case m.Kind == program.Bytecode && takesElementsByFiber(m):
		return false
	case m.Kind == program.Bytecode:
		receiver := l.searchedProof(c)
		isOneOfMany := receiver.Class != nil && receiver.Class.IsModule // any class may include it
		isInUse := !isBundled(m) || l.mayHaveInstances(m.Owner)
		isExpected := receiver.IsResolvable() && (!isOneOfMany || (l.Policy.CompilesOthersTargets() && isInUse))
		isExpected = isExpected || (l.frame().forwarder != nil && isInUse) || l.mayBeEnumerated(m)
		isWorthCompiling := (l.isOwn(m) && !l.isUnused(m)) || isExpected || (!isBundled(m) && l.Policy.CompilesOthersTargets())
		return isWorthCompiling && !l.isAwkwardAlias(m) && !l.avoids(m) && !isTooLarge(m.Body)
	case m.Kind == program.Opaque:
		return !isBundled(m)
	}
	return true
}

// isAwkwardAlias reports whether m is an alias whose frame needs more than its definition's class and name.
func (s *session) isAwkwardAlias(m *program.Method) bool {
	if m.Name == m.Original {
		return false
	}
	definition := s.Program.MethodOf(m.Body)
	return definition == nil || definition.Owner != m.Owner || m.Body.CallsSuper()
}
