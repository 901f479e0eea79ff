package generate

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/twintest"
)

// batch is the executables of one gem of programs.
type batch struct {
	modes     []Mode
	commands  map[aotgen.Variant][]string
	statsFile string
}

// compare runs as many programs in one process as may share it.
func (b batch) compare(ctx context.Context, programs []Program) (all Result, err error) {
	groups := [][]Program{nil}
	for _, p := range programs {
		if p.Alone {
			groups = append(groups, []Program{p})
		} else {
			groups[0] = append(groups[0], p)
		}
	}
	for _, group := range slices.DeleteFunc(groups, func(group []Program) bool { return group == nil }) {
		result, err := narrow(group, func(group []Program) (Result, error) { return b.compareTogether(ctx, group) })
		if err != nil {
			return all, err
		}
		all.add(result)
	}
	return all, nil
}

func (b batch) compareTogether(ctx context.Context, programs []Program) (Result, error) {
	bytecode := Mode{Variant: aotgen.Bytecode}
	want, err := b.run(ctx, bytecode, programs)
	if err != nil || want.fault != "" {
		return Result{Unusable: []Failure{{programs, bytecode, want.fault, want.messages}}}, err
	}
	result := Result{Clean: len(programs)}
	for _, mode := range b.modes {
		got, err := b.run(ctx, mode, programs)
		if err != nil {
			return Result{}, err
		}
		if kind, detail := got.differsFrom(want); kind != "" {
			return b.blame(ctx, Failure{programs, mode, kind, detail}, want)
		}
		if mode == (Mode{Variant: aotgen.Widened}) {
			if result.Stats, err = pipeline.ReadStats(b.statsFile); err != nil {
				return result, err
			}
		}
	}
	return result, nil
}

// paddings are numbers of objects to make before the programs run. The VM's heap pages hold 1,024.
var paddings = []int{1, 2, 67, 211, 389, 541, 757, 947, 1499, 2503, 4001, 9001}

// blame holds a failure against the compiler, unless the bytecode itself depends on the layout of the heap.
// Some VMs compare large Integers by their addresses, and some collect live objects.
func (b batch) blame(ctx context.Context, failure Failure, want outcome) (Result, error) {
	bytecode := Mode{Variant: aotgen.Bytecode}
	for _, padding := range paddings {
		again, err := b.run(ctx, bytecode, failure.Programs, strconv.Itoa(padding))
		if err != nil {
			return Result{}, err
		}
		if kind, _ := again.differsFrom(want); kind != "" {
			detail := fmt.Sprintf("a %s after %d more objects", kind, padding)
			return Result{Unusable: []Failure{{failure.Programs, bytecode, twintest.Unstable, detail}}}, nil
		}
	}
	return Result{Failures: []Failure{failure}}, nil
}

// outcome is what one process did.
type outcome struct {
	output, messages string
	fault            twintest.Kind // empty if it ended properly
}

var address = regexp.MustCompile(`:0x[0-9a-f]+`)

func (b batch) run(ctx context.Context, mode Mode, programs []Program, arguments ...string) (outcome, error) {
	if err := os.WriteFile(b.statsFile, nil, 0o666); err != nil {
		return outcome{}, err
	}
	bounded, cancel := context.WithTimeout(ctx, twintest.DefaultTimeout+time.Duration(len(programs))*time.Second)
	defer cancel()
	command := slices.Concat(b.commands[mode.Variant], arguments)
	for _, p := range programs {
		command = append(command, p.Name)
	}
	var output, messages strings.Builder
	child := exec.CommandContext(bounded, command[0], command[1:]...)
	child.Env = append(os.Environ(), pipeline.StatsVariable+"="+b.statsFile, pipeline.ForceExitsVariable+"="+mode.Forced)
	child.Stdout, child.Stderr = &output, &messages
	err := child.Run()
	if child.ProcessState == nil {
		return outcome{}, err
	}
	o := outcome{output: address.ReplaceAllString(output.String(), ""), messages: messages.String()}
	if err != nil {
		o.fault, o.messages = twintest.Crash, fmt.Sprintf("%v, after %q\n%s", err, o.output[max(0, len(o.output)-200):], o.messages)
		if bounded.Err() != nil {
			o.fault = twintest.Hang
		}
	}
	return o, ctx.Err()
}

// differsFrom gives an empty Kind if the outcome is as good as that of bytecode.
func (o outcome) differsFrom(want outcome) (twintest.Kind, string) {
	if o.fault != "" {
		return o.fault, o.messages
	}
	// The VM has undefined behaviour of its own, which native code may skip.
	for line := range strings.Lines(o.messages) {
		if strings.Contains(line, "runtime error:") && !strings.Contains(want.messages, line) {
			return twintest.Sanitizer, line
		}
	}
	if o.output == want.output {
		return "", ""
	}
	const end = "\n(the end)"
	wanted, got := strings.Split(want.output+end, "\n"), strings.Split(o.output+end, "\n")
	i := min(commonPrefix(wanted, got), len(wanted)-1, len(got)-1)
	const before = 100
	from := max(commonPrefix([]byte(wanted[i]), []byte(got[i]))-before, 0)
	return twintest.Difference, fmt.Sprintf("line %d\nbytecode: %.200s\nnative:   %.200s", i+1, wanted[i][from:], got[i][from:])
}

func commonPrefix[T comparable](a, b []T) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}

func (f Failure) String() string {
	var names []string
	for _, p := range f.Programs {
		names = append(names, p.Name)
	}
	return fmt.Sprintf("%s: %s in %s: %s", strings.Join(names, " "), f.Kind, strings.TrimSpace(string(f.Mode.Variant)+" "+f.Mode.Forced), f.Detail)
}
