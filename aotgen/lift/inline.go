package lift

import (
	"fmt"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// Limits on inlining. Sizes count instructions.
const (
	mostDepth  = 14
	mostSize   = 40000 // of one function, past which it is given up
	roomySize  = 1500  // past which a function only inlines what it must
	tinyBody   = 16
	smallBody  = 40
	objectBody = 120 // for a callee that is given, or makes, an object that need not be made
	// What a callee may grow to, with all that it inlines in turn.
	plainGrowth  = 160
	objectGrowth = 700
)

// outgrowth names a callee that has been seen to grow past an allowance.
type outgrowth struct {
	body      *rite.Irep
	allowance int
}

// binding is what ENTER leaves: the registers up to the block's, and how many optional arguments were given.
type binding struct {
	regs  []*value
	given int
}

// bind does what ENTER does. It leaves a call that would raise, or that VMs treat differently, to the VM.
func (l *lifter) bind(c *call, params rite.Params, isStrict bool) binding {
	args := c.args
	if c.packed != nil {
		args = l.unpack(c, params, isStrict)
	}
	keywords := l.now(c.keywords)
	if keywords != nil && !params.TakesKeywords() {
		switch {
		case len(keywords.parts) > 0 && l.VM.OverlooksKeywords && isStrict && params.Positional() == params.Required:
			l.leave(report.CallsVM, l.describe(c)+", with keywords for a Hash")
		case len(keywords.parts) > 0:
			args = append(slices.Clone(args), keywords)
		case !c.wasPacked:
			l.leave(report.CallsVM, l.describe(c)+", with empty keywords")
		}
	}
	least, most := params.Required+params.Post, params.Required+params.Optional+params.Post
	if !isStrict && params.Positional() > 1 && len(args) == 1 {
		args = l.spreadForBlock(args[0], params)
	}
	if params.Positional() >= rite.Packed-1 || len(args) >= rite.Packed-1 || params.NoBlock && c.block != nil || !isStrict && params.Post > 0 && len(args) < least {
		l.leave(report.CallsVM, l.describe(c))
	}
	if isStrict && (len(args) < least || !params.Rest && len(args) > most) {
		l.abandon(report.Raises, "the wrong number of arguments")
	}
	if !params.Rest && len(args) > most {
		args = args[:most]
	}

	leading := min(len(args)-params.Post, params.Required+params.Optional)
	b := binding{regs: append([]*value{c.receiver}, args[:leading]...), given: max(leading-params.Required, 0)}
	for len(b.regs) <= params.Required+params.Optional {
		b.regs = append(b.regs, nilValue())
	}
	if params.Rest {
		b.regs = append(b.regs, l.arrayOf(args[leading:len(args)-params.Post]))
	}
	b.regs = append(b.regs, args[len(args)-params.Post:]...)
	c.opening = ssa.Opening{Offset: c.dest, Positional: params.Positional()}
	if params.TakesKeywords() {
		c.opening.HasKeywords = l.VM.FlagsKeywords || keywords != nil && len(keywords.parts) > 0
		switch {
		case keywords == nil, !c.opening.HasKeywords:
			keywords = hashValue(nil, nil)
		case params.Keywords > 0 && l.VM.CopiesKeywords:
			keywords = hashValue(keywords.names, keywords.parts)
		}
		b.regs = append(b.regs, keywords)
	}
	b.regs = append(b.regs, orNil(c.block))
	return b
}

// unpack gives the elements of a splat, for a callee that takes a fixed number.
func (l *lifter) unpack(c *call, params rite.Params, isStrict bool) []*value {
	if !isStrict || params.Positional() != params.Required || c.keywords != nil && len(c.keywords.parts) > 0 && !params.TakesKeywords() {
		l.leave(report.CallsVM, l.describe(c)+", with a splat")
	}
	// The next pass reads the elements where this one copied them.
	if key, ok := l.splats[c.packed.ssa]; ok {
		l.memory.spreads[key], l.isStale = params.Required, true
	}
	return l.elements(c.packed, params.Required)
}

// spreadForBlock gives the arguments of a block with several parameters that is given one.
func (l *lifter) spreadForBlock(v *value, params rite.Params) []*value {
	v = l.now(v)
	switch expected := v.expected().Kinds; {
	case v.shape == array:
		return v.parts
	case expected&v.kinds&types.Array == 0:
		if v = l.proveKind(v, types.Any&^types.Array); v.kinds&types.Object != 0 && v.shape == real {
			l.require(l.not(l.emit(guards.IsBuiltFrom[types.Array], v.ssa)), report.WrongType, "a subclass of Array")
		}
		return []*value{v}
	case params.Positional() != params.Required:
		l.leave(report.CallsVM, "a block that takes an Array apart into optional or rest parameters")
	}
	v = l.proveKind(v, types.Array)
	parts := make([]*value, params.Required)
	for i := range parts {
		parts[i] = l.element(v, intValue(int64(i)))
	}
	return parts
}

func (l *lifter) siteOf(body *rite.Irep) string {
	if l.numbers[body] == 0 {
		l.numbers[body] = len(l.numbers) + 1
	}
	return fmt.Sprintf("%s/%d:%d", l.frame().site, l.frame().index, l.numbers[body])
}

func (l *lifter) callBytecode(c *call, m *program.Method, dep *ssa.Dep) {
	site := l.siteOf(m.Body)
	holdsProc := func(v *value) bool { return l.st.holds(v, (*value).isProc) }
	hasProc := holdsProc(c.receiver) || holdsProc(c.block) || holdsProc(c.keywords) || slices.ContainsFunc(c.args, holdsProc)
	mustInline := hasProc || m.Body.Parent == nil || !l.now(c.receiver).resolvable()
	allowance := l.allowance(c, m, mustInline)
	inlines := !l.memory.noInline[site] && len(l.st.frames) < mostDepth && allowance > 0 && !l.outgrows[outgrowth{m.Body, allowance}]
	if !inlines && mustInline {
		reason := report.CallsVM
		if hasProc {
			reason = report.Closure
		}
		l.leave(reason, l.describe(c))
	}
	b := l.bind(c, m.Body.Params(), true)
	l.enforceSignature(m, b)
	c.opening.Original = m.Original
	// `super`, and the constants of a block, go by the class where the method was found, and `private` can copy it to another.
	if !m.Library.Bundled && m.Owner.Name != "" && (len(m.Body.Children) > 0 || callsSuper(m.Body)) {
		l.rely(ssa.Dep{Kind: ssa.FindsIn, Receiver: dep.Receiver, Name: dep.Name, After: dep.After, Owner: m.Owner})
	}
	if !inlines {
		l.callUnit(c, m, dep, b)
		return
	}
	c.opening.Dep = l.rely(*dep)
	act := &activation{irep: m.Body, method: m, site: site, opening: c.opening, home: -1}
	// A loop of the core over an array that has not been made goes round a known number of times.
	act.unrolls = l.now(c.receiver).shape == array && m.Library.Bundled && !l.memory.noUnroll[site] && l.size < roomySize

	callOuts, size := l.callOuts, l.size
	l.enter(act, b, c.receiver, c.block)
	if l.size-size > allowance && !l.isStale {
		l.outgrows[outgrowth{m.Body, allowance}], l.isStale = true, true
	}
	// A callee that always leaves is better called by the VM, from a frame that native code can come back to.
	neverLoops := false
	for _, lp := range act.loops {
		neverLoops = neverLoops || !lp.isClosed
	}
	if l.callOuts > callOuts && (!act.wasLeft || neverLoops) && !l.isStale {
		l.memory.noInline[site], l.isStale = true, true
	}
}

// allowance gives how much an inlined callee may add to the function: nothing if it should be called instead.
func (l *lifter) allowance(c *call, m *program.Method, must bool) int {
	running := 0
	for _, f := range l.st.frames {
		if f.irep == m.Body {
			running++
		} else if f.isBlock && !f.method.Library.Bundled && m.Library.Bundled {
			running = 0 // the core has not called itself
		}
	}
	size, hasLoop := len(m.Body.Insns), len(l.loopEnds(m.Body)) > 0
	isUnmade := func(v *value) bool { return l.now(v).shape != real && l.now(v).shape != owned }
	allow := func(condition bool, growth int) int {
		if condition {
			return growth
		}
		return 0
	}
	switch {
	case must:
		return allow(running == 0 || (m.Library.Bundled || !slices.Contains(m.Body.Syms, m.Name)) && l.size < 4*roomySize, mostSize)
	case c.block == nil && m.Library.Bundled && slices.Contains(m.Body.Syms, "to_enum") && running == 0:
		return allow(l.size < roomySize, mostSize) // only the making of an Enumerator is left of it
	case running > 0:
		// One round of a small recursion inside itself halves its calls.
		return allow(running == 1 && len(l.st.frames) == 1 && size <= smallBody && !hasLoop && !m.Body.Captures() && !l.VM.Bits32, plainGrowth)
	case l.VM.Bits32 && (hasLoop || size > smallBody || size > tinyBody && !l.isInLoopOf(objectBody)):
		return 0 // flash is scarce
	case isUnmade(c.receiver) || c.keywords != nil || m.Body.Params().Rest || m.Body.Params().TakesKeywords() || slices.ContainsFunc(c.args, isUnmade):
		return allow(size <= objectBody && l.size < roomySize || size <= tinyBody && l.size < 4*roomySize, objectGrowth)
	case size <= tinyBody && !m.Body.Captures():
		return allow(l.size < 4*roomySize, plainGrowth)
	}
	return allow(size <= smallBody && l.size < roomySize && !hasLoop && !m.Body.Captures() && (len(l.st.frames) < 4 || l.isInLoop()) && !l.VM.Bits32, plainGrowth)
}

func (l *lifter) isInLoop() bool { return l.isInLoopOf(mostSize) }

func (l *lifter) isInLoopOf(size int) bool {
	return slices.ContainsFunc(l.st.frames, func(f frame) bool { return l.loopsAround(&f, size) })
}

// loopsAround reports whether a loop or a retry, of at most that many instructions, lies around a frame's current one.
func (l *lifter) loopsAround(f *frame, size int) bool {
	for header, end := range l.loopEnds(f.irep) {
		if header <= f.index && f.index <= end && end-header < size {
			return true
		}
	}
	return false
}

// enter pushes a frame and follows it until every path has left it.
func (l *lifter) enter(act *activation, b binding, receiver, block *value) {
	if !act.isBlock && act.method.Library == l.Library {
		l.emit(guards.Mark, ssa.Constant(guards.Token, ssa.Const{Kind: ssa.Counter, Method: act.method}))
	}
	l.push(act, b.regs)
	f := l.frame()
	f.regs[f.receiverSlot()] = receiver
	if l.VM.FramesHoldBlocks {
		f.regs[f.blockSlot()] = block
	}
	l.start(intValue(int64(b.given)).ssa)
	l.run(act)
}

func (l *lifter) push(act *activation, regs []*value) {
	act.depth, act.pending, act.loops = len(l.st.frames), map[int][]*state{}, map[int]*loop{}
	l.st.frames = append(l.st.frames, frame{activation: act, regs: make([]*value, max(act.irep.Registers(), len(regs))+2)})
	l.fn.Depth = max(l.fn.Depth, len(l.st.frames))
	l.st.block.Saved += 2 * bytecodeCost(rite.Return)
	for r, v := range regs {
		if v = l.now(v); r > 0 && !v.claim.Known() {
			v = l.st.become(v, v.withClaim(l.Types.Param(act.irep, r)))
		}
		l.set(r, v)
	}
}

// start goes to the code after ENTER, past the defaults of the arguments that were given.
func (l *lifter) start(given *ssa.Value) {
	irep := l.frame().irep
	if irep.Insns[0].Op != rite.Enter {
		l.arrive(0)
		return
	}
	l.switchOn(given, irep.Params().Optional+1, func(i int) { l.arrive(1 + i) })
}

// callProc inlines a block. One that exists already is the VM's to call.
func (l *lifter) callProc(c *call) {
	proc := l.now(c.receiver)
	if !proc.isProc() {
		l.leave(report.CallsVM, "a block that the caller gave")
	}
	site := l.siteOf(proc.body)
	running := slices.ContainsFunc(l.st.frames, func(f frame) bool { return f.irep == proc.body && f.home == proc.home && f.symbol == "" })
	if running || l.memory.noInline[site] || len(l.st.frames) >= 2*mostDepth {
		l.leave(report.Closure, "a block that calls itself or returns a block")
	}
	c = new(*c)
	act := &activation{irep: proc.body, site: site, isBlock: true, isLambda: proc.flag, home: proc.home}
	if proc.shape == symbolProc {
		act.method, act.home, act.symbol = l.Program.MethodOf(proc.body), -1, proc.text
		c.receiver = symbolValue(proc.text)
	} else {
		act.method = l.st.frames[proc.home].method
		c.receiver = l.getAt(proc.home, 0)
	}
	b := l.bind(c, proc.body.Params(), proc.flag)
	act.opening = c.opening
	l.enter(act, b, proc, c.block)
}

// enforceSignature leaves a call that aot_strict may refuse to the VM, where the method's entry raises.
func (l *lifter) enforceSignature(m *program.Method, b binding) {
	if !l.Strict {
		return
	}
	params := m.Body.Params()
	for _, declared := range l.Types.Declared(m) {
		if r := declared.Register; r > params.Positional() || r > params.Required+b.given && r <= params.Required+params.Optional {
			continue
		}
		fits := ssa.Bool(guards.Bool, false)
		for _, name := range declared.Classes {
			if class := l.Program.Class(name); class != nil {
				fits = l.or(fits, l.isA(b.regs[declared.Register], class).ssa)
			} else {
				fits = ssa.Bool(guards.Bool, true)
			}
		}
		l.require(fits, report.Raises, "an argument contradicts the signature")
	}
}
