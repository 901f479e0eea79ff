package program

import (
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// operators names the method behind each arithmetic instruction.
var operators = map[rite.Op]string{
	rite.Add: "+", rite.AddI: "+", rite.AddILV: "+", rite.Sub: "-", rite.SubI: "-", rite.SubILV: "-",
	rite.Mul: "*", rite.Div: "/", rite.Eq: "==", rite.Lt: "<", rite.Le: "<=", rite.Gt: ">", rite.Ge: ">=",
}

// step runs one instruction, apart from its jump.
func (l *loader) step(f *frame, in *rite.Insn) {
	switch r := f.registers; in.Op {
	case rite.Enter: // run has placed the arguments
	case rite.SetConst:
		l.setConstant(l.innermost(f), in.Sym, r[in.A])
	case rite.SetMConst:
		if owner := l.namespace(f, r[in.A+1]); owner != nil {
			l.setConstant(owner, in.Sym, r[in.A])
		}
	case rite.Alias:
		l.alias(f.target, in.Sym, f.irep.Syms[in.B])
	case rite.Undef:
		l.undefine(f.target, in.Sym)
	case rite.StrCat:
		r[in.A] = concatenate(r[in.A], r[in.A+1])
	case rite.AryPush:
		r[in.A] = appendItems(r[in.A], arrayValue(r[in.A+1:in.A+1+in.B]))
	case rite.ASet:
		r[in.B] = value{}
	default:
		if writes := f.irep.Access(in).Writes; writes.Count > 0 {
			result := l.evaluate(f, in)
			clear(r[writes.First:writes.End()])
			r[writes.First] = result
		}
	}
}

// evaluate returns the first value that an instruction writes.
func (l *loader) evaluate(f *frame, in *rite.Insn) value {
	switch r := f.registers; in.Op {
	case rite.Move:
		return r[in.B]
	case rite.LoadSelf:
		return f.self
	case rite.GetUpvar:
		return f.upvar(in.B, in.C)
	case rite.GetConst:
		return f.read(l.Constant(f.scope, in.Sym), l.object, in.Sym)
	case rite.GetMConst:
		if owner := r[in.A].class; owner != nil {
			return f.read(owner.Constant(in.Sym), owner, in.Sym)
		}
		f.mayRaise = true
		return value{}
	case rite.Block, rite.Lambda:
		f.share(f.irep.Child(in))
		return value{proc: &closure{f.irep.Child(in), f}}
	case rite.Method:
		return value{proc: &closure{f.irep.Child(in), f}}
	case rite.Send, rite.SendB, rite.SSend, rite.SSendB:
		return l.send(f, in)
	case rite.OClass, rite.TClass, rite.SClass, rite.Class, rite.Module, rite.Exec, rite.Def, rite.TDef, rite.SDef:
		return l.evaluateDefinition(f, in)
	}
	return l.evaluateData(f, in)
}

// evaluateData covers literals and operators.
func (l *loader) evaluateData(f *frame, in *rite.Insn) value {
	switch r := f.registers; in.Op {
	case rite.LoadInt:
		return intValue(in.Int)
	case rite.LoadLiteral, rite.String:
		return l.literalValue(f.irep.Pool[in.B])
	case rite.LoadSym, rite.Symbol:
		return symbolValue(in.Sym)
	case rite.LoadNil:
		return nilValue
	case rite.LoadTrue, rite.LoadFalse:
		return boolValue(in.Op == rite.LoadTrue)
	case rite.Intern:
		return l.foldUnary("to_sym", r[in.A])
	case rite.Add, rite.Sub, rite.Mul, rite.Div, rite.Eq, rite.Lt, rite.Le, rite.Gt, rite.Ge:
		return l.foldBinary(operators[in.Op], r[in.A], r[in.A+1])
	case rite.AddI, rite.SubI:
		return l.foldBinary(operators[in.Op], r[in.A], intValue(int64(in.B)))
	case rite.AddILV, rite.SubILV:
		return l.foldBinary(operators[in.Op], r[in.A], intValue(int64(in.C)))
	case rite.Array:
		return arrayValue(slices.Clone(r[in.A : in.A+in.B]))
	case rite.Array2:
		return arrayValue(slices.Clone(r[in.B : in.B+in.C]))
	case rite.AryCat:
		return appendItems(r[in.A], r[in.A+1])
	case rite.AryDup, rite.ArySplat:
		return appendItems(nilValue, r[in.A])
	}
	return value{}
}

// evaluateDefinition covers class, module and def.
func (l *loader) evaluateDefinition(f *frame, in *rite.Insn) value {
	switch r := f.registers; in.Op {
	case rite.OClass:
		return classValue(l.object)
	case rite.TClass:
		return classValue(f.target)
	case rite.SClass:
		return classValue(singletonOf(r[in.A]))
	case rite.Class:
		if outer := l.namespace(f, r[in.A]); outer != nil {
			return classValue(l.openClass(outer, in.Sym, r[in.A+1]))
		}
	case rite.Module:
		if outer := l.namespace(f, r[in.A]); outer != nil {
			return classValue(l.openModule(outer, in.Sym))
		}
	case rite.Exec:
		if c := r[in.A].class; c != nil {
			body := bodyFrame(f.irep.Child(in), c, f.scope)
			l.addScope(body, ClassBody)
			l.run(body, nil)
		}
	case rite.Def:
		if body := r[in.A+1].proc; body != nil {
			l.def(f, r[in.A].class, in.Sym, body.body)
		}
		return symbolValue(in.Sym)
	case rite.TDef:
		l.def(f, f.target, in.Sym, f.irep.Child(in))
		return symbolValue(in.Sym)
	case rite.SDef:
		l.def(f, singletonOf(r[in.A]), in.Sym, f.irep.Child(in))
		return symbolValue(in.Sym)
	}
	return value{}
}

// bodyFrame prepares to run code as the body of a class.
func bodyFrame(body *rite.Irep, c *Class, outer []*Class) *frame {
	scope := slices.Clip(slices.Concat([]*Class{c}, outer))
	if c == c.program.object && len(outer) == 0 {
		scope = nil
	}
	return &frame{irep: body, self: classValue(c), target: c, scope: scope, defaults: &defaults{}}
}

func singletonOf(v value) *Class {
	if v.object != nil {
		return v.object
	}
	if v.class == nil || (v.class.Attached != nil && v.class.Attached.Attached != nil) {
		return nil
	}
	return v.class.Singleton()
}

// def defines a method in owner, unless that is unknown.
func (l *loader) def(f *frame, owner *Class, name string, body *rite.Irep) {
	if owner == nil {
		return
	}
	entry := Method{Kind: Bytecode, Body: body, Scope: f.scope, File: body.Insns[0].File, Line: body.Insns[0].Line}
	if owner == f.target {
		entry.Visibility = f.defaults.visibility
	}
	m := l.define(owner, name, entry)
	l.defined[l.library] = append(l.defined[l.library], m)
	if owner == f.target && f.defaults.moduleFunction {
		l.copyToSingleton(owner, m, Public)
	}
}

// copyToSingleton makes the second half of a module function.
func (l *loader) copyToSingleton(module *Class, m *Method, visibility Visibility) {
	twin := l.define(module.Singleton(), m.Name, *m)
	twin.Visibility = visibility
	if m.Kind == Bytecode && m.Library == l.library && m.Name == m.Original {
		l.defined[l.library] = append(l.defined[l.library], twin)
	}
}

// namespace returns the class that a definition such as class A::B goes into; nil in the bytecode means the current one.
// An A that the model lacks must exist all the same, so it gets a stand-in and the methods of B are not lost.
func (l *loader) namespace(f *frame, outer value) *Class {
	switch {
	case outer.kind == NilValue:
		return l.innermost(f)
	case outer.missing != nil:
		standIn := l.openModule(outer.missing.Owner, outer.missing.Name)
		standIn.Opaque = true
		return standIn
	}
	return outer.class
}

// read returns the value of the constant that a lookup found, or else a note of what is missing.
func (f *frame) read(found *Constant, owner *Class, name string) value {
	if found == nil {
		f.mayRaise = true
		return value{missing: &Constant{Owner: owner, Name: name}}
	}
	return constantValue(found)
}

func (f *frame) upvar(register, level int) value {
	outer := f.outer
	for ; outer != nil && level > 0; level-- {
		outer = outer.outer
	}
	if outer == nil || register >= len(outer.registers) {
		return value{}
	}
	return outer.registers[register]
}

// appendItems joins two known arrays into a new one. The first may be nil, as it is before a splat.
func appendItems(a, b value) value {
	const maxItems = 1 << 10
	if a.kind == NilValue {
		a = arrayValue(nil)
	}
	if a.array == nil || b.array == nil || len(*a.array)+len(*b.array) > maxItems {
		return value{}
	}
	return arrayValue(slices.Concat(*a.array, *b.array))
}
