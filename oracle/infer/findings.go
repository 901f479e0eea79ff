package infer

import (
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle/sigs"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// findings gives the cells of a finished analysis as RBS.
type findings struct{ *analysis }

func (f findings) Param(m *program.Method, wanted sigs.Param) string {
	for _, p := range f.methods[m.Body].params {
		if p.Param == wanted {
			return f.text(p.cell.value, 0)
		}
	}
	return ""
}

func (f findings) Result(m *program.Method) string { return f.text(f.methods[m.Body].result.value, 0) }

func (f findings) Block(*program.Method) (params []string, result string) { return nil, "" }

func (f findings) Ivar(owner *program.Class, name string) string {
	var all value
	for _, class := range append(f.env.Of(owner).Family(), f.env.Of(owner)) {
		if c := f.variables[member{class, name}]; c != nil {
			all = all.join(c.value)
		}
	}
	return f.text(all, 0)
}

func (f findings) text(v value, depth int) string {
	claim := v.claim().Shortened()
	if !claim.Known() || depth == maxDepth {
		return ""
	}
	return sigs.TypeText(claim, func(kind types.Kind, param int) string {
		return f.text(f.contents(v, kind.String(), param), depth+1)
	})
}
