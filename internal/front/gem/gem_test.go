package gem_test

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
	"github.com/mrbaot/mrbaot/internal/front/gem"
)

func TestADirectoryWithoutASpecificationIsGlobbedAsRakeWould(t *testing.T) {
	t.Chdir(testvm.WriteFiles(t, map[string]string{
		"g[1]/mrblib/b.rb": "", "g[1]/mrblib/a/z.rb": "", "g[1]/mrblib/.#b.rb": "", "g[1]/sig/deep/a.rbs": "",
	}))
	g, err := gem.Open("g[1]")
	if err != nil {
		t.Fatal(err)
	}
	signatures, _ := g.SignatureFiles()
	want := []string{filepath.Join(g.Dir, "mrblib/a/z.rb"), filepath.Join(g.Dir, "mrblib/b.rb"), filepath.Join(g.Dir, "sig/deep/a.rbs")}
	if diff := cmp.Diff(want, append(g.RubyFiles, signatures...)); diff != "" {
		t.Error(diff)
	}
	if g.Identifier() != "g_1_" {
		t.Errorf("identifier %q", g.Identifier())
	}
}

func TestWhatIsNotAGemIsRefused(t *testing.T) {
	t.Chdir(testvm.WriteFiles(t, map[string]string{"empty/README": "", "notes.txt": ""}))
	for _, path := range []string{"empty", "notes.txt", "absent"} {
		_, err := gem.Open(path)
		if problem, ok := errors.AsType[*diag.Error](err); !ok || problem.ID != "not_a_gem" || problem.At.File != path {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestExpandKeepsOnlyGemsAndEachOnce(t *testing.T) {
	t.Chdir(testvm.WriteFiles(t, map[string]string{"gems/b/mrbgem.rake": "", "gems/a/mrbgem.rake": "", "gems/README": ""}))
	paths, err := gem.Expand([]string{"gems/b/", "gems/*"})
	if diff := cmp.Diff([]string{filepath.Join("gems", "b"), filepath.Join("gems", "a")}, paths); err != nil || diff != "" {
		t.Error(err, diff)
	}
	if _, err := gem.Expand([]string{"none/*"}); err == nil {
		t.Error("a pattern that matches nothing was accepted")
	}
}

func TestReadTextDecodesByTheByteOrderMark(t *testing.T) {
	files := map[string]string{"plain": "é\xff", "utf8": "\xef\xbb\xbfé", "utf16": "\xff\xfe\xe9\x00"}
	dir := testvm.WriteFiles(t, files)
	for name, want := range map[string]string{"plain": "é\xff", "utf8": "é", "utf16": "é"} {
		if got, err := gem.ReadText(filepath.Join(dir, name)); err != nil || string(got) != want {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestWithDependenciesIsTransitiveAndInLoadOrder(t *testing.T) {
	all := []*gem.Gem{{Name: "a"}, {Name: "other"}, {Name: "b", Dependencies: []string{"a"}}, {Name: "c", Dependencies: []string{"b"}}}
	if diff := cmp.Diff([]*gem.Gem{all[0], all[2], all[3]}, all[3].WithDependencies(all)); diff != "" {
		t.Error(diff)
	}
}
