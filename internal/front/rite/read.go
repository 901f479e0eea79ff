package rite

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/bits"
)

// What Read accepts. Real programs are far below each limit, which bound the memory and stack of later stages.
const (
	MaxSize  = 16 << 20 // bytes in a file
	MaxDepth = 256      // scopes inside one another
	MaxSlots = 1 << 28  // registers times instructions, in one scope
	// MaxLocals is the number of local variables in all of a file's scopes together.
	MaxLocals = 1 << 22
)

const (
	headerSize        = 20
	sectionHeaderSize = 8
	noName            = 0xffff // stands for a symbol or a local variable that has no name
)

// The tags of pool entries.
const (
	tagString = 0
	tagInt32  = 1
	tagInt64  = 3
	tagFloat  = 5
	tagBigint = 7
)

// Read decodes a .mrb file of format 0300 or 0400, written for the VM that ops describes.
// In what it returns, every index into Pool, Syms and Children is valid, and every target starts an instruction.
// Registers are not checked against NRegs, which mruby's compilers sometimes undercount.
func Read(mrb []byte, ops *OpTable) (*Irep, error) {
	root, err := readFile(mrb, ops)
	if err != nil {
		return nil, fmt.Errorf("reading bytecode: %w", err)
	}
	return root, nil
}

func readFile(mrb []byte, ops *OpTable) (*Irep, error) {
	file, err := openFile(mrb)
	if err != nil {
		return nil, err
	}
	var root *Irep
	for {
		name := string(file.bytes(4))
		section := &cursor{rest: file.bytes(file.u32() - sectionHeaderSize)}
		switch {
		case file.short:
			return nil, errTruncated
		case name == "IREP" && root == nil:
			section.bytes(4) // the instruction set's version, which says less than ops does
			root, err = (&scopeReader{cursor: section, ops: ops}).scope(nil, 1)
		case name == "IREP":
			err = errors.New("there are two code sections")
		case root == nil:
			err = errors.New("the first section holds no code")
		case name == "DBG\x00":
			err = readLines(section, root)
		case name == "LVAR":
			err = readLocals(section, root)
		case name == "END\x00":
			return root, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

// openFile checks the header and returns the sections.
func openFile(mrb []byte) (*cursor, error) {
	if len(mrb) < headerSize || string(mrb[:4]) != "RITE" {
		return nil, errors.New("this is not mruby bytecode")
	}
	header := cursor{rest: mrb[4:]}
	version, size := string(header.bytes(4)), header.u32()
	switch {
	case version != "0300" && version != "0400":
		return nil, fmt.Errorf("the format is %q, and only 0300 and 0400 are supported", version)
	case size > MaxSize:
		return nil, fmt.Errorf("the size is %d bytes, and the limit is %d", size, MaxSize)
	case size < headerSize || size > len(mrb):
		return nil, errTruncated
	}
	return &cursor{rest: mrb[headerSize:size]}, nil
}

// scopeReader reads the code section.
type scopeReader struct {
	*cursor
	ops    *OpTable
	locals int // in the scopes so far
}

func (s *scopeReader) scope(parent *Irep, depth int) (*Irep, error) {
	if depth > MaxDepth {
		return nil, fmt.Errorf("scopes nest more than %d deep", MaxDepth)
	}
	s.bytes(4) // the record's size, which the VM ignores too
	r := &Irep{Parent: parent, NLocals: s.u16(), NRegs: s.u16()}
	s.locals += r.NLocals
	if s.locals > MaxLocals {
		return nil, fmt.Errorf("there are more than %d local variables", MaxLocals)
	}
	r.Locals = make([]string, r.NLocals)
	children, handlers := s.u16(), s.u16()
	r.Code = bytes.Clone(s.bytes(s.u32()))
	for len(r.Handlers) < handlers && !s.short {
		r.Handlers = append(r.Handlers, Handler{Ensure: s.u8() == 1, Begin: s.u32(), End: s.u32(), Target: s.u32()})
	}
	for count := s.u16(); len(r.Pool) < count && !s.short; {
		literal, err := s.literal()
		if err != nil {
			return nil, err
		}
		r.Pool = append(r.Pool, literal)
	}
	for count := s.u16(); len(r.Syms) < count && !s.short; {
		r.Syms = append(r.Syms, s.symbol())
	}
	if s.short {
		return nil, errTruncated
	}
	for range children {
		child, err := s.scope(r, depth+1)
		if err != nil {
			return nil, err
		}
		r.Children = append(r.Children, child)
	}
	return r, r.decode(s.ops)
}

func (s *scopeReader) literal() (Literal, error) {
	switch tag := s.u8(); tag {
	case tagString:
		text := s.text()
		s.bytes(1)
		return Literal{Kind: StringLiteral, Text: text}, nil
	case tagInt32:
		return Literal{Kind: IntLiteral, Int: int64(int32(s.unsigned(4)))}, nil
	case tagInt64:
		return Literal{Kind: IntLiteral, Int: int64(s.unsigned(8))}, nil
	case tagFloat: // the format's only little-endian field
		return Literal{Kind: FloatLiteral, Float: math.Float64frombits(bits.ReverseBytes64(s.unsigned(8)))}, nil
	case tagBigint:
		digits := s.u8()
		stored := append([]byte{byte(digits)}, s.bytes(1+digits)...)
		if s.ops.terminatesBigints() {
			s.bytes(1)
		}
		return Literal{Kind: BigintLiteral, Text: string(stored)}, nil
	default:
		return Literal{}, fmt.Errorf("a literal has the unknown type %d", tag)
	}
}

func (s *scopeReader) symbol() string {
	length := s.u16()
	if length == noName {
		return ""
	}
	name := string(s.bytes(length))
	s.bytes(1)
	return name
}

// Assemble makes a scope from bytecode that a VM's source spells out by hand.
func Assemble(code []byte, locals, registers int, syms []string, ops *OpTable) (*Irep, error) {
	r := &Irep{NLocals: locals, NRegs: registers, Code: code, Syms: syms, Locals: make([]string, locals)}
	return r, r.decode(ops)
}
