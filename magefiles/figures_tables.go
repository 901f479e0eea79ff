//go:build mage

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/magefile/mage/sh"

	"github.com/mrbaot/mrbaot/firmware"
	"github.com/mrbaot/mrbaot/magefiles/figures"
	"github.com/mrbaot/mrbaot/twintest"
)

// What each table of the docs measures.

func inPerformance(heading string) figures.Place {
	return figures.Place{Page: "docs/performance.md", Heading: heading}
}

func inFirmware(heading string) figures.Place {
	return figures.Place{Page: "docs/firmware.md", Heading: heading}
}

// workload is a script, and the gem that it drives, if any.
type workload struct {
	gem, script string
	options     twintest.BenchOptions
}

// lessSetUp subtracts a run of no rounds.
func lessSetUp(gem, script string, build twintest.Build, arguments ...string) workload {
	return workload{gem, script, twintest.BenchOptions{Build: build, Arguments: arguments, Baseline: []string{"0"}, Paddings: 1}}
}

func whole(gem string, build twintest.Build) workload {
	return workload{gem, filepath.Join(gem, "main.rb"), twintest.BenchOptions{Build: build, Paddings: 1}}
}

// A reading makes a cell of a benchmark's result.
type reading func(context.Context, *twintest.Comparison) (cell, error)

func (w workload) measure(table figures.Place, row string, readings ...reading) measurement {
	return measurement{table, row, func(ctx context.Context) (cells []cell, _ error) {
		comparison, err := twintest.Bench(ctx, w.gem, w.script, w.options)
		if err != nil {
			return nil, err
		}
		for _, read := range readings {
			c, err := read(ctx, comparison)
			if err != nil {
				return cells, err
			}
			cells = append(cells, c)
		}
		return cells, nil
	}}
}

func gain(column string) reading {
	return func(_ context.Context, c *twintest.Comparison) (cell, error) {
		return cell{column, figures.Gain(c.Speedup.Instructions)}, nil
	}
}

func gainInTime(_ context.Context, c *twintest.Comparison) (cell, error) {
	return cell{figures.InTime, figures.Gain(c.Speedup.Time)}, nil
}

func peakHeapIn(column string) reading {
	return func(_ context.Context, c *twintest.Comparison) (cell, error) {
		return cell{column, fmt.Sprintf("%.0f%%", 100*c.Native.PeakHeap/c.Bytecode.PeakHeap)}, nil
	}
}

var peakHeap = peakHeapIn("peak heap against bytecode")

// paths lists the repository's files that match a pattern.
func paths(pattern string) []string {
	found, _ := filepath.Glob(pattern) // only a malformed pattern fails
	return found
}

func nameOf(path string) string { return strings.TrimSuffix(filepath.Base(path), ".rb") }

func measureApps(tree twintest.Build, column string) (all []measurement) {
	tree.Gems = []string{appDevices}
	for _, script := range paths(appScripts) {
		all = append(all, lessSetUp("", script, tree).measure(inPerformance("Apps"), nameOf(script), gain(column)))
	}
	return all
}

func measureCalls(tree twintest.Build, column string) (all []measurement) {
	for _, dir := range paths("testdata/cliffs/*") {
		w := lessSetUp(filepath.Join(dir, "gem.rb"), filepath.Join(dir, "main.rb"), tree)
		all = append(all, w.measure(inPerformance("Calls"), nameOf(dir), gain(column)))
	}
	return all
}

func measureOwnPrograms(tree twintest.Build, column string) (all []measurement) {
	for _, dir := range paths(filepath.Join(programs, "*")) {
		all = append(all, programWorkload(nameOf(dir), tree).measure(inPerformance("Programs in many styles"), nameOf(dir), gain(column)))
	}
	return all
}

var wordList = regexp.MustCompile(`%w\[([^\]]*)\]`)

func measureConstructs(tree twintest.Build, column string) []measurement {
	const gem = "testdata/constructs"
	var gains []float64 // in ascending order, once they are measured
	measureAll := func(ctx context.Context) error {
		w := whole(gem, tree)
		script, err := os.ReadFile(w.script)
		if err != nil || gains != nil {
			return err
		}
		var measured []float64
		for name := range strings.FieldsSeq(string(wordList.FindSubmatch(script)[1])) {
			w.options.Arguments, w.options.Baseline = []string{name}, []string{"none"}
			comparison, err := twintest.Bench(ctx, w.gem, w.script, w.options)
			if err != nil {
				return err
			}
			fmt.Printf("%s: %s\n", name, figures.Gain(comparison.Speedup.Instructions))
			measured = append(measured, comparison.Speedup.Instructions)
		}
		gains = slices.Sorted(slices.Values(measured))
		return nil
	}
	percentile := func(row string, percent int) measurement {
		return measurement{inPerformance("Constructs"), row, func(ctx context.Context) ([]cell, error) {
			if err := measureAll(ctx); err != nil {
				return nil, err
			}
			return []cell{{column, figures.Gain(gains[len(gains)*percent/100])}}, nil
		}}
	}
	return []measurement{percentile("the least gain", 0), percentile("the median", 50)}
}

func measureBenchmarks(tree twintest.Build) (all []measurement) {
	for _, gem := range paths(benchmarks) {
		all = append(all, whole(gem, tree).measure(inPerformance("The benchmarks"), nameOf(gem), gain("gain"), peakHeap))
	}
	return all
}

func measureOnBoard(tree twintest.Build) (all []measurement) {
	tree.Target = "pico2_w"
	for _, gem := range paths(benchmarks) {
		all = append(all, whole(gem, tree).measure(inFirmware("The benchmarks on the board"), nameOf(gem), gain("gain"), peakHeap))
	}
	flash := func(column string, of func(firmware.Report) firmware.Size) reading {
		return func(ctx context.Context, c *twintest.Comparison) (cell, error) {
			image, err := firmware.Build(ctx, firmware.Options{Gems: []string{appDevices}, Main: c.Script, Build: tree})
			if err != nil {
				return cell{}, err
			}
			return cell{column, fmt.Sprintf("%.0f", float64(of(image.Report))/1024)}, nil
		}
	}
	added := flash("flash added, KB", func(r firmware.Report) firmware.Size { return r.Flash.Added })
	runtime := flash("of that, the runtime", func(r firmware.Report) firmware.Size { return r.Runtime })
	withDevices := tree
	withDevices.Gems = []string{appDevices}
	for _, script := range paths(appScripts) {
		w := lessSetUp("", script, withDevices)
		all = append(all, w.measure(inFirmware("The apps on the board"), nameOf(script), gain("gain"), peakHeap, added, runtime))
	}
	return append(all, measureDriverCalls(tree, "on the board"))
}

// sources are a program that is not in the repository: a script, and perhaps a gem of one file.
type sources struct{ gem, script string }

func (s sources) name() string { return filepath.Base(filepath.Dir(s.script)) }

func (s sources) files() []string {
	if s.gem == "" {
		return []string{s.script}
	}
	return []string{s.gem, s.script}
}

// programsIn finds the programs that an environment variable names.
func programsIn(variable string) (all []sources, _ error) {
	for _, pattern := range filepath.SplitList(os.Getenv(variable)) {
		scripts := paths(filepath.Join(pattern, "main.rb"))
		if scripts == nil {
			return nil, fmt.Errorf("%s: %s is no folder with a main.rb", variable, pattern)
		}
		for _, script := range scripts {
			gem := filepath.Join(filepath.Dir(script), "gem.rb")
			if _, err := os.Stat(gem); err != nil {
				gem = ""
			}
			all = append(all, sources{gem, script})
		}
	}
	return all, nil
}

func measureLargeProgram(tree twintest.Build, p sources, ruby string) measurement {
	readings := []reading{gain(figures.InInstructions), gainInTime}
	if ruby != "" {
		readings = append(readings, gainOfYJIT(ruby, filepath.Join(filepath.Dir(p.script), "gem.rb")))
	}
	w := lessSetUp(p.gem, p.script, tree)
	w.options.TimedRuns = 20 // enough to outlast a spell in which the machine is slow
	return w.measure(figures.LargePrograms, p.name(), readings...)
}

func measureOtherProgram(tree twintest.Build, p sources) measurement {
	return lessSetUp(p.gem, p.script, tree).measure(inPerformance("Other programs"), p.name(), gain(figures.InInstructions))
}

func gainOfYJIT(ruby, gem string) reading {
	return func(_ context.Context, c *twintest.Comparison) (cell, error) {
		output, err := sh.Output(ruby, "--yjit", "magefiles/figures/yjit.rb", gem, c.Script)
		if err != nil {
			return cell{}, err
		}
		seconds, err := strconv.ParseFloat(output, 64)
		return cell{figures.YJIT, figures.Gain(c.Bytecode.Seconds / seconds)}, err
	}
}

// gemRounds gives each driver's rounds for a small run and for a large one.
var gemRounds = []struct{ driver, small, large string }{
	{"avl", "2", "200"},
	{"hashie", "3", "1000"},
	{"knn-detector", "1", "40"},
	{"logger", "10", "5000"},
	{"matrix", "1", "300"},
	{"ostruct", "5", "2500"},
	{"pjson", "2", "400"},
	{"pure-regexp", "1", "40"},
	{"set", "2", "400"},
	{"stringio", "5", "3000"},
	{"terminal-table", "1", "40"},
	{"tiny-opt-parser", "2", "1500"},
}

func measureGems(tree twintest.Build, dir string) (all []measurement) {
	tree.PlainScript = true
	table := inPerformance("Other people's gems")
	for _, rounds := range gemRounds {
		name, script := "mruby-"+rounds.driver, "testdata/drivers/gems/"+rounds.driver+".rb"
		gem := filepath.Join(dir, name)
		all = append(all,
			lessSetUp(gem, script, tree, rounds.small).measure(table, name, gain("small"), peakHeapIn("peak heap, small")),
			lessSetUp(gem, script, tree, rounds.large).measure(table, name, gain("large"), peakHeapIn("peak heap, large")))
	}
	return all
}
