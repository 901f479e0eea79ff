// Package rite reads and disassembles the bytecode that mrbc writes.
package rite

// Irep is one compiled scope: a file, class body, method or block.
type Irep struct {
	NLocals, NRegs int
	Code           []byte // the iseq, without its catch table
	Insns          []Insn // in pc order
	Handlers       []Handler
	Pool           []Literal
	Syms           []string
	Locals         []string // names by register, NLocals long; "" for self and unnamed slots
	Children       []*Irep
	Parent         *Irep
}

// Insn is a decoded instruction. An EXT prefix is part of it.
type Insn struct {
	Op       Op
	PC, Next int
	A, B, C  int    // operands as encoded; C is 0 for SEND0 and SSEND0
	Int      int64  // the value of LoadInt
	Sym      string // the symbol that the instruction names; the new name for Alias
	Target   int    // the pc that a jump goes to
	File     string
	Line     int
}

// Handler is a row of the catch table. It covers the instructions with Begin < Next <= End.
type Handler struct {
	Ensure             bool
	Begin, End, Target int
}

// Covers reports whether an exception in the instruction goes to h.
func (h Handler) Covers(in *Insn) bool { return h.Begin < in.Next && in.Next <= h.End }

// LiteralKind says which field of a Literal is set.
type LiteralKind uint8

// The kinds of pool entry.
const (
	StringLiteral LiteralKind = iota
	IntLiteral
	FloatLiteral
	BigintLiteral
)

// Literal is a pool entry. Text holds a string's bytes, or a Bignum's length, base and digits as stored.
type Literal struct {
	Kind  LiteralKind
	Text  string
	Int   int64
	Float float64
}

// Params is the operand of Enter.
type Params struct {
	Required, Optional, Post, Keywords int
	Rest, KeywordRest, Block, NoBlock  bool
}

// DecodeParams unpacks the operand of Enter.
func DecodeParams(aspec int) Params {
	return Params{
		Required: aspec >> 18 & 31, Optional: aspec >> 13 & 31, Post: aspec >> 7 & 31, Keywords: aspec >> 2 & 31,
		Rest: aspec>>12&1 != 0, KeywordRest: aspec&2 != 0, Block: aspec&1 != 0, NoBlock: aspec>>23&1 != 0,
	}
}

// Positional counts the registers of the positional parameters, which start at register 1.
func (p Params) Positional() int {
	n := p.Required + p.Optional + p.Post
	if p.Rest {
		n++
	}
	return n
}

// TakesKeywords reports whether a keyword hash follows the positional parameters.
func (p Params) TakesKeywords() bool { return p.Keywords > 0 || p.KeywordRest }

// BlockRegister is where Enter leaves the block.
func (p Params) BlockRegister() int {
	if p.TakesKeywords() {
		return p.Positional() + 2
	}
	return p.Positional() + 1
}

// Packed is the argument count that means "in one Array" or "in one Hash".
const Packed = 15

// Arguments is the argument layout of a send.
type Arguments struct{ Positional, Keywords int }

// DecodeArguments unpacks the count operand of a send or of Super.
func DecodeArguments(operand int) Arguments { return Arguments{operand & 15, operand >> 4 & 15} }

// PositionalRegisters counts the registers that hold positional arguments.
func (a Arguments) PositionalRegisters() int {
	if a.Positional == Packed {
		return 1
	}
	return a.Positional
}

// Registers counts the registers between the receiver and the block.
func (a Arguments) Registers() int {
	if a.Keywords == Packed {
		return a.PositionalRegisters() + 1
	}
	return a.PositionalRegisters() + 2*a.Keywords
}
