package firmware

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/front/gem"
)

// readCounts adds up files that --stats wrote. It gives nil for none.
func readCounts(paths []string) (*pipeline.Stats, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	var sum pipeline.Stats
	for _, path := range paths {
		text, err := gem.ReadText(path)
		if err != nil {
			return nil, err
		}
		stats, err := pipeline.ParseStats(countsInLog(text))
		if err != nil || len(stats.Methods) == 0 {
			return nil, &diag.Error{
				ID: "bad_stats", At: diag.Position{File: path},
				Cause: fmt.Sprintf("this file holds no counts: %v", cmp.Or(err, errors.New("it lists no methods"))),
				Fix:   "write it with mrbaot run GEM SCRIPT --stats FILE",
			}
		}
		sum.Add(stats)
	}
	return &sum, nil
}

var loggedCounts = regexp.MustCompile(`mrbaot-stats: (\{"gem":("(?:[^"\\]|\\.)*").*)`)

// countsInLog takes what Mrbaot.stats gave out of a console's log, and leaves any other text as it is.
// Counts only grow, so each gem's last line holds.
func countsInLog(text []byte) []byte {
	last := map[string][]byte{}
	for _, match := range loggedCounts.FindAllSubmatch(text, -1) {
		last[string(match[2])] = match[1]
	}
	if len(last) == 0 {
		return text
	}
	var counts []byte
	for _, name := range slices.Sorted(maps.Keys(last)) {
		counts = append(counts, last[name]...)
	}
	return counts
}

// reportUncounted names each compiled gem that the counts lack, since a budget starves it. messages may be nil.
func reportUncounted(messages io.Writer, counts *pipeline.Stats, manifests []report.Manifest) {
	if counts == nil || messages == nil {
		return
	}
	for _, manifest := range report.ByGem(manifests) {
		isCounted := slices.ContainsFunc(counts.Methods, func(m pipeline.MethodStats) bool { return m.Gem == manifest.Gem })
		if !isCounted && countNative(manifest) > 0 {
			fmt.Fprintf(messages, "mrbaot: the statistics have no counts for %s, so the budget takes it never to run; "+
				"record them with every compiled gem\n", manifest.Gem)
		}
	}
}
