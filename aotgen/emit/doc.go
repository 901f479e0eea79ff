// Package emit writes SSA as C. It knows no bytecode beyond the places that exits name.
//
// A gem becomes one file, in this order:
//
//	state       what the gem keeps for each mrb_state (file.go)
//	helpers     the paragraphs of guards/helpers that the code uses
//	thunks      small functions that hold one operation each (thunks.go)
//	functions   one for each ssa.Func: its blocks (function.go, operation.go, calls.go), then its exits (exits.go)
//	descriptor  the constant tables that the runtime reads (descriptor.go, deps.go), recipes among them (recipe.go)
//
// The code refers to symbols, classes, bodies and facts by number, and a thing gets its number when it is first
// mentioned (tables.go). So the functions are written first, and whatever depends on the tables' sizes last.
//
// Every C function takes S, the gem's state, and sp, the start of its own part of the window.
// The numbers that the runtime must agree on are read from its headers (codes.go).
package emit
