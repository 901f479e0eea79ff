// Package aotgen compiles the Ruby methods of one gem to guarded C.
package aotgen

import (
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle"
)

// Variant says how much of a gem is compiled.
type Variant string

// The variants.
const (
	Bytecode Variant = "bytecode"
	AOT      Variant = "aot"
	Widened  Variant = "widened"
)

// Options is the input of Generate.
type Options struct {
	Program *program.Program // every library of the build
	Library *program.Library // the one to compile
	Types   *oracle.Table
	VM      guards.VM
	Variant Variant
	Exclude []string // method names, as A#b and A.b
	Strict  bool

	// Entry names the C function that the output defines. It calls the function named
	// Loader, which loads the library's bytecode, and then installs the native methods.
	Entry, Loader string

	// OverBudget names methods that stay bytecode to save flash.
	OverBudget []string
	// SkipPasses names optimisation passes to leave out, for bisecting a miscompile.
	SkipPasses []string
	// KeepSSA fills Output.SSA.
	KeepSSA bool
}

// Output is a compiled gem.
type Output struct {
	C        []byte
	Manifest report.Manifest
	SSA      string
}
