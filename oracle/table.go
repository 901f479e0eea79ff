// Package oracle says what class each value in a gem's bytecode is expected to have, and on whose word.
// Nothing here is proof: the code generator guards every claim that it relies on.
package oracle

import (
	"maps"

	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/infer"
	"github.com/mrbaot/mrbaot/oracle/sigs"
	"github.com/mrbaot/mrbaot/oracle/sites"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// File is a named text.
type File = sigs.File

// Inputs is what the oracle reads besides bytecode.
type Inputs struct {
	Signatures           []File // the gem's RBS
	DependencySignatures []File // the RBS of the gems that it depends on
	Sources              []File // the gem's Ruby, named as in the bytecode's line tables
}

// Table holds the claims for the code of one library. A nil Table claims nothing.
// Result, Param, their Facts, Local, Returned and Declared are safe for concurrent use.
type Table struct {
	env     *sigs.Env
	lib     *program.Library
	sources []File

	sites    []sites.Site
	facts    map[sites.Key]types.Fact // only those that are known
	checked  map[*types.ClassRef]bool // lists of classes, which many claims may share, by their first
	findings sigs.Findings
	calls    map[sites.Key][]infer.Call
	defaults map[sites.Key]bool // the reads of a Hash that may have a default Proc
	declared map[*rite.Irep][]DeclaredParam
	join     *Join
}

// DeclaredParam is what the RBS says of one parameter.
type DeclaredParam struct {
	Register int
	Name     string
	RBS      string
	At       diag.Position
	Classes  []string // an argument must be is_a? one of these full paths
}

// Infer types lib from its signatures and its code.
func Infer(p *program.Program, lib *program.Library, in Inputs) (*Table, error) {
	t, err := newTable(p, lib, in)
	if err != nil {
		return nil, err
	}
	t.infer(infer.Hints{})
	return t, nil
}

func newTable(p *program.Program, lib *program.Library, in Inputs) (*Table, error) {
	env, err := sigs.Load(p, lib, in.Signatures, in.DependencySignatures, in.Sources)
	if err != nil {
		return nil, err
	}
	t := &Table{
		env: env, lib: lib, sources: in.Sources, sites: sites.List(p, lib),
		facts: map[sites.Key]types.Fact{}, checked: map[*types.ClassRef]bool{}, declared: map[*rite.Irep][]DeclaredParam{},
		defaults: map[sites.Key]bool{},
	}
	for _, m := range p.Defined(lib) {
		t.declared[m.Body] = declaredParams(env, m)
	}
	return t, nil
}

func (t *Table) infer(hints infer.Hints) {
	result := infer.Run(t.env, t.lib, hints)
	t.calls, t.findings, t.defaults = result.Calls, result.Findings, result.DefaultProcs
	for _, site := range t.sites {
		t.set(site.Key, result.Facts[site.Key])
	}
	sites.EachScope(t.env.Program, t.lib, func(irep *rite.Irep) {
		t.set(sites.ReturnKey(irep), result.Facts[sites.ReturnKey(irep)])
		for register := 1; register < irep.NLocals; register++ {
			t.set(sites.LocalKey(irep, register), result.Facts[sites.LocalKey(irep, register)])
		}
	})
}

func (t *Table) set(key sites.Key, fact types.Fact) {
	fact.Claim = t.checkable(fact.Claim)
	if fact.Claim.Known() {
		t.facts[key] = fact
	} else {
		delete(t.facts, key)
	}
}

// checkable keeps a claim's classes only if the program has them all. Object and Numeric mean more than themselves in a file.
func (t *Table) checkable(claim types.Claim) types.Claim {
	if len(claim.Classes) == 0 || t.checked[&claim.Classes[0]] {
		return claim
	}
	for _, class := range claim.Classes {
		meansMore := !class.Singleton && (class.Name == "Object" || class.Name == "Numeric")
		if meansMore || t.env.Program.Class(class.Name) == nil {
			return types.Claim{Kinds: claim.Kinds}
		}
	}
	t.checked[&claim.Classes[0]] = true
	return claim
}

func (t *Table) fact(key sites.Key) types.Fact {
	if t == nil {
		return types.Fact{}
	}
	return t.facts[key]
}

// Result is the value that the instruction at pc leaves in its destination register.
func (t *Table) Result(irep *rite.Irep, pc int) types.Claim { return t.ResultFact(irep, pc).Claim }

// ResultFact is Result with its source.
func (t *Table) ResultFact(irep *rite.Irep, pc int) types.Fact {
	return t.fact(sites.ResultKey(irep, pc))
}

// ReadsDefaultProc reports whether the [] at pc is expected to read a Hash that has a default Proc.
func (t *Table) ReadsDefaultProc(irep *rite.Irep, pc int) bool {
	return t != nil && t.defaults[sites.ResultKey(irep, pc)]
}

// Param is a positional parameter of a method or block as callers pass it; for an optional one, when it is passed.
// A keyword parameter is the Result of its KArg.
func (t *Table) Param(irep *rite.Irep, register int) types.Claim {
	return t.ParamFact(irep, register).Claim
}

// ParamFact is Param with its source.
func (t *Table) ParamFact(irep *rite.Irep, register int) types.Fact {
	if register == 0 {
		return types.Fact{}
	}
	return t.fact(sites.Key{Irep: irep, Register: register})
}

// Local is everything that a body and its blocks assign to one of its locals, an argument included.
// It leaves out the nil that a local starts with.
func (t *Table) Local(irep *rite.Irep, register int) types.Claim {
	return t.fact(sites.LocalKey(irep, register)).Claim
}

// Returned is what a method or a block gives back to its caller.
func (t *Table) Returned(irep *rite.Irep) types.Claim { return t.fact(sites.ReturnKey(irep)).Claim }

// Declared lists the parameters of m whose RBS rules something out. It leaves out rest parameters.
func (t *Table) Declared(m *program.Method) []DeclaredParam {
	if t == nil {
		return nil
	}
	return t.declared[m.Body]
}

func declaredParams(env *sigs.Env, m *program.Method) (list []DeclaredParam) {
	signature := env.Declaration(m)
	if signature == nil {
		return nil
	}
	for _, param := range sigs.Params(m.Body) {
		declared := signature.TypesOf(param)
		classes, restricts := env.Admitted(env.Of(m.Owner), declared...)
		if restricts && param.Kind != sigs.Rest && param.Kind != sigs.KeywordRest {
			list = append(list, DeclaredParam{
				Register: param.Register, Name: param.Name,
				RBS: sigs.Text(declared), At: declared[0].At, Classes: classes,
			})
		}
	}
	return list
}

// Include adds the claims for another library's code.
func (t *Table) Include(other *Table) {
	maps.Copy(t.facts, other.facts)
	maps.Copy(t.defaults, other.defaults)
}
