package twintest

import (
	"fmt"
	"io"
	"strings"
)

// How much of each list the text shows. The JSON has everything.
const (
	shownProblems = 8
	shownNames    = 20
)

// WriteText writes the report for a person.
func (r *Report) WriteText(w io.Writer) error {
	_, err := io.WriteString(w, r.String())
	return err
}

func (r *Report) String() string {
	var text strings.Builder
	failed := 0
	for _, g := range r.Gems {
		g.writeText(&text)
		if !g.Passed {
			failed++
		}
	}
	if r.Passed {
		fmt.Fprintf(&text, "PASS: bytecode, aot and widened agree on %s\n", counted(len(r.Gems), "gem"))
	} else {
		fmt.Fprintf(&text, "FAIL: %d of %s\n", failed, counted(len(r.Gems), "gem"))
	}
	return text.String()
}

func (g GemReport) writeText(text *strings.Builder) {
	var tests, skipped int
	var failing, unstable []string
	for _, s := range g.Suites {
		for _, test := range s.Tests {
			tests++
			switch test.Outcome {
			case Skip:
				skipped++
			case Fail, Error:
				failing = append(failing, test.Name)
			}
			if test.Unstable {
				unstable = append(unstable, test.Name)
			}
		}
	}
	verdict := "ok  "
	if !g.Passed {
		verdict = "FAIL"
	}
	fmt.Fprintf(text, "%s %s: %s", verdict, g.Name, counted(tests, "test"))
	if skipped > 0 {
		fmt.Fprintf(text, ", %d skipped", skipped)
	}
	for _, c := range g.Coverage {
		fmt.Fprintf(text, "; %s ran %d of %d native methods", c.Variant, c.Native-len(c.NeverRan), c.Native)
	}
	text.WriteString("\n")
	for _, problem := range g.Problems[:min(shownProblems, len(g.Problems))] {
		fmt.Fprintf(text, "  %s\n", strings.ReplaceAll(problem.String(), "\n", "\n    "))
	}
	if more := len(g.Problems) - shownProblems; more > 0 {
		fmt.Fprintf(text, "  and %s\n", counted(more, "more problem"))
	}
	writeNames(text, "fails on bytecode too", failing)
	writeNames(text, "output varies on bytecode, so only outcomes were compared", unstable)
	if len(g.Coverage) > 0 && g.Passed {
		writeNames(text, "compiled, but never ran", g.Coverage[len(g.Coverage)-1].NeverRan)
	}
}

func writeNames(text *strings.Builder, heading string, names []string) {
	if len(names) == 0 {
		return
	}
	fmt.Fprintf(text, "  %s: ", heading)
	for i, name := range names[:min(shownNames, len(names))] {
		if i > 0 {
			text.WriteString(", ")
		}
		text.WriteString(clip(name, 0))
	}
	if more := len(names) - shownNames; more > 0 {
		fmt.Fprintf(text, ", and %d more", more)
	}
	text.WriteString("\n")
}

func (p Problem) String() string {
	text := p.heading() + "\n" + p.Detail
	if p.Kind == Hang && p.Variant == "bytecode" {
		text += "\nfix: give a main loop an end, or raise --timeout"
	}
	if p.Culprit != "" {
		text += "\nculprit: " + p.Culprit
	}
	return text
}

func (p Problem) heading() string {
	heading := string(p.Kind)
	if p.Variant != "" {
		heading += " in " + p.Variant
	}
	if p.Forced != "" {
		heading += " with MRBAOT_FORCE_EXITS=" + p.Forced
	}
	for _, part := range []string{p.File, p.Test} {
		if part != "" {
			heading += ": " + clip(part, 0)
		}
	}
	return heading
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
