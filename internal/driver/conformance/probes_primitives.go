package conformance

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// primitiveProbes gives a probe for each name of each row of the primitive table.
func primitiveProbes() (all []*probe) {
	for _, row := range guards.Primitives {
		for _, name := range row.Names {
			all = append(all, primitiveProbe(row, name))
		}
	}
	return all
}

// compiledToOpcodes lists the methods that only __send__ is sure to reach.
var compiledToOpcodes = []string{"+", "-", "*", "/", "<", "<=", ">", ">=", "==", "[]", "[]="}

func primitiveProbe(row *guards.Primitive, name string) *probe {
	class := cmp.Or(row.Module, row.Receiver.String())
	hasReceiver := row.Module == "" && name != "initialize"
	kinds := row.Args
	if hasReceiver {
		kinds = append([]types.Kind{row.Receiver}, kinds...)
	}
	p := &probe{
		subject:   coreMethod{class: class, name: name, onClass: row.Module != "" && row.Module != "Kernel", isInRuby: row.IsInRuby()},
		stage:     callingMethods,
		isRow:     true,
		edgesOnly: row.Has(guards.Shared) || row.IsInRuby(),
	}
	for position := range kinds {
		p.operands = append(p.operands, poolFor(class, name, kinds, position))
	}

	receiver, arguments := class+".", operandNames[:len(kinds)]
	switch {
	case hasReceiver:
		receiver, arguments = arguments[0]+".", arguments[1:]
	case row.Module == "Kernel":
		receiver = ""
	case name == "initialize":
		name = "new"
	}
	if slices.Contains(compiledToOpcodes, name) {
		name, arguments = "__send__", append([]string{":" + name}, arguments...)
	}
	p.code = fmt.Sprintf("%s%s(%s)", receiver, name, strings.Join(arguments, ", "))
	return p
}

// growing lists the methods that would fill the memory if their first argument were large.
var growing = []string{
	"Integer#<<", "Integer#>>", "Integer#**", "Integer#pow", "String#*", "String#ljust", "String#rjust", "String#center",
	"Array#[]=", "Array#*", "Array#insert",
}

// poolFor chooses the values of one operand. The more operands there are, the fewer values each gets.
func poolFor(class, name string, kinds []types.Kind, position int) pool {
	kind, isCrowded := kinds[position], len(kinds) == len(operandNames)
	switch {
	case kind&types.Object != 0 && isCrowded:
		return fewThings
	case kind&types.Object != 0:
		return anything
	case kind == types.String && position >= 2:
		return fewTexts
	case kind != types.Integer:
		return poolOfKinds(kind)
	case name == "__sub_replace":
		return pool{"BIT", "Integer"} // some VMs read past the String
	case position == 0 && (name == "div" || name == "lcm"):
		return smallIntegers // some VMs crash on the smallest
	case isCrowded:
		return fewIntegers
	case position == 1 && slices.Contains(growing, class+"#"+name):
		return smallIntegers
	case position == 2:
		return pool{"FEW_AND_HUGE", "Integer"}
	}
	return integers
}

func poolOfKinds(kinds types.Kind) pool {
	var classes []string
	for _, kind := range kinds.Each() {
		classes = append(classes, kind.String())
	}
	return pool{strings.ToUpper(strings.Join(classes, " + ")), strings.Join(classes, " | ")}
}
