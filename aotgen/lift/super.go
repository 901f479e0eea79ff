package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

func (l *lifter) super(c *call) {
	m := l.frame().method
	// Where the frame's class and name are not the definition's, the VMs go on from different places.
	isPlainDefinition := m.Name == m.Original && len(m.Scope) > 0 && belongsTo(m, m.Scope[0])
	isInOwnBlock := l.frame().isBlock && l.outermostHome().isBlock
	if !isPlainDefinition || isInOwnBlock {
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

	leading, post := make([]*value, layout.Leading), make([]*value, layout.Post)
	var rest *value
	for i := range leading {
		leading[i] = next()
	}
	if layout.Rest {
		rest = l.ProveKind(next(), types.Array)
	}
	for i := range post {
		post[i] = next()
	}

	// The keywords, if there are any, and the block follow the Array.
	following := []*value{next()}
	if layout.Keywords {
		following = append(following, next())
	}
	list := l.argumentList(leading, rest, post)
	for i, v := range following {
		l.set(in.A+1+i, v)
	}
	l.finish(in.A, list)
}

// argumentList gives a new Array of the arguments. The rest is nil for a method that takes none.
func (l *lifter) argumentList(leading []*value, rest *value, post []*value) *value {
	switch {
	case rest == nil:
		return l.ArrayOf(slices.Concat(leading, post))
	case l.Current(rest).Shape == abstract.Array:
		return l.ArrayOf(slices.Concat(leading, l.Current(rest).Parts, post))
	case len(leading)+len(post) == 0:
		return l.splat(rest)
	}
	list := l.ArrayOf(leading)
	l.Concatenate(list, rest)
	if len(post) > 0 {
		l.PushAll(list, post)
	}
	return list
}
