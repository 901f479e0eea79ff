package profile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Shares is the part of a whole run that went to each Kind, from 0 to 1.
type Shares map[Kind]float64

// Sum adds up the kinds.
func (s Shares) Sum() (sum float64) {
	for _, kind := range Kinds {
		sum += s[kind]
	}
	return sum
}

// Row is the time of one method.
type Row struct {
	Name  string
	Own   Shares  // in its own lines and blocks, and in the C methods that those call
	Total float64 // with the Ruby methods that it calls
}

// Summary is a Profile by method. Its lists have the costliest first.
type Summary struct {
	All      Shares
	Methods  []Row
	CMethods []Row
}

// Cost gives the time of the whole run.
func (p *Profile) Cost() (cost int64) {
	for _, s := range p.Samples {
		cost += s.Cost
	}
	return cost
}

// Summarize adds up the samples.
func (p *Profile) Summarize() Summary {
	all, cost := Shares{}, float64(p.Cost())
	methods, cMethods := rows{}, rows{}
	for _, s := range p.Samples {
		share := float64(s.Cost) / cost
		all[s.Kind] += share
		if s.Kind == CMethods {
			cMethods.named(s.CMethod).Own[s.Kind] += share
		}
		stack := s.Stack
		if len(stack) == 0 {
			stack = []Frame{{Method: "(outside Ruby)"}}
		}
		methods.named(stack[0].Method).Own[s.Kind] += share
		counted := map[string]bool{}
		for _, frame := range stack {
			if !counted[frame.Method] {
				counted[frame.Method] = true
				methods.named(frame.Method).Total += share
			}
		}
	}
	return Summary{all, methods.ranked(), cMethods.ranked()}
}

type rows map[string]*Row

func (r rows) named(name string) *Row {
	if r[name] == nil {
		r[name] = &Row{Name: name, Own: Shares{}}
	}
	return r[name]
}

func (r rows) ranked() (all []Row) {
	for row := range maps.Values(r) {
		all = append(all, *row)
	}
	slices.SortFunc(all, func(a, b Row) int {
		return cmp.Or(cmp.Compare(b.Own.Sum(), a.Own.Sum()), cmp.Compare(b.Total, a.Total), cmp.Compare(a.Name, b.Name))
	})
	return all
}

// Text is the table that the profile command prints. Unless all is set, it has only the costliest methods.
func (p *Profile) Text(all bool) string {
	const fewMethods, fewCMethods, enoughSamples = 15, 5, 100
	const columns = "%6s %6s  %11s %6s %9s %6s  %s\n"
	if len(p.Samples) == 0 {
		return "The script ended before the first sample. Give it more work, such as more rounds of its main loop.\n"
	}
	summary := p.Summarize()
	var text strings.Builder
	line := func(row Row) {
		own := row.Own
		fmt.Fprintf(&text, columns, Percent(own.Sum()), Percent(row.Total),
			Percent(own[Interpreter]), Percent(own[Native]), Percent(own[CMethods]), Percent(own[GC]), row.Name)
	}
	methods, cMethods := summary.Methods, summary.CMethods
	if !all {
		methods, cMethods = methods[:min(fewMethods, len(methods))], cMethods[:min(fewCMethods, len(cMethods))]
	}

	fmt.Fprintf(&text, columns, "own", "total", Interpreter, Native, CMethods, GC, "method")
	line(Row{Name: "(all)", Own: summary.All, Total: 1})
	for _, row := range methods {
		line(row)
	}
	if more := len(summary.Methods) - len(methods); more > 0 {
		fmt.Fprintf(&text, "and %d more, which --all lists\n", more)
	}
	if len(cMethods) > 0 {
		text.WriteString("\nC methods:\n")
	}
	for _, row := range cMethods {
		fmt.Fprintf(&text, "%6s  %s\n", Percent(row.Own.Sum()), row.Name)
	}

	var count int64
	for _, s := range p.Samples {
		count += s.Count
	}
	fmt.Fprintf(&text, "\n%d samples in %s.", count, p.describeCost())
	if count < enoughSamples {
		text.WriteString(" So few give only a rough picture: give the script more work.")
	}
	return text.String() + "\n"
}

func (p *Profile) describeCost() string {
	if p.Unit == Instructions {
		return fmt.Sprintf("%.1f million instructions", float64(p.Cost())/1e6)
	}
	return fmt.Sprintf("%.3f s of processor time", float64(p.Cost())/1e9)
}

// Percent writes a share. That of nothing is a dash.
func Percent(share float64) string {
	if share == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", 100*share)
}
