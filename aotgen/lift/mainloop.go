package lift

import (
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle"
)

// startOfMainLoop gives the instruction of a script's top level before which it only sets itself up. Firmware spends its
// life in a loop that waits, so this is the first loop, call with a block or call of Ruby that may wait. Without one it is 0.
func (s *session) startOfMainLoop(scope *program.Method) int {
	top, regions := scope.Body, s.regionsOf(scope)
	for i := 0; i < len(top.Insns); i++ {
		in := &top.Insns[i]
		if in.Op.IsSend() && slices.ContainsFunc(s.Program.Definers(in.Sym), func(m *program.Method) bool { return s.waits[m] }) {
			return i
		}
		if len(regions) > 0 && regions[0].first == i {
			if s.mayWaitIn(top, regions[0]) {
				return i
			}
			regions = regions[1:]
		}
	}
	return 0
}

func (s *session) mayWaitIn(body *rite.Irep, part region) bool {
	for i := part.first; i < part.end; i++ {
		switch in := &body.Insns[i]; {
		case in.Op.IsSend() && s.mayWait(in.Sym):
			return true
		case in.Op == rite.Block && s.mayWaitIn(body.Child(in), region{end: len(body.Child(in).Insns)}):
			return true
		}
	}
	return false
}

// mayWait reports whether a call of the name may wait. The waits that share a name with other methods of the core do not count.
func (s *session) mayWait(name string) bool {
	definers := s.Program.Definers(name)
	isAlwaysWait := len(definers) > 0 && !slices.ContainsFunc(definers, func(m *program.Method) bool { return !oracle.IsWait(m) })
	return isAlwaysWait || slices.ContainsFunc(definers, func(m *program.Method) bool { return s.waits[m] })
}
