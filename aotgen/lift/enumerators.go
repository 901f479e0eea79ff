package lift

// An Enumerator that exists runs the core's Ruby, which calls objects and blocks that it holds in variables. Inference
// does not read the core, so this file says what those are likely to be. A wrong answer costs only speed.

import (
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// isEnumeratorClass reports whether a name is that of Enumerator, or of a class inside it.
func isEnumeratorClass(name string) bool {
	outermost, _, _ := strings.Cut(name, "::")
	return outermost == "Enumerator"
}

// isOfEnumerators reports whether a method of the core belongs to such a class, or makes an instance of one.
func isOfEnumerators(m *program.Method) bool {
	return isBundled(m) && (isEnumeratorClass(m.Owner.Name) || m.Body.Mentions("Enumerator"))
}

// isInEnumerator reports whether the current frame runs such a method, and there is room to compile what it may call.
func (l *lifter) isInEnumerator() bool {
	return l.Policy.CompilesOthersTargets() && isOfEnumerators(l.frame().method)
}

// mayBeEnumerated reports whether an Enumerator is expected to call a method of the core's Ruby.
func (l *lifter) mayBeEnumerated(m *program.Method) bool {
	return l.isInEnumerator() && isBundled(m) && m.Owner.Name != "Proc" && l.mayHaveInstances(m.Owner)
}

// mayHaveInstances reports whether the program is expected to have objects that run a core class's methods.
func (s *session) mayHaveInstances(class *program.Class) bool {
	switch name := class.Name; {
	case class.Attached != nil:
		return false
	case class.IsModule || types.KindOf(name) != types.Object:
		return true
	case slices.Contains(enumeratorParts, name):
		return s.hasEnumerators
	default:
		lastPart := name[strings.LastIndex(name, ":")+1:]
		return s.Program.Mentions(lastPart, strings.ToLower(lastPart))
	}
}

// enumeratorParts are the classes that Enumerators run without the program naming them.
var enumeratorParts = []string{"Enumerator", "Enumerator::Generator", "Enumerator::Yielder"}

// noteReceiver looks out for the first call on an Enumerator that exists. Most are never made.
func (l *lifter) noteReceiver(receiver *value) {
	receiver = l.Current(receiver)
	if l.hasEnumerators || receiver.Class == nil || receiver.Class.Attached != nil || !receiver.Exists() {
		return
	}
	if isEnumeratorClass(receiver.Class.Name) {
		l.hasEnumerators = true
		for _, u := range l.units {
			u.isDirty = u.isDirty || isBundled(u.method)
		}
	}
}

// guessYielder gives the class that the core's own generators send their elements to, if the call may be such a send.
func (l *lifter) guessYielder(c *call) []proof {
	yielder := l.Program.Class("Enumerator::Yielder")
	if yielder == nil || yielder.Methods[c.name] == nil || !l.frame().isBlock || !l.isInEnumerator() {
		return nil
	}
	return []proof{instancesOf(yielder)}
}

// heldIterators lists the core's methods whose names an Enumerator may hold: `each`, and those that the program calls
// without a block.
func (l *lifter) heldIterators() (methods []*program.Method) {
	if !l.isInEnumerator() {
		return nil
	}
	names := map[string]bool{"each": true}
	for _, m := range l.compiled {
		m.Body.Walk(func(body *rite.Irep) {
			for _, in := range body.Insns {
				if in.Op.IsSend() && !in.PassesBlock() {
					names[in.Sym] = true
				}
			}
		})
	}
	for _, name := range sortedKeys(names) {
		methods = append(methods, keep(l.Program.Definers(name), func(m *program.Method) bool {
			isIterator := m.Body != nil && (name == "each" || m.Body.Mentions("to_enum", "enum_for"))
			return isIterator && l.mayBeEnumerated(m)
		})...)
	}
	return methods
}

// isSentToEnumerator reports whether the oracle expects that of the call at an instruction.
func (s *session) isSentToEnumerator(body *rite.Irep, index int) bool {
	claim := s.claimIn(body, index, body.Insns[index].A)
	isEnumerator := func(class types.ClassRef) bool { return isEnumeratorClass(class.Name) }
	return s.Policy.CompilesOthersTargets() && slices.ContainsFunc(claim.Classes, isEnumerator)
}

// wantLastingBlocks compiles the blocks that the core leaves in a composed Proc or a lazy Enumerator. Those are mostly
// made once, by the VM, so no walk would meet them. It says whether it found any.
func (s *session) wantLastingBlocks() (hasFound bool) {
	if !s.callsProcs || !s.Policy.CompilesOthersTargets() {
		return false
	}
	for _, m := range s.compiled {
		for _, body := range withBlocks(m.Body) {
			for _, maker := range s.makersCalledBy(m, body) {
				for _, block := range withBlocks(maker.Body)[1:] {
					hasFound = s.wantBlock(block) || hasFound
				}
			}
		}
	}
	return hasFound
}

// makersCalledBy lists the core's methods with lasting blocks that a body is expected to call.
func (s *session) makersCalledBy(m *program.Method, body *rite.Irep) (makers []*program.Method) {
	for i, in := range body.Insns {
		if in.Op != rite.Send && in.Op != rite.SendB {
			continue
		}
		for _, class := range s.receiversAt(m, body, i) {
			if callee := class.Lookup(in.Sym); callee != nil && s.mayHaveInstances(class) && makesLastingBlocks(callee) {
				makers = append(makers, callee)
			}
		}
	}
	return makers
}

func makesLastingBlocks(m *program.Method) bool {
	if !isBundled(m) || m.Body == nil {
		return false
	}
	return m.Owner.Name == "Proc" || m.Owner.Name == "Method" || m.Body.Mentions("Enumerator", "Lazy")
}

// takesElementsByFiber reports whether a method of the core, such as zip, runs a Fiber for each element.
func takesElementsByFiber(m *program.Method) bool {
	return isBundled(m) && m.Body.Mentions("next") && m.Body.Mentions("to_enum")
}

// withBlocks lists a body and its blocks, at any depth.
func withBlocks(body *rite.Irep) []*rite.Irep {
	bodies := []*rite.Irep{body}
	for _, block := range body.Blocks() {
		bodies = append(bodies, withBlocks(block)...)
	}
	return bodies
}
