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

	"github.com/mrbaot/mrbaot/internal/cache"
	"github.com/mrbaot/mrbaot/internal/diag"
)

// buildVM brings a plan's build directory up to date. Rake writes absolute paths, so the
// directory cannot be renamed into place. Instead, its record exists only while it is whole.
func (t *Tree) buildVM(ctx context.Context, p plan) (*Build, cache.Key, error) {
	entry, err := t.store.Entry(ctx, kindVM, p.key, func(string) error { return nil })
	if err != nil {
		return nil, "", err
	}
	dir := filepath.Join(entry, "build")
	current, previous := filepath.Join(dir, "record.json"), filepath.Join(dir, "previous.json")
	if known := readRecord(current); known.holds() {
		return known.Build, known.identity(p.key), nil
	}
	unlock, err := cache.Lock(ctx, dir, func() { t.Sayf("waiting for another build of the VM") })
	if err != nil {
		return nil, "", err
	}
	defer unlock()
	known := readRecord(current)
	if known.holds() {
		return known.Build, known.identity(p.key), nil
	}
	if known == nil {
		known = readRecord(previous)
	}
	if err := t.prepare(ctx, dir, known); err != nil {
		return nil, "", err
	}
	if err := errors.Join(os.RemoveAll(current), os.RemoveAll(previous)); err != nil {
		return nil, "", err
	}

	started := time.Now()
	a, err := t.rake(ctx, dir, "mrbaot:build", p.request)
	if problem, ok := errors.AsType[*diag.Error](err); ok && problem.At.Line > 0 && known != nil {
		// A compiler refused a file and left nothing half-written, so the next run can go on from here.
		_ = known.write(previous)
	}
	if err != nil {
		return nil, "", err
	}
	made := newRecord(a, started, vmInputs(a.Build, dir))
	return made.Build, made.identity(p.key), made.write(current)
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
		return os.RemoveAll(known.Build.Archive)
	}
	t.Sayf("building the VM for %s from %s; this is done once", t.Target.Name, t.Root)
	return os.RemoveAll(dir)
}

// escapesRake reports a change that rake would miss: it goes by times, and its lists of
// headers cannot hold a path with a space.
func (r *record) escapesRake(stamp cache.Stamp) bool {
	if stamp.Holds() {
		return false
	}
	return cache.StampOf(stamp.Path).Modified <= r.Started || strings.Contains(stamp.Path+r.Build.Archive, " ")
}

// vmInputs lists the files outside dir that went into a build.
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
	return slices.DeleteFunc(inputs, func(path string) bool { return within(path, dir) })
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
