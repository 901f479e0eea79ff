package lift

import (
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// structOf gives the class that Struct.new made m for, or nil.
func (s *session) structOf(m *program.Method) *program.Class {
	class := m.Owner
	if m.Name == "new" && class.Attached != nil {
		class = class.Attached
	} else if m.Member == "" {
		return nil
	}
	base := s.Program.Class("Struct")
	isStruct := base != nil && class.Super == base && len(class.Members) > 0
	if !isStruct || m.Kind != program.Opaque || m.Name != m.Original {
		return nil
	}
	return class
}

// structFact completes the fact that a call finds what Struct.new defined.
func (l *lifter) structFact(fact *ssa.Dep, m *program.Method) *ssa.Dep {
	members := l.structOf(m).Members
	switch {
	case fact.After != nil, !l.VM.Follows(guards.StructMembers):
		return nil
	case m.Member == "" && l.structOf(m).TakesKeywords:
		return nil
	case m.Member == "":
		fact.Kind, fact.Owner, fact.Int = ssa.FindsStructNew, fact.Receiver.Attached, int64(len(members))
		return fact
	}
	fact.Kind, fact.Ivar, fact.Int = ssa.FindsMember, m.Member, int64(slices.Index(members, m.Member))
	if m.Name == m.Member {
		fact.Ivar += "="
	}
	return fact
}

// accessMember lifts a Struct's reader or writer, and says whether it had a way to.
func (l *lifter) accessMember(c *call, m *program.Method, fact *ssa.Dep) bool {
	isWriter := strings.HasSuffix(fact.Name, "=")
	arity := 0
	if isWriter {
		arity = 1
	}
	if len(c.args) != arity {
		return false
	}
	l.Rely(*fact)
	holder, index := l.Box(c.receiver), ssa.Token(int(fact.Int))
	if isWriter {
		l.Emit(guards.SetMember, holder, index, l.Box(c.args[0]))
		l.finish(c.dest, c.args[0])
	} else {
		count := ssa.Token(len(l.structOf(m).Members))
		l.finishClaimed(c.dest, abstract.Known(l.Emit(guards.Member, holder, index, count), types.Any))
	}
	return true
}

// newStruct lifts `new` for a Struct that has no initialize of its own, and says whether it had a way to.
func (l *lifter) newStruct(c *call, fact *ssa.Dep) bool {
	instances, count := abstract.Exactly(fact.Owner), int(fact.Int)
	initialize := l.BuiltinFact(instances, "initialize", false)
	spelledOut := *c
	spelledOut.packed = nil
	isServed := spelledOut.isPlain() && len(c.args) <= count && l.Current(c.receiver).Kinds == types.Object
	if initialize == nil || initialize.Owner.Name != "Struct" || !isServed {
		return false
	}
	l.Rely(*fact)
	l.Rely(*initialize)
	l.Prove(c.receiver, abstract.Exactly(fact.Receiver))
	members := slices.Clone(c.args)
	if c.packed != nil {
		members = l.spread(c.packed, count)
	}
	if len(members) == 1 {
		isHash := l.Emit(guards.IsBuiltFrom[types.Hash], l.Box(members[0]))
		l.Require(l.Not(isHash), report.OutOfDomain, "a Hash, which some VMs take for keywords")
	}
	for len(members) < count {
		members = append(members, abstract.Nil())
	}
	header := []*ssa.Value{l.ClassToken(fact.Owner), ssa.Token(count)}
	made := l.Emit(guards.NewStruct, append(header, l.BoxAll(members)...)...)
	made.IsObject = true
	l.Save(3 * policy.BytecodeCost(rite.Send))
	l.finish(c.dest, &value{Proof: instances, SSA: made})
	return true
}

// factsOfMembers gives the facts under which Struct#each yields the members of a class that Struct.new has made, or nil.
func (l *lifter) factsOfMembers(class *program.Class) []ssa.Dep {
	singleton := class.Singleton()
	maker := singleton.Methods["new"]
	hasRepeats := len(slices.Compact(slices.Sorted(slices.Values(class.Members)))) < len(class.Members)
	if maker == nil || l.structOf(maker) != class || singleton.Methods["members"] != nil || hasRepeats {
		return nil
	}
	// Without the hooks, only a method that a new VM has can be told from a host's.
	if script := l.Program.Script(); script != nil && script.HasHost {
		return nil
	}
	makes := l.structFact(&ssa.Dep{Receiver: singleton, Name: "new"}, maker)
	if makes == nil {
		return nil
	}
	return []ssa.Dep{*makes, {Kind: ssa.FindsBuiltin, Receiver: singleton, Name: "members", Owner: singleton, Public: true}}
}

// isOfRecord reports whether Struct.new or Data.define made m, for a class with a name. Such a method is light C.
func isOfRecord(m *program.Method) bool {
	class := m.Owner
	if m.Name == "new" && class.Attached != nil {
		class = class.Attached
	}
	return m.Kind == program.Opaque && class.Name != "" && len(class.Members) > 0 && (m.Member != "" || class != m.Owner)
}
