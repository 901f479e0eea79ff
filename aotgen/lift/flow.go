package lift

import (
	"maps"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// run follows every path through an activation, in the order of its code.
func (l *lifter) run(act *activation) {
	for len(act.pending) > 0 && l.size < mostSize {
		index := slices.Min(slices.Collect(maps.Keys(act.pending)))
		states := act.pending[index]
		delete(act.pending, index)

		_, isHeader := l.loopEnds(act.irep)[index]
		switch op := act.irep.Insns[index].Op; {
		case isHeader && act.unrolls:
			if act.visits++; act.visits > mostParts+1 {
				l.memory.noUnroll[act.site], l.isStale = true, true
				continue
			}
			states = []*state{l.merge(states)}
		case isHeader:
			if states = []*state{l.merge(states)}; states[0] != nil {
				states[0] = l.enterLoop(states[0])
			}
		case !op.Jumps() && (act.depth == 0 || op.FallsThrough()) && !consumesText(states):
			// Paths stay apart through a jump, since each may know which way it goes.
			states = []*state{l.merge(states)}
		}
		for _, st := range states {
			if st != nil {
				l.attempt(st, l.step)
			}
		}
	}
	for _, index := range slices.Sorted(maps.Keys(act.loops)) {
		l.hoist(act.loops[index])
	}
}

// consumesText reports whether the instruction only reads a String that some of the paths have not made,
// and that merging them first would make.
func consumesText(states []*state) bool {
	const mostPaths = 4
	in := states[0].top().insn()
	if len(states) > mostPaths || in.Op != rite.Add && in.Op != rite.StrCat && (in.Op != rite.Send || in.Sym != "<<" || in.C != 1) {
		return false
	}
	return slices.ContainsFunc(states, func(st *state) bool {
		v := st.resolve(st.top().regs[in.A+1])
		return v != nil && (v.shape == literal || v.shape == char)
	})
}

// arrive ends the current path at an instruction of its top frame.
func (l *lifter) arrive(index int) {
	f := l.frame()
	f.index = index
	if lp := f.loops[index]; lp != nil {
		l.closeLoop(lp)
		return
	}
	f.pending[index] = append(f.pending[index], l.st)
}

func (l *lifter) next() { l.arrive(l.frame().index + 1) }

// finish gives the current instruction its result.
func (l *lifter) finish(register int, v *value) {
	l.set(register, v)
	l.next()
}

// claimed adds what the oracle says of the current instruction's result.
func (l *lifter) claimed(v *value) *value {
	f := l.frame()
	if v = l.now(v); v.claim.Known() {
		return v
	}
	return l.st.become(v, v.withClaim(l.Types.Result(f.irep, f.insn().PC)))
}

func (l *lifter) branch(in *rite.Insn) {
	f, v := l.frame(), l.get(in.A)
	jumps := map[rite.Op]types.Kind{rite.JmpIf: types.Any &^ types.Falsy, rite.JmpNot: types.Falsy, rite.JmpNil: types.Nil}[in.Op]
	follow := func(kinds types.Kind, index int) func() {
		return func() {
			if t := v.test; t != nil && in.Op != rite.JmpNil {
				l.learnFrom(t, kinds&types.True != 0 != t.negated)
			}
			l.learn(v, proof{kinds: kinds})
			l.arrive(index)
		}
	}
	target := f.irep.Index(in.Target)
	l.fork(l.isKind(v, jumps), l.chanceOfJump(f, target), follow(jumps, target), follow(types.Any&^jumps, f.index+1))
}

func (l *lifter) learnFrom(t *test, passed bool) {
	if !passed {
		l.learn(t.subject, proof{kinds: t.no})
		return
	}
	if subject := l.learn(t.subject, proof{kinds: t.yes}); t.claim.Known() {
		l.st.become(subject, subject.withClaim(t.claim))
	}
}

// chanceOfJump guesses that loops go round many times.
func (l *lifter) chanceOfJump(f *frame, target int) float64 {
	const leaves = 0.08
	for header, end := range l.loopEnds(f.irep) {
		if header <= f.index && f.index <= end && !f.unrolls {
			if target > end {
				return leaves
			}
		}
	}
	if target <= f.index {
		return 1 - leaves
	}
	return 0.5
}

func (l *lifter) isUnderEnsure(f *frame, leaves func(rite.Handler) bool) bool {
	return slices.ContainsFunc(f.irep.Handlers, func(h rite.Handler) bool { return h.Ensure && h.Covers(f.insn()) && leaves(h) })
}

func (l *lifter) jumpOut(in *rite.Insn) {
	if l.isUnderEnsure(l.frame(), func(h rite.Handler) bool { return in.Target < h.Begin || in.Target >= h.End }) {
		l.leave(report.Instruction, "a jump out of an ensure")
	}
	l.arrive(l.frame().irep.Index(in.Target))
}

// returnFrom ends the frame at that depth, and those above it.
func (l *lifter) returnFrom(depth int, v *value) {
	frames := l.st.frames
	for i := depth; i < len(frames); i++ {
		if l.isUnderEnsure(&frames[i], func(rite.Handler) bool { return true }) {
			l.leave(report.Instruction, "a return through an ensure")
		}
	}
	if depth == 0 {
		l.returnToCaller(v)
		return
	}
	for _, f := range frames[depth:] {
		f.wasLeft = true
	}
	callee := frames[depth].activation
	l.st.frames = frames[:depth]
	caller := l.frame()
	l.set(callee.opening.Offset, l.claimed(v))
	caller.index++
	// The VM would now close these frames' envs, and orphan the block that it passed.
	if l.anyLive(func(v *value) bool { return v.shape == closure && (v.home >= depth || v.home == depth-1 && !v.flag) }) {
		l.refuseInlining(frames[depth:])
		return
	}
	l.arrive(caller.index)
}

// refuseInlining keeps the nearest method among these frames out of the next pass.
func (l *lifter) refuseInlining(frames []frame) {
	l.memory.noInline[frames[0].site], l.isStale = true, true
}

func (l *lifter) returnFromBlock(v *value) {
	depth := len(l.st.frames) - 1
	for l.st.frames[depth].isBlock && !l.st.frames[depth].isLambda {
		depth = l.st.frames[depth].home
	}
	l.returnFrom(depth, v)
}

func (l *lifter) breakFromBlock(v *value) {
	if f := l.frame(); f.isBlock && !f.isLambda {
		l.returnFrom(f.home+1, v)
		return
	}
	l.returnFrom(len(l.st.frames)-1, v)
}

func (l *lifter) returnToCaller(v *value) {
	if l.st.holds(v, (*value).isProc) {
		l.leave(report.Closure, "the block is returned")
	}
	u, root := l.unit, l.st.frames[0].irep
	if u.resumable && (slices.ContainsFunc(root.Insns, passesBlock) || root.Captures() || l.keepsLocals(root)) {
		// A frame from the VM may have closures, which must see its locals' last values.
		resumed, fresh := l.st.clone(l.fn.NewBlock()), l.fn.NewBlock()
		l.st.block.End = ssa.End{Kind: ssa.Switch, Value: l.fn.Point, Cases: []int64{0}, Edges: []*ssa.Block{fresh, resumed.block}}
		l.st.block = fresh
		st := l.st
		l.attempt(resumed, func() {
			exit := *l.checkpoint()
			exit.Planned = true
			l.end(&exit, report.Returns, "")
		})
		l.st = st
	}
	bare := &state{forward: l.st.forward}
	t, j := l.join(joining{}, u.returns, bare, []*value{v})
	if u.returns == nil || j.changed {
		u.returns, u.grew = t, true
		l.fn.Results = t.reps()
		if l.returns++; l.returns > 1 {
			l.isStale = true
		}
	} else {
		l.returns++
	}
	args := l.conform(u.returns, []*value{v})
	l.st.block.End = ssa.End{Kind: ssa.Return, Args: args}
}

// switchOn follows one path for each of the numbers from 0 up to count.
func (l *lifter) switchOn(v *ssa.Value, count int, follow func(int)) {
	if v.Is(ssa.Integer) {
		follow(int(v.Const.Int))
		return
	}
	var from func(i int)
	from = func(i int) {
		if i == count-1 {
			follow(i)
			return
		}
		l.fork(l.emit(guards.IntEq, v, ssa.Int(guards.Int, int64(i))), 0.5, func() { follow(i) }, func() { from(i + 1) })
	}
	from(0)
}
