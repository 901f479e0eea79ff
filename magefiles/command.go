//go:build mage

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/magefile/mage/sh"
)

// workshop is a temporary directory that holds the mrbaot command, for tasks that use it as users do.
type workshop struct{ dir string }

func openWorkshop() (workshop, error) {
	dir, err := os.MkdirTemp("", "mrbaot")
	if err != nil {
		return workshop{}, err
	}
	w := workshop{dir}
	return w, sh.RunV("go", "build", "-o", w.command(), "./cmd/mrbaot")
}

func (w workshop) close() { os.RemoveAll(w.dir) }

func (w workshop) path(name string) string { return filepath.Join(w.dir, name) }

func (w workshop) command() string { return w.path("mrbaot") }

// run gives mrbaot's standard output, and the processor time that it and its children took.
func (w workshop) run(ctx context.Context, arguments ...string) (output []byte, took time.Duration, err error) {
	return runTimed(exec.CommandContext(ctx, w.command(), arguments...))
}

// runOnFirstCore is run for commands that are compared. If they take turns on one core, the machine's noise hits them alike.
func (w workshop) runOnFirstCore(ctx context.Context, arguments ...string) (output []byte, took time.Duration, err error) {
	return runTimed(exec.CommandContext(ctx, "taskset", slices.Concat([]string{"--cpu-list", "0", w.command()}, arguments)...))
}

func runTimed(command *exec.Cmd) (output []byte, took time.Duration, err error) {
	output, err = command.Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, 0, fmt.Errorf("%s: %s", command, failure.Stderr)
	}
	if err != nil {
		return nil, 0, err
	}
	return output, command.ProcessState.UserTime() + command.ProcessState.SystemTime(), nil
}

var callgrindTotal = regexp.MustCompile(`(?m)^totals: (\d+)`)

// count gives what a program prints, and the instructions of its whole process.
func (w workshop) count(command ...string) (output string, instructions float64, err error) {
	profile := w.path("callgrind")
	output, err = sh.Output("valgrind", slices.Concat([]string{"--quiet", "--tool=callgrind", "--callgrind-out-file=" + profile}, command)...)
	if err != nil {
		return "", 0, err
	}
	text, err := os.ReadFile(profile)
	total := callgrindTotal.FindSubmatch(text)
	if total == nil {
		return "", 0, fmt.Errorf("callgrind counted nothing: %v", err)
	}
	instructions, err = strconv.ParseFloat(string(total[1]), 64)
	return output, instructions, err
}
