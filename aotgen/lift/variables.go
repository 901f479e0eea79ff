package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/build"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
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
	if self.Kinds&types.Object == 0 {
		l.EndPathInVM(report.Instruction, "an instance variable of a "+self.Kinds.String())
	}
	if self.Kinds == types.Object && self.Class != nil {
		return self
	}
	l.Require(l.Emit(guards.HasVariables, self.SSA), report.WrongType, "expected an object with variables")
	return l.LearnKind(self, types.Object)
}

// belongsTo reports whether m is a method of the class, or of its singleton class.
func belongsTo(m *program.Method, class *program.Class) bool {
	return m.Owner == class || m.Owner.Attached == class
}

// holderOfClassVariable gives the class that holds a class variable: the outermost that names it.
func (l *lifter) holderOfClassVariable(name string) *value {
	f := l.frame()
	m := f.method
	i := slices.IndexFunc(m.Scope, func(c *program.Class) bool { return c.Attached == nil && !c.IsLone })
	// A block's lookup starts from the class where its method was found.
	if i < 0 || (f.isBlock && !m.IsScope() && (m.Owner.IsModule || !belongsTo(m, m.Scope[i]))) {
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

// enclosing gives the depth of the frame that many blocks further out. If the function's own block comes first, it also
// gives how many levels lie beyond that.
func (l *lifter) enclosing(levels int) (depth, beyond int) {
	depth = l.frame().depth
	for ; levels > 0 && depth > 0; levels-- {
		depth = l.st.frames[depth].home
	}
	if depth == noHome || (levels > 0 && !l.root().isBlock) {
		l.EndPathInVM(report.Instruction, "a variable of a frame that has ended")
	}
	return depth, levels
}

// outermostHome gives the last frame whose variables the current one can see: a method's, or else a block's that has no home here.
func (l *lifter) outermostHome() *frame {
	f := l.frame()
	for f.home != noHome {
		f = &l.st.frames[f.home]
	}
	return f
}

func (l *lifter) upvar(levels, register int) *value {
	if symbol := l.frame().symbol; symbol != "" && levels == 1 {
		return abstract.Symbol(symbol) // the only local of Symbol#to_proc
	}
	if f := l.frame(); f.forwarder != nil && levels == 1 {
		return l.variableOfForwarder(f.regs[f.receiverSlot()], f.forwarder, register)
	}
	depth, beyond := l.enclosing(levels)
	if beyond > 0 {
		return l.Read(nil, build.UpvarName(beyond-1, register), l.resultClaim())
	}
	if levels > 0 && register >= l.st.frames[depth].irep.NLocals {
		l.EndPathInVM(report.Instruction, "the block of a method that has no local for it")
	}
	return l.getAt(depth, register)
}

func (l *lifter) setUpvar(levels, register int, v *value) {
	depth, beyond := l.enclosing(levels)
	if beyond > 0 {
		l.Write(nil, build.UpvarName(beyond-1, register), v)
		return
	}
	l.setAt(depth, register, v)
}

// reflectiveNames are those of the core's methods that reach their caller's locals by name.
var reflectiveNames = []string{"binding", "eval", "instance_eval", "class_eval", "module_eval", "local_variables"}

// sendingNames are those of the methods that could call one of those. The core's own calls of them do not.
var sendingNames = []string{"send", "__send__", "public_send"}

// reflectsOn reports whether a body may itself reach its locals by name.
func (s *session) reflectsOn(body *rite.Irep) bool {
	reflects, isKnown := s.reflects[body]
	if !isKnown {
		m := s.Program.MethodOf(body)
		isProgram := m != nil && !m.Library.Bundled
		overridesReader := isProgram && body.CallsSuper() && slices.Contains(slices.Concat(reflectiveNames, sendingNames), m.Name)
		reflects = overridesReader || (isProgram && mentionsAny(body, sendingNames)) || mentionsAny(body, reflectiveNames)
		s.reflects[body] = reflects
	}
	return reflects
}

// mentionsAny looks at a body and its blocks, and not at the methods and classes that it defines.
func mentionsAny(body *rite.Irep, names []string) bool {
	isNamed := slices.ContainsFunc(body.Syms, func(name string) bool { return slices.Contains(names, name) })
	return isNamed || slices.ContainsFunc(body.Blocks(), func(block *rite.Irep) bool { return mentionsAny(block, names) })
}

// findsBindingReader reports whether any code could call Proc#binding. With a script, all the program's Ruby is known.
func (s *session) findsBindingReader() bool {
	if s.Find(abstract.OfKinds(types.Proc), "binding") == nil {
		return false
	}
	return !s.library.IsScript || s.Program.Mentions(slices.Concat(reflectiveNames, sendingNames)...)
}

// keepsLocals reports whether code could read a local by its name, so that none is ever dead. After any exit,
// the VM may give one of the body's blocks to code that asks for its binding.
func (l *lifter) keepsLocals(body *rite.Irep) bool {
	reflects := l.reflectsOn(body)
	if l.mayRenameReaders || (l.mayReadBindings && len(body.Children) > 0) {
		m := l.Program.MethodOf(body) // nil for bytecode that the core has written by hand
		reflects = reflects || (m != nil && !m.Library.Bundled)
	}
	return reflects || l.hasDecided(keepAllLocals.of(body))
}
