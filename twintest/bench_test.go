package twintest

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
)

func TestBenchCountsOnlyTheScript(t *testing.T) {
	t.Parallel()
	dir := testvm.WriteFiles(t, map[string]string{
		"sum.rb":  "module Sum\n  def self.to(n)\n    total = i = 0\n    total += (i += 1) while i < n\n    total\n  end\nend\n",
		"main.rb": "n = ARGV[0].to_i\nkept = []\nkept << 'x' * 1000 while kept.size < n / 1000\nputs Sum.to(n)\n",
	})
	c, err := Bench(t.Context(), filepath.Join(dir, "sum.rb"), filepath.Join(dir, "main.rb"), BenchOptions{
		Build: Build{Uncached: true}, Arguments: []string{"50000"}, Baseline: []string{"0"}, Paddings: 2,
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Log(c)
	if c.Bytecode.Objects != 100 || c.Native.Objects != 100 {
		t.Error("each of 50 rounds makes two strings")
	}
	if c.Bytecode.PeakHeap < 50*1000 || c.Native.PeakHeap < 50*1000 {
		t.Error("the heap held 50 strings of 1000 bytes")
	}
	if c.Speedup.Instructions < 3 {
		t.Error("an Integer loop should take far fewer instructions")
	}
}

func TestBenchRefusesOutputsThatDiffer(t *testing.T) {
	t.Parallel()
	dir := testvm.WriteFiles(t, map[string]string{"empty.rb": "", "main.rb": "p Time.now.to_f"})
	_, err := Bench(t.Context(), filepath.Join(dir, "empty.rb"), filepath.Join(dir, "main.rb"), BenchOptions{Build: Build{Uncached: true}})
	if problem, ok := errors.AsType[*diag.Error](err); !ok || problem.ID != "outputs_differ" {
		t.Errorf("got %v", err)
	}
}
