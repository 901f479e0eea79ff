package aotgen_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
)

// compactTwin runs a script that has adopted its gem, and compares it with bytecode. It gives the counts and the script's C.
func compactTwin(t *testing.T, ruby, script string) (pipeline.Stats, string) {
	t.Helper()
	gem := gemWith(t, ruby, "", script)
	main := filepath.Join(filepath.Dir(gem), "main.rb")
	build := testvm.Default.Options()
	build.Compact = new(true)
	session, err := pipeline.OpenAll(t.Context(), pipeline.Sources{Gems: []string{gem}, Scripts: []string{main}}, build, false)
	check(t, err)
	defer session.Close()

	want, _ := run(t, session, variant(aotgen.Bytecode), main)
	got, stats := run(t, session, pipeline.BuildOptions{Options: build}, main)
	if diff := cmp.Diff(want, got); diff != "" || want == "" {
		t.Fatalf("want the same output, and some: %s", diff)
	}
	output, err := session.Compiler.Generate(t.Context(), session.Libraries[len(session.Libraries)-1], build)
	check(t, err)
	return stats, string(output.C)
}

func wantNative(t *testing.T, stats pipeline.Stats, name string) {
	t.Helper()
	for _, m := range stats.Methods {
		if m.Name == name && m.Ran() {
			return
		}
	}
	t.Errorf("%s never ran natively: %+v", name, stats)
}

func TestCompactCodeLeavesMemoisingToTheVM(t *testing.T) {
	stats, c := compactTwin(t, `
module Table
  def self.squares
    @squares ||= (0..9).map { |n| n * n }.reverse
  end

  def self.latest(n)
    @latest ||= n.to_s
  end

  def self.forget
    @latest = nil
  end

  def self.sum(count)
    total = 0
    count.times { |i| total += squares[i % 10] + latest(i).size; forget }
    total
  end
end`, "20.times { puts Table.sum(300) }")
	wantNative(t, stats, "Table.sum")
	if got := exits(stats, report.FirstUse); got != 1 {
		t.Errorf("%d exits for a first use, want one, for @squares alone: %+v", got, stats.Exits)
	}
	if strings.Contains(c, "reverse") {
		t.Error("the code that runs once is compiled")
	}
}

func TestCompactCodeLacksWhatTheScriptCannotCall(t *testing.T) {
	stats, c := compactTwin(t, `
module Shapes
  class Square
    def initialize(side); @side = 0; side.times { @side += 1 }; end
    def area; total = 0; @side.times { total += @side }; total; end
  end

  class Unused
    def initialize(n); n.times { |i| @sum = i }; end
    def area; total = 0; 9.times { |i| total += i }; total; end
  end

  def self.measure(shapes)
    total = 0
    shapes.each { |shape| total += shape.frozen? ? shape.instance_variable_get(:@x).nobody_has_this : shape.area }
    total
  end
end`, `
20.times { |i| puts Shapes.measure([Shapes::Square.new(i)]) }
begin
  Shapes.measure([Shapes::Square.new(1).freeze])
rescue NoMethodError => e
  puts e.message
end`)
	wantNative(t, stats, "Shapes::Square#area")
	if strings.Contains(c, "Unused") {
		t.Error("a class that the script never names is compiled")
	}
	if !strings.Contains(c, "no class has the method nobody_has_this") {
		t.Error("the call of an undefined method is not a cold path")
	}
}

func TestAKeyThatIsNeverPlainHasNoGuardThatAlwaysFails(t *testing.T) {
	gem := gemWith(t, `
class Board
  def initialize; @cells = {}; @cells[[1, 1]] = true; end

  def count(size)
    found = 0
    size.times { |x| size.times { |y| found += 1 if @cells.key?([x, y]) } }
    found
  end
end`, "", "board = Board.new\n20.times { puts board.count(10) }")
	stats := twin(t, testvm.Default, gem, variant(aotgen.AOT))
	wantNative(t, stats, "Board#count")
	if got := exits(stats, report.OutOfDomain); got > 0 {
		t.Errorf("%d exits: %+v", got, stats.Exits)
	}
}

func TestWithoutEntryPointsOnlyWhatComputesGetsOne(t *testing.T) {
	gem := gemWith(t, `
module Panel
  def self.checksum(text)
    sum = 0
    text.each_byte { |byte| sum = (sum * 31 + byte) & 0xffff }
    sum
  end

  def self.show(port, text)
    "#{port}: #{checksum(text)}"
  end
end`, "", "20.times { puts Panel.show([], 'abc' * 9) }")
	options := pipeline.Options{Compact: new(true)}
	wantNative(t, twin(t, testvm.Default, gem, pipeline.BuildOptions{Options: options}), "Panel.checksum")
	if show := method(t, generate(t, testvm.Default, gem, options), "Panel.show"); show.Reason != report.NoEntry {
		t.Errorf("a method that only passes work on is %+v", show)
	}
}

func TestCompactCodeComesBackAtTheOuterLoop(t *testing.T) {
	stats, c := compactTwin(t, `
module Grid
  def self.sum(rows)
    total = 0
    rows.each { |row| row.each { |cell| total += cell } }
    total
  end
end`, `
rows = Array.new(40) { [1, 2, 3] }
20.times { puts Grid.sum(rows) }
rows[1][1] = 2**62
3.times { puts Grid.sum(rows) }`)
	wantNative(t, stats, "Grid.sum")
	if strings.Contains(c, "S->run.root[3]") {
		t.Error("the inner loop has a way back")
	}
	if !slices.ContainsFunc(stats.Methods, func(m pipeline.MethodStats) bool { return m.Name == "Grid.sum" && m.Resumes > 0 }) {
		t.Errorf("native code never came back after the exit: %+v", stats)
	}
}

func TestCompactCodeLacksAnInitializeThatRunsOnce(t *testing.T) {
	stats, c := compactTwin(t, `
class Settings
  attr_reader :table
  def initialize(n); @table = [n.abs, n % 3, n & 1, n | 8, n >> 1, n << 2, n ^ 5, n.succ]; end
end

class Reading
  def initialize(level); @level = level; end
end

class Sample < Reading
  def initialize(level); Fiber.yield if level < 0; super; end
  def self.table(pairs); Fiber.yield if pairs.empty?; Hash[pairs]; end
  def energy; total = 0; @level.times { |i| total += i * i }; total; end
end`, `
settings = Settings.new(ARGV.size)
i = 0
while i < 20
  puts Sample.new(i + settings.table.size).energy, Sample.table([[i, 1]]).size
  i += 1
end`)
	wantNative(t, stats, "Sample#energy")
	if strings.Contains(c, "rb_Settings__initialize") {
		t.Error("an initialize that runs once is compiled")
	}
}

func TestAKeyThatMayBeAnArrayStaysNative(t *testing.T) {
	gem := gemWith(t, `
class Board
  def initialize; @cells = {}; @cells[[1, 1]] = 5; @cells[2] = 7; end

  def total(size)
    sum = 0
    size.times do |i|
      key = i % 2 == 0 ? [1, 1] : 2
      sum += @cells[key]
    end
    sum
  end
end`, "", "board = Board.new\n20.times { puts board.total(100) }")
	stats := twin(t, testvm.Default, gem, variant(aotgen.AOT))
	wantNative(t, stats, "Board#total")
	if got := exits(stats, report.OutOfDomain); got > 0 {
		t.Errorf("%d exits: %+v", got, stats.Exits)
	}
}
