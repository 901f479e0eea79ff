package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/build"
	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

func isTooLarge(body *rite.Irep) bool {
	return body.Params().Positional() >= rite.Packed-1 || len(body.Insns) > policy.MostSize/4
}

// entryUnits gives a root's units: one for each class of receiver that would behave differently.
func (s *session) entryUnits(key rootKey) (units []*unit) {
	if key.region.isWhole() && isTooLarge(key.body) {
		return nil
	}
	for _, self := range s.receiversOf(key) {
		if self.Kinds == types.Float && s.VM.FloatsAreObjects && key.body.ReturnsSelf() {
			continue // it would give back another object
		}
		u := s.unitFor(unitKey{rootKey: key, self: self}, s.paramProofs(key, nil))
		u.sharesFrame = u.sharesFrame || !key.region.isWhole()
		if !slices.Contains(units, u) {
			units = append(units, u)
		}
	}
	return units
}

// start makes the function that the runtime calls. It picks the unit, guards the arguments and boxes the result.
func (s *session) start(r *root) *ssa.Func {
	fn := &ssa.Func{Name: s.functionName(r.rootKey, "_start"), Method: r.method, Body: r.body, IsStart: true, Results: []guards.Rep{guards.Boxed}}
	l := s.newLifter(fn, nil)
	l.addPoint()
	entry := fn.NewBlock()
	entry.End = ssa.End{Kind: ssa.Switch, Value: fn.Point}
	for _, u := range r.units {
		if len(u.fn.Resumes) > 0 {
			l.startWaysBack(u, &entry.End)
		}
	}
	entry.End.Edges = append(entry.End.Edges, l.startPath(func() {
		if !r.ways.Replaces && !r.ways.HooksStart && !r.ways.IsTarget {
			l.EndColdPath(report.Returns, "")
		}
		l.startCall(r)
	}))
	fn.Ways, fn.SharesFrame = r.ways, slices.ContainsFunc(r.units, func(u *unit) bool { return u.sharesFrame })
	return fn
}

// startPath follows a path of a start function. Its guards decline: the VM keeps what it had.
func (l *lifter) startPath(follow func()) *ssa.Block {
	block := l.Func.NewBlock()
	l.attempt(&state{Path: build.Path{Block: block}, checkpoint: &ssa.Exit{}}, follow)
	return block
}

// startWaysBack adds a unit's ways back to the start function's switch, numbered after those that it has.
func (l *lifter) startWaysBack(u *unit, points *ssa.End) {
	first := len(l.Func.Resumes)
	block := l.startPath(func() {
		var unused []*ssa.Value
		for _, param := range u.fn.Params {
			unused = append(unused, ssa.Nil(param.Rep))
		}
		l.callAndReturn(u, unused, l.Emit(guards.SmallSub, l.Func.Point, build.Integer(int64(first))))
	})
	for _, resume := range u.fn.Resumes {
		resume.Point += first
		if l.unshadowed[resume.Hooks[0].Body] {
			resume.Hooks = nil
		}
		l.Func.Resumes = append(l.Func.Resumes, resume)
		points.Cases = append(points.Cases, int64(resume.Point))
		points.Edges = append(points.Edges, block)
	}
}

// startCall follows an ordinary call to the unit for its receiver.
func (l *lifter) startCall(r *root) {
	units := r.units
	regs := make([]*value, len(units[0].registerProofs()))
	for i := range regs {
		regs[i] = abstract.Unknown(l.Emit(guards.Argument, ssa.Token(i)), types.Claim{})
	}
	regs[r.body.Params().BlockRegister()].Kinds = types.Proc | types.Nil
	if r.isBlock() {
		regs[len(regs)-1].Kinds = types.Proc
	}
	var receivers []proof
	for _, u := range units {
		receivers = append(receivers, u.self)
	}
	l.Split(regs[0], receivers, func(self *value) {
		u := units[slices.IndexFunc(receivers, self.Implies)]
		l.callAndReturn(u, l.argumentsFor(u, regs, l.Emit(guards.Given)), nil)
	}, nil)
}

func (l *lifter) callAndReturn(u *unit, args []*ssa.Value, point *ssa.Value) {
	result := l.resultOfCall(&ssa.Instr{Callee: u.fn, Args: args, Point: point, Site: l.Site(report.Callee, "")}, u)
	if result != nil {
		boxed := l.Box(result)
		l.Path.Block.End = ssa.End{Kind: ssa.Return, Args: []*ssa.Value{boxed}}
	}
}
