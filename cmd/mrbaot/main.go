// Command mrbaot compiles mruby and PicoRuby scripts and gems to guarded C.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/mrbaot/mrbaot/internal/base/diag"
)

// version is set by the linker in a release archive.
var version string

const (
	exitFailure     = 1
	exitMisuse      = 2
	exitInterrupted = 130
)

// exitStatus ends the program with nothing more to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// failure marks an error from a command's work, as opposed to one in how it was called.
type failure struct{ error }

func main() {
	debug.SetGCPercent(150) // the compiler keeps most of what it allocates, so frequent collections free little
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	command, err := rootCommand().ExecuteContextC(ctx)
	interrupted := ctx.Err() != nil
	stop()
	if err == nil {
		return
	}
	failed, isFailure := errors.AsType[failure](err)
	if !isFailure {
		fmt.Fprintf(os.Stderr, "mrbaot: %v\nRun '%s --help' for usage.\n", err, command.CommandPath())
		os.Exit(exitMisuse)
	}
	if status, ok := errors.AsType[exitStatus](failed.error); ok {
		os.Exit(int(status))
	}
	if interrupted {
		os.Exit(exitInterrupted)
	}
	if problem, ok := errors.AsType[*diag.Error](failed.error); ok && problem.At.File != "" {
		problem.At.File = shortPath(problem.At.File)
		fmt.Fprintln(os.Stderr, failed)
	} else {
		fmt.Fprintln(os.Stderr, "mrbaot:", failed)
	}
	os.Exit(exitFailure)
}

// work adapts what a command does once its flags and arguments are accepted.
func work(do func(ctx context.Context, arguments []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, arguments []string) error {
		if err := do(command.Context(), arguments); err != nil {
			return failure{err}
		}
		return nil
	}
}

// shortPath makes a path under the working directory relative to it.
func shortPath(path string) string {
	if dir, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return path
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "mrbaot",
		Short: "Compile mruby and PicoRuby scripts and gems to guarded C",
		Long: `mrbaot compiles the Ruby of mruby and PicoRuby scripts and gems to guarded C.
Compiled code does what its bytecode does.

GEM is a gem's directory, or one .rb file with an optional .rbs beside it.
A .rb file that is the only path before "--" is a script.`,
		Example: `  mrbaot run app.rb                    build and run
  mrbaot run my-gem script.rb          the same, with a gem
  mrbaot profile app.rb                see where the time goes
  mrbaot explain my-gem                see what became native
  mrbaot twin my-gem                   check that its tests behave as on bytecode
  mrbaot bench my-gem script.rb        measure the gain`,
		Version:       programVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetVersionTemplate("mrbaot {{.Version}}\n")
	shared := addSharedFlags(root)
	root.AddCommand(
		runCommand(shared), buildCommand(shared), compileCommand(shared), embedCommand(shared),
		explainCommand(shared), typesCommand(shared), twinCommand(shared), benchCommand(shared), profileCommand(shared), firmwareCommand(shared), flashCommand(), pluginCommand(),
	)
	return root
}

func programVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && info.Main.Version != "" {
		return info.Main.Version
	}
	return version
}
