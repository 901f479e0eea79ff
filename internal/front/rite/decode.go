package rite

import (
	"errors"
	"fmt"
)

// decode fills Insns from Code, and checks everything that they refer to.
func (r *Irep) decode(ops *OpTable) error {
	if len(r.Code) == 0 {
		return errors.New("a scope has no instructions")
	}
	r.Insns = make([]Insn, 0, len(r.Code)/3+1)
	for pc := 0; pc < len(r.Code); {
		in, err := decodeInsn(r.Code, pc, ops)
		if err == nil {
			err = r.resolve(&in)
		}
		if err != nil {
			return fmt.Errorf("instruction at %d: %w", pc, err)
		}
		r.Insns = append(r.Insns, in)
		pc = in.Next
	}
	if registers := r.Registers(); registers > MaxSlots/len(r.Insns) {
		return fmt.Errorf("a scope with %d instructions and %d registers is too large", len(r.Insns), registers)
	}
	return r.checkTargets()
}

func decodeInsn(code []byte, pc int, ops *OpTable) (Insn, error) {
	c := &cursor{rest: code[pc:]}
	row, widens, err := decodeOpcode(c, ops)
	if err != nil {
		return Insn{}, err
	}
	if widens == 3 && len(row.format) == 1 {
		widens = 0 // EXT3 leaves a lone operand narrow
	}
	var operands [3]int
	for i, letter := range row.format {
		switch {
		case letter == 'W':
			operands[i] = int(c.unsigned(3))
		case letter == 'S' || widens>>i&1 != 0:
			operands[i] = c.u16()
		default:
			operands[i] = c.u8()
		}
	}
	in := Insn{Op: row.op, PC: pc, Next: len(code) - len(c.rest), A: operands[0], B: operands[1], C: operands[2]}
	switch in.Op {
	case LoadInt:
		in.Int = loadedInt(row.name, in.B, in.C)
	case Jmp, JmpUW:
		in.Target = in.Next + int(int16(in.A))
	case JmpIf, JmpNot, JmpNil:
		in.Target = in.Next + int(int16(in.B))
	}
	return in, c.err()
}

// decodeOpcode reads an opcode and the prefix before it, if there is one.
func decodeOpcode(c *cursor, ops *OpTable) (row opRow, widens int, err error) {
	for {
		number := c.u8()
		if number >= len(ops.rows) {
			return row, 0, fmt.Errorf("ops.h has no opcode %d; is the bytecode from another VM's mrbc?", number)
		}
		row = ops.rows[number]
		if row.widens == 0 {
			return row, widens, c.err()
		}
		if widens != 0 {
			return row, 0, errors.New("it has two prefixes")
		}
		widens = row.widens
	}
}

func loadedInt(name string, b, c int) int64 {
	switch name {
	case "LOADI", "LOADI8":
		return int64(b)
	case "LOADINEG":
		return -int64(b)
	case "LOADI16":
		return int64(int16(b))
	case "LOADI32":
		return int64(int32(uint32(b)<<16 | uint32(c)))
	}
	return impliedInts[name]
}

// resolve checks the instruction's indexes and sets its Sym.
func (r *Irep) resolve(in *Insn) error {
	if index, ok := in.symbolIndex(); ok {
		if index >= len(r.Syms) || (in.Op == Alias && in.B >= len(r.Syms)) {
			return fmt.Errorf("%v names a symbol that is not listed", in.Op)
		}
		in.Sym = r.Syms[index]
	}
	if index, ok := in.poolIndex(); ok {
		wantsString := in.Op != LoadLiteral
		if index >= len(r.Pool) || wantsString != (r.Pool[index].Kind == StringLiteral) {
			return fmt.Errorf("%v names a literal that is missing or of the wrong type", in.Op)
		}
		if in.Op == Symbol {
			in.Sym = r.Pool[index].Text
		}
	}
	if index, ok := in.childIndex(); ok && index >= len(r.Children) {
		return fmt.Errorf("%v names a scope that is not listed", in.Op)
	}
	return nil
}

func (r *Irep) checkTargets() error {
	for i := range r.Insns {
		in := &r.Insns[i]
		if in.Op.Jumps() && r.Index(in.Target) < 0 {
			return fmt.Errorf("the jump at %d goes to %d, where no instruction starts", in.PC, in.Target)
		}
		if in.Op == Enter && !r.hasJumpTable(i) {
			return fmt.Errorf("the ENTER at %d lacks the jumps for its optional parameters", in.PC)
		}
	}
	for _, h := range r.Handlers {
		if h.Begin > len(r.Code) || h.End > len(r.Code) || r.Index(h.Target) < 0 {
			return fmt.Errorf("the handler for %d..%d at %d does not fit the code", h.Begin, h.End, h.Target)
		}
	}
	return nil
}

// hasJumpTable reports whether the slots that Enter skips are there. The VM takes each to be a plain Jmp's three bytes.
func (r *Irep) hasJumpTable(enter int) bool {
	const slotSize = 3
	for slot := range DecodeParams(r.Insns[enter].A).Optional {
		if r.Index(r.Insns[enter].Next+(slot+1)*slotSize) != enter+slot+2 {
			return false
		}
	}
	return true
}

func (in *Insn) symbolIndex() (int, bool) {
	switch in.Op {
	case LoadSym, GetGV, SetGV, GetSV, SetSV, GetIV, SetIV, GetCV, SetCV, GetConst, SetConst, GetMConst, SetMConst,
		SSend, SSendB, Send, SendB, KeyP, KArg, Class, Module, Def, TDef, SDef:
		return in.B, true
	case Alias, Undef:
		return in.A, true
	}
	return 0, false
}

func (in *Insn) poolIndex() (int, bool) {
	switch in.Op {
	case LoadLiteral, String, Symbol:
		return in.B, true
	case Err:
		return in.A, true
	}
	return 0, false
}

func (in *Insn) childIndex() (int, bool) {
	switch in.Op {
	case Lambda, Block, Method, Exec:
		return in.B, true
	case TDef, SDef:
		return in.C, true
	}
	return 0, false
}

func (in *Insn) makesClosure() bool { return in.Op == Block || in.Op == Lambda }
