//go:build mage

package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/mrbaot/mrbaot/magefiles/figures"
	"github.com/mrbaot/mrbaot/twintest"
)

// How long the command takes to build a program.

// timedBuild builds a copy of a program, which it edits.
type timedBuild struct {
	workshop
	operands []string // the gem, if there is one, and the script
	flags    []string
}

func measureAppBuild(w workshop, tree twintest.Build) measurement {
	const app = "falling_blocks"
	tree.Gems = []string{appDevices}
	return measureBuild(w, tree, app, sources{script: filepath.Join(filepath.Dir(appScripts), app+".rb")})
}

func measureBuild(w workshop, tree twintest.Build, label string, p sources) measurement {
	return measurement{inPerformance("Building"), label, func(ctx context.Context) ([]cell, error) {
		dir, err := os.MkdirTemp(w.dir, "program")
		if err != nil {
			return nil, err
		}
		b := timedBuild{workshop: w, flags: []string{"--mruby", tree.Tree}}
		for _, gem := range tree.Gems {
			b.flags = append(b.flags, "--gem", gem)
		}
		lines := 0
		for _, original := range p.files() {
			text, err := os.ReadFile(original)
			if err != nil {
				return nil, err
			}
			lines += bytes.Count(text, []byte("\n"))
			b.operands = append(b.operands, filepath.Join(dir, filepath.Base(original)))
			if err := os.WriteFile(b.operands[len(b.operands)-1], text, 0o666); err != nil {
				return nil, err
			}
		}
		// No object in the cache has been compiled with this flag.
		b.flags = append(b.flags, "--cflag=-DMRBAOT_UNCACHED_"+filepath.Base(dir))
		cells, err := b.timeAll(ctx)
		return append(cells, cell{"lines", figures.Count(float64(lines))}), err
	}}
}

func (b timedBuild) build(ctx context.Context, flags ...string) (time.Duration, error) {
	_, took, err := b.run(ctx, slices.Concat([]string{"build", "-o", b.path("built")}, b.operands, b.flags, flags)...)
	return took, err
}

func (b timedBuild) timeAll(ctx context.Context) (cells []cell, _ error) {
	if _, err := b.build(ctx, "--variant", "bytecode"); err != nil { // so that the VM is there
		return nil, err
	}
	for _, column := range []string{"at first", "unchanged"} {
		took, err := b.build(ctx)
		if err != nil {
			return cells, err
		}
		cells = append(cells, cell{column, figures.Seconds(took)})
	}
	edits, err := b.timeEdits(ctx)
	if err != nil {
		return cells, err
	}
	return append(cells, cell{"after an edit", figures.Seconds(slices.Min(edits)) + " to " + figures.Seconds(slices.Max(edits))}), nil
}

// methodHead matches the first line of a method whose body starts on the next.
var methodHead = regexp.MustCompile(`(?m)^ *def [\w.]+[?!]?(\([^)\n]*\))?\n`)

// timeEdits adds a line to three methods of the first file, evenly spread, and builds after each.
func (b timedBuild) timeEdits(ctx context.Context) (times []time.Duration, _ error) {
	const edits = 3
	for i := 1; i <= edits; i++ {
		text, err := os.ReadFile(b.operands[0])
		if err != nil {
			return nil, err
		}
		heads := methodHead.FindAllIndex(text, -1)
		if heads == nil {
			return nil, fmt.Errorf("%s has no method to edit", filepath.Base(b.operands[0]))
		}
		body := heads[len(heads)*i/(edits+1)][1]
		if err := os.WriteFile(b.operands[0], slices.Insert(text, body, []byte("$edited = true\n")...), 0o666); err != nil {
			return nil, err
		}
		took, err := b.build(ctx)
		if err != nil {
			return nil, err
		}
		times = append(times, took)
	}
	return times, nil
}
