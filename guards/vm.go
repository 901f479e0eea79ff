// Package guards holds all that mrbaot knows of VM internals: the traits of a target,
// the operations that native code is made of, the primitive table and the C runtime.
package guards

import (
	"embed"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

//go:embed runtime
var runtime embed.FS

// Runtime gives the headers that generated C includes, and the C files that are linked once per build.
func Runtime() fs.FS {
	files, _ := fs.Sub(runtime, "runtime") // the name is valid
	return files
}

// VM describes a target by evidence from its tree, not by its version number.
// Its traits, the ways in which VMs differ, are the fields of Settings, Layout and Behaviour.
type VM struct {
	Ops *rite.OpTable
	// Handwritten holds the core methods that the source spells out as opcodes, by name.
	Handwritten map[string]*rite.Irep
	Settings
	Layout
	Findings
	defines []string
}

// Settings are the traits that the build's C macros choose.
type Settings struct {
	NoFloat, Float32 bool
	Int32            bool // mrb_int has 32 bits
	Bits32           bool // pointers have
	Bignums          bool
	UTF8             bool
	Unboxed          bool // every Integer that native code holds fits in an mrb_value
	CachesMethods    bool
	LooseFloats      bool // the VM's own C is compiled with -ffast-math or its kin, so its sources do not say what it does
	FloatsAreObjects bool // word boxing keeps them all on the heap, where equal? tells them apart
}

// Behaviour holds the traits that a Ruby program can see. Each has a probe of its name in the conformance run.
type Behaviour struct {
	// Calls.

	Visibility        bool `json:",omitempty"` // private and protected are enforced
	AdmitsProtected   bool `json:",omitempty"` // a protected method may be called from its own class, not just without a receiver
	CopiesKeywords    bool `json:",omitempty"` // ENTER copies the keyword hash
	FlagsKeywords     bool `json:",omitempty"` // ENTER marks a frame as having keywords even when it got none
	OverlooksKeywords bool `json:",omitempty"` // ENTER does not count them as an argument where all parameters are required

	// Indexing.

	StoresByIndex       bool `json:",omitempty"` // SETIDX stores into an Array or Hash whatever their []= is
	IndexesByType       bool `json:",omitempty"` // GETIDX serves a subclass of Array, Hash or String without a send too
	SendsFirstChar      bool `json:",omitempty"` // GETIDX0 sends to a String, though GETIDX does not
	RedefinableIndexing bool `json:",omitempty"` // GETIDX sends once the core's [] has been replaced

	// Operators.

	RedefinableOperators bool `json:",omitempty"` // so do the opcodes for arithmetic and comparison
	ComparesSymbols      bool `json:",omitempty"` // EQ never sends for a Symbol
	SendsEqualToItself   bool `json:",omitempty"` // EQ calls a class's own == even when both operands are one object
	ComparesExactly      bool `json:",omitempty"` // an Integer is not rounded to be compared with a Float
	FixnumsOnly          bool `json:",omitempty"` // comparisons misread an Integer on the heap, so those must stay the VM's
	TruncatesFloats      bool `json:",omitempty"` // word boxing drops a Float's last two bits, instead of rotating it

	// Literals.

	NarrowsLiterals bool `json:",omitempty"` // an Integer beyond 32 bits is written as a Bignum, and loaded as an Integer if it fits

	// Core methods.

	StripsLeadingNUL bool `json:",omitempty"` // strip and lstrip take a NUL for white space
}

// Facts gives what the program model needs to know.
func (vm VM) Facts() program.Facts {
	return program.Facts{Engine: "mruby", Int32: vm.Int32, NoFloat: vm.NoFloat, Defines: vm.defines}
}

// Describe reads the mruby tree at root, which is built with the given C macros.
// It leaves Layout and Findings to the caller, since those take a C compiler and a VM that runs.
func Describe(root string, defines []string) (VM, error) {
	opsHeader, err := readSource(root, "include/mruby/ops.h")
	if err != nil {
		return VM{}, err
	}
	classSource, err := readSource(root, "src/class.c")
	if err != nil {
		return VM{}, err
	}
	ops, err := rite.ParseOps(opsHeader)
	if err != nil {
		return VM{}, err
	}
	return VM{Ops: ops, Handwritten: handwritten(string(classSource), ops), Settings: readSettings(defines), defines: defines}, nil
}

func readSource(root, name string) ([]byte, error) {
	path := filepath.Join(root, filepath.FromSlash(name))
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, &diag.Error{
			ID: "not_mruby", At: diag.Position{File: path},
			Cause: "this file of the mruby tree cannot be read",
			Fix:   "name the root of a whole mruby source tree",
		}
	}
	return text, nil
}

func readSettings(defines []string) Settings {
	defined := func(macro string) bool {
		return slices.ContainsFunc(defines, func(define string) bool {
			name, _, _ := strings.Cut(define, "=")
			return name == macro
		})
	}
	floatsFitNoWord := defined("MRB_32BIT") && !defined("MRB_USE_FLOAT32")
	floatsStayOutOfWords := defined("MRB_WORDBOX_NO_FLOAT_TRUNCATE") || defined("MRB_WORDBOX_NO_INLINE_FLOAT")
	return Settings{
		NoFloat:          defined("MRB_NO_FLOAT"),
		Float32:          defined("MRB_USE_FLOAT32"),
		Int32:            defined("MRB_INT32"),
		Bits32:           defined("MRB_32BIT"),
		Unboxed:          defined("MRB_NO_BOXING") && defined("MRB_INT64"),
		Bignums:          defined("MRB_USE_BIGINT"),
		UTF8:             defined("MRB_UTF8_STRING"),
		CachesMethods:    !defined("MRB_NO_METHOD_CACHE"),
		LooseFloats:      defined("MRBAOT_LOOSE_FLOATS"),
		FloatsAreObjects: defined("MRB_WORD_BOXING") && (floatsFitNoWord || floatsStayOutOfWords),
	}
}
