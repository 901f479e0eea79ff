package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
)

var cIdentifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func embedCommand(shared *sharedFlags) *cobra.Command {
	var name, output string
	command := &cobra.Command{
		Use:   "embed SCRIPT... -B NAME -o FILE.c",
		Short: "Write scripts as one C file, for a program that embeds mruby",
		Long: `Write scripts as one C file, in place of mrbc -B. It has their bytecode as NAME, their native code, and

  mrb_value NAME_load(mrb_state *mrb);

which the program calls in place of mrb_load_irep. Name the tree and the config of its libmruby with --mruby and --config.`,
		Example: "  mrbaot embed game.rb -B game -o game.c",
		Args: func(command *cobra.Command, given []string) error {
			if command.Flags().Changed("name") && !cIdentifier.MatchString(name) {
				return fmt.Errorf("-B needs a C identifier, and %q is none", name)
			}
			if shared.build.PlainScript {
				return errors.New("embed compiles the script; for bytecode alone, pass --variant bytecode")
			}
			return arguments(true, "SCRIPT")(command, given)
		},
		RunE: work(func(ctx context.Context, scripts []string) error {
			session, err := pipeline.OpenProgram(ctx, pipeline.Sources{Scripts: scripts, HasHost: true}, shared.build.Options, false)
			if err != nil {
				return err
			}
			text, err := session.Embed(ctx, shared.build, name)
			if err != nil {
				return err
			}
			return emit(output, text)
		}),
	}
	command.Flags().StringVarP(&name, "name", "B", "", "the C `NAME` of the bytecode, which also starts NAME_load")
	command.Flags().StringVarP(&output, "output", "o", "", "the C `FILE` to write")
	_ = command.MarkFlagRequired("name")
	_ = command.MarkFlagRequired("output")
	return command
}
