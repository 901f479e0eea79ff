package lift

// Sends whose name is only known at run time.

import (
	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/build"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// sendByVariableName lifts __send__ with a name that is not a constant.
func (l *lifter) sendByVariableName(sent *call, name *value, isPublic bool) {
	follow := func(symbol *value) {
		c := *sent
		c.variableName, c.args, c.isExplicit, c.isByName = symbol, sent.args[1:], isPublic, true
		l.sendAtRunTime(&c, ", with a name that is not a constant")
	}
	kinds := []proof{abstract.OfKinds(types.Symbol)}
	if expected := l.Current(name).Expected(); expected.Kinds == types.String {
		kinds = []proof{abstract.OfKinds(types.String)}
	} else if expected.Known() && expected.Kinds&types.String != 0 {
		kinds = append(kinds, abstract.OfKinds(types.String))
	}
	l.Split(name, kinds, func(name *value) {
		if name.Kinds == types.String {
			name = l.intern(name)
		}
		follow(name)
	}, nil)
}

func (l *lifter) intern(text *value) *value {
	return abstract.Known(l.Emit(guards.Intern, l.Text(l.ProveKind(text, types.String))), types.Symbol)
}

// sendSplat lifts send(*list). A short list is read where it is, so the splat's copy is never made.
func (l *lifter) sendSplat(sent *call) {
	const longest = 4
	list := l.Current(sent.packed)
	if splat, isCopy := l.splats[list.SSA]; isCopy && splat == (splatCopy{at: place{l.frame().site, l.frame().index - 1}}) {
		list = abstract.Known(list.SSA.Def.Args[0], types.Array)
	}
	var withCount func(count int)
	withCount = func(count int) {
		if count > longest {
			l.EndColdPath(report.CallsVM, "send, with a long splat")
		}
		l.Fork(l.Emit(guards.IntEq, l.SizeOf(list), build.Integer(int64(count))), 0.5, func() {
			c := *sent
			c.packed, c.args, c.missesAreCold = nil, l.AllElements(list, count), true
			l.sendByVariableName(&c, c.args[0], c.name == "public_send")
		}, func() { withCount(count + 1) })
	}
	withCount(1)
}
