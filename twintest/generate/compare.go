package generate

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/internal/base/cache"
	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/target"
	"github.com/mrbaot/mrbaot/twintest"
)

// Mode is one way to run a program as native code.
type Mode struct {
	Variant aotgen.Variant
	Forced  string // a value of MRBAOT_FORCE_EXITS, for the widened variant only
}

// Modes lists what is compared with bytecode by default. Forcing exits needs no further build.
var Modes = []Mode{
	{aotgen.Widened, ""}, {aotgen.AOT, ""},
	{aotgen.Widened, "every:2"}, {aotgen.Widened, "every:7"}, {aotgen.Widened, "every:19"}, {aotgen.Widened, "every:61"},
}

// Setup says where and how programs run.
type Setup struct {
	VM     target.Options
	CC     string   // compiles generated C and the runtime, if not the VM's compiler; at -O0, clang is several times as quick as gcc
	CFlags []string // for generated C; -O0 builds several times as fast
	Modes  []Mode   // nil for Modes
	Common string   // Ruby that runs before the scripts

	rewrite func(c []byte) []byte
}

// Failure is one way in which programs went wrong.
type Failure struct {
	// Programs has one element, unless the failure only shows with several together.
	Programs []Program
	Mode     Mode
	Kind     twintest.Kind
	Detail   string
}

// Result is what Compare found.
type Result struct {
	Clean    int       // how many programs did the same in every mode
	Failures []Failure // of the compiler
	// Unusable lists the programs that mrbc refuses, and those whose bytecode does not end properly or depends on the heap.
	Unusable []Failure
	// Stats is what the clean programs counted in the widened variant, with no exit forced.
	Stats pipeline.Stats
}

func (r *Result) add(other Result) {
	r.Clean += other.Clean
	r.Failures, r.Unusable = append(r.Failures, other.Failures...), append(r.Unusable, other.Unusable...)
	r.Stats.Add(other.Stats)
}

// narrow finds the programs that are to blame for what check finds, by halving.
func narrow(programs []Program, check func([]Program) (Result, error)) (Result, error) {
	whole, err := check(programs)
	blamesAll := func(f Failure) bool { return len(f.Programs) == len(programs) }
	if err != nil || len(programs) == 1 || !slices.ContainsFunc(slices.Concat(whole.Failures, whole.Unusable), blamesAll) {
		return whole, err
	}
	var halves Result
	for half := range slices.Chunk(programs, (len(programs)+1)/2) {
		result, err := narrow(half, check)
		if err != nil {
			return result, err
		}
		halves.add(result)
	}
	if halves.Clean == len(programs) && whole.Failures != nil {
		return whole, nil
	}
	return halves, nil
}

// Compare builds the programs as one gem, and compares each mode with bytecode.
// The error is for a comparison that could not be made.
func Compare(ctx context.Context, programs []Program, setup Setup) (Result, error) {
	if setup.Modes == nil {
		setup.Modes = Modes
	}
	return narrow(programs, func(programs []Program) (Result, error) { return setup.compare(ctx, programs) })
}

func (s Setup) compare(ctx context.Context, programs []Program) (Result, error) {
	dir, err := os.MkdirTemp("", "mrbaot")
	if err != nil {
		return Result{}, err
	}
	defer os.RemoveAll(dir)
	session, err := s.open(ctx, dir, programs)
	if isSyntaxError(err) {
		return Result{Unusable: []Failure{{programs, Mode{Variant: aotgen.Bytecode}, twintest.BuildFailed, err.Error()}}}, nil
	}
	if err != nil {
		return Result{}, err
	}
	b := batch{modes: s.Modes, commands: map[aotgen.Variant][]string{}, statsFile: filepath.Join(dir, "stats")}
	for _, mode := range append([]Mode{{Variant: aotgen.Bytecode}}, s.Modes...) {
		if b.commands[mode.Variant] != nil {
			continue
		}
		if b.commands[mode.Variant], err = s.build(ctx, session, mode.Variant); err == nil {
			continue
		}
		failure := []Failure{{programs, mode, twintest.BuildFailed, err.Error()}}
		if isSyntaxError(err) {
			return Result{Unusable: failure}, ctx.Err()
		}
		return Result{Failures: failure}, ctx.Err()
	}
	return b.compare(ctx, programs)
}

func isSyntaxError(err error) bool {
	problem, ok := errors.AsType[*diag.Error](err)
	return ok && problem.ID == "ruby_syntax"
}

// open keeps what is built for the programs out of the user's cache.
func (s Setup) open(ctx context.Context, dir string, programs []Program) (*pipeline.Session, error) {
	gemDir := filepath.Join(dir, "generated")
	if err := Write(gemDir, s.Common, programs...); err != nil {
		return nil, err
	}
	sources := pipeline.SourcesOf(gemDir, filepath.Join(gemDir, "main.rb"))
	if programs[0].Layout == OneScript {
		sources.Gems = nil
	}
	s.VM.PlainScript = programs[0].Layout == PlainScript
	session, err := pipeline.OpenProgram(ctx, sources, s.VM, false)
	if err != nil {
		return nil, err
	}
	if s.CC != "" {
		session.CC = append([]string{s.CC}, session.CC[1:]...)
	}
	session.Scratch, err = cache.Open(filepath.Join(dir, "cache"))
	return session, err
}

func (s Setup) build(ctx context.Context, session *pipeline.Session, variant aotgen.Variant) ([]string, error) {
	script, err := session.Script(ctx, filepath.Join(session.Gem.Dir, "main.rb"))
	if err != nil {
		return nil, err
	}
	isWidened := variant == aotgen.Widened
	built, err := session.Make(ctx, pipeline.BuildOptions{
		Options: pipeline.Options{Variant: variant, CFlags: s.CFlags}, Stats: isWidened, ForceExits: isWidened, Rewrite: s.rewrite,
	})
	if err != nil {
		return nil, err
	}
	return session.Command(ctx, built.Program, script)
}
