package infer

import (
	"fmt"
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/sigs"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// sharedLocal is a local variable that blocks use.
type sharedLocal struct {
	register int
	from     int   // the first instruction that makes such a block
	seen     *cell // what the blocks may read
	assigned *cell // what they write
}

var constantKinds = map[program.ConstantKind]types.Kind{
	program.IntValue: types.Integer, program.FloatValue: types.Float, program.StringValue: types.String,
	program.SymbolValue: types.Symbol, program.NilValue: types.Nil, program.TrueValue: types.Bool, program.FalseValue: types.Bool,
}

// stepVariable runs an instruction that reads or writes a variable or constant, and reports false for any other.
func (f *frame) stepVariable(in *rite.Insn) bool {
	switch in.Op {
	case rite.GetIV, rite.GetCV, rite.GetGV, rite.GetUpvar:
		v := f.readAll(f.here(), f.cellsOf(in))
		if f.present&f.scope.bitFor(in) != 0 {
			v = v.truthy()
		}
		f.fetched(in.A, v)
	case rite.SetIV, rite.SetCV, rite.SetGV, rite.SetUpvar:
		for _, c := range f.cellsOf(in) {
			f.write(c, f.get(in.A))
		}
		if in.Op == rite.SetUpvar && f.scope.ownerOf(in) != nil {
			f.noteAssigned(f.scope.ownerOf(in), in.B, f.get(in.A))
		}
		f.present &^= f.scope.bitFor(in)
		if f.get(in.A).falsy().kinds == 0 {
			f.present |= f.scope.bitFor(in)
		}
	case rite.GetConst:
		f.fetched(in.A, f.lexicalConstant(in.Sym))
	case rite.GetMConst:
		f.fetched(in.A, f.scopedConstant(f.get(in.A), in.Sym))
	case rite.SetConst:
		f.write(f.variable(f.lexicalClass(), in.Sym), f.get(in.A))
	case rite.SetMConst:
		if owner := soleClassObject(f.get(in.A + 1)); owner != nil {
			f.write(f.variable(owner, in.Sym), f.get(in.A))
		}
	default:
		return false
	}
	return true
}

// readAll joins the variables that a site may read. With none, the site is unknown.
func (a *analysis) readAll(site *cell, variables []*cell) (all value) {
	if len(variables) == 0 {
		a.dig(site)
	}
	for _, c := range variables {
		if len(variables) > len(c.peers) {
			c.peers = variables
		}
		all = all.join(a.read(c))
		if !slices.Contains(site.backing, c) {
			site.backing = append(site.backing, c)
		}
	}
	return all
}

func (f *frame) cellsOf(in *rite.Insn) (cells []*cell) {
	switch in.Op {
	case rite.GetIV, rite.SetIV:
		// Each class has its own, so that a module's methods share them with its includers, and siblings do not.
		f.members(f.scope.receiver, func(class *sigs.Class, self value) {
			cells = append(cells, f.variableOf(class, self, in.Sym))
		})
	case rite.GetCV, rite.SetCV:
		cells = append(cells, f.variable(f.classVariableOwner(), in.Sym))
	case rite.GetGV, rite.SetGV:
		cells = append(cells, f.variable(f.env.Class("Object"), in.Sym))
	default:
		owner := f.scope.ownerOf(in)
		if owner != nil && in.Op == rite.GetUpvar {
			cells = append(cells, owner.sharedLocal(in.B).seen)
		} else if owner != nil {
			cells = append(cells, owner.sharedLocal(in.B).assigned)
		}
	}
	return cells
}

// ownerOf gives the scope whose local a GetUpvar or SetUpvar names, or nil.
func (s *scope) ownerOf(in *rite.Insn) *scope {
	owner := s.outer
	for level := 0; level < in.C && owner != nil; level++ {
		owner = owner.outer
	}
	return owner
}

// variable returns the cell of a constant, or of an instance, class or global variable.
func (a *analysis) variable(class *sigs.Class, name string) *cell {
	key := member{class, name}
	if a.variables[key] == nil {
		a.variables[key] = a.newVariable(class, name)
	}
	return a.variables[key]
}

func (a *analysis) newVariable(class *sigs.Class, name string) *cell {
	c := &cell{open: true}
	declaration := class.Variable(name)
	if declaration == nil && class.Singleton && class.Plain().IsModule() {
		declaration = class.Plain().Variable(name) // authors often leave out "self." in a module
	}
	if declaration != nil {
		a.declare(a.declaring(class, a.instance(c, class)), c, declaration.Type)
	}
	return c
}

func (f *frame) lexicalClass() *sigs.Class {
	if len(f.scope.lexical) == 0 {
		return f.env.Class("Object")
	}
	return f.env.Of(f.scope.lexical[0])
}

// classVariableOwner is the library's topmost class above the running code, since subclasses share class variables.
func (f *frame) classVariableOwner() *sigs.Class {
	owner := f.lexicalClass().Plain()
	for class := owner.Model; class != nil && f.isAnalysed[class.Library]; class = class.Super {
		owner = f.env.Of(class)
	}
	return owner
}

func (f *frame) lexicalConstant(name string) value {
	if found := f.env.Program.Constant(f.scope.lexical, name); found != nil {
		return f.constant(found)
	}
	for _, outer := range f.scope.lexical {
		if v, found := f.declaredConstant(f.env.Of(outer).Plain(), name); found {
			return v
		}
	}
	v, _ := f.declaredConstant(f.env.Class("Object"), name)
	return v
}

func (f *frame) scopedConstant(owners value, name string) value {
	found := value{flags: owners.flags & anything}
	f.members(owners, func(class *sigs.Class, _ value) {
		if model := class.Plain().Model; model != nil && model.Constant(name) != nil {
			found = found.join(f.constant(model.Constant(name)))
		} else {
			v, _ := f.declaredConstant(class.Plain(), name)
			found = found.join(v)
		}
	})
	if owners.undecided() {
		f.here().open = true
	}
	return found
}

func (a *analysis) constant(c *program.Constant) value {
	switch {
	case c.Kind == program.ClassValue && c.Class.Name != "" && c.Class.Attached == nil:
		return a.instance(nil, a.env.Of(c.Class).Meta())
	case c.Object != nil && c.Object.Name != "":
		return a.instance(nil, a.env.Of(c.Object))
	case constantKinds[c.Kind] != 0:
		return value{kinds: constantKinds[c.Kind]}
	}
	return a.read(a.variable(a.env.Of(c.Owner), c.Name))
}

// declaredConstant finds a constant that only a signature knows of.
func (a *analysis) declaredConstant(owner *sigs.Class, name string) (value, bool) {
	if path := sigs.JoinPath(owner.Name, name); a.env.Exists(path) {
		return a.instance(nil, a.env.Class(path).Meta()), true
	}
	if declaration := owner.Variable(name); declaration != nil {
		return a.read(a.variable(declaration.Owner, name)), true
	}
	return unknown, false
}

// bitFor returns the bit of state.present for the variable that an instruction uses, or 0.
func (s *scope) bitFor(in *rite.Insn) uint64 {
	var name string
	switch in.Op {
	case rite.GetIV, rite.SetIV, rite.GetCV, rite.SetCV, rite.GetGV, rite.SetGV:
		name = in.Sym
	case rite.GetUpvar, rite.SetUpvar:
		name = fmt.Sprint(in.B, in.C)
	default:
		return 0
	}
	index := slices.Index(s.tracked, name)
	if index < 0 && len(s.tracked) < 64 {
		index, s.tracked = len(s.tracked), append(s.tracked, name)
	}
	if index < 0 {
		return 0
	}
	return 1 << index
}

func (s *scope) sharedLocal(register int) *sharedLocal {
	for _, local := range s.shared {
		if local.register == register {
			return local
		}
	}
	local := &sharedLocal{register: register, from: len(s.irep.Insns), seen: &cell{}}
	local.assigned = &cell{feeds: []*cell{local.seen}}
	s.shared = append(s.shared, local)
	return local
}

// share hands a new block the locals that it, or a block in it, uses.
func (f *frame) share(block *rite.Irep) {
	var visit func(irep *rite.Irep, level int)
	visit = func(irep *rite.Irep, level int) {
		for i := range irep.Insns {
			if in := &irep.Insns[i]; (in.Op == rite.GetUpvar || in.Op == rite.SetUpvar) && in.C == level && in.B < len(f.registers) {
				local, current := f.scope.sharedLocal(in.B), f.registers[in.B]
				local.from = min(local.from, f.index)
				if in.Op == rite.GetUpvar && !assignsFirst(irep, i) {
					f.write(local.seen, current.value)
				}
				if current.origin != nil && local.seen.backing == nil {
					local.seen.backing = []*cell{current.origin}
				}
			}
		}
		for _, inner := range irep.Children {
			visit(inner, level+1)
		}
	}
	visit(block, 0)
}

// assignsFirst reports whether a block starts by assigning the local that it reads at an index, as the body of a for loop does.
func assignsFirst(irep *rite.Irep, index int) bool {
	read := &irep.Insns[index]
	for i := 0; i < index && !irep.Insns[i].Op.Jumps(); i++ {
		if in := &irep.Insns[i]; in.B == read.B && in.C == read.C && (in.Op == rite.SetUpvar || in.Op == rite.GetUpvar) {
			return in.Op == rite.SetUpvar
		}
	}
	return false
}

// syncShared keeps a scope's registers and its blocks' view of them in step. Any call may run a block that exists.
func (f *frame) syncShared(in *rite.Insn, written rite.Span) {
	for _, local := range f.scope.shared {
		switch register := local.register; {
		case f.index < local.from:
		case written.First <= register && register < written.End():
			f.write(local.seen, f.get(register))
		case in.Op.IsSend() || in.Op == rite.BlkCall:
			f.registers[register].value = f.get(register).join(f.read(local.assigned))
		}
	}
}
