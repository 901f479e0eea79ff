package firmware

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/driver/target"
)

func (b *builder) report(ctx context.Context, bytecode, native *variant) (Report, error) {
	var before, after Size
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) { before, err = b.heapAfterBoot(groupCtx, bytecode); return err })
	group.Go(func() (err error) { after, err = b.heapAfterBoot(groupCtx, native); return err })
	if err := group.Wait(); err != nil {
		return Report{}, err
	}
	// PicoRuby's allocator works in a static array, whose use counts as heap.
	var pool Size
	if slices.Contains(b.session.Defines(), "PICORB_ALLOC_ESTALLOC") {
		pool = target.PicoRubyHeap
	}
	r := Report{
		Board: b.board.Name, Variant: string(cmp.Or(b.Variant, aotgen.AOT)), FlashBudget: b.FlashBudget,
		Flash:         compare(Size(len(bytecode.flash)), Size(len(native.flash))),
		StaticRAM:     compare(bytecode.staticRAM-pool, native.staticRAM-pool),
		HeapAfterBoot: compare(before, after),
		RAM:           compare(bytecode.staticRAM-pool+before, native.staticRAM-pool+after),
		Gems:          []GemSize{},
	}
	r.Runtime = r.Flash.Added
	for _, manifest := range native.Manifests {
		size, err := b.measureGem(ctx, manifest, native.Program.Native[manifest.Gem])
		if err != nil {
			return r, err
		}
		r.Gems, r.Runtime = append(r.Gems, size), r.Runtime-size.Flash.Added
	}
	return r, nil
}

// measureGem takes the gem's one object, if it was linked.
func (b *builder) measureGem(ctx context.Context, manifest report.Manifest, objects []string) (GemSize, error) {
	g := b.session.Library(manifest.Gem)
	path, err := b.session.Bytecode(ctx, b.session.StoreFor(g), g.RubyFiles...)
	if err != nil {
		return GemSize{}, err
	}
	bytecode, err := os.Stat(path)
	if err != nil {
		return GemSize{}, err
	}
	var added Size
	var functions map[string]Size
	if len(objects) > 0 {
		flash, err := ObjectFlash(objects[0])
		if err != nil {
			return GemSize{}, err
		}
		added = flash.Own[0]
		if functions, err = functionSizes(objects[0]); err != nil {
			return GemSize{}, err
		}
	}
	size := GemSize{
		Name: manifest.Gem, Native: countNative(manifest), Shared: added, Methods: []MethodSize{},
		Flash: compare(Size(bytecode.Size()), Size(bytecode.Size())+added),
	}
	for _, m := range manifest.Methods {
		method := MethodSize{Name: m.Name, Status: m.Status, Reason: m.Reason}
		for _, function := range m.C {
			method.Flash += functions[function]
		}
		size.Methods, size.Shared = append(size.Methods, method), size.Shared-method.Flash
	}
	slices.SortStableFunc(size.Methods, func(a, b MethodSize) int { return cmp.Compare(b.Flash, a.Flash) })
	return size, nil
}

func countNative(manifest report.Manifest) (count int) {
	for _, m := range manifest.Methods {
		if m.Status == report.Native {
			count++
		}
	}
	return count
}

var (
	//go:embed c/boot_heap.c
	bootHeapProbe []byte
	bootHeapLine  = regexp.MustCompile(`(?m)^mrbaot-heap: (\d+)$`)
)

const bootTimeout = time.Minute

// heapAfterBoot loads the same objects on the emulator, and stops before the script.
func (b *builder) heapAfterBoot(ctx context.Context, v *variant) (Size, error) {
	probe, err := b.session.CompileText(ctx, "boot_heap.c", bootHeapProbe)
	if err != nil {
		return 0, err
	}
	probed := v.Program
	probed.Objects, probed.Before = append(slices.Clip(probed.Objects), probe), "firmware_report_heap"
	command, err := b.session.Command(ctx, probed, b.script)
	if err != nil {
		return 0, err
	}
	bounded, cancel := context.WithTimeout(ctx, bootTimeout)
	defer cancel()
	output, err := exec.CommandContext(bounded, command[0], command[1:]...).CombinedOutput()
	if match := bootHeapLine.FindSubmatch(output); match != nil {
		bytes, err := strconv.Atoi(string(match[1]))
		return Size(bytes), err
	}
	if ctx.Err() != nil {
		return 0, ctx.Err()
	}
	blamed := b.Main
	if g := b.session.Gem; g != nil {
		blamed = cmp.Or(g.Script, g.Dir)
	}
	return 0, &diag.Error{
		ID: "boot_failed", At: diag.Position{File: blamed},
		Cause: fmt.Sprintf("the gems did not load on the emulated board (%v):\n%s\n", cmp.Or(bounded.Err(), err), strings.TrimSpace(string(output))),
		Fix:   "while it loads, a gem must not raise, run out of heap or wait; try it with mrbaot run --target " + b.board.Name,
	}
}
