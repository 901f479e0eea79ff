package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/mrbaot/mrbaot/firmware"
	"github.com/mrbaot/mrbaot/twintest"
)

func twinCommand(shared *sharedFlags) *cobra.Command {
	var options twintest.Options
	var junit string
	var asJSON bool
	command := &cobra.Command{
		Use:   "twin GEM... | twin SCRIPT... [-- ARG...]",
		Short: "Run a gem's tests or a script as bytecode, aot and widened, and fail on any difference",
		Example: `  mrbaot twin my-gem
  mrbaot twin app.rb --gem my-driver -- 100
  mrbaot twin 'gems/*' --shard 1/4 --junit twin.xml
  mrbaot twin my-gem --script main.rb --force-exits
  mrbaot twin --core                  mruby's own library and test suite`,
		Args: func(command *cobra.Command, given []string) error {
			if options.Jobs < 0 || options.Timeout <= 0 {
				return errors.New("--jobs and --timeout must be positive")
			}
			if dash := command.ArgsLenAtDash(); dash > 0 {
				given, options.Arguments = given[:dash], given[dash:]
			}
			if shared.build.Core && len(given) == 0 {
				return nil
			}
			return arguments(true, "GEM or SCRIPT")(command, given)
		},
		RunE: work(func(ctx context.Context, given []string) error {
			options.Build = shared.build.Options
			report, err := runWithProgress(ctx, given[:len(given)-len(options.Arguments)], options)
			if err != nil {
				return err
			}
			print := report.WriteText
			if asJSON {
				print = report.WriteJSON
			}
			err = errors.Join(print(os.Stdout), save(junit, report.WriteJUnit), save(shared.stats, report.WriteStats))
			if err == nil && !report.Passed {
				return exitStatus(exitFailure)
			}
			return err
		}),
	}
	options.Timeout = twintest.DefaultTimeout
	flags := command.Flags()
	flags.StringVar(&options.Script, "script", "", "run this `FILE` instead of the tests; it may be relative to each gem")
	flags.StringVar(&junit, "junit", "", "write JUnit XML to `FILE`")
	flags.BoolVar(&asJSON, "json", false, "print the report as JSON")
	flags.Var(shardFlag{&options}, "shard", "do one share of the work, such as 2/4")
	flags.Var(timeoutFlag{&options.Timeout}, "timeout", "how long one test file may run")
	flags.IntVarP(&options.Jobs, "jobs", "j", 0, "run `N` programs at once (default one for each processor)")
	flags.IntVar(&options.ForceExits, "force-exits", 0, "also fail each guard in turn, or only `N` of them")
	flags.Lookup("force-exits").NoOptDefVal = strconv.Itoa(twintest.EveryGuard)
	flags.BoolVar(&options.NoBisect, "no-bisect", false, "do not look for the method behind a difference")
	return command
}

func runWithProgress(ctx context.Context, gems []string, options twintest.Options) (*twintest.Report, error) {
	if term.IsTerminal(int(os.Stderr.Fd())) {
		bar := progressbar.NewOptions(1, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription("twin"),
			progressbar.OptionShowCount(), progressbar.OptionSetPredictTime(false), progressbar.OptionThrottle(50*time.Millisecond))
		defer bar.Clear()
		options.Progress = func(done, total int) {
			bar.ChangeMax(total + 1) // a full bar would stop, though more gems may come
			_ = bar.Set(done)
		}
	}
	return twintest.Run(ctx, gems, options)
}

// save writes a document to a file, if one is named.
func save(path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	var text bytes.Buffer
	if err := write(&text); err != nil {
		return err
	}
	return emit(path, text.Bytes())
}

type shardFlag struct{ options *twintest.Options }

func (shardFlag) String() string { return "" }
func (shardFlag) Type() string   { return "I/N" }

func (f shardFlag) Set(value string) error {
	first, second, _ := strings.Cut(value, "/")
	shard, _ := strconv.Atoi(first)
	shards, _ := strconv.Atoi(second)
	if shard < 1 || shard > shards {
		return errors.New("write I/N, with I from 1 to N")
	}
	f.options.Shard, f.options.Shards = shard, shards
	return nil
}

// timeoutFlag takes a duration, or a bare number of seconds.
type timeoutFlag struct{ value *time.Duration }

func (f timeoutFlag) String() string { return f.value.String() }
func (timeoutFlag) Type() string     { return "DURATION" }

func (f timeoutFlag) Set(value string) (err error) {
	if _, err := strconv.ParseFloat(value, 64); err == nil {
		value += "s"
	}
	*f.value, err = time.ParseDuration(value)
	return err
}

func benchCommand(shared *sharedFlags) *cobra.Command {
	var options twintest.BenchOptions
	var budget *firmware.Size
	var asJSON bool
	command := &cobra.Command{
		Use:   "bench SCRIPT [-- ARG...] | bench GEM SCRIPT [ARG...]",
		Short: "Measure a script as bytecode and compiled",
		Example: `  mrbaot bench app.rb
  mrbaot bench my-gem script.rb --plain-script
  mrbaot bench my-gem script.rb 400 --baseline 0 --json`,
		Args: func(*cobra.Command, []string) error {
			if options.Paddings < 1 {
				return errors.New("--paddings must be positive")
			}
			return nil
		},
		RunE: form{needsScript: true, takesArguments: true}.work(func(ctx context.Context, named operands) error {
			options.Build, options.Arguments = shared.build.Options, named.arguments
			if budget != nil {
				var err error
				if options.OverBudget, err = planBudget(ctx, shared, named, budget); err != nil {
					return err
				}
			}
			comparison, err := twintest.Bench(ctx, named.gem, named.script, options)
			if err != nil {
				return err
			}
			if asJSON {
				return comparison.WriteJSON(os.Stdout)
			}
			_, err = fmt.Print(comparison)
			return err
		}),
	}
	flags := command.Flags()
	flags.BoolVar(&asJSON, "json", false, "print the figures as JSON")
	flags.IntVar(&options.Paddings, "paddings", twintest.DefaultPaddings, "average over `N` heap layouts")
	flags.StringArrayVar(&options.Baseline, "baseline", nil, "subtract a run with this `ARG`, with which the script only sets itself up")
	flags.BoolVar(&options.NoInstructions, "no-instructions", false, "do not count instructions, which is the slow part")
	flags.Var(sizeFlag{&budget}, "flash-budget", "compile only what the firmware command would within this much flash")
	addTimeLimit(command, &options.For)
	return command
}
