package build

// A fact is something about classes that native code relies on without a guard: which method a call finds,
// what a constant holds. The runtime checks a function's facts before it runs, and again after a redefinition.

import (
	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// Rely records a fact that the function needs checked, and gives the copy that all functions share.
func (b *Builder) Rely(fact ssa.Dep) *ssa.Dep {
	shared := b.facts[fact]
	if shared == nil {
		shared = &fact
		b.facts[fact] = shared
	}
	if !b.relied[shared] {
		b.relied[shared] = true
		b.Func.Deps = append(b.Func.Deps, shared)
	}
	return shared
}

// RelyAgain is for a constant of an earlier walk: this one may never reach the instruction that made it.
func (b *Builder) RelyAgain(c *ssa.Const) {
	switch c.Kind {
	case ssa.Class:
		b.ClassToken(c.Class)
	case ssa.Looked:
		b.Rely(*c.Dep)
	}
}

// FactToken relies on a fact, and gives its number.
func (b *Builder) FactToken(fact *ssa.Dep) *ssa.Value {
	return ssa.Constant(guards.Token, ssa.Const{Kind: ssa.DepIndex, Dep: b.Rely(*fact)})
}

// FunctionToken relies on a builtin, and names its C function.
func (b *Builder) FunctionToken(fact *ssa.Dep) *ssa.Value {
	called := *fact
	called.Called = true
	return ssa.Constant(guards.Token, ssa.Const{Kind: ssa.Looked, Dep: b.Rely(called)})
}

// classConstant names a class, and has the runtime find it first.
func (b *Builder) classConstant(rep guards.Rep, class *program.Class) *ssa.Value {
	hasKindOfItsOwn := types.KindOf(class.Name) != types.Object || class.Name == "Object"
	if class.Attached != nil || !hasKindOfItsOwn {
		b.Rely(ssa.Dep{Kind: ssa.IsKindOf, Receiver: class, Owner: class, Int: 1})
	}
	return ssa.Constant(rep, ssa.Const{Kind: ssa.Class, Class: class})
}

// ClassToken gives a class's number.
func (b *Builder) ClassToken(class *program.Class) *ssa.Value {
	return b.classConstant(guards.Token, class)
}

// ClassValue gives a class as a Ruby object.
func (b *Builder) ClassValue(class *program.Class) *abstract.Value {
	return &abstract.Value{Proof: abstract.Exactly(class.Singleton()), SSA: b.classConstant(guards.Boxed, class)}
}

// ClassOf gives the class that a resolvable proof names.
func (t *Target) ClassOf(p abstract.Proof) *program.Class {
	if p.Kinds == types.Object {
		return p.Class
	}
	return t.Program.Class(p.Kinds.String())
}

// AnyObject proves an object that finds what Object does.
func (t *Target) AnyObject() abstract.Proof { return abstract.Like(t.Program.Class("Object")) }

// AnyClass proves a class that finds what Object itself does.
func (t *Target) AnyClass() abstract.Proof {
	return abstract.Like(t.Program.Class("Object").Singleton())
}

// Find looks a method up in the model. It gives nil if there is none.
func (t *Target) Find(p abstract.Proof, name string) *program.Method {
	class := t.ClassOf(p)
	if class == nil {
		return nil
	}
	return class.Find(name)
}

// IsPublic reports whether this VM lets anyone call the method.
func (t *Target) IsPublic(m *program.Method) bool {
	return !t.VM.Visibility || m.Visibility == program.Public
}

// IsBuiltin reports whether m is one of the core's C functions.
func IsBuiltin(m *program.Method) bool {
	return m != nil && m.Kind == program.CFunction && m.Library.Bundled
}

// IsCoreRuby reports whether m is one of the core's methods in Ruby.
func IsCoreRuby(m *program.Method) bool {
	return m != nil && m.Kind == program.Bytecode && m.Library.Bundled
}

// FollowsRuleOf reports whether native code may do a builtin's work itself. If not, it is as any other C method.
func (t *Target) FollowsRuleOf(m *program.Method) bool {
	return t.VM.FollowsMethod(m.Owner.Name, m.Name)
}

// BuiltinFact gives the fact that the method is the core's own C function, or nil if it is not or its rule is off.
// An explicit call names its receiver, so visibility counts.
func (t *Target) BuiltinFact(p abstract.Proof, name string, isExplicit bool) *ssa.Dep {
	if m := t.Find(p, name); m == nil || !t.FollowsRuleOf(m) {
		return nil
	}
	return t.unchangedFact(p, name, isExplicit)
}

// RelyOnOperator relies on what it takes for an operator's opcode to serve a core kind without a send.
// It gives false if the program has replaced the operator, on a VM that honours that.
func (b *Builder) RelyOnOperator(kind types.Kind, name string) bool {
	if !b.VM.RedefinableOperators {
		return true
	}
	fact := b.unchangedFact(abstract.OfKinds(kind), name, true)
	if fact != nil {
		b.Rely(*fact)
	}
	return fact != nil
}

// unchangedFact is BuiltinFact whether or not the method's rule is on.
func (t *Target) unchangedFact(p abstract.Proof, name string, isExplicit bool) *ssa.Dep {
	m := t.Find(p, name)
	if !IsBuiltin(m) || (isExplicit && !t.IsPublic(m)) {
		return nil
	}
	return &ssa.Dep{Kind: ssa.FindsBuiltin, Receiver: t.ClassOf(p), Name: name, Owner: m.Owner, Public: isExplicit}
}

// RequireFinds guards for a value of the checked kinds, or of a class that finds the method that Object does.
func (b *Builder) RequireFinds(v *abstract.Value, checked types.Kind, fact *ssa.Dep) {
	b.Rely(*fact)
	if b.Current(v).Kinds.Within(checked) {
		return
	}
	holds := b.Emit(guards.HoldsFor, b.Peek(v), ssa.Token(int(checked)), b.FactToken(fact))
	b.Require(holds, report.WrongType, "the receiver has a "+fact.Name+" of its own")
}
