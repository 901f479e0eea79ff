package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/build"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// lifter makes one walk over one function. It is the build.Walker of its own Builder.
type lifter struct {
	*session
	*build.Target // the one that the session and the Builder both have
	*build.Builder
	unit *unit // nil for a start function
	st   *state

	splats      map[*ssa.Value]splatCopy
	waysBack    []wayBack
	rescues     map[int]*ssa.Block // by the pc of a handler
	vmCalls     int
	fallbacks   int // those of them that are for classes or values which other paths do not serve
	lastVMCall  ssa.Site
	lastColdEnd *coldEnd
	returns     int
	isMerging   bool
	mustRestart bool
}

func (s *session) newLifter(fn *ssa.Func, u *unit) *lifter {
	l := &lifter{session: s, Target: s.Target, unit: u, splats: map[*ssa.Value]splatCopy{}, rescues: map[int]*ssa.Block{}}
	l.Builder = build.New(s.Target, fn, l)
	return l
}

// walk builds the unit's function. Its entry switches on the point: a way back, or else the body's start.
func (l *lifter) walk() {
	u := l.unit
	entry, first := l.Func.NewBlock(), l.Func.NewBlock()
	l.addPoint()
	l.Func.SharesFrame = u.sharesFrame
	u.inlinedBlocks, u.wanted = map[*rite.Irep]bool{}, nil
	if u.sharesFrame != u.decisions.areForSharedFrame || u.decisions.lackLocals {
		u.decisions.areForSharedFrame, u.decisions.lackLocals = u.sharesFrame, false
		clear(u.decisions.templates)
	}

	act := &activation{irep: u.body, method: u.method, home: noHome, isBlock: u.isBlock()}
	if u.region.isWhole() {
		l.attempt(l.newState(first), func() { l.startBody(act) })
	} else {
		first.End = ssa.End{Kind: ssa.Leave, Exit: &ssa.Exit{}, Site: ssa.Site{Method: u.method, Reason: report.Returns}}
		l.startRegion(act)
	}
	l.run(act)
	l.openDeadEnd(act)
	l.shareForWaysBack()

	entry.End = ssa.End{Kind: ssa.Switch, Value: l.Func.Point}
	for i, way := range l.waysBack {
		entry.End.Cases = append(entry.End.Cases, int64(i+1))
		entry.End.Edges = append(entry.End.Edges, way.block)
	}
	entry.End.Edges = append(entry.End.Edges, first)
	if len(l.waysBack) == 0 {
		l.Func.Point.Const = build.Integer(0).Const
		l.Func.Point = nil
	}
}

// startBody fills the function's own frame from its parameters.
func (l *lifter) startBody(act *activation) {
	regs, given := l.addParams()
	block := act.irep.Params().BlockRegister()
	l.push(act, regs[:block+1])
	f := l.frame()
	for r := block + 1; r < l.sharedLocals(); r++ {
		l.set(r, abstract.Nil())
	}
	if l.VM.FramesHoldBlocks && act.irep.NeedsBlock() {
		f.regs[f.blockSlot()] = regs[block]
	}
	if act.isBlock {
		f.regs[f.receiverSlot()] = regs[block+1]
	} else {
		l.countRun(act.method)
	}
	l.resumeRescues()
	l.skipDefaults(given)
}

func (l *lifter) addPoint() {
	l.Func.Point = l.Func.NewValue(guards.Int)
	l.Func.Point.Name = "point"
}

// addParams gives the function its parameters: the registers that ENTER fills, and how many optional arguments it got.
func (l *lifter) addParams() (regs []*value, given *ssa.Value) {
	add := func(rep guards.Rep) *ssa.Value {
		param := l.Func.NewValue(rep)
		l.Func.Params = append(l.Func.Params, param)
		return param
	}
	for r, p := range l.unit.registerProofs() {
		if p.Kinds == types.Nil {
			regs = append(regs, abstract.Nil())
			continue
		}
		param := add(p.BestRep())
		param.IsReassigned = param.Rep == guards.Boxed && l.unit.body.ReassignsArgument(r)
		regs = append(regs, &value{Proof: p, SSA: param})
	}
	regs[0].SSA.Name = "self"
	if l.unit.body.Params().Optional == 0 {
		return regs, build.Integer(0)
	}
	given = add(guards.Int)
	given.Name = "given"
	return regs, given
}

// registerProofs lists those of self, the parameters, the block, and a block's own Proc.
func (u *unit) registerProofs() []proof {
	proofs := append([]proof{u.self}, u.params...)
	if u.isBlock() {
		proofs = append(proofs, abstract.OfKinds(types.Proc))
	}
	return proofs
}

// countRun counts a run of one of the library's own methods, when statistics are on. A script counts for its gems too.
func (l *lifter) countRun(m *program.Method) {
	if l.isOwn(m) || (l.library.IsScript && !isBundled(m)) {
		l.Emit(guards.Mark, ssa.Constant(guards.Token, ssa.Const{Kind: ssa.Counter, Method: m}))
	}
}

// Site is the current instruction. Code of the core has no lines that a gem's author would look for,
// so it counts as the call that led to it.
func (l *lifter) Site(reason report.Reason, detail string) ssa.Site {
	own := l.Func.Method
	site := ssa.Site{Method: own, File: own.File, Line: own.Line, Reason: reason, Detail: detail}
	for depth := range l.st.frames {
		f := &l.st.frames[depth]
		if depth == 0 || (f.method.Library == own.Library && f.insn().Line > 0) {
			site.Method, site.File, site.Line = f.method, f.insn().File, f.insn().Line
		}
	}
	return site
}

// NoteStores adds to the unit's summary.
func (l *lifter) NoteStores(stores *abstract.Stores) {
	if l.unit != nil && l.unit.stores.Add(stores) {
		l.unit.hasGrown = true
	}
}

// IsRunningAny reports whether one of the bodies has a frame on this path.
func (l *lifter) IsRunningAny(bodies map[*rite.Irep]bool) bool {
	return slices.ContainsFunc(l.st.frames, func(f frame) bool { return bodies[f.irep] })
}

// pathEnded is the panic that ends the current path early. Only attempt recovers it.
type pathEnded struct{}

// endPath drops the current path, whose block has its end already or belongs to a walk that will be made again.
func endPath() { panic(pathEnded{}) }

// attempt follows a path until it ends.
func (l *lifter) attempt(st *state, follow func()) {
	defer func() {
		if fault := recover(); fault != nil && fault != (pathEnded{}) {
			panic(fault)
		}
	}()
	l.switchTo(st)
	follow()
}

func (l *lifter) switchTo(st *state) { l.st, l.Path = st, &st.Path }

// Fork follows yes or no, or both with a branch between. Each must end its path.
func (l *lifter) Fork(condition *ssa.Value, chance float64, yes, no func()) {
	if condition.Const != nil {
		if condition.Const.Int != 0 {
			yes()
		} else {
			no()
		}
		return
	}
	st := l.st
	then, otherwise := l.Func.NewBlock(), l.Func.NewBlock()
	st.Block.End = ssa.End{Kind: ssa.Branch, Value: condition, Edges: []*ssa.Block{then, otherwise}, Chance: chance}
	other := st.clone(otherwise)
	st.Block = then
	l.attempt(st, yes)
	l.attempt(other, no)
}
