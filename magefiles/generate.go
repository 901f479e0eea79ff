//go:build mage

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/mrbaot/mrbaot/internal/driver/target"
	"github.com/mrbaot/mrbaot/twintest/generate"
)

// Generate compares random programs with their bytecode, and shrinks those that differ.
//
// The environment holds its settings:
//
//	COUNT, SEED      how many programs (10000), and the first one's seed (1)
//	LAYOUTS          any of plain, compiled and script: a gem under a plain or a compiled script, or one script (all)
//	JOBS             how many batches at once (one for each processor)
//	MRBAOT_MRUBY     the tree
//	CONFIG, DEFINES  its build config, and C macros such as MRB_UTF8_STRING
//	TARGET           host, host32 or pico2_w
//	HARDER           any of gc-stress and sanitize
//	AOT_CC           the compiler of generated C, if not the VM's
//	AOT_CFLAGS       its flags (-O0 -w)
func Generate(ctx context.Context) error {
	count, countErr := strconv.Atoi(cmp.Or(os.Getenv("COUNT"), "10000"))
	seed, seedErr := strconv.ParseUint(cmp.Or(os.Getenv("SEED"), "1"), 10, 64)
	jobs, jobsErr := strconv.Atoi(cmp.Or(os.Getenv("JOBS"), "0"))
	if err := errors.Join(countErr, seedErr, jobsErr, install(toBuild)); err != nil {
		return err
	}
	debug.SetGCPercent(400) // a batch keeps little alive
	harder := os.Getenv("HARDER")
	vm := target.Options{
		Config: os.Getenv("CONFIG"), Target: os.Getenv("TARGET"), Defines: strings.Fields(os.Getenv("DEFINES")),
		GCStress: strings.Contains(harder, "gc-stress"), Sanitize: strings.Contains(harder, "sanitize"), Messages: os.Stderr,
		Gems: awkwardGems,
	}
	setup := generate.Setup{VM: vm, CC: os.Getenv("AOT_CC"), CFlags: strings.Fields(cmp.Or(os.Getenv("AOT_CFLAGS"), "-O0 -w"))}
	options := generate.Options{Setup: setup, Seed: seed, Count: count, Jobs: jobs, Shrink: 3, Progress: os.Stderr}
	for _, name := range strings.Fields(os.Getenv("LAYOUTS")) {
		layout, isKnown := layouts[name]
		if !isKnown {
			return fmt.Errorf("LAYOUTS: %q is none of plain, compiled and script", name)
		}
		options.Layouts = append(options.Layouts, layout)
	}
	result, err := generate.Run(ctx, options)
	for _, unusable := range result.Unusable {
		fmt.Println("unusable:", unusable)
	}
	fmt.Println(result)
	return errors.Join(err, keepFailures(result.Failures))
}

var layouts = map[string]generate.Layout{"plain": generate.PlainScript, "compiled": generate.CompiledScript, "script": generate.OneScript}

// keepFailures writes each failure as a gem, and gives an error that lists them.
func keepFailures(failures []generate.Failure) error {
	if len(failures) == 0 {
		return nil
	}
	root, err := os.MkdirTemp("", "mrbaot-failures")
	if err != nil {
		return err
	}
	for i, failure := range failures {
		dir := filepath.Join(root, fmt.Sprint("failure", i+1))
		err = errors.Join(err, generate.Write(dir, "", failure.Programs...), fmt.Errorf("%s\n%s", dir, failure))
	}
	return err
}
