package aotgen

import (
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// hasUnknownOpcode looks into a method's blocks too. Such an instruction may jump, or reach the variables
// of the frames around it, so an exit at the instruction itself would not be enough.
func hasUnknownOpcode(m *program.Method) (found bool) {
	if m.Body == nil {
		return false
	}
	m.Body.Walk(func(body *rite.Irep) {
		found = found || slices.ContainsFunc(body.Insns, func(in rite.Insn) bool { return in.Op == rite.Unknown })
	})
	return found
}

// avoidUnknownOpcodes keeps the methods of every library that have one from being inlined.
func avoidUnknownOpcodes(model *program.Program, avoided map[*program.Method]bool) {
	for _, class := range model.Classes() {
		for _, owner := range []*program.Class{class, class.Singleton()} {
			for _, m := range owner.Methods {
				avoided[m] = hasUnknownOpcode(m)
			}
		}
	}
}
