package rite

import (
	"fmt"
	"strconv"
	"strings"
)

// Disassemble lists a scope and the scopes in it. Each is headed by its path of child indexes, such as 0.2.
func Disassemble(r *Irep) string {
	var out strings.Builder
	disassemble(&out, r, "0")
	return out.String()
}

func disassemble(out *strings.Builder, r *Irep, path string) {
	out.WriteString(DisassembleOwn(r, "irep "+path))
	for i, child := range r.Children {
		out.WriteByte('\n')
		disassemble(out, child, path+"."+strconv.Itoa(i))
	}
}

// DisassembleOwn lists one scope, without those in it. Each instruction has its line and its pc.
func DisassembleOwn(r *Irep, title string) string {
	out := &strings.Builder{}
	fmt.Fprintf(out, "%s: %d locals, %d registers\n", title, r.NLocals, r.NRegs)
	for _, h := range r.Handlers {
		kind := "rescue"
		if h.Ensure {
			kind = "ensure"
		}
		fmt.Fprintf(out, "  %s %03d..%03d -> %03d\n", kind, h.Begin, h.End, h.Target)
	}
	file := ""
	for i := range r.Insns {
		in := &r.Insns[i]
		if in.File != file {
			file = in.File
			fmt.Fprintf(out, "  file %s\n", file)
		}
		fmt.Fprintf(out, "%5d %03d %s\n", in.Line, in.PC, r.Format(in))
	}
	return out.String()
}

// Format prints one of r's instructions, with the names of its locals, symbols and literals.
func (r *Irep) Format(in *Insn) string {
	return strings.Join(append([]string{in.Op.String()}, r.operands(in)...), " ")
}

func (r *Irep) operands(in *Insn) []string {
	var operands []string
	if in.namesRegister() {
		operands = append(operands, r.registerName(in.A))
	}
	if _, ok := in.symbolIndex(); ok {
		operands = append(operands, ":"+in.Sym)
	}
	if index, ok := in.poolIndex(); ok {
		operands = append(operands, r.Pool[index].String())
	}
	if index, ok := in.childIndex(); ok {
		operands = append(operands, fmt.Sprintf("I%d", index))
	}
	if in.Op.Jumps() {
		operands = append(operands, fmt.Sprintf("%03d", in.Target))
	}
	if rest := r.otherOperands(in); rest != "" {
		operands = append(operands, rest)
	}
	return operands
}

func (r *Irep) otherOperands(in *Insn) string {
	switch in.Op {
	case LoadInt:
		return strconv.FormatInt(in.Int, 10)
	case Move, GetIdx0, Rescue:
		return r.registerName(in.B)
	case Array2, ARef, ASet:
		return fmt.Sprintf("%s %d", r.registerName(in.B), in.C)
	case AddI, SubI, BlkCall, Array, AryPush, Hash, HashAdd:
		return strconv.Itoa(in.B)
	case AddILV, SubILV:
		return strconv.Itoa(in.C)
	case GetUpvar, SetUpvar, APost:
		return fmt.Sprintf("%d %d", in.B, in.C)
	case Send, SendB, SSend, SSendB:
		return formatArguments(DecodeArguments(in.C))
	case Super:
		return formatArguments(DecodeArguments(in.B))
	case ArgAry, BlkPush:
		frame := DecodeFrame(in.B)
		return fmt.Sprintf("block=R%d level=%d", frame.BlockRegister(), frame.Level)
	case Enter:
		return formatParams(DecodeParams(in.A))
	case Alias:
		return ":" + r.Syms[in.B]
	case Debug, Unknown:
		return fmt.Sprintf("%d %d %d", in.A, in.B, in.C)
	}
	return ""
}

// namesRegister reports whether operand A is a register.
func (in *Insn) namesRegister() bool {
	switch in.Op {
	case Unknown, Nop, Jmp, JmpUW, Call, Enter, KeyEnd, RetSelf, RetNil, RetTrue, RetFalse, Alias, Undef, Debug, Err, Stop:
		return false
	}
	return true
}

func (r *Irep) registerName(register int) string {
	if register < len(r.Locals) && r.Locals[register] != "" {
		return fmt.Sprintf("R%d(%s)", register, r.Locals[register])
	}
	return fmt.Sprintf("R%d", register)
}

func formatArguments(a Arguments) string {
	count := func(n int) string {
		if n == Packed {
			return "*"
		}
		return strconv.Itoa(n)
	}
	if a.Keywords == 0 {
		return "n=" + count(a.Positional)
	}
	return "n=" + count(a.Positional) + " k=" + count(a.Keywords)
}

func formatParams(p Params) string {
	parts := []string{fmt.Sprintf("required=%d", p.Required)}
	for _, part := range []struct {
		present bool
		text    string
	}{
		{p.Optional > 0, fmt.Sprintf("optional=%d", p.Optional)},
		{p.Rest, "*"},
		{p.Post > 0, fmt.Sprintf("post=%d", p.Post)},
		{p.Keywords > 0, fmt.Sprintf("keywords=%d", p.Keywords)},
		{p.KeywordRest, "**"},
		{p.Block, "&"},
		{p.NoBlock, "&nil"},
	} {
		if part.present {
			parts = append(parts, part.text)
		}
	}
	return strings.Join(parts, " ")
}

// String prints the literal much as Ruby source would.
func (l Literal) String() string {
	switch l.Kind {
	case IntLiteral:
		return strconv.FormatInt(l.Int, 10)
	case FloatLiteral:
		return strconv.FormatFloat(l.Float, 'g', -1, 64)
	case BigintLiteral:
		if value, ok := l.Bigint(); ok {
			return value.String()
		}
	}
	return strconv.Quote(l.Text)
}
