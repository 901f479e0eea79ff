package conformance_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-json"
	"github.com/google/go-cmp/cmp"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/internal/base/cache"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
)

// changes gives one opcode and two methods a meaning that no VM has.
var changes = []struct{ file, after, insert string }{
	{"src/vm.c", `CASE\(OP_MUL, B\) \{`, `
      if (mrb_fixnum_p(regs[a]) && mrb_fixnum(regs[a]) == 4242) { SET_NIL_VALUE(regs[a]); NEXT; }`},
	{"src/string.c", `\nmrb_str_empty_p\([^)]*\)\s*\{`, `
  if (RSTRING_LEN(self) == 1 && RSTRING_PTR(self)[0] == '~') return mrb_true_value();`},
	{"src/numeric.c", `\nint_xor\([^)]*\)\s*\{`, `
  if (mrb_integer(x) == 11) return x;`},
}

// The config is not named "host", so the run is made on a stand-in, as it is for a cross build.
// That takes the macro over, or the first change would not be in it.
const changedConfig = `
MRuby::Build.new("changed") do |conf|
  conf.toolchain
  conf.cc.flags = conf.cc.flags.flatten - %w[-g -O3]
  conf.cc.defines << "WITH_CHANGES"
  conf.gem core: "mruby-print"
  conf.build_mrbc_exec
end
`

const changedGem = `
module Uses
  #: (Integer) -> untyped
  def self.opcode(n) = [n * 2, n + 1]
  #: (String) -> untyped
  def self.empty(text) = [text.empty?, text.bytesize]
  #: (Integer) -> untyped
  def self.xor(n) = [n ^ 1, n & 1]
  #: (Integer, String) -> untyped
  def self.others(n, text) = [n + 1, n - 1, n / 2, n < 3, n & 5, n | 8, text.size, text[0], text == "~"]
end
`

const changedScript = `p Uses.opcode(4242), Uses.opcode(3), Uses.empty("~"), Uses.xor(11), Uses.others(11, "~")`

func changedTree(t *testing.T) string {
	root := filepath.Join(t.TempDir(), "mruby")
	check(t, os.CopyFS(root, os.DirFS(testvm.Default.VM(t, "").Root)))
	for _, change := range changes {
		path := filepath.Join(root, change.file)
		text, err := os.ReadFile(path)
		check(t, err)
		changed := regexp.MustCompile(change.after).ReplaceAll(text, []byte("$0\n#ifdef WITH_CHANGES"+change.insert+"\n#endif"))
		if len(changed) == len(text) {
			t.Fatalf("%s has no %s", change.file, change.after)
		}
		check(t, os.WriteFile(path, changed, 0o666))
	}
	return root
}

func TestAChangedTreeLosesOnlyTheRulesThatChanged(t *testing.T) {
	var messages strings.Builder
	dir := testvm.WriteFiles(t, map[string]string{"config.rb": changedConfig, "uses.rb": changedGem, "main.rb": changedScript})
	options := pipeline.Options{Tree: changedTree(t), Config: filepath.Join(dir, "config.rb"), Messages: &messages}
	t.Setenv(cache.Variable, t.TempDir()) // nothing will use this VM again
	open := func() *pipeline.Session {
		messages.Reset()
		session, err := pipeline.Open(t.Context(), filepath.Join(dir, "uses.rb"), options, false)
		check(t, err)
		return session
	}
	checkNamed := func() {
		var named []string
		for _, match := range regexp.MustCompile(`(\S+) is off`).FindAllStringSubmatch(messages.String(), -1) {
			named = append(named, match[1])
		}
		if diff := cmp.Diff([]string{"Integer#^", "OP_MUL", "String#empty?"}, slices.Sorted(slices.Values(named))); diff != "" {
			t.Errorf("the build named other rules:\n%s\n%s", diff, &messages)
		}
	}
	open()
	checkNamed()
	session := open()
	checkNamed()
	if strings.Contains(messages.String(), "being checked") {
		t.Error("the second build made another run")
	}

	const want = "[nil, 4243]\n[6, 4]\n[true, 1]\n[11, 1]\n[12, 10, 5, false, 1, 11, 1, \"~\", true]\n"
	statsFile := filepath.Join(dir, "stats.json")
	for _, variant := range []aotgen.Variant{aotgen.Bytecode, aotgen.Widened} {
		var output strings.Builder
		build := pipeline.BuildOptions{Options: pipeline.Options{Variant: variant}}
		_, err := session.Run(t.Context(), build, pipeline.Invocation{Script: filepath.Join(dir, "main.rb"), Stdout: &output, StatsFile: statsFile})
		if check(t, err); output.String() != want {
			t.Errorf("%s printed\n%s", variant, &output)
		}
	}
	checkRanWithoutExits(t, statsFile, "Uses.others")
}

func checkRanWithoutExits(t *testing.T, statsFile, method string) {
	text, err := os.ReadFile(statsFile)
	check(t, err)
	var stats pipeline.Stats
	check(t, json.Unmarshal(text, &stats))
	completed := slices.ContainsFunc(stats.Methods, func(m pipeline.MethodStats) bool { return m.Name == method && m.Completions == 1 })
	exited := slices.ContainsFunc(stats.Exits, func(e pipeline.ExitStats) bool { return e.Method == method })
	if !completed || exited {
		t.Errorf("%s did not stay native: %+v", method, stats)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
