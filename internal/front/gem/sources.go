package gem

import (
	"os"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mrbaot/mrbaot/internal/base/diag"
)

// SignatureFiles lists the gem's RBS.
func (g *Gem) SignatureFiles() ([]string, error) {
	if g.Script == "" {
		return find(g.Dir, "sig/**/*.rbs")
	}
	var files []string
	for _, path := range g.RubyFiles {
		if beside := strings.TrimSuffix(path, ".rb") + ".rbs"; isFile(beside) {
			files = append(files, beside)
		}
	}
	return files, nil
}

// TestHeaders lists the headers beside the C of the gem's tests.
func (g *Gem) TestHeaders() ([]string, error) { return find(g.Dir, "test/**/*.h") }

// WithDependencies lists g and everything that it depends on, in the order of all.
func (g *Gem) WithDependencies(all []*Gem) []*Gem {
	byName := make(map[string]*Gem, len(all))
	for _, other := range all {
		byName[other.Name] = other
	}
	needed := map[string]bool{}
	var visit func(*Gem)
	visit = func(g *Gem) {
		if g == nil || needed[g.Name] {
			return
		}
		needed[g.Name] = true
		for _, name := range g.Dependencies {
			visit(byName[name])
		}
	}
	visit(g)
	var closure []*Gem
	for _, other := range all {
		if needed[other.Name] {
			closure = append(closure, other)
		}
	}
	return closure
}

// ReadText reads a file as UTF-8. A byte order mark picks the encoding, and is dropped.
func ReadText(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if err == nil {
		content, _, err = transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), content)
	}
	if err != nil {
		return nil, Unreadable(path, err)
	}
	return content, nil
}

// Unreadable is the message for a file of the user's that cannot be read.
func Unreadable(path string, err error) error {
	return &diag.Error{
		ID: "unreadable", At: diag.Position{File: path},
		Cause: "cannot read the file: " + reason(err),
		Fix:   "check the path and its permissions",
	}
}
