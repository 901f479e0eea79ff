package conformance

import (
	_ "embed"
	"slices"
	"sync"

	"github.com/goccy/go-json"

	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/base/cache"
)

// KnownFile is where the known trees are kept, from the module's root. "mage learn" writes it.
const KnownFile = "internal/driver/conformance/known.json"

//go:embed known.json
var knownJSON []byte

// KnownTree is a tree that has been through a conformance run.
type KnownTree struct {
	Name        string    `json:"name"`
	Fingerprint cache.Key `json:"fingerprint"`
	guards.Findings
}

// KnownTrees lists the trees that need no run.
var KnownTrees = sync.OnceValue(func() (trees []KnownTree) {
	if err := json.Unmarshal(knownJSON, &trees); err != nil {
		panic(err)
	}
	return trees
})

// Known finds a tree by the fingerprint of its sources.
func Known(fingerprint cache.Key) (KnownTree, bool) {
	i := slices.IndexFunc(KnownTrees(), func(tree KnownTree) bool { return tree.Fingerprint == fingerprint })
	if i < 0 {
		return KnownTree{}, false
	}
	return KnownTrees()[i], true
}
