package lift

// Paths that compact code leaves to the VM because they should run once, or never. Each would take flash, and a call
// on it would make the whole function, and all its callers, ready for anything that a callee can do.

import (
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// endPathIfMemoising ends a path that has found a class's own variable unset, and from index on works its value out.
func (l *lifter) endPathIfMemoising(index int) {
	if !l.Policy.LeavesOutRarePaths() || l.Current(l.self()).Class == nil || l.Current(l.self()).Class.Attached == nil {
		return
	}
	name := variableComputedFrom(l.frame().irep, index)
	known := l.Path.Field(l.Current(l.self()), name)
	if known != nil && l.Current(known.Value).Kinds.Within(types.Falsy) && !mayReset(l.frame().method.Owner, name) {
		l.EndColdPath(report.FirstUse, name)
	}
}

// variableComputedFrom names the instance variable that straight code from index assigns, after a call. Otherwise it is empty.
func variableComputedFrom(body *rite.Irep, index int) string {
	hasCalled := false
	for _, in := range body.Insns[index:] {
		switch {
		case in.Op == rite.SetIV && hasCalled:
			return in.Sym
		case in.Op == rite.SetIV, in.Op.Jumps(), !in.Op.FallsThrough():
			return ""
		}
		hasCalled = hasCalled || in.Op.IsSend()
	}
	return ""
}

// mayReset reports whether a method of the class sets the variable to nil or false, as it would a flag or a cache.
func mayReset(class *program.Class, name string) bool {
	resets := func(body *rite.Irep) bool {
		for i, in := range body.Insns {
			if in.Op != rite.SetIV || in.Sym != name {
				continue
			}
			source := lastAssignment(body, i, in.A)
			if source >= 0 && slices.Contains([]rite.Op{rite.LoadNil, rite.LoadFalse}, body.Insns[source].Op) {
				return true
			}
		}
		return false
	}
	for _, m := range class.Methods {
		if m.Body != nil && m.Body.Anywhere(resets) {
			return true
		}
	}
	return false
}

// isUnused reports whether a whole program is expected never to call a method of its own libraries.
func (s *session) isUnused(m *program.Method) bool {
	if !s.isWholeProgram || m.Kind != program.Bytecode || !s.isOwn(m) {
		return false
	}
	original := s.Program.MethodOf(m.Body)
	return !s.isCompiled[original] && !s.isOverBudget[original]
}

// isUnusedClass reports whether that holds for each method that the class defines, if it defines any.
func (s *session) isUnusedClass(class *program.Class) (isUnused bool) {
	for _, m := range class.Methods {
		if m.Kind == program.Bytecode && !s.isUnused(m) {
			return false
		}
		isUnused = isUnused || m.Kind == program.Bytecode
	}
	return isUnused
}

// likelyNamed narrows the methods that a send with a variable name may find. Where the core sends, as `inject` does,
// the name is nearly always a Symbol that the program spells out.
func (l *lifter) likelyNamed(methods []*program.Method) []*program.Method {
	if !l.isWholeProgram || !l.Policy.LeavesOutRarePaths() || !isBundled(l.frame().method) {
		return methods
	}
	isSpelledOut := map[string]bool{}
	for _, m := range l.compiled {
		addSpelled(isSpelledOut, m.Body, rite.LoadSym)
	}
	return slices.DeleteFunc(methods, func(m *program.Method) bool { return m.Kind == program.Bytecode && !isSpelledOut[m.Name] })
}

// endPathIfUndefined ends the path at a call that no class of a whole program could answer. A known receiver is left
// out: it most likely has the method, from C that the model could not read.
func (l *lifter) endPathIfUndefined(c *call) {
	isKnownWhole := l.isWholeProgram && !l.hasUnknownNames && c.variableName == nil
	isUndefined := len(l.Program.Definers(c.name)) == 0 && !l.Current(c.receiver).IsResolvable()
	if isKnownWhole && isUndefined && l.Policy.LeavesOutRarePaths() {
		l.EndColdPath(report.Raises, "no class has the method "+c.name)
	}
}
