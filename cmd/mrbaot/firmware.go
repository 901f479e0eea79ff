package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mrbaot/mrbaot/firmware"
	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/front/gem"
)

func firmwareCommand(shared *sharedFlags) *cobra.Command {
	var script, dir string
	var budget *firmware.Size
	var limits firmware.Limits
	var asJSON, asR2P2 bool
	command := &cobra.Command{
		Use:   "firmware [GEM...] --main SCRIPT -o DIR",
		Short: "Build an ELF and a UF2 image for a board, with a size report",
		Long: `Build an ELF and a UF2 image that run a script and print on the board's UART, with a size report.
The target is pico2_w unless --target names another board. Here --stats names counts to read.`,
		Example: `  mrbaot firmware my-gem --main main.rb --target pico2_w -o out
  mrbaot firmware my-gem --main main.rb -o out --flash-budget 25KB --stats stats.json
  mrbaot firmware my-gem --main main.rb -o out --max-flash 600KB --max-ram 128KB
  mrbaot firmware my-gem --main app.rb -o out --r2p2 --mruby ~/picoruby`,
		Args: func(command *cobra.Command, _ []string) error {
			if err := checkImageFlags(command, asR2P2); err != nil {
				return err
			}
			if _, err := firmware.LookupBoard(shared.build.Target); err != nil {
				return err
			}
			if shared.build.GCStress || shared.build.Sanitize {
				return errors.New("an image cannot have --gc-stress or --sanitize")
			}
			return nil
		},
		RunE: work(func(ctx context.Context, given []string) error {
			build := firmware.Build
			if asR2P2 {
				build = buildR2P2
			}
			image, err := build(ctx, firmware.Options{
				Build: shared.build.Options, Gems: given, Main: script, FlashBudget: budget, Stats: statsFiles(shared.stats),
			})
			if err != nil {
				return err
			}
			text := []byte(image.Report.Text(false))
			if asJSON {
				if text, err = image.Report.JSON(); err != nil {
					return err
				}
			}
			if err := errors.Join(emit("", text), image.Report.Check(limits)); err != nil {
				return err
			}
			return image.Write(dir)
		}),
	}
	flags := command.Flags()
	flags.StringVar(&script, "main", "", "the `SCRIPT` that runs after reset")
	flags.StringVarP(&dir, "output", "o", "", "the `DIR` to write to")
	flags.Var(sizeFlag{&budget}, "flash-budget", "compile only the methods that gain most within this much flash")
	flags.Var(sizeFlag{&limits.Flash}, "max-flash", "fail if the whole image takes more flash")
	flags.Var(sizeFlag{&limits.RAM}, "max-ram", "fail if static data and the heap after boot take more RAM")
	flags.BoolVar(&asJSON, "json", false, "print the report as JSON")
	flags.BoolVar(&asR2P2, "r2p2", false, "build the PicoRuby tree's own R2P2 image, with the gems and the script in it")
	_ = command.MarkFlagRequired("output")
	_ = command.MarkFlagDirname("output")
	return command
}

// notForR2P2 lists the flags that conf.aot has no setting for.
var notForR2P2 = []string{"variant", "plain-script", "types", "spinel", "strict", "core", "exclude", "skip-pass", "cflag", "werror"}

func checkImageFlags(command *cobra.Command, asR2P2 bool) error {
	if !asR2P2 && !command.Flags().Changed("main") {
		return errors.New(`required flag(s) "main" not set`)
	}
	for _, name := range notForR2P2 {
		if asR2P2 && command.Flags().Changed(name) {
			return fmt.Errorf("--r2p2 does not take --%s; give such settings in the gem's mrbgem.rake or in a --config", name)
		}
	}
	return nil
}

func buildR2P2(ctx context.Context, options firmware.Options) (*firmware.Image, error) {
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	image, err := firmware.BuildR2P2(ctx, options, executable)
	if err == nil && options.Main != "" {
		name := strings.TrimSuffix(filepath.Base(options.Main), ".rb")
		fmt.Fprintf(os.Stderr, "mrbaot: to run the app at boot, put require %q into /home/app.rb on the board\n", name)
	}
	return image, err
}

// planBudget gives the methods that an image of the script would leave out.
func planBudget(ctx context.Context, shared *sharedFlags, named operands, budget *firmware.Size) (firmware.Omissions, error) {
	if shared.build.Target == "" {
		return nil, &diag.Error{ID: "unknown_board", Cause: "--flash-budget is measured on a board's image", Fix: "add --target pico2_w"}
	}
	return firmware.Plan(ctx, firmware.Options{
		Build: shared.build.Options, Gems: pipeline.SourcesOf(named.gem, "").Gems, Main: named.script,
		FlashBudget: budget, Stats: statsFiles(shared.stats),
	})
}

// statsFiles expands a glob, so that the counts of several scripts can be added up.
func statsFiles(pattern string) []string {
	if pattern == "" {
		return nil
	}
	if paths, _ := gem.Glob(pattern); len(paths) > 0 {
		return paths
	}
	return []string{pattern}
}

// sizeFlag leaves its value nil unless it is given.
type sizeFlag struct{ value **firmware.Size }

func (sizeFlag) String() string { return "" }
func (sizeFlag) Type() string   { return "SIZE" }

func (f sizeFlag) Set(text string) error {
	size, err := firmware.ParseSize(text)
	*f.value = &size
	return err
}

// flashCommand holds what the Rake plugin asks about flash.
func flashCommand() *cobra.Command {
	var description, path string
	var runtime []string
	budget := &cobra.Command{
		Use:   "budget GEM... --build FILE -o FILE",
		Short: "List the methods that stay bytecode under a build's flash_budget",
		RunE: work(func(ctx context.Context, gems []string) error {
			omissions, err := firmware.PlanBudget(ctx, description, gems, runtime)
			if err != nil {
				return err
			}
			text, err := pipeline.JSON(omissions)
			if err != nil {
				return err
			}
			return emit(path, text)
		}),
	}
	budget.Flags().StringVar(&description, "build", "", "the `FILE` in which the Rake plugin describes its build")
	budget.Flags().StringArrayVar(&runtime, "runtime", nil, "an `OBJECT` of the runtime")
	budget.Flags().StringVarP(&path, "output", "o", "", "write to `FILE`")

	size := &cobra.Command{
		Use:   "size OBJECT...",
		Short: "Print the bytes of flash that each object file takes, those of the runtime last, and then those that they share",
		RunE: work(func(_ context.Context, objects []string) error {
			flash, err := firmware.ObjectFlash(objects, runtime)
			if err != nil {
				return err
			}
			for _, size := range append(flash.Own, flash.Shared) {
				fmt.Println(int(size))
			}
			return nil
		}),
	}
	size.Flags().StringArrayVar(&runtime, "runtime", nil, "an `OBJECT` of the runtime")

	command := &cobra.Command{Use: "flash", Hidden: true}
	command.AddCommand(budget, size)
	return command
}
