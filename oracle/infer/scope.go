package infer

import (
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/rbs"
	"github.com/mrbaot/mrbaot/oracle/sigs"
	"github.com/mrbaot/mrbaot/oracle/sites"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// scope is a file, class body, method or block.
type scope struct {
	irep    *rite.Irep
	outer   *scope // of a block
	home    *scope // the scope that the outermost block is written in; itself for any other
	method  *program.Method
	lambda  bool
	isAwake bool // its code runs
	lexical []*program.Class

	self     value // as a value
	receiver value // as the receiver of a call, and the holder of instance variables

	shape                 rite.Params
	params                []param
	block, result, breaks *cell
	atom                  *atom

	callers   callers
	copies    []*scope // of the scope that a method's callers share
	copiedFor *scope   // the caller, of a copy for one call
	copyDepth int

	sites                   map[sites.Key]*cell
	inner                   map[*rite.Irep]*scope // its blocks and class bodies
	blocks                  []*block              // by the index of their first instruction
	cells                   []*cell               // by instruction
	tests                   map[int]*pendingTest
	bodyStart               int // the pc after the defaults of the optional parameters
	shared                  []*sharedLocal
	isCrowdedOut, isInCrowd bool     // of a block: see crowd.go
	tracked                 []string // the variables that frame.present has a bit for
}

type param struct {
	sigs.Param
	cell *cell // for a rest parameter, that of its elements
}

// Blocks given to these methods run with another self.
var changesSelf = []string{"instance_eval", "instance_exec", "class_eval", "module_eval", "class_exec", "define_method", "define_singleton_method"}

// The VM calls these methods with a Symbol first.
var getsName = setOf("method_missing respond_to_missing? const_missing const_added method_added method_removed singleton_method_added")

// enterLibraries starts on the library and on the scripts, which call it. A script is also followed into the gems that it calls.
func (a *analysis) enterLibraries() {
	var libraries []*program.Library
	for _, l := range a.env.Program.Libraries {
		isCallee := a.lib.IsScript && !l.Bundled
		if l.Code != nil && (l == a.lib || l.IsScript || isCallee) {
			a.isAnalysed[l] = true
			libraries = append(libraries, l)
		}
	}
	var methods []*scope
	owners := map[*scope][]*sigs.Class{}
	for _, l := range libraries {
		top := a.newScope(l.Code, nil)
		a.setSelf(top, a.env.Class("Object"))
		a.awaken(top)
		if l.IsScript {
			a.survey(top)
		}
		for _, m := range a.env.Program.Defined(l) {
			if a.methods[m.Body] == nil {
				a.methods[m.Body] = a.newMethodScope(m)
				methods = append(methods, a.methods[m.Body])
				a.survey(a.methods[m.Body])
			}
			owners[a.methods[m.Body]] = append(owners[a.methods[m.Body]], a.env.Of(m.Owner))
		}
	}
	for _, s := range methods {
		mayBeCalledFromOutside := s.method.Library == a.lib || s.method.Library.IsScript
		if mayBeCalledFromOutside && !a.splits.called[s.irep] {
			a.awaken(s)
		}
		if a.isOnlySentTo(s.method) {
			a.handlers = append(a.handlers, s.method)
		}
	}
	for _, s := range methods {
		a.setSelf(s, owners[s]...)
		a.enterMethod(s)
	}
}

func (a *analysis) newMethodScope(m *program.Method) *scope {
	s := a.newScope(m.Body, nil)
	s.method, s.lexical = m, m.Scope
	return s
}

func (a *analysis) newScope(irep *rite.Irep, outer *scope) *scope {
	s := &scope{
		irep: irep, outer: outer, shape: irep.Params(), cells: make([]*cell, len(irep.Insns)),
		sites: map[sites.Key]*cell{}, inner: map[*rite.Irep]*scope{},
		block: &cell{}, result: &cell{}, breaks: &cell{},
	}
	s.home = s
	if outer != nil {
		s.home, s.lexical, s.self, s.receiver = outer.home, outer.lexical, outer.self, outer.receiver
	}
	for _, p := range sigs.Params(irep) {
		s.params = append(s.params, param{p, a.paramCell(s, p)})
	}
	a.scopes = append(a.scopes, s)
	a.findBlocks(s)
	return s
}

func (a *analysis) paramCell(s *scope, p sigs.Param) *cell {
	c := a.site(s, sites.ParamKey(s.irep, p))
	switch p.Kind {
	case sigs.Rest:
		array, _ := a.collection(c, nil, "Array", 0)
		a.write(c, array.value())
		return array.collection.params[0].in
	case sigs.KeywordRest:
		hash, _ := a.collection(c, nil, "Hash", 0)
		a.write(c, hash.value())
		a.write(hash.collection.params[0].in, value{kinds: types.Symbol})
		return hash.collection.params[1].in
	}
	c.open = true
	if s.outer != nil {
		c.supply = unwritten
	}
	return c
}

// survey notes what a scope's text shows, before anything is inferred.
func (a *analysis) survey(s *scope) {
	s.irep.Walk(func(irep *rite.Irep) {
		if m := a.env.Program.MethodOf(irep); s.method == nil && (m == nil || !m.IsScope()) {
			return // the methods in a top level have their own survey
		}
		for i := range irep.Insns {
			if name := sites.MethodName(&irep.Insns[i]); name != "" && len(a.sent[name]) < 2 && !slices.Contains(a.sent[name], s) {
				a.sent[name] = append(a.sent[name], s)
			}
			a.usesFloats = a.usesFloats || makesFloats[irep.Insns[i].Sym]
		}
		for _, literal := range irep.Pool {
			a.usesFloats = a.usesFloats || literal.Kind == rite.FloatLiteral
		}
	})
}

func (a *analysis) setSelf(s *scope, owners ...*sigs.Class) {
	for _, owner := range owners {
		s.self = s.self.join(a.kindOf(s.result, owner))
	}
	s.receiver = s.self.known()
	if !s.receiver.substantial() || len(s.receiver.atoms) >= maxAtoms {
		s.receiver = a.instance(s.result, owners[0])
	}
}

func (a *analysis) enterMethod(s *scope) {
	m, signature := s.method, a.env.Declaration(s.method)
	if signature == nil {
		signature = &sigs.Method{}
	}
	context := a.declaring(a.env.Of(m.Owner), s.self)
	isSent := slices.ContainsFunc(a.sent[m.Name], func(sender *scope) bool { return sender != s })
	for i, p := range s.params {
		if isSent {
			p.cell.supply = unwritten
		}
		declaredTypes := signature.TypesOf(p.Param)
		// An author who writes untyped expects other arguments than the library's own.
		if !a.declare(context, p.cell, declaredTypes...) && len(declaredTypes) > 0 && m.Visibility == program.Public {
			a.dig(p.cell)
		}
		if i == 0 && getsName[m.Name] && len(declaredTypes) == 0 && s.shape.Required > 0 {
			a.write(p.cell, value{kinds: types.Symbol})
		}
		a.widenKeys(p.cell.stated)
	}
	a.declare(context, s.result, signature.Results()...)

	var blocks []*rbs.Type
	for _, f := range signature.Overloads {
		if f.Block != nil {
			blocks = append(blocks, &rbs.Type{Kind: rbs.Proc, Function: f.Block})
		}
	}
	isCalledFromOutside := m.Visibility == program.Public || m.Name == "initialize"
	if !a.declare(context, s.block, blocks...) && isCalledFromOutside {
		a.blockless = append(a.blockless, s)
	}
}

// admitOutsideBlocks gives a block from outside to each public method that the library gives none, and reports whether
// there were any. As with an argument, what the library passes is the best example of what others will.
func (a *analysis) admitOutsideBlocks() (changed bool) {
	for _, s := range a.blockless {
		if !s.block.value.substantial() {
			a.write(s.block, a.instance(s.block, a.kindClasses[types.Proc]))
			changed = true
		}
	}
	a.blockless = nil
	return changed
}

// widenKeys admits both kinds of name as the keys of a Hash parameter. Signatures name one, and callers pass either.
func (a *analysis) widenKeys(stated value) {
	const names = types.String | types.Symbol
	for _, at := range stated.atoms {
		if at.class == a.kindClasses[types.Hash] && at.collection.params[0].in.value.kinds&names != 0 {
			a.add(at.collection.params[0].in, value{kinds: names})
		}
	}
}

// closure is the Proc that an instruction makes.
func (f *frame) closure(in *rite.Insn) value {
	irep := f.scope.irep.Child(in)
	s := f.scope.inner[irep]
	if s == nil {
		s = f.newScope(irep, f.scope)
		f.scope.inner[irep] = s
		f.awaken(s)
		s.atom = f.newAtom(f.kindClasses[types.Proc])
		s.atom.closure, s.atom.family = s, f.crowd
		f.write(s.block, unknown)
		taker := ""
		if f.index+1 < len(f.scope.irep.Insns) {
			taker = sites.MethodName(&f.scope.irep.Insns[f.index+1])
		}
		s.lambda = in.Op == rite.Lambda || taker == "lambda" || taker == "define_method"
		class := soleClassObject(f.scope.self)
		isGivenToClass := class != nil && taker != "" && f.scope.irep.Insns[f.index+1].Op == rite.SSendB
		if isGivenToClass && (taker == "define_method" || f.isForInstances(irep, taker)) {
			s.self = value{}
			f.setSelf(s, class)
		} else if slices.Contains(changesSelf, taker) {
			s.self, s.receiver = unknown, unknown
		}
	}
	f.share(irep)
	return s.atom.value()
}

// isForInstances reports whether a block that a class gives to a macro of the program's is likely to run on its
// instances: it uses instance variables, and the program has a way to run it so.
func (a *analysis) isForInstances(block *rite.Irep, macro string) bool {
	usesVariables := block.Anywhere(func(body *rite.Irep) bool { return body.Has(rite.GetIV, rite.SetIV) })
	rebinds := func(code *rite.Irep) bool { return code.PassesProcTo(changesSelf...) }
	return usesVariables && !a.isCoreName(macro) && a.env.Program.AnyOwnCode(rebinds)
}

// openClass is the class that a Class or Module instruction opens.
func (f *frame) openClass(outer value, name string) value {
	path := name
	if class := soleClassObject(outer); class != nil {
		path = sigs.JoinPath(class.Name, name)
	} else if len(f.scope.lexical) > 0 {
		path = sigs.JoinPath(f.scope.lexical[0].Name, name)
	}
	return f.instance(nil, f.env.Class(path).Meta())
}

// enterBody runs a class body.
func (f *frame) enterBody(self value, irep *rite.Irep) {
	body := f.env.Program.MethodOf(irep)
	if body == nil || f.scope.inner[irep] != nil {
		return
	}
	s := f.newScope(irep, nil)
	f.scope.inner[irep] = s
	f.awaken(s)
	s.self, s.receiver, s.lexical = self, self, body.Scope
}

// soleClassObject returns the class that v is, if it is exactly one.
func soleClassObject(v value) *sigs.Class {
	if v.kinds == 0 && v.flags&anything == 0 && len(v.atoms) == 1 && v.atoms[0].hole == nil && v.atoms[0].class.Singleton {
		return v.atoms[0].class.Plain()
	}
	return nil
}

// returnsTo is the scope that a return statement leaves.
func (s *scope) returnsTo() *scope {
	for s.outer != nil && !s.lambda {
		s = s.outer
	}
	return s
}

// enter sets the registers as the Enter instruction does.
func (f *frame) enter() {
	s := f.scope
	for _, p := range s.params {
		if p.Kind != sigs.Keyword {
			f.load(p.Register, f.site(s, sites.ParamKey(s.irep, p.Param)))
			f.noteAssigned(s, p.Register, f.get(p.Register))
			f.registers[p.Register].id = len(s.irep.Insns) + p.Register
		}
	}
	if register := s.shape.BlockRegister(); register < len(f.registers) {
		f.registers[register] = slot{value: f.read(s.block).join(null), id: len(s.irep.Insns) + register}
	}
}

// noteDefault treats a parameter's default as evidence of what callers pass.
func (f *frame) noteDefault(register int, c *cell) {
	c.fallback = c.fallback.join(f.registers[register].value.known())
	f.registers[register].origin = c
	if c.hole != nil {
		c.hole.weighed = false
	}
}
