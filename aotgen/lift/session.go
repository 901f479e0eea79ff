package lift

import (
	"cmp"
	"fmt"
	"maps"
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
	// Adopted holds other libraries whose methods are compiled as if they were its own.
	Adopted []*program.Library
	Types   *oracle.Table
	VM      guards.VM
	// Avoided holds the methods that must run as bytecode, even when native code calls them.
	Avoided map[*program.Method]bool
	// Waits holds the methods that stay bytecode methods, of which only stretches are compiled.
	Waits map[*program.Method]bool
	// OverBudget holds the methods that may run, but get native code only for native callers.
	OverBudget map[*program.Method]bool
	// Widened compiles whatever can be, whether it pays or not.
	Widened bool
	Compact bool
	// KnowsEntries says that other code calls only Entries, so that nothing else needs an entry for its sake.
	KnowsEntries bool
	Entries      []*program.Method
	// GuessesEntries has them chosen by what the methods do, where flash is scarce and nobody has named any.
	GuessesEntries bool
	Strict         bool
	Skipped        policy.Skipped
}

// session lifts the methods of one gem.
type session struct {
	*build.Target
	library  *program.Library
	adopted  []*program.Library
	oracle   *oracle.Table
	avoided  map[*program.Method]bool
	waits    map[*program.Method]bool
	isStrict bool

	isWholeProgram bool // the model has all the code that is expected to run

	compiled        []*program.Method // the methods and scopes that were asked for
	isCompiled      map[*program.Method]bool
	isOverBudget    map[*program.Method]bool
	definesMethods  bool // the library makes methods of blocks
	hasUnknownNames bool // the program may have methods that the model lacks
	extendsObjects  bool // it calls extend
	// hasEvaluatedBlocks says that any block that is kept may come to run with another self.
	hasEvaluatedBlocks bool
	keepsOtherRanges   bool // than those between two Integers
	rebindsBlocks      bool // some block's frame may have another class and name than its env
	mayReadBindings    bool // some code may ask a Proc for its binding
	// mayReachMakers says that code in a closure may use the frame that made it, by a name that does not show that.
	mayReachMakers bool
	// mayRenameReaders says that some code may give `eval` or its kin another name, even while a caller is running.
	mayRenameReaders bool

	roots   []*root
	rootOf  map[rootKey]*root
	lights  []*program.Method
	held    *[]string       // once heldNames has been asked
	gifts   *blockGifts     // once givenAsBlocks has been
	spelled map[string]bool // once spelledNames has been

	hasEnumerators bool // that exist
	hasBlocks      bool // some block is a root
	callsProcs     bool // some unit calls a Proc that exists
	waitForBlocks  []*unit

	units    []*unit
	variants map[unitKey][]*unit
	selves   map[*rite.Irep][]proof // that each body has been compiled for
	unitOf   map[*ssa.Func]*unit
	nesting  int // of the units that are being lifted

	functionNames map[string]bool
	bodyNumbers   map[*rite.Irep]int
	outgrown      map[outgrowth]bool
	unshadowed    map[*rite.Irep]bool // bodies whose frames must all have the one proc
	reflects      map[*rite.Irep]bool
	differs       map[[2]*program.Class]bool
	handwritten   map[*rite.Irep]*program.Method
}

// Method is the outcome for one method or scope.
type Method struct {
	*program.Method
	// Starts holds the functions that the runtime calls: the method's own if it has one, and those of its blocks and regions.
	Starts []*ssa.Func
	Bodies []*ssa.Func
	Reason report.Reason // why it stays a bytecode method, or nothing
	Gain   float64
	Loops  int // of a script with compact code, around the deepest call of the method
	// Cause is the instruction that kept the walks from settling, if Reason says so.
	Cause ssa.Site
}

// Library is the outcome for all that was asked for.
type Library struct {
	Methods []Method
	// Starts holds theirs, and those of other libraries' bodies. Those that replace a method come first.
	Starts []*ssa.Func
	// Lights lists the C methods that native code may call.
	Lights []*program.Method
	// DefinesMethods says that a block may become a method.
	DefinesMethods bool
}

// Lift compiles the methods and scopes, and whatever they call.
func Lift(config Config, methods []*program.Method) Library {
	s := newSession(config, methods)
	for _, m := range methods {
		s.addRoots(m)
	}
	s.settle()
	for s.dropLosses() || s.wantOtherBlocks() || s.wantLastingBlocks() {
		s.settle()
	}
	if config.GuessesEntries {
		config.Entries = s.likelyEntries()
	}
	if config.KnowsEntries || config.GuessesEntries {
		s.dropUnreached(config.Entries)
		for s.dropLosses() {
			s.settle()
		}
	}

	result := Library{Lights: s.lights, DefinesMethods: s.definesMethods}
	outcomes := map[*program.Method]*Method{}
	loops := s.loopsAroundCalls()
	for _, m := range methods {
		outcomes[m] = &Method{Method: m, Reason: report.Unprofitable, Loops: loops[m.Body]}
	}
	for _, r := range s.roots {
		var start *ssa.Func
		if r.isReached() {
			start = s.start(r)
			result.Starts = append(result.Starts, start)
		}
		if outcome := outcomes[r.method]; outcome != nil {
			outcome.add(r, start)
		}
	}
	for _, m := range methods {
		result.Methods = append(result.Methods, *outcomes[m])
	}
	replacing := slices.DeleteFunc(slices.Clone(result.Starts), func(f *ssa.Func) bool { return !f.Ways.Replaces })
	result.Starts = append(replacing, slices.DeleteFunc(result.Starts, func(f *ssa.Func) bool { return f.Ways.Replaces })...)
	return result
}

func newSession(config Config, methods []*program.Method) *session {
	judgement := policy.Policy{Compact: config.Compact, Widened: config.Widened, CachesMethods: config.VM.CachesMethods}
	s := &session{
		Target:   build.NewTarget(config.Program, config.VM, judgement, config.Skipped),
		library:  config.Library,
		adopted:  config.Adopted,
		oracle:   config.Types,
		avoided:  config.Avoided,
		waits:    config.Waits,
		isStrict: config.Strict,

		isWholeProgram: config.KnowsEntries && config.Library.IsScript,
		compiled:       methods,
		isCompiled:     map[*program.Method]bool{},
		isOverBudget:   config.OverBudget,
		definesMethods: config.mentions("define_method", "define_singleton_method"),
		extendsObjects: config.Program.Mentions("extend"),

		rootOf:        map[rootKey]*root{},
		variants:      map[unitKey][]*unit{},
		selves:        map[*rite.Irep][]proof{},
		unitOf:        map[*ssa.Func]*unit{},
		functionNames: map[string]bool{},
		bodyNumbers:   map[*rite.Irep]int{},
		outgrown:      map[outgrowth]bool{},
		unshadowed:    map[*rite.Irep]bool{},
		reflects:      map[*rite.Irep]bool{},
		differs:       map[[2]*program.Class]bool{},
		handwritten:   map[*rite.Irep]*program.Method{},
	}
	for _, m := range methods {
		s.isCompiled[m] = true
	}
	s.hasUnknownNames = s.definesMethods || s.Program.ComputesAttributes()
	s.hasEvaluatedBlocks = s.Policy.CompilesOthersTargets() && s.evaluatesKeptBlocks()
	s.keepsOtherRanges = s.Program.AnyOwnCode((*rite.Irep).KeepsOtherRange)
	s.rebindsBlocks = s.definesMethods || config.mentions(program.EvaluatingNames...)
	s.mayReadBindings = s.findsBindingReader()
	s.mayRenameReaders = s.Program.MayRename(slices.Concat(reflectiveNames, sendingNames)...)
	script := s.Program.Script()
	s.mayReachMakers = s.Program.MayRename(scopeNames...) || (script != nil && script.HasHost)
	return s
}

// mentions reports whether the Ruby that is compiled has one of the names.
func (c Config) mentions(names ...string) bool {
	return slices.ContainsFunc(append(slices.Clip(c.Adopted), c.Library), func(library *program.Library) bool {
		return library.Code != nil && library.Code.Mentions(names...)
	})
}

// addRoots starts on a method, or on the regions of a script's top level or class body. Of a gem's scopes, only blocks are compiled.
func (s *session) addRoots(m *program.Method) {
	key := rootKey{method: m, body: m.Body}
	switch {
	case !m.IsScope():
		s.rootFor(key).mayReplace = !s.waits[m]
	case s.canHook(key):
		for _, key.region = range s.regionsOf(m) {
			s.rootFor(key)
		}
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

// add takes in one of the method's roots. It has no start if nothing reaches it.
func (m *Method) add(r *root, start *ssa.Func) {
	if start != nil {
		m.Starts = append(m.Starts, start)
	}
	isWhole := !r.isBlock() && r.region.isWhole()
	for _, u := range r.units {
		if !u.isGivenUp && (isWhole || start != nil) {
			m.Bodies = append(m.Bodies, u.fn)
		}
	}
	if !isWhole {
		return
	}
	m.Gain = r.ways.Gain
	givenUp := slices.IndexFunc(r.units, func(u *unit) bool { return u.isGivenUp })
	switch {
	case r.ways.Replaces:
		m.Reason = ""
	case r.mayReplace && r.isUncalled && givenUp < 0 && len(r.units) > 0:
		m.Reason = report.NoEntry
	case givenUp >= 0 && r.units[givenUp].isUnsettled:
		m.Reason, m.Cause = report.Unsettled, r.units[givenUp].decisions.lastRestart
	case givenUp >= 0 || isTooLarge(r.body):
		m.Reason = report.TooLarge
	}
}

// isOwn reports whether a method belongs to the library that is being compiled.
func (s *session) isOwn(m *program.Method) bool {
	return m.Library == s.library || slices.Contains(s.adopted, m.Library)
}

// avoids reports whether a method must run as bytecode, even when native code calls it.
func (s *session) avoids(m *program.Method) bool { return s.avoided[m] }

func sortedKeys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }

var operatorWords = strings.NewReplacer(
	"::", "_", "[]", "at", "<=>", "cmp", "<<", "shl", ">>", "shr", "==", "eq", "=", "_set", "?", "_p", "!", "_bang",
	"+", "plus", "-", "minus", "*", "times", "/", "div", "%", "mod", "<", "lt", ">", "gt", "#", "__", ".", "_s_",
)

// functionName gives a name in C that no other function of the library has.
func (s *session) functionName(key rootKey, suffix string) string {
	name := operatorWords.Replace(key.method.FullName())
	if key.method.IsScope() {
		name = key.method.FullName()
	}
	name = "rb_" + ssa.Identifier(name)
	if key.isBlock() {
		name += "_block"
	}
	name += suffix
	unique := name
	for n := 2; s.functionNames[unique]; n++ {
		unique = fmt.Sprintf("%s_%d", name, n)
	}
	s.functionNames[unique] = true
	return unique
}
