package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/mrbaot/mrbaot/internal/base/cache"
	"github.com/mrbaot/mrbaot/internal/base/ctext"
	"github.com/mrbaot/mrbaot/internal/driver/target"
)

// Invocation is one run of a script.
type Invocation struct {
	Script         string
	Arguments      []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	StatsFile      string        // receives the merged Stats, if it is set
	Environment    []string      // more variables, as NAME=VALUE
	For            time.Duration // ends the run after so much of the emulated board's time, if it is set
}

// Run builds a variant and runs a script on it. The status is the script's, as a shell would give it.
func (s *Session) Run(ctx context.Context, options BuildOptions, in Invocation) (status int, err error) {
	options.Stats = in.StatsFile != ""
	script, built, err := s.Prepare(ctx, options, in.Script)
	if err != nil {
		return 0, err
	}
	built.Program.For = in.For
	command, err := s.Command(ctx, built.Program, script)
	if err != nil {
		return 0, err
	}
	if s.Tree.Target.Board != nil {
		return s.executeOnBoard(ctx, command, in, options.Variant)
	}
	return s.Execute(ctx, command, in)
}

// Execute is the second half of Run. It takes a command line that runs the script.
func (s *Session) Execute(ctx context.Context, command []string, in Invocation) (status int, err error) {
	process := exec.CommandContext(ctx, command[0], append(command[1:], in.Arguments...)...)
	process.Stdin, process.Stdout, process.Stderr = in.Stdin, in.Stdout, in.Stderr
	process.Cancel = func() error { return process.Process.Signal(os.Interrupt) }
	process.WaitDelay = 2 * time.Second
	process.Env = append(os.Environ(), in.Environment...)
	var counts string
	if in.StatsFile != "" {
		dir, err := os.MkdirTemp("", "mrbaot")
		if err != nil {
			return 0, err
		}
		defer os.RemoveAll(dir)
		counts = filepath.Join(dir, "stats")
		process.Env = append(process.Env, StatsVariable+"="+counts)
	}
	if err := process.Run(); process.ProcessState == nil {
		return 0, err
	}
	status, signal := ExitStatus(process.ProcessState)
	if signal != 0 && signal != syscall.SIGINT && signal != syscall.SIGPIPE {
		s.Tree.Sayf("the program ended with: %v", signal)
	}
	if in.StatsFile == "" {
		return status, nil
	}
	stats, err := ReadStats(counts)
	text, encodeErr := JSON(stats)
	if err = errors.Join(err, encodeErr); err != nil {
		return status, err
	}
	return status, Write(in.StatsFile, text)
}

// ExitStatus gives the status that a shell would, and the signal that ended the process, or 0.
func ExitStatus(state *os.ProcessState) (int, syscall.Signal) {
	if wait, ok := state.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
		return 128 + int(wait.Signal()), wait.Signal()
	}
	return state.ExitCode(), 0
}

// Prepare compiles a script to bytecode, and makes the variant that runs it.
func (s *Session) Prepare(ctx context.Context, options BuildOptions, scriptPath string) (target.Script, *Built, error) {
	script, err := s.Script(ctx, scriptPath)
	if err != nil {
		return script, nil, err
	}
	built, err := s.Make(ctx, options)
	return script, built, err
}

const defaultStatsFile = `#include <stdio.h>
#include <stdlib.h>

struct mrb_state;

void
mrbaot_choose_stats_file(struct mrb_state *mrb)
{
  static char setting[] = %[1]s "=" %[2]s;

  (void)mrb;
  if (getenv(%[1]s)) return;
  remove(%[2]s);
  putenv(setting);
}
`

// WriteExecutable builds a variant with a script in it. With a statsFile, each run writes its counts there.
func (s *Session) WriteExecutable(ctx context.Context, options BuildOptions, scriptPath, statsFile, path string) error {
	options.Stats = statsFile != ""
	script, built, err := s.Prepare(ctx, options, scriptPath)
	if err != nil {
		return err
	}
	program := built.Program
	program.Script = &script
	if options.Stats {
		source := fmt.Appendf(nil, defaultStatsFile, ctext.Quote(StatsVariable), ctext.Quote(statsFile))
		object, err := s.CompileText(ctx, "stats_file.c", source)
		if err != nil {
			return err
		}
		program.Objects, program.Before = append(program.Objects, object), "mrbaot_choose_stats_file"
	}
	linked, err := s.Link(ctx, program)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(linked)
	if err != nil {
		return err
	}
	return Unwritable(path, cache.WriteFile(path, content, 0o755))
}
