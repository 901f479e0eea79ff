package lift

import (
	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

func (l *lifter) super(c *call) {
	m := l.frame().method
	// Where the frame's class and name are not the definition's, the VMs go on from different places.
	isPlainDefinition := m.Name == m.Original && len(m.Scope) > 0 && belongsTo(m, m.Scope[0])
	isInOwnBlock := l.frame().isBlock && l.outermostHome().isBlock
	if (!l.self().IsResolvable() && m.Owner.IsModule) || !isPlainDefinition || isInOwnBlock {
		l.EndPathInVM(report.CallsVM, "super")
	}
	c.name, c.after = m.Name, m.Owner
	l.sendTo(c)
}

// argumentsOfSuper lifts ARGARY, which collects the method's arguments for a bare super.
func (l *lifter) argumentsOfSuper(in *rite.Insn) {
	layout := rite.DecodeFrame(in.B)
	if l.outermostHome().isBlock {
		l.EndPathInVM(report.CallsVM, "super")
	}
	register := 0
	next := func() *value {
		register++
		return l.upvar(layout.Level, register)
	}

	var args []*value
	for range layout.Leading {
		args = append(args, next())
	}
	if layout.Rest {
		rest := next()
		if rest.Shape != abstract.Array {
			l.EndPathInVM(report.Instruction, "a bare super with rest arguments")
		}
		args = append(args, rest.Parts...)
	}
	for range layout.Post {
		args = append(args, next())
	}
	list := l.ArrayOf(args)

	// The keywords, if there are any, and the block follow the Array.
	following := []*value{next()}
	if layout.Keywords {
		following = append(following, next())
	}
	for i, v := range following {
		l.set(in.A+1+i, v)
	}
	l.finish(in.A, list)
}
