package target

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/mrbaot/mrbaot/internal/base/cache"
	"github.com/mrbaot/mrbaot/internal/front/gem"
)

// describeDir is the build directory of runs that build nothing. Gems from git are cloned into it.
func (t *Tree) describeDir(key cache.Key) string { return t.store.Path("checkouts", key) }

// describe has rake evaluate the config and every mrbgem.rake, unless it already has.
func (t *Tree) describe(ctx context.Context, r request) (*Build, error) {
	key, err := t.key()
	if err != nil {
		return nil, gem.Unreadable(t.Config, err)
	}
	entry, err := t.store.Entry(ctx, kindAnswer, key.With(string(pluginKey())).With(r.Gems...).With(r.Tested...), func(string) error { return nil })
	if err != nil {
		return nil, err
	}
	recordPath := filepath.Join(entry, "record.json")
	if known := readRecord(recordPath); known.holds() {
		return known.Build, nil
	}
	dir := t.describeDir(key)
	unlock, err := cache.Lock(ctx, dir, nil)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if known := readRecord(recordPath); known.holds() {
		return known.Build, nil
	}
	started := time.Now()
	a, err := t.rake(ctx, dir, "mrbaot:describe", r)
	if err != nil {
		return nil, err
	}
	return a.Build, newRecord(a, started, globbedDirs(a.Build), dir).write(recordPath)
}

// globbedDirs lists the directories in which a new file may change a description.
func globbedDirs(build *Build) []string {
	var dirs []string
	for _, library := range build.Libraries {
		for _, name := range []string{"mrblib", "src", "test"} {
			top := filepath.Join(library.Dir, name)
			dirs = append(dirs, top)
			_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
				if err == nil && entry.IsDir() {
					dirs = append(dirs, path)
				}
				return nil
			})
		}
		for _, path := range slices.Concat(library.RubyFiles, library.Tests.RubyFiles) {
			dirs = append(dirs, filepath.Dir(path))
		}
	}
	return dirs
}

func within(path, dir string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}
