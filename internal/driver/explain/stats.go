package explain

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-json"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/front/gem"
)

const countAgain = "explain reads this file; write it with `mrbaot run GEM SCRIPT --stats FILE` or `mrbaot twin GEM --stats FILE`"

// readStats reads the document that run and twin write, or the lines that an executable writes.
func readStats(path string, manifest report.Manifest) (pipeline.Stats, error) {
	fail := func(id, cause string) (pipeline.Stats, error) {
		return pipeline.Stats{}, &diag.Error{ID: id, At: diag.Position{File: path}, Cause: cause, Fix: countAgain}
	}
	text, err := gem.ReadText(path)
	if problem, ok := err.(*diag.Error); ok {
		return fail(problem.ID, problem.Cause)
	}
	stats, ok := parseStats(bytes.TrimSpace(text))
	if !ok {
		return fail("stats_format", "this is not a whole file of mrbaot's statistics")
	}
	isCounted := slices.ContainsFunc(stats.Methods, func(m pipeline.MethodStats) bool { return m.Gem == manifest.Gem })
	if !isCounted && slices.ContainsFunc(manifest.Methods, func(m report.Method) bool { return m.Status == report.Native }) {
		return fail("stats_gem", fmt.Sprintf("the file has no counts for the gem %s", manifest.Gem))
	}
	return stats, nil
}

func parseStats(text []byte) (pipeline.Stats, bool) {
	var document struct {
		Gem string `json:"gem"`
		pipeline.Stats
	}
	// A manifest also has a gem and methods, but no exits.
	if err := json.Unmarshal(text, &document); err == nil && (document.Gem == "" || document.Exits == nil) {
		return document.Stats, document.Methods != nil && document.Exits != nil
	}
	stats, err := pipeline.ParseStats(text)
	return stats, err == nil && len(stats.Methods) > 0
}

func (r *Report) assignCounts(stats pipeline.Stats) {
	for _, counts := range stats.Methods {
		switch m := r.current(counts.Name); {
		case counts.Gem != r.in.Manifest.Gem:
		case m != nil:
			m.counts = counts
		case counts.Entries > 0: // an alias has no row either, but is counted only where it is inlined
			r.strays++
		}
	}
	for _, exit := range stats.Exits {
		switch m := r.definitionAt(exit.Method, position{exit.File, exit.Line}); {
		case exit.Gem != r.in.Manifest.Gem:
		case m != nil:
			m.exits = append(m.exits, exit)
		case r.current(exit.Method) == nil:
			r.foreign = append(r.foreign, exit)
		default:
			r.strays++
		}
	}
}

// definitionAt finds the method whose source holds a line and that has the name, or has it as an alias. Otherwise it is nil.
func (r *Report) definitionAt(name string, at position) *method {
	l := r.lines[at]
	if l == nil {
		return nil
	}
	class := func(name string) string { return strings.TrimSuffix(name, bareName(name)) }
	for _, m := range slices.Backward(l.within) {
		if m.Name == name || (r.current(name) == nil && class(m.Name) == class(name)) {
			return m
		}
	}
	return nil
}

func (m *method) exitsTaken() (sum uint64) {
	for _, exit := range m.exits {
		sum += exit.Count
	}
	return sum
}

// commonest gives the few exits that were taken most, the commonest first.
func commonest(exits []pipeline.ExitStats) []pipeline.ExitStats {
	const few = 5
	exits = slices.SortedStableFunc(slices.Values(exits), func(a, b pipeline.ExitStats) int { return cmp.Compare(b.Count, a.Count) })
	return exits[:min(few, len(exits))]
}

func becauseOf(exit pipeline.ExitStats) string {
	return because(exit.Reason, plain(report.Note{Reason: exit.Reason, Detail: exit.Detail}))
}
