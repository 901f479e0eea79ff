package lift

// A Method object holds a method, which its `call` runs. Native code calls those that the library names as it makes them.

import (
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

func callsHeldMethod(m *program.Method) bool {
	return m.Kind == program.CFunction && m.Owner.Name == "Method" && m.Owner.Attached == nil && (m.Name == "call" || m.Name == "[]")
}

var holdingNames = []string{"method", "instance_method"}

// heldNames lists the Symbols that the library passes to one of those. For a script, those of its gems count too.
func (s *session) heldNames() []string {
	if s.held != nil {
		return *s.held
	}
	var names []string
	note := func(body *rite.Irep) {
		for i, in := range body.Insns {
			isHeld := in.Op == rite.LoadSym && body.Insns[i+1].Op.IsSend() && slices.Contains(holdingNames, body.Insns[i+1].Sym)
			if isHeld && !slices.Contains(names, in.Sym) {
				names = append(names, in.Sym)
			}
		}
	}
	for _, library := range s.Program.Libraries {
		isCompiledHere := library == s.library || (s.library.IsScript && !library.Bundled)
		if isCompiledHere && library.Code != nil {
			library.Code.Walk(note)
		}
	}
	s.held = &names
	return names
}

func (l *lifter) wantHeldMethods() {
	for _, name := range l.heldNames() {
		for _, m := range l.Program.Definers(name) {
			isCompiledHere := l.isOwn(m) || (l.library.IsScript && !isBundled(m) && l.Policy.CompilesOthersTargets())
			isOwnRuby := isCompiledHere && m.Kind == program.Bytecode && m.Name == m.Original && !l.avoids(m)
			if m.Owner.Name != "" && (isOwnRuby || (m.Kind == program.CFunction && l.isLight(m))) {
				l.wantTargets([]*program.Method{m})
			}
		}
	}
}
