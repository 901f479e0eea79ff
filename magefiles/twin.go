//go:build mage

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/magefile/mage/sh"

	"github.com/mrbaot/mrbaot/twintest"
)

// row is one run of the twin test.
type row struct {
	name    string
	gems    []string // none for mruby's own library
	options twintest.Options
	in      extent
}

// check is a row of the matrix, or a benchmark that is run with them.
type check struct {
	name string
	in   extent
	run  func(context.Context) (passed bool, err error)
}

func checks() (all []check) {
	for _, r := range matrix() {
		all = append(all, check{r.name, r.in, r.run})
	}
	return append(all, costCheck("costs of primitives"), costCheck("costs of primitives with UTF-8 strings", "MRB_UTF8_STRING"))
}

func (r row) run(ctx context.Context) (passed bool, err error) {
	r.options.Messages, r.options.Pedantic, r.options.Timeout = os.Stderr, true, 5*time.Minute
	report, err := twintest.Run(ctx, r.gems, r.options)
	if err != nil {
		return false, err
	}
	fmt.Print(report)
	return report.Passed, nil
}

// extent is a set of matrices. A row is only in the quick one if the full one has a row that covers it.
type extent int

const (
	quick extent = 1 << iota // what CI runs
	full
	both = quick | full
)

func matrix() []row {
	cases := []string{"testdata/cases/*"}
	// A case's script is there to call native code from bytecode, so most rows leave it plain.
	scripts := func(build twintest.Build) twintest.Options {
		build.PlainScript = true
		return twintest.Options{Build: build, Script: "main.rb"}
	}
	forced := func(guards int) twintest.Options {
		options := scripts(twintest.Build{})
		options.ForceExits = guards
		return options
	}
	compiled := func(options twintest.Options) twintest.Options {
		options.PlainScript = false
		return options
	}
	core := func(build twintest.Build) twintest.Options {
		build.Core = true
		return twintest.Options{Build: build}
	}
	inParts := forced(4)
	inParts.Parts = 4
	unboxed := twintest.Build{Defines: []string{"MRB_UTF8_STRING", "MRB_NO_BOXING"}}
	return append([]row{
		{"the example's tests", []string{example}, twintest.Options{}, both},
		{"mruby's own library", nil, core(twintest.Build{}), both},
		{"cases on host32", cases, scripts(twintest.Build{Target: "host32"}), both},
		{"cases with sanitizers", cases, scripts(twintest.Build{Sanitize: true}), both},
		{"cases under GC stress", cases, scripts(twintest.Build{GCStress: true}), full},
		{"cases built by clang", cases, scripts(twintest.Build{Config: "testdata/configs/clang.rb"}), full},
		{"Floats on a VM with fast math", []string{"firmware/testdata/floats/gem.rb"}, scripts(twintest.Build{Config: "testdata/configs/fast_math.rb"}), full},
		{"cases built as C++", cases, scripts(twintest.Build{Config: "testdata/configs/cxx.rb"}), full},
		{"cases with some exits forced", cases, forced(16), quick},
		{"cases with every exit forced", cases, forced(twintest.EveryGuard), full},
		{"cases with UTF-8 strings, unboxed", cases, scripts(unboxed), full},
		{"cases with their scripts compiled", cases, compiled(scripts(twintest.Build{})), full},
		{"cases with their scripts compiled, on host32", cases, compiled(scripts(twintest.Build{Target: "host32"})), full},
		{"cases with their scripts compiled, with sanitizers", cases, compiled(scripts(twintest.Build{Sanitize: true})), full},
		{"cases with their scripts compiled, under GC stress", cases, compiled(scripts(twintest.Build{GCStress: true})), full},
		{"cases with their scripts compiled, and exits forced", cases, compiled(forced(64)), full},
		{"cases in parts, with some exits forced", cases, inParts, full},
		{"benchmarks", []string{benchmarks}, compiled(scripts(twintest.Build{})), full},
		{"larger programs with some exits forced", []string{programs + "/*/gem.rb"}, compiled(forced(16)), full},
		appRow("apps with some exits forced", twintest.Options{ForceExits: 16}, quick),
		appRow("apps with every exit forced", twintest.Options{ForceExits: twintest.EveryGuard}, full),
		appRow("apps with sanitizers", twintest.Options{Build: twintest.Build{Sanitize: true}}, full),
		appRow("apps under GC stress", twintest.Options{Build: twintest.Build{GCStress: true}, Arguments: []string{"20"}}, full),
		{"mruby's own library on host32", nil, core(twintest.Build{Target: "host32"}), full},
		{"mruby's own library with UTF-8 strings, unboxed", nil, core(unboxed), full},
		{"mruby's own library with sanitizers", nil, core(twintest.Build{Sanitize: true}), full},
	}, slices.Concat(crossRows(), awkwardRows())...)
}

// Twin runs the twin test's full matrix. MRBAOT_MRUBY picks the tree, and ROWS, a regular expression, picks rows by name.
func Twin(ctx context.Context) error {
	if err := runMatrix(ctx, full); err != nil || os.Getenv("ROWS") != "" {
		return err
	}
	heading("awkward calls are direct")
	if err := sh.RunV("go", "test", "-tags", "matrix", "./twintest", "-run", "TestAwkwardCallees"); err != nil {
		return err
	}
	heading("regressions with their scripts compiled")
	return sh.RunV("go", "test", "./twintest/generate", "-timeout", "1h", "-run", "TestRegressions", "-compile-scripts")
}

// TwinQuick runs the part of the matrix that CI does.
func TwinQuick(ctx context.Context) error { return runMatrix(ctx, quick) }

func chosenRows(wanted extent) ([]check, error) {
	pattern, err := regexp.Compile(os.Getenv("ROWS"))
	if err != nil {
		return nil, fmt.Errorf("ROWS: %w", err)
	}
	var chosen []check
	var names []string
	for _, r := range checks() {
		if r.in&wanted == 0 {
			continue
		}
		names = append(names, r.name)
		if pattern.MatchString(r.name) {
			chosen = append(chosen, r)
		}
	}
	if chosen == nil {
		return nil, errors.New("ROWS matches none of:\n  " + strings.Join(names, "\n  "))
	}
	return chosen, nil
}

func runMatrix(ctx context.Context, wanted extent) error {
	rows, err := chosenRows(wanted)
	if err != nil {
		return err
	}
	needs := [][]need{toBuild, toBuild32, toHarden, toEmulate}
	if wanted == full {
		needs = append(needs, toVary)
	}
	if err := install(needs...); err != nil {
		return err
	}
	if err := installEmscripten(); err != nil {
		return err
	}
	var failed []string
	for _, r := range rows {
		heading(r.name)
		started := time.Now()
		passed, err := r.run(ctx)
		if err != nil {
			return err
		}
		fmt.Printf("took %s\n", time.Since(started).Round(time.Second))
		if !passed {
			failed = append(failed, r.name)
		}
	}
	if failed != nil {
		return errors.New("the twin test failed: " + strings.Join(failed, "; "))
	}
	return nil
}
