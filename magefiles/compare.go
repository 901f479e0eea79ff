//go:build mage

package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/magefile/mage/sh"
	"golang.org/x/sync/errgroup"
)

// comparedGems matches every gem whose C is compared.
const comparedGems = "testdata/{cases/*,benchmarks/*,constructs,regressions/*/gem.rb}"

// comparisonDir keeps the C of the gems that differ.
const comparisonDir = "reports/compare"

// Compare generates the C of all cases, regressions and benchmarks with two commits, and fails if any differs.
//
// A commit that only moves or rewords code must pass. The environment holds its settings:
//
//	OLD, NEW  the commits (HEAD, and the working tree)
//	TARGETS   the machines, separated by spaces (host pico2_w)
func Compare(ctx context.Context) error {
	if err := install(toBuild, toEmulate); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "mrbaot")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	oldCompiler, err := compilerAt(cmp.Or(os.Getenv("OLD"), "HEAD"), filepath.Join(scratch, "old"))
	if err != nil {
		return err
	}
	newCompiler, err := compilerAt(os.Getenv("NEW"), filepath.Join(scratch, "new"))
	if err != nil {
		return err
	}
	jobs, err := compilations()
	if err != nil {
		return err
	}
	if err := os.RemoveAll(comparisonDir); err != nil {
		return err
	}

	differs := make([]bool, len(jobs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.NumCPU())
	for i, job := range jobs {
		group.Go(func() (err error) {
			differs[i], err = job.differs(ctx, oldCompiler, newCompiler)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for i, job := range jobs {
		if differs[i] {
			fmt.Println("differs:", job.name())
		}
	}
	if slices.Contains(differs, true) {
		return fmt.Errorf("the generated C differs; both sides are in %s", comparisonDir)
	}
	fmt.Printf("all %d files of C are the same\n", len(jobs))
	return nil
}

// compilerAt builds mrbaot in dir, from a commit or, if that is empty, from the working tree.
func compilerAt(commit, dir string) (executable string, err error) {
	source := "."
	if commit != "" {
		source = filepath.Join(dir, "source")
		if err := sh.Run("git", "worktree", "add", "--quiet", "--detach", source, commit); err != nil {
			return "", err
		}
		defer func() { err = cmp.Or(err, sh.Run("git", "worktree", "remove", "--force", source)) }()
	}
	// The same source gives the same bytes, so the cache of generated C serves the next comparison.
	executable = filepath.Join(dir, "mrbaot")
	return executable, sh.Run("go", "build", "-C", source, "-trimpath", "-buildvcs=false", "-o", executable, "./cmd/mrbaot")
}

// compilation is one gem, compiled in one way.
type compilation struct{ gem, variant, target string }

func compilations() ([]compilation, error) {
	gems, err := doublestar.FilepathGlob(comparedGems)
	var all []compilation
	for _, target := range strings.Fields(cmp.Or(os.Getenv("TARGETS"), "host pico2_w")) {
		for _, gem := range gems {
			all = append(all, compilation{gem, "aot", target}, compilation{gem, "widened", target})
		}
	}
	return all, err
}

func (c compilation) name() string {
	gem := strings.TrimSuffix(strings.TrimPrefix(filepath.ToSlash(c.gem), "testdata/"), "/gem.rb")
	return strings.Join([]string{strings.ReplaceAll(gem, "/", "."), c.variant, c.target}, ".")
}

// differs compiles with both, and keeps their output only if it differs.
func (c compilation) differs(ctx context.Context, oldCompiler, newCompiler string) (bool, error) {
	dir := filepath.Join(comparisonDir, c.name())
	oldC, err := c.generate(ctx, oldCompiler, filepath.Join(dir, "old"))
	if err != nil {
		return false, err
	}
	newC, err := c.generate(ctx, newCompiler, filepath.Join(dir, "new"))
	if err != nil {
		return false, err
	}
	if bytes.Equal(oldC, newC) {
		return false, os.RemoveAll(dir)
	}
	return true, nil
}

func (c compilation) generate(ctx context.Context, compiler, dir string) ([]byte, error) {
	command := exec.CommandContext(ctx, compiler, "compile", c.gem, "--variant", c.variant, "--target", c.target, "-o", dir)
	messages, err := command.CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", c.name(), err, messages)
	}
	files, err := filepath.Glob(filepath.Join(dir, "*.aot.c"))
	if err != nil || len(files) != 1 {
		return nil, fmt.Errorf("%s: expected one file of generated C in %s", c.name(), dir)
	}
	return os.ReadFile(files[0])
}
