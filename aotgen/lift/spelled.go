package lift

// A `send` with a variable name could find any method. The names that a program spells out say which are likely.

import (
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// spelledNames holds the Symbols and Strings of the Ruby that is compiled.
func (s *session) spelledNames() map[string]bool {
	if s.spelled != nil {
		return s.spelled
	}
	s.spelled = map[string]bool{}
	for _, library := range append(slices.Clip(s.adopted), s.library) {
		if library.Code != nil && !library.Bundled {
			addSpelled(s.spelled, library.Code, rite.LoadSym, rite.Symbol, rite.String)
		}
	}
	return s.spelled
}

// addSpelled adds the texts that those opcodes load, anywhere in the code.
func addSpelled(names map[string]bool, code *rite.Irep, ops ...rite.Op) {
	code.Walk(func(body *rite.Irep) {
		for _, in := range body.Insns {
			switch {
			case !slices.Contains(ops, in.Op):
			case in.Op == rite.String:
				names[body.Pool[in.B].Text] = true
			default:
				names[in.Sym] = true
			}
		}
	})
}

// spelledFunctions lists the C methods whose names the compiled Ruby has as a Symbol or a String, as a table of operators does.
func (l *lifter) spelledFunctions() (methods []*program.Method) {
	for _, name := range sortedKeys(l.spelledNames()) {
		methods = append(methods, keep(l.Program.Definers(name), func(m *program.Method) bool { return m.Kind == program.CFunction })...)
	}
	return methods
}
