package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// holderOf gives the object that has the variable which an instruction names, or nil for a global.
func (l *lifter) holderOf(in *rite.Insn) *value {
	switch in.Op {
	case rite.GetGV, rite.SetGV:
		return nil
	case rite.GetCV, rite.SetCV:
		return l.holderOfClassVariable(in.Sym)
	}
	self := l.self()
	if self.Kinds != types.Object || self.Class == nil {
		l.EndPathInVM(report.Instruction, "an instance variable of an object whose class is unknown")
	}
	return self
}

// belongsTo reports whether m is a method of the class, or of its singleton class.
func belongsTo(m *program.Method, class *program.Class) bool {
	return m.Owner == class || m.Owner.Attached == class
}

// holderOfClassVariable gives the class that holds a class variable: the outermost that names it.
func (l *lifter) holderOfClassVariable(name string) *value {
	f := l.frame()
	m := f.method
	i := slices.IndexFunc(m.Scope, func(c *program.Class) bool { return c.Attached == nil })
	// A block's lookup starts from the class where its method was found.
	if i < 0 || (f.isBlock && (m.Owner.IsModule || !belongsTo(m, m.Scope[i]))) {
		l.EndPathInVM(report.Instruction, "a class variable outside its class")
	}
	holder := m.Scope[i]
	for _, ancestor := range holder.Ancestors() {
		if !ancestor.IsModule && namesClassVariable(ancestor, name) {
			holder = ancestor
		}
	}
	l.Rely(ssa.Dep{Kind: ssa.HasClassVariable, Name: name, Body: m.Body, Owner: holder})
	return l.ClassValue(holder)
}

// namesClassVariable reports whether a method of the class, or the class body around one, has the name.
func namesClassVariable(class *program.Class, name string) bool {
	names := func(body *rite.Irep) bool { return body != nil && slices.Contains(body.Syms, name) }
	for _, owner := range []*program.Class{class, class.Singleton()} {
		for _, m := range owner.Methods {
			if m.Body != nil && (names(m.Body) || names(m.Body.Parent)) {
				return true
			}
		}
	}
	return false
}

// enclosing gives the depth of the frame that many blocks further out.
func (l *lifter) enclosing(levels int) int {
	depth := l.frame().depth
	for range levels {
		depth = l.st.frames[depth].home
		if depth == noHome {
			l.EndPathInVM(report.Instruction, "a variable of a frame that has ended")
		}
	}
	return depth
}

func (l *lifter) upvar(levels, register int) *value {
	if symbol := l.frame().symbol; symbol != "" && levels == 1 {
		return abstract.Symbol(symbol) // the only local of Symbol#to_proc
	}
	depth := l.enclosing(levels)
	if levels > 0 && register >= l.st.frames[depth].irep.NLocals {
		l.EndPathInVM(report.Instruction, "the block of a method that has no local for it")
	}
	return l.getAt(depth, register)
}

// reflectiveNames are those of the core's methods that reach their caller's locals by name.
var reflectiveNames = []string{"binding", "eval", "instance_eval", "class_eval", "module_eval", "local_variables"}

// sendingNames are those of the methods that could call one of those. The core's own calls of them do not.
var sendingNames = []string{"send", "__send__", "public_send"}

// keepsLocals reports whether code could read a local by its name, so that none is ever dead.
func (l *lifter) keepsLocals(body *rite.Irep) bool {
	reflects, isKnown := l.reflects[body]
	if !isKnown {
		m := l.Program.MethodOf(body)
		maySend := m != nil && !m.Library.Bundled && body.Mentions(sendingNames...)
		reflects = maySend || body.Mentions(reflectiveNames...)
		l.reflects[body] = reflects
	}
	return reflects || l.hasDecided(keepAllLocals.of(body))
}
