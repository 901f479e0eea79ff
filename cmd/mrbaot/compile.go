package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/target"
)

func compileCommand(shared *sharedFlags) *cobra.Command {
	var dir, description string
	command := &cobra.Command{
		Use:     "compile GEM -o DIR",
		Short:   "Write a gem's C, its manifest.json and the runtime",
		Example: "  mrbaot compile my-gem -o out",
		Args:    arguments(false, "GEM"),
		RunE: work(func(ctx context.Context, given []string) error {
			if description != "" {
				return compileForPlugin(ctx, description, given[0], shared.build.Options, dir)
			}
			session, err := shared.open(ctx, operands{gem: given[0]})
			if err != nil {
				return err
			}
			output, err := session.Generate(ctx, session.Gem, shared.build.Options)
			if err != nil {
				return err
			}
			return pipeline.WriteOutput(dir, session.Gem, output)
		}),
	}
	command.Flags().StringVarP(&dir, "output", "o", "", "the `DIR` to write to")
	command.Flags().StringVar(&description, "build", "", "the `FILE` in which the Rake plugin describes its build; GEM is then a gem's name")
	command.Flags().StringArrayVar(&shared.build.OverBudget, "over-budget", nil, "a `METHOD` that the plugin's flash budget leaves out")
	_ = command.Flags().MarkHidden("over-budget")
	_ = command.MarkFlagRequired("output")
	_ = command.MarkFlagDirname("output")
	return command
}

func compileForPlugin(ctx context.Context, description, name string, options pipeline.Options, dir string) error {
	compiler, err := pipeline.ForDescription(ctx, description, os.Stderr)
	if err != nil {
		return err
	}
	g, err := compiler.Library(name)
	if err != nil {
		return err
	}
	if warning := compiler.Warning(); warning != "" {
		fmt.Fprintln(os.Stderr, "mrbaot:", warning)
	}
	output, err := compiler.GenerateForRake(ctx, g, options)
	if err != nil {
		return err
	}
	for i, part := range output.Parts {
		output.Parts[i] = aotgen.WithoutLineComments(part)
	}
	if err := pipeline.WriteParts(dir, g, output.Parts); err != nil {
		return err
	}
	return pipeline.WriteOutput(dir, g, output)
}

func pluginCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "plugin",
		Short: "Print the path of the Ruby file that a build config requires",
		Example: "  # build_config.rb\n  require `mrbaot plugin`.chomp\n" +
			"  MRuby::Build.new do |conf|\n    conf.toolchain\n    conf.gembox 'default'\n    conf.gem('my-gem') { |spec| spec.aot = true }\n    conf.aot\n  end",
		Args: arguments(false),
		RunE: work(func(ctx context.Context, _ []string) error {
			executable, err := os.Executable()
			if err != nil {
				return err
			}
			path, err := target.Plugin(ctx, executable, guards.Runtime())
			if err != nil {
				return err
			}
			return emit("", []byte(path+"\n"))
		}),
	}
}
