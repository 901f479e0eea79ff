package target

import (
	"os"
	"slices"
	"sync"
	"time"

	"github.com/goccy/go-json"

	"github.com/mrbaot/mrbaot/internal/base/cache"
)

// record is an answer of rake's, with what it takes to tell whether rake would give it again.
type record struct {
	Build       *Build            `json:"build"`
	Plugin      cache.Key         `json:"plugin"`
	Started     int64             `json:"started"` // Unix nanoseconds
	Stamps      []cache.Stamp     `json:"stamps"`
	Environment map[string]string `json:"environment"`
	// HeaderUsers has, for each stamped directory of headers, the build directories that depend on it.
	HeaderUsers map[string][]string `json:"header_users,omitempty"`
}

// The variables that Tree.rake sets itself.
var ownVariables = []string{"RAKEOPT", "MRBAOT_REQUEST", "MRUBY_CONFIG", "MRUBY_BUILD_DIR", "INSTALL_DIR"}

var pluginKey = sync.OnceValue(func() cache.Key {
	key, err := cache.KeyOfFS(embeddedDir("plugin"))
	if err != nil {
		panic(err)
	}
	return key
})

// newRecord stamps the inputs, and those that rake names. What is in dir, rake has made itself.
func newRecord(a *answer, started time.Time, inputs []string, dir string) *record {
	r := &record{Build: a.Build, Plugin: pluginKey(), Started: started.UnixNano(), Environment: map[string]string{}}
	inputs = append(inputs, a.Inputs...)
	for _, library := range a.Build.Libraries {
		if library.Spec != "" {
			inputs = append(inputs, library.Spec)
		}
	}
	slices.Sort(inputs)
	for _, path := range slices.Compact(inputs) {
		if !within(path, dir) {
			r.Stamps = append(r.Stamps, cache.StampOf(path))
		}
	}
	for _, glob := range a.Globs {
		if !within(glob.Dir, dir) {
			r.Stamps = append(r.Stamps, cache.StampOfMatches(glob.Dir, glob.Pattern))
		}
	}
	for _, name := range a.Variables {
		if !slices.Contains(ownVariables, name) {
			r.Environment[name] = variable(name)
		}
	}
	return r
}

// variable hashes a variable's value, which may be a secret, and tells empty from unset.
func variable(name string) string {
	value, set := os.LookupEnv(name)
	if !set {
		return ""
	}
	return string(cache.KeyOf(value))
}

// readRecord returns nil if there is no usable record.
func readRecord(path string) *record {
	text, err := os.ReadFile(path)
	var r record
	if err != nil || json.Unmarshal(text, &r) != nil || r.Build == nil {
		return nil
	}
	return &r
}

func (r *record) write(path string) error {
	kept := *r
	kept.Stamps = slices.Clone(r.Stamps)
	for i, stamp := range kept.Stamps {
		// Rake may have read the file before this edit, so the next check must fail.
		if stamp.Modified > r.Started && stamp.Modified <= time.Now().UnixNano() {
			kept.Stamps[i] = cache.Stamp{Path: stamp.Path, Content: "edited during the build"}
		}
	}
	text, err := json.Marshal(kept)
	if err != nil {
		return err
	}
	return cache.WriteFile(path, text, 0o644)
}

func (r *record) sameEnvironment() bool {
	for name, value := range r.Environment {
		if variable(name) != value {
			return false
		}
	}
	return true
}

func (r *record) holds() bool { return r != nil && r.Plugin == pluginKey() && r.inputsHold() }

func (r *record) inputsHold() bool {
	return r.sameEnvironment() && !slices.ContainsFunc(r.Stamps, func(s cache.Stamp) bool { return !s.Holds() })
}

// identity is the same for two builds from the same inputs.
func (r *record) identity(key cache.Key) cache.Key {
	parts := make([]string, 0, len(r.Stamps))
	for _, stamp := range r.Stamps {
		parts = append(parts, string(stamp.Content))
	}
	environment, _ := json.Marshal(r.Environment)
	return key.With(parts...).With(string(environment))
}
