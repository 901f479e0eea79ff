package mrbaot_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mrbaot/mrbaot/aotgen"
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := doublestar.FilepathGlob(pattern)
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

// section gives the text under a heading of the reference.
func section(t *testing.T, heading string) string {
	_, rest, _ := strings.Cut(read(t, "docs/reference.md"), "\n## "+heading+"\n")
	text, _, _ := strings.Cut(rest, "\n## ")
	return text
}

// messageID matches the ways in which the Go and the plugin's Ruby give a message its id.
var messageID = regexp.MustCompile(`(?:\bID(?::|, .*=) +|fail\(|toolFailure\(ctx, |Mrbaot\.message\([^,]+, |checkNamed\(.*, )"([a-z0-9_]+)"|"(types_[a-z]+)"| \[(rbs_[a-z]+)\]"`)

func TestTheReferenceHasEveryMessage(t *testing.T) {
	listed := section(t, "Messages")
	inCode := map[string]bool{}
	for _, path := range glob(t, "**/*.{go,rb}") {
		if strings.Contains(path, "testdata") || strings.HasSuffix(path, "_test.go") {
			continue
		}
		for _, match := range messageID.FindAllStringSubmatch(read(t, path), -1) {
			id := strings.Join(match[1:], "")
			inCode[id] = true
			if !strings.Contains(listed, "`"+id+"`") {
				t.Errorf("docs/reference.md lacks the message %s of %s", id, path)
			}
		}
	}
	for _, row := range regexp.MustCompile("(?m)^\\|[^|]*\\| (`[^|]+`) \\|").FindAllStringSubmatch(listed, -1) {
		for id := range strings.SplitSeq(strings.ReplaceAll(row[1], "`", ""), ", ") {
			if !inCode[id] {
				t.Errorf("docs/reference.md has the message %s, and the code does not", id)
			}
		}
	}
}

func TestTheReferenceHasEveryPass(t *testing.T) {
	listed := section(t, "Passes that can be skipped")
	for _, name := range aotgen.Skippable() {
		if !strings.Contains(listed, "`"+name+"`") {
			t.Errorf("docs/reference.md lacks the pass %s", name)
		}
	}
}

var (
	markdownLink = regexp.MustCompile(`\]\(([^():#]*)(?:#([^()]+))?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.+)$`)
	punctuation  = regexp.MustCompile(`[^\w -]`)
)

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	for _, page := range glob(t, "{*.md,docs/*.md}") {
		for _, link := range markdownLink.FindAllStringSubmatch(read(t, page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			_, err := os.Stat(target)
			if err != nil || (link[2] != "" && !anchorsOf(read(t, target))[link[2]]) {
				t.Errorf("%s: %s leads nowhere", page, link[0][1:])
			}
		}
	}
}

func anchorsOf(page string) map[string]bool {
	anchors := map[string]bool{}
	for _, title := range heading.FindAllStringSubmatch(page, -1) {
		anchors[strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-")] = true
	}
	return anchors
}
