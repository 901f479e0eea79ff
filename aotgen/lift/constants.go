package lift

import (
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// rely records a fact that the function needs checked.
func (l *lifter) rely(dep ssa.Dep) *ssa.Dep {
	shared := l.deps[dep]
	if shared == nil {
		shared = &dep
		l.deps[dep] = shared
	}
	if !l.relied[shared] {
		l.relied[shared] = true
		l.fn.Deps = append(l.fn.Deps, shared)
	}
	return shared
}

// relyAgain is for a constant of an earlier pass: this pass may never reach the instruction that made it.
func (l *lifter) relyAgain(c *ssa.Const) {
	switch c.Kind {
	case ssa.Class:
		l.classToken(c.Class)
	case ssa.Looked:
		l.rely(*c.Dep)
	}
}

func (l *lifter) depToken(dep *ssa.Dep) *ssa.Value {
	return ssa.Constant(guards.Token, ssa.Const{Kind: ssa.DepIndex, Dep: dep})
}

// classConstant names a class, and has the runtime find it first.
func (l *lifter) classConstant(rep guards.Rep, c *program.Class) *ssa.Value {
	if c.Attached != nil || types.KindOf(c.Name) == types.Object && c.Name != "Object" {
		l.rely(ssa.Dep{Kind: ssa.IsKindOf, Receiver: c, Owner: c, Int: 1})
	}
	return ssa.Constant(rep, ssa.Const{Kind: ssa.Class, Class: c})
}

func (l *lifter) classToken(c *program.Class) *ssa.Value { return l.classConstant(guards.Token, c) }

func (l *lifter) classValue(c *program.Class) *value {
	return &value{proof: proof{types.Object, c.Singleton(), true}, ssa: l.classConstant(guards.Boxed, c)}
}

func (l *lifter) lexicalConstant(name string) *value {
	f := l.frame()
	m := f.method
	known := l.Program.Constant(m.Scope, name)
	dep := ssa.Dep{Kind: ssa.HasConstant, Name: name, Body: m.Body}
	// A block's lookup starts from the class where its method was found, which for a module is the includer's side.
	if f.isBlock && (m.Owner.IsModule || len(m.Scope) == 0 || m.Owner != m.Scope[0] && m.Owner.Attached != m.Scope[0]) {
		self := l.get(0)
		if !self.resolvable() {
			l.leave(report.Instruction, "a constant in a block of an object whose class is unknown")
		}
		dep.Receiver = l.classOf(self.proof)
		if other := dep.Receiver.Constant(name); other != nil && other != known {
			l.leave(report.Instruction, "a constant that the receiver's class has too")
		}
	}
	return l.constant(dep, known)
}

func (l *lifter) scopedConstant(scope *value, name string) *value {
	c := scope.constantClass()
	if c == nil {
		l.leave(report.Instruction, "a constant of a class that is not itself a constant")
	}
	return l.constant(ssa.Dep{Kind: ssa.HasConstant, Name: name, Owner: c}, c.Constant(name))
}

var constantKinds = map[program.ConstantKind]types.Kind{
	program.IntValue: types.Integer, program.FloatValue: types.Float, program.StringValue: types.String, program.SymbolValue: types.Symbol,
	program.NilValue: types.Nil, program.TrueValue: types.True, program.FalseValue: types.False,
}

// constant folds a class or a small Integer. Any other value is read from where the last check put it.
func (l *lifter) constant(dep ssa.Dep, known *program.Constant) *value {
	claim := l.Types.Result(l.frame().irep, l.frame().insn().PC)
	if known != nil {
		switch {
		case known.Kind == program.ClassValue && known.Class.Name != "":
			dep.IsClass = known.Class
			l.rely(dep)
			return l.classValue(known.Class)
		case known.Kind == program.IntValue && (intValue(known.Int).ssa.IsFixnum() || !l.VM.Int32 && known.Int>>40 == 0):
			dep.IsInteger, dep.Int = true, known.Int
			l.rely(dep)
			return l.integer(known.Int)
		case !claim.Known():
			claim.Kinds = constantKinds[known.Kind]
		}
	}
	v := unknown(ssa.Constant(guards.Boxed, ssa.Const{Kind: ssa.Looked, Dep: l.rely(dep)}), claim)
	if known != nil && constantKinds[known.Kind] == claim.Kinds && claim.Known() {
		return l.proveKind(v, claim.Kinds)
	}
	// What the core compares an argument with is a marker for "not given".
	if f := l.frame(); known != nil && dep.Owner == nil && !claim.Known() && f.method.Library.Bundled && f.irep.Insns[f.index+1].Op == rite.Eq {
		return l.prove(v, proof{types.Object, l.Program.Class("Object"), true})
	}
	l.require(l.emit(guards.IsDefined, v.ssa), report.Raises, "the constant "+dep.Name+" is not defined")
	return v
}
