package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

func callsSuper(irep *rite.Irep) bool {
	return slices.ContainsFunc(irep.Insns, func(in rite.Insn) bool { return in.Op == rite.Super })
}

func (l *lifter) super(c *call) {
	m, self := l.frame().method, l.get(0)
	// Where the frame's class and name are not the definition's, the VMs go on from different places.
	if !self.resolvable() || m.Name != m.Original || len(m.Scope) == 0 || m.Owner != m.Scope[0] && m.Owner.Attached != m.Scope[0] {
		l.leave(report.CallsVM, "super")
	}
	c.name, c.after = m.Name, m.Owner
	l.sendTo(c)
}

// argumentsOfSuper lifts ARGARY, which collects the method's arguments for a bare super.
func (l *lifter) argumentsOfSuper(in *rite.Insn) {
	layout := rite.DecodeFrame(in.B)
	depth, next := l.enclosing(layout.Level), 1
	take := func(count int) (values []*value) {
		for ; count > 0; count, next = count-1, next+1 {
			values = append(values, l.getAt(depth, next))
		}
		return values
	}
	args := take(layout.Leading)
	if layout.Rest {
		rest := take(1)[0]
		if rest.shape != array {
			l.leave(report.Instruction, "a bare super with rest arguments")
		}
		args = append(args, rest.parts...)
	}
	list := l.arrayOf(append(args, take(layout.Post)...))
	if l.set(in.A+1, take(1)[0]); layout.Keywords {
		l.set(in.A+2, take(1)[0])
	}
	l.finish(in.A, list)
}
