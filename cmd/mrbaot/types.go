package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/mrbaot/mrbaot/oracle"
	"github.com/mrbaot/mrbaot/twintest"
)

type typesFlags struct {
	output, script string
	observe, asRBS bool
}

func typesCommand(shared *sharedFlags) *cobra.Command {
	var flags typesFlags
	command := &cobra.Command{
		Use:   "types GEM [--observe [SCRIPT [ARG...]]] [-o FILE]",
		Short: "Print the type of each node of a gem, as JSON or as RBS",
		Long: `Print the type of each node of a gem, as JSON or as RBS.

With --observe, run the gem's tests or a script first, and record the classes that really occur.
Each signature that the run contradicts is reported on standard error.`,
		Example: `  mrbaot types my-gem -o types.json
  mrbaot types my-gem --observe -o types.json       from the gem's tests
  mrbaot types my-gem --observe script.rb --rbs     from a script, as signatures
  mrbaot compile my-gem --types types.json -o out`,
		Args: func(command *cobra.Command, given []string) error {
			if flags.script != "" && !flags.observe {
				return errors.New("--script needs --observe")
			}
			return arguments(flags.observe, "GEM")(command, given)
		},
		RunE: work(func(ctx context.Context, given []string) error {
			table, err := flags.table(ctx, shared, given)
			if err != nil {
				return err
			}
			if flags.asRBS {
				return emit(flags.output, []byte(table.RBS()))
			}
			var text bytes.Buffer
			if err := table.WriteJSON(&text); err != nil {
				return err
			}
			return emit(flags.output, text.Bytes())
		}),
	}
	command.Flags().StringVarP(&flags.output, "output", "o", "", "write to `FILE`")
	command.Flags().BoolVar(&flags.observe, "observe", false, "record the classes seen while the gem's tests, or a script, run")
	command.Flags().StringVar(&flags.script, "script", "", "observe this `FILE` instead of the tests; it may be relative to the gem")
	command.Flags().BoolVar(&flags.asRBS, "rbs", false, "print signatures instead of JSON")
	return command
}

func (f typesFlags) table(ctx context.Context, shared *sharedFlags, given []string) (*oracle.Table, error) {
	if !f.observe {
		session, err := shared.open(ctx, given[0])
		if err != nil {
			return nil, err
		}
		return session.Compiler.Types(ctx, session.Gem, shared.build.Options)
	}
	options := twintest.ObserveOptions{Build: shared.build.Options, Script: f.script, Arguments: given[1:]}
	if f.script == "" && len(given) > 1 {
		options.Script, options.Arguments = given[1], given[2:]
	}
	observed, err := twintest.ObserveTypes(ctx, given[0], options)
	if err != nil {
		return nil, err
	}
	for _, c := range observed.Contradictions {
		c.DeclaredAt.File, c.SeenAt.File, c.CalledFrom.File = shortPath(c.DeclaredAt.File), shortPath(c.SeenAt.File), shortPath(c.CalledFrom.File)
		fmt.Fprintln(os.Stderr, c)
	}
	fmt.Fprintf(os.Stderr, "mrbaot: observed %s; contradictions of the RBS: %d\n", observed.Ran, len(observed.Contradictions))
	return observed.Table, nil
}
