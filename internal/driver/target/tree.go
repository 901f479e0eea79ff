package target

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/mrbaot/mrbaot/internal/base/cache"
	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/front/gem"
	"github.com/mrbaot/mrbaot/options"
)

// TreeVariable names the environment variable that stands in for Options.Tree.
const TreeVariable = "MRBAOT_MRUBY"

// Options chooses a VM. This package reads only the fields that are about it.
type Options = options.Build

// Tree is a source tree with the settings to build it.
type Tree struct {
	Root   string
	Config string
	Target Target

	options Options
	store   cache.Store
	// replacements are the directories of gems that take the place of their namesakes in the config.
	replacements []string
}

// Open finds the tree and the config that options name, and fetches the default tree if need be.
func Open(ctx context.Context, options Options) (*Tree, error) {
	t := &Tree{options: options}
	var err error
	if t.Target, err = Lookup(options.Target); err != nil {
		return nil, err
	}
	if t.store, err = cache.User(); err != nil {
		return nil, err
	}
	t.store.Trim(kinds...)
	if named := cmp.Or(options.Tree, os.Getenv(TreeVariable)); named != "" {
		t.Root, err = checkTree(named)
	} else {
		t.Root, err = t.distributionTree(ctx)
	}
	if err != nil {
		return nil, err
	}
	if options.Config == "" {
		t.Config, err = t.store.File(ctx, kindSource, t.Target.Name+".rb", []byte(t.Target.Config))
	} else {
		t.Config, err = findConfig(t.Root, options.Config)
	}
	if err != nil {
		return nil, err
	}
	return t, nil
}

// The kinds of cache entry that are removed when they go unused.
const (
	kindAnswer   = "answers"
	kindVM       = "vms"
	kindSource   = "sources"
	kindBytecode = "bytecode"
	kindObject   = "objects"
	kindProgram  = "programs"
	// KindGenerated is for the compiler's output.
	KindGenerated = "generated"
)

var kinds = []string{kindAnswer, kindVM, kindSource, kindBytecode, kindObject, kindProgram, KindGenerated}

const howToNameATree = "name an mruby or PicoRuby source tree with --mruby DIR or " + TreeVariable

func checkTree(dir string) (string, error) {
	missing := func(cause string) error {
		return &diag.Error{ID: "missing_tree", At: diag.Position{File: dir}, Cause: cause, Fix: howToNameATree}
	}
	root, err := cache.RealPath(dir)
	if err != nil {
		return "", missing("there is no such source tree")
	}
	for _, name := range []string{"Rakefile", "mrbgems", "mrblib"} {
		if _, err := os.Stat(filepath.Join(root, name)); err != nil {
			return "", missing("not an mruby source tree: it has no " + name)
		}
	}
	return root, nil
}

// findConfig takes a path or, as MRUBY_CONFIG does, the name of one of the tree's own configs.
func findConfig(root, name string) (string, error) {
	_, err := os.Stat(name)
	if err == nil {
		return filepath.Abs(name)
	}
	own := filepath.Join(root, "build_config", name+".rb")
	if _, ownErr := os.Stat(own); ownErr == nil {
		return own, nil
	}
	return "", gem.Unreadable(name, err)
}

func (t *Tree) machineFlags() []string {
	flags := append([]string{}, t.Target.Flags...)
	for _, define := range t.options.Defines {
		flags = append(flags, "-D"+define)
	}
	return flags
}

func (t *Tree) vmFlags() []string {
	flags := []string{}
	if t.options.GCStress {
		flags = append(flags, gcStressFlags...)
	}
	if t.options.Sanitize {
		flags = append(flags, sanitizeFlags...)
	}
	return flags
}

// key covers what rake is told for any build of t.
func (t *Tree) key() (cache.Key, error) {
	return cache.KeyOf(append([]string{t.Root}, t.replacements...)...).With(t.machineFlags()...).With(t.vmFlags()...).WithFiles(t.Config)
}

// speaking spares Options.Messages from concurrent writes, though several Trees may share it.
var speaking sync.Mutex

// Sayf writes a line to Options.Messages.
func (t *Tree) Sayf(format string, arguments ...any) {
	speaking.Lock()
	defer speaking.Unlock()
	if t.options.Messages != nil {
		fmt.Fprintf(t.options.Messages, "mrbaot: "+format+"\n", arguments...)
	}
}

// FindGems gives the paths of the options' Gems. A bare name that is no file stands for the tree's own gem, if it has that.
func FindGems(ctx context.Context, options Options) ([]string, error) {
	paths := slices.Clone(options.Gems)
	for i, path := range paths {
		if _, err := os.Stat(path); err == nil || filepath.Base(path) != path {
			continue
		}
		tree, err := Open(ctx, options)
		if err != nil {
			return nil, err
		}
		own := filepath.Join(tree.Root, "mrbgems", path)
		if _, err := os.Stat(own); err == nil {
			paths[i] = own
		}
	}
	return paths, nil
}
