package lift

// Where Array#initialize is written in C, the VM calls the block of Array.new(n) { } from C. No exit can make
// that C frame. So while an Array is being filled, every exit goes back to before the call, and for that to be
// exact the block may change nothing that exists. The bytecode of Integer#times serves as the loop.

import (
	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/build"
	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// fillFromBlock lifts such a call, and says whether it had a way to.
func (l *lifter) fillFromBlock(c *call, fact *ssa.Dep) bool {
	times := l.Find(abstract.OfKinds(types.Integer), "times")
	if !l.fillsNewArray(c) || !build.IsCoreRuby(times) || l.Skipped.Has(policy.Filling) {
		return false
	}
	site := l.siteOf(times.Body)
	if l.hasDecided(doNotInline.atSite(site)) {
		return false
	}
	l.Rely(*fact)
	act := &activation{irep: times.Body, method: times, site: site, home: noHome, rollback: l.Checkpoint()}
	size := l.ProveKind(c.args[0], types.Integer)
	l.EmitFor(report.OutOfDomain, "a large Array", guards.RequireLength, size.SSA)
	l.Escape(c.receiver)

	loop := &call{receiver: size, block: c.block, dest: c.dest}
	b := l.bind(loop, times.Body.Params(), true)
	act.opening = loop.opening
	l.enter(act, b, size, c.block)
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

// filling gives the outermost frame that fills an Array, or nil.
func (l *lifter) filling() *frame {
	for i := range l.st.frames {
		if l.st.frames[i].rollback != nil {
			return &l.st.frames[i]
		}
	}
	return nil
}

// endPathIfFilling comes before a change that could not be rolled back. The next walk leaves the filling to the VM.
func (l *lifter) endPathIfFilling() {
	if f := l.filling(); f != nil {
		l.decide(doNotInline.atSite(f.site), "the block of Array.new has an effect")
		endPath()
	}
}

// collect adds what a block has returned to the Array, if the frame at that depth fills one.
func (l *lifter) collect(depth int, v *value) {
	if l.st.frames[depth].rollback != nil {
		l.Emit(guards.FillArray, l.getAt(depth-1, 0).SSA, l.Box(v))
	}
}
