package explain

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/internal/driver/profile"
)

// timing is the part of a profile that went to one line, with the code of other libraries that the line calls.
type timing struct {
	shares profile.Shares
	// callees gives the time of each kind by the method that the line had called, where that is not the report's own.
	callees map[profile.Kind]map[string]float64
}

// assignTime charges each sample to its innermost frame that is in the report's source.
func (r *Report) assignTime(p *profile.Profile) {
	cost := float64(p.Cost())
	places := map[profile.Frame]*line{}
	isOurs := func(frame profile.Frame) bool {
		if _, isKnown := places[frame]; !isKnown {
			places[frame] = r.lineOf(frame)
		}
		return places[frame] != nil
	}
	for _, sample := range p.Samples {
		share := float64(sample.Cost) / cost
		i := slices.IndexFunc(sample.Stack, isOurs)
		if i < 0 {
			r.timeElsewhere += share
			continue
		}
		callee := sample.CMethod
		if i > 0 && sample.Kind != profile.CMethods {
			callee = sample.Stack[i-1].Method
		}
		places[sample.Stack[i]].time.add(sample.Kind, callee, share)
	}
}

func (t *timing) add(kind profile.Kind, callee string, share float64) {
	if t.shares == nil {
		t.shares, t.callees = profile.Shares{}, map[profile.Kind]map[string]float64{}
	}
	if t.callees[kind] == nil {
		t.callees[kind] = map[string]float64{}
	}
	t.shares[kind] += share
	t.callees[kind][callee] += share
}

// lineOf goes by the path if it can, and else by the method, since a profile may come from another directory.
func (r *Report) lineOf(frame profile.Frame) *line {
	for _, f := range r.files {
		if frame.File != "" && absolute(frame.File) == absolute(place(r.in.Dir, f.name, 0).File) {
			return r.lines[position{f.name, frame.Line}]
		}
	}
	for _, m := range slices.Backward(r.named[frame.Method]) {
		if frame.File == "" {
			return r.lines[position{m.File, m.Line}] // its bytecode has no line table
		}
		l := r.lines[position{m.File, frame.Line}]
		if l != nil && slices.Contains(l.within, m) && filepath.Base(frame.File) == filepath.Base(m.File) {
			return l
		}
	}
	return nil
}

func absolute(path string) string {
	whole, _ := filepath.Abs(path)
	return whole
}

// describeTime gives "12.0% of the time: 10.0% interpreter, 2.0% GC", or nothing for code without samples.
func describeTime(shares profile.Shares) string {
	var parts []string
	for _, kind := range profile.Kinds {
		if shares[kind] > 0 {
			parts = append(parts, profile.Percent(shares[kind])+" "+string(kind))
		}
	}
	if parts == nil {
		return ""
	}
	return profile.Percent(shares.Sum()) + " of the time: " + strings.Join(parts, ", ")
}

// time adds up the lines that are shown as the method's.
func (m *method) time() profile.Shares {
	shares := profile.Shares{}
	for _, l := range m.lines {
		for kind, share := range l.time.shares {
			if l.owner() == m {
				shares[kind] += share
			}
		}
	}
	return shares
}
