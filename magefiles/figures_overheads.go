//go:build mage

package main

import (
	"context"
	"errors"
	"path/filepath"
	"strconv"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/magefiles/figures"
	"github.com/mrbaot/mrbaot/twintest"
)

// What native code costs where it cannot gain.

const overheads = "testdata/overheads"

var overheadsTable = inPerformance("What it costs")

// overhead runs one job of the gem so many times, less a run with fewer.
func overhead(build twintest.Build, job string, fewer, more int) workload {
	w := whole(overheads, build)
	w.options.Arguments, w.options.Baseline = []string{job, strconv.Itoa(more)}, []string{job, strconv.Itoa(fewer)}
	return w
}

// addedToEach reads the instructions that compiling adds to each of so many calls.
func addedToEach(column string, calls int) reading {
	return func(_ context.Context, c *twintest.Comparison) (cell, error) {
		return cell{column, figures.Count((c.Native.Instructions - c.Bytecode.Instructions) / float64(calls))}, nil
	}
}

func measureDriverCalls(tree twintest.Build, column string) measurement {
	return overhead(tree, "driver", 0, 10).measure(inPerformance("Calls to C"), "a loop that only calls a driver", gain(column))
}

func measureOverheads(w workshop, tree twintest.Build, column string) []measurement {
	tree.PlainScript = true // so that the VM calls the methods
	// In widened nothing waits, and nothing is turned off for losing.
	widened := tree
	widened.Variant, widened.Exclude = aotgen.Widened, []string{"Probe#in_bytecode"}
	return []measurement{
		overhead(widened, "bytecode", 1000, 2000).measure(overheadsTable, "a call that the VM must make, with the exit and the way back", addedToEach(column, 1000)),
		overhead(tree, "small", 2, 12).measure(overheadsTable, "a call of a method that is still waiting", addedToEach(column, 10)),
		overhead(widened, "small", 0, 1).measure(overheadsTable, "a small method's first native call, with the check of its facts", addedToEach(column, 1)),
		{overheadsTable, "opening the VM", func(ctx context.Context) ([]cell, error) {
			bytecode, bytecodeErr := countOpening(ctx, w, tree, aotgen.Bytecode)
			native, nativeErr := countOpening(ctx, w, tree, aotgen.AOT)
			return cellsUnless(errors.Join(bytecodeErr, nativeErr), cell{column, figures.Count(native - bytecode)})
		}},
	}
}

// countOpening counts a whole process that does no job.
func countOpening(ctx context.Context, w workshop, tree twintest.Build, variant aotgen.Variant) (float64, error) {
	program, script := w.path("overheads"), filepath.Join(overheads, "main.rb")
	_, _, err := w.run(ctx, "build", overheads, script, "--plain-script", "--variant", string(variant), "--mruby", tree.Tree, "-o", program)
	if err != nil {
		return 0, err
	}
	_, instructions, err := w.count(program)
	return instructions, err
}
