//go:build mage

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/mrbaot/mrbaot/magefiles/figures"
	"github.com/mrbaot/mrbaot/twintest"
)

// Costs checks that no primitive or intrinsic takes more instructions or heap than bytecode.
//
// The environment holds its settings:
//
//	MRBAOT_MRUBY  the tree
//	DEFINES       C macros for the VM, such as MRB_UTF8_STRING
//	TRIALS        a regular expression that picks trials by name, such as 'index.*\(1000, UTF-8'
func Costs(ctx context.Context) error {
	only, err := regexp.Compile(os.Getenv("TRIALS"))
	if err != nil {
		return fmt.Errorf("TRIALS: %w", err)
	}
	build := twintest.Build{Defines: strings.Fields(os.Getenv("DEFINES"))}
	passed, err := runCosts(ctx, twintest.CostOptions{Build: build, Only: only})
	if err == nil && !passed {
		err = errors.New("compiled code costs more than bytecode")
	}
	return err
}

// costCheck is Costs as part of the full matrix, on a VM with these macros.
func costCheck(name string, defines ...string) check {
	return check{name, full, func(ctx context.Context) (bool, error) {
		return runCosts(ctx, twintest.CostOptions{Build: twintest.Build{Defines: defines}})
	}}
}

func runCosts(ctx context.Context, options twintest.CostOptions) (passed bool, err error) {
	if err := install(toBuild, toCount); err != nil {
		return false, err
	}
	options.Messages = os.Stderr
	report, err := twintest.Costs(ctx, options)
	if err != nil {
		return false, err
	}
	fmt.Print(report)
	return report.Failures() == nil, nil
}

func measurePrimitives(tree twintest.Build, row string) measurement {
	return measurement{inPerformance("Primitives"), row, func(ctx context.Context) ([]cell, error) {
		report, err := twintest.Costs(ctx, twintest.CostOptions{Build: tree})
		if err != nil {
			return nil, err
		}
		fmt.Print(report)
		summary := report.Summary()
		return []cell{
			{"trials", figures.Count(float64(summary.Trials))},
			{"gain, in the geometric mean", figures.Gain(summary.MeanGain)},
			{"the least gain", figures.Gain(summary.LeastGain)},
			{"the most heap kept", fmt.Sprintf("%.0f%%", 100*summary.MostHeap)},
		}, nil
	}}
}
