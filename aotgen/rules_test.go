package aotgen_test

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// generateFor compiles a gem as if the default VM were another.
func generateFor(t *testing.T, ruby string, change func(*guards.VM)) *aotgen.Output {
	t.Helper()
	session := open(t, testvm.Default, testvm.WriteGem(t, ruby, ""))
	change(&session.Compiler.VM)
	output, err := session.Compiler.Generate(t.Context(), session.Gem, pipeline.Options{Variant: aotgen.Widened, KeepSSA: true})
	check(t, err)
	return output
}

func TestAnUnknownOpcodeKeepsOnlyItsMethodsAsBytecode(t *testing.T) {
	const ruby = `
module Halves
  def self.in_block(n) = 3.times { n / 2 }
  def self.caller_of(n) = (n & 1) + in_block(n)
  def self.other(n) = n * 2
end`
	output := generateFor(t, ruby, func(vm *guards.VM) {
		var err error
		vm.Ops, err = rite.ParseOps(bytes.Replace(testvm.Default.OpsHeader(t), []byte("OPCODE(DIV,"), []byte("OPCODE(NOVEL,"), 1))
		check(t, err)
	})
	if got := method(t, output, "Halves.in_block"); got.Reason != report.UnknownVM {
		t.Errorf("got %+v", got)
	}
	if got := method(t, output, "Halves.other"); got.Status != report.Native {
		t.Errorf("got %+v", got)
	}
	if strings.Contains(output.SSA, "lap") {
		t.Errorf("its loop was inlined:\n%s", output.SSA)
	}
}

// The default VM has none of these traits, so no twin test reaches the code for them there.
func TestNativeCodeFollowsTheTraitsOfLaterVMs(t *testing.T) {
	for _, c := range []struct {
		signature, body string
		trait           guards.Behaviour
		wantInC         string
	}{
		{"Integer, Integer", "a + b", guards.Behaviour{RedefinableOperators: true}, "Integer#+"},
		{"Float, Float", "a < b", guards.Behaviour{RedefinableOperators: true}, "Float#<"},
		{"Integer, Integer", "a == b", guards.Behaviour{RedefinableOperators: true}, "Integer#=="},
		{"String, String", "a + b", guards.Behaviour{RedefinableOperators: true}, "String#+"},
		{"Array[Integer], Integer", "a[b]", guards.Behaviour{RedefinableIndexing: true}, "Array#[]"},
		{"Integer, Float", "a < b", guards.Behaviour{ComparesExactly: true}, "aot_integer_beside"},
		{"Float, Integer", "a == b", guards.Behaviour{ComparesExactly: true}, "aot_integer_beside"},
	} {
		ruby := "module Later\n  #: (" + c.signature + ") -> untyped\n  def self.apply(a, b) = " + c.body + "\nend"
		for _, behaviour := range []guards.Behaviour{{}, c.trait} {
			output := generateFor(t, ruby, func(vm *guards.VM) { vm.Behaviour = behaviour })
			if has := bytes.Contains(output.C, []byte(c.wantInC)); has != (behaviour == c.trait) {
				t.Errorf("%s on (%s), with %+v: the C mentions %s: %v", c.body, c.signature, behaviour, c.wantInC, has)
			}
		}
	}
}

// On the default VM, mruby-complex puts a C function of its own in the place of Integer#/.
func TestABundledGemsReplacementIsTheBuiltin(t *testing.T) {
	gem := gemWith(t, "module Parts; def self.half(n) = n / 2; end", "module Parts\n def self.half: (Integer) -> Integer\nend", `
Parts.half(9)
class Integer; alias_method :kept, :/; alias_method :/, :%; end
Parts.half(9)
class Integer; alias_method :/, :kept; end
Parts.half(9)`)
	session := open(t, testvm.Default, gem)
	session.Compiler.VM.RedefinableOperators = true
	_, stats := run(t, session, variant(aotgen.Widened), filepath.Join(filepath.Dir(gem), "main.rb"))
	if m := stats.Methods[0]; m.Completions != 2 || m.Declined != 1 {
		t.Errorf("got %+v", m)
	}
}
