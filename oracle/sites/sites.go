// Package sites lists the places in bytecode that have a type, under names that do not depend on the VM.
package sites

import (
	"strconv"

	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/sigs"
)

// Key is an instruction's result or, with a Register, a parameter.
type Key struct {
	Irep     *rite.Irep
	PC       int
	Register int
}

// ResultKey is the result of the instruction at pc.
func ResultKey(irep *rite.Irep, pc int) Key { return Key{Irep: irep, PC: pc} }

// These stand in place of a pc in the keys of what is not a node.
const (
	anyAssignment = -1
	anyReturn     = -2
)

// LocalKey is all that a body and its blocks assign to one of its locals.
func LocalKey(irep *rite.Irep, register int) Key {
	return Key{Irep: irep, PC: anyAssignment, Register: register}
}

// ReturnKey is what a method or block returns.
func ReturnKey(irep *rite.Irep) Key { return Key{Irep: irep, PC: anyReturn} }

// ParamKey is a parameter. That of a keyword is the result of the instruction that fetches it.
func ParamKey(irep *rite.Irep, param sigs.Param) Key {
	if param.Kind == sigs.Keyword {
		return ResultKey(irep, param.PC)
	}
	return Key{Irep: irep, Register: param.Register}
}

// Kind is the class of the Prism node that a site comes from.
type Kind string

// The kinds.
const (
	Call                 Kind = "CallNode"
	Yield                Kind = "YieldNode"
	Super                Kind = "SuperNode"
	InstanceVariable     Kind = "InstanceVariableReadNode"
	ClassVariable        Kind = "ClassVariableReadNode"
	GlobalVariable       Kind = "GlobalVariableReadNode"
	OuterLocal           Kind = "LocalVariableReadNode"
	Constant             Kind = "ConstantReadNode"
	ConstantPath         Kind = "ConstantPathNode"
	Element              Kind = "MultiTargetNode"
	RequiredParameter    Kind = "RequiredParameterNode"
	OptionalParameter    Kind = "OptionalParameterNode"
	RestParameter        Kind = "RestParameterNode"
	RequiredKeyword      Kind = "RequiredKeywordParameterNode"
	OptionalKeyword      Kind = "OptionalKeywordParameterNode"
	KeywordRestParameter Kind = "KeywordRestParameterNode"
)

// Label identifies a site in the source, as far as bytecode can.
type Label struct {
	File    string
	Line    int
	Method  string // as A#b, A.b, <main> or <class:A>
	Kind    Kind
	Name    string
	Ordinal int // counts the sites before it that agree in all else, in the order of execution
}

// Site is a place in a library's code that has a type.
type Site struct {
	Key
	Label
}

// List lists the sites of a library's code, in source order and with a block's after those of the scope around it.
func List(p *program.Program, lib *program.Library) []Site {
	var list []Site
	counts := map[Label]int{}
	add := func(key Key, in *rite.Insn, kind Kind, name string) {
		label := Label{File: in.File, Line: in.Line, Method: p.MethodOf(key.Irep).FullName(), Kind: kind, Name: name}
		counts[label]++
		label.Ordinal = counts[label] - 1
		list = append(list, Site{key, label})
	}
	EachScope(p, lib, func(irep *rite.Irep) {
		for _, param := range sigs.Params(irep) {
			add(ParamKey(irep, param), &irep.Insns[0], paramKind(param), param.Name)
		}
		for i := range irep.Insns {
			if kind, name := describe(irep, i); kind != "" {
				add(ResultKey(irep, irep.Insns[i].PC), &irep.Insns[i], kind, name)
			}
		}
	})
	return list
}

// EachScope visits the top level of a library, its class bodies, its methods and the blocks in them, in source order.
func EachScope(p *program.Program, lib *program.Library, visit func(*rite.Irep)) {
	if lib.Code == nil {
		return
	}
	lib.Code.Walk(func(irep *rite.Irep) {
		if p.MethodOf(irep) != nil {
			visit(irep)
		}
	})
}

func paramKind(param sigs.Param) Kind {
	switch {
	case param.Kind == sigs.Optional:
		return OptionalParameter
	case param.Kind == sigs.Rest:
		return RestParameter
	case param.Kind == sigs.KeywordRest:
		return KeywordRestParameter
	case param.Kind == sigs.Keyword && param.Default:
		return OptionalKeyword
	case param.Kind == sigs.Keyword:
		return RequiredKeyword
	}
	return RequiredParameter
}

var variableKinds = map[rite.Op]Kind{
	rite.GetIV: InstanceVariable, rite.GetCV: ClassVariable, rite.GetGV: GlobalVariable,
	rite.GetConst: Constant, rite.GetMConst: ConstantPath,
}

func describe(irep *rite.Irep, index int) (Kind, string) {
	in := &irep.Insns[index]
	switch name := MethodName(in); {
	case in.Op == rite.Super:
		return Super, ""
	case name == "call" && callsOwnBlock(irep, index):
		return Yield, ""
	case name != "":
		return Call, name
	case in.Op == rite.ARef:
		return Element, strconv.Itoa(in.C)
	case in.Op == rite.GetUpvar:
		return OuterLocal, outerName(irep, in)
	}
	return variableKinds[in.Op], in.Sym
}

// callsOwnBlock tells yield from a call of a Proc, which some VMs compile alike.
func callsOwnBlock(irep *rite.Irep, index int) bool {
	receiver := irep.Insns[index].A
	for i := index - 1; i >= 0; i-- {
		if written := irep.Access(&irep.Insns[i]).Writes; written.First == receiver && written.Count > 0 {
			return irep.Insns[i].Op == rite.BlkPush
		}
	}
	return false
}

func outerName(irep *rite.Irep, in *rite.Insn) string {
	owner := irep.Parent
	for level := 0; level < in.C && owner != nil; level++ {
		owner = owner.Parent
	}
	if owner == nil || in.B >= len(owner.Locals) {
		return ""
	}
	return owner.Locals[in.B]
}

// MethodName is the method that an instruction calls, "super" for Super, or "" if it calls none.
func MethodName(in *rite.Insn) string {
	switch {
	case in.Op == rite.Super:
		return "super"
	case in.Op == rite.BlkCall:
		return "call"
	case in.Op.IsSend():
		return in.Sym
	}
	return in.Op.Operator()
}
