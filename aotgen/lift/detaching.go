package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/build"
	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// A detached closure needs no frame. Its env is closed from the start, with a copy of the variables, as the VM would
// leave it once the frame had ended. So its maker can be inlined or called directly. Other compilers call this closure
// conversion. The invariants:
//   - the frame will not see a variable that was copied change, nor change it;
//   - nothing in the closure reaches its makers' frames in any other way;
//   - each run of a body has an env of its own, and makes one closure of a block. Proc#== may compare envs, and after
//     an exit the VM would make another.
//
// The VM finds a variable that is further out through the closure's `upper`: a Proc over the next frame, here called
// a link. Links that no variable needs are left out.
//
// Proc#binding reaches every local of the makers. Where the program may call that, a closure is only detached *whole*:
// its env has all the locals of its one maker, which has no more use for them.

// frameOps are the opcodes by which a block works on the frames or the scope of its makers.
var frameOps = []rite.Op{
	rite.BlkPush, rite.ArgAry, rite.Super, rite.GetSV, rite.SetSV, rite.SetConst,
	rite.Method, rite.Def, rite.TDef, rite.SDef, rite.Alias, rite.Undef, rite.Class, rite.Module, rite.SClass, rite.TClass,
}

// scopeNames are the core's methods that do so.
var scopeNames = []string{
	"block_given?", "iterator?", "__method__", "__callee__", "private", "public", "protected", "module_function", "nesting",
}

// standsAlone reports whether a closure needs nothing of its makers but their variables.
func (l *lifter) standsAlone(v *value) bool {
	if l.Skipped.Has(policy.Detaching) || l.mayReachMakers || v.Body.HasBlockThatJumps() {
		return false
	}
	if !v.IsLambda && v.Body.Has(rite.Break, rite.ReturnBlk) {
		return false
	}
	readsFrames := func(name string) bool {
		return slices.Contains(scopeNames, name) ||
			slices.ContainsFunc(l.Program.Definers(name), func(m *program.Method) bool { return m.ReadsFrames && !isBundled(m) })
	}
	return !v.Body.Anywhere(func(body *rite.Irep) bool {
		return body.Has(frameOps...) || slices.ContainsFunc(body.Syms, readsFrames)
	})
}

// makersOf lists the frame that made a closure, the one that made that frame's block, and so on.
func (l *lifter) makersOf(v *value) (makers []*frame) {
	for depth := v.Home; depth != noHome; depth = l.st.frames[depth].home {
		makers = append(makers, &l.st.frames[depth])
	}
	return makers
}

func (l *lifter) isReal(f *frame) bool { return f.depth == 0 && l.Func.SharesFrame }

// canDetach reports whether a closure can be made without a frame, if the frames from depth `ending` up are about to end.
func (l *lifter) canDetach(v *value, ending int) bool {
	makers := l.makersOf(v)
	if l.isReal(makers[0]) || !l.standsAlone(v) || !l.knowsClassAndName(makers[len(makers)-1], v.Body) {
		return false
	}
	keepsLocals := slices.ContainsFunc(makers, func(f *frame) bool { return l.keepsLocals(f.irep) })
	switch {
	case l.mayReadBindings && !l.canDetachWhole(v, ending):
		return false
	case !l.mayReadBindings && (keepsLocals || makers[0].irep.MayMakeTwice(v.Body)):
		return false
	}
	return !slices.ContainsFunc(l.copiedVariables(v), func(copied rite.Upvar) bool {
		f := makers[copied.Level]
		held := abstract.OrNil(l.Current(f.regs[copied.Register]))
		// Such an object may hold this closure, and neither could be made first.
		mayBeCycle := !held.IsUnmadeProc() && l.st.HoldsProc(held)
		return mayBeCycle || (copied.Register > 0 && f.depth < ending && f.irep.MayAssignFrom(f.index, copied.Register))
	})
}

// canDetachWhole reports whether nothing but the closure will be left to use its maker's locals.
func (l *lifter) canDetachWhole(v *value, ending int) bool {
	makers := l.makersOf(v)
	maker := makers[0]
	hasOtherFrame := len(makers) > 1 && !l.isReal(makers[1])
	keepsAll := l.keepsLocals(maker.irep) && !l.reflectsOn(maker.irep) && !l.mayRenameReaders
	if hasOtherFrame || !keepsAll || maker.irep.Parent == nil || (maker.method.IsScope() && !maker.isBlock) {
		return false
	}
	return maker.irep.MakesOnly(v.Body) && (maker.depth >= ending || maker.irep.IsDoneWithLocals(maker.index))
}

// envLength gives how many of a maker's registers its closed env has.
func (l *lifter) envLength(maker *frame) int {
	if l.mayReadBindings {
		return maker.irep.NLocals
	}
	return maker.irep.CapturedLength()
}

// copiedVariables lists the variables that a closure would have copies of, with its self as register 0.
func (l *lifter) copiedVariables(v *value) (copied []rite.Upvar) {
	makers := l.makersOf(v)
	if l.mayReadBindings {
		for register := range l.envLength(makers[0]) {
			copied = append(copied, rite.Upvar{Register: register})
		}
		return copied
	}
	copied = slices.DeleteFunc(v.Body.FreeVariables(), func(free rite.Upvar) bool {
		return free.Level >= len(makers) || l.isReal(makers[free.Level])
	})
	if makers[0].irep.CapturedLength() > 0 {
		copied = append(copied, rite.Upvar{})
	}
	return copied
}

// knowsClassAndName reports whether those of a closure's env follow from the Proc that its outermost maker runs.
func (l *lifter) knowsClassAndName(outermost *frame, closure *rite.Irep) bool {
	m := outermost.method
	if outermost.isBlock {
		return !l.rebindsBlocks
	}
	// A module's method is found on its includer's side, and lookups go on from there.
	isDefinedThere := len(m.Scope) == 0 || belongsTo(m, m.Scope[0])
	return m.IsScope() || (m.Name == m.Original && isDefinedThere && !(m.Owner.IsModule && closure.Anywhere(looksUp)))
}

// detachSurvivors comes before the frames from that depth up end with a result. It makes the closures over them that
// will still be held, if it can.
func (l *lifter) detachSurvivors(depth int, result *value) {
	var survivors []*value
	note := func(v *value) {
		if v.Shape == abstract.Closure && v.Home >= depth {
			survivors = append(survivors, v)
		}
	}
	seen := map[*value]bool{}
	l.st.Reach(result, seen, note)
	l.eachLive(func(holder, _ int, v *value) {
		if holder < depth {
			l.st.Reach(v, seen, note)
		}
	})
	for _, v := range survivors {
		if v = l.Current(v); !v.Exists() && l.canDetach(v, depth) {
			l.detach(v)
		}
	}
}

// detach makes a closure that canDetach admits.
func (l *lifter) detach(v *value) *value {
	l.Checkpoint() // no exit may see it half filled
	l.letBlockEscape(v.Body)
	makers := l.makersOf(v)
	upper := l.upperFor(makers, l.mayReadBindings || reachesPastMaker(v.Body))
	made := abstract.Known(l.Emit(guards.NewDetached, bodyToken(v.Body), build.FlagToken(v.IsLambda), l.envOf(makers), upper), types.Proc)
	made.SSA.IsObject = true
	l.st.Become(v, made) // before the variables, since one may hold the closure itself
	for _, copied := range l.copiedVariables(v) {
		held := l.Box(l.getAt(makers[copied.Level].depth, copied.Register))
		l.Emit(guards.FillEnv, l.envOf(makers[copied.Level:]), ssa.Token(copied.Register), held)
	}
	return made
}

func reachesPastMaker(block *rite.Irep) bool {
	return slices.ContainsFunc(block.FreeVariables(), func(free rite.Upvar) bool { return free.Level > 0 })
}

// upperFor gives the `upper` of a Proc over the first of the makers.
func (l *lifter) upperFor(makers []*frame, needsVariables bool) *ssa.Value {
	if needsVariables && len(makers) > 1 {
		return l.linkOver(makers[1:], makers[0].irep)
	}
	return l.outermostProc(makers)
}

// outermostProc gives a Proc that has the class and the scope of all the makers.
func (l *lifter) outermostProc(makers []*frame) *ssa.Value {
	last := len(makers) - 1
	switch outermost := makers[last]; {
	case outermost.isBlock:
		l.unit.lendsOwnClass = true
		return l.OwnProc()
	case outermost.method.IsScope():
		return l.linkOver(makers[last:], makers[last-1].irep)
	default:
		return l.Emit(guards.MethodProc, bodyToken(outermost.irep))
	}
}

// linkOver gives the link over the first of the makers. If it is new, it stands for a closure of that block.
func (l *lifter) linkOver(makers []*frame, block *rite.Irep) *ssa.Value {
	f := makers[0]
	if l.isReal(f) {
		l.useSharedFrame()
		return l.makeOnce(f, f.linkSlot(), guards.LinkOverFrame, func() []*ssa.Value { return []*ssa.Value{bodyToken(block)} })
	}
	return l.makeOnce(f, f.linkSlot(), guards.LinkOverEnv, func() []*ssa.Value {
		upper := l.upperFor(makers, slices.ContainsFunc(f.irep.Blocks(), reachesPastMaker))
		return []*ssa.Value{bodyToken(block), l.envOf(makers), upper}
	})
}

// noBlockIndex lies past the end of any env.
const noBlockIndex = 0xff

// envOf gives the env of the first of the makers. A new one is all nil.
func (l *lifter) envOf(makers []*frame) *ssa.Value {
	f, outermost := makers[0], makers[len(makers)-1]
	return l.makeOnce(f, f.envSlot(), guards.ClosedEnv, func() []*ssa.Value {
		name, block := ssa.Token(0), ssa.Token(noBlockIndex)
		if l.mayReadBindings && !f.isBlock {
			block = ssa.Token(f.irep.Params().BlockRegister())
		}
		if !outermost.isBlock && !outermost.method.IsScope() {
			name = build.SymbolToken(outermost.method.Name)
		}
		return []*ssa.Value{l.outermostProc(makers), name, ssa.Token(l.envLength(f)), block}
	})
}

// makeOnce gives the object in one of a frame's extra slots. The operation makes it, unless its first operand is not nil.
func (l *lifter) makeOnce(f *frame, slot int, op *guards.Op, operands func() []*ssa.Value) *ssa.Value {
	held := abstract.OrNil(l.Current(f.regs[slot])).SSA
	if !held.IsResultOf(op) {
		held = l.Emit(op, append([]*ssa.Value{held}, operands()...)...)
		f.regs[slot] = abstract.Known(held, types.Any)
	}
	return held
}

// forgetEnv starts a frame that has no detached closures yet.
func (f *frame) forgetEnv() {
	if len(f.irep.Children) > 0 {
		f.regs[f.envSlot()], f.regs[f.linkSlot()] = abstract.Nil(), abstract.Nil()
	}
}
