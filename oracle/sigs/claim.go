package sigs

import (
	"strings"

	"github.com/mrbaot/mrbaot/oracle/rbs"
	"github.com/mrbaot/mrbaot/oracle/types"
)

var claimedKinds = map[rbs.TypeKind]types.Kind{
	rbs.Nil: types.Nil, rbs.Bool: types.Bool, rbs.Tuple: types.Array, rbs.Record: types.Hash, rbs.Proc: types.Proc,
}

// Claim reads a type as a types file means it: a class's name stands for that class alone, without its subclasses.
func (e *Env) Claim(t *rbs.Type) (claim types.Claim) {
	for _, alternative := range e.Alternatives(t) {
		one := types.Claim{Kinds: claimedKinds[alternative.Kind]}
		switch name := e.FullPath(alternative.Name); {
		case alternative.Kind == rbs.Nominal && name == "Numeric":
			one.Kinds = types.Integer | types.Float
		case alternative.Kind == rbs.Nominal || alternative.Kind == rbs.Literal || alternative.Kind == rbs.Singleton:
			one = types.ClaimOf(types.ClassRef{Name: name, Singleton: alternative.Kind == rbs.Singleton})
		case one.Kinds == 0:
			return types.Claim{}
		}
		claim = claim.Union(one)
	}
	return claim
}

// FullPath restores the namespace of a class's name, if the program has just one class that it can mean.
func (e *Env) FullPath(name string) string {
	name = strings.TrimPrefix(name, "::")
	if name == "" || e.Exists(name) {
		return name
	}
	var paths []string
	for _, class := range e.Program.Classes() {
		if strings.HasSuffix(class.Name, "::"+name) {
			paths = append(paths, class.Name)
		}
	}
	if len(paths) != 1 {
		return name
	}
	return paths[0]
}
