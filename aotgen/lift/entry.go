package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/build"
	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

func isTooLarge(body *rite.Irep) bool {
	return body.Params().Positional() >= rite.Packed-1 || len(body.Insns) > policy.MostSize/4
}

// entryUnits gives a method's units for calls from the VM: one for each class of receiver that would behave differently.
func (s *session) entryUnits(m *program.Method) (units []*unit) {
	if isTooLarge(m.Body) {
		return nil
	}
	for _, self := range s.receiversOf(m) {
		if self.Kinds == types.Float && s.VM.FloatsAreObjects && m.Body.ReturnsSelf() {
			continue // it would give back another object
		}
		u := s.unitFor(unitKey{method: m, self: self}, s.paramProofs(m, nil))
		if !slices.Contains(units, u) {
			u.isEntry = true
			units = append(units, u)
		}
	}
	return units
}

func (s *session) receiversOf(m *program.Method) (receivers []proof) {
	if slices.Contains([]string{"Object", "Kernel", "BasicObject"}, m.Owner.Name) {
		return []proof{s.AnyObject(), abstract.Anything}
	}
	for _, class := range s.Program.Descendants(m.Owner) {
		self := instancesOf(class)
		hasRoom := len(receivers) < policy.MostReceivers
		if hasRoom && class.Lookup(m.Name) != nil && (self.Class == nil || s.differsFrom(class, m.Owner)) {
			receivers = append(receivers, self)
		}
	}
	return append(receivers, instancesOf(m.Owner))
}

func instancesOf(class *program.Class) proof {
	if kind := types.KindOf(class.Name); kind != types.Object && class.Attached == nil {
		return abstract.OfKinds(kind)
	}
	return abstract.Like(class)
}

// differsFrom reports whether a class of the gem answers any call of its ancestor's code differently.
func (s *session) differsFrom(class, ancestor *program.Class) bool {
	isOwn := class.Library == s.library || (class.Attached != nil && class.Attached.Library == s.library)
	if class.IsModule || !isOwn {
		return false
	}
	dependsOnClass := func(in rite.Insn) bool {
		if in.Op != rite.SSend && in.Op != rite.SSendB {
			return in.Op == rite.Super
		}
		return in.Sym == "new" || in.Sym == "class" || class.Lookup(in.Sym) != ancestor.Find(in.Sym)
	}
	runsDifferently := func(body *rite.Irep) bool { return slices.ContainsFunc(body.Insns, dependsOnClass) }
	for _, m := range ancestor.Methods {
		isOverridden := m.Name != "initialize" && class.Lookup(m.Name) != m
		if isOverridden || (m.Body != nil && m.Body.Anywhere(runsDifferently)) {
			return true
		}
	}
	return false
}

// start makes the function that the runtime calls. It picks the unit, guards the arguments and boxes the result.
func (s *session) start(m *program.Method, units []*unit) *ssa.Func {
	fn := &ssa.Func{Name: s.functionName(m, "_start"), Method: m, IsStart: true, Results: []guards.Rep{guards.Boxed}}
	l := s.newLifter(fn, nil)
	l.addPoint()
	entry := fn.NewBlock()
	entry.End = ssa.End{Kind: ssa.Switch, Value: fn.Point}
	for _, u := range units {
		if len(u.fn.Resumes) > 0 {
			l.startWaysBack(u, &entry.End)
		}
	}
	entry.End.Edges = append(entry.End.Edges, l.startPath(func() { l.startCall(m, units) }))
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
func (l *lifter) startCall(m *program.Method, units []*unit) {
	regs := make([]*value, m.Body.Params().BlockRegister()+1)
	for r := range regs {
		regs[r] = abstract.Unknown(l.Emit(guards.Argument, ssa.Token(r)), types.Claim{})
	}
	regs[len(regs)-1].Kinds = types.Proc | types.Nil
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
