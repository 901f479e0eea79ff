package target

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mrbaot/mrbaot/internal/base/diag"
)

func TestSourceListsKeepOnlyTheArchivesOfTheRelease(t *testing.T) {
	etc, out := t.TempDir(), t.TempDir()
	err := errors.Join(
		os.Mkdir(filepath.Join(etc, "sources.list.d"), 0o777),
		os.WriteFile(filepath.Join(etc, "sources.list"), []byte(
			"deb [arch=amd64] file:/mirror bookworm main\n# deb file:/old bookworm main\ndeb file:/vendor tools-bookworm main\n"), 0o666),
		os.WriteFile(filepath.Join(etc, "sources.list.d", "a.sources"), []byte(
			"Types: deb\nURIs: file:/security\nSuites: bookworm-security\n\nTypes: deb\nURIs: file:/vendor\nSuites: nodistro\n"), 0o666),
		writeSourceLists(out, etc, codename("ID=debian\nVERSION_CODENAME=bookworm\n")),
	)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"release.list":    "deb-src [arch=amd64] file:/mirror bookworm main\n",
		"release.sources": "Types: deb-src\nURIs: file:/security\nSuites: bookworm-security\n",
	} {
		if got, _ := os.ReadFile(filepath.Join(out, name)); string(got) != want {
			t.Errorf("%s holds %q", name, got)
		}
	}
}

func TestPrerequisitesMayHaveSpaces(t *testing.T) {
	got := prerequisites("/b/a.o: /my\\ gem/a.c \\\n /inc/a.h\n\n/inc/a.h:\n")
	if diff := cmp.Diff([]string{"/my gem/a.c", "/inc/a.h"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestDefinesComeFromTheCompilerCommand(t *testing.T) {
	build := Build{CC: []string{"/Developer/cc", "-DA", "-D", "B=1", "-I/D", "/DC"}}
	if diff := cmp.Diff([]string{"A", "B=1", "C"}, build.Defines()); diff != "" {
		t.Error(diff)
	}
}

func TestARakeFailureNamesTheFileToMend(t *testing.T) {
	tree := &Tree{Config: "/p/config.rb"}
	for output, want := range map[string]string{
		"CC a.c\n/g/src/a.c:3:5: error: unknown type name 'x'\nrake aborted!\nCommand failed":                          "/g/src/a.c:3:5: unknown type name 'x'",
		"rake aborted!\nSyntaxError: /g/mrbgem.rake:4: syntax error, unexpected end\n":                                 "/g/mrbgem.rake:4: syntax error, unexpected end",
		"rake aborted!\nNoMethodError: undefined method `x' for #<Build>\n/t/lib/b.rb:9:in `y'\n/p/config.rb:2:in `z'": "/p/config.rb:2: rake failed: NoMethodError: undefined method `x' [",
		"rake aborted!\nCan't find /t/mrbgems/mruby-x/mrbgem.rake\n":                                                   "/p/config.rb: the build needs the gem mruby-x, which is not in ",
		"ld: cannot find -lssl\nrake aborted!\nCommand failed with status (1)\n/g/mrbgem.rake:7:in `x'":                "/p/config.rb: rake failed (status 1):\n    ld: cannot find -lssl",
	} {
		problem, _ := errors.AsType[*diag.Error](tree.RakeFailure(output, "rake.log", errors.New("status 1")))
		if !strings.HasPrefix(problem.Error(), want) {
			t.Errorf("got %q, want %q", problem, want)
		}
	}
}
