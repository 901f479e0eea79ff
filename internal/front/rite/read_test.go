package rite_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mrbaot/mrbaot/internal/front/rite"
)

func TestParseOps(t *testing.T) {
	ops := parseOps(t, inventedOpsH)
	if got := ops.Unknown(); !slices.Equal(got, []string{"NOVEL"}) {
		t.Errorf("unknown opcodes: %v", got)
	}
	if number, ok := ops.Number("SEND0"); !ok || number != opSend0 {
		t.Errorf("SEND0 is %d, %v", number, ok)
	}
	if _, ok := ops.Number("CALL"); ok {
		t.Error("CALL has a number")
	}
	for _, bad := range []string{"", "OPCODE(NOP, Q)", strings.Repeat("OPCODE(NOP, Z)\n", 257)} {
		if _, err := rite.ParseOps([]byte(bad)); err == nil {
			t.Errorf("%.20q was accepted", bad)
		}
	}
}

var sampler = scope{
	code: []byte{
		opExt1, opMove, 1, 0, 2,
		opExt2, opMove, 2, 1, 0,
		opExt3, opMove, 1, 0, 1, 1,
		opLoadI8, 1, 200,
		opLoadI32, 1, 0xff, 0xfe, 0, 0,
		opLoadL, 1, 0,
		opSend0, 1, 1,
		opTDef, 1, 0, 0,
		opBlkCall, 2, 3,
		opNovel, 9,
		opJmp, 0xff, 0xd5,
	},
	pool:     [][]byte{{7, 2, 0xf0, 'f', 'f'}},
	syms:     []string{"first", "second"},
	children: []scope{{code: []byte{opEnter, 0x84, 0x10, 0x06, opReturn, 1}}},
}

func TestDisassemble(t *testing.T) {
	const want = `irep 0: 2 locals, 8 registers
    0 000 MOVE R256 R2
    0 005 MOVE R2 R256
    0 010 MOVE R256 R257
    0 016 LOADI R1 200
    0 019 LOADI R1 -131072
    0 025 LOADL R1 -255
    0 028 SEND R1 :second n=0
    0 031 TDEF R1 :first I0
    0 035 BLKCALL R2 3
    0 038 UNKNOWN 9 0 0
    0 040 JMP 000

irep 0.0: 2 locals, 8 registers
    0 000 ENTER required=1 * keywords=1 ** &nil
    0 004 RETURN R1
`
	r := sampler.read(t)
	if diff := cmp.Diff(want, rite.Disassemble(r)); diff != "" {
		t.Error(diff)
	}
	if r.Index(5) != 1 || r.Index(6) != -1 {
		t.Error("an instruction should start at its prefix, and only there")
	}
	if r.Children[0].Parent != r || r.Params() != (rite.Params{}) || r.Captures() {
		t.Error("wrong parent, parameters or captures")
	}
}

func TestBigintWithTerminator(t *testing.T) {
	s := scope{code: []byte{opStop}, pool: [][]byte{{7, 2, 10, '1', '2', 0}, {1, 0xff, 0xff, 0xff, 0xfe}}}
	r, err := rite.Read(s.file(), parseOps(t, inventedOpsH+"OPCODE(ARYDUP, B)"))
	if err != nil {
		t.Fatal(err)
	}
	want := []rite.Literal{{Kind: rite.BigintLiteral, Text: "\x02\x0a12"}, {Kind: rite.IntLiteral, Int: -2}}
	if diff := cmp.Diff(want, r.Pool); diff != "" {
		t.Error(diff)
	}
}

func lineSection(encoding byte, count int, table []byte) []byte {
	return section("DBG\x00", u16(1), u16(4), []byte("a.rb"), u32(0), u16(1), u32(0), u16(0), u32(count), []byte{encoding}, table)
}

var lineSections = map[string][]byte{
	"by byte": lineSection(0, 3, slices.Concat(u16(9), u16(9), u16(7))),
	"pairs":   lineSection(1, 2, slices.Concat(u32(0), u16(9), u32(2), u16(7))),
	"packed":  lineSection(2, 8, []byte{0, 9, 2, 0xfe, 0xff, 0xff, 0xff, 0x0f}),
}

var twoLines = scope{code: []byte{opReturn, 1, opStop}}

func TestLineEncodings(t *testing.T) {
	for name, lines := range lineSections {
		insns := twoLines.read(t, lines).Insns
		if insns[0].Line != 9 || insns[1].Line != 7 || insns[1].File != "a.rb" {
			t.Errorf("%s: %+v", name, insns)
		}
	}
}

func TestReadRejects(t *testing.T) {
	deep := twoLines
	for range rite.MaxDepth {
		deep = scope{code: []byte{opStop}, children: []scope{deep}}
	}
	code := func(bytes ...byte) []byte { return scope{code: bytes}.file() }
	for _, test := range []struct {
		want string
		file []byte
	}{
		{"not mruby bytecode", []byte("puts 'this is source code'")},
		{"only 0300 and 0400", append([]byte("RITE0200"), twoLines.file()[8:]...)},
		{"the limit is", slices.Concat([]byte("RITE0400"), u32(rite.MaxSize+1), make([]byte, 8))},
		{"nest more than", deep.file()},
		{"two code sections", twoLines.file(section("IREP"))},
		{"no instructions", code()},
		{"no opcode 200", code(200)},
		{"ends too early", code(opMove, 1)},
		{"two prefixes", code(opExt1, opExt2, opStop)},
		{"names a symbol", code(opSend0, 1, 0)},
		{"names a literal", code(opLoadL, 1, 0)},
		{"wrong type", scope{code: []byte{opString, 1, 0}, pool: sampler.pool}.file()},
		{"unknown type 4", scope{code: []byte{opStop}, pool: [][]byte{{4}}}.file()},
		{"names a scope", code(opBlock, 1, 0)},
		{"no instruction starts", code(opJmp, 0, 1, opReturn, 1)},
		{"optional parameters", code(opEnter, 0, 0x20, 0, opStop)},
		{"too large", code(append(make([]byte, 5000), opExt1, opReturn, 0xff, 0xff)...)},
		{"does not fit", scope{code: twoLines.code, handlers: []rite.Handler{{End: 2, Target: 1}}}.file()},
		{"unknown encoding", twoLines.file(lineSection(3, 0, nil))},
		{"name that is not listed", twoLines.file(section("LVAR", u32(0), u16(0)))},
	} {
		if _, err := rite.Read(test.file, parseOps(t, inventedOpsH)); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sampler.file())
	f.Add(scope{
		code:     []byte{opBlock, 2, 0, opReturn, 2},
		handlers: []rite.Handler{{End: 3, Target: 3}},
		children: []scope{{code: []byte{opGetUpvar, 1, 1, 0, opReturn, 1}}},
	}.file())
	for _, lines := range lineSections {
		f.Add(twoLines.file(lines, section("LVAR", u32(1), u16(1), []byte("x"), u16(0))))
	}
	ops := parseOps(f, inventedOpsH)
	f.Fuzz(func(_ *testing.T, file []byte) { readAndUse(file, ops) })
}

// readAndUse panics if Read accepts something that later stages cannot index.
func readAndUse(file []byte, ops *rite.OpTable) {
	root, err := rite.Read(file, ops)
	if err != nil {
		return
	}
	rite.Disassemble(root)
	root.Walk(func(r *rite.Irep) {
		for i := range r.Insns {
			for _, next := range r.Successors(i) {
				r.Liveness().LiveAt(next, r.Insns[next].A)
			}
		}
	})
}
