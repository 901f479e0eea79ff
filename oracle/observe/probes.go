// Package observe records the classes that a gem's code meets while it runs as bytecode, and checks its RBS against them.
package observe

import (
	"bytes"
	_ "embed"
	"fmt"
	"hash/fnv"
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/sigs"
	"github.com/mrbaot/mrbaot/oracle/sites"
)

const (
	// Define is the C macro that the VM must be built with.
	Define = "MRB_USE_DEBUG_HOOK"
	// FileVariable names the environment variable that tells an observed program where to write.
	FileVariable = "MRBAOT_OBSERVE_FILE"
)

//go:embed c/observer.c
var observerSource []byte

// role says what a probe looks at.
type role uint8

const (
	entry       role = iota // self, as a method starts
	parameter               // as it was passed
	result                  // of an instruction
	returned                // by the method
	variable                // an instance, class or global variable, as it is read or written
	constant                // as it is assigned
	yielded                 // an argument to the method's block
	blockResult             // what that block gave back
)

// probe looks at a register just before the instruction at one pc runs.
type probe struct {
	at, after int // after is the pc that must have run just before, or anyPC
	register  int
	role      role
	irep      *rite.Irep
	in        *rite.Insn // the instruction that it is about
	site      sites.Key  // if it types one
	param     sigs.Param // for a parameter; for a yielded argument only Index is set
	owner     *sigs.Class
}

const anyPC = -1

// Observer holds the probes for one library, and what they have seen.
type Observer struct {
	env    *sigs.Env
	scopes []scope
	probes []probe

	seen    [][]sighting // by probe
	missing map[string]bool
}

type scope struct {
	irep       *rite.Irep
	first, end int // its probes
}

// New places probes in a library.
func New(env *sigs.Env, lib *program.Library, all []sites.Site) *Observer {
	o := &Observer{env: env, missing: map[string]bool{}}
	kinds := make(map[sites.Key]sites.Kind, len(all))
	for _, site := range all {
		kinds[site.Key] = site.Kind
	}
	var visit func(irep *rite.Irep, lexical *sigs.Class)
	visit = func(irep *rite.Irep, lexical *sigs.Class) {
		first := len(o.probes)
		o.placeProbes(irep, lexical, kinds)
		slices.SortStableFunc(o.probes[first:], func(a, b probe) int { return a.at - b.at })
		o.scopes = append(o.scopes, scope{irep, first, len(o.probes)})
		bodies := o.classBodies(irep, lexical)
		for _, child := range irep.Children {
			visit(child, bodies[child])
		}
	}
	if lib.Code != nil {
		visit(lib.Code, env.Class("Object"))
	}
	o.seen = make([][]sighting, len(o.probes))
	return o
}

// classBodies says which class each of a scope's class bodies opens.
func (o *Observer) classBodies(irep *rite.Irep, lexical *sigs.Class) map[*rite.Irep]*sigs.Class {
	bodies := map[*rite.Irep]*sigs.Class{}
	for i := 1; i < len(irep.Insns) && lexical != nil; i++ {
		if opener, in := &irep.Insns[i-1], &irep.Insns[i]; in.Op == rite.Exec && (opener.Op == rite.Class || opener.Op == rite.Module) {
			bodies[irep.Child(in)] = o.env.Class(o.env.FullPath(sigs.JoinPath(lexical.Name, opener.Sym)))
		}
	}
	return bodies
}

func (o *Observer) placeProbes(irep *rite.Irep, lexical *sigs.Class, kinds map[sites.Key]sites.Kind) {
	m := o.env.Program.MethodOf(irep)
	for i := range irep.Insns {
		in := &irep.Insns[i]
		before := probe{at: in.PC, after: anyPC, register: in.A, irep: irep, in: in}
		after := probe{at: in.Next, after: in.PC, register: in.A, irep: irep, in: in}
		if kind := kinds[sites.ResultKey(irep, in.PC)]; m != nil && m.IsScope() {
			o.probeNode(after, kind)
		}
		switch {
		case m != nil && !m.IsScope():
			before.owner, after.owner = o.env.Of(m.Owner), o.env.Of(m.Owner)
			o.probeInstruction(before, after, m, kinds[sites.ResultKey(irep, in.PC)])
		case lexical != nil && in.Op == rite.SetConst:
			before.owner = lexical
			o.add(before, constant)
		case lexical != nil && in.Op == rite.SetIV:
			before.owner = lexical.Meta()
			o.add(before, variable)
		}
	}
}

// probeNode looks at a site outside any method, where there is no signature to check.
func (o *Observer) probeNode(p probe, kind sites.Kind) {
	if kind != "" {
		p.site = sites.ResultKey(p.irep, p.in.PC)
		o.add(p, result)
	}
	if p.in.Op != rite.Enter {
		return
	}
	for _, next := range p.irep.Successors(p.irep.Index(p.in.PC)) {
		for _, param := range sigs.Params(p.irep) {
			if param.Kind != sigs.Keyword && param.Kind != sigs.Optional {
				p.at, p.register, p.site = p.irep.Insns[next].PC, param.Register, sites.ParamKey(p.irep, param)
				o.add(p, result)
			}
		}
	}
}

func (o *Observer) add(p probe, r role) {
	p.role = r
	o.probes = append(o.probes, p)
}

func (o *Observer) probeInstruction(before, after probe, m *program.Method, kind sites.Kind) {
	irep, in := before.irep, before.in
	if kind != "" {
		after.site = sites.ResultKey(irep, in.PC)
	}
	switch in.Op {
	case rite.Enter:
		o.probeParams(after)
	case rite.KArg:
		params := sigs.Params(irep)
		if i := slices.IndexFunc(params, func(p sigs.Param) bool { return p.Kind == sigs.Keyword && p.PC == in.PC }); i >= 0 {
			after.param = params[i]
			o.add(after, parameter)
		}
	case rite.SetIV, rite.SetCV, rite.SetGV:
		o.add(before, variable)
	case rite.GetIV, rite.GetCV, rite.GetGV:
		o.add(after, variable)
	case rite.Return, rite.ReturnBlk, rite.RetSelf, rite.RetNil, rite.RetTrue, rite.RetFalse:
		if irep == m.Body || (in.Op == rite.ReturnBlk && !mayMiss(irep, m.Body)) {
			if in.Op != rite.Return && in.Op != rite.ReturnBlk {
				before.register = 0
			}
			o.add(before, returned)
		}
	default:
		if kind == sites.Yield {
			o.probeYield(before, after)
		} else if kind != "" {
			o.add(after, result)
		}
	}
}

// probeParams looks at each parameter that was passed. Enter goes on at the slot of its jump table that says how many were.
func (o *Observer) probeParams(p probe) {
	required := p.irep.Params().Required
	for passed, next := range p.irep.Successors(p.irep.Index(p.in.PC)) {
		p.at, p.register, p.site = p.irep.Insns[next].PC, 0, sites.Key{}
		p.param = sigs.Param{Index: passed}
		o.add(p, entry)
		for _, param := range sigs.Params(p.irep) {
			if param.Kind != sigs.Keyword && (param.Kind != sigs.Optional || param.Index-required < passed) {
				p.register, p.param, p.site = param.Register, param, sites.ParamKey(p.irep, param)
				o.add(p, parameter)
			}
		}
	}
}

func (o *Observer) probeYield(before, after probe) {
	o.add(after, blockResult)
	count := before.in.B
	if before.in.Op != rite.BlkCall {
		count = rite.DecodeArguments(before.in.C).Positional % rite.Packed
	}
	for i := range count {
		before.register, before.param = before.in.A+1+i, sigs.Param{Index: i}
		o.add(before, yielded)
	}
}

// mayMiss reports whether a return in a block may not be the method's: a lambda stops it, and a proc may outlive the method.
func mayMiss(block, body *rite.Irep) bool {
	for ; block != body; block = block.Parent {
		insns := block.Parent.Insns
		for i := 0; i+1 < len(insns); i++ {
			isObject := insns[i].Op == rite.Lambda || slices.Contains([]string{"lambda", "proc", "new"}, insns[i+1].Sym)
			if isObject && block.Parent.Child(&insns[i]) == block {
				return true
			}
		}
	}
	return false
}

const tablesMarker = "/* mrbaot writes here: scopes[], in pre-order, and probes[], sorted within each scope. */\n"

// Source is a C file that defines void mrbaot_observe(mrb_state *), and a function named initializer
// that calls it and then the function named loader, which loads the library.
// A script has no loader.
func (o *Observer) Source(initializer, loader string) []byte {
	var tables bytes.Buffer
	tables.WriteString("static const struct scope scopes[] = {\n")
	for _, s := range o.scopes {
		hash := fnv.New32a()
		s.irep.Walk(func(irep *rite.Irep) { hash.Write(irep.Code) })
		fmt.Fprintf(&tables, "  {%d, %#xu, %d, %d},\n", len(s.irep.Code), hash.Sum32(), s.first, s.end)
	}
	tables.WriteString("  {0, 0, 0, 0}\n};\n\nstatic const struct probe probes[] = {\n")
	for _, p := range o.probes {
		deep := 1
		if p.role == result || p.role == entry {
			deep = 0
		}
		fmt.Fprintf(&tables, "  {%d, %d, %d, %d},\n", p.at, p.after, p.register, deep)
	}
	tables.WriteString("  {0, 0, 0, 0}\n};\n")
	source := bytes.Replace(observerSource, []byte(tablesMarker), tables.Bytes(), 1)
	if loader == "" {
		return fmt.Appendf(source, scriptEntrySource, initializer)
	}
	return fmt.Appendf(source, initializerSource, initializer, loader)
}

const scriptEntrySource = `
struct RProc *
%s(mrb_state *mrb, struct RProc *top)
{
  mrbaot_observe(mrb);
  return top;
}
`

const initializerSource = `
void %[2]s(mrb_state *mrb);

void
%[1]s(mrb_state *mrb)
{
  mrbaot_observe(mrb);
  %[2]s(mrb);
}
`
