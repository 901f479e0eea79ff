package sigs

import (
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/oracle/rbs"
)

// namespace is the place in a file where a name is written.
type namespace struct {
	env     *Env
	uses    []rbs.Use
	nesting []string // full paths, innermost first
}

func (n namespace) enter(path string) namespace {
	n.nesting = slices.Concat([]string{path}, n.nesting)
	return n
}

func (n namespace) innermost() string {
	if len(n.nesting) == 0 {
		return "Object"
	}
	return n.nesting[0]
}

// declare gives the full path of a name that is declared here.
func (n namespace) declare(name string) string {
	if absolute, isAbsolute := strings.CutPrefix(name, "::"); isAbsolute {
		return absolute
	}
	if outer, last := splitPath(name); last != name {
		if resolved := n.resolve(outer); n.env.Exists(resolved) {
			return JoinPath(resolved, last)
		}
	}
	return JoinPath(n.innermost(), name)
}

// resolve gives the full path of a name that is used here. A name that nothing declares stays as it is.
func (n namespace) resolve(name string) string {
	for _, path := range n.candidates(name) {
		if target, isAlias := n.env.classAliases[path]; isAlias {
			return target
		}
		if n.env.Exists(path) {
			return path
		}
	}
	return strings.TrimPrefix(name, "::")
}

func (n namespace) candidates(name string) []string {
	if absolute, isAbsolute := strings.CutPrefix(name, "::"); isAbsolute {
		return []string{absolute}
	}
	var paths []string
	head, _, _ := strings.Cut(name, "::")
	for _, use := range n.uses {
		switch used := strings.TrimPrefix(use.Name, "::"); use.As {
		case head:
			paths = append(paths, used+name[len(head):])
		case "":
			paths = append(paths, JoinPath(used, name))
		}
	}
	for _, outer := range n.nesting {
		paths = append(paths, JoinPath(outer, name))
	}
	return append(paths, name)
}

func (n namespace) resolveMember(d *rbs.Decl) {
	n.resolveType(d.Type)
	for _, f := range d.Overloads {
		n.resolveFunction(f)
	}
}

func (n namespace) resolveType(t *rbs.Type) {
	if t == nil {
		return
	}
	switch t.Kind {
	case rbs.Nominal, rbs.Interface, rbs.Alias, rbs.Singleton:
		t.Name = n.resolve(t.Name)
	}
	for _, argument := range t.Args {
		n.resolveType(argument)
	}
	for _, field := range t.Fields {
		n.resolveType(field.Type)
	}
	n.resolveFunction(t.Function)
}

func (n namespace) resolveFunction(f *rbs.Function) {
	if f == nil {
		return
	}
	for _, param := range slices.Concat(f.Required, f.Optional, f.Trailing, f.Keywords) {
		n.resolveType(param.Type)
	}
	for _, rest := range []*rbs.Param{f.Rest, f.KeywordRest} {
		if rest != nil {
			n.resolveType(rest.Type)
		}
	}
	n.resolveFunction(f.Block)
	n.resolveType(f.Result)
}
