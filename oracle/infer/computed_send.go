package infer

// A send with a computed name, such as send("on_#{event}", fields), does not say what it calls. But a script is all of
// its own callers, so a method that none of its code names is either dead or reached in that way. Such methods get
// the arguments of each computed send that fits them. In a gem they are more likely its interface, and are left alone.

import (
	"maps"
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle/sigs"
)

func isSend(name string) bool { return name == "send" || name == "__send__" }

// isOnlySentTo reports whether nothing but a computed send can be expected to call a method.
func (a *analysis) isOnlySentTo(m *program.Method) bool {
	mayBeCalledByC := m.Library.HasHost || m.Name == "initialize" || getsName[m.Name] || a.isCoreName(m.Name)
	return m.Library.IsScript && len(a.sent[m.Name]) == 0 && !mayBeCalledByC
}

// passToHandlers gives the arguments of a computed send to the methods that it may reach on one class of receiver.
func (a *analysis) passToHandlers(c *call, class *sigs.Class, self value) {
	sender := a.lookup(class, c.name).method
	hasOwnSend := sender != nil && !sender.Library.Bundled // as a radio's driver may
	if hasOwnSend || (!c.splat && len(c.arguments) < 2) {
		return
	}
	inner := *c
	inner.arguments = c.arguments[1:]
	if c.splat {
		// Nothing says what send(*list) passes, but other sends must not be taken for a handler's only callers.
		inner.arguments = []value{unknown}
	} else if len(inner.arguments) == 1 && c.caller.irep.HasAsValue("=") {
		a.passToWriters(&inner, class, self)
	}
	for _, m := range a.handlers {
		if class.IsA(a.env.Of(m.Owner)) {
			a.pass(&inner, a.calleeOf(&inner, self, m))
		}
	}
}

// passToWriters serves send("#{name}=", value), by which options become attributes. Any of the writers may get the value.
func (a *analysis) passToWriters(c *call, class *sigs.Class, self value) {
	if class.Model == nil || class.Singleton {
		return
	}
	for _, owner := range class.Model.Ancestors() {
		for _, name := range slices.Sorted(maps.Keys(owner.Methods)) {
			if m := owner.Methods[name]; m.Kind == program.AttrWriter {
				a.write(a.variableOf(class, self, m.Ivar), c.arguments[0])
			}
		}
	}
}
