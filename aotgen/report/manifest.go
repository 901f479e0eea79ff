// Package report describes what the compiler did with a gem, and why.
package report

import "slices"

// Manifest is the content of manifest.json.
type Manifest struct {
	Gem     string `json:"gem"`
	Variant string `json:"variant"`
	Guards  int    `json:"guards"` // how many sites MRBAOT_FORCE_EXITS can name
	// LacksEntries marks a gem in compact code that has an entry for every method, since nothing says which are called.
	LacksEntries bool     `json:"lacks_entries,omitempty"`
	Methods      []Method `json:"methods"`
}

// Status says how a method runs.
type Status string

// The statuses.
const (
	Native   Status = "native"
	Bytecode Status = "bytecode"
)

// Method is the outcome for one Ruby method.
type Method struct {
	Gem    string   `json:"gem,omitempty"` // only where it may not be that of the manifest
	Name   string   `json:"name"`
	File   string   `json:"file"`
	Line   int      `json:"line"`
	Status Status   `json:"status"`
	Reason Reason   `json:"reason,omitempty"`
	Detail string   `json:"detail,omitempty"`
	Gain   float64  `json:"gain,omitempty"`      // estimated machine instructions saved per call
	Size   int      `json:"size,omitempty"`      // SSA instructions, a measure of code size
	Loops  int      `json:"loops,omitempty"`     // in compact code, how many of the script's loops lie around its deepest call
	C      []string `json:"functions,omitempty"` // the C functions made for it
	Calls  []string `json:"calls,omitempty"`     // the methods whose C functions those call
	// Regions lists the parts that are native although the method itself is not entered as native code.
	Regions []Region `json:"regions,omitempty"`
	Notes   []Note   `json:"notes,omitempty"`
}

// Region is a block, a loop or a stretch between waits that has native code of its own.
type Region struct {
	Line    int  `json:"line"`
	IsBlock bool `json:"block,omitempty"`
}

// NoteKind says what a Note is about.
type NoteKind string

// The kinds of note.
const (
	Unboxed   NoteKind = "unboxed"
	Inlined   NoteKind = "inlined"
	Allocates NoteKind = "allocates"
	Guarded   NoteKind = "guard" // an exit that is taken only when a check fails
	Exits     NoteKind = "exit"  // an exit that is taken whenever its path is
)

// Note is one fact about one line of a method.
type Note struct {
	File   string   `json:"file"`
	Line   int      `json:"line"`
	Kind   NoteKind `json:"kind"`
	Reason Reason   `json:"reason,omitempty"`
	Detail string   `json:"detail"`
	// IsFinal marks an exit after which the rest of the method runs as bytecode.
	IsFinal bool `json:"final,omitempty"`
	// IsFallback marks an exit that is only for the classes or values that native code does not serve on that line.
	IsFallback bool `json:"fallback,omitempty"`
}

// ByGem gives the manifests of a program with each method in that of its own gem, whichever C file has its code.
func ByGem(manifests []Manifest) []Manifest {
	sorted := slices.Clone(manifests)
	for i := range sorted {
		sorted[i].Methods = []Method{}
	}
	for i, manifest := range manifests {
		for _, m := range manifest.Methods {
			home := slices.IndexFunc(manifests, func(other Manifest) bool { return other.Gem == m.Gem })
			if home < 0 {
				home = i
			} else {
				m.Gem = ""
			}
			sorted[home].Methods = append(sorted[home].Methods, m)
		}
	}
	return sorted
}
