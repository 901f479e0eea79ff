package twintest

import (
	"io"

	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
)

// Report is the result of Run.
type Report struct {
	Passed bool        `json:"passed"`
	Gems   []GemReport `json:"gems"`
}

// GemReport is the result for one gem.
type GemReport struct {
	Name     string        `json:"name"`
	Passed   bool          `json:"passed"`
	Problems []Problem     `json:"problems"`
	Suites   []SuiteReport `json:"suites"`
	Coverage []Coverage    `json:"coverage"` // for aot and widened
}

// SuiteReport is the result for one test file or script.
type SuiteReport struct {
	File    string  `json:"file"`
	Seconds float64 `json:"seconds"`
	Tests   []Test  `json:"tests"`
}

// Test is one test as it ran on bytecode. One that fails in every variant is no difference.
type Test struct {
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
	Seconds float64 `json:"seconds"`
	Output  string  `json:"output,omitempty"` // of a test that did not pass
	// Unstable is set if two runs on bytecode printed different things, so only outcomes were compared.
	Unstable bool `json:"unstable,omitempty"`
}

// Outcome is how a test ended.
type Outcome string

// The outcomes.
const (
	Pass       Outcome = "pass"
	Fail       Outcome = "fail"
	Error      Outcome = "error"
	Skip       Outcome = "skip"
	Unfinished Outcome = "unfinished"
)

// Coverage says which of a variant's native methods the tests reached.
type Coverage struct {
	Variant   string   `json:"variant"`
	Native    int      `json:"native"`
	Completed int      `json:"completed"` // how many of them ran to their end without the VM
	NeverRan  []string `json:"never_ran"`

	stats pipeline.Stats
}

// Problem is one reason why the gate fails.
type Problem struct {
	Kind    Kind   `json:"kind"`
	Variant string `json:"variant,omitempty"` // bytecode, aot, widened, or shipped for the code without counters
	// Forced is the value of MRBAOT_FORCE_EXITS under which the problem shows.
	Forced string `json:"forced,omitempty"`
	File   string `json:"file,omitempty"`
	Test   string `json:"test,omitempty"`
	Detail string `json:"detail"`
	// Culprit is the method whose exclusion removes the problem.
	Culprit string `json:"culprit,omitempty"`
}

// Kind says what a Problem is.
type Kind string

// The kinds of problem.
const (
	Difference  Kind = "difference"   // in outcome, output or exit status
	Crash       Kind = "crash"        // the program ended by a signal
	Hang        Kind = "hang"         // it passed the timeout
	Missing     Kind = "missing"      // a test ran in only one of two variants
	Sanitizer   Kind = "sanitizer"    // ASan or UBSan reported what it does not for bytecode
	Died        Kind = "died"         // the file did not reach its end, even as bytecode
	Unstable    Kind = "unstable"     // two runs of a script on bytecode differ
	Empty       Kind = "empty"        // there is no test
	NeverNative Kind = "never_native" // the widened variant never entered native code
	BuildFailed Kind = "build"
)

// WriteJSON writes the report as one JSON document.
func (r *Report) WriteJSON(w io.Writer) error { return writeJSON(w, r) }

// WriteStats writes what the aot variants counted, in the format of mrbaot run --stats.
func (r *Report) WriteStats(w io.Writer) error {
	sum := pipeline.Stats{Methods: []pipeline.MethodStats{}, Exits: []pipeline.ExitStats{}}
	for _, g := range r.Gems {
		if len(g.Coverage) > 0 {
			sum.Add(g.Coverage[0].stats)
		}
	}
	return writeJSON(w, sum)
}

func writeJSON[T any](w io.Writer, document T) error {
	text, err := pipeline.JSON(document)
	if err == nil {
		_, err = w.Write(text)
	}
	return err
}
