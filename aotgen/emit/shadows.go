package emit

// A shadow is a copy of a body with hooks, which the runtime makes from these rows. Each hook is a stub after the
// body's own code.

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

type shadow struct {
	hooks []ssa.Hook
	stubs []int // the pc of each hook's
	end   int   // of its code
	// offers says that the VM should always run it, for its own hooks or for those of a block in it.
	offers bool
}

type shadowTable struct {
	shadows     map[*rite.Irep]*shadow
	hookNumbers map[ssa.Hook]int
}

// resumesOf lists a start's ways in from the VM's frames.
func resumesOf(f *ssa.Func) []ssa.Resume {
	if !f.Ways.HooksStart {
		return f.Resumes
	}
	atStart := ssa.Hook{Body: f.Body, Insn: &f.Body.Insns[0]}
	return append(slices.Clone(f.Resumes), ssa.Resume{Point: pointOfStartHook, Hooks: []ssa.Hook{atStart}})
}

// addShadows numbers the bodies that have shadows, and their hooks. It comes before any other body is named.
func (t *tables) addShadows(starts []*ssa.Func) {
	t.shadows, t.hookNumbers = map[*rite.Irep]*shadow{}, map[ssa.Hook]int{}
	for _, f := range starts {
		for _, resume := range resumesOf(f) {
			for _, hook := range resume.Hooks {
				t.shadowOf(hook.Body).add(hook)
			}
		}
		if f.Ways.RunsShadow {
			for body := f.Body; body != f.Method.Outermost().Parent; body = body.Parent {
				t.shadowOf(body).offers = true
			}
		}
	}
	for _, body := range t.bodies.items {
		for _, hook := range t.shadows[body].hooks {
			t.hookNumbers[hook] = len(t.hookNumbers)
		}
	}
}

func (t *tables) shadowOf(body *rite.Irep) *shadow {
	if t.shadows[body] == nil {
		t.bodies.add(body)
		t.shadows[body] = &shadow{end: len(body.Code) + returnSize}
	}
	return t.shadows[body]
}

// add leaves out a hook that a jump could not reach, or that would overwrite a value.
func (s *shadow) add(hook ssa.Hook) {
	size := markSize + hookSizeIn(hook.Body)
	if kind := kindOf(hook); kind == hookAfter || kind == hookBefore {
		size += hook.Insn.Next - hook.Insn.PC
	}
	if !slices.Contains(s.hooks, hook) && s.end+size < math.MaxInt16 && hasFreeRegisters(hook) {
		s.hooks, s.stubs = append(s.hooks, hook), append(s.stubs, s.end+markSize)
		s.end += size
	}
}

// hasFreeRegisters reports whether nothing lives beyond the registers that the body declares, where a stub works.
// mruby's compilers sometimes declare too few.
func hasFreeRegisters(hook ssa.Hook) bool {
	body := hook.Body
	index := body.Index(pcOfOffer(hook))
	for register := body.NRegs; register < body.Registers(); register++ {
		if body.Liveness().LiveAt(index, register) {
			return false
		}
	}
	return true
}

// pcOfOffer gives the instruction that a frame is about to run when the hook offers it.
func pcOfOffer(hook ssa.Hook) int {
	switch kindOf(hook) {
	case hookBefore:
		return hook.Insn.PC
	case hookOnJump:
		return hook.Insn.Target
	}
	return hook.Insn.Next
}

func hookSizeIn(body *rite.Irep) int {
	if len(body.Syms) > math.MaxUint8 {
		return wideHookSize
	}
	return hookSize
}

// offsetOfCopy gives where a stub has its copy of the instruction: first, or else just before its last jump.
func offsetOfCopy(hook ssa.Hook) int {
	if hook.IsBefore {
		return hookSizeIn(hook.Body) - jumpSize
	}
	return 0
}

func kindOf(hook ssa.Hook) int {
	switch {
	case hook.IsBefore:
		return hookBefore
	case hook.Insn.Op == rite.Enter:
		return hookAtStart
	case hook.Insn.Op.Jumps():
		return hookOnJump
	}
	return hookAfter
}

func (s *shadow) flags() int {
	if s == nil {
		return 0
	}
	hooksStart := slices.ContainsFunc(s.hooks, func(hook ssa.Hook) bool { return kindOf(hook) == hookAtStart })
	return bodyHasShadow | flagIf(hooksStart, bodyHooksStart) | flagIf(s.offers, bodyOffers)
}

// resumeRows sorts the ways in as the runtime searches them: by hook, and then from the deepest.
// It also gives the first row of each hook.
func (out *file) resumeRows() (rows []string, firstOfHook map[int]int) {
	type resume struct{ chain, hook, method, point, depth, mayShare int }
	var all []resume
	for method, f := range out.Starts {
		for _, r := range resumesOf(f) {
			chain := len(out.links)
			for _, pause := range r.Paused {
				out.link(out.bodies.add(pause.Body), pause.PC)
			}
			for _, hook := range r.Hooks {
				if number, exists := out.hookNumbers[hook]; exists {
					all = append(all, resume{chain, number, method, r.Point, len(r.Paused), flagIf(r.MayShare || r.MayBeCaptured, 1)})
				}
			}
		}
	}
	slices.SortStableFunc(all, func(a, b resume) int { return cmp.Or(a.hook-b.hook, b.depth-a.depth) })
	firstOfHook = map[int]int{}
	for i, r := range all {
		if _, isLater := firstOfHook[r.hook]; !isLater {
			firstOfHook[r.hook] = i
		}
		rows = append(rows, fmt.Sprintf("{%d, %d, %d, %d, %d, %d},", r.chain, r.hook, r.method, r.point, r.depth, r.mayShare))
	}
	return rows, firstOfHook
}

// hookRows describes the hooks of a body that has that number.
func (out *file) hookRows(body int, firstResumes map[int]int) (rows []string) {
	s := out.shadows[out.bodies.items[body]]
	if s == nil {
		return nil
	}
	for i, hook := range s.hooks {
		in, kind := hook.Insn, kindOf(hook)
		target := in.Next
		if kind == hookOnJump {
			target = in.Target
		}
		resume := firstResumes[out.hookNumbers[hook]]
		rows = append(rows, fmt.Sprintf("{%d, %d, %d, %d, %d, %d, %d},", body, in.PC, in.Next, target, s.stubs[i], resume, kind))
	}
	return rows
}
