package intrinsics

import (
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// An intrinsic gives false, having changed nothing, to leave the call to the primitive table.
type intrinsic func(c *Call) bool

const (
	// anyReceiver is the kind under which the methods of Kernel, BasicObject, Module and Class are listed.
	anyReceiver types.Kind = 0
	// anyCount is the arity of an intrinsic that counts its arguments itself.
	anyCount = -1
)

type key struct {
	kind types.Kind
	name string
}

type entry struct {
	arity int
	lift  intrinsic
}

func (e entry) takes(count int) bool { return e.arity == anyCount || e.arity == count }

var table = map[key][]entry{}

func init() {
	defineObjectMethods()
	defineNumberMethods()
	defineStringMethods()
	defineArrayMethods()
	defineHashMethods()
	defineRangeMethods()
	defineFormat()
	definePack()
}

// define registers an intrinsic under each of the names, which spaces separate.
func define(kind types.Kind, names string, arity int, lift intrinsic) {
	for _, name := range strings.Fields(names) {
		table[key{kind, name}] = append(table[key{kind, name}], entry{arity, lift})
	}
}

// gives makes an intrinsic of a function that gives the result, or nil.
func gives(result func(c *Call) *abstract.Value) intrinsic {
	return func(c *Call) bool {
		v := result(c)
		if v != nil {
			c.Finish(v)
		}
		return v != nil
	}
}

// Names lists the core methods that have an intrinsic, as in "String#[]".
func Names() (names []string) {
	for key := range table {
		class := "Object"
		if key.kind != anyReceiver {
			class = key.kind.String()
		}
		names = append(names, class+"#"+key.name)
	}
	slices.Sort(names)
	return names
}

// Serves reports whether an intrinsic or a row exists for a builtin, whatever its arguments.
func Serves(kind types.Kind, name string) bool {
	fits := func(row *guards.Primitive) bool { return row.Receiver == kind || row.Receiver == anyReceiver }
	hasIntrinsic := table[key{kind, name}] != nil || table[key{anyReceiver, name}] != nil
	return hasIntrinsic || slices.ContainsFunc(guards.Named(name), fits)
}

// IsRare reports whether the table serves a method of a kind, but only with rows that are not worth a guess.
func IsRare(kind types.Kind, name string) (isRare bool) {
	for _, row := range guards.Named(name) {
		if row.Receiver != kind {
			continue
		}
		if !row.Has(guards.Rare) {
			return false
		}
		isRare = true
	}
	return isRare
}
