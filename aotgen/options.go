// Package aotgen compiles the Ruby methods of one gem to guarded C.
package aotgen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/passes"
	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/options"
	"github.com/mrbaot/mrbaot/oracle"
)

// Variant says how much of a gem is compiled.
type Variant = options.Variant

// The variants.
const (
	Bytecode = options.Bytecode
	AOT      = options.AOT
	Widened  = options.Widened
)

// Options is the input of Generate.
type Options struct {
	// Build holds the user's choices, merged with the gem's own settings.
	options.Build

	Program *program.Program // every library of the build
	Library *program.Library // the one to compile
	Types   *oracle.Table    // inferred, or read from Build.Types or Build.Spinel
	VM      guards.VM
	// Only, if it is set, leaves the library's other methods as bytecode, and out of the manifest.
	Only map[*program.Method]bool
	// Adopted holds, for a script, the gems whose native code is in its C, as far as it reaches them.
	Adopted []*program.Library
	// IsWholeProgram says that no host program calls a script's methods.
	IsWholeProgram bool

	// Entry names the C function that the output defines. It calls the function named
	// Loader, which loads the library's bytecode, and then installs the native methods.
	// For a script, Entry is given the top level's proc and returns the one to run, and Loader only prefixes names.
	Entry, Loader string
}

// Skippable lists the names that SkipPasses may hold: passes, and optimisations of the lifter.
func Skippable() []string {
	var names []string
	for _, pass := range passes.Table {
		if !pass.Required {
			names = append(names, pass.Name)
		}
	}
	for _, optimisation := range policy.Optimisations {
		names = append(names, string(optimisation))
	}
	return names
}

// CheckSkipped reports a name that is not Skippable.
func CheckSkipped(names []string) error {
	for _, name := range names {
		if !slices.Contains(Skippable(), name) {
			return &diag.Error{
				ID:    "unknown_pass",
				Cause: fmt.Sprintf("%q is not a pass that can be skipped", name),
				Fix:   "use one of " + strings.Join(Skippable(), ", "),
			}
		}
	}
	return nil
}

// Output is a compiled gem.
type Output struct {
	C []byte
	// Parts holds the same code as several C files, if it is divided. Either form makes the library.
	Parts    [][]byte
	Manifest report.Manifest
	// KeepSSA asks for these: the optimised SSA, and the bytecode that its exits name.
	SSA, Bytecode string
}
