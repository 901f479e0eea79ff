package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
)

func runCommand(shared *sharedFlags) *cobra.Command {
	return &cobra.Command{
		Use:   "run GEM SCRIPT [ARG...]",
		Short: "Build a gem and run a script with it",
		Long:  "Build a gem and run a script with it. Standard output and the exit status are the script's alone.",
		Example: `  mrbaot run my-gem script.rb
  mrbaot run my-gem script.rb --variant bytecode
  mrbaot run my-gem script.rb --stats stats.json -- --an-option-of-the-script`,
		Args: arguments(true, "GEM", "SCRIPT"),
		RunE: work(func(ctx context.Context, given []string) error {
			session, err := shared.open(ctx, given[0])
			if err != nil {
				return err
			}
			status, err := session.Run(ctx, shared.build, pipeline.Invocation{
				Script: given[1], Arguments: given[2:], StatsFile: shared.stats,
				Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
			})
			if err == nil && status != 0 {
				return exitStatus(status)
			}
			return err
		}),
	}
}

func buildCommand(shared *sharedFlags) *cobra.Command {
	var output string
	command := &cobra.Command{
		Use:     "build GEM SCRIPT -o FILE",
		Short:   "Build a gem and a script into an executable",
		Example: "  mrbaot build my-gem script.rb -o my-program",
		Args:    arguments(false, "GEM", "SCRIPT"),
		RunE: work(func(ctx context.Context, given []string) error {
			session, err := shared.open(ctx, given[0])
			if err != nil {
				return err
			}
			return session.WriteExecutable(ctx, shared.build, given[1], shared.stats, output)
		}),
	}
	command.Flags().StringVarP(&output, "output", "o", "", "the executable `FILE` to write")
	_ = command.MarkFlagRequired("output")
	return command
}
