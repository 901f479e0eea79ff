// Package types is the vocabulary that the oracle and the code generator share.
package types

import (
	"slices"
	"strings"
)

// Kind is a set of classes. String, Array, Hash, Range and Proc mean exactly that class, not a subclass.
type Kind uint16

// The kinds. Object is every other value, Bignums and classes included.
const (
	Nil Kind = 1 << iota
	False
	True
	Integer
	Float
	Symbol
	String
	Array
	Hash
	Range
	Proc
	Object

	Bool  = False | True
	Falsy = Nil | False
	Any   = Object<<1 - 1
)

var classNames = [...]string{"NilClass", "FalseClass", "TrueClass", "Integer", "Float", "Symbol", "String", "Array", "Hash", "Range", "Proc", "Object"}

// Each lists the single kinds in k.
func (k Kind) Each() []Kind {
	var kinds []Kind
	for one := Nil; one <= Object; one <<= 1 {
		if k&one != 0 {
			kinds = append(kinds, one)
		}
	}
	return kinds
}

// Within reports whether every value of k is one of other.
func (k Kind) Within(other Kind) bool { return k&^other == 0 }

// Single reports whether k is one kind.
func (k Kind) Single() bool { return k != 0 && k&(k-1) == 0 }

// String gives the class name of a single kind, and joins those of several with "|".
func (k Kind) String() string {
	if k == Any {
		return "untyped"
	}
	var names []string
	for i, name := range classNames {
		if k>>i&1 != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, "|")
}

// KindOf gives the kind of the direct instances of a class.
func KindOf(className string) Kind {
	if i := slices.Index(classNames[:], className); i >= 0 {
		return 1 << i
	}
	return Object
}

// ClassRef names the instances of a class or, with Singleton, the class itself.
type ClassRef struct {
	Name      string
	Singleton bool
}

// Claim is what an oracle expects a value to be. It proves nothing. The zero Claim says nothing.
type Claim struct {
	Kinds   Kind
	Classes []ClassRef // for Object, sorted; empty when the class is unknown
}

// Known reports whether the claim rules anything out.
func (c Claim) Known() bool { return c.Kinds != 0 && c.Kinds != Any }
