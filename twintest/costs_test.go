package twintest

import (
	"regexp"
	"slices"
	"testing"

	"github.com/mrbaot/mrbaot/internal/driver/testvm"
)

func TestEveryPrimitiveHasACostCase(t *testing.T) {
	cases := costCases()
	if methods := methodsWithoutCases(cases); methods != nil {
		t.Errorf("harness/costs.txt needs a case for %v", methods)
	}
	cases = slices.DeleteFunc(cases, func(c costCase) bool {
		return c.expression == `text.ljust(4)` || c.expression == `text.ljust(size + 5)`
	})
	if methods := methodsWithoutCases(cases); !slices.Equal(methods, []string{"String#ljust"}) {
		t.Errorf("with one case for two rows of ljust, got %v", methods)
	}
}

// These are the cases that may share a buffer, or build a String in steps.
func TestResultsKeepNoMoreHeapThanInBytecode(t *testing.T) {
	t.Parallel()
	only := regexp.MustCompile(`(\.dup|\*list|\*rest|\.slice\(|\.split|\.join|\.pack|strip |format|" \+ | \+ "| \+= |#\{).*\(10(00)?,`)
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		build := tree.Options()
		build.CFlags = []string{"-O0"}
		report, err := Costs(t.Context(), CostOptions{Build: build, Only: only, NoInstructions: true})
		if err != nil {
			t.Fatal(err)
		}
		if report.Failures() != nil || report.Uncompiled() != nil {
			t.Error(report)
		}
	})
}

func TestCostsBeyondTheLimitsFail(t *testing.T) {
	bytecode := cost{outcome: "ok", digest: "1", heap: 100, instructions: 97}
	for native, want := range map[cost]int{
		{outcome: "ok", digest: "1", heap: 105, instructions: 100}: 0,
		{outcome: "ok", digest: "1", heap: 106, instructions: 101}: 2,
		{outcome: "ok", digest: "2", heap: 100, instructions: 97}:  1,
	} {
		report := CostReport{trials: make([]costTrial, 1), bytecode: []cost{bytecode}, native: []cost{native}}
		if got := report.Failures(); len(got) != want {
			t.Errorf("%+v: got %q, want %d failures", native, got, want)
		}
	}
}
