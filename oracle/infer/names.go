package infer

import (
	"strings"

	"github.com/mrbaot/mrbaot/oracle/types"
)

// Send is what one call shows of a receiver whose class is unknown.
type Send struct {
	Name          string
	FirstArgument types.Kind // what it is expected to be; 0 without arguments
	IsArithmetic  bool       // an opcode that serves numbers itself
}

// LikelyReceivers lists the core classes that the receiver may be, the likeliest first. Not all of them have the method.
func (s Send) LikelyReceivers() []types.Kind {
	switch {
	case s.isLookupByName():
		return []types.Kind{types.Hash}
	case s.IsArithmetic && s.FirstArgument&^types.Nil == types.String:
		return []types.Kind{types.String}
	case s.IsArithmetic && s.FirstArgument == types.Array:
		return []types.Kind{types.Array}
	case s.IsArithmetic:
		return []types.Kind{types.Integer, types.Float}
	case s.Name == "call":
		return []types.Kind{types.Proc}
	case strings.HasPrefix(s.Name, "to_"):
		return []types.Kind{types.String, types.Integer, types.Symbol, types.Float, types.Nil, types.Array, types.Hash}
	}
	return []types.Kind{types.Integer, types.Float, types.String, types.Array, types.Hash, types.Symbol, types.Range}
}

func (s Send) isIndexing() bool { return s.Name == "[]" || s.Name == "[]=" }

func (s Send) isLookupByName() bool {
	return s.isIndexing() && s.FirstArgument != 0 && s.FirstArgument.Within(types.Symbol|types.String)
}
