package generate

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/mrbaot/mrbaot/internal/driver/target"
)

// mostInBatch gives how many programs may share one build. A board's heap holds the bytecode of only a few.
func (o Options) mostInBatch() int {
	const onHost, onBoard = 50, 6
	if machine, err := target.Lookup(o.Setup.VM.Target); err == nil && machine.Board != nil {
		return onBoard
	}
	return onHost
}

// Options configures Run.
type Options struct {
	Setup
	Seed  uint64 // of the first program; the others follow
	Count int
	// Layouts are taken in turn, one for each batch. Nil means all of them.
	Layouts []Layout
	// Jobs is how many batches are under way at once. Zero means one for each processor.
	Jobs int
	// Shrink is how many of the failures to shrink.
	Shrink int
	// Progress receives the failures of each batch, and the totals so far. It may be nil.
	Progress io.Writer
}

// Run generates programs and compares their variants.
func Run(ctx context.Context, o Options) (all Result, err error) {
	dialect, err := dialectOf(ctx, o.VM)
	if err != nil {
		return all, err
	}
	if all, err = o.compareBatches(ctx, dialect); err != nil {
		return all, err
	}
	for i, failure := range all.Failures[:min(len(all.Failures), o.Shrink)] {
		if len(failure.Programs) > 1 {
			continue
		}
		name := failure.Programs[0].Name
		seed, _ := strconv.ParseUint(strings.TrimPrefix(name, "P"), 10, 64) // nameOf made it
		setup := o.Setup
		setup.Modes = modesLike(failure.Mode)
		compare := func(programs []Program) (Result, error) {
			return Compare(ctx, laidOut(programs, failure.Programs[0].Layout), setup)
		}
		if all.Failures[i], err = shrink(grow(seed, dialect), failure, compare); err != nil {
			return all, err
		}
		all.Failures[i].Detail += "\nshrunk from " + name
	}
	return all, nil
}

func (o Options) compareBatches(ctx context.Context, dialect Dialect) (all Result, err error) {
	var mutex sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(cmp.Or(o.Jobs, runtime.GOMAXPROCS(0)))
	if o.Layouts == nil {
		o.Layouts = []Layout{PlainScript, CompiledScript, OneScript}
	}
	// Even a short run tries each layout.
	batchSize := min(o.mostInBatch(), (o.Count+len(o.Layouts)-1)/len(o.Layouts))
	for first := 0; first < o.Count; first += batchSize {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			var programs []Program
			for i := first; i < min(first+batchSize, o.Count); i++ {
				programs = append(programs, New(o.Seed+uint64(i), dialect))
			}
			result, err := Compare(ctx, laidOut(programs, o.Layouts[first/batchSize%len(o.Layouts)]), o.Setup)
			if err != nil {
				return err
			}
			mutex.Lock()
			defer mutex.Unlock()
			all.add(result)
			if o.Progress != nil {
				for _, failure := range result.Failures {
					fmt.Fprintln(o.Progress, failure)
				}
				fmt.Fprintln(o.Progress, all)
			}
			return nil
		})
	}
	err = group.Wait()
	return all, err
}

func laidOut(programs []Program, layout Layout) []Program {
	programs = slices.Clone(programs)
	for i := range programs {
		programs[i].Layout = layout
	}
	return programs
}

// NativeShare is the share of the calls into native code that also ended there.
func (r Result) NativeShare() float64 {
	var entries, completions uint64
	for _, m := range r.Stats.Methods {
		entries, completions = entries+m.Entries, completions+min(m.Completions, m.Entries)
	}
	return float64(completions) / float64(max(entries, 1))
}

func (r Result) String() string {
	return fmt.Sprintf("%d programs clean, %d failed, %d unusable; %.0f%% of native calls completed",
		r.Clean, len(r.Failures), len(r.Unusable), 100*r.NativeShare())
}
