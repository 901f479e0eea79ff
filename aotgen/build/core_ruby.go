package build

// Native code does the work of a few methods that the core writes in Ruby, without inlining them. That is exact while
// everything that their Ruby could call is the core's own. Which those are is found by name, among given classes.

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// CoreUse is a use of the core's Ruby.
type CoreUse struct {
	// Classes are those of every object that is sent anything. Arithmetic is only done on Integers.
	Classes []*program.Class
	// Names are sent to each of the classes that has them.
	Names []string
	// Unsent are names in that Ruby on paths which this use never takes.
	Unsent []string
}

type coreSearch struct {
	*Target
	CoreUse
	facts     []ssa.Dep
	isVisited map[ssa.Dep]bool // by receiver and name
	isOwn     bool             // all that was found is the core's
}

// FactsOfCore gives the facts under which a use only runs the core's own methods, or nil if the program has changed one.
func (t *Target) FactsOfCore(use CoreUse) []ssa.Dep {
	search := &coreSearch{Target: t, CoreUse: use, isVisited: map[ssa.Dep]bool{}, isOwn: true}
	for _, name := range use.Names {
		search.sendToAll(name)
	}
	if !search.isOwn {
		return nil
	}
	return search.facts
}

// RelyOnAll relies on each of the facts.
func (b *Builder) RelyOnAll(facts []ssa.Dep) {
	for _, fact := range facts {
		b.Rely(fact)
	}
}

func (s *coreSearch) sendToAll(name string) {
	for _, class := range s.Classes {
		s.send(class, name)
	}
}

func (s *coreSearch) send(class *program.Class, name string) {
	fact := ssa.Dep{Receiver: class, Name: name}
	m := class.Find(name)
	if m == nil || s.isVisited[fact] || slices.Contains(s.Unsent, name) {
		return
	}
	s.isVisited[fact] = true
	fact.Public = s.IsPublic(m)

	switch handwritten := s.VM.Handwritten[m.Name]; {
	case !m.Library.Bundled:
		s.isOwn = false
	case m.Kind == program.CFunction:
		fact.Kind, fact.Owner = ssa.FindsBuiltin, m.Owner
	case m.Kind == program.Bytecode:
		fact.Kind, fact.Body = ssa.FindsBytecode, m.Body
	case m.Kind == program.AttrReader:
		fact.Kind, fact.Ivar = ssa.FindsReader, m.Ivar
	case m.Kind == program.AttrWriter:
		fact.Kind, fact.Ivar = ssa.FindsWriter, m.Ivar
	case m.Owner.Name == "Proc":
		fact.Kind = ssa.FindsProcCall
	case handwritten != nil:
		fact.Kind, fact.Body = ssa.FindsBytecode, handwritten
	default:
		s.isOwn = false
	}
	s.facts = append(s.facts, fact)

	if name == "new" && class.Attached != nil {
		s.send(class, "allocate")
		s.send(class.Attached, "initialize")
	}
	if m.Kind == program.Bytecode && s.isOwn {
		m.Body.Walk(func(body *rite.Irep) { s.follow(class, m, body) })
	}
}

// follow goes through a method's body, or one of its blocks, for a receiver of the class.
func (s *coreSearch) follow(class *program.Class, m *program.Method, body *rite.Irep) {
	for i, in := range body.Insns {
		followsSelf := i > 0 && body.Insns[i-1].Op == rite.LoadSelf && body.Insns[i-1].A == in.A
		_, isArithmetic := Operators[in.Op.Operator()]
		switch {
		case in.Op == rite.SSend, in.Op == rite.SSendB, in.Op.IsSend() && followsSelf:
			s.send(class, in.Sym)
		case in.Op == rite.Super:
			s.isOwn = false
		case in.Op == rite.GetConst:
			s.readConstant(m, in.Sym)
		case in.Op.IsSend(), in.Op == rite.LoadSym:
			s.sendToAll(in.Sym)
		case isArithmetic:
			s.send(s.Program.Class("Integer"), in.Op.Operator())
		case in.Op.Operator() != "":
			s.sendToAll(in.Op.Operator())
		}
	}
}

// readConstant holds a constant to its class, if that is one of those that are sent to.
func (s *coreSearch) readConstant(m *program.Method, name string) {
	constant := s.Program.Constant(m.Scope, name)
	if constant != nil && constant.Class != nil && slices.Contains(s.Classes, constant.Class.Singleton()) {
		s.facts = append(s.facts, ssa.Dep{Kind: ssa.HasConstant, Name: name, Body: m.Body, IsClass: constant.Class})
	}
}
