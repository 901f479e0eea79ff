package infer

import (
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/sites"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// maxTuple is the longest Array literal whose elements are told apart.
const maxTuple = 16

var literalKinds = map[rite.LiteralKind]types.Kind{
	rite.StringLiteral: types.String, rite.IntLiteral: types.Integer, rite.FloatLiteral: types.Float, rite.BigintLiteral: types.Integer,
}

// step runs an instruction, and reports whether the next one follows it in the same block.
func (f *frame) step(in *rite.Insn) bool {
	switch in.Op {
	case rite.Move:
		f.registers[in.A] = f.registers[in.B]
	case rite.LoadSelf:
		f.registers[in.A] = f.registers[0]
	case rite.LoadLiteral:
		f.set(in.A, value{kinds: literalKinds[f.scope.irep.Pool[in.B].Kind]})
	case rite.LoadInt:
		f.set(in.A, integer)
	case rite.LoadNil:
		f.set(in.A, null)
	case rite.LoadTrue, rite.LoadFalse, rite.KeyP: // where one boolean goes, the other usually does too
		f.set(in.A, boolean)
	case rite.LoadSym, rite.Symbol, rite.Intern, rite.Def, rite.TDef, rite.SDef:
		f.set(in.A, value{kinds: types.Symbol})
	case rite.String, rite.StrCat:
		f.set(in.A, value{kinds: types.String})
	case rite.Block, rite.Lambda:
		f.set(in.A, f.closure(in))
	case rite.BlkPush:
		f.set(in.A, f.read(f.scope.home.block))
	case rite.KArg:
		f.load(in.A, f.here())
	case rite.OClass:
		f.set(in.A, f.instance(nil, f.env.Class("Object").Meta()))
	case rite.Class, rite.Module:
		f.set(in.A, f.openClass(f.get(in.A), in.Sym))
	case rite.Exec:
		f.enterBody(f.get(in.A), f.scope.irep.Child(in))
		f.set(in.A, unknown)
	case rite.Rescue:
		outcome := f.classTest(f.registers[in.A], f.get(in.B))
		f.set(in.B, boolean)
		f.registers[in.B].test = outcome
	case rite.RaiseIf: // it goes on only for nil, which no code uses
		f.set(in.A, value{})
	default:
		if sites.MethodName(in) != "" {
			return f.send(in)
		}
		if !f.stepVariable(in) && !f.stepCollection(in) {
			return f.stepControl(in)
		}
	}
	return true
}

func (f *frame) stepControl(in *rite.Insn) bool {
	s := f.scope
	switch in.Op {
	case rite.Enter:
		f.enter()
		if s.shape.Optional == 0 {
			return true
		}
		for _, next := range s.irep.Successors(f.index) {
			f.flow(f.state, next)
		}
	case rite.Jmp, rite.JmpUW:
		// A keyword's default jumps over the instruction that fetches the argument.
		if next := f.index + 1; next < len(s.irep.Insns) && s.irep.Insns[next].Op == rite.KArg {
			f.noteDefault(s.irep.Insns[next].A, f.site(s, sites.ResultKey(s.irep, in.Next)))
		}
		f.flow(f.state, s.irep.Index(in.Target))
	case rite.JmpIf, rite.JmpNot, rite.JmpNil:
		f.branch(in)
	case rite.Return:
		f.leave(s.result, f.registers[in.A])
	case rite.ReturnBlk:
		f.leave(s.returnsTo().result, f.registers[in.A])
	case rite.Break:
		if s.lambda {
			f.leave(s.result, f.registers[in.A])
		} else {
			f.leave(s.breaks, f.registers[in.A])
		}
	case rite.RetSelf:
		f.write(s.result, s.self)
	case rite.RetNil:
		f.write(s.result, null)
	case rite.RetTrue, rite.RetFalse:
		f.write(s.result, boolean)
	default:
		written := s.irep.Access(in).Writes
		for register := written.First; register < written.End(); register++ {
			f.set(register, unknown)
		}
		return in.Op.FallsThrough()
	}
	return false
}

func (f *frame) leave(to *cell, result slot) {
	if result.origin != nil {
		result.origin.noteReturn(to)
	}
	if result.origin != nil && (!to.isStated || to.stated.kinds&types.Nil != 0) {
		result.origin.keepsNil = true
	}
	v := result.value
	if to == f.scope.home.result && slices.ContainsFunc(v.atoms, func(at *atom) bool { return at.hole != nil && at.hole.local }) {
		v = v.known().with(anything)
	}
	f.write(to, v)
}

// stepCollection runs an instruction that builds a collection or takes one apart, and reports false for any other.
func (f *frame) stepCollection(in *rite.Insn) bool {
	switch in.Op {
	case rite.Array:
		f.set(in.A, f.arrayLiteral(f.registers[in.A:in.A+in.B]))
	case rite.Array2:
		f.set(in.A, f.arrayLiteral(f.registers[in.B:in.B+in.C]))
	case rite.AryCat:
		f.set(in.A, f.arrayOf(f.here(), f.element(f.get(in.A).truthy(), anyIndex).join(f.splatted(f.get(in.A+1)))))
	case rite.AryPush:
		f.set(in.A, f.arrayOf(f.here(), f.element(f.get(in.A), anyIndex).join(joinAll(f.registers[in.A+1:in.A+1+in.B], 1))))
	case rite.AryDup, rite.ArySplat:
		f.set(in.A, f.arrayOf(f.here(), f.splatted(f.get(in.A))))
	case rite.ARef:
		f.fetched(in.A, f.element(f.get(in.B), in.C))
	case rite.APost:
		f.splitTail(in)
	case rite.ArgAry:
		f.forwardArguments(in)
	case rite.Hash:
		f.set(in.A, f.hashLiteral(f.here(), f.registers[in.A:in.A+2*in.B]))
	case rite.HashAdd:
		f.set(in.A, f.mergeHash(f.hashOf(f.here(), f.registers[in.A+1:in.A+1+2*in.B]), f.get(in.A)))
	case rite.HashCat:
		f.set(in.A, f.mergeHash(f.hashOf(f.here(), nil), f.get(in.A).join(f.get(in.A+1))))
	case rite.RangeInc, rite.RangeExc:
		first, last := f.get(in.A), f.get(in.A+1)
		noteOperands(first, last)
		noteCounting(f.here(), first.join(last), (first.kinds|last.kinds)&numeric == types.Integer)
		span, _ := f.collection(f.here(), nil, "Range", 0)
		f.write(span.collection.params[0].in, first.join(last).truthy())
		f.set(in.A, span.value())
	default:
		return false
	}
	return true
}

func (f *frame) fetched(register int, v value) {
	f.fetch(f.here(), v)
	f.load(register, f.here())
}

func joinAll(slots []slot, stride int) (all value) {
	for i := 0; i < len(slots); i += stride {
		all = all.join(slots[i].value)
	}
	return all
}

func (f *frame) arrayLiteral(elements []slot) value {
	if len(elements) > maxTuple {
		return f.arrayOf(f.here(), joinAll(elements, 1))
	}
	array, _ := f.collection(f.here(), nil, "Array", len(elements))
	for i, element := range elements {
		f.write(array.collection.slots[i], element.value)
	}
	return array.value()
}

// splitTail runs APost, as in "first, *rest, last = array".
func (f *frame) splitTail(in *rite.Insn) {
	array := f.get(in.A)
	f.set(in.A, f.arrayOf(f.here(), f.element(array, anyIndex)))
	for i := range in.C {
		register := in.A + 1 + i
		f.registers[register] = slot{value: f.element(array, i-in.C), id: len(f.scope.irep.Insns) + register}
	}
}

// forwardArguments runs ArgAry, which collects the arguments of a bare super.
func (f *frame) forwardArguments(in *rite.Insn) {
	written := f.scope.irep.Access(in).Writes
	arguments := f.instance(f.here(), f.kindClasses[types.Array])
	if layout := rite.DecodeFrame(in.B); layout.Level == 0 && !layout.Rest {
		arguments = f.arrayLiteral(f.registers[1 : 1+layout.Leading+layout.Post])
	}
	f.set(in.A, arguments)
	for register := in.A + 1; register < written.End(); register++ {
		f.set(register, unknown)
	}
	f.set(written.End()-1, f.read(f.scope.home.block))
}
