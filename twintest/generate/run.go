package generate

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// batchSize is how many programs share one build.
const batchSize = 50

// Options configures Run.
type Options struct {
	Setup
	Seed  uint64 // of the first program; the others follow
	Count int
	// Shrink is how many of the failures to shrink.
	Shrink int
	// Progress receives a line after each batch. It may be nil.
	Progress io.Writer
}

// Run generates programs and compares their variants.
func Run(ctx context.Context, o Options) (all Result, err error) {
	narrow := o.VM.Target == "host32"
	for done := 0; done < o.Count; done += batchSize {
		var programs []Program
		for i := done; i < min(done+batchSize, o.Count); i++ {
			programs = append(programs, New(o.Seed+uint64(i), narrow))
		}
		result, err := Compare(ctx, programs, o.Setup)
		if err != nil {
			return all, err
		}
		all.add(result)
		if o.Progress != nil {
			fmt.Fprintln(o.Progress, all)
		}
	}
	for i, failure := range all.Failures[:min(len(all.Failures), o.Shrink)] {
		if len(failure.Programs) > 1 {
			continue
		}
		name := failure.Programs[0].Name
		seed, _ := strconv.ParseUint(strings.TrimPrefix(name, "P"), 10, 64) // nameOf made it
		setup := o.Setup
		setup.Modes = modesLike(failure.Mode)
		compare := func(programs []Program) (Result, error) { return Compare(ctx, programs, setup) }
		if all.Failures[i], err = shrink(grow(seed, narrow), failure, compare); err != nil {
			return all, err
		}
		all.Failures[i].Detail += "\nshrunk from " + name
	}
	return all, nil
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
