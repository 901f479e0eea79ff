package lift

import (
	"fmt"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// detour is an ensure clause that runs on the way of a jump or a return. The VM would hold that way in an
// object that an exit cannot make, so all exits from the clause must go back to before the jump.
// It is native if it needs no exit after its first store.
type detour struct {
	key    place
	outer  *activation
	end    int // the index of the RAISEIF
	onward func(*value)
}

// takeDetour follows an ensure clause of the frame at that depth, and then the way onward with v.
func (l *lifter) takeDetour(depth int, h rite.Handler, v *value, onward func(*value)) {
	key, body := l.frame().place(), l.st.frames[depth].irep
	start := body.Index(h.Target)
	end := body.EnsureEnd(start)
	if l.hasDecided(doNotDetour.at(key)) || end < 0 || l.st.HoldsProc(v) {
		l.EndPathInVM(report.Instruction, "a jump or return through an ensure")
	}
	l.Checkpoint()
	// The clause keeps what it interrupted in the register of its EXCEPT.
	if !l.dropFrames(depth+1, body.Insns[start].A, v, start+1) {
		return
	}
	f := l.frame()
	clause := *f.activation
	clause.site = fmt.Sprintf("%s/ensure%d", key.site, key.index)
	clause.pending, clause.loops = map[int][]*state{}, map[int]*loop{}
	clause.detour = &detour{key: key, outer: f.activation, end: end, onward: onward}
	f.activation = &clause
	l.arrive(f.index)
	l.run(&clause)
}

func (l *lifter) isInDetour() bool {
	return slices.ContainsFunc(l.st.frames, func(f frame) bool { return f.detour != nil })
}

// endPathIfInDetour comes before a new exit. The next walk leaves the jump to the VM.
func (l *lifter) endPathIfInDetour() {
	for _, f := range l.st.frames {
		if f.detour != nil {
			l.decide(doNotDetour.at(f.detour.key), "an ensure clause may exit after a store")
			endPath()
		}
	}
}

// endEnsure lifts RAISEIF.
func (l *lifter) endEnsure(in *rite.Insn) {
	f := l.frame()
	if f.detour != nil && f.detour.end == f.index {
		f.detour.onward(l.get(in.A))
		return
	}
	l.ProveKind(l.get(in.A), types.Nil)
	l.next()
}

// jumpOut lifts JMPUW. The frame goes on as the activation that it was before any detour.
func (l *lifter) jumpOut(target int, own *activation) {
	f := l.frame()
	h, hasEnsure := f.irep.EnsureAround(f.insn())
	switch {
	case hasEnsure && target == h.End:
		l.EndPathInVM(report.Instruction, "a jump to the end of an ensure") // VMs disagree whether the clause runs twice
	case hasEnsure && (target < h.Begin || target > h.End):
		l.takeDetour(f.depth, h, abstract.Nil(), func(*value) { l.jumpOut(target, own) })
	default:
		f.activation = own
		l.arrive(f.irep.Index(target))
	}
}
