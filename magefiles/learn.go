//go:build mage

package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/internal/driver/conformance"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
)

// Learn makes a conformance run, and records the tree under a name among those that need none.
// MRBAOT_MRUBY picks the tree.
func Learn(ctx context.Context, name string) error {
	if err := install(toBuild); err != nil {
		return err
	}
	examined, err := pipeline.Examine(ctx, pipeline.Options{CFlags: []string{"-O0", "-w"}, Messages: os.Stderr}, nil)
	if err != nil {
		return err
	}
	for _, breach := range examined.Off {
		fmt.Printf("%s is off: %s\n", breach.Rule, breach.Why)
	}
	fmt.Printf("%s: %d rules hold, and %d are off\n", name, len(examined.Checked), len(examined.Off))

	trees := slices.DeleteFunc(slices.Clone(conformance.KnownTrees()), func(tree conformance.KnownTree) bool {
		return tree.Name == name || tree.Fingerprint == examined.Fingerprint
	})
	trees = append(trees, conformance.KnownTree{Name: name, Fingerprint: examined.Fingerprint, Findings: examined.Findings})
	slices.SortFunc(trees, func(a, b conformance.KnownTree) int { return strings.Compare(a.Name, b.Name) })
	text, err := pipeline.JSON(trees)
	if err != nil {
		return err
	}
	return pipeline.Write(conformance.KnownFile, text)
}
