package lift

import (
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/oracle/types"
)

// An intrinsic is a builtin that needs the lifter: it folds, branches, or works on an object that has
// not been made. It gives false, having changed nothing, to leave the call to the primitive table.
type intrinsic func(l *lifter, c *call) bool

// intrinsicKey has no kind for the methods of Kernel, BasicObject, Module and Class.
type intrinsicKey struct {
	kind types.Kind
	name string
}

var intrinsics = map[intrinsicKey]intrinsic{}

// define registers an intrinsic that takes that many arguments, or any number if it is negative.
func define(kind types.Kind, names string, count int, lift intrinsic) {
	for _, name := range strings.Fields(names) {
		key := intrinsicKey{kind, name}
		earlier := intrinsics[key]
		intrinsics[key] = func(l *lifter, c *call) bool {
			return (count < 0 || len(c.args) == count) && lift(l, c) || earlier != nil && earlier(l, c)
		}
	}
}

// Intrinsics names the core methods that the lifter serves itself, as in "String#[]".
func Intrinsics() (names []string) {
	for key := range intrinsics {
		class := "Object"
		if key.kind != 0 {
			class = key.kind.String()
		}
		names = append(names, class+"#"+key.name)
	}
	slices.Sort(names)
	return names
}

// yields makes an intrinsic of a function that gives the result, or nil.
func yields(result func(l *lifter, c *call) *value) intrinsic {
	return func(l *lifter, c *call) bool {
		v := result(l, c)
		if v != nil {
			l.finish(c.dest, l.claimed(v))
		}
		return v != nil
	}
}

func init() {
	defineObjectMethods()
	defineNumberMethods()
	defineStringMethods()
	defineArrayMethods()
	defineHashMethods()
	defineRangeMethods()
}
