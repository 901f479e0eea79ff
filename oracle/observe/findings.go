package observe

import (
	"cmp"
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle/sigs"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// Findings gives what was seen as RBS types. For what never ran, it asks otherwise.
func (o *Observer) Findings(otherwise sigs.Findings) sigs.Findings {
	f := &findings{Findings: otherwise, env: o.env, seen: map[topic][]sighting{}}
	for i, p := range o.probes {
		about := topic{role: p.role, method: o.env.Program.MethodOf(p.irep)}
		switch {
		case p.role == variable:
			about = topic{role: variable, owner: p.owner, name: p.in.Sym}
		case p.role == parameter && p.irep != about.method.Body:
			continue
		case p.role == parameter:
			about.index = p.param.Register
		case p.role == yielded:
			about.index = p.param.Index
		}
		f.seen[about] = append(f.seen[about], o.seen[i]...)
	}
	return f
}

// topic is what several probes may be about.
type topic struct {
	role   role
	method *program.Method
	index  int
	owner  *sigs.Class
	name   string
}

type findings struct {
	sigs.Findings
	env  *sigs.Env
	seen map[topic][]sighting
}

// about finds the sightings for m under the method that defined its body, of which m may be a copy.
func (f *findings) about(r role, m *program.Method, index int) []sighting {
	return f.seen[topic{role: r, method: f.env.Program.MethodOf(m.Body), index: index}]
}

func (f *findings) Param(m *program.Method, param sigs.Param) string {
	seen := f.about(parameter, m, param.Register)
	switch param.Kind {
	case sigs.Rest:
		return f.text(seen, element)
	case sigs.KeywordRest:
		return f.text(seen, hashValue)
	}
	return cmp.Or(f.text(seen, whole), f.Findings.Param(m, param))
}

func (f *findings) Result(m *program.Method) string {
	return cmp.Or(f.text(f.about(returned, m, 0), whole), f.Findings.Result(m))
}

func (f *findings) Block(m *program.Method) (params []string, result string) {
	for index := 0; len(f.about(yielded, m, index)) > 0; index++ {
		params = append(params, f.text(f.about(yielded, m, index), whole))
	}
	return params, f.text(f.about(blockResult, m, 0), whole)
}

func (f *findings) Ivar(owner *program.Class, name string) string {
	var seen []sighting
	for _, class := range slices.Concat(f.env.Of(owner).Ancestors(), f.env.Of(owner).Family()) {
		seen = append(seen, f.seen[topic{role: variable, owner: class, name: name}]...)
	}
	return cmp.Or(f.text(seen, whole), f.Findings.Ivar(owner, name))
}

func (f *findings) text(seen []sighting, of part) string {
	claim := claimOf(seen, of)
	if claim.Kinds == 0 {
		return ""
	}
	return sigs.TypeText(claim.Shortened(), func(kind types.Kind, param int) string {
		switch {
		case of != whole || kind == types.Range:
			return ""
		case kind == types.Array:
			return f.text(seen, element)
		}
		return f.text(seen, []part{hashKey, hashValue}[param])
	})
}
