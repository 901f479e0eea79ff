package conformance

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mrbaot/mrbaot/aotgen/intrinsics"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
)

func TestEveryIntrinsicHasAProbe(t *testing.T) {
	probed := map[string]bool{}
	for _, p := range allProbes(guards.Settings{}) {
		if method, isMethod := p.subject.(coreMethod); isMethod {
			probed[method.class+"#"+method.name] = true
			// The lifter lists the methods of Module and Class under Object.
			probed["Object#"+method.name] = probed["Object#"+method.name] || method.onClass || method.class == "Kernel"
		}
	}
	for _, name := range intrinsics.Names() {
		if !probed[name] {
			t.Errorf("%s needs a line in probes_intrinsics.go", name)
		}
	}
}

// Since a probe that raises counts as false, a missing one would go unseen.
func TestEveryTraitHasAProbe(t *testing.T) {
	for _, trait := range traitTrials() {
		if !strings.Contains(suiteFile("traits.rb"), "def self."+trait.name) {
			t.Errorf("suite/traits.rb lacks %s", trait.name)
		}
	}
}

func TestWideLiteralsNeedBignums(t *testing.T) {
	for _, hasBignums := range []bool{false, true} {
		settings := guards.Settings{Bignums: hasBignums}
		s := suite{probes: allProbes(settings), settings: settings}
		inProbe := slices.ContainsFunc(s.probes, func(p *probe) bool { return strings.Contains(p.code, wideLiteral) })
		if inScript := strings.Contains(s.script(), wideLiteral); inProbe != hasBignums || inScript != hasBignums {
			t.Errorf("Bignums %v: in a probe %v, in the script %v", hasBignums, inProbe, inScript)
		}
	}
}

func TestEveryProtocolProgramHasAScript(t *testing.T) {
	for _, p := range protocolPrograms() {
		if !strings.Contains(p.script, "try") {
			t.Errorf("%s.rb reports nothing after the line %q", p.name, strings.TrimSpace(scriptMarker))
		}
	}
}

func TestACrashCostsOnlyItsOwnTrial(t *testing.T) {
	const standIn = `for name; do [ $name = crashes ] && kill -SEGV $$; echo "finished $name 1"; done`
	executable := Executable{Command: []string{"sh", "-c", standIn, "sh"}, Counting: func() string { return "UNUSED=" }}
	digests, err := executable.digests(t.Context(), []trial{{name: "before"}, {name: "crashes"}, {name: "after"}})
	if got := slices.Sorted(maps.Keys(digests)); err != nil || !slices.Equal(got, []string{"after", "before"}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestADifferenceNamesItsCase(t *testing.T) {
	whole := outcome{output: "given 1\n2\ngiven 3\n4\nfinished a 1\n"}
	cut := outcome{output: "given 1\n2\ngiven 3\n", fault: "signal: killed"}
	for want, pair := range map[string][2]outcome{
		"": {whole, whole},
		"in a.succ with (3), the VM gives 4 and native code would give 5":                 {whole, {output: "given 1\n2\ngiven 3\n5\nfinished a 2\n"}},
		"native code fails in a.succ with (3) (signal: killed)":                           {whole, cut},
		"it could not be checked, since the VM fails in a.succ with (3) (signal: killed)": {cut, cut},
	} {
		if got := difference(trial{about: "a.succ"}, pair[0], pair[1]); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAFingerprintCoversWhatDecidesTheVM(t *testing.T) {
	fingerprint := func(name, text string) string {
		root := testvm.WriteFiles(t, map[string]string{"src/vm.c": "int a;\n"})
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		sources, err := ReadSources(root, root)
		if err != nil {
			t.Fatal(err)
		}
		return string(sources.Fingerprint())
	}
	plain := fingerprint("src/vm.c", "int a;\n")
	for _, c := range []struct {
		name, text string
		counts     bool
	}{
		{"src/vm.c", "\uFEFFint a;\r\n", false},
		{"src/vm.c.orig", "int b;", false},
		{"mrbgems/mruby-compiler/src/parser.c", "int b;", false},
		{"mrbgems/mruby-array-ext/test/array.rb", "1", false},
		{"src/vm.c", "int b;\n", true},
		{"include/mruby/value.h", "int b;", true},
		{"mrblib/array.rb", "1", true},
		{"mrbgems/mruby-array-ext/src/array.c", "int b;", true},
	} {
		if counts := fingerprint(c.name, c.text) != plain; counts != c.counts {
			t.Errorf("%s with %q changes the fingerprint: %v", c.name, c.text, counts)
		}
	}
}
