package twintest

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
)

// process is one run of a program.
type process struct {
	command     []string
	dir         string
	environment []string
	timeout     time.Duration // zero for none
}

// ending is what a process left behind.
type ending struct {
	stdout, stderr []byte
	status         int
	signal         syscall.Signal
	timedOut       bool
	elapsed        time.Duration
	arrivals       []arrival // of stdout
}

func (p process) run(ctx context.Context) (ending, error) {
	bounded := ctx
	if p.timeout > 0 {
		var cancel context.CancelFunc
		bounded, cancel = context.WithTimeout(ctx, p.timeout)
		defer cancel()
	}
	var stdout, stderr capture
	child := exec.CommandContext(bounded, p.command[0], p.command[1:]...)
	child.Dir, child.Env = p.dir, slices.Concat(os.Environ(), p.environment)
	child.Stdout, child.Stderr = &stdout, &stderr
	child.WaitDelay = time.Second // a grandchild may hold the pipes
	started := time.Now()
	err := child.Run()
	if ctx.Err() != nil {
		return ending{}, ctx.Err()
	}
	if child.ProcessState == nil && bounded.Err() == nil {
		return ending{}, err
	}
	e := ending{stdout: stdout.kept, stderr: stderr.kept, arrivals: stdout.arrivals, elapsed: time.Since(started), timedOut: err != nil && bounded.Err() != nil}
	if !e.timedOut {
		e.status, e.signal = pipeline.ExitStatus(child.ProcessState)
	}
	return e, nil
}

// outputLimit keeps a loop that prints for ever from using up the memory.
const outputLimit = 256 << 20

type capture struct {
	kept     []byte
	arrivals []arrival
}

// arrival says when the output had reached a length.
type arrival struct {
	length int
	at     time.Time
}

// printedAt is when the marker at an offset of stdout came.
func (e ending) printedAt(offset int) time.Time {
	i, _ := slices.BinarySearchFunc(e.arrivals, offset+1, func(a arrival, length int) int { return a.length - length })
	if i == len(e.arrivals) {
		return time.Time{}
	}
	return e.arrivals[i].at
}

func (c *capture) Write(text []byte) (int, error) {
	c.kept = append(c.kept, text[:min(len(text), outputLimit-len(c.kept))]...)
	if bytes.IndexByte(text, markerStart) >= 0 {
		c.arrivals = append(c.arrivals, arrival{len(c.kept), time.Now()})
	}
	return len(text), nil
}

// takeLines removes from text the lines that start with prefix, and returns them without it.
func takeLines(text []byte, prefix string) (taken, rest []byte) {
	for line := range bytes.Lines(text) {
		if before, after, found := bytes.Cut(line, []byte(prefix)); found {
			// The program's last line may lack its newline.
			taken, rest = append(taken, after...), append(rest, before...)
		} else {
			rest = append(rest, line...)
		}
	}
	return taken, rest
}
