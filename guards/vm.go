// Package guards holds all that mrbaot knows of VM internals: the traits of a target,
// the operations that native code is made of, the primitive table and the C runtime.
package guards

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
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

// VM describes a target by what its source declares, not by its version number.
type VM struct {
	Ops *rite.OpTable
	// Unrecognised says why gems must stay bytecode on this VM; it is empty if they need not.
	Unrecognised string
	// Handwritten holds the core methods that the source spells out as opcodes, by name.
	Handwritten map[string]*rite.Irep
	// Off lists the rules that this VM breaks, or that could not be checked.
	Off []Rule
	Traits
	defines []string
}

// Traits are the differences in meaning between VMs.
type Traits struct {
	NoFloat, Float32             bool
	Int32                        bool // mrb_int has 32 bits
	Bits32                       bool // pointers have
	UTF8                         bool
	Unboxed                      bool // every Integer that native code holds fits in an mrb_value
	BinaryStrings                bool // a String may be marked as bytes
	CachesMethods                bool
	Visibility                   bool // private and protected are enforced
	AdmitsProtected              bool // a protected method may be called from its own class, not just without a receiver
	FramesHoldBlocks             bool // mrb_callinfo has blk
	CopiesKeywords               bool // ENTER copies the keyword hash
	FlagsKeywords                bool // ENTER marks a frame as having keywords even when it got none
	OverlooksKeywords            bool // ENTER does not count them as an argument where all parameters are required
	StoresByIndex                bool // SETIDX stores into an Array or Hash without a send
	IndexesByType                bool // GETIDX serves a subclass of Array, Hash or String without a send too
	LimitsArrays, LimitsStrings  bool // one that grows too long raises ArgumentError
	SendsFirstChar               bool // GETIDX0 sends to a String
	ComparesSymbols              bool // EQ does not send for a Symbol
	TruncatesFloats              bool // word boxing drops a Float's last two bits
	FloatsAreObjects             bool // word boxing keeps them all on the heap, where equal? tells them apart
	RotatesFloats                bool // word boxing keeps common Floats inline by rotating them
	CountsGCDebt, HasGCThreshold bool // how the GC decides when to run
	FixnumsOnly                  bool // comparisons misread an Integer on the heap, so those must stay the VM's
}

// Facts gives what the program model needs to know.
func (vm VM) Facts() program.Facts {
	return program.Facts{Engine: "mruby", Int32: vm.Int32, NoFloat: vm.NoFloat, Defines: vm.defines}
}

// Describe reads the mruby tree at root, which is built with the given C macros.
func Describe(root string, defines []string) (VM, error) {
	source := map[string]string{}
	for _, name := range []string{"include/mruby/ops.h", "include/mruby.h", "include/mruby/gc.h", "include/mruby/proc.h", "include/mruby/string.h", "src/vm.c", "src/class.c", "src/etc.c", "src/array.c", "src/string.c"} {
		path := filepath.Join(root, filepath.FromSlash(name))
		text, err := os.ReadFile(path)
		if err != nil {
			return VM{}, &diag.Error{ID: "not_mruby", At: diag.Position{File: path}, Cause: "this file of the mruby tree cannot be read", Fix: "name the root of a whole mruby source tree"}
		}
		source[filepath.Base(name)] = string(text)
	}
	ops, err := rite.ParseOps([]byte(source["ops.h"]))
	if err != nil {
		return VM{}, err
	}
	vm := VM{Ops: ops, Traits: readTraits(source, defines), defines: defines, Handwritten: handwritten(source["class.c"], ops)}
	vm.Unrecognised = unrecognised(source, ops)
	return vm, nil
}

var opcodeBody = regexp.MustCompile(`(?s)CASE\(OP_(\w+), \w+\) \{\r?\n(.*?)\n    \}`)

func readTraits(source map[string]string, defines []string) Traits {
	defined := func(names ...string) bool {
		return slices.ContainsFunc(defines, func(d string) bool {
			name, _, _ := strings.Cut(d, "=")
			return slices.Contains(names, name)
		})
	}
	limits := func(file, macro string, byDefault bool) bool {
		return strings.Contains(source[file], macro) && (byDefault || defined(macro)) && !slices.Contains(defines, macro+"=0")
	}
	vm := source["vm.c"]
	bodies := map[string]string{}
	for _, m := range opcodeBody.FindAllStringSubmatch(vm, -1) {
		bodies[m[1]] = m[2]
	}
	rotates := strings.Contains(source["etc.c"], "WORDBOX_FLOAT_ROTATE")
	return Traits{
		NoFloat:           defined("MRB_NO_FLOAT"),
		Float32:           defined("MRB_USE_FLOAT32"),
		Int32:             defined("MRB_INT32"),
		Bits32:            defined("MRB_32BIT"),
		Unboxed:           defined("MRB_NO_BOXING") && defined("MRB_INT64"),
		UTF8:              defined("MRB_UTF8_STRING"),
		BinaryStrings:     strings.Contains(source["string.h"], "RSTR_BINARY_P"),
		CachesMethods:     !defined("MRB_NO_METHOD_CACHE"),
		Visibility:        strings.Contains(source["proc.h"], "MRB_METHOD_VISIBILITY("),
		AdmitsProtected:   strings.Contains(vm, "!mrb_obj_is_kind_of(mrb, ci[-1].stack[0]"),
		FramesHoldBlocks:  strings.Contains(source["mruby.h"], "struct RProc *blk;"),
		CopiesKeywords:    strings.Contains(vm, "kdict = mrb_hash_dup("),
		FlagsKeywords:     strings.Contains(vm, "ci->nk = 15;"),
		OverlooksKeywords: strings.Contains(vm, "if (argc != m1) {"),
		StoresByIndex:     strings.Contains(vm, "setidx_fallback"),
		IndexesByType:     !strings.Contains(vm, "->c != mrb->hash_class"),
		LimitsArrays:      limits("array.c", "MRB_ARY_LENGTH_MAX", true),
		LimitsStrings:     limits("string.c", "MRB_STR_LENGTH_MAX", defined("MRB_32BIT") || !strings.Contains(source["string.c"], "defined(__linux__)")),
		SendsFirstChar:    strings.Contains(bodies["GETIDX0"], "getidx0_fallback") && !strings.Contains(bodies["GETIDX0"], "MRB_TT_STRING"),
		ComparesSymbols:   strings.Contains(bodies["EQ"], "mrb_symbol_p"),
		TruncatesFloats:   !rotates,
		FloatsAreObjects:  defined("MRB_WORD_BOXING") && (defined("MRB_32BIT") && !defined("MRB_USE_FLOAT32") || defined("MRB_WORDBOX_NO_FLOAT_TRUNCATE", "MRB_WORDBOX_NO_INLINE_FLOAT")),
		RotatesFloats:     rotates,
		CountsGCDebt:      strings.Contains(source["gc.h"], "mrb_int gc_debt;"),
		HasGCThreshold:    strings.Contains(source["gc.h"], "size_t threshold;"),
		FixnumsOnly:       strings.Contains(vm, "mrb_fixnum,mrb_float"),
	}
}

func unrecognised(source map[string]string, ops *rite.OpTable) string {
	if unknown := ops.Unknown(); len(unknown) > 0 {
		return fmt.Sprintf("its opcodes %s are unknown", strings.Join(unknown, ", "))
	}
	if strings.Contains(source["mruby.h"], "bop_redefined") {
		return "its arithmetic opcodes honour redefinition (mrb_state.bop_redefined)"
	}
	for _, field := range []string{"n:4", "nk:4", "cci;", "*stack;", "*pc;"} {
		if !strings.Contains(source["mruby.h"], field) {
			return "its mrb_callinfo lacks " + strings.TrimRight(field, ";")
		}
	}
	return ""
}
