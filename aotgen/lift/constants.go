package lift

import (
	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/build"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

func (l *lifter) lexicalConstant(name string) *value {
	f := l.frame()
	m := f.method
	known := l.Program.Constant(m.Scope, name)
	fact := ssa.Dep{Kind: ssa.HasConstant, Name: name, Body: m.Body}

	// A block's lookup starts from the class where its method was found, which for a module is the includer's side.
	isFoundInScope := !m.Owner.IsModule && len(m.Scope) > 0 && belongsTo(m, m.Scope[0])
	isFoundInScope = isFoundInScope || m.IsScope() || (len(m.Scope) == 0 && m.Owner == l.Program.Class("Object"))
	if !f.isBlock || isFoundInScope {
		return l.constant(fact, known)
	}
	self := l.self()
	fact.Receiver = l.ClassOf(l.AnyObject())
	if self.IsResolvable() {
		fact.Receiver = l.ClassOf(self.Proof)
	}
	if other := fact.Receiver.Constant(name); other != nil && other != known {
		l.EndPathInVM(report.Instruction, "a constant that the receiver's class has too")
	}
	if !self.IsResolvable() {
		l.RequireFinds(self, 0, l.Rely(l.withKnownValue(fact, known)))
	}
	return l.constant(fact, known)
}

// withKnownValue has the fact say which class or small Integer the constant is, if the model knows.
func (l *lifter) withKnownValue(fact ssa.Dep, known *program.Constant) ssa.Dep {
	switch {
	case known == nil:
	case known.Kind == program.ClassValue && known.Class.Name != "":
		fact.IsClass = known.Class
	case known.Kind == program.IntValue && l.isInlineInteger(known.Int):
		fact.IsInteger, fact.Int = true, known.Int
	}
	return fact
}

// scopedConstant lifts GETMCNST, for the class in the register or for each that is expected there.
func (l *lifter) scopedConstant(register int, name string) {
	scope := l.get(register)
	readFrom := func(class *program.Class) {
		l.finish(register, l.constant(ssa.Dep{Kind: ssa.HasConstant, Name: name, Owner: class}, class.Constant(name)))
	}
	if class := scope.ConstantClass(); class != nil {
		readFrom(class)
		return
	}
	var tryEach func([]*program.Class)
	tryEach = func(classes []*program.Class) {
		if len(classes) == 0 {
			l.EndPathInVM(report.Instruction, "a constant of a class that is not itself a constant")
		}
		chance := 1 / (float64(len(classes)) + 0.1)
		l.Fork(l.Identical(scope, l.ClassValue(classes[0])), chance, func() { readFrom(classes[0]) }, func() { tryEach(classes[1:]) })
	}
	tryEach(l.classesWithConstant(scope, name))
}

// classesWithConstant lists the classes that a value is expected to be itself, and that have the constant.
func (l *lifter) classesWithConstant(scope *value, name string) (classes []*program.Class) {
	expected, _ := l.ExpectedProofs(scope)
	if scope.IsResolvable() {
		expected = []proof{scope.Proof}
	}
	for _, p := range l.withDifferingDescendants(expected) {
		if p.Class != nil && p.Class.Attached != nil && p.Class.Attached.Constant(name) != nil {
			classes = append(classes, p.Class.Attached)
		}
	}
	return classes
}

var constantKinds = map[program.ConstantKind]types.Kind{
	program.IntValue:    types.Integer,
	program.FloatValue:  types.Float,
	program.StringValue: types.String,
	program.SymbolValue: types.Symbol,
	program.NilValue:    types.Nil,
	program.TrueValue:   types.True,
	program.FalseValue:  types.False,
}

// constant folds a class or a small Integer. Any other value is read from where the last check put it.
func (l *lifter) constant(fact ssa.Dep, known *program.Constant) *value {
	switch fact = l.withKnownValue(fact, known); {
	case fact.IsClass != nil:
		l.Rely(fact)
		return l.ClassValue(fact.IsClass)
	case fact.IsInteger:
		l.Rely(fact)
		return l.IntLiteral(fact.Int)
	}

	claim := l.resultClaim()
	if known != nil && !claim.Known() {
		claim.Kinds = constantKinds[known.Kind]
	}
	v := abstract.Unknown(ssa.Constant(guards.Boxed, ssa.Const{Kind: ssa.Looked, Dep: l.Rely(fact)}), claim)
	switch {
	case known == nil:
	case claim.Known() && claim.Kinds == constantKinds[known.Kind]:
		return l.ProveKind(v, claim.Kinds)
	case !claim.Known() && fact.Owner == nil && l.isAtMarker():
		return l.Prove(v, abstract.Exactly(l.Program.Class("Object")))
	}
	l.Require(l.Emit(guards.IsDefined, v.SSA), report.Raises, "the constant "+fact.Name+" is not defined")
	return v
}

// isInlineInteger reports whether this VM holds n without an object, however it boxes values.
func (l *lifter) isInlineInteger(n int64) bool {
	return build.Integer(n).IsFixnum() || (!l.VM.Int32 && n>>40 == 0)
}

// isAtMarker reports whether the core is about to compare with the constant, which is then its marker for "not given".
func (l *lifter) isAtMarker() bool {
	f := l.frame()
	return f.method.Library.Bundled && f.irep.Insns[f.index+1].Op == rite.Eq
}
