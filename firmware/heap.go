package firmware

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mrbaot/mrbaot/internal/base/diag"
)

var (
	//go:embed c/heap.c
	heapProbe []byte
	heapLine  = regexp.MustCompile(`(?m)^mrbaot-heap: (\d+)$`)
)

const (
	longestRun = 3 * time.Second // by the emulated clock
	runTimeout = time.Minute
)

// heapUse is bytes in use after a collection.
type heapUse struct {
	afterBoot Size
	afterRun  Size // 0 if the script neither ended nor waited in time
}

func (b *builder) measureHeap(ctx context.Context, v *variant) (use heapUse, err error) {
	probe, err := b.session.CompileText(ctx, "heap.c", heapProbe)
	if err != nil {
		return use, err
	}
	booting, running := v.Program, v.Program
	booting.Objects = append(slices.Clip(booting.Objects), probe)
	booting.Before = "firmware_report_heap"
	running.Objects, running.After, running.For = booting.Objects, booting.Before, longestRun

	command, err := b.session.Command(ctx, booting, b.script)
	if err != nil {
		return use, err
	}
	var failure string
	use.afterBoot, failure = readHeap(ctx, command)
	if use.afterBoot == 0 {
		return use, cmp.Or(ctx.Err(), b.bootFailure(failure))
	}
	if command, err = b.session.Command(ctx, running, b.script); err != nil {
		return use, err
	}
	use.afterRun, _ = readHeap(ctx, command)
	return use, ctx.Err()
}

// readHeap runs a program that has the probe. Without a figure it gives 0, and what happened.
func readHeap(ctx context.Context, command []string) (used Size, failure string) {
	ctx, cancel := context.WithTimeout(ctx, runTimeout)
	defer cancel()
	output, err := exec.CommandContext(ctx, command[0], command[1:]...).CombinedOutput()
	if match := heapLine.FindSubmatch(output); match != nil {
		bytes, _ := strconv.Atoi(string(match[1]))
		return Size(bytes), ""
	}
	return 0, fmt.Sprintf("(%v):\n%s\n", cmp.Or(ctx.Err(), err), strings.TrimSpace(string(output)))
}

func (b *builder) bootFailure(failure string) error {
	blamed := b.Main
	if g := b.session.Gem; g != nil {
		blamed = cmp.Or(g.Script, g.Dir)
	}
	return &diag.Error{
		ID: "boot_failed", At: diag.Position{File: blamed},
		Cause: "the gems did not load on the emulated board " + failure,
		Fix:   "while it loads, a gem must not raise, run out of heap or wait; try it with mrbaot run --target " + b.board.Name,
	}
}
