package lift

import (
	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/build"
	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// Where Array#initialize is written in C, the VM calls the block of Array.new(n) { } from C. Native code follows the
// bytecode of Integer#times in its place, and appends what the block returns. An exit describes that frame as the C
// function's, and the runtime does the rest of its work (mrbaot_filling.c). The invariant: the Array's length is the
// number of calls of the block that have ended.

// fillFromBlock lifts such a call, and says whether it had a way to.
func (l *lifter) fillFromBlock(c *call, fact *ssa.Dep) bool {
	times := l.Find(abstract.OfKinds(types.Integer), "times")
	if !l.fillsNewArray(c) || !build.IsCoreRuby(times) || l.Skipped.Has(policy.Filling) {
		return false
	}
	site := l.siteOf(times.Body)
	if l.hasDecided(doNotInline.atSite(site)) || len(l.st.frames) >= 2*policy.MostDepth {
		return false
	}
	size := l.ProveKind(c.args[0], types.Integer)
	l.Path.Become(c.receiver, abstract.Known(l.Emit(guards.NewWithRoom, size.SSA), types.Array))

	act := &activation{irep: times.Body, method: times, site: site, home: noHome, fills: true}
	act.opening = ssa.Opening{Offset: c.dest, Positional: 1, Dep: l.Rely(*fact), Original: c.name}
	loop := &call{receiver: size, block: c.block, dest: c.dest}
	vmCalls := l.vmCalls
	l.enter(act, l.bind(loop, times.Body.Params(), true), size, c.block)
	// After an exit the other elements are the VM's, so a block that always leaves is better called from C.
	if !l.mustRestart && l.vmCalls > vmCalls && act.alwaysLeaves() {
		l.decideFor(doNotInline.atSite(site), l.lastVMCall)
	}
	return true
}

// fillsNewArray reports whether this is Class#new initialising an Array with a size and a block that can be inlined.
func (l *lifter) fillsNewArray(c *call) bool {
	list := l.Current(c.receiver)
	isNewArray := list.Shape == abstract.Array && len(list.Parts) == 0 && list == l.self()
	hasOnlySize := len(c.args) == 1 && c.packed == nil && !l.hasKeywords(c)
	hasBlock := c.block != nil && c.block.Shape == abstract.Closure
	return c.name == "initialize" && isNewArray && hasOnlySize && hasBlock
}

// endPathIfFillingCalls comes before a call that is not inlined. Only C can make that for a filling.
func (l *lifter) endPathIfFillingCalls() {
	if f := l.frame(); f.fills {
		l.decide(doNotInline.atSite(f.site), "the block of Array.new is not inlined")
		endPath()
	}
}

// filledBy gives the Array of the frame at that depth. It is the self of Class#new, below.
func (l *lifter) filledBy(depth int) *value { return l.getAt(depth-1, 0) }

// collect adds what a block has returned to the Array, if the frame at that depth fills one.
func (l *lifter) collect(depth int, v *value) {
	if l.st.frames[depth].fills {
		l.Emit(guards.FillArray, l.filledBy(depth).SSA, l.Box(v))
		l.BeforeWrite()
	}
}

// describeFilling describes the frame of Array#initialize, which has only its receiver and its arguments.
func (d describer) describeFilling(f *frame) ssa.Frame {
	list, size, block := d.operand(d.filledBy(f.depth)), d.operand(f.regs[f.receiverSlot()]), d.operand(f.regs[f.blockSlot()])
	out := ssa.Frame{Opening: new(f.opening), Body: f.irep, Fills: true, Block: d.operand(nil)}
	out.Opening.Receiver = list
	for index, operand := range []ssa.Operand{list, size, block} {
		out.Registers = append(out.Registers, ssa.Register{Index: index, Operand: operand})
	}
	return out
}
