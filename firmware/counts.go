package firmware

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/goccy/go-json"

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
		var stats pipeline.Stats
		if err := json.Unmarshal(text, &stats); err != nil || len(stats.Methods) == 0 {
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
