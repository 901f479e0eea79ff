package sigs

import (
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/rbs"
)

// ParamKind says how a parameter gets its argument.
type ParamKind uint8

// The kinds of parameter.
const (
	Required ParamKind = iota
	Optional
	Rest
	Post
	Keyword
	KeywordRest
)

// Param is a parameter of a method or block, as its bytecode shows it.
type Param struct {
	Kind     ParamKind
	Name     string
	Register int
	Index    int  // among the leading parameters, or among those after the rest
	Default  bool // it may be left out
	PC       int  // of a keyword's KArg
}

// Params lists the parameters of a scope, without its block.
func Params(irep *rite.Irep) []Param {
	var params []Param
	add := func(kind ParamKind, index int) {
		param := Param{Kind: kind, Register: len(params) + 1, Index: index, Default: kind == Optional}
		if param.Register < len(irep.Locals) {
			param.Name = irep.Locals[param.Register]
		}
		params = append(params, param)
	}
	shape := irep.Params()
	for i := range shape.Required {
		add(Required, i)
	}
	for i := range shape.Optional {
		add(Optional, shape.Required+i)
	}
	if shape.Rest {
		add(Rest, 0)
	}
	for i := range shape.Post {
		add(Post, i)
	}
	if shape.KeywordRest {
		add(KeywordRest, 0)
	}
	tested := map[string]bool{}
	for i := 0; shape.Keywords > 0 && i < len(irep.Insns); i++ {
		switch in := &irep.Insns[i]; in.Op {
		case rite.KeyP:
			tested[in.Sym] = true
		case rite.KArg:
			params = append(params, Param{Kind: Keyword, Name: in.Sym, Register: in.A, Default: tested[in.Sym], PC: in.PC})
		}
	}
	return params
}

// TypesOf lists the type that each overload gives a parameter; for a rest parameter, the type of its elements.
// A signature whose parameters do not match the code's is followed as far as it goes.
func (m *Method) TypesOf(param Param) []*rbs.Type {
	var declared []*rbs.Type
	for _, f := range m.Overloads {
		if f.Untyped {
			return nil
		}
		declared = append(declared, typesIn(f, param)...)
	}
	return slices.DeleteFunc(declared, func(t *rbs.Type) bool { return t == nil })
}

func typesIn(f *rbs.Function, param Param) []*rbs.Type {
	positional := slices.Concat(f.Required, f.Optional)
	switch {
	case param.Kind == Keyword:
		return []*rbs.Type{f.Keyword(param.Name)}
	case param.Kind == KeywordRest && f.KeywordRest != nil:
		return []*rbs.Type{f.KeywordRest.Type}
	case param.Kind == Rest && f.Rest != nil:
		return []*rbs.Type{f.Rest.Type}
	case param.Kind == Post && param.Index < len(f.Trailing):
		return []*rbs.Type{f.Trailing[param.Index].Type}
	case param.Kind != Required && param.Kind != Optional:
		return nil
	case param.Index < len(positional):
		return []*rbs.Type{positional[param.Index].Type}
	case f.Rest != nil:
		return []*rbs.Type{f.Rest.Type}
	}
	return nil
}

// Results lists the result type of each overload.
func (m *Method) Results() []*rbs.Type {
	var results []*rbs.Type
	for _, f := range m.Overloads {
		results = append(results, f.Result)
	}
	return results
}

// OptionalNil stands among Alternatives for the nil of a type written as T?.
var OptionalNil = &rbs.Type{Kind: rbs.Nil}

// Alternatives opens unions, optionals and aliases, so that none of the types returned is one.
// An alias that nothing declares, or whose body is a type variable, comes out as a type that admits anything.
func (e *Env) Alternatives(declared ...*rbs.Type) []*rbs.Type {
	var flat []*rbs.Type
	opened := map[*rbs.Decl]bool{}
	var open func(*rbs.Type)
	open = func(t *rbs.Type) {
		alias := e.typeAliases[t.Name]
		switch {
		case t.Kind == rbs.Union || t.Kind == rbs.Optional:
			for _, argument := range t.Args {
				open(argument)
			}
			if t.Kind == rbs.Optional {
				flat = append(flat, OptionalNil)
			}
		case t.Kind != rbs.Alias || alias == nil:
			flat = append(flat, t)
		case !opened[alias]:
			opened[alias] = true
			open(alias.Type)
		}
	}
	for _, t := range declared {
		open(t)
	}
	return flat
}

// Admitted lists the classes of which a value must be one, by is_a?, to have one of the types in a method of self.
// It reports false if they admit anything, or anything that a class cannot tell.
func (e *Env) Admitted(self *Class, declared ...*rbs.Type) (names []string, restricts bool) {
	for _, t := range e.Alternatives(declared...) {
		admitted := e.classesOf(self, t)
		if admitted == nil {
			return nil, false
		}
		names = append(names, admitted...)
	}
	slices.Sort(names)
	return slices.Compact(names), len(names) > 0
}

func (e *Env) classesOf(self *Class, t *rbs.Type) []string {
	switch t.Kind {
	case rbs.Nil:
		return []string{"NilClass"}
	case rbs.Bool:
		return []string{"FalseClass", "TrueClass"}
	case rbs.Tuple:
		return []string{"Array"}
	case rbs.Record:
		return []string{"Hash"}
	case rbs.Proc:
		return []string{"Proc"}
	case rbs.Singleton, rbs.Class:
		return []string{"Module"}
	case rbs.Self, rbs.Instance:
		if self.Singleton && t.Kind == rbs.Self {
			return []string{"Module"}
		}
		return []string{self.Name}
	case rbs.Literal, rbs.Nominal:
		if t.Name != "Object" && t.Name != "BasicObject" && e.Exists(t.Name) {
			return []string{t.Name}
		}
	}
	return nil
}

// Text gives types as they were written, as one union on one line.
func Text(declared []*rbs.Type) string {
	var texts []string
	for _, t := range declared {
		if text := strings.Join(strings.Fields(t.Text), " "); !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, " | ")
}
