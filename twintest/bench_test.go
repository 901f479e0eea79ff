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

// Bytecode makes a Proc for each `times`, and so collects long before it has made many buffers.
func TestBuffersDoNotPileUpBetweenCollections(t *testing.T) {
	t.Parallel()
	const script = `
def busy(n)
  sum = 0
  20.times { |i| 2.times { |j| sum += i * j + n } }
  sum
end

total = 0
case ARGV[0]
when "filled" then 2000.times { |n| total += Array.new(60, busy(n)).size }
when "pushed" then 2000.times { |n| total += busy(n); list = []; list << n while list.size < 60; $kept = list }
when "repeated" then 2000.times { |n| total += busy(n); $kept = "ab" * 250 }
when "appended" then 2000.times { |n| total += busy(n); text = ""; text << "0123456789" while text.size < 500; $kept = text }
when "called" then 2000.times { |n| total += busy(n); $kept = [n].pack("x500C") }
end
puts total
`
	dir := testvm.WriteFiles(t, map[string]string{"main.rb": script})
	for _, way := range []string{"filled", "pushed", "repeated", "appended", "called"} {
		options := BenchOptions{Arguments: []string{way}, Paddings: 1, NoInstructions: true}
		c, err := Bench(t.Context(), "", filepath.Join(dir, "main.rb"), options)
		if err != nil {
			t.Fatal(err)
		}
		if c.Native.Objects > c.Bytecode.Objects/5 || c.Native.PeakHeap > mostHeap*c.Bytecode.PeakHeap {
			t.Errorf("%s: want far fewer objects and no more heap, got %v", way, c)
		}
	}
}

// checkPeakHeap also wants few objects, which show that native code ran.
func checkPeakHeap(t *testing.T, script string) {
	t.Helper()
	dir := testvm.WriteFiles(t, map[string]string{"main.rb": script})
	c, err := Bench(t.Context(), "", filepath.Join(dir, "main.rb"), BenchOptions{Paddings: 1, NoInstructions: true})
	if err != nil {
		t.Fatal(err)
	}
	if c.Native.Objects > c.Bytecode.Objects/3 || c.Native.PeakHeap > c.Bytecode.PeakHeap {
		t.Error(c)
	}
}

func TestADeepRecursionLeavesOtherStacksSmall(t *testing.T) {
	t.Parallel()
	const script = `
def depth(n) = n == 0 ? 0 : 1 + depth(n - 1)
def work(n) = (1..n).inject(0) { |sum, i| sum + depth(i & 3) }

3.times { p depth(400) }
fibers = Array.new(300) { Fiber.new { loop { Fiber.yield work(50) } } }
3.times { p fibers.map(&:resume).last }
`
	checkPeakHeap(t, script)
}

// The window has room for the path that no fiber takes, and that is more than a new fiber has left.
func TestAFibersStackGetsOnlyWhatItLacks(t *testing.T) {
	t.Parallel()
	const script = `
def rare(list, n)
  rows = list.map { |x| [x, "#{x}", { key: x }] }.sort_by { |row| -row[0] }
  pairs = rows.each_slice(2).map { |two| two.flatten.map(&:to_s).join }.zip(list).group_by { |pair| pair[1] % 2 }
  pairs.values.flatten.each_with_index.map { |v, i| "#{v}#{i}#{n}" }.inject("") { |all, text| all + text }.size
end
def step(n) = (1..30).inject(0) { |sum, i| sum + i * n + (n < 0 ? rare([1, 2, 3], i) : 0) }

rare([1], 1)
fibers = Array.new(1000) { |n| Fiber.new { total = 0; loop { Fiber.yield total += step(n) } } }
10.times { p fibers.map(&:resume).last }
`
	checkPeakHeap(t, script)
}
