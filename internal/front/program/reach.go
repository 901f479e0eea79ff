package program

import (
	"cmp"
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// CalledByCore lists the methods that the core's C calls on the objects that it is given.
var CalledByCore = []string{
	"initialize_copy", "method_missing", "respond_to_missing?", "to_s", "inspect", "to_proc", "to_a", "hash", "eql?", "==", "===", "<=>",
}

// implicitCalls are the methods that are called on instances, where the bytecode need not name them.
var implicitCalls = append([]string{"initialize", "[]", "[]=", "+", "-", "*", "/", "<", "<=", ">", ">="}, CalledByCore...)

// LoadsCode reports whether a name is that of a method which loads more of the program. The time that takes is not its own.
func LoadsCode(name string) bool { return name == "require" || name == "require_relative" }

// Reached predicts which methods a library's top level and class bodies lead to. The result includes those scopes.
//
// It goes by names alone, as rapid type analysis does. A method is reached once reached code mentions its name
// and its class is in use. A class is in use if it is the core's, or if reached code mentions it or a descendant.
func (p *Program) Reached(from *Library) map[*Method]bool {
	r := &reach{Program: p, methods: map[*Method]bool{}, names: map[string]bool{}, inUse: map[*Class]bool{}}
	r.classesByName = map[string][]*Class{}
	for _, c := range p.classes {
		for name, constant := range c.Constants {
			if held := cmp.Or(constant.Class, constant.Object); held != nil && (held.Name != "" || !held.IsLone) {
				r.classesByName[name] = append(r.classesByName[name], held)
			}
		}
		if c.Library == nil || c.Library.Bundled {
			r.use(c)
		}
	}
	// A host program may make any instance of a script's, and call any of its methods.
	if from.IsScript {
		r.mention("new")
		for _, m := range p.Defined(from) {
			r.add(m)
		}
	}
	for _, scope := range p.Scopes(from) {
		callsSelf := scope.Body.Has(rite.SSend, rite.SSendB) || scope.Body.Captures()
		if opened := scope.Owner.Attached; opened != nil && (from.IsScript || callsSelf) {
			r.use(opened)
		}
		r.add(scope)
	}
	for len(r.pending) > 0 {
		m := r.pending[0]
		r.pending = r.pending[1:]
		r.scan(m.Body)
	}
	return r.methods
}

// reach is a search for Reached.
type reach struct {
	*Program
	classesByName map[string][]*Class // by the last part of each constant that holds one

	methods map[*Method]bool
	names   map[string]bool
	inUse   map[*Class]bool
	pending []*Method // whose bodies have not been scanned
}

func (r *reach) add(m *Method) {
	if m.Kind != Bytecode || r.methods[m] {
		return
	}
	r.methods[m] = true
	r.pending = append(r.pending, m)
	// An alias or a module function shares the body, and with it the native code.
	if original := r.MethodOf(m.Body); original != nil {
		r.methods[original] = true
	}
}

// scan follows a body and its blocks. To define a method or a class is not to use it.
func (r *reach) scan(body *rite.Irep) {
	definitions := []rite.Op{rite.Def, rite.TDef, rite.SDef, rite.Class, rite.Module}
	for i := range body.Insns {
		switch in := &body.Insns[i]; {
		case in.Op == rite.Block || in.Op == rite.Lambda:
			r.scan(body.Child(in))
		case in.Sym != "" && !slices.Contains(definitions, in.Op):
			r.mention(in.Sym)
		}
	}
}

func (r *reach) mention(name string) {
	if r.names[name] || LoadsCode(name) {
		return
	}
	r.names[name] = true
	if name == "new" {
		for _, implicit := range implicitCalls {
			r.mention(implicit)
		}
	}
	for _, c := range r.classesByName[name] {
		r.use(c)
	}
	for _, m := range r.Definers(name) {
		if r.inUse[m.Owner] {
			r.add(m)
		}
	}
}

func (r *reach) use(c *Class) {
	for _, ancestor := range slices.Concat(c.Ancestors(), c.Singleton().Ancestors()) {
		if r.inUse[ancestor] {
			continue
		}
		r.inUse[ancestor] = true
		for name, m := range ancestor.Methods {
			if r.names[name] {
				r.add(m)
			}
		}
	}
}
