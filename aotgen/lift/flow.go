package lift

import (
	"maps"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/rite"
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
		return v != nil && (v.shape == literal || v.shape == char || v.shape == view)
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
			if l.learn(v, proof{kinds: kinds}); l.doomed(f.irep)[index] {
				l.abandon(report.Raises, "")
			}
			l.arrive(index)
		}
	}
	target := f.irep.Index(in.Target)
	l.fork(l.isKind(v, jumps), l.chanceOfJump(f, target), follow(jumps, target), follow(types.Any&^jumps, f.index+1))
}

// doomed marks the instructions from which every path comes to a raise, without a loop or a block on the way.
func (s *Session) doomed(irep *rite.Irep) []bool {
	if s.dooms[irep] == nil {
		marks := make([]bool, len(irep.Insns))
		for i, in := range slices.Backward(irep.Insns) {
			next := irep.Successors(i)
			marks[i] = in.Op == rite.SSend && in.Sym == "raise" ||
				len(next) > 0 && !passesBlock(in) && !slices.ContainsFunc(next, func(n int) bool { return !marks[n] })
		}
		s.dooms[irep] = marks
	}
	return s.dooms[irep]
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
