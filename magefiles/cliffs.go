//go:build mage

package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/mrbaot/mrbaot/twintest"
)

// Cliffs measures the programs in testdata/cliffs, each of which has one call that the compiler cannot simply inline.
func Cliffs(ctx context.Context) error {
	if err := install(toBuild, toCount); err != nil {
		return err
	}
	dirs, err := filepath.Glob("testdata/cliffs/*")
	if err != nil {
		return err
	}
	for _, dir := range dirs {
		options := twintest.BenchOptions{Build: verbose(), Baseline: []string{"0"}, Paddings: 1}
		comparison, err := twintest.Bench(ctx, filepath.Join(dir, "gem.rb"), filepath.Join(dir, "main.rb"), options)
		if err != nil {
			return err
		}
		fmt.Printf("%-18s %.1fx\n", filepath.Base(dir), comparison.Speedup.Instructions)
	}
	return nil
}
