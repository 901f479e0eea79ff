package conformance

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// Executable is the suite, built in one variant.
type Executable struct {
	// Command takes the names of trials after it.
	Command []string
	// Counting gives the environment variable that tells a new process where to write its counts.
	Counting func() string

	environment []string
}

func (e Executable) with(variables ...string) Executable {
	e.environment = slices.Concat(e.environment, variables)
	return e
}

const (
	verboseVariable = "MRBAOT_CONFORMANCE_VERBOSE=1"
	// trialsInAProcess is enough to hide the time that a VM takes to start.
	trialsInAProcess = 50
	// patience is for a process that sleeps. The harness itself limits processor time and memory.
	patience = 5 * time.Minute
	// longFailure is the processor time past which a process that fails is taken to have hung.
	longFailure = 5 * time.Second
	// mostHangs bounds the time that a run can take.
	mostHangs = 10
)

var errHangs = errors.New("too many of the probes hang")

// outcome is what a process did.
type outcome struct {
	output string
	fault  string // empty if it ended properly
	hung   bool
}

func (e Executable) run(ctx context.Context, trials ...trial) (outcome, error) {
	bounded, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	arguments := slices.Clone(e.Command[1:])
	for _, t := range trials {
		arguments = append(arguments, t.name)
	}
	var output, messages strings.Builder
	process := exec.CommandContext(bounded, e.Command[0], arguments...)
	process.Env = slices.Concat(os.Environ(), []string{e.Counting()}, e.environment)
	process.Stdout, process.Stderr = &output, &messages
	err := process.Run()
	switch {
	case ctx.Err() != nil:
		return outcome{}, ctx.Err()
	case process.ProcessState == nil:
		return outcome{}, err
	case err == nil:
		return outcome{output: output.String()}, nil
	}
	lastMessage := strings.TrimSpace(messages.String())
	lastMessage = lastMessage[strings.LastIndexByte(lastMessage, '\n')+1:]
	hung := bounded.Err() != nil || process.ProcessState.UserTime()+process.ProcessState.SystemTime() > longFailure
	return outcome{output.String(), strings.TrimSpace(fmt.Sprintf("%v %s", err, lastMessage)), hung}, nil
}

// runVerbosely gives every line of one trial, in a process of its own.
func (e Executable) runVerbosely(ctx context.Context, t trial) (outcome, error) {
	return e.with(verboseVariable).run(ctx, t)
}

var finishedLine = regexp.MustCompile(`(?m)^finished (\w+) (\w+)`)

// digests runs trials, which are in the script's order, and gives the digest of each that finished.
func (e Executable) digests(ctx context.Context, trials []trial) (map[string]string, error) {
	found := map[string]string{}
	var mutex sync.Mutex
	var hangs atomic.Int32
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, batch := range batches(trials) {
		group.Go(func() error {
			finished, err := e.runBatch(ctx, batch, &hangs)
			mutex.Lock()
			defer mutex.Unlock()
			for _, line := range finished {
				found[line[1]] = line[2]
			}
			return err
		})
	}
	return found, group.Wait()
}

// runBatch gives the matches of finishedLine. A process that crashes takes its counts of
// native runs with it, so the batch then runs again without the trial that did not finish.
func (e Executable) runBatch(ctx context.Context, batch []trial, hangs *atomic.Int32) ([][]string, error) {
	for len(batch) > 0 {
		result, err := e.run(ctx, batch...)
		finished := finishedLine.FindAllStringSubmatch(result.output, -1)
		if err != nil || result.fault == "" {
			return finished, err
		}
		if result.hung && hangs.Add(1) > mostHangs {
			return nil, errHangs
		}
		culprit := min(len(finished), len(batch)-1)
		batch = slices.Concat(batch[:culprit], batch[culprit+1:])
	}
	return nil, nil
}

func batches(trials []trial) (all [][]trial) {
	var sociable []trial
	for _, t := range trials {
		if t.alone {
			all = append(all, []trial{t})
		} else {
			sociable = append(sociable, t)
		}
	}
	return append(slices.Collect(slices.Chunk(sociable, trialsInAProcess)), all...)
}

// difference describes the first way in which the verbose outcomes of a trial differ. It is empty if they agree.
func difference(t trial, bytecode, native outcome) string {
	if bytecode.fault == "" && native.fault == "" && bytecode.output == native.output {
		return ""
	}
	want, got := strings.Split(bytecode.output, "\n"), strings.Split(native.output, "\n")
	line := 0
	for line < len(want)-1 && line < len(got)-1 && want[line] == got[line] {
		line++
	}
	about := strings.ReplaceAll(t.about, "\n   ", ";")
	for _, earlier := range slices.Backward(want[:line]) {
		if operands, isCase := strings.CutPrefix(earlier, "given "); isCase {
			about += " with (" + abridged(operands) + ")"
			break
		}
	}
	switch {
	case bytecode.fault != "" && line == len(want)-1:
		return fmt.Sprintf("it could not be checked, since the VM fails in %s (%s)", about, bytecode.fault)
	case native.fault != "" && line == len(got)-1:
		return fmt.Sprintf("native code fails in %s (%s)", about, native.fault)
	}
	return fmt.Sprintf("in %s, the VM gives %s and native code would give %s", about, abridged(want[line]), abridged(got[line]))
}

var folderInBacktrace = regexp.MustCompile(`"[^"]*/(\w+\.rb:)`)

func abridged(text string) string {
	const longest = 200
	text = folderInBacktrace.ReplaceAllString(text, `"$1`)
	if len(text) > longest {
		return text[:longest] + "..."
	}
	return text
}
