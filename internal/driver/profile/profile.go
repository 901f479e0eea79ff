// Package profile finds where a script's time goes, by sampling it as it runs.
//
// A sample has two stacks: the VM's frames, which say which Ruby is running, and the C stack, which says
// who is running it. attribute.go joins them.
package profile

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/target"
)

// Profile is where the time of one run went.
type Profile struct {
	Unit    Unit
	Period  int64 // in Unit
	Samples []Sample
	// IsOfBytecode says that nothing was compiled.
	IsOfBytecode bool
}

// Unit is what time is measured in.
type Unit string

// The units.
const (
	Nanoseconds  Unit = "nanoseconds"  // of processor time, on the host
	Instructions Unit = "instructions" // on the emulated board
)

// Sample is where a program was found.
type Sample struct {
	Kind    Kind
	Stack   []Frame // of Ruby, the innermost first
	CMethod string  // the one that the innermost frame was calling, if any
	Count   int64   // how often
	Cost    int64   // in the Profile's Unit
}

// Frame is a place in Ruby. A block counts as its method. The file is empty if the VM has no line table for it.
type Frame struct {
	Method string
	File   string
	Line   int
}

// Kind says who was running.
type Kind string

// The kinds. What the interpreter or native code asks of the VM itself, such as a new object, counts as theirs.
const (
	Interpreter Kind = "interpreter"
	Native      Kind = "native"
	CMethods    Kind = "C methods"
	GC          Kind = "GC"
)

// Kinds lists every Kind.
var Kinds = []Kind{Interpreter, Native, CMethods, GC}

var (
	//go:embed sampler/sampler.c
	samplerSource string
	//go:embed sampler/host.c
	hostTimer string
	//go:embed sampler/board.c
	boardTimer string
)

// What sampler.c defines and reads.
const (
	startFunction   = "mrbaot_start_sampling"
	stopFunction    = "mrbaot_stop_sampling"
	samplesVariable = "MRBAOT_SAMPLES_FILE"
)

// timer is how a target interrupts a program.
type timer struct {
	source    string
	linkFlags []string
	unit      Unit
	period    int64
}

func timerOf(t target.Target) (timer, error) {
	switch {
	case t.Board != nil:
		return timer{source: boardTimer, unit: Instructions, period: 100_003}, nil // a prime, so as not to keep step with a loop
	case len(t.Runner) == 0 && runtime.GOOS == "linux":
		return timer{source: hostTimer, linkFlags: []string{"-pthread", "-Wl,--no-as-needed,-lrt"}, unit: Nanoseconds, period: 1_000_000}, nil
	}
	return timer{}, &diag.Error{
		ID:    "no_profiler",
		Cause: fmt.Sprintf("the target %s cannot be profiled on %s", t.Name, runtime.GOOS),
		Fix:   "profile on Linux, or on the emulated board with --target pico2_w",
	}
}

// Run is Session.Run with a sampler in the program. A run that is interrupted still gives its profile.
func Run(ctx context.Context, session *pipeline.Session, options pipeline.BuildOptions, in pipeline.Invocation) (_ *Profile, status int, err error) {
	chosen, err := timerOf(session.Tree.Target)
	if err != nil {
		return nil, 0, err
	}
	options.CFlags = append(slices.Clip(options.CFlags), "-g") // lines, for the same code
	options.Stats = in.StatsFile != ""
	script, built, err := session.Prepare(ctx, options, in.Script)
	if err != nil {
		return nil, 0, err
	}
	built.Program.For = in.For
	if err := addSampler(ctx, session, chosen, &built.Program); err != nil {
		return nil, 0, err
	}
	command, err := session.Command(ctx, built.Program, script)
	if err != nil {
		return nil, 0, err
	}
	executable := command[len(session.Tree.Target.Runner)]
	attributor, err := newAttributor(ctx, session, executable, built.Manifests)
	if err != nil {
		return nil, 0, err
	}

	dir, err := os.MkdirTemp("", "mrbaot")
	if err != nil {
		return nil, 0, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "samples")
	if err := os.WriteFile(path, nil, 0o666); err != nil {
		return nil, 0, err
	}
	in.Environment = append(slices.Clip(in.Environment), samplesVariable+"="+path)
	if status, err = session.Execute(ctx, command, in); err != nil {
		return nil, status, err
	}
	recorded, err := os.ReadFile(path)
	if err != nil {
		return nil, status, err
	}
	samples := attributor.attribute(readRecording(recorded, attributor.image.wordSize), chosen.period)
	return &Profile{Unit: chosen.unit, Period: chosen.period, Samples: samples, IsOfBytecode: len(built.Manifests) == 0}, status, nil
}

func addSampler(ctx context.Context, session *pipeline.Session, chosen timer, program *target.Program) error {
	source := []byte(samplerSource + chosen.source)
	object, err := session.CompileForBoard(ctx, "sampler.c", source, fmt.Sprint("-DSAMPLING_PERIOD=", chosen.period))
	program.Objects = append(program.Objects, object)
	program.LinkFlags = append(program.LinkFlags, chosen.linkFlags...)
	program.Before, program.After = startFunction, stopFunction
	return err
}
