// Package twintest checks that a gem behaves the same as bytecode and as native code, and measures the gain.
//
// [Run] builds the bytecode, aot and widened variants, runs the gem's own tests on each, and
// compares them test by test. [Bench] compares their speed.
package twintest

import (
	"cmp"
	"context"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/front/gem"
	"github.com/mrbaot/mrbaot/options"
)

// Build says what to build, and on which VM. The zero value is the host, with the distribution's mruby.
// Run builds every variant, and neither it nor Bench is ever strict.
type Build = options.Build

// Options configures Run.
type Options struct {
	Build
	// Script runs in place of the gems' tests. A relative path that names no file is looked for in each gem.
	// It is compiled too, unless PlainScript is set.
	Script string
	// Arguments go to a script.
	Arguments []string
	// Timeout bounds one run of one test file. Zero means DefaultTimeout.
	Timeout time.Duration
	// ForceExits is how many guards to fail, one run each, spread evenly over all of them.
	ForceExits int
	// Shard, from 1 to Shards, picks one share of the work. Zero means all of it.
	Shard, Shards int
	// Jobs is how many programs run at once. Zero means one for each processor.
	Jobs int
	// NoBisect leaves Problem.Culprit empty, which is quicker.
	NoBisect bool
	// Progress is told how many runs are done and how many are known. It may be nil.
	Progress func(done, total int)

	rewrite func(c []byte) []byte
}

const (
	// DefaultTimeout is the Timeout of Options that set none.
	DefaultTimeout = time.Minute
	// EveryGuard, as Options.ForceExits, fails each guard in turn.
	EveryGuard = -1
)

// Run tests the gems, which may be globs. Unless a Script is set, one that is a Ruby file is run as a script.
// With no gem and Core set, it runs mruby's own test suite.
// The error is for a run that could not start; what is wrong with a gem is in the Report.
func Run(ctx context.Context, gems []string, options Options) (*Report, error) {
	paths, err := gem.Expand(gems)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		if _, err := gem.Open(path); err != nil && !options.isScript(path) {
			return nil, err
		}
	}
	// A tree or config that does not build is no fault of any one gem.
	checked := options.ForOtherGems()
	checked.Gems = nil
	checked.CFlags = nil // each gem's session reports on them
	session, err := pipeline.Open(ctx, "", checked, false)
	if err != nil {
		return nil, err
	}
	session.Close()
	if len(gems) == 0 {
		paths = []string{""}
	} else {
		paths = shard(paths, options)
	}

	g := &gate{Options: options}
	g.Timeout = cmp.Or(g.Timeout, DefaultTimeout)
	g.Jobs = cmp.Or(g.Jobs, runtime.GOMAXPROCS(0))
	g.slots = semaphore.NewWeighted(int64(g.Jobs))
	report := &Report{Passed: true, Gems: make([]GemReport, len(paths))}
	var group errgroup.Group
	group.SetLimit(g.Jobs)
	for i, path := range paths {
		group.Go(func() error {
			report.Gems[i] = g.testGem(ctx, path)
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, tested := range report.Gems {
		report.Passed = report.Passed && tested.Passed
	}
	return report, nil
}

// isScript reports whether a path that is named as a gem is a script instead.
func (o Options) isScript(path string) bool { return o.Script == "" && gem.IsRubyFile(path) }

// sourcesOf gives the gem to test at a path, and the script to run in place of its tests. Either may be empty.
func (o Options) sourcesOf(path string) (gemPath, script string) {
	if o.isScript(path) {
		return "", path
	}
	if o.Script == "" || isFile(o.Script) || path == "" {
		return path, o.Script
	}
	if g, err := gem.Open(path); err == nil && isFile(filepath.Join(g.Dir, o.Script)) {
		return path, filepath.Join(g.Dir, o.Script)
	}
	return path, o.Script
}

// gate is the state that the gems of one Run share.
type gate struct {
	Options
	slots *semaphore.Weighted

	mutex       sync.Mutex
	done, total int
}

func (g *gate) count(done, total int) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.done, g.total = g.done+done, g.total+total
	if g.Progress != nil {
		g.Progress(g.done, g.total)
	}
}

func shard[T any](all []T, options Options) []T {
	if options.Shards == 0 {
		return all
	}
	var share []T
	for i, one := range all {
		if i%options.Shards == options.Shard-1 {
			share = append(share, one)
		}
	}
	return share
}

// variantOf is never strict: a TypeError that bytecode does not raise would be a difference.
func variantOf(b Build, variant aotgen.Variant) pipeline.BuildOptions {
	b.Variant, b.NotStrict = variant, true
	return pipeline.BuildOptions{Options: b}
}
