package twintest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
)

// CostOptions configures Costs.
type CostOptions struct {
	Build
	// Only chooses trials by their names, such as `text.index("=") (1000, UTF-8, end)`. Nil chooses all.
	Only *regexp.Regexp
	// NoInstructions leaves out callgrind, and compares only results and heap.
	NoInstructions bool
}

// cost is what one variant made of a trial.
type cost struct {
	outcome      string // "ok", or the class of an exception
	digest       string // of the results
	heap         int    // bytes that the inputs and the results keep
	instructions int    // zero if they were not counted
	allocating   int    // the part of those that stands for the allocator
}

// Costs runs every primitive and intrinsic as bytecode and compiled, on small and large inputs, and compares what they take.
func Costs(ctx context.Context, options CostOptions) (*CostReport, error) {
	trials, err := chosenTrials(options.Only)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "mrbaot")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	gemText, scriptText := costProgram(trials)
	gemPath, scriptPath := filepath.Join(dir, "costs.rb"), filepath.Join(dir, "main.rb")
	if err := errors.Join(os.WriteFile(gemPath, []byte(gemText), 0o644), os.WriteFile(scriptPath, []byte(scriptText), 0o644)); err != nil {
		return nil, err
	}
	session, err := pipeline.Open(ctx, gemPath, options.Build, false)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	m := meter{bench: bench{session: session}, options: options, trials: trials, dir: dir}
	if m.script, err = session.Script(ctx, scriptPath); err != nil {
		return nil, err
	}

	result := &CostReport{trials: trials}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		result.bytecode, _, err = m.costsOf(ctx, aotgen.Bytecode)
		return err
	})
	group.Go(func() (err error) {
		result.native, result.isNative, err = m.costsOf(ctx, options.Variant)
		return err
	})
	return result, group.Wait()
}

func chosenTrials(only *regexp.Regexp) (trials []costTrial, err error) {
	cases := costCases()
	if methods := methodsWithoutCases(cases); methods != nil {
		return nil, fmt.Errorf("twintest/harness/costs.txt needs a case for %s", strings.Join(methods, ", "))
	}
	for _, c := range cases {
		for _, t := range c.trials() {
			if only == nil || only.MatchString(t.String()) {
				trials = append(trials, t)
			}
		}
	}
	if trials == nil {
		return nil, fmt.Errorf("no trial matches %s; a trial is named by its expression in twintest/harness/costs.txt, such as number.gcd(small)", only)
	}
	return trials, nil
}

// meter puts all trials into one program for each variant, and runs it twice: to weigh the heap, and under callgrind.
type meter struct {
	bench
	options CostOptions
	trials  []costTrial
	dir     string
}

// costsOf gives the cost of each trial, and the ids of the cases that the variant compiled.
func (m meter) costsOf(ctx context.Context, variant aotgen.Variant) (costs []cost, isNative map[string]bool, err error) {
	built, err := m.session.Make(ctx, variantOf(m.options.Build, variant))
	if err != nil {
		return nil, nil, err
	}
	isNative = map[string]bool{}
	for _, manifest := range built.Manifests {
		for _, method := range manifest.Methods {
			isNative[strings.TrimPrefix(method.Name, "Cases.")] = method.Status == report.Native
		}
	}
	command, err := m.link(ctx, built)
	if err != nil {
		return nil, nil, err
	}
	runs, err := weigh(ctx, command)
	if err == nil && !m.options.NoInstructions {
		err = count(ctx, command, filepath.Join(m.dir, "callgrind."+string(variant)), runs)
	}
	if err != nil {
		return nil, nil, err
	}
	for _, t := range m.trials {
		least := runs[0]
		for _, again := range runs[1:t.repeats()] {
			least.heap = min(least.heap, again.heap)
			least.instructions = min(least.instructions, again.instructions)
		}
		costs, runs = append(costs, least), runs[t.repeats():]
	}
	return costs, isNative, nil
}

// link gives the command that runs a variant with the harness.
func (m meter) link(ctx context.Context, built *pipeline.Built) ([]string, error) {
	collector, flags, err := m.probedCollector(ctx)
	if err != nil {
		return nil, err
	}
	flags = append(flags, "-DTWIN_OUTGROWS_POOL")
	harness, err := m.session.CompileForBoard(ctx, "costs.c", slices.Concat(harnessFile("bench.c"), harnessFile("costs.c")), flags...)
	if err != nil {
		return nil, err
	}
	program := built.Program
	program.Objects = slices.Concat(program.Objects, []string{collector, harness})
	program.LinkFlags = slices.Concat(program.LinkFlags, []string{"-Wl,--wrap=memcmp"})
	program.Before = "twin_define_meter"
	return m.session.Command(ctx, program, m.script)
}

// What malloc really takes depends on all that the program did before, and varies by a factor of two.
// So callgrind leaves it out, and both variants are charged at these rates.
const (
	instructionsPerAllocation = 100
	bytesMovedPerInstruction  = 16
)

// weigh gives all but the instructions, for each run of each trial.
func weigh(ctx context.Context, command []string) (runs []cost, err error) {
	output, err := outputOf(ctx, process{command: command})
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(output) {
		var c cost
		var calls, resized int
		if _, err := fmt.Sscan(line, &c.outcome, &c.digest, &c.heap, &calls, &resized); err != nil {
			return nil, fmt.Errorf("the benchmark printed %q: %w", line, err)
		}
		c.allocating = calls*instructionsPerAllocation + resized/bytesMovedPerInstruction
		runs = append(runs, c)
	}
	return runs, nil
}

// count fills in the instructions of the runs.
func count(ctx context.Context, command []string, profile string, runs []cost) error {
	callgrind := []string{
		"valgrind", "--quiet", "--tool=callgrind", "--callgrind-out-file=" + profile, "--combine-dumps=yes", "--dump-line=no",
		"--zero-before=twin_meter_start", "--dump-before=twin_meter_stop",
		"--toggle-collect=twin_allocate", "--toggle-collect=allocate", "--collect-atstart=yes",
	}
	if _, err := outputOf(ctx, process{command: slices.Concat(callgrind, command), environment: []string{"MRBAOT_COUNTING=1"}}); err != nil {
		return err
	}
	text, err := os.ReadFile(profile)
	if err != nil {
		return err
	}
	totals := callgrindTotal.FindAllSubmatch(text, len(runs))
	if len(totals) < len(runs) {
		return fmt.Errorf("callgrind counted %d runs of %d", len(totals), len(runs))
	}
	for i, total := range totals {
		counted, err := strconv.Atoi(string(total[1]))
		if err != nil {
			return err
		}
		runs[i].instructions = counted + runs[i].allocating
	}
	return nil
}

func outputOf(ctx context.Context, p process) (string, error) {
	e, err := p.run(ctx)
	if err != nil {
		return "", err
	}
	if problems := judgeReference(observe(e, false)); problems != nil {
		return "", errors.New("the benchmark " + problems[0].Detail)
	}
	return string(e.stdout), nil
}
