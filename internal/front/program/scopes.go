package program

import "slices"

// addScope records a top level or a class body that is about to run. A body that runs again keeps its first class.
func (l *loader) addScope(f *frame, role Role) {
	isKnown := slices.ContainsFunc(l.scopes[l.library], func(m *Method) bool { return m.Body == f.irep })
	if isKnown || len(f.irep.Insns) == 0 {
		return
	}
	owner := l.object
	if role == ClassBody {
		owner = f.target.Singleton()
	}
	first := &f.irep.Insns[0]
	l.scopes[l.library] = append(l.scopes[l.library], &Method{
		Owner: owner, Kind: Bytecode, Role: role, Library: l.library,
		Body: f.irep, Scope: f.scope, File: first.File, Line: first.Line,
	})
}

// nameScopes runs when loading ends, since a class may get its name after its body has run.
func (l *loader) nameScopes() {
	for _, scopes := range l.scopes {
		for _, m := range scopes {
			m.Name = scopeName(m)
			m.Original = m.Name
		}
	}
}

func scopeName(m *Method) string {
	switch opened := m.Owner.Attached; {
	case m.Role == TopLevel:
		return "<main>"
	case opened.Attached != nil:
		return "<singleton:" + opened.Attached.String() + ">"
	case opened.IsModule:
		return "<module:" + opened.String() + ">"
	default:
		return "<class:" + opened.String() + ">"
	}
}

// opensReachableClass reports whether a constant path leads to a scope's class.
func (m *Method) opensReachableClass() bool {
	return m.Role == TopLevel || (m.Owner.Attached.reachable() && !m.Owner.Attached.IsLone)
}
