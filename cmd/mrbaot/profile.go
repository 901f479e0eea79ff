package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/profile"
)

func profileCommand(shared *sharedFlags) *cobra.Command {
	var output string
	var all bool
	var limit time.Duration
	command := &cobra.Command{
		Use:   "profile SCRIPT [-- ARG...] | profile GEM SCRIPT [ARG...]",
		Short: "Run a script, and say where its time goes",
		Long: `Run a script, and say where its time goes: by method, split into interpreter, native code, C methods and GC.
Standard output and the exit status are the script's alone, and the table goes to standard error.
Stop a script that never ends with Ctrl-C.`,
		Example: `  mrbaot profile app.rb --variant bytecode
  mrbaot profile app.rb --target pico2_w --for 5s
  mrbaot profile app.rb -o app.pprof && mrbaot explain app.rb --profile app.pprof
  go tool pprof -http localhost:8080 app.pprof`,
		Args: func(*cobra.Command, []string) error {
			if shared.build.Sanitize {
				return errors.New("the sampler reads frames that the VM is freeing, so it cannot run with --sanitize")
			}
			return nil
		},
		RunE: form{needsScript: true, takesArguments: true}.work(func(ctx context.Context, named operands) error {
			session, err := shared.open(ctx, named)
			if err != nil {
				return err
			}
			invocation := named.invocation(shared)
			invocation.For = limit
			sampled, status, err := profile.Run(ctx, session, shared.build, invocation)
			if err != nil {
				return err
			}
			fmt.Fprint(os.Stderr, "\n", sampled.Text(all))
			if output != "" {
				err = savePprof(output, sampled)
			}
			if err == nil && status != 0 {
				return exitStatus(status)
			}
			return err
		}),
	}
	command.Flags().StringVarP(&output, "output", "o", "", "also write the profile to `FILE`, for explain, go tool pprof or speedscope")
	command.Flags().BoolVar(&all, "all", false, "list every method")
	addTimeLimit(command, &limit)
	return command
}

func savePprof(path string, sampled *profile.Profile) error {
	content, err := sampled.Pprof()
	if err != nil {
		return err
	}
	return pipeline.Write(path, content)
}
