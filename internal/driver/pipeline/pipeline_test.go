package pipeline

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
)

func TestStatsOfSeveralGemsAndStatesAreMerged(t *testing.T) {
	got, err := ParseStats([]byte(
		`{"gem":"a","methods":[{"name":"A#b","entries":2,"completions":1}],"exits":[{"method":"A#b","line":3,"reason":"type","count":1}]}
{"gem":"b","methods":[{"name":"A#b","inlined":5}],"exits":[{"method":"A#b","line":3,"reason":"call","count":9}]}
{"gem":"a","methods":[{"name":"A#b","entries":1,"declined":4}],"exits":[{"method":"A#b","line":3,"reason":"type","count":2}]}
`))
	want := Stats{
		Methods: []MethodStats{{Gem: "a", Name: "A#b", Entries: 3, Completions: 1, Declined: 4}, {Gem: "b", Name: "A#b", Inlined: 5}},
		Exits:   []ExitStats{{Gem: "b", Method: "A#b", Line: 3, Reason: "call", Count: 9}, {Gem: "a", Method: "A#b", Line: 3, Reason: "type", Count: 3}},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestStatesOpenAndCloseInAnyOrder(t *testing.T) {
	ctx := t.Context()
	path := testvm.WriteGem(t, `
class Counter
  STEP = 2
  def step(i) i * STEP end
  def sum(n)
    total = 0
    n.times { |i| total += step(i) }
    total
  end
end
`, "class Counter\n  def sum: (Integer) -> Integer\nend\n")
	session, err := Open(ctx, path, testvm.Default.Options(), false)
	if err != nil {
		t.Fatal(err)
	}
	built, err := session.Make(ctx, BuildOptions{Options: Options{Variant: aotgen.Widened}, Stats: true})
	if err != nil {
		t.Fatal(err)
	}
	source, _ := filepath.Abs("testdata/two_states.c")
	main, err := session.Compile(ctx, source)
	if err != nil {
		t.Fatal(err)
	}
	built.Program.Objects, built.Program.OwnMain = append(built.Program.Objects, main), true
	executable, err := session.Link(ctx, built.Program)
	if err != nil {
		t.Fatal(err)
	}

	counts := filepath.Join(t.TempDir(), "stats")
	process := exec.Command("valgrind", "--quiet", "--error-exitcode=1", "--leak-check=full", executable)
	process.Env = append(os.Environ(), StatsVariable+"="+counts)
	output, err := process.CombinedOutput()
	if want := "90 90 10 90 135 10 135 90 135 90 "; err != nil || string(output) != want {
		t.Errorf("got %q, %v; want %q", output, err, want)
	}
	stats, err := ReadStats(counts)
	completed := uint64(0)
	for _, method := range stats.Methods {
		if method.Name == "Counter#sum" {
			completed = method.Completions
		}
	}
	if err != nil || completed < 5 {
		t.Errorf("the five runs that nothing disturbs should complete natively: %+v, %v", stats, err)
	}
}
