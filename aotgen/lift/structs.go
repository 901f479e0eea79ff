package lift

import (
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// structOf gives the class that Struct.new made m for, or nil.
func (s *Session) structOf(m *program.Method) *program.Class {
	class, base := m.Owner, s.Program.Class("Struct")
	if m.Name == "new" && class.Attached != nil {
		class = class.Attached
	} else if m.Member == "" {
		return nil
	}
	if m.Kind != program.Opaque || m.Name != m.Original || base == nil || class.Super != base || len(class.Members) == 0 {
		return nil
	}
	return class
}

// structDep completes the fact that a call finds what Struct.new defined.
func (l *lifter) structDep(dep *ssa.Dep, m *program.Method) *ssa.Dep {
	members := l.structOf(m).Members
	switch {
	case dep.After != nil:
		return nil
	case m.Member != "":
		dep.Kind, dep.Ivar, dep.Int = ssa.FindsMember, m.Member, int64(slices.Index(members, m.Member))
		if m.Name == m.Member {
			dep.Ivar += "="
		}
	default:
		dep.Kind, dep.Owner, dep.Int = ssa.FindsStructNew, dep.Receiver.Attached, int64(len(members))
	}
	return dep
}

// accessMember lifts a Struct's reader or writer, and says whether it had a way to.
func (l *lifter) accessMember(c *call, dep *ssa.Dep) bool {
	isWriter := strings.HasSuffix(dep.Name, "=")
	if isWriter && len(c.args) != 1 || !isWriter && len(c.args) != 0 {
		return false
	}
	l.rely(*dep)
	holder, index := l.box(c.receiver), ssa.Token(int(dep.Int))
	if isWriter {
		l.emit(guards.SetMember, holder, index, l.box(c.args[0]))
		l.finish(c.dest, c.args[0])
	} else {
		l.finish(c.dest, l.claimed(made(l.emit(guards.Member, holder, index), types.Any)))
	}
	return true
}

// newStruct lifts `new` for a Struct that has no initialize of its own, and says whether it had a way to.
func (l *lifter) newStruct(c *call, dep *ssa.Dep) bool {
	object := proof{types.Object, dep.Owner, true}
	initialize := l.builtinDep(object, "initialize", false)
	if initialize == nil || initialize.Owner.Name != "Struct" || len(c.args) > int(dep.Int) {
		return false
	}
	l.rely(*dep)
	l.rely(*initialize)
	l.prove(c.receiver, proof{types.Object, dep.Receiver, true})
	members := slices.Clone(c.args)
	if len(members) == 1 {
		l.require(l.not(l.emit(guards.IsBuiltFrom[types.Hash], l.box(members[0]))), report.OutOfDomain, "a Hash, which some VMs take for keywords")
	}
	for len(members) < int(dep.Int) {
		members = append(members, nilValue())
	}
	made := l.emit(guards.NewStruct, append([]*ssa.Value{l.classToken(dep.Owner), ssa.Token(len(members))}, l.boxAll(members)...)...)
	made.IsObject = true
	l.st.block.Saved += 3 * bytecodeCost(rite.Send)
	l.finish(c.dest, &value{proof: object, ssa: made})
	return true
}
