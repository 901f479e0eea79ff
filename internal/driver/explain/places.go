package explain

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/profile"
)

// finding is one cost at one place, with its cause and one fix.
type finding struct {
	at     position
	Method string
	Cause  string
	Fix    string
}

// ranked is a finding with what it costs.
type ranked struct {
	finding
	weight float64
	Amount string // empty for a guess
}

// ranking is the few places that cost most.
type ranking struct {
	Title  string
	Places []ranked
}

// rank goes by the best evidence that there is.
func (r *Report) rank() ranking {
	const leastShare = 0.01
	switch {
	case r.in.Profile != nil:
		places := slices.DeleteFunc(heaviest(r.findingsByTime(), profile.Percent), func(p ranked) bool { return p.weight < leastShare })
		return ranking{r.describeProfile(len(places) > 0), places}
	case r.in.Stats != nil:
		places := heaviest(r.findingsByCount(), func(count float64) string { return times(uint64(count)) })
		if len(places) == 0 {
			return ranking{Title: "The counts show nothing to mend. They leave out what stays bytecode; `mrbaot profile` does not."}
		}
		return ranking{"Where to start, by how often native code was left:", places}
	}
	places := heaviest(r.findingsByGuess(), func(float64) string { return "" })
	if len(places) == 0 {
		return ranking{Title: "No loop is sure to leave native code. `mrbaot profile -o FILE` and `--profile FILE` show where the time goes."}
	}
	return ranking{"Where to start, by a guess from the loops. `mrbaot profile -o FILE` and `--profile FILE` measure it:", places}
}

func heaviest(weights map[finding]float64, amount func(float64) string) (all []ranked) {
	const few = 5
	for f, weight := range weights {
		all = append(all, ranked{f, weight, amount(weight)})
	}
	slices.SortFunc(all, func(a, b ranked) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(a.at.file, b.at.file), a.at.line-b.at.line,
			cmp.Compare(a.Method, b.Method), cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Fix, b.Fix))
	})
	return all[:min(few, len(all))]
}

// Opening is the text that a report starts with: the few places that cost most.
func (r *Report) Opening() string {
	ranking := r.rank()
	var text strings.Builder
	fmt.Fprintln(&text, ranking.Title)
	for i, p := range ranking.Places {
		where := strings.TrimSuffix(fmt.Sprintf("%s, in %s", place(r.in.Dir, p.at.file, p.at.line), p.Method), ", in ")
		fmt.Fprintf(&text, "%d. %s\n", i+1, strings.TrimPrefix(p.Amount+" at "+where, " at "))
		fmt.Fprintf(&text, "   cause: %s\n   fix: %s\n", p.Cause, p.Fix)
	}
	return text.String() + "\n"
}

// ---- findings ----

func exitFinding(m *method, exit remark) finding {
	cause := "native code leaves for the VM"
	if m.isWhollyBytecode() && exit.Taken == 0 {
		cause = "the method stays bytecode, since native code would leave for the VM"
	}
	return finding{exit.at, m.Name, cause + because(exit.Reason, exit.Detail), cmp.Or(exit.Help, adviceFor(exit.Reason))}
}

// bytecodeFinding names the exit behind a method that gains too little, since that is what an author can change.
func (r *Report) bytecodeFinding(m *method, hot position) finding {
	if exit, ok := r.likeliestExit(m, hot); ok && m.Reason == report.Unprofitable {
		return exitFinding(m, exit)
	}
	return finding{position{m.File, m.Line}, m.Name, "the method stays bytecode" + because(m.Reason, m.Detail), adviceFor(m.Reason)}
}

// likeliestExit is the one that hands a line to the interpreter: the commonest, or else the nearest before it.
func (r *Report) likeliestExit(m *method, hot position) (remark, bool) {
	exits := slices.DeleteFunc(slices.Clone(m.remarks), func(remark remark) bool {
		// Time on the line of a raise shows that it is reached.
		isHot := r.in.Profile != nil && remark.at == hot
		mayRaiseHere := isHot && remark.Kind == report.Exits && !remark.Untaken && remark.needsAction()
		return !remark.isSlow() && !mayRaiseHere
	})
	if len(exits) == 0 {
		return remark{}, false
	}
	distance := func(exit remark) int {
		lines := hot.line - r.callSites(m, exit.at)[0].line
		if lines < 0 {
			return len(m.lines) - lines
		}
		return lines
	}
	return slices.MinFunc(exits, func(a, b remark) int { return cmp.Or(cmp.Compare(b.Taken, a.Taken), distance(a)-distance(b)) }), true
}

func (r *Report) findingsByCount() map[finding]float64 {
	weights := map[finding]float64{}
	for _, m := range r.methods {
		for _, remark := range m.remarks {
			if remark.Taken > 0 && remark.isSlow() {
				weights[exitFinding(m, remark)] += float64(remark.Taken)
			}
		}
		if m.counts.Declined > 0 && m.exitsTaken() == 0 {
			weights[r.declinedFinding(m)] += float64(m.counts.Declined)
		}
	}
	for _, exit := range r.foreign {
		if !isHarmless(exit.Reason) && !r.isWait(exit.Detail) {
			weights[foreignFinding(exit)] += float64(exit.Count)
		}
	}
	return weights
}

// foreignFinding is for an exit in Ruby that the author has not written, such as the core's.
func foreignFinding(exit pipeline.ExitStats) finding {
	return finding{position{exit.File, exit.Line}, exit.Method, "native code leaves for the VM" + becauseOf(exit), noFixIsKnown}
}

func (r *Report) declinedFinding(m *method) finding {
	f := finding{at: position{m.File, m.Line}, Method: m.Name}
	f.Cause = "calls went straight to the bytecode, since their receiver or arguments were not as expected"
	f.Fix = adviceFor(report.WrongType)
	if unmet := r.in.Stats.Unmet; len(unmet) > 0 {
		f.Cause = "calls went straight to the bytecode, and the run broke what native code relies on: " + strings.Join(unmet, "; ")
		f.Fix = adviceRedefinition
	}
	return f
}

var opensLoop = regexp.MustCompile(`\b(while|until|for|loop)\b|\.(times|upto|downto|step|each\w*|map!?|inject|reduce|select|reject)\b`)

// findingsByGuess takes each loop to run ten times.
func (r *Report) findingsByGuess() map[finding]float64 {
	weights := map[finding]float64{}
	weigh := func(f finding, depth int) {
		if depth > 0 {
			weights[f] = max(weights[f], math.Pow(10, float64(depth)))
		}
	}
	for _, m := range r.methods {
		depths := m.loopDepths()
		for _, remark := range m.remarks {
			if !m.isWhollyBytecode() && remark.isSlow() && remark.isCertain {
				weigh(exitFinding(m, remark), depths[r.callSites(m, remark.at)[0].line])
			}
		}
		for _, number := range slices.Sorted(maps.Keys(depths)) {
			if m.isWhollyBytecode() && m.Reason != report.Variant && m.Reason != report.Replaced {
				weigh(r.bytecodeFinding(m, position{m.File, number}), depths[number])
			}
		}
	}
	return weights
}

// loopDepths says how many loops are around each line, by its indentation.
func (m *method) loopDepths() map[int]int {
	depths := map[int]int{}
	var loops []int // the indentation of each
	for _, l := range m.lines {
		indent, code := indentation(l.text)
		if code == "" || code[0] == '#' || l.owner() != m {
			continue
		}
		loops = slices.DeleteFunc(loops, func(opened int) bool { return opened >= indent })
		if opensLoop.MatchString(code) {
			loops = append(loops, indent)
		}
		depths[l.number] = len(loops)
	}
	return depths
}
