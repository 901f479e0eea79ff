package twintest

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	shownLines  = 3
	shownWidth  = 160
	reportLines = 12
)

// abnormal gives the problem of a run that crashed or hung, whatever any other run did.
func abnormal(o *observation) []Problem {
	switch {
	case o.timedOut:
		return []Problem{{Kind: Hang, Test: o.running(), Detail: fmt.Sprintf("still running after %v%s", o.elapsed.Round(100*time.Millisecond), o.lastWords())}}
	case o.signal != 0:
		return []Problem{{Kind: Crash, Test: o.running(), Detail: fmt.Sprintf("ended with: %v%s", o.signal, o.lastWords())}}
	}
	return nil
}

// judgeReference gives the problems of a run on bytecode.
func judgeReference(o *observation) []Problem {
	if i := slices.IndexFunc(o.reports, addressReport.MatchString); i >= 0 {
		return []Problem{sanitizerProblem(o, o.reports[i])}
	}
	if problems := abnormal(o); problems != nil || o.status == 0 {
		return problems
	}
	return []Problem{{Kind: Died, Test: o.running(), Detail: fmt.Sprintf("ended with status %d%s", o.status, o.lastWords())}}
}

// compare gives the ways in which got is unlike want, the run on bytecode.
// An unstable test only needs an outcome that it has had on bytecode.
func compare(want, got *observation, variant string, unstable variation) []Problem {
	for _, report := range got.reports {
		if !slices.ContainsFunc(want.reports, func(known string) bool { return place(known) == place(report) }) {
			return []Problem{sanitizerProblem(got, report)}
		}
	}
	if got.leaked > want.leaked {
		return []Problem{sanitizerProblem(got, got.leaks)}
	}
	if problems := abnormal(got); problems != nil {
		return problems
	}
	problems := compareTests(want, got, variant, unstable)
	differs := func(what, wanted, actual string) {
		if wanted != actual && !unstable.has("") {
			problems = append(problems, Problem{Kind: Difference, Detail: what + " " + firstDifference(wanted, actual, variant)})
		}
	}
	differs("standard output", want.outside, got.outside)
	differs("standard error", want.messages, got.messages)
	if want.status != got.status {
		problems = append(problems, Problem{Kind: Difference, Detail: fmt.Sprintf("exit status %d, against %d on bytecode", got.status, want.status)})
	}
	return problems
}

func compareTests(want, got *observation, variant string, unstable variation) []Problem {
	actual := map[string]Test{}
	for _, test := range got.tests {
		actual[test.Name] = test
	}
	var problems []Problem
	for _, wanted := range want.tests {
		test, ran := actual[wanted.Name]
		delete(actual, wanted.Name)
		problem := Problem{Kind: Difference, Test: wanted.Name}
		switch {
		case !ran:
			problem.Kind, problem.Detail = Missing, "it ran on bytecode only"
		case unstable.allows(test):
			continue
		case test.Outcome != wanted.Outcome:
			problem.Detail = fmt.Sprintf("outcome %s, against %s on bytecode; output %s",
				test.Outcome, wanted.Outcome, firstDifference(wanted.Output, test.Output, variant))
		case test.Output != wanted.Output:
			problem.Detail = "output " + firstDifference(wanted.Output, test.Output, variant)
		default:
			continue
		}
		problems = append(problems, problem)
	}
	for _, test := range got.tests {
		if _, extra := actual[test.Name]; extra {
			problems = append(problems, Problem{Kind: Missing, Test: test.Name, Detail: "it did not run on bytecode"})
		}
	}
	return problems
}

// place is the part of a sanitizer's report that does not change from run to run.
func place(report string) string {
	before, _, _ := strings.Cut(report, ": runtime error:")
	return before
}

func sanitizerProblem(o *observation, report string) Problem {
	lines := strings.Split(strings.Trim(report, "=\n"), "\n")
	return Problem{Kind: Sanitizer, Test: o.running(), Detail: strings.Join(lines[:min(reportLines, len(lines))], "\n")}
}

// firstDifference shows where two texts part.
func firstDifference(want, got, variant string) string {
	if want == got {
		return "is the same"
	}
	wantLines, gotLines := strings.SplitAfter(want, "\n"), strings.SplitAfter(got, "\n")
	line := commonPrefix(wantLines, gotLines)
	column := 0
	if line < min(len(wantLines), len(gotLines)) {
		column = commonPrefix([]rune(wantLines[line]), []rune(gotLines[line]))
	}
	var text strings.Builder
	fmt.Fprintf(&text, "differs from line %d:", line+1)
	show := func(label string, lines []string) {
		shown := slices.DeleteFunc(slices.Clone(lines[line:min(line+shownLines, len(lines))]), func(s string) bool { return s == "" })
		if len(shown) == 0 {
			fmt.Fprintf(&text, "\n  %-8s | (nothing)", label)
		}
		from := max(0, column-shownWidth/2)
		for _, one := range shown {
			fmt.Fprintf(&text, "\n  %-8s | %s", label, clip(strings.TrimSuffix(one, "\n"), from))
			label, from = "", 0
		}
	}
	show("bytecode", wantLines)
	show(variant, gotLines)
	return text.String()
}

func commonPrefix[T comparable](a, b []T) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// clip makes a line fit a terminal, from a column on, and keeps it from controlling one.
func clip(line string, from int) string {
	runes := []rune(line)
	var text strings.Builder
	from = min(from, len(runes))
	if from > 0 {
		text.WriteString("…")
	}
	for _, r := range runes[from:min(from+shownWidth, len(runes))] {
		if (r < ' ' && r != '\t') || r == 0x7f {
			fmt.Fprintf(&text, `\x%02x`, r)
		} else {
			text.WriteRune(r)
		}
	}
	if len(runes) > from+shownWidth {
		text.WriteString("…")
	}
	return text.String()
}
