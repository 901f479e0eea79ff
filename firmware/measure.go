package firmware

import (
	"cmp"
	"context"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/driver/target"
)

func (b *builder) report(ctx context.Context, bytecode, native *variant) (Report, error) {
	var before, after heapUse
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) { before, err = b.measureHeap(groupCtx, bytecode); return err })
	group.Go(func() (err error) { after, err = b.measureHeap(groupCtx, native); return err })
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
		HeapAfterBoot: compare(before.afterBoot, after.afterBoot),
		RAM:           compare(bytecode.staticRAM-pool+before.afterBoot, native.staticRAM-pool+after.afterBoot),
	}
	if before.afterRun > 0 && after.afterRun > 0 {
		r.HeapAfterRun = new(compare(before.afterRun, after.afterRun))
	}
	gems, err := measureGems(native.Manifests, native.Program.Native)
	if err != nil {
		return r, err
	}
	for i := range gems {
		bytecode, err := b.bytecodeSize(ctx, gems[i].Name)
		if err != nil {
			return r, err
		}
		gems[i].Flash = compare(bytecode, bytecode+gems[i].Flash.Added)
	}
	r.setGems(gems)
	return r, nil
}

func (b *builder) bytecodeSize(ctx context.Context, name string) (Size, error) {
	g := b.session.Library(name)
	path, err := b.session.Bytecode(ctx, b.session.StoreFor(g), g.RubyFiles...)
	if err != nil {
		return 0, err
	}
	file, err := os.Stat(path)
	if err != nil {
		return 0, err
	}
	return Size(file.Size()), nil
}

// measureGems gives what each library adds, from its objects. The functions that a script has for a gem count for that gem.
func measureGems(manifests []report.Manifest, objects map[string][]string) ([]GemSize, error) {
	gems := make([]GemSize, len(manifests))
	for i, manifest := range report.ByGem(manifests) {
		gems[i] = GemSize{Name: manifest.Gem, Native: countNative(manifest), Methods: []MethodSize{}}
	}
	for i, manifest := range manifests {
		flash, err := ObjectFlash(objects[manifest.Gem], nil)
		if err != nil {
			return nil, err
		}
		functions, err := functionSizes(objects[manifest.Gem]...)
		if err != nil {
			return nil, err
		}
		gems[i].Shared = flash.Total() - flash.Shared
		for _, m := range manifest.Methods {
			method := MethodSize{Name: m.Name, Status: m.Status, Reason: m.Reason}
			for _, function := range m.C {
				method.Flash += functions[function]
			}
			home := &gems[i]
			if other := slices.IndexFunc(gems, func(g GemSize) bool { return g.Name == m.Gem }); other >= 0 {
				home = &gems[other]
			}
			home.Methods = append(home.Methods, method)
			home.Flash.Added += method.Flash
			gems[i].Shared -= method.Flash
		}
		if manifest.LacksEntries {
			gems[i].EntriesSave = savedByOneEntry(manifest, gems[i])
		}
	}
	for i := range gems {
		gems[i].Flash.Added += gems[i].Shared
		slices.SortStableFunc(gems[i].Methods, func(a, b MethodSize) int { return cmp.Compare(b.Flash, a.Flash) })
	}
	return gems, nil
}

// savedByOneEntry gives the least that a gem's methods would shrink by, if it named one entry point.
func savedByOneEntry(manifest report.Manifest, g GemSize) Size {
	flash := map[string]Size{}
	for _, m := range g.Methods {
		flash[m.Name] += m.Flash
	}
	var largest Size
	for _, entry := range candidates([]report.Manifest{manifest}, nil) {
		var needed Size
		for _, reached := range entry.reaches {
			needed += flash[reached.name]
		}
		largest = max(largest, needed)
	}
	return g.Flash.Added - largest
}

// countNative counts the methods that have an entry, or C functions for native callers in its place.
func countNative(manifest report.Manifest) (count int) {
	for _, m := range manifest.Methods {
		if m.Status == report.Native || ((m.Reason == report.NoEntry || m.Reason == report.OverBudget) && hasCode(m)) {
			count++
		}
	}
	return count
}
