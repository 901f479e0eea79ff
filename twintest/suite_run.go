package twintest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
)

// suiteTest is the gate at work on one suite.
type suiteTest struct {
	*gemTest
	suite *suite

	reference *observation // the run on bytecode
	unstable  variation
	reruns    int // of the bytecode

	report                 SuiteReport
	problems               []Problem
	aotStats, widenedStats pipeline.Stats
}

// compiledRuns counts aot, widened and the code that ships.
const compiledRuns = 3

// run runs the variants one after another, since tests may share ports and files.
func (t *suiteTest) run(ctx context.Context) (err error) {
	started := time.Now()
	if err := t.suite.prepare(ctx, t.session); err != nil {
		return err
	}
	if t.reference, err = t.observe(ctx, t.bytecode, "", t.Timeout); err != nil {
		return err
	}
	t.count(1, 0)
	t.record(judgeReference(t.reference), t.bytecode, "")
	if abnormal(t.reference) == nil {
		if t.aotStats, err = t.check(ctx, t.aot); err != nil {
			return err
		}
		if t.widenedStats, err = t.check(ctx, t.widened); err != nil {
			return err
		}
	}
	// A fault that shows with counters too has been reported.
	if t.shipped != nil && len(t.problems) == 0 {
		if _, err := t.check(ctx, t.shipped); err != nil {
			return err
		}
	}
	t.count(compiledRuns, 0)
	if err := t.forceExits(ctx); err != nil {
		return err
	}
	t.report = SuiteReport{File: t.suite.name, Tests: t.tests(), Seconds: time.Since(started).Seconds()}
	return nil
}

func (t *suiteTest) record(problems []Problem, b *build, forcing string) {
	for _, problem := range problems {
		problem.Variant, problem.Forced, problem.File = b.name(), forcing, t.suite.name
		t.problems = append(t.problems, problem)
	}
}

func (t *suiteTest) check(ctx context.Context, b *build) (pipeline.Stats, error) {
	got, err := t.observe(ctx, b, "", t.Timeout)
	if err != nil {
		return pipeline.Stats{}, err
	}
	problems := compare(t.reference, got, b.name(), t.unstable)
	for len(problems) > 0 && problems[0].Kind == Difference && t.mayRerun() {
		if err := t.rerun(ctx); err != nil {
			return pipeline.Stats{}, err
		}
		problems = compare(t.reference, got, b.name(), t.unstable)
	}
	t.record(problems, b, "")
	return got.stats, nil
}

func (t *suiteTest) tests() []Test {
	tests := append([]Test{}, t.reference.tests...)
	if t.suite.framework == plainScript {
		tests = []Test{{Name: t.suite.name, Outcome: Pass, Seconds: t.reference.elapsed.Seconds()}}
		if judgeReference(t.reference) != nil {
			tests[0].Outcome = Unfinished
		}
	}
	for i := range tests {
		tests[i].Unstable = t.unstable.has(tests[i].Name)
		if tests[i].Outcome == Pass {
			tests[i].Output = ""
		}
	}
	return tests
}

// forcings lists the values of MRBAOT_FORCE_EXITS to run under.
func (t *gemTest) forcings() []string {
	if t.forced == nil {
		return nil
	}
	guards := 0
	for _, manifest := range t.forced.Manifests {
		guards = max(guards, manifest.Guards)
	}
	sites := guards
	if t.ForceExits != EveryGuard {
		sites = min(guards, t.ForceExits)
	}
	forcings := []string{"every:1", "every:2", "every:3", "every:7", "every:61"}
	for i := range sites {
		forcings = append(forcings, fmt.Sprint("site:", i*guards/sites))
	}
	return forcings
}

// forceExits records the problems of the first forcing that has any: one fault shows under many.
func (t *suiteTest) forceExits(ctx context.Context) error {
	forcings := t.forcings()
	if len(t.problems) > 0 {
		t.count(len(forcings), 0)
		return nil
	}
	found := make([][]Problem, len(forcings))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(1)
	if t.suite.framework == plainScript {
		group.SetLimit(t.Jobs)
	}
	for i, forcing := range forcings {
		group.Go(func() error {
			defer t.count(1, 0)
			got, err := t.observe(ctx, t.forced, forcing, t.Timeout)
			if err == nil {
				found[i] = compare(t.reference, got, t.forced.name(), t.unstable)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if i := slices.IndexFunc(found, func(problems []Problem) bool { return problems != nil }); i >= 0 {
		t.record(found[i], t.forced, forcings[i])
	}
	return nil
}

const statsPrefix = "mrbaot-stats: "

func (t *suiteTest) observe(ctx context.Context, b *build, forcing string, timeout time.Duration) (*observation, error) {
	dir, err := os.MkdirTemp("", "mrbaot")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	p, err := t.suite.process(ctx, t.session, b.Program, dir)
	if err != nil {
		return nil, err
	}
	statsPath := filepath.Join(dir, ".stats")
	p.timeout, p.environment = timeout, append(p.environment, pipeline.StatsVariable+"="+statsPath)
	if t.Sanitize {
		// The VM has leaks of its own, so reports are compared rather than left to set the status.
		p.environment = append(p.environment, "LSAN_OPTIONS="+os.Getenv("LSAN_OPTIONS")+":exitcode=0")
	}
	if forcing != "" {
		p.environment = append(p.environment, pipeline.ForceExitsVariable+"="+forcing)
	}

	if err := t.slots.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	e, err := p.run(ctx)
	t.slots.Release(1)
	if err != nil {
		return nil, err
	}
	// A machine without files prints its counts. A crash may cut them short, and is reported as such.
	var printed []byte
	printed, e.stderr = takeLines(e.stderr, statsPrefix)
	o := observe(e, t.suite.framework != plainScript)
	if o.stats, err = pipeline.ReadStats(statsPath); len(printed) > 0 {
		o.stats, err = pipeline.ParseStats(printed)
	}
	if abnormal(o) != nil {
		err = nil
	}
	return o, err
}
