//go:build mage

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/profile"
	"github.com/mrbaot/mrbaot/internal/driver/target"
	"github.com/mrbaot/mrbaot/magefiles/figures"
	"github.com/mrbaot/mrbaot/twintest"
)

// appRounds gives each app's rounds for some tens of millions of instructions.
var appRounds = map[string]int{"falling_blocks": 50, "key_matrix": 300, "led_strip": 100, "sensor_logger": 300, "smart_room": 1500}

// longerRun is how many times more rounds a sampler needs than callgrind.
const longerRun = 1000

// measureProfiler compares the shares that mrbaot profile gives the GC and C methods with callgrind's, on the apps as bytecode.
func measureProfiler(w workshop, tree twintest.Build) (all []measurement) {
	table := figures.Place{Page: "docs/profile.md", Heading: "Accuracy and cost"}
	for _, script := range paths(appScripts) {
		all = append(all, measurement{table, nameOf(script), func(ctx context.Context) ([]cell, error) {
			cells, err := compareShares(ctx, tree, script)
			if err != nil {
				return nil, err
			}
			cost, err := costOfProfiling(ctx, w, tree, script)
			return cellsUnless(err, append(cells, cell{"time against `run`", fmt.Sprintf("%.0f%%", 100*cost)})...)
		}})
	}
	return all
}

func compareShares(ctx context.Context, tree twintest.Build, script string) (cells []cell, _ error) {
	rounds := appRounds[nameOf(script)]
	session, err := pipeline.OpenProgram(ctx, pipeline.SourcesOf(appDevices, script), tree, false)
	if err != nil {
		return nil, err
	}
	var options pipeline.BuildOptions
	options.Variant = aotgen.Bytecode
	in := pipeline.Invocation{Script: script, Arguments: []string{strconv.Itoa(longerRun * rounds)}, Stderr: os.Stderr}
	sampled, _, err := profile.Run(ctx, session, options, in)
	if err != nil {
		return nil, err
	}
	setUp, setUpErr := countByKind(ctx, session, options, script, 0)
	counted, err := countByKind(ctx, session, options, script, rounds)
	if err = errors.Join(setUpErr, err); err != nil {
		return nil, err
	}
	shares := sampled.Summarize().All
	percent := func(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }
	for _, kind := range []profile.Kind{profile.GC, profile.CMethods} {
		share := func(all, base profile.Shares) float64 { return (all[kind] - base[kind]) / (all.Sum() - base.Sum()) }
		cells = append(cells,
			cell{fmt.Sprintf("%s: time", kind), percent(shares[kind])},
			cell{fmt.Sprintf("%s: cycles", kind), percent(share(counted.cycles, setUp.cycles))},
			cell{fmt.Sprintf("%s: instructions", kind), percent(share(counted.instructions, setUp.instructions))})
	}
	return cells, nil
}

// costOfProfiling divides the processor time of the profile command by that of run.
func costOfProfiling(ctx context.Context, w workshop, tree twintest.Build, script string) (float64, error) {
	timeOf := func(command string, rounds int) (time.Duration, error) {
		_, took, err := w.runOnFirstCore(ctx, command, appDevices, script, strconv.Itoa(rounds), "--variant=bytecode", "--mruby", tree.Tree)
		return took, err
	}
	var group errgroup.Group
	var plain, profiled time.Duration
	for command, took := range map[string]*time.Duration{"run": &plain, "profile": &profiled} {
		group.Go(func() (err error) {
			if _, err = timeOf(command, 0); err == nil { // so that the program is built
				*took, err = timeOf(command, longerRun*appRounds[nameOf(script)])
			}
			return err
		})
	}
	err := group.Wait()
	return profiled.Seconds() / plain.Seconds(), err
}

// counts is what callgrind finds of a run.
type counts struct{ instructions, cycles profile.Shares }

// cyclesOfEvent is KCachegrind's estimate, for callgrind's events in their order: instructions, reads and writes,
// then the misses of each in the first cache, and in the last.
var cyclesOfEvent = []float64{1, 0, 0, 10, 10, 10, 100, 100, 100}

// add takes the events of one line of callgrind's output, which leaves out zeros at the end.
func (c counts) add(kind profile.Kind, events []string) {
	for i, text := range events {
		count, _ := strconv.ParseFloat(text, 64)
		c.cycles[kind] += cyclesOfEvent[i] * count
		if i == 0 {
			c.instructions[kind] += count
		}
	}
}

// countByKind has callgrind count instructions and cache misses by their callers. It
// shares nothing with the profiler's way of telling kinds apart.
func countByKind(ctx context.Context, session *pipeline.Session, options pipeline.BuildOptions, path string, rounds int) (counts, error) {
	script, built, err := session.Prepare(ctx, options, path)
	if err != nil {
		return counts{}, err
	}
	command, err := session.Command(ctx, built.Program, script)
	if err != nil {
		return counts{}, err
	}
	model, err := session.Compiler.Model(ctx)
	if err != nil {
		return counts{}, err
	}
	callgrind := []string{"-q", "--tool=callgrind", "--cache-sim=yes", "--separate-callers=24", "--compress-strings=no", "--callgrind-out-file=/dev/stdout"}
	output, err := exec.CommandContext(ctx, "valgrind", slices.Concat(callgrind, command, []string{strconv.Itoa(rounds)})...).Output()
	if err != nil {
		return counts{}, err
	}

	all, isCMethod := counts{profile.Shares{}, profile.Shares{}}, cMethodFunctions(model)
	kind, isCostOfCall := profile.Interpreter, false
	for line := range strings.Lines(string(output)) {
		if chain, ok := strings.CutPrefix(line, "fn="); ok {
			kind = kindOfChain(strings.Split(strings.TrimSpace(chain), "'"), isCMethod)
		}
		if fields := strings.Fields(line); len(fields) > 1 && strings.ContainsAny(line[:1], "0123456789+-*") && !isCostOfCall {
			all.add(kind, fields[1:])
		}
		isCostOfCall = strings.HasPrefix(line, "calls=")
	}
	return all, nil
}

func cMethodFunctions(model *target.Model) map[string]bool {
	functions := map[string]bool{"attr_reader": true, "attr_writer": true, "mrb_struct_ref": true, "mrb_struct_set_m": true}
	for _, class := range model.Program.Classes() {
		for _, method := range class.Methods {
			functions[method.Function] = true
		}
		for _, method := range class.Singleton().Methods {
			functions[method.Function] = true
		}
	}
	return functions
}

// kindOfChain takes a function and its callers.
func kindOfChain(chain []string, isCMethod map[string]bool) profile.Kind {
	chain = slices.DeleteFunc(chain, func(name string) bool { return name == "2" }) // callgrind's mark of recursion
	loop := slices.Index(chain, "mrb_vm_exec")
	if loop >= 0 {
		chain = chain[:loop]
	}
	switch {
	case slices.Contains(chain, "mrb_incremental_gc"), slices.Contains(chain, "mrb_full_gc"):
		return profile.GC
	case loop > 0 && isCMethod[chain[loop-1]]:
		return profile.CMethods
	}
	return profile.Interpreter
}
