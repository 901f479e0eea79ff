package aotgen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// listings gives the functions as text, and the bytecode that their pcs refer to: the library's own, and what is inlined.
func listings(o Options, functions []*ssa.Func) (ssaText, bytecode string) {
	var bodies []*rite.Irep
	nameOf := func(body *rite.Irep) string {
		if !slices.Contains(bodies, body) {
			bodies = append(bodies, body)
		}
		return bodyName(o.Program, body)
	}
	if o.Library.Code != nil {
		o.Library.Code.Walk(func(body *rite.Irep) { bodies = append(bodies, body) })
	}
	var code, disassembly strings.Builder
	for _, f := range functions {
		code.WriteString(f.Listing(nameOf) + "\n")
	}
	for _, body := range bodies {
		disassembly.WriteString(rite.DisassembleOwn(body, bodyName(o.Program, body)) + "\n")
	}
	return code.String(), disassembly.String()
}

// bodyName gives a method's name or, for a block, that and its path of child indexes, as in A#b/0/1.
func bodyName(p *program.Program, body *rite.Irep) string {
	m := p.MethodOf(body)
	switch {
	case m != nil && m.Body == body:
		return m.FullName()
	case body.Parent == nil:
		return "<handwritten>"
	}
	return fmt.Sprintf("%s/%d", bodyName(p, body.Parent), slices.Index(body.Parent.Children, body))
}
