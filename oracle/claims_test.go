package oracle

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mrbaot/mrbaot/internal/driver/testvm"
	"github.com/mrbaot/mrbaot/internal/front/program"
)

func TestClaimsListAnyNumberOfClasses(t *testing.T) {
	for _, count := range []int{5, 16, 100} {
		var ruby strings.Builder
		ruby.WriteString("def total(list) = list.each { |made| made.area }\n")
		ruby.WriteString("def measure(given) = given.area\n")
		ruby.WriteString("class Shape; end\nshapes = []\n")
		for i := range count {
			fmt.Fprintf(&ruby, "class S%d < Shape; def area = %d; end\nshapes << S%d.new\n", i, i, i)
		}
		ruby.WriteString("total(shapes)\n")
		table := loadText(t, testvm.Default, ruby.String(), "").infer(t)

		// The first is inferred and the second guessed. The superclass may be listed too.
		for line, name := range map[int]string{1: "made", 2: "given"} {
			if got := len(factAt(t, table, line, name).Claim.Classes); got != count && got != count+1 {
				t.Errorf("%s has %d of %d classes", name, got, count)
			}
			if got := factAt(t, table, line, "area").Claim.String(); got != "Integer" {
				t.Errorf("with %d classes, %s.area is %s", count, name, got)
			}
		}
	}
}

func TestLocalsAndResults(t *testing.T) {
	s := loadText(t, testvm.Default, `
level = 0
name = nil
later = "set late" if level > 0
tick = proc { level += 0.5; name = :a }
tick.call
`, "")
	table, top := s.infer(t), s.lib.Code
	for local, want := range map[string]string{"level": "Integer | Float", "name": "Symbol?", "later": "String", "tick": "Proc"} {
		if got := table.Local(top, slices.Index(top.Locals, local)).String(); got != want {
			t.Errorf("%s is %s, want %s", local, got, want)
		}
	}
	if got := table.Returned(top.Children[0]).String(); got != "Symbol" {
		t.Errorf("the block returns %s", got)
	}
}

func TestScriptAndGemTypeEachOther(t *testing.T) {
	tree := testvm.Default
	loaded, gem := tree.Load(t, "module Relay\n  def self.pass(x) = x\nend")
	_, script := tree.Load(t, "Relay.pass(:a)")
	script.Name, script.IsScript = "main", true
	p, err := program.Load(append(slices.Clone(loaded.Libraries), script), program.Facts{})
	check(t, err)

	if got := factAt(t, subject{program: p, lib: gem}.infer(t), 2, "x").Claim.String(); got != "Symbol" {
		t.Errorf("the gem's parameter is %s", got)
	}
	if got := factAt(t, subject{program: p, lib: script}.infer(t), 1, "pass").Claim.String(); got != "Symbol" {
		t.Errorf("the script's call gives %s", got)
	}
}

func TestComputedSendTypesAScriptsHandlers(t *testing.T) {
	const ruby = `class Parser
  def on_fix(fields) = fields[1] == "A"
  def named(text) = text[1] == "A"
  def feed(kind) = send("on_#{kind}", ["GPS", "A"])
end
class Radio
  def on_fix(text) = text[1] == "A"
  def send(address, bytes) = nil
end
Parser.new.feed(:fix)
Parser.new.named("GA")
Radio.new.send(7, [1])
class Cpu
  def load(mode, name) = send(mode, true, false) && name.start_with?("_")
  def step(operation) = send(*operation)
end
Cpu.new.step(ARGV)`
	for _, c := range []struct {
		isScript   bool
		line       int
		name, want string
	}{
		{true, 2, "fields", "Array"},
		{true, 3, "text", "String"},
		{true, 7, "text", "String"},
		{true, 14, "name", "String | bool"},
		{false, 2, "fields", "String"},
	} {
		loaded, lib := testvm.Default.Load(t, ruby)
		lib.IsScript = c.isScript
		p, err := program.Load(loaded.Libraries, program.Facts{})
		check(t, err)
		if got := factAt(t, subject{program: p, lib: lib}.infer(t), c.line, c.name).Claim.String(); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
