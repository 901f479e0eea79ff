package pipeline

import (
	"context"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/base/cache"
	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/driver/target"
	"github.com/mrbaot/mrbaot/internal/front/gem"
)

// Library finds a library of the build by name.
func (c *Compiler) Library(name string) (*gem.Gem, error) {
	if g := c.Build.Library(name); g != nil {
		return g, nil
	}
	return nil, &diag.Error{ID: "not_a_gem", Cause: "the build has no gem named " + name, Fix: "with --build, give a gem's name"}
}

// Objects compiles the named libraries as the plugin would, but into dir, so that they can be measured.
func (c *Compiler) Objects(ctx context.Context, names []string, overBudget map[string][]string, dir string) ([]report.Manifest, []string, error) {
	store, err := cache.Open(dir)
	if err != nil {
		return nil, nil, err
	}
	runtime, err := store.Extract(ctx, target.KindGenerated, guards.Runtime())
	if err != nil {
		return nil, nil, err
	}
	manifests, objects := make([]report.Manifest, len(names)), make([]string, len(names))
	group, ctx := errgroup.WithContext(ctx)
	for i, name := range names {
		group.Go(func() error {
			g, err := c.Library(name)
			if err != nil {
				return err
			}
			output, err := c.Generate(ctx, g, Options{OverBudget: overBudget[name], Parts: 1})
			if err != nil {
				return err
			}
			source, err := store.File(ctx, target.KindGenerated, GeneratedName(g), output.C)
			if err != nil {
				return err
			}
			manifests[i], objects[i] = output.Manifest, filepath.Join(filepath.Dir(source), "object.o")
			if cache.StampOf(objects[i]).Content != "" {
				return nil
			}
			return c.Build.CompileTo(ctx, objects[i], target.WithOwnFlags(slices.Concat(c.Build.CC, []string{"-I" + runtime})), source)
		})
	}
	return manifests, objects, group.Wait()
}
