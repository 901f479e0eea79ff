package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// fillFromBlock lifts Array.new(n) { } where the VM calls the block from C, and says whether it had a way to.
// No exit can make that C frame, so all go back to before the call, and the block may change nothing that exists.
// The bytecode of Integer#times serves as the loop.
func (l *lifter) fillFromBlock(c *call, dep *ssa.Dep) bool {
	list, times := l.now(c.receiver), l.classOf(proof{kinds: types.Integer}).Lookup("times")
	if c.name != "initialize" || list.shape != array || len(list.parts) > 0 || list != l.get(0) || len(c.args) != 1 || c.packed != nil ||
		c.keywords != nil && len(l.now(c.keywords).parts) > 0 || c.block == nil || c.block.shape != closure ||
		times == nil || times.Kind != program.Bytecode || !times.Library.Bundled || l.memory.noInline[l.siteOf(times.Body)] {
		return false
	}
	l.rely(*dep)
	act := &activation{irep: times.Body, method: times, site: l.siteOf(times.Body), home: -1, rollback: l.checkpoint()}
	size := l.proveKind(c.args[0], types.Integer)
	l.emitFor(report.OutOfDomain, "a large Array", guards.RequireLength, size.ssa)
	l.escape(list)
	loop := &call{receiver: size, block: c.block, dest: c.dest}
	b := l.bind(loop, times.Body.Params(), true)
	act.opening = loop.opening
	l.enter(act, b, size, c.block)
	return true
}

// filling gives the outermost frame that fills an Array, or nil.
func (l *lifter) filling() *frame {
	if i := slices.IndexFunc(l.st.frames, func(f frame) bool { return f.rollback != nil }); i >= 0 {
		return &l.st.frames[i]
	}
	return nil
}

// refuseFilling ends a path that would change something while an Array is being filled. The next pass leaves that call to the VM.
func (l *lifter) refuseFilling() {
	if f := l.filling(); f != nil {
		l.memory.noInline[f.site], l.isStale = true, true
		panic(gone{})
	}
}

// collect adds what a block has returned to the Array, if the frame at that depth fills one.
func (l *lifter) collect(depth int, v *value) {
	if l.st.frames[depth].rollback != nil {
		l.emit(guards.FillArray, l.getAt(depth-1, 0).ssa, l.box(v))
	}
}
