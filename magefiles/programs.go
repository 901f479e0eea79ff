//go:build mage

package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/mrbaot/mrbaot/magefiles/figures"
	"github.com/mrbaot/mrbaot/twintest"
)

// programs holds the repository's own larger programs, each as a gem.rb and a main.rb.
const programs = "testdata/programs"

// leastGains lie a tenth below the gains on the distribution's mruby. Raise a figure when its program gets faster.
var leastGains = []struct {
	program string
	gain    float64
}{
	{"dependency_audit", 4.2},
	{"job_shop", 8.6},
	{"parser_kit", 3.7},
	{"pocket_console", 8.2},
	{"quadtree_map", 10.7},
	{"spreadsheet", 7.9},
}

// mostHeap is the peak heap that a program may take, against its bytecode's.
const mostHeap = 1.05

func programWorkload(name string, tree twintest.Build) workload {
	return lessSetUp(filepath.Join(programs, name, "gem.rb"), filepath.Join(programs, name, "main.rb"), tree)
}

// Gains checks that the larger programs have kept their gains in instructions, and their heap.
func Gains(ctx context.Context) error {
	if err := install(toBuild, toCount); err != nil {
		return err
	}
	var failures []error
	for _, least := range leastGains {
		w := programWorkload(least.program, verbose())
		c, err := twintest.Bench(ctx, w.gem, w.script, w.options)
		if err != nil {
			return err
		}
		gain, heap := c.Speedup.Instructions, c.Native.PeakHeap/c.Bytecode.PeakHeap
		fmt.Printf("%s gains %s, of at least %s, in %.0f%% of the heap\n", least.program, figures.Gain(gain), figures.Gain(least.gain), 100*heap)
		if gain < least.gain || heap > mostHeap {
			failures = append(failures, fmt.Errorf("%s has lost speed or heap:\n%s", least.program, c))
		}
	}
	return errors.Join(failures...)
}
