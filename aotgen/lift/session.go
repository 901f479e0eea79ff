// Package lift turns bytecode into SSA by following it with abstract values. Inlining, unboxing and
// leaving objects unmade all happen here, because each needs what the others have found.
package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// Config is what a gem is lifted for.
type Config struct {
	Program *program.Program
	Library *program.Library
	Types   *oracle.Table
	VM      guards.VM
	// Avoided holds the methods that must run as bytecode, even when native code calls them.
	Avoided map[*program.Method]bool
	// Widened compiles whatever can be, whether it pays or not.
	Widened bool
	Strict  bool
}

// Session lifts the methods of one gem.
type Session struct {
	Config
	units       []*unit
	variants    map[unitKey][]*unit
	unitOf      map[*ssa.Func]*unit
	deps        map[ssa.Dep]*ssa.Dep
	names       map[string]bool
	numbers     map[*rite.Irep]int
	loops       map[*rite.Irep]map[int]int
	outgrows    map[outgrowth]bool
	dooms       map[*rite.Irep][]bool
	unshadowed  map[*rite.Irep]bool // bodies whose frames must all have the one proc
	reflects    map[*rite.Irep]bool
	handwritten map[*rite.Irep]*program.Method
	depth       int
}

// Method is the outcome for one method.
type Method struct {
	*program.Method
	Start  *ssa.Func // nil if it stays bytecode
	Bodies []*ssa.Func
	Reason report.Reason
	Gain   float64
}

// Lift compiles the methods, and whatever they call.
func Lift(config Config, methods []*program.Method) []Method {
	s := &Session{
		Config: config, variants: map[unitKey][]*unit{}, unitOf: map[*ssa.Func]*unit{}, deps: map[ssa.Dep]*ssa.Dep{}, names: map[string]bool{},
		numbers: map[*rite.Irep]int{}, loops: map[*rite.Irep]map[int]int{}, outgrows: map[outgrowth]bool{}, dooms: map[*rite.Irep][]bool{},
		reflects: map[*rite.Irep]bool{}, unshadowed: map[*rite.Irep]bool{}, handwritten: map[*rite.Irep]*program.Method{},
	}
	entries := make([][]*unit, len(methods))
	for i, m := range methods {
		entries[i] = s.entryUnits(m)
	}
	for s.settle(); s.dropLosses(entries); s.settle() {
	}

	results := make([]Method, len(methods))
	for i, m := range methods {
		results[i] = Method{Method: m, Reason: report.TooLarge}
		if len(entries[i]) == 0 && !isTooLarge(m.Body) {
			results[i].Reason = report.Unprofitable
		}
		if len(entries[i]) == 0 || slices.ContainsFunc(entries[i], func(u *unit) bool { return u.hasFault }) {
			continue
		}
		results[i].Gain = entryGain(entries[i])
		for _, u := range entries[i] {
			results[i].Bodies = append(results[i].Bodies, u.fn)
		}
		if results[i].Reason = report.Unprofitable; s.Widened || entries[i][0].resumable {
			results[i].Start, results[i].Reason = s.start(m, entries[i]), ""
		}
	}
	return results
}

// settle lifts units until none relies on what another has since outgrown.
func (s *Session) settle() {
	for again := true; again; {
		again = false
		for i := 0; i < len(s.units); i++ {
			if u := s.units[i]; u.isDirty {
				s.lift(u)
				again = true
			}
		}
	}
}

func isTooLarge(irep *rite.Irep) bool {
	return irep.Params().Positional() >= rite.Packed-1 || len(irep.Insns) > mostSize/4
}

// entryUnits gives a method's units for calls from the VM: one for each class of receiver that would behave differently.
func (s *Session) entryUnits(m *program.Method) (units []*unit) {
	const mostReceivers = 6
	if isTooLarge(m.Body) {
		return nil
	}
	var receivers []proof
	for _, class := range append(s.Program.Descendants(m.Owner), m.Owner) {
		p := proof{kinds: types.Object, class: class}
		if kind := types.KindOf(class.Name); kind != types.Object && class.Attached == nil {
			p = proof{kinds: kind}
		}
		if class == m.Owner || len(receivers) < mostReceivers && class.Lookup(m.Name) != nil && (p.class == nil || s.differsFrom(class, m.Owner)) {
			receivers = append(receivers, p)
		}
	}
	if m.Owner.Name == "Object" || m.Owner.Name == "Kernel" || m.Owner.Name == "BasicObject" {
		receivers = []proof{{kinds: types.Object, class: s.Program.Class("Object")}, anything}
	}
	l := &lifter{Session: s, st: &state{}}
	for _, p := range receivers {
		if p.kinds == types.Float && s.VM.FloatsAreObjects && returnsSelf(m.Body) {
			continue // it would give back another object
		}
		if u := s.unitFor(unitKey{method: m, self: p}, l.paramProofs(m, nil)); !slices.Contains(units, u) {
			u.resumable = true
			units = append(units, u)
		}
	}
	return units
}

func returnsSelf(irep *rite.Irep) bool {
	for i, in := range irep.Insns {
		if in.Op == rite.RetSelf || in.Op == rite.LoadSelf && irep.Insns[i+1].Op == rite.Return || in.Op == rite.Return && in.A == 0 {
			return true
		}
	}
	return false
}

// differsFrom reports whether a class of the gem answers any call of its ancestor's code differently.
func (s *Session) differsFrom(class, ancestor *program.Class) bool {
	if class.IsModule || class.Library != s.Library && (class.Attached == nil || class.Attached.Library != s.Library) {
		return false
	}
	for _, m := range ancestor.Methods {
		differs := false
		if m.Body != nil {
			m.Body.Walk(func(r *rite.Irep) {
				differs = differs || slices.ContainsFunc(r.Insns, func(in rite.Insn) bool {
					return in.Op == rite.Super || (in.Op == rite.SSend || in.Op == rite.SSendB) && (in.Sym == "new" || in.Sym == "class" || class.Lookup(in.Sym) != s.find(ancestor, in.Sym))
				})
			})
		}
		if differs || m.Name != "initialize" && class.Lookup(m.Name) != m {
			return true
		}
	}
	return false
}

// find looks a method up. What includes a module is at least an Object.
func (s *Session) find(class *program.Class, name string) *program.Method {
	if m := class.Lookup(name); m != nil || !class.IsModule {
		return m
	}
	return s.Program.Class("Object").Lookup(name)
}

func (s *Session) isBuiltInC(class *program.Class) bool {
	if class.IsModule || class.Name == "Object" || class.Name == "BasicObject" {
		return false
	}
	for _, m := range class.Methods {
		if m.Kind == program.CFunction {
			return true
		}
	}
	return false
}

// start makes the function that the runtime calls. It picks the unit, guards the arguments and boxes the result.
func (s *Session) start(m *program.Method, units []*unit) *ssa.Func {
	fn := &ssa.Func{Name: s.functionName(m, "_start"), Method: m, IsStart: true, Results: []guards.Rep{guards.Boxed}}
	l := s.newLifter(fn, nil, newMemory())
	fn.Point = fn.NewValue(guards.Int)
	fn.Point.Name = "point"
	entry := fn.NewBlock()
	entry.End = ssa.End{Kind: ssa.Switch, Value: fn.Point}
	follow := func(path func()) *ssa.Block {
		block := fn.NewBlock()
		l.attempt(&state{block: block, checkpoint: &ssa.Exit{}}, path)
		return block
	}
	call := func(u *unit, args []*ssa.Value, point *ssa.Value) {
		if result := l.resultOfCall(&ssa.Instr{Callee: u.fn, Args: args, Point: point, Site: l.site(report.Callee, "")}, u); result != nil {
			boxed := l.box(result)
			l.st.block.End = ssa.End{Kind: ssa.Return, Args: []*ssa.Value{boxed}}
		}
	}

	for _, u := range units {
		if len(u.fn.Resumes) == 0 {
			continue
		}
		first := len(fn.Resumes)
		block := follow(func() {
			var unused []*ssa.Value
			for _, p := range u.fn.Params {
				unused = append(unused, ssa.Nil(p.Rep))
			}
			call(u, unused, l.emit(guards.SmallSub, fn.Point, intValue(int64(first)).ssa))
		})
		for _, resume := range u.fn.Resumes {
			if resume.Point += first; s.unshadowed[resume.Hooks[0].Body] {
				resume.Hooks = nil
			}
			fn.Resumes = append(fn.Resumes, resume)
			entry.End.Cases, entry.End.Edges = append(entry.End.Cases, int64(resume.Point)), append(entry.End.Edges, block)
		}
	}
	entry.End.Edges = append(entry.End.Edges, follow(func() {
		params := m.Body.Params()
		regs := make([]*value, params.BlockRegister()+1)
		for r := range regs {
			regs[r] = unknown(l.emit(guards.Argument, ssa.Token(r)), types.Claim{})
		}
		regs[len(regs)-1].kinds = types.Proc | types.Nil
		var receivers []proof
		for _, u := range units {
			receivers = append(receivers, u.self)
		}
		l.split(regs[0], receivers, func(self *value) {
			u := units[slices.IndexFunc(units, func(u *unit) bool { return self.implies(u.self) })]
			call(u, l.argumentsFor(u, regs, l.emit(guards.Given)), nil)
		}, nil)
	}))
	return fn
}
