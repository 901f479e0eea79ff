package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// guides are the pages that a reader follows from top to bottom, in an empty directory.
var guides = []string{"tutorial.md", "guide-gems.md", "guide-embedding.md"}

var (
	fencedBlock = regexp.MustCompile("(?s)```(\\w+)\n(.*?)```")
	namedFile   = regexp.MustCompile(`^(?:# |/\* )(\S+\.\w+)`)
	share       = regexp.MustCompile(` +(-|\d+(\\\.\d)?%)`)
)

// TestGuides saves each block that starts with a file's name, applies each diff to the last such file, and runs each command.
func TestGuides(t *testing.T) {
	t.Parallel()
	for _, name := range guides {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			page, err := os.ReadFile(filepath.Join("../../docs", name))
			check(t, err)
			reader, file, text := project{dir: t.TempDir()}, "", ""
			for _, block := range fencedBlock.FindAllStringSubmatch(string(page), -1) {
				switch language, content := block[1], block[2]; {
				case language == "console":
					for _, step := range strings.Split("\n"+content, "\n$ ")[1:] {
						command, shown, _ := strings.Cut(step, "\n")
						runAsShown(t, reader.dir, command, shown)
					}
				case language == "diff":
					text = applyDiff(t, text, content)
					check(t, os.WriteFile(filepath.Join(reader.dir, file), []byte(text), 0o666))
				case namedFile.MatchString(content):
					file, text = namedFile.FindStringSubmatch(content)[1], content
					reader.write(t, file, text)
				default:
					t.Fatalf("nothing can be done with this block:\n%s", content)
				}
			}
		})
	}
}

// runAsShown wants the lines that a page shows, in their order. There "..." stands for any text, and a share for any other.
func runAsShown(t *testing.T, dir, command, shown string) {
	t.Helper()
	process := exec.CommandContext(t.Context(), "sh", "-c", command)
	process.Dir = dir
	output, err := process.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
	pattern := share.ReplaceAllLiteralString(regexp.QuoteMeta(strings.TrimRight(shown, "\n")), ` +(-|[\d.]+%)`)
	pattern = strings.NewReplacer(`\.\.\.`+"\n", `.*`, "\n"+`\.\.\.`, `.*`, `\.\.\.`, `.*`).Replace(pattern)
	if !regexp.MustCompile(`(?sm)^` + pattern).Match(output) {
		t.Errorf("%s printed\n%s\nand the page shows\n%s", command, output, shown)
	}
}

func applyDiff(t *testing.T, text, diff string) string {
	var before, after string
	for line := range strings.Lines(diff) {
		if line[0] != '+' {
			before += line[1:]
		}
		if line[0] != '-' {
			after += line[1:]
		}
	}
	if !strings.Contains(text, before) {
		t.Fatalf("the diff does not apply:\n%s", diff)
	}
	return strings.Replace(text, before, after, 1)
}
