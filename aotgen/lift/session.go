package lift

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/build"
	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle"
)

// Config is what a gem is lifted for.
type Config struct {
	Program *program.Program
	Library *program.Library
	Types   *oracle.Table
	VM      guards.VM
	// Avoided holds the methods that must run as bytecode, even when native code calls them.
	Avoided map[*program.Method]bool
	// Widened compiles whatever can be, whether it pays or not.
	Widened bool
	Strict  bool
	Skipped policy.Skipped
}

// session lifts the methods of one gem.
type session struct {
	*build.Target
	library  *program.Library
	oracle   *oracle.Table
	avoided  map[*program.Method]bool
	isStrict bool
	policy   policy.Policy

	units    []*unit
	variants map[unitKey][]*unit
	unitOf   map[*ssa.Func]*unit
	nesting  int // of the units that are being lifted

	functionNames map[string]bool
	bodyNumbers   map[*rite.Irep]int
	outgrown      map[outgrowth]bool
	unshadowed    map[*rite.Irep]bool // bodies whose frames must all have the one proc
	reflects      map[*rite.Irep]bool
	handwritten   map[*rite.Irep]*program.Method
}

// Method is the outcome for one method.
type Method struct {
	*program.Method
	Start  *ssa.Func // nil if it stays bytecode
	Bodies []*ssa.Func
	Reason report.Reason
	Gain   float64
}

// Lift compiles the methods, and whatever they call.
func Lift(config Config, methods []*program.Method) []Method {
	s := newSession(config)
	entries := make([][]*unit, len(methods))
	for i, m := range methods {
		entries[i] = s.entryUnits(m)
	}
	s.settle()
	for s.dropLosses(entries) {
		s.settle()
	}

	results := make([]Method, len(methods))
	for i, m := range methods {
		results[i] = s.outcome(m, entries[i])
	}
	return results
}

func newSession(config Config) *session {
	return &session{
		Target:   build.NewTarget(config.Program, config.VM, config.Skipped),
		library:  config.Library,
		oracle:   config.Types,
		avoided:  config.Avoided,
		isStrict: config.Strict,
		policy:   policy.Policy{Compact: config.VM.Bits32, Widened: config.Widened, CachesMethods: config.VM.CachesMethods},

		variants:      map[unitKey][]*unit{},
		unitOf:        map[*ssa.Func]*unit{},
		functionNames: map[string]bool{},
		bodyNumbers:   map[*rite.Irep]int{},
		outgrown:      map[outgrowth]bool{},
		unshadowed:    map[*rite.Irep]bool{},
		reflects:      map[*rite.Irep]bool{},
		handwritten:   map[*rite.Irep]*program.Method{},
	}
}

// settle lifts units until none relies on what another has since outgrown.
func (s *session) settle() {
	for again := true; again; {
		again = false
		for i := 0; i < len(s.units); i++ { // lifting adds units
			if s.units[i].isDirty {
				s.lift(s.units[i])
				again = true
			}
		}
	}
}

func (s *session) outcome(m *program.Method, units []*unit) Method {
	result := Method{Method: m, Reason: report.Unprofitable}
	if isTooLarge(m.Body) || slices.ContainsFunc(units, func(u *unit) bool { return u.isGivenUp }) {
		result.Reason = report.TooLarge
		return result
	}
	if len(units) == 0 {
		return result
	}
	result.Gain = entryGain(units)
	for _, u := range units {
		result.Bodies = append(result.Bodies, u.fn)
	}
	if s.policy.Widened || units[0].isEntry {
		result.Start, result.Reason = s.start(m, units), ""
	}
	return result
}

// isOwn reports whether a method belongs to the library that is being compiled.
func (s *session) isOwn(m *program.Method) bool { return m.Library == s.library }

var operatorWords = strings.NewReplacer(
	"::", "_", "[]", "at", "<=>", "cmp", "<<", "shl", ">>", "shr", "==", "eq", "=", "_set", "?", "_p", "!", "_bang",
	"+", "plus", "-", "minus", "*", "times", "/", "div", "%", "mod", "<", "lt", ">", "gt", "#", "__", ".", "_s_",
)

// functionName gives a name in C that no other function of the library has.
func (s *session) functionName(m *program.Method, suffix string) string {
	name := "rb_" + ssa.Identifier(operatorWords.Replace(m.FullName())) + suffix
	unique := name
	for n := 2; s.functionNames[unique]; n++ {
		unique = fmt.Sprintf("%s_%d", name, n)
	}
	s.functionNames[unique] = true
	return unique
}
