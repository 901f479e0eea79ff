package rite

// Span is a run of consecutive registers.
type Span struct{ First, Count int }

// End is the first register after the span.
func (s Span) End() int { return s.First + s.Count }

// Contains reports whether the register is one of the span's.
func (s Span) Contains(register int) bool { return s.First <= register && register < s.End() }

// Access is what an instruction does to the registers of its own frame.
// It leaves out the scratch registers that a call overwrites, above its operands: no code reads those afterwards.
type Access struct {
	Reads  [2]Span
	Writes Span
}

func one(register int) Span { return Span{register, 1} }

func reading(s Span) Access           { return Access{Reads: [2]Span{s}} }
func computing(to int, s Span) Access { return Access{Reads: [2]Span{s}, Writes: one(to)} }

// Access returns the registers that one of r's instructions reads and writes.
func (r *Irep) Access(in *Insn) Access {
	a, b, c, self := in.A, in.B, in.C, one(0)
	switch in.Op {
	case Nop, Jmp, JmpUW, RetNil, RetTrue, RetFalse, Alias, Undef, Debug, Err, Stop:
		return Access{}
	case LoadLiteral, LoadInt, LoadSym, LoadNil, LoadTrue, LoadFalse, GetGV, GetSV, GetCV, GetConst, GetUpvar,
		Except, Symbol, String, Method, OClass, TClass, TDef:
		return Access{Writes: one(a)}
	case LoadSelf, GetIV, Lambda, Block:
		return computing(a, self)
	case RetSelf, Call:
		return reading(self)
	case SetGV, SetSV, SetCV, SetConst, SetUpvar, JmpIf, JmpNot, JmpNil, RaiseIf, MatchErr, Return, ReturnBlk, Break:
		return reading(one(a))
	case SetIV:
		return Access{Reads: [2]Span{one(a), self}}
	case Move, GetIdx0, ARef:
		return computing(a, one(b))
	case GetMConst, AddI, SubI, AddILV, SubILV, AryDup, ArySplat, Intern, Module, Exec, SDef, SClass:
		return computing(a, one(a))
	case GetIdx, Add, Sub, Mul, Div, Eq, Lt, Le, Gt, Ge, AryCat, RangeInc, RangeExc, Class, Def:
		return computing(a, Span{a, 2})
	case SetMConst, StrCat, HashCat:
		return reading(Span{a, 2})
	case SetIdx:
		return computing(a, Span{a, 3})
	case Rescue:
		return Access{Reads: [2]Span{one(a), one(b)}, Writes: one(b)}
	case ASet:
		return Access{Reads: [2]Span{one(a), one(b)}}
	case Array:
		return computing(a, Span{a, b})
	case Array2:
		return computing(a, Span{b, c})
	case AryPush:
		return reading(Span{a, 1 + b})
	case APost:
		return Access{Reads: [2]Span{one(a)}, Writes: Span{a, 1 + c}}
	case Hash:
		return computing(a, Span{a, 2 * b})
	case HashAdd:
		return reading(Span{a, 1 + 2*b})
	case Send, SendB, SSend, SSendB, Super, BlkCall:
		return callAccess(in)
	case Enter, KeyP, KArg, KeyEnd, ArgAry, BlkPush:
		return r.parameterAccess(in)
	}
	return reading(Span{0, r.NRegs}) // an unknown instruction may need any of them
}

func callAccess(in *Insn) Access {
	receiver, arguments := one(in.A), DecodeArguments(in.C).Registers()
	switch in.Op {
	case SendB:
		arguments++
	case SSend:
		receiver = one(0)
	case SSendB:
		receiver, arguments = one(0), arguments+1
	case Super:
		receiver, arguments = one(0), DecodeArguments(in.B).Registers()+1
	case BlkCall:
		arguments = in.B
	}
	return Access{Reads: [2]Span{receiver, {in.A + 1, arguments}}, Writes: one(in.A)}
}

// parameterAccess covers the instructions that use parameters without naming their registers.
func (r *Irep) parameterAccess(in *Insn) Access {
	keywords := one(r.Params().Positional() + 1)
	switch in.Op {
	case Enter: // it arranges the arguments and clears the other locals
		block := DecodeParams(in.A).BlockRegister()
		return Access{Reads: [2]Span{{1, block}}, Writes: Span{1, max(block, r.NLocals-1)}}
	case KeyEnd:
		return reading(keywords)
	case KeyP, KArg:
		return computing(in.A, keywords)
	}
	access := Access{Writes: one(in.A)}
	if level, used := in.frameUse(); level == 0 {
		access.Reads[0] = used
	}
	if in.Op == ArgAry { // the block follows the array, after the keywords if there are any
		access.Writes.Count = 2
		if DecodeFrame(in.B).Keywords {
			access.Writes.Count = 3
		}
	}
	return access
}

// frameUse returns the registers that the instruction reaches by level, and how many scopes out they are.
func (in *Insn) frameUse() (level int, used Span) {
	switch frame := DecodeFrame(in.B); in.Op {
	case GetUpvar, SetUpvar:
		return in.C + 1, one(in.B)
	case BlkPush:
		return frame.Level, one(frame.BlockRegister())
	case ArgAry:
		return frame.Level, Span{1, frame.BlockRegister()}
	}
	return 0, Span{}
}

// Registers returns a bound on the registers that r's instructions use. It is at least NRegs and NLocals.
func (r *Irep) Registers() int {
	count := max(1, r.NRegs, r.NLocals)
	for i := range r.Insns {
		access := r.Access(&r.Insns[i])
		count = max(count, access.Reads[0].End(), access.Reads[1].End(), access.Writes.End())
	}
	return count
}
