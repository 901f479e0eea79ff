package policy

import "slices"

// Optimisation is something that the lifter does only for speed. It can be turned off, to bisect a miscompile.
type Optimisation string

// The optimisations.
const (
	Inlining    Optimisation = "inlining"    // of methods and blocks
	Unrolling   Optimisation = "unrolling"   // of a loop over an Array that has not been made
	Guesses     Optimisation = "guesses"     // at a receiver's class, from the method's name
	Speculation Optimisation = "speculation" // guards on the way into a join, so that a value stays unboxed
	Checkpoints Optimisation = "checkpoints" // that several instructions share
	Fields      Optimisation = "fields"      // a path remembers variables
	Hoisting    Optimisation = "hoisting"    // of variables and guards out of loops
	Detours     Optimisation = "detours"     // through ensure clauses
	Filling     Optimisation = "filling"     // of Array.new by its block, where the VM does that in C
	Detaching   Optimisation = "detaching"   // of closures from their frames
	WaysBack    Optimisation = "ways-back"   // from the VM into native code
	CallsOut    Optimisation = "calls-out"   // through targets, to C and to what is found at run time

	// These leave an object of one shape unmade.
	Literals  Optimisation = "literals"
	Chars     Optimisation = "chars"
	Views     Optimisation = "views"
	Arrays    Optimisation = "arrays"
	Hashes    Optimisation = "hashes"
	Ranges    Optimisation = "range-objects"
	Instances Optimisation = "instances"
	// OwnedStrings lets + append in place.
	OwnedStrings Optimisation = "owned-strings"
)

// Optimisations lists them all.
var Optimisations = []Optimisation{
	Inlining, Unrolling, Guesses, Speculation, Checkpoints, Fields, Hoisting, Detours, Filling, Detaching, WaysBack, CallsOut,
	Literals, Chars, Views, Arrays, Hashes, Ranges, Instances, OwnedStrings,
}

// Skipped names what is turned off. It may hold other names too.
type Skipped []string

// Has reports whether the optimisation is off.
func (s Skipped) Has(o Optimisation) bool { return slices.Contains(s, string(o)) }
