// Package options is the one definition of how a gem is built. The command line fills a [Build],
// and the packages gems, twintest, firmware and aotgen all take it as it is.
package options

import "io"

// Variant says how much of a gem is compiled.
type Variant string

// The variants.
const (
	Bytecode Variant = "bytecode" // nothing
	AOT      Variant = "aot"      // what is expected to gain
	Widened  Variant = "widened"  // everything that can be
)

// Build says what to build, and on which VM. The zero value compiles a gem as it asks,
// for the host, with the distribution's mruby.
//
// Generated C is cached under this struct's JSON, so a new field is part of the key by itself.
// Tag a field with "-" only if it cannot change that C, or changes it only by choosing the VM.
type Build struct {
	// The VM. These are read once, when it is opened.

	Tree     string   `json:"-"` // an mruby or PicoRuby source tree
	Config   string   `json:"-"` // its build config
	Target   string   `json:"-"` // the machine, as --target names it
	Defines  []string `json:"-"` // C macros for the VM and its mrbc, such as MRB_UTF8_STRING
	GCStress bool     `json:"-"` // collect at every allocation, with the VM's assertions on
	Sanitize bool     `json:"-"` // build everything with ASan and UBSan
	Pedantic bool     `json:"-"` // a warning in the runtime or in generated C is an error

	// Uncached keeps what is built for the gem out of the user's cache. It suits generated programs.
	Uncached bool `json:"-"`
	// Messages receives a line before each slow step, and warnings. It may be nil.
	Messages io.Writer `json:"-"`

	// The program.

	Gems        []string `json:"-"` // more gems to add to the build and compile, as --gem names them
	PlainScript bool     `json:"-"` // the script stays bytecode, and tells the oracle nothing

	// Every library that is compiled.

	Variant    Variant  // empty for the one that each gem asks for
	NotStrict  bool     // no gem is strict, even if it asks for that
	SkipPasses []string // optimisation passes to leave out, for bisecting a miscompile
	Compact    *bool    // small code rather than the fastest; nil for that on a 32-bit target only
	Parts      int      // the files that a library's C is divided into; 0 goes by its size
	Core       bool     `json:"-"` // also compile mruby's own Ruby library
	CFlags     []string `json:"-"` // for generated C only
	Avoid      []string // methods of other libraries that stay bytecode, and so are not inlined either

	// The gem that is named, or else the script. These add to its own settings, or take their place.

	Types      string   // a file of per-node types
	Spinel     string   // an executable to ask for types
	Strict     bool     // raise TypeError for an argument that contradicts its RBS
	Exclude    []string // methods that stay bytecode, as A#b and A.b
	Entries    []string // the methods that other code calls; in compact code, no others get an entry for its sake
	OverBudget []string // methods that stay bytecode, and optimisations that are off, to save flash
	KeepSSA    bool     // also give the optimised SSA, as text
}

// ForOtherGems leaves out what is only about the gem that is named.
func (b Build) ForOtherGems() Build {
	b.Types, b.Spinel = "", ""
	b.Strict, b.KeepSSA = false, false
	b.Exclude, b.Entries, b.OverBudget = nil, nil, nil
	return b
}
