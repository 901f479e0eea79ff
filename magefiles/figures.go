//go:build mage

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/magefiles/figures"
	"github.com/mrbaot/mrbaot/twintest"
)

// Figures measures every table of figures in the docs, writes the results into them, and redraws the chart.
// A table whose inputs are not named stays as it is. The environment holds the settings:
//
//	TREES     mruby trees, as a path list in which "default" is the distribution's (default).
//	          A table without a column for each takes the first, or for other people's programs the last
//	PROGRAMS  for "Large programs", a path list of folders, or of globs for them. Each has a main.rb, which only
//	          sets itself up if its argument is 0, and perhaps a gem.rb
//	YJIT      a CRuby with YJIT, to time those programs on
//	OTHERS    more such folders, for "Other programs"
//	BUILDS    more such folders, for "Building"
//	PICORUBY  a PicoRuby tree
//	R2P2      a PicoRuby tree that is set up to build R2P2
//	GEMS      a folder with the gems that testdata/drivers/gems has scripts for
//	TABLES    a regular expression for the tables' headings (all); "chart" only redraws
//	ROWS      one for the rows' labels (all)
func Figures(ctx context.Context) error {
	tables, tablesErr := regexp.Compile("(?i)" + os.Getenv("TABLES"))
	rows, rowsErr := regexp.Compile("(?i)" + os.Getenv("ROWS"))
	if err := errors.Join(tablesErr, rowsErr, install(toBuild, toCount, toEmulate)); err != nil {
		return err
	}
	w, err := openWorkshop()
	defer w.close()
	if err != nil {
		return err
	}
	cells, err := allMeasurements(ctx, w)
	if err != nil {
		return err
	}
	var failures []error
	for _, m := range cells {
		if !tables.MatchString(m.table.Heading) || !rows.MatchString(m.row) {
			continue
		}
		if err := m.record(ctx); err != nil {
			failures = append(failures, fmt.Errorf("%s, %s: %w", m.table.Heading, m.row, err))
			fmt.Println(failures[len(failures)-1])
		}
	}
	chart, err := figures.Chart(".")
	if err == nil {
		err = os.WriteFile(figures.ChartFile, []byte(chart), 0o666)
	}
	return errors.Join(append(failures, err)...)
}

// A measurement gives some of the cells in one row of a table.
type measurement struct {
	table figures.Place
	row   string
	take  func(context.Context) ([]cell, error)
}

type cell struct{ column, text string }

// cellsUnless keeps a failed measurement's cells out of its table.
func cellsUnless(err error, cells ...cell) ([]cell, error) {
	if err != nil {
		return nil, err
	}
	return cells, nil
}

// record writes the page at once, so that an interrupted run keeps what it has.
func (m measurement) record(ctx context.Context) error {
	cells, failure := m.take(ctx)
	table, err := figures.Read(m.table)
	if err != nil {
		return err
	}
	for _, c := range cells {
		table.Set(m.row, c.column, c.text)
		fmt.Printf("%s, %s, %s: %s\n", m.table.Heading, m.row, c.column, c.text)
	}
	return errors.Join(failure, table.Save())
}

func allMeasurements(ctx context.Context, w workshop) ([]measurement, error) {
	var trees []twintest.Build
	var all []measurement
	for _, dir := range filepath.SplitList(cmp.Or(os.Getenv("TREES"), "default")) {
		tree := verbose()
		if dir != "default" {
			tree.Tree = dir
		}
		name, err := versionOf(ctx, tree)
		if err != nil {
			return nil, err
		}
		trees = append(trees, tree)
		all = slices.Concat(all, measureApps(tree, name), measureCalls(tree, name), measureOwnPrograms(tree, name))
		all = slices.Concat(all, measureConstructs(tree, name), measureOverheads(w, tree, name))
		all = append(all, measureDriverCalls(tree, name), measurePrimitives(tree, name))
	}
	first, last := trees[0], trees[len(trees)-1]
	all = slices.Concat(all, measureBenchmarks(first), measureOnBoard(first), measureEmbedding(w), measureProfiler(w, first))
	all = append(all, measureAppBuild(w, first))
	others, err := measureOthers(w, first, last)
	return append(all, others...), err
}

// measureOthers measures what the environment names of other people's work.
func measureOthers(w workshop, first, last twintest.Build) (all []measurement, _ error) {
	large, largeErr := programsIn("PROGRAMS")
	others, othersErr := programsIn("OTHERS")
	built, builtErr := programsIn("BUILDS")
	for _, p := range large {
		all = append(all, measureLargeProgram(last, p, os.Getenv("YJIT")))
	}
	for _, p := range others {
		all = append(all, measureOtherProgram(last, p))
	}
	for _, p := range built {
		all = append(all, measureBuild(w, last, p.name(), p))
	}
	if tree := picoRuby(os.Getenv("PICORUBY")); tree != "" {
		all = slices.Concat(all, tree.measureOnHost(), tree.measureFourGems(), tree.measureExits(w))
		all = append(all, tree.measurePolling(), measurePrimitives(tree.build(""), "PicoRuby"))
	}
	if tree := picoRuby(os.Getenv("R2P2")); tree != "" {
		all = append(all, tree.measureR2P2(w))
	}
	if dir := os.Getenv("GEMS"); dir != "" {
		all = append(all, measureGems(first, dir)...)
	}
	return all, errors.Join(largeErr, othersErr, builtErr)
}

var releaseNumber = regexp.MustCompile(`#define MRUBY_RELEASE_(?:MAJOR|MINOR) +(\d+)`)

// versionOf names a tree's column.
func versionOf(ctx context.Context, tree twintest.Build) (string, error) {
	session, err := pipeline.Open(ctx, "", tree, false)
	if err != nil {
		return "", err
	}
	header, err := os.ReadFile(filepath.Join(session.SourceRoot, "include", "mruby", "version.h"))
	var numbers []string
	for _, match := range releaseNumber.FindAllSubmatch(header, -1) {
		numbers = append(numbers, string(match[1]))
	}
	return "mruby " + strings.Join(numbers, "."), err
}
