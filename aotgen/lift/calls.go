package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// use has a unit lifted, unless that is under way or the calls go deep, and notes who relies on it.
func (l *lifter) use(u *unit) {
	const deepest = 200
	if u.isDirty && u.fn.Blocks == nil && l.depth < deepest {
		l.lift(u)
	}
	if l.unit != nil && !slices.Contains(u.users, l.unit) {
		u.users = append(u.users, l.unit)
	}
}

// callUnit calls a method's C function.
func (l *lifter) callUnit(c *call, m *program.Method, dep *ssa.Dep, b binding) {
	self := l.now(c.receiver).proof
	if l.VM.Bits32 && self.class != nil && self.class.Attached == nil && !m.Library.Bundled && !l.differsFrom(self.class, m.Owner) {
		self.class = m.Owner // one copy for all that inherit the method
	}
	u := l.unitFor(unitKey{m, self, l.mustCatchNoMemory()}, l.paramProofs(m, b.regs))
	if l.use(u); u.shunned {
		l.leave(report.CallsVM, l.describe(c)+", which is better as bytecode")
	}
	if u.stores.changesText {
		l.makeViews(nil)
	}
	c.opening.Dep = l.rely(*dep)
	in := &ssa.Instr{Callee: u.fn, Args: l.argumentsFor(u, b.regs, intValue(int64(b.given)).ssa), Site: l.site(report.Callee, m.FullName())}
	in.Exit, in.Unwind = l.checkpoint(), l.snapshot(c)
	l.st.checkpoint, l.unit.calls = nil, true
	l.forget(&u.stores)
	if u.leaves {
		l.noteLeaving()
		if l.mayResumeAfter(true) {
			l.resumeAfter()
		}
	}
	if result := l.resultOfCall(in, u); result != nil {
		l.finish(c.dest, l.claimed(result))
	}
}

func (l *lifter) noteLeaving() {
	l.unit.grew, l.unit.leaves = l.unit.grew || !l.unit.leaves, true
}

func (l *lifter) argumentsFor(u *unit, regs []*value, given *ssa.Value) (args []*ssa.Value) {
	proofs := append([]proof{u.self}, u.params...)
	for i, p := range proofs {
		l.prove(regs[i], p)
	}
	for i, p := range proofs {
		if p.kinds != types.Nil {
			args = append(args, l.held(l.escape(regs[i]), repOf(p), p.kinds))
		}
	}
	if u.method.Body.Params().Optional > 0 {
		args = append(args, given)
	}
	return args
}

// resultOfCall adds the call. It gives nil if the callee is not known to return.
func (l *lifter) resultOfCall(in *ssa.Instr, u *unit) *value {
	const callCost = 20
	l.add(in, callCost)
	if u.returns == nil {
		return nil
	}
	for _, rep := range u.returns.reps() {
		result := l.fn.NewValue(rep)
		result.Def = in
		in.Results = append(in.Results, result)
	}
	filled, _ := u.returns.instantiate(in.Results)
	return filled.slots[0]
}
