// Package rite reads and disassembles the bytecode that mrbc writes.
package rite

import (
	"math/big"
	"slices"
	"sync"
)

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

	livenessOnce sync.Once
	liveness     *Liveness
	loopsOnce    sync.Once
	loopEnds     map[int]int
	doomedOnce   sync.Once
	doomed       []bool
}

// Index returns the position in Insns of the instruction that starts at pc, or -1 if none does.
func (r *Irep) Index(pc int) int {
	index, found := slices.BinarySearchFunc(r.Insns, pc, func(in Insn, pc int) int { return in.PC - pc })
	if !found {
		return -1
	}
	return index
}

// Params returns the parameters that Enter declares, or none if there is no Enter.
func (r *Irep) Params() Params {
	if enter := r.enter(); enter != nil {
		return DecodeParams(enter.A)
	}
	return Params{}
}

// enter finds Enter, which every compiler puts before anything that has an effect.
func (r *Irep) enter() *Insn {
	for i := range r.Insns {
		if in := &r.Insns[i]; in.Op == Enter {
			return in
		} else if in.Op != Nop {
			break
		}
	}
	return nil
}

// Walk visits r and then each scope nested in it, in the order of the file.
func (r *Irep) Walk(visit func(*Irep)) {
	visit(r)
	for _, child := range r.Children {
		child.Walk(visit)
	}
}

// Child returns the scope that one of r's instructions names, or nil if it names none.
func (r *Irep) Child(in *Insn) *Irep {
	if index, ok := in.childIndex(); ok {
		return r.Children[index]
	}
	return nil
}

// Captures reports whether r makes a block or a lambda, which can see its registers.
func (r *Irep) Captures() bool {
	return slices.ContainsFunc(r.Insns, func(in Insn) bool { return in.makesClosure() })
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

// Bigint returns the value of a BigintLiteral. It reports false for another kind, or for digits that do not parse.
func (l Literal) Bigint() (*big.Int, bool) {
	if l.Kind != BigintLiteral || len(l.Text) < 2 {
		return nil, false
	}
	base, digits := int(int8(l.Text[1])), l.Text[2:]
	if base < 0 { // mruby 3.1, which has no Bignums, drops the base of a negative literal
		base, digits = -base, "-"+digits
	}
	if base < 2 || base > 36 {
		return nil, false
	}
	return new(big.Int).SetString(digits, base)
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

// Frame is the operand of ArgAry and BlkPush: the parameters of the method around the instruction.
type Frame struct {
	Leading, Post  int // Leading counts the optional parameters too
	Rest, Keywords bool
	Level          int // how many blocks lie between the instruction and the method
}

// DecodeFrame unpacks operand B of ArgAry or BlkPush.
func DecodeFrame(operand int) Frame {
	return Frame{
		Leading: operand >> 11 & 63, Rest: operand>>10&1 != 0, Post: operand >> 5 & 31,
		Keywords: operand>>4&1 != 0, Level: operand & 15,
	}
}

// BlockRegister is the method's register that holds its block.
func (f Frame) BlockRegister() int {
	return Params{Required: f.Leading, Rest: f.Rest, Post: f.Post, KeywordRest: f.Keywords}.BlockRegister()
}
