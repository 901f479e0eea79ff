// Package lift turns bytecode into SSA by abstract interpretation: it follows every path through a body with
// abstract values in the registers. Inlining, unboxing and escape analysis all happen in this one walk, because
// each needs what the others have found.
//
// The lifter deals in frames, control flow and calls. What it knows of values is in package abstract, operations on
// them are in package build, the core's C methods in package intrinsics, and what is worth doing in package policy.
//
// # Three fixed points
//
//  1. A walk is optimistic. When it learns something that it should have known from the start, such as that a loop's
//     counter is no constant or that a callee should not have been inlined, it records a decision and the unit is
//     walked again. Decisions only accumulate, so this ends. See decisions.go.
//  2. Callers rely on a unit's summary: what it returns and stores. A summary only grows, and when it does, its
//     users are lifted again. See session.settle.
//  3. The cost model drops what would lose, which may make other things lose. See cost.go.
//
// # Paths that end
//
// Code here is written as if for one path. At a branch, Fork calls a function for each side, and each must end its
// path: by arriving at another instruction, by returning, or by leaving for the VM.
//
// A path may have to end in the middle of anything, because any guard can turn out never to pass. So the functions
// whose names begin with EndPath, EndColdPath or endPath do not return. They panic with pathEnded, which attempt
// recovers. Assume that any call which adds code may end the path.
//
// # Terms
//
//	unit         a body compiled for one class of receiver and one set of argument types
//	walk         one try at lifting a unit
//	exit         deoptimisation: the VM's frames are rebuilt, and bytecode goes on
//	checkpoint   an exit that several guards share; a snapshot or frame state
//	way back     on-stack replacement: native code takes over frames that the VM was running
//	hook         the place in a shadow, a copy of the bytecode, from which a way back starts
//	unmade       a virtual object, in escape analysis; making it is materialisation
//	template     what paths have in common where they meet; its parameters are phis
//	fact         an assumption about methods or constants, which a redefinition invalidates
package lift

import "github.com/mrbaot/mrbaot/aotgen/abstract"

// These two are on most lines of the package.
type (
	value = abstract.Value
	proof = abstract.Proof
)
