package firmware

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/target"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
	"github.com/mrbaot/mrbaot/twintest"
)

// emulate runs a script with the counter gem.
func emulate(t *testing.T, tree testvm.Tree, variant aotgen.Variant, in pipeline.Invocation) (stdout, stderr string, status int) {
	t.Helper()
	session, err := pipeline.Open(t.Context(), "testdata/counter", target.Options{Tree: tree.Dir, Target: "pico2_w", Pedantic: true}, false)
	if err != nil {
		t.Fatal(err)
	}
	var out, messages bytes.Buffer
	in.Stdout, in.Stderr = &out, &messages
	if status, err = session.Run(t.Context(), pipeline.BuildOptions{Options: pipeline.Options{Variant: variant}}, in); err != nil {
		t.Fatal(err)
	}
	return out.String(), messages.String(), status
}

func TestAScriptSeesTheBoardAndItsArguments(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		script := testvm.WriteGem(t, "puts ARGV.join('|'), 1 << 62, 'héé'.size\nraise 'the end'\n", "")
		stdout, stderr, status := emulate(t, tree, aotgen.AOT, pipeline.Invocation{Script: script, Arguments: []string{"a b", "", "é,/."}})
		if stdout != "a b||é,/.\n4611686018427387904\n3\n" || !strings.Contains(stderr, "the end") || strings.Contains(stderr, "qemu") || status != 1 {
			t.Errorf("status %d, output %q, messages %q", status, stdout, stderr)
		}
	})
}

func TestRunningOutOfHeapRaises(t *testing.T) {
	const want = "strings: NoMemoryError\narrays: NoMemoryError\none string: NoMemoryError\n[:ensured]\n285\n"
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		for _, variant := range []aotgen.Variant{aotgen.Bytecode, aotgen.AOT, aotgen.Widened} {
			path := filepath.Join(t.TempDir(), "stats.json")
			stdout, stderr, status := emulate(t, tree, variant, pipeline.Invocation{Script: "testdata/out_of_heap.rb", StatsFile: path})
			if stdout != want || status != 0 {
				t.Errorf("%s: status %d, output %q, messages %q", variant, status, stdout, stderr)
			}
			if variant != aotgen.Widened {
				continue
			}
			stats, err := readCounts([]string{path})
			if err != nil {
				t.Fatal(err)
			}
			entered := 0
			for _, m := range stats.Methods {
				entered += int(m.Entries)
			}
			if entered != 4 {
				t.Errorf("native code was entered %d times, want once for each call: %+v", entered, stats.Methods)
			}
		}
	})
}

func TestAFaultNamesItsPlace(t *testing.T) {
	var messages bytes.Buffer
	options := target.Options{Target: "pico2_w", Messages: &messages}
	session, err := pipeline.Open(t.Context(), "testdata/counter", options, false)
	if err != nil {
		t.Fatal(err)
	}
	stray := func(c []byte) []byte {
		return bytes.Replace(c, []byte("  aot_start_stats(mrb);"), []byte("  *(volatile int *)0x40 = 1;"), 1)
	}
	status, err := session.Run(t.Context(), pipeline.BuildOptions{Rewrite: stray}, pipeline.Invocation{Script: "testdata/main.rb", Stderr: &messages})
	for _, want := range []string{"accessing 0x00000040", "the aot variant faulted in mrbaot_"} {
		if status != 70 || !strings.Contains(messages.String(), want) {
			t.Errorf("status %d (%v), want 70 and %q in %q", status, err, want, &messages)
		}
	}
}

func TestInstructionCountsAreExact(t *testing.T) {
	var runs [2]*twintest.Comparison
	for i := range runs {
		var err error
		options := twintest.BenchOptions{Build: twintest.Build{Target: "pico2_w", Pedantic: true}, Paddings: 1}
		if runs[i], err = twintest.Bench(t.Context(), "testdata/counter", "testdata/main.rb", options); err != nil {
			t.Fatal(err)
		}
	}
	if *runs[0] != *runs[1] || runs[0].Speedup.Instructions < 2 || runs[0].Bytecode.Objects == 0 {
		t.Errorf("want the same counts twice, and a gain:\n%v\n%v", runs[0], runs[1])
	}
}
