//go:build mage

package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/magefile/mage/sh"

	"github.com/mrbaot/mrbaot/firmware"
)

// mostFlash is what compiling may add to each app on the board, runtime included. Lower a figure when the code shrinks.
var mostFlash = []struct {
	app   string
	limit firmware.Size
}{
	{"falling_blocks", 62 << 10},
	{"key_matrix", 54 << 10},
	{"led_strip", 52 << 10},
	{"sensor_logger", 61 << 10},
	{"smart_room", 64 << 10},
}

// Footprint checks the flash that the apps add on the board, and tests firmware --r2p2 and spec.aot_entries.
func Footprint(ctx context.Context) error {
	if err := install(toBuild, toEmulate); err != nil {
		return err
	}
	var failures []error
	for _, row := range mostFlash {
		script := filepath.Join(filepath.Dir(appScripts), row.app+".rb")
		image, err := firmware.Build(ctx, firmware.Options{Gems: []string{appDevices}, Main: script, Build: verbose()})
		if err != nil {
			return err
		}
		added := image.Report.Flash.Added
		fmt.Printf("%s adds %v bytes of flash, of at most %v\n", row.app, added, row.limit)
		if added > row.limit {
			failures = append(failures, fmt.Errorf("%s has outgrown its flash:\n%s", row.app, image.Report.Text(true)))
		}
	}
	return errors.Join(append(failures, sh.RunV("go", "test", "-tags", "slow", "-run", "TestSlowScripts", "./cmd/mrbaot"))...)
}
