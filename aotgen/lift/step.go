package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// step lifts the current instruction. A handler writes registers last, so that until then an exit can run it again.
func (l *lifter) step() {
	f := l.frame()
	in := f.insn()
	l.st.block.Saved += bytecodeCost(in.Op)
	if !l.VM.CachesMethods && slices.Contains([]rite.Op{rite.Send, rite.SendB, rite.SSend, rite.SSendB, rite.Super}, in.Op) {
		l.st.block.Saved += lookupCost
	}
	l.size++
	// The sooner an exit starts again, the fewer values it needs.
	if l.st.checkpoint == nil && !l.isInDetour() && !isGlue(in.Op) {
		l.checkpoint()
	}
	switch in.Op {
	case rite.Nop:
		l.next()
	case rite.Move:
		l.finish(in.A, l.get(in.B))
	case rite.LoadSelf:
		l.finish(in.A, l.get(0))
	case rite.LoadNil, rite.Except: // native code only gets here when nothing was raised
		l.finish(in.A, nilValue())
	case rite.LoadTrue, rite.LoadFalse:
		l.finish(in.A, boolValue(in.Op == rite.LoadTrue))
	case rite.LoadInt:
		l.finish(in.A, l.integer(in.Int))
	case rite.LoadSym, rite.Symbol:
		l.finish(in.A, symbolValue(in.Sym))
	case rite.LoadLiteral:
		l.finish(in.A, l.numberLiteral(f.irep.Pool[in.B]))
	case rite.String:
		l.finish(in.A, literalValue(f.irep.Pool[in.B].Text))
	case rite.OClass:
		l.finish(in.A, l.classValue(l.Program.Class("Object")))

	case rite.GetIV:
		l.finish(in.A, l.claimed(l.read(l.holderOfIvars(), in.Sym, l.Types.Result(f.irep, in.PC))))
	case rite.GetCV:
		l.finish(in.A, l.read(l.holderOfClassVariable(in.Sym), in.Sym, l.Types.Result(f.irep, in.PC)))
	case rite.GetGV:
		l.finish(in.A, l.read(nil, in.Sym, l.Types.Result(f.irep, in.PC)))
	case rite.SetIV:
		l.write(l.holderOfIvars(), in.Sym, l.get(in.A))
		l.next()
	case rite.SetCV:
		l.write(l.holderOfClassVariable(in.Sym), in.Sym, l.get(in.A))
		l.next()
	case rite.SetGV:
		l.write(nil, in.Sym, l.get(in.A))
		l.next()
	case rite.GetConst:
		l.finish(in.A, l.lexicalConstant(in.Sym))
	case rite.GetMConst:
		l.finish(in.A, l.scopedConstant(l.get(in.A), in.Sym))
	case rite.GetUpvar:
		l.finish(in.A, l.claimed(l.upvar(in.C+1, in.B)))
	case rite.SetUpvar:
		l.setAt(l.enclosing(in.C+1), in.B, l.get(in.A))
		l.next()

	case rite.Jmp:
		l.arrive(f.irep.Index(in.Target))
	case rite.JmpIf, rite.JmpNot, rite.JmpNil:
		l.branch(in)
	case rite.JmpUW:
		l.jumpOut(in.Target, f.activation)
	case rite.RaiseIf:
		l.endEnsure(in)
	case rite.MatchErr:
		l.proveKind(l.get(in.A), types.Any&^types.Falsy)
		l.next()
	case rite.Return:
		l.returnFrom(f.depth, l.get(in.A))
	case rite.RetSelf:
		l.returnFrom(f.depth, l.get(0))
	case rite.RetNil:
		l.returnFrom(f.depth, nilValue())
	case rite.RetTrue, rite.RetFalse:
		l.returnFrom(f.depth, boolValue(in.Op == rite.RetTrue))
	case rite.ReturnBlk:
		l.returnFromBlock(l.get(in.A))
	case rite.Break:
		l.breakFromBlock(l.get(in.A))
	case rite.Err:
		l.abandon(report.Raises, "")

	case rite.Send, rite.SendB, rite.SSend, rite.SSendB:
		l.send(l.decodeCall(in, in.C))
	case rite.Super:
		l.super(l.decodeCall(in, in.B))
	case rite.BlkCall:
		l.callProc(&call{name: "yield", receiver: l.get(in.A), args: l.getAll(in.A+1, in.B), dest: in.A})
	case rite.BlkPush:
		layout := rite.DecodeFrame(in.B)
		l.finish(in.A, l.proveKind(l.upvar(layout.Level, layout.BlockRegister()), types.Any&^types.Nil))
	case rite.ArgAry:
		l.argumentsOfSuper(in)
	case rite.KeyP, rite.KArg, rite.KeyEnd:
		l.keyword(in)
	case rite.Block, rite.Lambda:
		if l.memory.escapes[f.irep.Child(in)] && f.depth == 0 {
			l.leave(report.Closure, "the block escapes")
		}
		l.finish(in.A, &value{proof: proof{kinds: types.Proc}, shape: closure, body: f.irep.Child(in), home: f.depth, flag: in.Op == rite.Lambda})

	case rite.Add, rite.Sub, rite.Mul, rite.Div, rite.Lt, rite.Le, rite.Gt, rite.Ge:
		l.operate(in.Op, in.A, l.get(in.A+1))
	case rite.AddI:
		l.operate(rite.Add, in.A, intValue(int64(in.B)))
	case rite.SubI:
		l.operate(rite.Sub, in.A, intValue(int64(in.B)))
	case rite.AddILV:
		l.operate(rite.Add, in.A, intValue(int64(in.C)))
	case rite.SubILV:
		l.operate(rite.Sub, in.A, intValue(int64(in.C)))
	case rite.Eq:
		l.equalOpcode(in.A)
	case rite.GetIdx:
		l.index(&call{name: "[]", receiver: l.get(in.A), args: l.getAll(in.A+1, 1), dest: in.A})
	case rite.GetIdx0:
		l.index(&call{name: "[]", receiver: l.get(in.B), args: []*value{intValue(0)}, dest: in.A})
	case rite.SetIdx:
		l.index(&call{name: "[]=", receiver: l.get(in.A), args: l.getAll(in.A+1, 2), dest: in.A})
	case rite.StrCat:
		l.interpolate(in.A)
	case rite.Intern:
		l.finish(in.A, made(l.emit(guards.Intern, l.text(l.proveKind(l.get(in.A), types.String))), types.Symbol))

	default:
		l.collection(in)
	}
}

// isGlue reports whether the instruction tends to end the life of the last one's result.
func isGlue(op rite.Op) bool { return op == rite.Move || op.Jumps() || !op.FallsThrough() }

// bytecodeCost is roughly what the interpreter spends on an instruction, in machine instructions.
func bytecodeCost(op rite.Op) float64 {
	switch op {
	case rite.Send, rite.SendB, rite.SSend, rite.SSendB, rite.Super, rite.BlkCall:
		return 230
	case rite.String, rite.Array, rite.Array2, rite.Hash, rite.RangeInc, rite.RangeExc, rite.AryCat, rite.ArySplat, rite.ArgAry:
		return 300
	case rite.Block, rite.Lambda:
		return 600
	case rite.GetIV, rite.SetIV, rite.GetGV, rite.SetGV, rite.GetCV, rite.SetCV, rite.GetConst, rite.GetMConst, rite.StrCat, rite.KArg, rite.KeyP:
		return 90
	case rite.GetIdx, rite.GetIdx0, rite.SetIdx, rite.Return, rite.Div:
		return 80
	case rite.Add, rite.Sub, rite.Mul, rite.Eq, rite.Lt, rite.Le, rite.Gt, rite.Ge, rite.GetUpvar, rite.SetUpvar:
		return 45
	}
	return 22
}

// integer gives a literal. Whether the VM holds a large one as native code would is for the C compiler to say.
func (l *lifter) integer(n int64) *value {
	v := intValue(n)
	if !v.ssa.IsFixnum() {
		l.emitFor(report.Overflow, "a large literal", guards.RequireFits, v.ssa)
	}
	return v
}

func (l *lifter) numberLiteral(literal rite.Literal) *value {
	switch literal.Kind {
	case rite.IntLiteral:
		if l.VM.Int32 && literal.Int != int64(int32(literal.Int)) {
			break
		}
		return l.integer(literal.Int)
	case rite.FloatLiteral:
		return made(l.emit(guards.RoundFloat, ssa.Float(literal.Float)), types.Float)
	case rite.BigintLiteral:
		if n, ok := literal.Bigint(); ok && n.IsInt64() && l.VM.Int32 && n.Int64() != int64(int32(n.Int64())) {
			return l.integer(n.Int64())
		}
	}
	l.leave(report.Instruction, "a Bignum literal")
	return nil
}

// enclosing gives the depth of the frame that many blocks further out.
func (l *lifter) enclosing(levels int) int {
	depth := len(l.st.frames) - 1
	for range levels {
		if depth = l.st.frames[depth].home; depth < 0 {
			l.leave(report.Instruction, "a variable of a frame that has ended")
		}
	}
	return depth
}

func (l *lifter) upvar(levels, register int) *value {
	if f := l.frame(); f.symbol != "" && levels == 1 {
		return symbolValue(f.symbol) // the only local of Symbol#to_proc
	}
	depth := l.enclosing(levels)
	if levels > 0 && register >= l.st.frames[depth].irep.NLocals {
		l.leave(report.Instruction, "the block of a method that has no local for it")
	}
	return l.getAt(depth, register)
}

func (l *lifter) keyword(in *rite.Insn) {
	keywords := l.get(l.frame().irep.Params().Positional() + 1)
	if keywords.shape == hash {
		i := slices.Index(keywords.names, in.Sym)
		switch {
		case in.Op == rite.KeyP:
			l.finish(in.A, boolValue(i >= 0))
		case in.Op == rite.KeyEnd && len(keywords.names) == 0:
			l.next()
		case in.Op == rite.KeyEnd || i < 0:
			l.abandon(report.Raises, "a missing or unknown keyword")
		default:
			l.withParts(keywords, slices.Delete(slices.Clone(keywords.names), i, i+1), slices.Delete(slices.Clone(keywords.parts), i, i+1))
			l.finish(in.A, l.claimed(keywords.parts[i]))
		}
		return
	}
	h := l.proveKind(keywords, types.Hash).ssa
	if in.Op == rite.KeyEnd {
		l.require(l.emit(guards.IntEq, l.emit(guards.HashSize, h), intValue(0).ssa), report.Raises, "an unknown keyword")
		l.next()
		return
	}
	key := symbolValue(in.Sym).ssa
	has := l.emit(guards.HashHas, h, key)
	if in.Op == rite.KeyP {
		l.finish(in.A, boolean(has))
		return
	}
	l.require(has, report.Raises, "a missing keyword")
	l.finish(in.A, l.claimed(made(l.emit(guards.HashTake, h, key), types.Any)))
}
