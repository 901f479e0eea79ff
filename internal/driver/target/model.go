package target

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/mrbaot/mrbaot/internal/base/cache"
	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/front/gem"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// Model is the program that a build's libraries make.
type Model struct {
	Program   *program.Program
	Libraries map[string]*program.Library // by name
}

// Load compiles and models every library. storeFor says where a library's bytecode is cached.
func (b *Build) Load(ctx context.Context, storeFor func(*gem.Gem) cache.Store, ops *rite.OpTable, facts program.Facts) (*Model, error) {
	libraries := make([]*program.Library, len(b.Libraries))
	model := &Model{Libraries: map[string]*program.Library{}}
	group, ctx := errgroup.WithContext(ctx)
	for i, g := range b.Libraries {
		library := &program.Library{
			Name: g.Name, Dir: g.Dir, Bundled: g.Bundled, CFiles: g.CFiles,
			IsScript: g.IsMain, HasHost: g.Settings.HasHost, KeptOut: g.Settings.KeptOut,
		}
		libraries[i], model.Libraries[g.Name] = library, library
		if len(g.RubyFiles) > 0 {
			group.Go(func() (err error) {
				library.Code, err = b.readCode(ctx, storeFor(g), g, ops)
				return err
			})
		}
	}
	err := group.Wait()
	if err == nil {
		model.Program, err = program.Load(libraries, facts)
	}
	return model, err
}

func (b *Build) readCode(ctx context.Context, store cache.Store, g *gem.Gem, ops *rite.OpTable) (*rite.Irep, error) {
	path, err := b.Bytecode(ctx, store, g.RubyFiles...)
	if err != nil {
		return nil, err
	}
	bytecode, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	code, err := rite.Read(bytecode, ops)
	if err != nil {
		return nil, &diag.Error{
			ID: "bad_bytecode", At: diag.Position{File: cmp.Or(g.Script, g.Dir)},
			Cause: fmt.Sprintf("cannot read the bytecode of %s: %v", g.Name, err),
			Fix:   "if the gem is past a limit, split it; otherwise check that mrbc belongs to this tree",
		}
	}
	names := map[string]string{}
	for _, file := range g.RubyFiles {
		names[file] = b.SourceName(g, file)
	}
	renameFiles(code, names)
	return code, nil
}

func renameFiles(code *rite.Irep, names map[string]string) {
	for i := range code.Insns {
		if name, ok := names[code.Insns[i].File]; ok {
			code.Insns[i].File = name
		}
	}
	for _, child := range code.Children {
		renameFiles(child, names)
	}
}

// SourceName is what generated C and manifests call a file of g's: its path in the gem or, for
// mruby's own gems, in mruby. So the output does not depend on where the gem is checked out.
func (b *Build) SourceName(g *gem.Gem, path string) string {
	if name, err := filepath.Rel(b.SourceBase(g), path); err == nil && filepath.IsLocal(name) {
		return filepath.ToSlash(name)
	}
	return path
}

// SourceBase is the directory that SourceName is relative to.
func (b *Build) SourceBase(g *gem.Gem) string {
	if g.Bundled && g.Name != gem.CoreName {
		return b.SourceRoot
	}
	return g.Dir
}

// StoreFor says where the products of one library are cached.
func (vm *VM) StoreFor(g *gem.Gem) cache.Store {
	if g == vm.Gem || g.IsMain || slices.Contains(vm.Named, g) {
		return vm.Scratch
	}
	return vm.Tree.store
}
