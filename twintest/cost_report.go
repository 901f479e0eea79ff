package twintest

import (
	"fmt"
	"math"
	"strings"
)

// What compiled code may take, against bytecode.
const (
	leastGain = 0.97 // in instructions
	mostHeap  = 1.05
)

// CostReport is the result of Costs.
type CostReport struct {
	trials           []costTrial
	bytecode, native []cost          // for each trial
	isNative         map[string]bool // by the id of a case
}

// isServed is false where the VM lacks the method.
func (r *CostReport) isServed(i int) bool {
	return r.bytecode[i].outcome != "NoMethodError" && r.bytecode[i].outcome != "NameError"
}

// returns is false where the VM raises, as some do for a long Array. Native code then takes an exit, once.
func (r *CostReport) returns(i int) bool { return r.bytecode[i].outcome == "ok" }

// gain is zero if instructions were not counted.
func (r *CostReport) gain(i int) float64 {
	return ratio(float64(r.bytecode[i].instructions), float64(r.native[i].instructions))
}

func (r *CostReport) heapRatio(i int) float64 {
	return ratio(float64(r.native[i].heap), float64(r.bytecode[i].heap))
}

// Failures describes each trial in which compiled code did something else, took too long or kept too much.
func (r *CostReport) Failures() (failures []string) {
	for i, t := range r.trials {
		bytecode, native := r.bytecode[i], r.native[i]
		fail := func(format string, args ...any) {
			failures = append(failures, t.String()+": "+fmt.Sprintf(format, args...))
		}
		if bytecode.outcome != native.outcome || bytecode.digest != native.digest {
			fail("the results differ (%s, %s)", bytecode.outcome, native.outcome)
		}
		if !r.isServed(i) {
			continue
		}
		if native.instructions > 0 && r.returns(i) && r.gain(i) < leastGain {
			fail("%.2fx in instructions (%d as bytecode, %d compiled)", r.gain(i), bytecode.instructions, native.instructions)
		}
		if r.heapRatio(i) > mostHeap {
			fail("%.2fx the heap (%d bytes as bytecode, %d compiled)", r.heapRatio(i), bytecode.heap, native.heap)
		}
	}
	return failures
}

// Uncompiled lists the expressions that the VM serves, and that were measured as bytecode twice.
func (r *CostReport) Uncompiled() (expressions []string) {
	for i, t := range r.trials {
		isFirst := i == 0 || r.trials[i-1].id != t.id
		if isFirst && r.isServed(i) && !r.isNative[t.id] {
			expressions = append(expressions, t.expression)
		}
	}
	return expressions
}

func (r *CostReport) String() string {
	summary := r.Summary()
	var text strings.Builder
	for _, failure := range r.Failures() {
		fmt.Fprintln(&text, "FAIL", failure)
	}
	fmt.Fprintf(&text, "%s; the VM lacks the method of %d more, or raises\n", counted(summary.Trials, "trial"), len(r.trials)-summary.Trials)
	if uncompiled := r.Uncompiled(); uncompiled != nil {
		fmt.Fprintln(&text, "left as bytecode:", strings.Join(uncompiled, "; "))
	}
	if summary.LeastGain > 0 {
		fmt.Fprintf(&text, "gain in instructions: at least %.2fx, geometric mean %.2fx\n", summary.LeastGain, summary.MeanGain)
	}
	fmt.Fprintf(&text, "heap kept: at most %.2fx\n", summary.MostHeap)
	return text.String()
}

// CostSummary describes the trials in which the VM returns a result. Its gains are zero if instructions were not counted.
type CostSummary struct {
	Trials              int
	LeastGain, MeanGain float64 // the mean is geometric
	MostHeap            float64 // against bytecode's
}

// Summary sums the report up.
func (r *CostReport) Summary() CostSummary {
	summary, logGains := CostSummary{LeastGain: math.Inf(1)}, 0.0
	for i := range r.trials {
		if r.returns(i) {
			summary.Trials++
			logGains += math.Log(r.gain(i))
			summary.LeastGain, summary.MostHeap = min(summary.LeastGain, r.gain(i)), max(summary.MostHeap, r.heapRatio(i))
		}
	}
	summary.MeanGain = math.Exp(logGains / float64(summary.Trials))
	return summary
}
