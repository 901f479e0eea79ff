package lift

// A root is a body that the runtime can start: a method, a block, or a region of a script's scope. Which of the
// ways to it are worth having is decided when its units have been lifted.

import (
	"maps"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

type root struct {
	rootKey
	units []*unit // one for each class of receiver that would behave differently

	mayReplace bool // a C function may take the method's place
	mayHook    bool // the VM may run it with hooks
	isWanted   bool // a call may find it at run time
	isUncalled bool // the VM gets to it too seldom, if at all
	isLeftInto bool // it is another gem's, and an exit may leave the VM in one of its loops
	ways       ssa.Ways
}

type rootKey struct {
	method *program.Method
	body   *rite.Irep
	region region
}

func (k rootKey) isBlock() bool { return k.body != k.method.Body }

// rootFor finds or makes a root.
func (s *session) rootFor(key rootKey) *root {
	if r := s.rootOf[key]; r != nil {
		return r
	}
	r := &root{rootKey: key, mayHook: s.canHook(key)}
	s.rootOf[key] = r
	s.roots = append(s.roots, r)
	r.units = s.entryUnits(key)
	for _, u := range r.units {
		u.isEntry = s.isCompiled[key.method]
		u.isDirty = u.isDirty || u.isEntry // it may have been lifted as a callee, without ways back
	}
	return r
}

// canHook reports whether a shadow of the body can be put where the VM would run the body.
func (s *session) canHook(key rootKey) bool {
	m := key.method
	if !s.isCompiled[m] || (m.IsScope() && !m.Library.IsScript) {
		return false
	}
	// A shadow gets to the VM as a child of its parent's, from a method's or from the top level's.
	for body := key.body; body != m.Outermost().Parent; body = body.Parent {
		around := s.Program.MethodOf(body)
		if !canShadow(body) || (m.IsScope() && (around == nil || !around.IsScope())) {
			return false
		}
	}
	return true
}

// wantTargets has the methods compiled or listed, so that lookups at run time can find them.
func (l *lifter) wantTargets(methods []*program.Method) {
	for _, m := range methods {
		switch {
		case m.Kind == program.Bytecode:
			r := l.rootFor(rootKey{method: m, body: m.Body})
			r.isWanted = true
			l.wantWaysBack(m)
			l.unit.want(r)
		case m.Kind == program.CFunction, isOfRecord(m):
			if !slices.Contains(l.lights, m) {
				l.lights = append(l.lights, m)
			}
		}
	}
}

// letBlockEscape has a block compiled on its own, for the Proc that this function or the VM makes of it.
func (l *lifter) letBlockEscape(body *rite.Irep) {
	l.wantBlock(body)
	if r := l.rootOf[rootKey{method: l.Program.MethodOf(body), body: body}]; r != nil && l.unit != nil {
		l.unit.want(r)
	}
}

func (u *unit) want(r *root) {
	if !slices.Contains(u.wanted, r) {
		u.wanted = append(u.wanted, r)
	}
}

// wantWaysBack gives another gem's method a function of its own to come back to, since native code runs its loops.
func (s *session) wantWaysBack(m *program.Method) {
	mayLoop := m.Body.HasLoop() || (len(m.Body.Children) > 0 && s.Policy.UsesOthersWaysBack())
	if s.isOwn(m) || isBundled(m) || !mayLoop || m.Name != m.Original || m.Owner.Name == "" {
		return
	}
	r := s.rootFor(rootKey{method: m, body: m.Body})
	if !r.isLeftInto {
		r.isLeftInto = true
		for _, u := range r.units {
			u.isEntry, u.isDirty = true, true
		}
	}
}

// wantBlock has a block compiled on its own, since a real Proc may be made of it. It says whether it is a new root.
func (s *session) wantBlock(body *rite.Irep) bool {
	m := s.Program.MethodOf(body)
	if m == nil || m.Owner.Name == "" || s.avoids(m) || s.rootOf[rootKey{method: m, body: body}] != nil {
		return false
	}
	s.rootFor(rootKey{method: m, body: body}).isWanted = true
	s.hasBlocks = true
	for _, u := range s.waitForBlocks {
		u.isDirty = true
		maps.DeleteFunc(u.decisions.causes, func(d decision, _ ssa.Site) bool { return d.verdict == leaveCallToVM })
	}
	s.waitForBlocks = nil
	return true
}

// hasBlockTargets reports whether a Proc can have native code at all. If not, u is lifted again when one can.
func (s *session) hasBlockTargets(u *unit) bool {
	// Each block of a script is inlined or compiled, so waiting would only make its callers look like losses.
	if s.library.IsScript && s.library.Code.Anywhere(func(body *rite.Irep) bool { return len(body.Blocks()) > 0 }) {
		return true
	}
	if !s.hasBlocks {
		s.waitForBlocks = append(s.waitForBlocks, u)
	}
	return s.hasBlocks
}

// wantOtherBlocks finds the library's blocks that no code which will run has inlined, and says whether there were any.
func (s *session) wantOtherBlocks() (hasFound bool) {
	isInlined := map[*rite.Irep]bool{}
	for _, u := range s.units {
		if (u.isEntry || len(u.users) > 0) && !u.isGivenUp {
			maps.Copy(isInlined, u.inlinedBlocks)
		}
	}
	var visit func(m *program.Method, body *rite.Irep)
	visit = func(m *program.Method, body *rite.Irep) {
		for _, block := range body.Blocks() {
			if isInlined[block] || s.rootOf[rootKey{method: m, body: block}] != nil {
				visit(m, block)
			} else if s.wantBlock(block) {
				hasFound = true // lifting it may inline those inside
			}
		}
	}
	for _, m := range s.compiled {
		visit(s.Program.MethodOf(m.Body), m.Body)
	}
	return hasFound
}

// chooseWays decides how the runtime gets to a root.
func (s *session) chooseWays(r *root) {
	r.ways = ssa.Ways{}
	if len(r.units) == 0 || slices.ContainsFunc(r.units, func(u *unit) bool { return u.isGivenUp }) {
		return
	}
	gain := slices.MaxFunc(r.units, func(a, b *unit) int { return int(a.gain - b.gain) }).gain
	hasLoop := slices.ContainsFunc(r.units, (*unit).hasLoop)
	returns := slices.ContainsFunc(r.units, func(u *unit) bool { return u.returns != nil })

	r.mayReplace = r.mayReplace && s.Policy.PaysForEntry(gain, hasLoop, returns)
	r.ways.Gain = s.Policy.EntryGain(gain)
	r.ways.Walked = r.region.walked
	r.ways.IgnoresScope = r.isBlock() && !r.body.Anywhere(looksUp)
	r.ways.NeedsOwnClass = r.isBlock() && r.needsOwnClass()
	r.ways.Replaces = r.mayReplace && !r.isUncalled
	r.ways.IsTarget = r.isWanted && (returns || hasLoop) && (!r.isBlock() || s.callsProcs || s.definesMethods)
	if r.ways.Replaces || !r.mayHook || r.isUncalled {
		return
	}

	// Any other method that gained by a hook at its start would gain more by an entry.
	isLeftToVM := r.isBlock() || s.waits[r.method]
	canHookStart := r.body.Insns[0].Op == rite.Enter && r.body.Params().Optional == 0 && !s.isStrict
	r.ways.HooksStart = isLeftToVM && canHookStart && s.Policy.PaysForHook(gain)
	r.ways.RunsShadow = r.ways.HooksStart || slices.ContainsFunc(r.units, func(u *unit) bool {
		return len(u.waysBack) > 0 && (isLeftToVM || r.method.IsScope() || u.loopPaysForShadow)
	})
}

func (r *root) isReached() bool {
	comesBack := r.isLeftInto && slices.ContainsFunc(r.units, func(u *unit) bool { return u.loopPaysForShadow })
	return r.ways.Replaces || r.ways.RunsShadow || r.ways.IsTarget || comesBack
}

func (u *unit) hasLoop() bool { return slices.ContainsFunc(u.fn.Blocks, (*ssa.Block).IsLoopHeader) }

// repeats reports whether one run of the root may take any time: it loops, or calls itself.
func (r *root) repeats() bool {
	return slices.ContainsFunc(r.units, func(u *unit) bool { return u.hasLoop() || slices.Contains(u.users, u) })
}

// bestGain is the most that native code is expected to save from any of the root's starts and ways back.
func (r *root) bestGain() (gain float64) {
	for _, u := range r.units {
		gain = max(gain, u.gain, u.gainOfWaysBack)
	}
	return gain
}
