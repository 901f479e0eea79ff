package pipeline

import (
	"bytes"
	"cmp"
	"encoding/json" // its Decoder says exactly where a document ends
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/report"
)

// Stats is what native code counted.
type Stats struct {
	Methods []MethodStats `json:"methods"`
	Exits   []ExitStats   `json:"exits"`
	// Unmet lists facts that native code relies on and that did not hold at some time.
	Unmet []string `json:"unmet,omitempty"`
}

// MethodStats counts the runs of one compiled method.
type MethodStats struct {
	Gem         string `json:"gem"`
	Name        string `json:"name"`
	Entries     uint64 `json:"entries"`     // calls from the VM
	Completions uint64 `json:"completions"` // runs that reached their end in native code
	Declined    uint64 `json:"declined"`    // calls that went straight to the bytecode
	Resumes     uint64 `json:"resumes"`     // returns from the VM into native code
	Inlined     uint64 `json:"inlined"`     // runs inside other native code
	Saved       uint64 `json:"saved"`       // an estimate of the machine instructions that its C functions saved
}

// Ran reports whether the method's native code ran at all.
func (m MethodStats) Ran() bool { return m.Entries+m.Completions+m.Resumes+m.Inlined > 0 }

// ExitStats counts the exits to the VM from one place.
type ExitStats struct {
	Gem    string        `json:"gem"`
	Method string        `json:"method"`
	File   string        `json:"file"`
	Line   int           `json:"line"`
	Reason report.Reason `json:"reason"`
	Detail string        `json:"detail,omitempty"`
	Count  uint64        `json:"count"`
}

// ReadStats merges the lines that a program appended to a file, one for each gem.
// A program that counted nothing leaves no file.
func ReadStats(path string) (Stats, error) {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Stats{}, err
	}
	return ParseStats(text)
}

// ParseStats adds up the JSON documents of a text. Each is a program's line for one gem, or what --stats wrote.
func ParseStats(text []byte) (Stats, error) {
	stats := Stats{Methods: []MethodStats{}, Exits: []ExitStats{}}
	decoder := json.NewDecoder(bytes.NewReader(text))
	for len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0 {
		var counted struct {
			Gem string `json:"gem"`
			Stats
		}
		if err := decoder.Decode(&counted); err != nil {
			return stats, fmt.Errorf("the statistics are not whole JSON: %w", err)
		}
		for i := range counted.Methods {
			counted.Methods[i].Gem = cmp.Or(counted.Methods[i].Gem, counted.Gem)
		}
		for i := range counted.Exits {
			counted.Exits[i].Gem = cmp.Or(counted.Exits[i].Gem, counted.Gem)
		}
		stats.Add(counted.Stats)
	}
	return stats, nil
}

// Add adds the counts of another run. Exits come out with the commonest first.
func (s *Stats) Add(other Stats) {
	s.Unmet = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Unmet, other.Unmet))))
	s.Methods = merge(s.Methods, other.Methods,
		func(m MethodStats) MethodStats { return MethodStats{Gem: m.Gem, Name: m.Name} },
		func(sum *MethodStats, m MethodStats) {
			sum.Entries += m.Entries
			sum.Completions += m.Completions
			sum.Declined += m.Declined
			sum.Resumes += m.Resumes
			sum.Inlined += m.Inlined
			sum.Saved += m.Saved
		})
	s.Exits = merge(s.Exits, other.Exits,
		func(e ExitStats) ExitStats { e.Count = 0; return e },
		func(sum *ExitStats, e ExitStats) { sum.Count += e.Count })
	slices.SortStableFunc(s.Exits, func(a, b ExitStats) int { return cmp.Compare(b.Count, a.Count) })
}

// merge adds each row of more to the row of rows that is the same but for its counts.
func merge[Row comparable](rows, more []Row, uncounted func(Row) Row, add func(*Row, Row)) []Row {
	index := make(map[Row]int, len(rows))
	for i, row := range rows {
		index[uncounted(row)] = i
	}
	for _, row := range more {
		if i, seen := index[uncounted(row)]; seen {
			add(&rows[i], row)
		} else {
			index[uncounted(row)] = len(rows)
			rows = append(rows, row)
		}
	}
	return rows
}
