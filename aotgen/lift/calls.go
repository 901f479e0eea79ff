package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/build"
	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// use has a unit lifted, so that its caller knows what it returns, unless that is under way or the calls go deep.
// It also notes who relies on it.
func (l *lifter) use(u *unit) {
	const deepestNesting = 200
	isNew := u.isDirty && u.fn.Blocks == nil
	if isNew && l.nesting < deepestNesting {
		l.lift(u)
	}
	if l.unit != nil && !slices.Contains(u.users, l.unit) {
		u.users = append(u.users, l.unit)
	}
}

// calleeFor gives the unit that serves a call of m.
func (l *lifter) calleeFor(m *program.Method, b binding) *unit {
	args := make([]*value, len(b.regs))
	for i, v := range b.regs {
		args[i] = l.Current(v)
	}
	key := unitKey{rootKey: rootKey{method: m, body: m.Body}, self: l.selfFor(m, args[0].Proof), isProtected: l.MustCatchNoMemory()}
	u := l.unitFor(key, l.paramProofs(key.rootKey, args))
	l.use(u)
	if u.sharesFrame && !u.needsFrame {
		key.isForCallers = true
		u = l.unitFor(key, l.paramProofs(key.rootKey, args))
		l.use(u)
	}
	return u
}

// callUnit calls a method's C function.
func (l *lifter) callUnit(c *call, m *program.Method, fact *ssa.Dep, b binding) {
	u := l.calleeFor(m, b)
	if u.isShunned {
		l.endPathAtCall(c, ", which is better as bytecode")
	}
	if u.sharesFrame {
		c.mayLeave, c.mayJump = u.needsVM, u.hasJumpingBlock
		l.sendAtRunTime(c, ", which makes a closure")
		return
	}
	if u.isCaughtOnce && l.mayInvoke(c) && l.candidatesFor(c).areAll {
		l.sendAtRunTime(c, "")
		return
	}
	if u.stores.ChangesText {
		l.MakeViews(nil)
	}
	if u.stores.All {
		l.beforeCallingOut()
	}
	c.opening.Dep = l.Rely(*fact)
	in := &ssa.Instr{Callee: u.fn, CalleeReshapes: u.stores.MovesSlots, Site: l.Site(report.Callee, m.FullName())}
	in.Args = l.argumentsFor(u, b.regs, build.Integer(int64(b.given)))
	in.Exit = l.Checkpoint()
	in.Unwind = l.snapshotForCall(c)

	l.st.checkpoint, l.unit.callsUnits = nil, true
	l.Forget(&u.stores)
	if u.stores.All {
		l.afterCallingOut()
	}
	if u.needsVM {
		l.expectExitInCallee()
	}
	if result := l.resultOfCall(in, u); result != nil {
		l.orphan(c.block)
		l.finishClaimed(c.dest, result)
	}
}

// expectExitInCallee comes after a call that the VM may well finish, and gives it a way back.
func (l *lifter) expectExitInCallee() {
	l.noteNeedOfVM()
	l.needLoopHooks()
	if l.mayResumeAfter(true) {
		l.resumeAfter()
	}
}

// argumentsFor guards the registers for what the unit expects, and gives them as its parameters are held.
func (l *lifter) argumentsFor(u *unit, regs []*value, given *ssa.Value) (args []*ssa.Value) {
	proofs := u.registerProofs()
	for i, p := range proofs {
		l.Prove(regs[i], p)
	}
	for _, v := range regs {
		l.Escape(v) // which boxes the numbers inside it
	}
	for i, p := range proofs {
		if p.BestRep() != guards.Boxed {
			l.BeforePassing(regs[i])
		}
	}
	for i, p := range proofs {
		if p.Kinds != types.Nil {
			args = append(args, l.Held(regs[i], p.BestRep(), p.Kinds))
		}
	}
	if u.body.Params().Optional > 0 {
		args = append(args, given)
	}
	return args
}

// resultOfCall adds the call. It gives nil if the callee is not known to return.
func (l *lifter) resultOfCall(in *ssa.Instr, u *unit) *value {
	l.Add(in, policy.CallCost)
	if u.returns == nil {
		return nil
	}
	for _, rep := range u.returns.Reps() {
		l.AddResult(in, rep)
	}
	filled, _ := u.returns.Instantiate(in.Results)
	return filled.Slots[0]
}
