//go:build mage

// The project's tasks. Run them with "go tool mage"; with no target, it lists them.
package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/magefile/mage/sh"

	"github.com/mrbaot/mrbaot/twintest"
)

const (
	example    = "examples/route_planner"
	benchmarks = "testdata/benchmarks/*"
)

// Demo compiles the example gem, runs it as bytecode and as AOT, and prints the speed-up.
func Demo(ctx context.Context) error {
	if err := install(toBuild); err != nil {
		return err
	}
	script := example + "/main.rb"
	if err := sh.RunV("go", "run", "./cmd/mrbaot", "run", example, script); err != nil {
		return err
	}
	comparison, err := twintest.Bench(ctx, example, script, twintest.BenchOptions{Build: verbose(), NoInstructions: true})
	if err != nil {
		return err
	}
	fmt.Printf("\n%s\nAOT is %.1f times as fast as bytecode.\n", comparison, comparison.Speedup.Time)
	return nil
}

// Test runs the Go tests, on the trees in MRBAOT_TEST_TREES too.
func Test() error {
	if err := install(toBuild, toTest, toEmulate, toEmbed); err != nil {
		return err
	}
	return sh.RunV("go", "test", "-timeout", "20m", "./...")
}

// Bench measures the example, each gem in testdata/benchmarks and each script in testdata/apps. MRBAOT_MRUBY picks the tree.
func Bench(ctx context.Context) error {
	if err := install(toBuild, toCount); err != nil {
		return err
	}
	gems, err := filepath.Glob(benchmarks)
	if err != nil {
		return err
	}
	if err := benchEach(ctx, append(gems, example), verbose()); err != nil {
		return err
	}
	return benchApps(ctx, verbose())
}

func benchEach(ctx context.Context, gems []string, build twintest.Build) error {
	for _, gem := range gems {
		comparison, err := twintest.Bench(ctx, gem, filepath.Join(gem, "main.rb"), twintest.BenchOptions{Build: build})
		if err != nil {
			return err
		}
		fmt.Println(comparison)
	}
	return nil
}

func verbose() twintest.Build { return twintest.Build{Messages: os.Stderr} }

func heading(words ...string) { fmt.Printf("\n== %s\n", strings.Join(words, " ")) }
