package twintest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-json"
	"golang.org/x/sync/errgroup"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/target"
	"github.com/mrbaot/mrbaot/internal/front/gem"
)

// BenchOptions configures Bench.
type BenchOptions struct {
	// Build's Variant is the one that is compared with bytecode.
	Build
	// Arguments go to the script.
	Arguments []string
	// Baseline, if it is set, are arguments with which the script only sets itself up. That run is subtracted.
	Baseline []string
	// Paddings is how many heap layouts to average over. Zero means DefaultPaddings.
	Paddings int
	// TimedRuns is how often each padding is timed; the quickest counts. Zero means three.
	TimedRuns int
	// NoInstructions leaves out callgrind, which takes most of the time.
	NoInstructions bool
	// For ends each run after so much of the emulated board's time, if it is set.
	For time.Duration
	// OverBudget names, for each library, the methods that a flash budget leaves out.
	OverBudget map[string][]string
}

// DefaultPaddings is the Paddings of BenchOptions that set none.
const DefaultPaddings = 4

const (
	heapPage         = 1024 // objects
	boardHeapPage    = 128
	defaultTimedRuns = 3
)

// Measurement is the cost of a script, without that of opening the VM, as a mean over heap paddings.
type Measurement struct {
	Seconds      float64 `json:"seconds"`                // processor time
	Instructions float64 `json:"instructions,omitempty"` // zero if they were not counted
	Objects      float64 `json:"objects"`                // allocated
	PeakHeap     float64 `json:"peak_heap"`              // bytes, the VM's own included

	// Spread is how far the paddings' instructions lie apart, as a share of their mean.
	Spread float64 `json:"spread,omitempty"`
	// On the emulated board, Asleep is the instructions that the waits would have held. Instructions leaves them out.
	Asleep float64 `json:"asleep,omitempty"`
	Waits  float64 `json:"waits,omitempty"`
}

// Bench runs a script as bytecode and compiled, checks that both print the same, and measures them.
// The script is compiled too, unless PlainScript is set. gemPath may be empty.
func Bench(ctx context.Context, gemPath, script string, options BenchOptions) (*Comparison, error) {
	session, err := pipeline.OpenProgram(ctx, pipeline.SourcesOf(gemPath, script), options.Build, false)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	b := &bench{BenchOptions: options, session: session}
	b.Paddings = cmp.Or(b.Paddings, DefaultPaddings)
	if b.script, err = session.Script(ctx, script); err != nil {
		return nil, err
	}
	if _, err := target.FindTool("valgrind"); err != nil && !b.NoInstructions && !b.emulated() {
		session.Tree.Sayf("instructions are not counted: %v", err)
		b.NoInstructions = true
	}
	bytecode, err := b.link(ctx, aotgen.Bytecode)
	if err != nil {
		return nil, err
	}
	native, err := b.link(ctx, b.Variant)
	if err != nil {
		return nil, err
	}
	if err := b.checkOutputs(ctx, bytecode, native); err != nil {
		return nil, err
	}
	c := &Comparison{Gem: filepath.Base(script), Script: script, Variant: native.variant, Paddings: b.Paddings}
	if session.Gem != nil {
		c.Gem = session.Gem.Name
	}
	if c.Bytecode, err = b.measure(ctx, bytecode); err != nil {
		return nil, err
	}
	if c.Native, err = b.measure(ctx, native); err != nil {
		return nil, err
	}
	c.Speedup = Speedup{Time: ratio(c.Bytecode.Seconds, c.Native.Seconds), Instructions: ratio(c.Bytecode.Instructions, c.Native.Instructions)}
	if b.For > 0 {
		c.Seconds = b.For.Seconds()
		c.Speedup.Instructions = ratio(c.Bytecode.perWait(), c.Native.perWait())
	}
	return c, nil
}

// perWait stands for the work of one round of a main loop. It is zero without waits.
func (m Measurement) perWait() float64 { return ratio(m.Instructions, m.Waits) }

type bench struct {
	BenchOptions
	session *pipeline.Session
	script  target.Script
}

// emulated reports a target whose programs count their own instructions, and cannot be timed.
func (b *bench) emulated() bool { return b.session.Tree.Target.Board != nil }

func (b *bench) heapPage() int {
	if b.emulated() {
		return boardHeapPage
	}
	return heapPage
}

// contender is a variant's command lines: one as it is, and one that counts allocations.
type contender struct {
	variant       string
	plain, probed []string
}

func (b *bench) link(ctx context.Context, variant aotgen.Variant) (contender, error) {
	options := variantOf(b.Build, variant)
	options.OverBudgetIn = b.OverBudget
	built, err := b.session.Make(ctx, options)
	if err != nil {
		return contender{}, err
	}
	c := contender{variant: string(variant)}
	for _, manifest := range built.Manifests {
		if c.variant == "" || b.session.Library(manifest.Gem) == b.session.Gem {
			c.variant = manifest.Variant
		}
	}
	command := func(objects []string, flags ...string) ([]string, error) {
		brackets, err := b.session.CompileForBoard(ctx, "bench.c", harnessFile("bench.c"), flags...)
		if err != nil {
			return nil, err
		}
		program := built.Program
		program.Objects = slices.Concat(program.Objects, objects, []string{brackets})
		program.Before, program.After, program.For = "twin_before", "twin_after", b.For
		return b.session.Command(ctx, program, b.script)
	}
	if c.plain, err = command(nil); err != nil {
		return c, err
	}
	collector, flags, err := b.probedCollector(ctx)
	if err == nil {
		c.probed, err = command([]string{collector}, flags...)
	}
	return c, err
}

// probedCollector compiles the VM's gc.c as harness/bench.c wants it, and gives the flags for that file.
func (b *bench) probedCollector(ctx context.Context) (object string, flags []string, err error) {
	source := filepath.Join(b.session.SourceRoot, "src", "gc.c")
	text, err := gem.ReadText(source)
	if err != nil {
		return "", nil, err
	}
	flags = []string{"-DTWIN_PROBE"}
	if bytes.Contains(text, []byte("\nmrb_obj_alloc_core(")) {
		flags = append(flags, "-DTWIN_OBJ_ALLOC_CORE")
	}
	if bytes.Contains(text, []byte("mrb_basic_alloc_func(")) {
		flags = append(flags, "-DTWIN_BASIC_ALLOC_FUNC")
	}
	object, err = b.session.CompileWith(ctx, slices.Concat(b.session.VMCC, []string{
		"-Dmrb_gc_init=twin_vm_gc_init", "-Dmrb_basic_alloc_func=twin_allocate",
		"-Dmrb_obj_alloc=twin_vm_obj_alloc", "-Dmrb_obj_alloc_core=twin_vm_obj_alloc_core",
	}), source)
	return object, flags, err
}

func (b *bench) checkOutputs(ctx context.Context, bytecode, native contender) error {
	_, want, err := b.runOnce(ctx, bytecode.plain, b.Arguments, 0)
	if err != nil {
		return err
	}
	_, got, err := b.runOnce(ctx, native.plain, b.Arguments, 0)
	if problem, ok := errors.AsType[*diag.Error](err); ok && problem.ID == "script_failed" {
		problem.Cause = "as " + native.variant + ", though not as bytecode, " + problem.Cause
		problem.Fix = "mrbaot twin --script finds the method to exclude; please report it"
	}
	if err != nil || b.agree(want.outside, got.outside) {
		return err
	}
	return &diag.Error{
		ID: "outputs_differ", At: diag.Position{File: b.script.Name},
		Cause: "standard output " + firstDifference(want.outside, got.outside, native.variant) + "\n",
		Fix:   "print times to standard error; if the script prints none, run mrbaot twin --script on it",
	}
}

// agree allows for one variant having got further by the time limit.
func (b *bench) agree(want, got string) bool {
	if b.For == 0 {
		return want == got
	}
	want, got = strings.TrimSuffix(want, "\n"), strings.TrimSuffix(got, "\n")
	return strings.HasPrefix(want, got) || strings.HasPrefix(got, want)
}

func (b *bench) runOnce(ctx context.Context, command, arguments []string, padding int) (Measurement, *observation, error) {
	var m Measurement
	e, err := process{
		command:     slices.Concat(command, arguments),
		environment: []string{fmt.Sprint("MRBAOT_PADDING=", padding*b.heapPage()/b.Paddings)},
	}.run(ctx)
	if err != nil {
		return m, nil, err
	}
	var figures []byte
	figures, e.stderr = takeLines(e.stderr, "mrbaot-bench: ")
	o := observe(e, false)
	problems := judgeReference(o)
	if problems == nil && json.Unmarshal(figures, &m) != nil {
		problems = []Problem{{Detail: "ended the process before it could be measured"}}
	}
	if problems != nil {
		return m, nil, &diag.Error{
			ID: "script_failed", At: diag.Position{File: b.script.Name},
			Cause: "the script " + problems[0].Detail + "\n", Fix: "a benchmark has to run to its end; try it with mrbaot run",
		}
	}
	return m, o, nil
}

func (b *bench) measure(ctx context.Context, c contender) (Measurement, error) {
	m, err := b.mean(ctx, c, b.Arguments)
	if err != nil || b.Baseline == nil {
		return m, err
	}
	base, err := b.mean(ctx, c, b.Baseline)
	m.Seconds, m.Instructions, m.Objects = max(0, m.Seconds-base.Seconds), max(0, m.Instructions-base.Instructions), max(0, m.Objects-base.Objects)
	return m, err
}

func (b *bench) mean(ctx context.Context, c contender, arguments []string) (Measurement, error) {
	samples := make([]Measurement, b.Paddings)
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for padding := range samples {
		group.Go(func() (err error) {
			samples[padding], _, err = b.runOnce(groupCtx, c.probed, arguments, padding)
			if err == nil && (!b.NoInstructions || b.emulated()) {
				err = b.count(groupCtx, &samples[padding], c.plain, arguments, padding)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return Measurement{}, err
	}
	// Counts do not mind company, but times do.
	var sum Measurement
	least, most := math.Inf(1), 0.0
	for padding, sample := range samples {
		quickest, err := b.quickest(ctx, c.plain, arguments, padding)
		if err != nil {
			return Measurement{}, err
		}
		sum = Measurement{
			Seconds: sum.Seconds + quickest, Instructions: sum.Instructions + sample.Instructions,
			Objects: sum.Objects + sample.Objects, PeakHeap: sum.PeakHeap + sample.PeakHeap,
			Asleep: sum.Asleep + sample.Asleep, Waits: sum.Waits + sample.Waits,
		}
		least, most = min(least, sample.Instructions), max(most, sample.Instructions)
	}
	n := float64(b.Paddings)
	return Measurement{
		Seconds: sum.Seconds / n, Instructions: math.Round(sum.Instructions / n), Spread: ratio(most-least, sum.Instructions/n),
		Objects: math.Round(sum.Objects / n), PeakHeap: math.Round(sum.PeakHeap / n),
		Asleep: math.Round(sum.Asleep / n), Waits: math.Round(sum.Waits / n),
	}, nil
}

// count gives a sample the instructions of a run without the probes.
func (b *bench) count(ctx context.Context, sample *Measurement, command, arguments []string, padding int) (err error) {
	if !b.emulated() {
		sample.Instructions, err = b.countInstructions(ctx, command, arguments, padding)
		return err
	}
	m, _, err := b.runOnce(ctx, command, arguments, padding)
	sample.Instructions, sample.Asleep, sample.Waits = m.Instructions, m.Asleep, m.Waits
	return err
}

func (b *bench) quickest(ctx context.Context, command, arguments []string, padding int) (float64, error) {
	if b.emulated() {
		return 0, nil
	}
	quickest := math.Inf(1)
	for range cmp.Or(b.TimedRuns, defaultTimedRuns) {
		timed, _, err := b.runOnce(ctx, command, arguments, padding)
		if err != nil {
			return 0, err
		}
		quickest = min(quickest, timed.Seconds)
	}
	return quickest, nil
}

var callgrindTotal = regexp.MustCompile(`(?m)^totals: (\d+)`)

func (b *bench) countInstructions(ctx context.Context, command, arguments []string, padding int) (float64, error) {
	dir, err := os.MkdirTemp("", "mrbaot")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	profile := filepath.Join(dir, "callgrind")
	callgrind := []string{"valgrind", "--quiet", "--tool=callgrind", "--callgrind-out-file=" + profile, "--zero-before=twin_start", "--dump-before=twin_after"}
	if _, _, err := b.runOnce(ctx, slices.Concat(callgrind, command), arguments, padding); err != nil {
		return 0, err
	}
	text, _ := os.ReadFile(profile + ".1")
	total := callgrindTotal.FindSubmatch(text)
	if total == nil {
		return 0, &diag.Error{ID: "callgrind", Cause: "callgrind counted nothing between the start and the end of the script", Fix: "pass --no-instructions"}
	}
	return strconv.ParseFloat(string(total[1]), 64)
}
