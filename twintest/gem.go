package twintest

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/front/gem"
)

// build is a variant, and how it was made.
type build struct {
	*pipeline.Built
	options pipeline.BuildOptions
}

// shippedName stands for the build that has no counters, in which each gem is the variant that it asks for.
const shippedName = "shipped"

func (b *build) name() string { return cmp.Or(string(b.options.Variant), shippedName) }

// gemTest is the gate at work on one gem.
type gemTest struct {
	*gate
	session                *pipeline.Session
	script                 string // runs in place of the tests, unless it is empty
	bytecode, aot, widened *build
	shipped                *build // nil on a VM that is only for finding faults
	forced                 *build // nil unless exits are forced
}

// testGem tests the gem at path or, if that is empty, mruby's own library.
func (g *gate) testGem(ctx context.Context, path string) GemReport {
	result := GemReport{Name: filepath.Base(cmp.Or(path, gem.CoreName)), Problems: []Problem{}, Suites: []SuiteReport{}, Coverage: []Coverage{}}
	gemPath, script := g.sourcesOf(path)
	session, err := pipeline.OpenProgram(ctx, pipeline.SourcesOf(gemPath, script), g.Build, script == "")
	if err == nil {
		defer session.Close()
		if session.Gem != nil {
			result.Name = session.Gem.Name
		}
		err = (&gemTest{gate: g, session: session, script: script}).run(ctx, &result)
	}
	if err != nil {
		result.Problems = append(result.Problems, Problem{Kind: BuildFailed, Detail: err.Error()})
	}
	result.Passed = len(result.Problems) == 0
	return result
}

func (t *gemTest) run(ctx context.Context, result *GemReport) error {
	suites, err := t.findSuites(t.session, t.script)
	if err != nil {
		return err
	}
	if len(suites) == 0 {
		result.Problems = append(result.Problems, Problem{Kind: Empty, Detail: "the gem has no Ruby file under test; name a script with --script"})
		return nil
	}
	if err := t.buildVariants(ctx); err != nil {
		return err
	}
	runs := make([]*suiteTest, len(suites))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(t.Jobs)
	t.count(0, len(suites)*(1+compiledRuns+len(t.forcings())))
	for i, s := range suites {
		runs[i] = &suiteTest{gemTest: t, suite: s}
		group.Go(func() error { return runs[i].run(groupCtx) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if err := t.bisectSome(ctx, runs); err != nil {
		return err
	}
	t.summarise(runs, result)
	return nil
}

func (t *gemTest) buildVariants(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	start := func(made **build, options pipeline.BuildOptions) {
		options.Rewrite = t.rewrite
		group.Go(func() (err error) {
			*made, err = t.make(ctx, options)
			return err
		})
	}
	start(&t.bytecode, t.counted(aotgen.Bytecode))
	start(&t.aot, t.counted(aotgen.AOT))
	start(&t.widened, t.counted(aotgen.Widened))
	if t.runsShipped() {
		start(&t.shipped, variantOf(t.Build, ""))
	}
	if t.ForceExits != 0 {
		forced := variantOf(t.Build, aotgen.Widened)
		forced.Stats, forced.ForceExits = true, true
		start(&t.forced, forced)
	}
	return group.Wait()
}

// runsShipped reports whether the code without counters runs too. Counters change what the C compiler
// makes of the code, so only that run tests what users link. Nobody ships a VM that is built to show faults.
func (t *gemTest) runsShipped() bool { return !t.Sanitize && !t.GCStress }

// counted gives a variant its counters. The one that also runs as it ships is only there for its counts,
// so it is spared most of the optimiser's time. A board lacks the stack for that.
func (t *gemTest) counted(variant aotgen.Variant) pipeline.BuildOptions {
	options := variantOf(t.Build, variant)
	options.Stats = true
	shipped := aotgen.AOT
	if tested := t.session.Gem; tested != nil && tested.Settings.Widened {
		shipped = aotgen.Widened
	}
	if variant == shipped && t.runsShipped() && t.session.Tree.Target.Board == nil {
		options.CFlags = slices.Concat(options.CFlags, []string{"-O0"})
	}
	return options
}

func (t *gemTest) make(ctx context.Context, options pipeline.BuildOptions) (*build, error) {
	built, err := t.session.Make(ctx, options)
	return &build{built, options}, err
}

func (t *gemTest) summarise(runs []*suiteTest, result *GemReport) {
	tests := 0
	var aot, widened pipeline.Stats
	for _, run := range runs {
		result.Suites, result.Problems = append(result.Suites, run.report), append(result.Problems, run.problems...)
		tests += len(run.report.Tests)
		aot.Add(run.aotStats)
		widened.Add(run.widenedStats)
	}
	result.Coverage = []Coverage{t.coverage(t.aot, aot), t.coverage(t.widened, widened)}
	switch reached := result.Coverage[1]; {
	case len(result.Problems) > 0:
	case tests == 0:
		result.Problems = append(result.Problems, Problem{Kind: Empty, Detail: "the test files hold no test"})
	case reached.Native == len(reached.NeverRan):
		result.Problems = append(result.Problems, Problem{
			Kind: NeverNative, Variant: reached.Variant,
			Detail: cmp.Or(t.session.Compiler.Warning(), "no compiled method ran, so the tests show nothing about native code"),
		})
	}
}

// method names a native method among all the libraries of a build.
type method struct{ gem, name string }

func (b *build) nativeMethods() []method {
	var methods []method
	seen := map[method]bool{}
	for _, manifest := range report.ByGem(b.Manifests) {
		for _, m := range manifest.Methods {
			if one := (method{manifest.Gem, m.Name}); m.Status == report.Native && !seen[one] {
				methods, seen[one] = append(methods, one), true
			}
		}
	}
	return methods
}

// coverage is about what was named, even if its dependencies are compiled too.
func (t *gemTest) coverage(b *build, stats pipeline.Stats) Coverage {
	counts := map[method]pipeline.MethodStats{}
	for _, m := range stats.Methods {
		counts[method{m.Gem, m.Name}] = m
	}
	methods := b.nativeMethods()
	if t.session.Gem != nil {
		methods = slices.DeleteFunc(methods, func(m method) bool {
			library := t.session.Library(m.gem)
			return !library.IsMain && !slices.Contains(t.session.Named, library)
		})
	}
	c := Coverage{Variant: b.name(), Native: len(methods), NeverRan: []string{}, stats: stats}
	for _, m := range methods {
		if !counts[m].Ran() {
			c.NeverRan = append(c.NeverRan, m.name)
		}
		if counts[m].Completions > 0 {
			c.Completed++
		}
	}
	return c
}
