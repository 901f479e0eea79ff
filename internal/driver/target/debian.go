package target

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/internal/base/cache"
	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/front/gem"
)

// distributionTree gets the mruby source package of Debian or a relative into the cache.
// apt runs on a source list and a state directory of our own, so it needs no root.
func (t *Tree) distributionTree(ctx context.Context) (string, error) {
	release, _ := os.ReadFile("/etc/os-release")
	dir, err := t.store.Entry(ctx, "trees", cache.KeyOf(string(release)), func(dir string) error {
		if _, err := exec.LookPath("apt-get"); err != nil {
			return noTree("this system has no apt-get to fetch mruby's source package with")
		}
		if _, err := FindTool("dpkg-source"); err != nil {
			return err
		}
		t.Sayf("fetching the distribution's mruby source package")
		return fetchSourcePackage(ctx, dir, codename(string(release)))
	})
	return filepath.Join(dir, "mruby"), err
}

func noTree(cause string) error {
	return &diag.Error{ID: "missing_tree", Cause: "no mruby source tree is named, and " + cause, Fix: howToNameATree}
}

func fetchSourcePackage(ctx context.Context, dir, codename string) error {
	work := filepath.Join(dir, "apt")
	defer os.RemoveAll(work)
	for _, name := range []string{"lists/partial", "sources"} {
		if err := os.MkdirAll(filepath.Join(work, name), 0o777); err != nil {
			return err
		}
	}
	if err := writeSourceLists(filepath.Join(work, "sources"), "/etc/apt", codename); err != nil {
		return err
	}
	apt := []string{"apt-get", "-q",
		"-o", "Dir::Etc::SourceList=" + os.DevNull,
		"-o", "Dir::Etc::SourceParts=" + filepath.Join(work, "sources"),
		"-o", "Dir::State::Lists=" + filepath.Join(work, "lists"),
		"-o", "Dir::Cache=" + work,
		"-o", "Acquire::Languages=none",
	}
	// One unreachable archive fails the update, though another may have the package.
	updated, _ := run(ctx, work, append(slices.Clip(apt), "update"))
	if output, err := run(ctx, work, append(apt, "source", "--download-only", "mruby")); err != nil {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return noTree("apt-get could not fetch the source package:\n" + lastLines(updated+output, 6))
	}
	packages, _ := gem.Glob(filepath.Join(work, "*.dsc"))
	if len(packages) != 1 {
		return noTree(fmt.Sprintf("apt-get fetched %d source packages", len(packages)))
	}
	// apt has already checked the files against the archive's signed index.
	if output, err := run(ctx, work, []string{"dpkg-source", "--no-check", "--no-copy", "-x", packages[0], filepath.Join(dir, "mruby")}); err != nil {
		return noTree("dpkg-source could not unpack the source package:\n" + lastLines(output, 6))
	}
	return nil
}

var (
	codenameLine = regexp.MustCompile(`(?m)^(?:UBUNTU|VERSION)_CODENAME="?(\w+)`)
	binaryLine   = regexp.MustCompile(`(?m)^[ \t]*deb[ \t].*$`)
	typesField   = regexp.MustCompile(`(?mi)^Types:.*$`)
	blankLines   = regexp.MustCompile(`\n\s*\n`)
)

// codename prefers the last match, since a derivative names its parent's release after its own.
func codename(osRelease string) string {
	matches := codenameLine.FindAllStringSubmatch(osRelease, -1)
	if len(matches) == 0 {
		return ""
	}
	return matches[len(matches)-1][1]
}

// writeSourceLists copies the system's archives for this release as deb-src entries.
func writeSourceLists(dir, etcApt, codename string) error {
	var lines, stanzas []string
	parts, _ := filepath.Glob(filepath.Join(etcApt, "sources.list.d", "*"))
	for _, path := range append(parts, filepath.Join(etcApt, "sources.list")) {
		text, _ := os.ReadFile(path)
		switch filepath.Ext(path) {
		case ".list":
			for _, line := range binaryLine.FindAllString(string(text), -1) {
				lines = append(lines, strings.Replace(line, "deb", "deb-src", 1))
			}
		case ".sources":
			for _, stanza := range blankLines.Split(string(text), -1) {
				if typesField.MatchString(stanza) {
					stanzas = append(stanzas, typesField.ReplaceAllString(stanza, "Types: deb-src"))
				}
			}
		}
	}
	ofRelease := regexp.MustCompile(`[ \t](` + regexp.QuoteMeta(codename) + `|stable|testing|unstable|sid)(\s|-updates|-security|$)`)
	foreign := func(entry string) bool { return !ofRelease.MatchString(entry) }
	lines, stanzas = slices.DeleteFunc(lines, foreign), slices.DeleteFunc(stanzas, foreign)
	if err := os.WriteFile(filepath.Join(dir, "release.list"), []byte(strings.Join(lines, "\n")+"\n"), 0o666); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "release.sources"), []byte(strings.Join(stanzas, "\n\n")+"\n"), 0o666)
}
