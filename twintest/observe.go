package twintest

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
)

// observation is one run of one suite, in a form that can be compared with another.
type observation struct {
	ending
	tests    []Test   // with their output
	outside  string   // what was printed outside any test
	messages string   // standard error, less what the sanitizers wrote
	reports  []string // of ASan and UBSan
	leaks    string   // LeakSanitizer's report
	leaked   int      // bytes
	stats    pipeline.Stats
}

// The harnesses print these around a test: the start and its name, then the end and its outcome.
var marker = regexp.MustCompile("\x1e([<>])([^\x1e\x1f]*)\x1f")

const markerStart = '\x1e'

var (
	objectAddress   = regexp.MustCompile(`(#<[^\n]*?:)0x[0-9a-f]+`)
	undefinedReport = regexp.MustCompile(`(?m)^\S.*:\d+:\d+: runtime error: .*\n`)
	addressReport   = regexp.MustCompile(`(?s)(?:\n?=+\n)?==\d+== ?ERROR: \w+Sanitizer.*`)
	leakReport      = regexp.MustCompile(`(?s)(?:\n?=+\n)?==\d+== ?ERROR: LeakSanitizer.*: (\d+) byte\(s\) leaked.*`)
)

func withoutAddresses(text string) string { return objectAddress.ReplaceAllString(text, "${1}0x…") }

func observe(e ending, marked bool) *observation {
	o := &observation{ending: e}
	messages := string(e.stderr)
	if match := leakReport.FindStringSubmatch(messages); match != nil {
		o.leaks, messages = match[0], strings.TrimSuffix(messages, match[0])
		o.leaked, _ = strconv.Atoi(match[1])
	}
	for _, pattern := range []*regexp.Regexp{addressReport, undefinedReport} {
		o.reports = append(o.reports, pattern.FindAllString(messages, -1)...)
		messages = pattern.ReplaceAllString(messages, "")
	}
	o.messages = withoutAddresses(messages)
	o.outside = withoutAddresses(string(e.stdout))
	if marked {
		o.tests, o.outside = splitTests(o.outside)
		o.timeTests()
	}
	return o
}

// timeTests goes by when each test's two markers were printed.
func (o *observation) timeTests() {
	current := -1
	var started time.Time
	for _, match := range marker.FindAllSubmatchIndex(o.stdout, -1) {
		at := o.printedAt(match[0])
		if o.stdout[match[2]] == '<' {
			current, started = current+1, at
		} else if current >= 0 && current < len(o.tests) {
			o.tests[current].Seconds = at.Sub(started).Seconds()
		}
	}
}

func splitTests(output string) (tests []Test, outside string) {
	seen := map[string]int{}
	running := false
	record := func(text string) {
		if running {
			tests[len(tests)-1].Output += text
		} else {
			outside += text
		}
	}
	position := 0
	for _, match := range marker.FindAllStringSubmatchIndex(output, -1) {
		record(output[position:match[0]])
		position = match[1]
		text := output[match[4]:match[5]]
		if starts := output[match[2]] == '<'; starts {
			seen[text]++
			if seen[text] > 1 {
				text = fmt.Sprintf("%s (%d)", text, seen[text])
			}
			tests, running = append(tests, Test{Name: text, Outcome: Unfinished}), true
		} else if running {
			tests[len(tests)-1].Outcome, running = Outcome(text), false
		}
	}
	record(output[position:])
	return tests, outside
}

// running names the test that the program was in when it ended, if any.
func (o *observation) running() string {
	if last := len(o.tests) - 1; last >= 0 && o.tests[last].Outcome == Unfinished {
		return o.tests[last].Name
	}
	return ""
}

// lastWords is the end of what the program printed, for a message about its death.
func (o *observation) lastWords() string {
	text := strings.TrimSpace(o.messages)
	if text == "" {
		text = strings.TrimSpace(o.outside)
	}
	if text == "" {
		return ""
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = clip(line, 0)
	}
	return "; its last lines:\n  " + strings.Join(lines[max(0, len(lines)-shownLines):], "\n  ")
}
