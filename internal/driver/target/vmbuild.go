package target

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mrbaot/mrbaot/internal/base/cache"
	"github.com/mrbaot/mrbaot/internal/base/diag"
)

// vmDir is where rake builds a VM. Rake writes absolute paths, so the directory cannot be
// renamed into place. Instead, its record exists only while it is whole.
type vmDir string

func (d vmDir) record() string { return filepath.Join(string(d), "record.json") }

// previous is the record of the last whole build, kept after a compiler error.
func (d vmDir) previous() string { return filepath.Join(string(d), "previous.json") }

// retold is the record as this mrbaot's plugin tells it, if another version made the build.
func (d vmDir) retold() string { return filepath.Join(string(d), string(pluginKey())+".json") }

// current returns nil unless the build is whole, up to date and described by this plugin.
func (d vmDir) current() *record {
	known := readRecord(d.record())
	if known != nil && known.Plugin != pluginKey() {
		retold := readRecord(d.retold())
		if retold == nil || retold.Started != known.Started {
			return nil
		}
		known = retold
	}
	if !known.holds() {
		return nil
	}
	return known
}

// buildVM brings a plan's VM up to date. Programs link against a copy of its library that
// never changes, so a later build cannot disturb them.
func (t *Tree) buildVM(ctx context.Context, p plan) (*Build, cache.Key, error) {
	entry, err := t.store.Entry(ctx, kindVM, p.key, func(string) error { return nil })
	if err != nil {
		return nil, "", err
	}
	dir := vmDir(filepath.Join(entry, "build"))
	known := dir.current()
	if known == nil || !t.store.Has(kindObject, known.identity(p.key)) {
		unlock, err := cache.Lock(ctx, string(dir), func() { t.Sayf("waiting for another build of the VM") })
		if err != nil {
			return nil, "", err
		}
		defer unlock()
		if known, err = t.update(ctx, dir, p.request); err != nil {
			return nil, "", err
		}
	}
	build, id := known.Build, known.identity(p.key)
	name := filepath.Base(build.Archive)
	copied, err := t.store.Entry(ctx, kindObject, id, func(into string) error {
		library, err := os.ReadFile(build.Archive)
		if err != nil {
			return errors.Join(err, os.Remove(dir.record()))
		}
		return os.WriteFile(filepath.Join(into, name), library, 0o666)
	})
	build.Archive = filepath.Join(copied, name)
	return build, id, err
}

// update must be called with dir locked.
func (t *Tree) update(ctx context.Context, dir vmDir, r request) (*record, error) {
	if known := dir.current(); known != nil {
		return known, nil
	}
	known := readRecord(dir.record())
	if known != nil && known.inputsHold() {
		a, err := t.rake(ctx, string(dir), "mrbaot:describe", r)
		if err != nil {
			return nil, err
		}
		known.Build, known.Plugin = a.Build, pluginKey()
		return known, known.write(dir.retold())
	}
	if known == nil {
		known = readRecord(dir.previous())
	}
	if err := errors.Join(os.RemoveAll(dir.record()), os.RemoveAll(dir.previous())); err != nil {
		return nil, err
	}
	if err := t.prepare(ctx, string(dir), known); err != nil {
		return nil, err
	}

	started := time.Now()
	a, err := t.rake(ctx, string(dir), "mrbaot:build", r)
	if problem, ok := errors.AsType[*diag.Error](err); ok && problem.At.Line > 0 && known != nil {
		// A compiler refused a file and left nothing half-written, so the next run can go on from here.
		_ = known.write(dir.previous())
	}
	if err != nil {
		return nil, err
	}
	inputs := vmInputs(a.Build, string(dir))
	made := newRecord(a, started, inputs, string(dir))
	made.watchHeaders(a.HeaderDirs, inputs, string(dir))
	return made, made.write(dir.record())
}

// prepare empties dir, unless rake can be trusted to update the build that known describes.
func (t *Tree) prepare(ctx context.Context, dir string, known *record) error {
	// The rake of an mrbaot that was killed may still be at work.
	unlock, err := cache.Lock(ctx, rakeLock(dir), func() { t.Sayf("waiting for an earlier rake to end") })
	if err != nil {
		return err
	}
	unlock()
	if known != nil && known.sameEnvironment() && !slices.ContainsFunc(known.Stamps, known.escapesRake) {
		t.Sayf("updating the VM")
		// ar would keep members that are no longer part of it.
		outdated := append(known.shadowed(dir), known.Build.Archive)
		for _, path := range outdated {
			if err := os.RemoveAll(path); err != nil {
				return err
			}
		}
		return nil
	}
	t.Sayf("building the VM for %s from %s; this is done once", t.Target.Name, t.Root)
	return os.RemoveAll(dir)
}

// escapesRake reports a change that rake would miss: it goes by times, and its lists of
// headers cannot hold a path with a space.
func (r *record) escapesRake(stamp cache.Stamp) bool {
	if stamp.Holds() || stamp.Pattern == headerPattern {
		return false
	}
	if stamp.Pattern != "" {
		return true // a task may have lost a prerequisite, or gained an old one
	}
	return cache.StampOf(stamp.Path).Modified <= r.Started || strings.Contains(stamp.Path+r.Build.Archive, " ")
}

// vmInputs lists the files that went into the build in dir.
func vmInputs(build *Build, dir string) []string {
	var inputs []string
	for _, library := range build.Libraries {
		inputs = slices.Concat(inputs, library.RubyFiles, library.CFiles)
	}
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if filepath.Ext(path) == ".d" {
			rules, _ := os.ReadFile(path)
			inputs = append(inputs, prerequisites(string(rules))...)
		}
		return nil
	})
	for i, path := range inputs {
		if !filepath.IsAbs(path) {
			path = filepath.Join(build.Root, path)
		}
		inputs[i] = filepath.Clean(path)
	}
	slices.Sort(inputs)
	return slices.Compact(inputs)
}

var makeEscapes = strings.NewReplacer("\\\r\n", " ", "\\\n", " ", `\ `, "\x00", `\#`, "#", "$$", "$")

// prerequisites reads the make rules that a C compiler writes.
func prerequisites(rules string) []string {
	var paths []string
	for _, word := range strings.Fields(makeEscapes.Replace(rules)) {
		if !strings.HasSuffix(word, ":") {
			paths = append(paths, strings.ReplaceAll(word, "\x00", " "))
		}
	}
	return paths
}
