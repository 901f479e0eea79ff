package rite_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mrbaot/mrbaot/internal/driver/testvm"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

func compile(t *testing.T, tree testvm.Tree, source string) *rite.Irep {
	t.Helper()
	r, err := rite.Read(tree.Bytecode(t, source), tree.Ops(t))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// indexOf finds the first instruction that names a symbol.
func indexOf(t *testing.T, r *rite.Irep, symbol string) int {
	t.Helper()
	index := slices.IndexFunc(r.Insns, func(in rite.Insn) bool { return in.Sym == symbol })
	if index < 0 {
		t.Fatalf("nothing names %s in\n%s", symbol, rite.Disassemble(r))
	}
	return index
}

func TestEveryOpcodeIsKnown(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		if unknown := tree.Ops(t).Unknown(); unknown != nil {
			t.Errorf("unknown opcodes: %v", unknown)
		}
	})
}

func TestLiterals(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		want := []string{"-1", "7", "200", "-200", "-30000", "2000000000", "-2000000000", "5000000000", "1.5",
			"123456789012345678901234567890", `"a\x00b"`}
		r := compile(t, tree, "p "+strings.Join(want, ", "))
		var got []string
		for _, in := range r.Insns {
			switch in.Op {
			case rite.LoadInt:
				got = append(got, fmt.Sprint(in.Int))
			case rite.LoadLiteral, rite.String:
				got = append(got, r.Pool[in.B].String())
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestWideOperands(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		var source strings.Builder
		for i := range 300 {
			fmt.Fprintf(&source, "call%d\n", i)
		}
		r := compile(t, tree, source.String())
		if in := r.Insns[indexOf(t, r, "call299")]; in.B != 299 || in.Line != 300 {
			t.Errorf("%+v", in)
		}
	})
}

func TestPositionsAcrossFiles(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		dir := testvm.WriteFiles(t, map[string]string{
			"0.rb": "one\n\ntwo\nlast # some compilers lose the last line before another file\n",
			"1.rb": "\nthree\n",
		})
		vm := tree.VM(t, "")
		path, err := vm.Bytecode(t.Context(), vm.Scratch, filepath.Join(dir, "0.rb"), filepath.Join(dir, "1.rb"))
		if err != nil {
			t.Fatal(err)
		}
		file, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		r, err := rite.Read(file, tree.Ops(t))
		if err != nil {
			t.Fatal(err)
		}
		for symbol, want := range map[string]string{"one": "0.rb:1", "two": "0.rb:3", "three": "1.rb:2"} {
			in := r.Insns[indexOf(t, r, symbol)]
			if got := fmt.Sprintf("%s:%d", in.File, in.Line); !strings.HasSuffix(got, want) {
				t.Errorf("%s is at %s, want %s", symbol, got, want)
			}
		}
	})
}

func TestParameters(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		r := compile(t, tree, "def f(a, b = 1, c = 2, *d, e, k: 3, &g) end").Children[0]
		want := rite.Params{Required: 1, Optional: 2, Rest: true, Post: 1, Keywords: 1, Block: true}
		if got := r.Params(); got != want {
			t.Errorf("got %+v", got)
		}
		if got := r.Locals[:6]; !slices.Equal(got, []string{"", "a", "b", "c", "d", "e"}) {
			t.Errorf("locals: %q", got)
		}
		if got := r.Successors(0); !slices.Equal(got, []int{1, 2, 3}) {
			t.Errorf("Enter goes to %v", got)
		}
		for i := range r.Insns {
			for _, register := range []int{0, want.Positional() + 1, want.BlockRegister()} {
				if !r.Liveness().LiveAt(i, register) {
					t.Errorf("R%d is dead at %s", register, r.Format(&r.Insns[i]))
				}
			}
		}
	})
}

func TestLiveness(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		for _, test := range []struct{ name, body, live string }{
			{"read later", "here; a", "a"},
			{"overwritten", "here; a = 1; [a, b]", "b"},
			{"one arm", "here; if a then c = 1 end; c", "a c"},
			{"loop", "while a; b.x; here; end", "a b"},
			{"arguments", "here; x(*a, k: b, &c)", "a b c"},
			{"splat", "here; a, *b = c; [a, b]", "c"},
			{"rescue", "begin; here; a = 1; x; rescue; a; end", "a"},
			{"after rescue", "begin; x; rescue; a.x; end; here; b", "b"},
			{"jump through ensure", "while true; begin; break if x; ensure; here; end; a = x; end; a", "a"},
			{"implicit super", "here; super", "a b c"},
			{"super in a block", "x { super }; here", "a b c"},
			{"read by a block", "x { a }; a = 1; here; nil", "a"},
			{"written by a nested block", "x { x { b = 1; nil } }; here", "b"},
			{"before the block", "here; a = 1; -> { [a, b] }", "b"},
			{"the block's own", "x { |a| x { a } }; here", ""},
			{"block on another path", "if x then return x { a } end; here", ""},
		} {
			r := compile(t, tree, "def f(a, b, c)\n"+test.body+"\nend").Children[0]
			var live []string
			for register := 1; register <= 3; register++ {
				if r.Liveness().LiveAt(indexOf(t, r, "here"), register) {
					live = append(live, r.Locals[register])
				}
			}
			if got := strings.Join(live, " "); got != test.live {
				t.Errorf("%s: %q are live, want %q\n%s", test.name, got, test.live, rite.Disassemble(r))
			}
			if want := strings.Contains(test.body, "{"); r.Captures() != want {
				t.Errorf("%s: Captures is not %v", test.name, want)
			}
		}
	})
}

// With the real opcodes, damage reaches instructions that the fuzz target's invented VM does not have.
func TestDamagedFiles(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		ops := tree.Ops(t)
		file := tree.Bytecode(t, "def f(a, b = 1, k: 2)\n while a; begin; a.x { yield b; super }; break; ensure; p 1.5; end; end\nend\nalias g f")
		for i, original := range file {
			if _, err := rite.Read(file[:i], ops); err == nil {
				t.Errorf("the first %d bytes were accepted", i)
			}
			for _, damage := range []byte{0, 1, original + 1, original - 1, 0x7f, 0xff} {
				file[i] = damage
				readAndUse(file, ops)
			}
			file[i] = original
		}
	})
}
