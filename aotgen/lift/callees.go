package lift

// Which methods a send in bytecode may call. Only the search in reach.go asks, so a wrong answer costs only speed or flash.

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// calleesOf lists the methods that an instruction may call.
func (s *session) calleesOf(m *program.Method, body *rite.Irep, index int) []*program.Method {
	name := calledName(&body.Insns[index])
	if name == "" {
		return nil
	}
	var callees []*program.Method
	for _, class := range s.receiversAt(m, body, index) {
		callees = append(callees, class.Lookup(name))
		if name == "new" && class.Attached != nil {
			callees = append(callees, class.Attached.Lookup("initialize"))
		}
	}
	callees = slices.DeleteFunc(callees, func(callee *program.Method) bool { return callee == nil })
	switch {
	case len(callees) > 0:
		// The core's own `new` would lead on to every initialize.
		return slices.DeleteFunc(callees, func(callee *program.Method) bool { return callee.Name == "new" && isBundled(callee) })
	case name == "new" && isBundled(m):
		return nil // the core makes objects of its own classes
	case name == "new":
		return slices.Concat(s.Program.Definers(name), s.Program.Definers("initialize"))
	}
	return s.Program.Definers(name)
}

// overriddenBy lists the methods that `super` in a method may call. A module may come before any class.
func (s *session) overriddenBy(m *program.Method) []*program.Method {
	return slices.DeleteFunc(slices.Clone(s.Program.Definers(m.Name)), func(other *program.Method) bool {
		return !m.Owner.IsModule && !m.Owner.IsA(other.Owner)
	})
}

// receiversAt lists the classes in which a call is expected to look its method up. It is empty if they are not known.
func (s *session) receiversAt(m *program.Method, body *rite.Irep, index int) []*program.Class {
	call := &body.Insns[index]
	if call.Op == rite.SSend || call.Op == rite.SSendB {
		return s.withDescendants(m.Owner)
	}
	if class := s.classIn(m, body, index, call.A); class != nil {
		return []*program.Class{class.Singleton()}
	}
	claimed := abstract.Unknown(abstract.Parameter(guards.Boxed), s.claimIn(body, index, call.A))
	proofs, isWhole := s.ExpectedProofs(claimed)
	if !isWhole {
		return nil
	}
	var classes []*program.Class
	for _, p := range proofs {
		classes = append(classes, s.withDescendants(s.ClassOf(p))...)
	}
	return classes
}

func (s *session) withDescendants(class *program.Class) []*program.Class {
	if class == nil {
		return nil
	}
	return append([]*program.Class{class}, s.Program.Descendants(class)...)
}

// lastAssignment gives the index of the nearest earlier instruction that writes a register, or -1.
func lastAssignment(body *rite.Irep, index, register int) int {
	for i := index - 1; i >= 0; i-- {
		if body.Assigns(register, i, i+1) {
			return i
		}
	}
	return -1
}

// classIn gives the class that a register holds at an instruction, if a constant names it. Otherwise it is nil.
func (s *session) classIn(m *program.Method, body *rite.Irep, index, register int) *program.Class {
	i := lastAssignment(body, index, register)
	if i < 0 {
		return nil
	}
	var constant *program.Constant
	switch in := &body.Insns[i]; in.Op {
	case rite.GetConst:
		constant = s.Program.Constant(m.Scope, in.Sym)
	case rite.GetMConst:
		if outer := s.classIn(m, body, i, register); outer != nil {
			constant = outer.Constant(in.Sym)
		}
	}
	if constant == nil {
		return nil
	}
	return constant.Class
}

var kindsMadeBy = map[rite.Op]types.Kind{
	rite.LoadInt: types.Integer, rite.LoadSym: types.Symbol, rite.String: types.String, rite.StrCat: types.String,
	rite.Array: types.Array, rite.Array2: types.Array, rite.AryPush: types.Array, rite.AryCat: types.Array,
	rite.Hash: types.Hash, rite.RangeInc: types.Range, rite.RangeExc: types.Range,
}

// claimIn guesses what a register holds at an instruction. For a temporary it goes by the one that last wrote it.
func (s *session) claimIn(body *rite.Irep, index, register int) types.Claim {
	if register < body.NLocals {
		return s.oracle.Local(body, register)
	}
	i := lastAssignment(body, index, register)
	if i < 0 {
		return types.Claim{}
	}
	switch in := &body.Insns[i]; {
	case in.Op == rite.Move:
		return s.claimIn(body, i, in.B)
	case kindsMadeBy[in.Op] != 0:
		return types.Claim{Kinds: kindsMadeBy[in.Op]}
	default:
		return s.oracle.Result(body, in.PC)
	}
}
