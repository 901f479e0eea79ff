package lift

// A script's loops are the best sign, short of counts, of which methods it calls most. A flash budget goes by them.

import (
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// mostLoops keeps the search short, and one deep nest from outweighing all else.
const mostLoops = 4

// nesting finds, for each body, the most loops of the script that lie around a call of it.
// A gem's own loops do not count: they are part of what one call of the gem does.
type nesting struct {
	*session
	loops   map[*rite.Irep]int
	running []*rite.Irep
}

// loopsAroundCalls gives nothing unless flash is scarce and the library is a script.
func (s *session) loopsAroundCalls() map[*rite.Irep]int {
	n := &nesting{session: s, loops: map[*rite.Irep]int{}}
	if scopes := s.Program.Scopes(s.library); len(scopes) > 0 && s.library.IsScript && s.Policy.Compact {
		n.visit(scopes[0], scopes[0].Body, 0)
	}
	return n.loops
}

func (n *nesting) visit(m *program.Method, body *rite.Irep, loops int) {
	loops = min(loops, mostLoops)
	known, isKnown := n.loops[body]
	if (isKnown && known >= loops) || slices.Contains(n.running, body) {
		return
	}
	n.loops[body] = loops
	n.running = append(n.running, body)
	for i := range body.Insns {
		n.step(m, body, i, loops)
	}
	n.running = n.running[:len(n.running)-1]
}

func (n *nesting) step(m *program.Method, body *rite.Irep, index, loops int) {
	if m.Library.IsScript {
		loops += loopsAround(body, index)
	}
	if in := &body.Insns[index]; in.Op == rite.Block || in.Op == rite.Lambda {
		switch {
		case !m.Library.IsScript:
		case n.isGivenToIterator(m, body, index):
			loops++
		default:
			loops = max(loops, 1) // it may be a callback of the main loop
		}
		n.visit(m, body.Child(in), loops)
		return
	}
	if body.Insns[index].Op == rite.LoadSym {
		return // far more often a key than a call
	}
	for _, callee := range n.calleesOf(m, body, index) {
		if callee.Kind == program.Bytecode && n.isOwn(callee) {
			n.visit(callee, callee.Body, loops)
		}
	}
}

func loopsAround(body *rite.Irep, index int) (count int) {
	for header, end := range body.LoopEnds() {
		if header <= index && index <= end {
			count++
		}
	}
	return count
}
