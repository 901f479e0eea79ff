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
	Method  string // as A#b or A.b
	Kind    Kind
	Name    string
	Ordinal int // counts the sites before it that agree in all else, in the order of execution
}

// Site is a place in one of a library's methods that has a type.
type Site struct {
	Key
	Label
}

// List lists the sites of a library's methods, in source order and with a block's after those of the scope around it.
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

// EachScope visits the methods of a library and the blocks in them, in source order.
func EachScope(p *program.Program, lib *program.Library, visit func(*rite.Irep)) {
	if lib.Code == nil {
		return
	}
	lib.Code.Walk(func(irep *rite.Irep) {
		if m := p.MethodOf(irep); m != nil && !m.IsScope() {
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

var operatorNames = [...]string{
	rite.Add: "+", rite.AddI: "+", rite.AddILV: "+", rite.Sub: "-", rite.SubI: "-", rite.SubILV: "-",
	rite.Mul: "*", rite.Div: "/", rite.Eq: "==", rite.Lt: "<", rite.Le: "<=", rite.Gt: ">", rite.Ge: ">=",
	rite.GetIdx: "[]", rite.GetIdx0: "[]", rite.SetIdx: "[]=", rite.BlkCall: "call", rite.Super: "super",
}

// MethodName is the method that an instruction calls, "super" for Super, or "" if it calls none.
func MethodName(in *rite.Insn) string {
	switch {
	case in.Op == rite.Send || in.Op == rite.SendB || in.Op == rite.SSend || in.Op == rite.SSendB:
		return in.Sym
	case int(in.Op) < len(operatorNames):
		return operatorNames[in.Op]
	}
	return ""
}
