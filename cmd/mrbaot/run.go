package main

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
)

func runCommand(shared *sharedFlags) *cobra.Command {
	var limit time.Duration
	command := &cobra.Command{
		Use:   "run SCRIPT [-- ARG...] | run GEM SCRIPT [ARG...]",
		Short: "Compile a script, with any gems, and run it",
		Long:  "Compile a script, with any gems, and run it. Standard output and the exit status are the script's alone.",
		Example: `  mrbaot run app.rb
  mrbaot run app.rb --gem my-driver -- 100
  mrbaot run my-gem script.rb --variant bytecode
  mrbaot run my-gem script.rb --stats stats.json -- --an-option-of-the-script`,
		RunE: form{needsScript: true, takesArguments: true}.work(func(ctx context.Context, named operands) error {
			session, err := shared.open(ctx, named)
			if err != nil {
				return err
			}
			invocation := named.invocation(shared)
			invocation.For = limit
			status, err := session.Run(ctx, shared.build, invocation)
			if err == nil && status != 0 {
				return exitStatus(status)
			}
			return err
		}),
	}
	addTimeLimit(command, &limit)
	return command
}

func addTimeLimit(command *cobra.Command, limit *time.Duration) {
	command.Flags().Func("for", "end the run after a `DURATION` of the emulated board's clock, such as 5s", func(text string) error {
		if err := (timeoutFlag{limit}).Set(text); err != nil || *limit < time.Millisecond {
			return errors.New("write a time of at least 1ms, such as 5s or 200ms")
		}
		return nil
	})
}

// invocation runs the script on this process's own streams.
func (o operands) invocation(shared *sharedFlags) pipeline.Invocation {
	return pipeline.Invocation{
		Script: o.script, Arguments: o.arguments, StatsFile: shared.stats,
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
	}
}

func buildCommand(shared *sharedFlags) *cobra.Command {
	var output string
	command := &cobra.Command{
		Use:     "build [GEM] SCRIPT -o FILE",
		Short:   "Build a script, with any gems, into an executable",
		Example: "  mrbaot build app.rb -o my-program\n  mrbaot build my-gem script.rb -o my-program",
		RunE: form{needsScript: true}.work(func(ctx context.Context, named operands) error {
			session, err := shared.open(ctx, named)
			if err != nil {
				return err
			}
			return session.WriteExecutable(ctx, shared.build, named.script, shared.stats, output)
		}),
	}
	command.Flags().StringVarP(&output, "output", "o", "", "the executable `FILE` to write")
	_ = command.MarkFlagRequired("output")
	return command
}
