package lift

// Inlining pushes a frame on the lifter's state, and follows the callee's bytecode there and then.
// Its returns arrive at the caller's next instruction. No frame exists at run time unless an exit makes it.

import (
	"fmt"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/build"
	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// outgrowth names a callee that has been seen to grow past an allowance.
type outgrowth struct {
	body      *rite.Irep
	allowance int
}

// siteOf names the activation that the current instruction would start.
func (l *lifter) siteOf(body *rite.Irep) string {
	if l.bodyNumbers[body] == 0 {
		l.bodyNumbers[body] = len(l.bodyNumbers) + 1
	}
	return fmt.Sprintf("%s/%d:%d", l.frame().site, l.frame().index, l.bodyNumbers[body])
}

// callBytecode inlines a method that is written in Ruby, or calls its unit.
func (l *lifter) callBytecode(shared *call, m *program.Method, fact *ssa.Dep) {
	c := new(*shared) // other paths have it too
	site := l.siteOf(m.Body)
	hasProc := slices.ContainsFunc(c.operands(), l.st.HoldsProc)
	isHandwritten := m.Body.Parent == nil
	hasNoFunction := isHandwritten || (m.Library.Bundled && !l.Current(c.receiver).IsResolvable())
	mustInline := hasProc || hasNoFunction
	allowance := l.allowance(c, m, mustInline)
	hasRoom := len(l.st.frames) < policy.MostDepth && allowance > 0 && !l.outgrown[outgrowth{m.Body, allowance}]
	inlines := hasRoom && !l.hasDecided(doNotInline.atSite(site))
	switch {
	case l.hasDecided(l.leftToVM(c, site)):
		cause := l.unit.decisions.causes[l.leftToVM(c, site)]
		l.endPathAtCall(c, report.LeavingAt(report.Note{File: cause.File, Line: cause.Line, Detail: cause.Detail}))
	case !inlines && hasNoFunction:
		l.endPathAtCall(c, "")
	case l.hasRealKeywords(c) && (c.after != nil || isHandwritten) && m.Body.Params().TakesKeywords():
		// No target serves `super` or `new`, so the Hash is passed here.
		l.passKeywords(c, func(c *call) { l.bindAndCall(c, m, fact, site, allowance, inlines) })
		return
	case l.hasRealKeywords(c):
		l.sendAtRunTime(c, ", with keywords in a Hash")
		return
	}
	l.bindAndCall(c, m, fact, site, allowance, inlines)
}

// bindAndCall deals the arguments out, and inlines the method within the allowance or else calls its unit.
func (l *lifter) bindAndCall(c *call, m *program.Method, fact *ssa.Dep, site string, allowance int, inlines bool) {
	b := l.bind(c, m.Body.Params(), true)
	l.enforceSignature(m, b)
	c.opening.Original = m.Original
	l.wantWaysBack(m)
	// `super`, and the constants of a block, go by the class where the method was found, and `private` can copy it to another.
	usesItsClass := len(m.Body.Children) > 0 || m.Body.Has(rite.Super)
	if usesItsClass && !m.Library.Bundled && m.Owner.Name != "" {
		l.Rely(ssa.Dep{Kind: ssa.FindsIn, Receiver: fact.Receiver, Name: fact.Name, After: fact.After, Owner: m.Owner})
	}
	if !inlines {
		l.callUnit(c, m, fact, b)
		return
	}
	c.opening.Dep = l.Rely(*fact)
	l.inline(c, &activation{irep: m.Body, method: m, site: site, opening: c.opening, home: noHome}, b, allowance)
}

// leftToVM is the decision that the VM makes a call, for the class that its receiver has on this path.
func (l *lifter) leftToVM(c *call, site string) decision {
	return decision{verdict: leaveCallToVM, at: place{site: site}, class: l.Current(c.receiver).Class}
}

// operands lists the values that a call passes, with nil for those that it lacks.
func (c *call) operands() []*value {
	return append([]*value{c.receiver, c.block, c.keywords}, c.args...)
}

// inline follows a method, and then judges whether the next walk should too.
func (l *lifter) inline(c *call, act *activation, b binding, allowance int) {
	// A loop of the core over an Array that has not been made goes round a known number of times.
	isOverUnmade := l.Current(c.receiver).Shape == abstract.Array && act.method.Library.Bundled
	act.isUnrolled = isOverUnmade && l.Size < policy.RoomySize && !l.hasDecided(doNotUnroll.atSite(act.site))

	ifAlwaysLeaves := l.leftToVM(c, act.site)
	vmCalls, fallbacks, size := l.vmCalls, l.fallbacks, l.Size
	l.enter(act, b, c.receiver, c.block)
	if l.mustRestart {
		return
	}
	if l.Size-size > allowance {
		l.outgrown[outgrowth{act.irep, allowance}] = true
		l.restart("an inlined method has grown too large")
		return
	}
	// A callee that always leaves is better called by the VM, from a frame that native code can come back to.
	// An endless loop never gets to its end either, but need not leave.
	hasOnlyFallbacks := l.vmCalls-vmCalls <= l.fallbacks-fallbacks
	if l.vmCalls > vmCalls && act.alwaysLeaves() && !(hasOnlyFallbacks && act.loopsForEver()) {
		l.decideFor(ifAlwaysLeaves, l.lastVMCall)
	}
}

// alwaysLeaves reports whether no path has got to the activation's end, or round one of its loops.
func (act *activation) alwaysLeaves() bool { return !act.wasLeft || act.hasUnclosedLoop() }

func (act *activation) loopsForEver() bool {
	return !act.wasLeft && len(act.loops) > 0 && !act.hasUnclosedLoop()
}

func (act *activation) hasUnclosedLoop() bool {
	for _, lp := range act.loops {
		if !lp.isClosed {
			return true
		}
	}
	return false
}

func (l *lifter) allowance(c *call, m *program.Method, mustInline bool) int {
	isUnmade := func(v *value) bool { return !l.Current(v).Exists() }
	isName := func(v *value) bool {
		_, isConstant := l.Current(v).ConstantSymbol()
		return isConstant
	}
	return l.Policy.Allowance(policy.Call{
		Name: m.Name, Body: m.Body, IsCore: m.Library.Bundled,

		MustInline:      mustInline,
		HasBlock:        c.block != nil,
		HasUnmadeObject: isUnmade(c.receiver) || c.keywords != nil || slices.ContainsFunc(c.args, isUnmade),
		IsOnUnmadeSelf:  l.Current(c.receiver).Shape == abstract.Instance,
		HasConstantName: slices.ContainsFunc(c.args, isName),

		Running:       l.timesRunning(m),
		Depth:         len(l.st.frames),
		FunctionSize:  l.Size,
		IsInLoop:      l.isInLoop(),
		IsInShortLoop: slices.ContainsFunc(l.st.frames, func(f frame) bool { return f.irep.IsInLoopShorterThan(f.index, policy.ObjectBody) }),
	})
}

// timesRunning counts the frames by which a call of m would be a recursion.
func (l *lifter) timesRunning(m *program.Method) (count int) {
	for _, f := range l.st.frames {
		if f.irep == m.Body {
			count++
		} else if f.isBlock && !f.method.Library.Bundled && m.Library.Bundled {
			count = 0 // the core has not called itself
		}
	}
	return count
}

func (l *lifter) isInLoop() bool {
	return slices.ContainsFunc(l.st.frames, func(f frame) bool { return f.isInLoop() })
}

// enter pushes a frame and follows it until every path has left it.
func (l *lifter) enter(act *activation, b binding, receiver, block *value) {
	if !act.isBlock {
		l.countRun(act.method)
	}
	l.push(act, b.regs)
	f := l.frame()
	f.regs[f.receiverSlot()] = receiver
	mayOrphanBlock := l.Func.SharesFrame && f.depth == 1
	if l.VM.FramesHoldBlocks || mayOrphanBlock || act.fills {
		f.regs[f.blockSlot()] = block
	}
	l.skipDefaults(build.Integer(int64(b.given)))
	l.run(act)
	l.openDeadEnd(act)
}

func (l *lifter) push(act *activation, regs []*value) {
	act.depth, act.pending, act.loops = len(l.st.frames), map[int][]*state{}, map[int]*loop{}
	slots := max(act.irep.Registers(), len(regs)) + extraSlots
	l.st.frames = append(l.st.frames, frame{activation: act, regs: make([]*value, slots)})
	l.frame().forgetEnv()
	l.Func.Depth = max(l.Func.Depth, len(l.st.frames))
	l.Save(2 * policy.BytecodeCost(rite.Return))
	for r, v := range regs {
		l.set(r, l.Claimed(v, l.oracle.Param(act.irep, r)))
	}
}
