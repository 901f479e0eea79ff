package mrbaot_test

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// The architecture page lists the packages, each below all that it imports.
func TestImportsFollowTheLayout(t *testing.T) {
	page, err := os.ReadFile("docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	var layout []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z/]+)/` \\|").FindAllSubmatch(page, -1) {
		layout = append(layout, string(row[1]))
	}
	// A folder without a row belongs to the nearest one above it that has one.
	rank := func(path string) int {
		for path = strings.TrimPrefix(path, module); ; path = path[:strings.LastIndex(path, "/")] {
			if i := slices.Index(layout, path); i >= 0 || !strings.Contains(path, "/") {
				return i
			}
		}
	}
	listing, err := exec.Command("go", "list", "-f", `{{if .GoFiles}}{{.ImportPath}} {{join .Imports " "}}{{end}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		if rank(paths[0]) < 0 {
			t.Errorf("the layout lacks %s", paths[0])
		}
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, module) && rank(imported) > rank(paths[0]) {
				t.Errorf("%s imports %s, which stands below it", paths[0], imported)
			}
		}
	}
}

const module = "github.com/mrbaot/mrbaot/"
