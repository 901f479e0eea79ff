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
		Use:   "types GEM|SCRIPT [--observe [SCRIPT [ARG...]]] [-o FILE]",
		Short: "Print the type of each node of a gem or a script, as JSON or as RBS",
		Long: `Print the type of each node of a gem or a script, as JSON or as RBS.

With --observe, run the gem's tests or a script first, and record the classes that really occur.
Each signature that the run contradicts is reported on standard error.`,
		Example: `  mrbaot types my-gem -o types.json
  mrbaot types my-gem --observe -o types.json       from the gem's tests
  mrbaot types my-gem --observe script.rb --rbs     from a script, as signatures
  mrbaot compile my-gem --types types.json -o out`,
		RunE: func(command *cobra.Command, given []string) error {
			if flags.script != "" && !flags.observe {
				return errors.New("--script needs --observe")
			}
			if flags.script != "" && len(given) > 0 {
				named := operands{gem: given[0], script: flags.script, arguments: given[1:]}
				return work(func(ctx context.Context, _ []string) error { return flags.write(ctx, shared, named) })(command, given)
			}
			write := func(ctx context.Context, named operands) error { return flags.write(ctx, shared, named) }
			return form{takesArguments: flags.observe}.work(write)(command, given)
		},
	}
	command.Flags().StringVarP(&flags.output, "output", "o", "", "write to `FILE`")
	command.Flags().BoolVar(&flags.observe, "observe", false, "record the classes seen while the gem's tests, or a script, run")
	command.Flags().StringVar(&flags.script, "script", "", "observe this `FILE` instead of the tests; it may be relative to the gem")
	command.Flags().BoolVar(&flags.asRBS, "rbs", false, "print signatures instead of JSON")
	return command
}

func (f typesFlags) write(ctx context.Context, shared *sharedFlags, named operands) error {
	table, err := f.table(ctx, shared, named)
	if err != nil {
		return err
	}
	if f.asRBS {
		return emit(f.output, []byte(table.RBS()))
	}
	var text bytes.Buffer
	if err := table.WriteJSON(&text); err != nil {
		return err
	}
	return emit(f.output, text.Bytes())
}

func (f typesFlags) table(ctx context.Context, shared *sharedFlags, named operands) (*oracle.Table, error) {
	if !f.observe {
		session, err := shared.openSubject(ctx, named)
		if err != nil {
			return nil, err
		}
		return session.Compiler.Types(ctx, session.Gem, shared.build.Options)
	}
	options := twintest.ObserveOptions{Build: shared.build.Options, Script: named.script, Arguments: named.arguments}
	observed, err := twintest.ObserveTypes(ctx, named.gem, options)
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
