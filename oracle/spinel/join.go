package spinel

import (
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/rbs"
	"github.com/mrbaot/mrbaot/oracle/sigs"
	"github.com/mrbaot/mrbaot/oracle/sites"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// Join reads either generation of Spinel's JSON, and returns its word on each site that it has a record for.
// The claim is zero where Spinel says untyped.
func Join(name string, data []byte, env *sigs.Env, sources []sigs.File, all []sites.Site) (map[sites.Key]types.Claim, error) {
	bySource, err := read(name, data, sources)
	if err != nil {
		return nil, err
	}
	var names []string
	indexes := make([]index, len(sources))
	for i, source := range sources {
		names, indexes[i] = append(names, source.Name), newIndex(env, bySource[i])
	}
	groups := map[sites.Label][]sites.Site{}
	for _, site := range all {
		label := site.Label
		label.Ordinal = 0
		groups[label] = append(groups[label], site)
	}
	claims := map[sites.Key]types.Claim{}
	for label, group := range groups {
		if source := sigs.MatchPath(names, label.File); source >= 0 {
			indexes[source].join(group, claims)
		}
	}
	return claims, nil
}

// index has a file's records by name, children before their parents as in bytecode.
type index struct {
	env    *sigs.Env
	byName map[string][]record
}

func newIndex(env *sigs.Env, records []record) index {
	x := index{env, map[string][]record{}}
	var open []record
	closeUntil := func(next *record) {
		for len(open) > 0 && (next == nil || !open[len(open)-1].contains(next)) {
			r := open[len(open)-1]
			x.byName[r.Name], open = append(x.byName[r.Name], r), open[:len(open)-1]
		}
	}
	for _, r := range records {
		closeUntil(&r)
		open = append(open, r)
	}
	closeUntil(nil)
	return x
}

func (r *record) contains(other *record) bool {
	notBefore := other.Line > r.Line || (other.Line == r.Line && other.Col >= r.Col)
	return notBefore && (other.Line < r.EndLine || (other.Line == r.EndLine && other.Col < r.EndCol))
}

// find lists the records with a name and one of some kinds that touch the lines from first to last.
func (x index) find(name string, first, last int, kinds ...sites.Kind) (found []record) {
	for _, r := range x.byName[name] {
		if r.Line <= last && first <= max(r.Line, r.EndLine) && slices.Contains(kinds, r.Kind) {
			found = append(found, r)
		}
	}
	return found
}

// join pairs the sites that share a label with their records, if the counts agree or else the types do.
func (x index) join(group []sites.Site, claims map[sites.Key]types.Claim) {
	site := group[0]
	records := x.find(site.Name, site.Line, site.Line, recordKinds(site.Kind)...)
	if len(records) == 0 && strings.HasSuffix(string(site.Kind), "ParameterNode") {
		if claim, found := x.fromSignature(site); found && len(group) == 1 {
			claims[site.Key] = claim
			return
		}
		// A variable has one type throughout its scope.
		first, last := lineSpan(site.Irep)
		records = x.find(site.Name, first, last, sites.OuterLocal, bareWord)
	}
	differs := func(r record) bool { return r.Tag != records[0].Tag }
	for i, member := range group {
		switch {
		case len(records) == len(group):
			claims[member.Key] = records[i].claim(x.env)
		case len(records) > 0 && !slices.ContainsFunc(records, differs):
			var union types.Claim
			for _, r := range records {
				union = union.Union(r.claim(x.env))
			}
			claims[member.Key] = union
		}
	}
}

// recordKinds lists the kinds of record that describe a site. The read in "@a += 1" has none of its own.
func recordKinds(kind sites.Kind) []sites.Kind {
	kinds := []sites.Kind{kind}
	if variable, isRead := strings.CutSuffix(string(kind), "ReadNode"); isRead {
		kinds = append(kinds, sites.Kind(variable+"OperatorWriteNode"))
	}
	switch kind {
	case sites.Call, sites.OuterLocal:
		kinds = append(kinds, bareWord)
	case sites.Super:
		kinds = append(kinds, "ForwardingSuperNode")
	}
	return kinds
}

// fromSignature finds a method's parameter in the signature of its def. A slot that Spinel widened is untyped there.
func (x index) fromSignature(site sites.Site) (types.Claim, bool) {
	m := x.env.Program.MethodOf(site.Irep)
	for _, def := range x.find(m.Original, m.Line, m.Line, "DefNode") {
		overloads, err := rbs.ParseOverloads(diag.Position{}, def.Signature)
		for _, param := range sigs.Params(site.Irep) {
			declared := (&sigs.Method{Overloads: overloads}).TypesOf(param)
			isPlain := param.Kind != sigs.Rest && param.Kind != sigs.KeywordRest
			if err == nil && m.Body == site.Irep && sites.ParamKey(site.Irep, param) == site.Key && len(declared) == 1 && isPlain {
				return x.env.Claim(declared[0]), true
			}
		}
	}
	return types.Claim{}, false
}

func lineSpan(scope *rite.Irep) (first, last int) {
	first = scope.Insns[0].Line
	scope.Walk(func(irep *rite.Irep) {
		for i := range irep.Insns {
			last = max(last, irep.Insns[i].Line)
		}
	})
	return first, last
}
