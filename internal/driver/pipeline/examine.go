package pipeline

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/base/cache"
	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/driver/conformance"
	"github.com/mrbaot/mrbaot/internal/driver/target"
	"github.com/mrbaot/mrbaot/internal/front/gem"
	"github.com/mrbaot/mrbaot/internal/front/program"
)

// Examined is the result of a conformance run.
type Examined struct {
	conformance.Report
	Fingerprint cache.Key
}

// Examine makes a conformance run on a VM that this computer can run, whether or not its tree is known.
// If only is set, it chooses among the rules.
func Examine(ctx context.Context, options Options, only func(guards.Rule) bool) (Examined, error) {
	tree, err := target.Open(ctx, options)
	if err != nil {
		return Examined{}, err
	}
	plain, err := tree.VM(ctx, nil, false)
	if err != nil {
		return Examined{}, err
	}
	sources, err := conformance.ReadSources(plain.Root, plain.SourceRoot)
	if err != nil {
		return Examined{}, err
	}
	vm, err := describeSources(ctx, &plain.Build, sources.Fingerprint())
	if err != nil {
		return Examined{}, err
	}
	dir, err := os.MkdirTemp("", "mrbaot")
	if err != nil {
		return Examined{}, err
	}
	defer os.RemoveAll(dir)

	m := &machine{dir: dir, vm: vm, cFlags: options.CFlags}
	wanted := conformance.Options{Settings: vm.Settings, Literals: sources.Literals(), Only: only}
	found, err := conformance.Run(ctx, m.gemDir(), wanted, func() (conformance.Machine, error) { return m, m.open(ctx, tree) })
	for _, name := range vm.Ops.Unknown() {
		const why = "mrbaot does not know it, so methods that use it stay bytecode"
		found.Off = append(found.Off, guards.Breach{Rule: guards.Rule("OP_" + name), Why: why})
	}
	return Examined{found, sources.Fingerprint()}, err
}

// machine builds the conformance suite as any gem is built, but in a folder of its own.
type machine struct {
	dir     string
	vm      guards.VM
	cFlags  []string
	session *Session

	mutex      sync.Mutex
	statsFiles []string // that Progress has yet to read
}

func (m *machine) gemDir() string { return filepath.Join(m.dir, "mrbaot-conformance") }

// counting gives each process a file of its own, since they run side by side.
func (m *machine) counting() string {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	file := filepath.Join(m.dir, fmt.Sprint("stats", len(m.statsFiles)))
	m.statsFiles = append(m.statsFiles, file)
	return StatsVariable + "=" + file
}

func (m *machine) open(ctx context.Context, tree *target.Tree) error {
	suite, err := gem.Open(m.gemDir())
	if err != nil {
		return err
	}
	vm, err := tree.VM(ctx, suite, false)
	if err != nil {
		return err
	}
	// Whatever the config asks for, only the suite is compiled.
	vm.Options = target.AOTOptions{}
	for _, g := range vm.Libraries {
		g.Settings = gem.Settings{AOT: g == vm.Gem}
	}
	m.session = &Session{VM: vm, Compiler: &Compiler{Build: &vm.Build, VM: m.vm, storeFor: vm.StoreFor}}
	vm.Scratch, err = cache.Open(filepath.Join(m.dir, "cache"))
	return err
}

func (m *machine) Model(ctx context.Context) (*program.Program, *program.Library, error) {
	_, inputs, err := m.session.Compiler.Inputs(ctx, m.session.Gem, Options{})
	return inputs.Program, inputs.Library, err
}

func (m *machine) Bytecode(ctx context.Context) (conformance.Executable, error) {
	return m.build(ctx, BuildOptions{Options: Options{Variant: aotgen.Bytecode}})
}

func (m *machine) Native(ctx context.Context, request conformance.Request) (conformance.Executable, error) {
	m.session.Compiler.VM.Findings = request.Findings
	executable, err := m.build(ctx, BuildOptions{
		Options: Options{Variant: aotgen.Widened, Exclude: request.Exclude, CFlags: m.cFlags},
		Stats:   true, ForceExits: request.ForceExits,
	})
	problem, isExplained := errors.AsType[*diag.Error](err)
	if isExplained && (problem.ID == "c_compiler" || problem.ID == "linker") && complaint.MatchString(problem.Cause) {
		return executable, &conformance.BuildFailure{Complaint: strings.TrimSpace(complaint.FindString(problem.Cause))}
	}
	return executable, err
}

// complaint matches what a toolchain says of the C, and not what it says of a full disk.
var complaint = regexp.MustCompile(`(?i)([\w.]+:\d+:\d+: (fatal )?error: |undefined (reference|symbol)).*`)

func (m *machine) build(ctx context.Context, options BuildOptions) (conformance.Executable, error) {
	script, err := m.session.Script(ctx, filepath.Join(m.session.Gem.Dir, conformance.ScriptName))
	if err != nil {
		return conformance.Executable{}, err
	}
	harness, err := m.session.CompileText(ctx, "harness.c", conformance.Harness())
	if err != nil {
		return conformance.Executable{}, err
	}
	built, err := m.session.Make(ctx, options)
	if err != nil {
		return conformance.Executable{}, err
	}
	built.Program.Objects = append(built.Program.Objects, harness)
	built.Program.Before = conformance.HarnessEntry
	command, err := m.session.Command(ctx, built.Program, script)
	return conformance.Executable{Command: command, Counting: m.counting}, err
}

func (m *machine) Progress() (map[string]conformance.Progress, error) {
	var stats Stats
	for _, file := range m.statsFiles {
		counted, err := ReadStats(file)
		if err := errors.Join(err, os.RemoveAll(file)); err != nil {
			return nil, err
		}
		stats.Add(counted)
	}
	m.statsFiles = nil
	// A method also completes after the VM has made the call that it is about.
	handedOver := map[string]uint64{}
	for _, exit := range stats.Exits {
		if exit.Reason == report.CallsVM {
			handedOver[exit.Method] += exit.Count
		}
	}
	progress := map[string]conformance.Progress{}
	for _, method := range stats.Methods {
		switch {
		case method.Completions > 0 && method.Entries > handedOver[method.Name]:
			progress[method.Name] = conformance.Completed
		case method.Ran():
			progress[method.Name] = conformance.Entered
		}
	}
	return progress, nil
}

func (m *machine) ForcingExits(n int) string { return fmt.Sprint(ForceExitsVariable, "=every:", n) }
