package lift

// Where flash is scarce and all that starts the code is known, a root is kept only if the VM or native code gets to it
// often enough. The search follows two kinds of code: bytecode that the VM runs, whose calls need entries, and units,
// whose calls need none, but whose exits lead to more bytecode. It goes by names, and a mistake costs only speed.

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// heat says how often the VM runs a piece of bytecode.
type heat int

const (
	settingUp heat = iota // before the main loop, in loops of its own too
	once
	often
)

type reach struct {
	*session
	isCalled map[*root]bool // by the VM
	isFound  map[*root]bool // by native code
	isLive   map[*unit]bool
	hasRun   map[stretch]bool
	running  []*rite.Irep

	sendsByName bool // any Symbol may name a method that is called

	mainGain float64 // the largest of what runs often; set-up code has to beat it
}

type stretch struct {
	body *rite.Irep
	heat heat
}

// takersOfNames are the core's methods that call the method which a Symbol names.
var takersOfNames = slices.Concat(sendingNames, []string{"method", "inject", "reduce", "to_proc", "to_enum", "enum_for", "alias_method"})

// dropUnreached takes the ways away from the roots that need none.
func (s *session) dropUnreached(entries []*program.Method) {
	r := &reach{session: s, isCalled: map[*root]bool{}, isFound: map[*root]bool{}, isLive: map[*unit]bool{}, hasRun: map[stretch]bool{}}
	r.sendsByName = slices.ContainsFunc(s.compiled, func(m *program.Method) bool { return mentionsAny(m.Body, takersOfNames) })
	for _, m := range slices.Concat(entries, s.calledUnseen()) {
		r.call(m, often)
	}
	if scopes := s.Program.Scopes(s.library); len(scopes) > 0 {
		top, main := scopes[0], len(scopes[0].Body.Insns)
		if s.library.IsScript {
			main = s.startOfMainLoop(top)
		}
		r.run(top, top.Body, region{first: main, end: len(top.Body.Insns)}, once)
		r.run(top, top.Body, region{end: main}, settingUp)
	}
	for _, root := range s.roots {
		root.isUncalled = !r.isCalled[root]
		root.isWanted = root.isWanted && r.isFound[root]
	}
}

// likelyEntries lists the methods that compute: those that repeat, and those that need neither the VM nor unknown code.
// The others mostly pass work on, and one that waits would take RAM for a shadow whether it ever ran or not.
func (s *session) likelyEntries() (methods []*program.Method) {
	passesWorkOn := func(u *unit) bool { return u.needsVM || u.stores.All }
	for _, r := range s.roots {
		if r.ways.Replaces && (r.repeats() || !slices.ContainsFunc(r.units, passesWorkOn)) {
			methods = append(methods, r.method)
		}
	}
	return methods
}

// calledUnseen lists the methods that C may call, and those of a script that nothing names, as a computed `send` may.
func (s *session) calledUnseen() (methods []*program.Method) {
	isNamed := map[string]bool{"initialize": true}
	for _, m := range s.compiled {
		m.Body.Walk(func(body *rite.Irep) {
			for i := range body.Insns {
				isNamed[calledName(&body.Insns[i])] = true
			}
		})
	}
	for _, m := range s.compiled {
		isCallback := slices.Contains(program.CalledByCore, m.Name) && s.library.IsScript
		if !m.IsScope() && (isCallback || (m.Library.IsScript && !isNamed[m.Name])) {
			methods = append(methods, m)
		}
	}
	return methods
}

// calledName is the method that an instruction calls or, with a Symbol, may have called. It is empty for any other.
func calledName(in *rite.Insn) string {
	if in.Op.IsSend() || in.Op == rite.LoadSym || in.Op == rite.Alias {
		return in.Sym
	}
	return in.Op.Operator()
}

// call follows a call by the VM.
func (r *reach) call(m *program.Method, h heat) {
	if m.Kind != program.Bytecode || program.LoadsCode(m.Name) {
		return
	}
	if slices.Contains(r.running, m.Body) && h == once {
		h = often
	}
	root := r.rootOf[rootKey{method: m, body: m.Body}]
	if original := r.Program.MethodOf(m.Body); root == nil && original != nil {
		root = r.rootOf[rootKey{method: original, body: m.Body}]
	}
	r.start(root, m, m.Body, h)
}

// start follows a whole body that the VM starts. Its root may be nil.
func (r *reach) start(root *root, m *program.Method, body *rite.Irep, h heat) {
	isTakenOver := r.enters(root, h) && (root.ways.Replaces || root.ways.HooksStart)
	if isTakenOver || r.hasRun[stretch{body, h}] {
		return
	}
	r.hasRun[stretch{body, h}] = true
	r.running = append(r.running, body)
	r.run(m, body, region{end: len(body.Insns)}, h)
	r.running = r.running[:len(r.running)-1]
}

// enters keeps a root's ways from the VM, if it has any and they are worth their flash.
func (r *reach) enters(root *root, h heat) bool {
	if root == nil || (!root.ways.Replaces && !root.ways.RunsShadow) {
		return false
	}
	gain := root.bestGain()
	switch {
	case h != often && !root.repeats():
		return false
	case h == settingUp && gain < r.mainGain:
		return false
	case h != settingUp:
		r.mainGain = max(r.mainGain, gain)
	}
	r.isCalled[root] = true
	for _, u := range root.units {
		r.useUnit(u)
	}
	return true
}

// run follows instructions that the VM runs, from one end of a part to the other.
func (r *reach) run(m *program.Method, body *rite.Irep, part region, h heat) {
	regionRoots := map[int]*root{}
	if m.IsScope() && body == m.Body {
		for _, region := range r.regionsOf(m) {
			regionRoots[region.first] = r.rootOf[rootKey{method: m, body: body, region: region}]
		}
	}
	for i := part.first; i < part.end; i++ {
		root := regionRoots[i]
		switch {
		case r.enters(root, h):
			if body.IsInLoop(i) { // the VM runs its first round
				r.runEach(m, body, root.region, min(h, once))
			}
			i = root.region.end - 1
		case h == once && body.IsInLoop(i):
			r.step(m, body, i, often)
		default:
			r.step(m, body, i, h)
		}
	}
}

// runEach follows the calls of a loop's first round. Its blocks, and the loops of its callees, can wait for the second.
func (r *reach) runEach(m *program.Method, body *rite.Irep, part region, h heat) {
	for i := part.first; i < part.end; i++ {
		if in := &body.Insns[i]; in.Op.IsSend() && r.mayWait(in.Sym) {
			r.step(m, body, i, h)
		}
	}
}

// step follows one instruction that the VM runs.
func (r *reach) step(m *program.Method, body *rite.Irep, index int, h heat) {
	if body.IsDoomed(index) {
		return // it only makes an error's message
	}
	in := &body.Insns[index]
	switch in.Op {
	case rite.Block, rite.Lambda:
		if h != settingUp || !r.isGivenToIterator(m, body, index) {
			h = often
		}
		root := r.rootOf[rootKey{method: r.Program.MethodOf(body), body: body.Child(in)}]
		r.isFound[root] = r.isFound[root] || h == often
		if root != nil && root.ways.IsTarget && h == often {
			r.find(root)
		}
		r.start(root, m, body.Child(in), h)
	case rite.Exec:
		if scope := r.Program.MethodOf(body.Child(in)); scope != nil {
			r.start(nil, scope, scope.Body, h)
		}
	case rite.LoadSym:
		if r.sendsByName || body.Insns[index+1].PassesBlock() {
			r.callAll(r.Program.Definers(in.Sym), often)
		}
	case rite.Alias:
		r.callAll(r.Program.Definers(in.Sym), often)
	case rite.Super:
		r.callAll(r.overriddenBy(m), h)
	default:
		r.callAll(r.calleesOf(m, body, index), h)
	}
}

func (r *reach) callAll(methods []*program.Method, h heat) {
	for _, m := range methods {
		r.call(m, h)
	}
}

// isGivenToIterator reports whether a block seems to go to a method of the core that calls it, and does not keep it.
func (s *session) isGivenToIterator(m *program.Method, body *rite.Irep, index int) bool {
	send := &body.Insns[index+1]
	if !send.PassesBlock() {
		return false
	}
	if send.Sym == "new" {
		return s.classIn(m, body, index+1, send.A) == s.Program.Class("Array")
	}
	return slices.ContainsFunc(s.Program.Definers(send.Sym), func(m *program.Method) bool { return isBundled(m) && m.Kind == program.Bytecode })
}

// find follows a call that native code makes through a target.
func (r *reach) find(root *root) {
	r.isFound[root] = true
	if root.ways.IsTarget {
		for _, u := range root.units {
			r.useUnit(u)
		}
	}
}

// useUnit follows native code.
func (r *reach) useUnit(u *unit) {
	if r.isLive[u] || u.isGivenUp {
		return
	}
	r.isLive[u] = true
	// Its ways back are reached through its root.
	if u.isEntry && len(u.waysBack) > 0 && (u.needsVM || u.hasLoop()) {
		r.enters(r.rootOf[u.rootKey], often)
	}
	for _, root := range u.wanted {
		r.find(root)
		if root.isBlock() || !root.ways.IsTarget {
			r.start(root, root.method, root.body, often)
		}
	}
	for _, b := range u.fn.ReversePostorder() {
		for _, in := range b.Instrs {
			if callee := r.unitOf[in.Callee]; callee != nil {
				r.useUnit(callee)
				if callee.needsVM {
					r.leave(u, in.Unwind)
				}
			}
		}
		isExpected := slices.Contains([]report.Reason{report.CallsVM, report.Closure, report.Instruction}, b.End.Site.Reason)
		if b.End.Kind == ssa.Leave && isExpected {
			r.leave(u, b.End.Exit)
		}
	}
}

// leave follows the VM from an exit, in each frame until a hook takes that back.
func (r *reach) leave(u *unit, exit *ssa.Exit) {
	if exit == nil || len(exit.Frames) == 0 {
		return
	}
	isHooked := map[*rite.Insn]bool{}
	for _, resume := range u.fn.Resumes {
		for _, hook := range resume.Hooks {
			isHooked[hook.Insn] = !hook.IsBefore
		}
	}
	for depth, frame := range exit.Frames {
		body, m := frame.Body, r.Program.MethodOf(frame.Body)
		end := len(body.Insns)
		if depth == 0 && !u.region.isWhole() {
			end = u.region.end
		}
		isSeen := map[int]bool{}
		var follow func(index int)
		follow = func(index int) {
			if m == nil || index < 0 || index >= end || isSeen[index] {
				return
			}
			isSeen[index] = true
			r.step(m, body, index, often)
			if !isHooked[&body.Insns[index]] {
				for _, next := range body.Successors(index) {
					follow(next)
				}
			}
		}
		index := body.Index(frame.PC)
		isPaused := depth < len(exit.Frames)-1 || exit.Callee != nil
		if !isPaused || index < 1 || !isHooked[&body.Insns[index-1]] {
			follow(index)
		}
	}
}
