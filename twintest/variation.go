package twintest

import (
	"context"
	"slices"
	"time"
)

// Some tests go another way only now and then, such as those that depend on an address.
const (
	maxReruns = 200
	rerunTime = 5 * time.Second
)

// variation has the tests whose output varies on bytecode, each with the outcomes that it had there.
// The name "" stands for what is outside any test.
type variation map[string][]Outcome

func (v variation) has(test string) bool { return len(v[test]) > 0 }

func (v variation) allows(test Test) bool { return slices.Contains(v[test.Name], test.Outcome) }

func (t *suiteTest) mayRerun() bool {
	return t.reruns == 0 || (t.reruns < maxReruns && time.Duration(t.reruns)*t.reference.elapsed < rerunTime)
}

// rerun runs the bytecode again, so that a test which prints the time is not blamed on the compiler.
func (t *suiteTest) rerun(ctx context.Context) error {
	again, err := t.observe(ctx, t.bytecode, "", t.Timeout)
	if err != nil {
		return err
	}
	t.reruns++
	if t.unstable == nil {
		t.unstable = variation{}
	}
	for _, problem := range compare(t.reference, again, "again", t.unstable) {
		if problem.Kind != Difference {
			continue
		}
		// A script has no outcomes, so nothing would be left to compare.
		if t.suite.framework == plainScript && !t.unstable.has(problem.Test) {
			t.record([]Problem{{Kind: Unstable, Detail: "between two runs on bytecode, " + problem.Detail}}, t.bytecode, "")
		}
		t.unstable[problem.Test] = append(t.unstable[problem.Test], t.reference.outcome(problem.Test), again.outcome(problem.Test))
	}
	return nil
}

func (o *observation) outcome(name string) Outcome {
	if i := slices.IndexFunc(o.tests, func(test Test) bool { return test.Name == name }); i >= 0 {
		return o.tests[i].Outcome
	}
	return Unfinished
}
