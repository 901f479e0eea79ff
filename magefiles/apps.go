//go:build mage

package main

import (
	"context"
	"fmt"
	"math"
	"path/filepath"

	"github.com/mrbaot/mrbaot/twintest"
)

// The apps are whole scripts, which drive the mock hardware of one gem.
const (
	appScripts = "testdata/apps/*.rb"
	appDevices = "testdata/apps/devices"
)

func benchApps(ctx context.Context, build twintest.Build) error {
	scripts, err := filepath.Glob(appScripts)
	if err != nil {
		return err
	}
	build.Gems = []string{appDevices}
	product := 1.0
	for _, script := range scripts {
		comparison, err := twintest.Bench(ctx, "", script, twintest.BenchOptions{Build: build})
		if err != nil {
			return err
		}
		fmt.Println(comparison)
		product *= comparison.Speedup.Instructions
	}
	fmt.Printf("The apps gain %.2fx in the geometric mean.\n", math.Pow(product, 1/float64(len(scripts))))
	return nil
}

// appRow is a row of the twin test's matrix that runs the apps.
func appRow(name string, options twintest.Options, in extent) row {
	options.Gems = []string{appDevices}
	return row{name, []string{appScripts}, options, in}
}
