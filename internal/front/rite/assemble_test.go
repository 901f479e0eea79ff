package rite_test

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// An invented VM, so that the format can be tested byte by byte and with opcodes that the installed mruby lacks.
const inventedOpsH = `
/* OPCODE(IN_A_COMMENT, Z) */
OPCODE(STOP, Z)
OPCODE(MOVE, BB)
OPCODE(LOADL, BB)
OPCODE(LOADI8, BB)
OPCODE(LOADI32, BSS)
OPCODE(JMP, S)
OPCODE(SEND0, BB)
OPCODE(ENTER, W)
OPCODE(RETURN, B)
OPCODE(TDEF, BBB)
OPCODE(EXT1, Z)
OPCODE(EXT2, Z)
OPCODE(EXT3, Z)
OPCODE(NOVEL, B)
OPCODE(BLKCALL, BB)
OPCODE(BLOCK, BB)
OPCODE(STRING, BB)
OPCODE(GETUPVAR, BBB)
`

const (
	opStop = iota
	opMove
	opLoadL
	opLoadI8
	opLoadI32
	opJmp
	opSend0
	opEnter
	opReturn
	opTDef
	opExt1
	opExt2
	opExt3
	opNovel
	opBlkCall
	opBlock
	opString
	opGetUpvar
)

func parseOps(t testing.TB, opsH string) *rite.OpTable {
	t.Helper()
	ops, err := rite.ParseOps([]byte(opsH))
	if err != nil {
		t.Fatal(err)
	}
	return ops
}

// scope is an irep to be written by hand.
type scope struct {
	code     []byte
	handlers []rite.Handler
	pool     [][]byte
	syms     []string
	children []scope
}

func u16(n int) []byte { return binary.BigEndian.AppendUint16(nil, uint16(n)) }
func u32(n int) []byte { return binary.BigEndian.AppendUint32(nil, uint32(n)) }

func (s scope) record() []byte {
	const locals, registers = 2, 8
	out := slices.Concat(u32(0), u16(locals), u16(registers), u16(len(s.children)), u16(len(s.handlers)), u32(len(s.code)), s.code)
	for _, h := range s.handlers {
		out = slices.Concat(out, []byte{0}, u32(h.Begin), u32(h.End), u32(h.Target))
	}
	out = slices.Concat(out, u16(len(s.pool)), slices.Concat(s.pool...), u16(len(s.syms)))
	for _, name := range s.syms {
		out = slices.Concat(out, u16(len(name)), []byte(name), []byte{0})
	}
	for _, child := range s.children {
		out = append(out, child.record()...)
	}
	return out
}

func section(name string, parts ...[]byte) []byte {
	body := slices.Concat(parts...)
	return slices.Concat([]byte(name), u32(8+len(body)), body)
}

func (s scope) file(more ...[]byte) []byte {
	body := slices.Concat(section("IREP", []byte("0400"), s.record()), slices.Concat(more...), section("END\x00"))
	return slices.Concat([]byte("RITE0400"), u32(20+len(body)), []byte("TEST0000"), body)
}

func (s scope) read(t *testing.T, more ...[]byte) *rite.Irep {
	t.Helper()
	r, err := rite.Read(s.file(more...), parseOps(t, inventedOpsH))
	if err != nil {
		t.Fatal(err)
	}
	return r
}
