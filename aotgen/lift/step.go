package lift

import (
	"math"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/build"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// step lifts the current instruction. Each case writes registers last, so that until then an exit can run it again.
func (l *lifter) step() {
	f := l.frame()
	in := f.insn()
	l.Save(l.Policy.InstructionCost(in.Op))
	l.Size++
	l.forgetSkipped()
	if l.hasDecided(renewCheckpoint.at(f.place())) {
		l.st.checkpoint = nil
	}
	// The sooner an exit starts again, the fewer values it needs.
	if !l.isInDetour() && !isGlue(in.Op) {
		l.Checkpoint()
	}
	if !l.VM.FollowsOpcode(in.Op) {
		l.EndPathInVM(report.Instruction, in.Op.String()+", whose rule is off on this VM")
	}
	if cause, isLeft := l.unit.decisions.causes[runInVM.at(f.place())]; isLeft {
		l.EndPathInVM(cause.Reason, cause.Detail)
	}
	switch in.Op {
	case rite.Nop:
		l.next()
	case rite.Move:
		l.finish(in.A, l.get(in.B))
	case rite.LoadSelf:
		l.finish(in.A, l.self())
	case rite.LoadNil, rite.Except: // native code only gets here when nothing was raised
		l.finish(in.A, abstract.Nil())
	case rite.LoadTrue, rite.LoadFalse:
		l.finish(in.A, abstract.Bool(in.Op == rite.LoadTrue))
	case rite.LoadInt:
		l.finish(in.A, l.IntLiteral(in.Int))
	case rite.Symbol:
		l.Require(l.Emit(guards.HasSymbol, build.SymbolToken(in.Sym)), report.Instruction, "the VM makes the Symbol :"+in.Sym)
		l.finish(in.A, abstract.Symbol(in.Sym))
	case rite.LoadSym:
		l.finish(in.A, abstract.Symbol(in.Sym))
	case rite.LoadLiteral:
		l.finish(in.A, l.numberLiteral(f.irep.Pool[in.B]))
	case rite.String:
		l.finish(in.A, abstract.NewLiteral(f.irep.Pool[in.B].Text))
	case rite.OClass:
		l.finish(in.A, l.ClassValue(l.Program.Class("Object")))

	case rite.GetIV:
		l.finishClaimed(in.A, l.Read(l.holderOf(in), in.Sym, l.resultClaim()))
	case rite.GetCV, rite.GetGV:
		l.finish(in.A, l.Read(l.holderOf(in), in.Sym, l.resultClaim()))
	case rite.SetIV, rite.SetCV, rite.SetGV:
		l.Write(l.holderOf(in), in.Sym, l.get(in.A))
		l.next()
	case rite.GetConst:
		l.finish(in.A, l.lexicalConstant(in.Sym))
	case rite.GetMConst:
		l.scopedConstant(in.A, in.Sym)
	case rite.GetUpvar:
		l.finishClaimed(in.A, l.upvar(in.C+1, in.B))
	case rite.SetUpvar:
		l.setUpvar(in.C+1, in.B, l.get(in.A))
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
		l.ProveKind(l.get(in.A), types.Any&^types.Falsy)
		l.next()
	case rite.Return:
		l.returnFrom(f.depth, l.get(in.A))
	case rite.RetSelf:
		l.returnFrom(f.depth, l.self())
	case rite.RetNil:
		l.returnFrom(f.depth, abstract.Nil())
	case rite.RetTrue, rite.RetFalse:
		l.returnFrom(f.depth, abstract.Bool(in.Op == rite.RetTrue))
	case rite.ReturnBlk:
		l.returnFromBlock(l.get(in.A))
	case rite.Break:
		l.breakFromBlock(l.get(in.A))
	case rite.Err:
		l.EndColdPath(report.Raises, "")

	case rite.Send, rite.SendB, rite.SSend, rite.SSendB:
		l.send(l.decodeCall(in, in.C))
	case rite.Super:
		l.super(l.decodeCall(in, in.B))
	case rite.BlkCall:
		l.callProc(&call{name: "yield", receiver: l.get(in.A), args: l.getAll(in.A+1, in.B), dest: in.A})
	case rite.BlkPush:
		layout := rite.DecodeFrame(in.B)
		l.finish(in.A, l.ProveKind(l.upvar(layout.Level, layout.BlockRegister()), types.Any&^types.Nil))
	case rite.ArgAry:
		l.argumentsOfSuper(in)
	case rite.KeyP, rite.KArg, rite.KeyEnd:
		l.keyword(in)
	case rite.Block, rite.Lambda:
		l.closure(in)

	case rite.Add, rite.Sub, rite.Mul, rite.Div, rite.Lt, rite.Le, rite.Gt, rite.Ge,
		rite.AddI, rite.SubI, rite.AddILV, rite.SubILV:
		l.operate(l.decodeOperator(in))
	case rite.Eq:
		l.equalOpcode(l.decodeOperator(in))
	case rite.GetIdx, rite.GetIdx0, rite.SetIdx:
		l.index(l.decodeOperator(in))
	case rite.StrCat:
		l.interpolate(in.A)
	case rite.Intern:
		l.finish(in.A, l.intern(l.get(in.A)))

	default:
		l.collection(in)
	}
}

// isGlue reports whether the instruction tends to end the life of the last one's result.
func isGlue(op rite.Op) bool { return op == rite.Move || op.Jumps() || !op.FallsThrough() }

func (l *lifter) numberLiteral(literal rite.Literal) *value {
	switch literal.Kind {
	case rite.IntLiteral:
		if !l.VM.Int32 || fits32(literal.Int) {
			return l.IntLiteral(literal.Int)
		}
	case rite.FloatLiteral:
		return abstract.Known(l.Emit(guards.RoundFloat, ssa.Float(literal.Float)), types.Float)
	case rite.BigintLiteral:
		if n, ok := literal.Bigint(); ok && n.IsInt64() && l.holdsBignumLiteral(n.Int64()) {
			return l.IntLiteral(n.Int64())
		}
	}
	l.EndPathInVM(report.Instruction, "a Bignum literal")
	return nil
}

func fits32(n int64) bool { return n == int64(int32(n)) }

// holdsBignumLiteral reports whether native code may take a literal that the compiler wrote as a Bignum for an Integer.
func (l *lifter) holdsBignumLiteral(n int64) bool {
	if l.VM.Int32 {
		return !fits32(n) // it holds any Bignum that fits 64 bits
	}
	return l.VM.NarrowsLiterals && l.VM.Bignums && n != math.MinInt64
}
