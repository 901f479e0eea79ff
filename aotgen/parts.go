package aotgen

import (
	"bytes"

	"github.com/mrbaot/mrbaot/aotgen/emit"
)

// parts says into how many files so much C is divided. It does not go by processors, so that every machine makes the
// same program.
func (o Options) parts(size int) int {
	const partSize = 250 << 10
	// A script is compiled again after each edit, while somebody waits.
	const leastScriptSize = 100 << 10
	switch runs := emit.RoundedUp(size / partSize); {
	case o.Parts > 0:
		return o.Parts
	case runs > 2:
		return max(runs, 4) + 1 // the tables have one to themselves
	case o.Library.IsScript && size > leastScriptSize:
		return 2
	default:
		return runs
	}
}

// WithoutLineComments drops the comments that name lines of Ruby, since an edit above moves those.
// Each is a whole line of the C.
func WithoutLineComments(c []byte) []byte {
	kept := make([]byte, 0, len(c))
	for line := range bytes.Lines(c) {
		text := bytes.TrimSpace(line)
		isComment := bytes.HasPrefix(text, []byte("/* ")) && bytes.Index(text, []byte("*/")) == len(text)-2
		if !isComment || len(kept) == 0 { // the first line says what the file is
			kept = append(kept, line...)
		}
	}
	return kept
}
