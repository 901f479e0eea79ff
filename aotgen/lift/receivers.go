package lift

// A body is compiled once for each class of receiver that would behave differently, up to a limit. Past that it is
// compiled for any receiver, and its calls on self are found at run time.

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// receiversOf lists what a root is compiled for, in the order in which its start tests for them.
func (s *session) receiversOf(key rootKey) []proof {
	m := key.method
	switch {
	case m.Role == program.ClassBody && !key.isBlock() && m.Owner.Attached.Attached == nil:
		return []proof{abstract.Like(m.Owner)}
	case m.Role == program.ClassBody, key.isBlock() && isBundled(m):
		return []proof{abstract.Anything}
	case m.Role == program.TopLevel && key.isBlock() && s.isRebound(key.body):
		return []proof{abstract.Anything}
	case isEveryObjects(m.Owner) && (m.Library.IsScript || key.isBlock()):
		return []proof{s.AnyObject()}
	case isEveryObjects(m.Owner):
		return []proof{s.AnyObject(), abstract.Anything}
	case key.isBlock() && s.isRebound(key.body):
		return []proof{abstract.Anything}
	}

	var receivers []proof
	for _, class := range s.Program.Descendants(m.Owner) {
		self := instancesOf(class)
		if mayRun(class, m) && (self.Class == nil || s.differsFrom(class, m.Owner)) {
			receivers = append(receivers, self)
		}
	}
	if len(receivers) > policy.MostReceivers || (key.isBlock() && len(receivers) > 1) {
		return []proof{abstract.Anything}
	}
	receivers = append(receivers, instancesOf(m.Owner))
	mayBeEvaluated := key.isBlock() && s.hasEvaluatedBlocks
	if mayBeEvaluated || (!key.isBlock() && s.mayBeWrapped(m)) {
		receivers = append(receivers, abstract.Anything)
	}
	return receivers
}

// mayBeWrapped reports whether an object may be extended with a module whose method goes on to m by super.
func (s *session) mayBeWrapped(m *program.Method) bool {
	wraps := func(other *program.Method) bool {
		return other.Owner.IsModule && !isBundled(other) && other.Body != nil && other.Body.CallsSuper()
	}
	return s.extendsObjects && !m.Owner.IsModule && slices.ContainsFunc(s.Program.Definers(m.Name), wraps)
}

// mayRun reports whether a call of m's name on an instance of the class is expected to reach m, at once or by super.
func mayRun(class *program.Class, m *program.Method) bool {
	found := class.Lookup(m.Name)
	if found == nil || found.Body == nil || found.Body == m.Body || found.Owner == m.Owner {
		return found != nil
	}
	return found.Body.CallsSuper()
}

func instancesOf(class *program.Class) proof {
	if kind := types.KindOf(class.Name); kind != types.Object && class.Attached == nil {
		return abstract.OfKinds(kind)
	}
	return abstract.Like(class)
}

// differsFrom reports whether a class of the gem answers any call of its ancestor's code differently.
func (s *session) differsFrom(class, ancestor *program.Class) bool {
	pair := [2]*program.Class{class, ancestor}
	differs, isKnown := s.differs[pair]
	if !isKnown {
		differs = s.findDifference(class, ancestor)
		s.differs[pair] = differs
	}
	return differs
}

func (s *session) findDifference(class, ancestor *program.Class) bool {
	library := class.Library
	if class.Attached != nil {
		library = class.Attached.Library
	}
	isCompiledHere := library == s.library || (s.library.IsScript && library != nil && !library.Bundled)
	if class.Attached == nil && class.Name == "Enumerator::Lazy" && ancestor != class && !isEveryObjects(ancestor) {
		return s.Program.Mentions("lazy")
	}
	if class.IsModule || !isCompiledHere || s.isUnusedClass(class) {
		return false
	}
	dependsOnClass := func(in rite.Insn) bool {
		if in.Op != rite.SSend && in.Op != rite.SSendB {
			return in.Op == rite.Super || (in.Op == rite.Send && in.Sym == "class") // some compilers spell self.class so
		}
		return in.Sym == "new" || in.Sym == "class" || class.Lookup(in.Sym) != ancestor.Find(in.Sym)
	}
	runsDifferently := func(body *rite.Irep) bool { return slices.ContainsFunc(body.Insns, dependsOnClass) }
	for _, m := range ancestor.Methods {
		isOverridden := m.Name != "initialize" && class.Lookup(m.Name) != m
		if isOverridden || (m.Body != nil && m.Body.Anywhere(runsDifferently)) {
			return true
		}
	}
	return false
}

// differingDescendants lists the classes that a guard for Like(class) would not admit.
func (s *session) differingDescendants(class *program.Class) (proofs []proof) {
	if class == nil || class.Name == "Object" {
		return nil
	}
	for _, descendant := range s.Program.Descendants(class) {
		isOneObjects := descendant.Attached != nil && class.Attached == nil
		if descendant != class && descendant.Name != "" && !isOneObjects && s.differsFrom(descendant, class) {
			proofs = append(proofs, abstract.Like(descendant))
		}
	}
	return proofs
}

// selfFor gives the proof of self that a method is compiled for, when native code calls it on such a receiver.
func (s *session) selfFor(m *program.Method, receiver proof) proof {
	receiver.Exact = false
	isInstance := receiver.Class != nil && receiver.Class.Attached == nil
	if s.Policy.SharesInherited() && isInstance && !m.Library.Bundled && !s.differsFrom(receiver.Class, m.Owner) {
		receiver.Class = m.Owner
	}
	selves := s.selves[m.Body]
	switch {
	case !receiver.IsResolvable():
		return abstract.Anything
	case slices.Contains(selves, receiver):
	case receiver.Class != nil && len(selves) >= s.Policy.MostSelves():
		return abstract.Anything
	default:
		s.selves[m.Body] = append(selves, receiver)
	}
	return receiver
}
