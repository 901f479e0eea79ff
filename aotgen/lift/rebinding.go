package lift

// A block is rebound when it runs with another self and class than its maker's: as a method, or by instance_eval.

import (
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// rebindingNames are those of the core's methods that run a block with another self.
var rebindingNames = append([]string{"define_method", "define_singleton_method", "class_eval", "class_exec"}, program.EvaluatingNames...)

// evaluatesBlock reports whether the call has m run its block at once. With an argument, instance_eval runs a String instead.
func (c *call) evaluatesBlock(m *program.Method) bool {
	mayBeString := m.Name == "instance_eval" && (len(c.args) > 0 || c.packed != nil)
	return m.EvaluatesBlocks() && c.block != nil && c.keywords == nil && c.after == nil && !mayBeString
}

// isRebound reports whether a block, or one around it, is written where it is given to a method that rebinds it.
func (s *session) isRebound(block *rite.Irep) bool {
	for body := block; body != s.Program.MethodOf(block).Body; body = body.Parent {
		insns := body.Parent.Insns
		for i := range insns {
			if insns[i].Op == rite.Block && body.Parent.Child(&insns[i]) == body && slices.Contains(rebindingNames, insns[i+1].Sym) {
				return true
			}
		}
	}
	return false
}

// evaluatesKeptBlocks reports whether the program gives instance_eval or instance_exec a block that was written elsewhere.
func (s *session) evaluatesKeptBlocks() bool {
	return s.Program.AnyOwnCode(func(code *rite.Irep) bool { return code.PassesProcTo(program.EvaluatingNames...) })
}

// needsOwnClass reports whether a block's native code is wrong in a frame of another class than its env's.
// The blocks inside it would take that class, and look constants up from there.
func (r *root) needsOwnClass() bool {
	return r.body.InNested(looksUp) || slices.ContainsFunc(r.units, func(u *unit) bool { return u.lendsOwnClass })
}

// looksUp reports whether a body's own code goes by its scope.
func looksUp(body *rite.Irep) bool { return body.Has(rite.GetConst, rite.GetCV, rite.SetCV) }
