// Package cache keeps build products on disk under the hash of their inputs.
// An entry appears whole or not at all, so parallel and interrupted builds are safe.
package cache

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/mrbaot/mrbaot/internal/base/diag"
)

// Variable names the environment variable that moves the user's cache.
const Variable = "MRBAOT_CACHE"

const (
	lockPoll      = 20 * time.Millisecond
	touchInterval = time.Hour
	trimInterval  = 24 * time.Hour
	unusedFor     = 5 * 24 * time.Hour
)

// Store is a cache directory.
type Store struct{ Dir string }

// User opens the user's cache.
func User() (Store, error) {
	if dir := os.Getenv(Variable); dir != "" {
		return Open(dir)
	}
	base, err := os.UserCacheDir()
	if err != nil {
		return Store{}, unusable("", err)
	}
	return Open(filepath.Join(base, "mrbaot"))
}

// Open makes dir a Store.
func Open(dir string) (Store, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return Store{}, unusable(dir, err)
	}
	resolved, err := RealPath(dir)
	if err != nil {
		return Store{}, unusable(dir, err)
	}
	return Store{resolved}, nil
}

func unusable(dir string, err error) error {
	return &diag.Error{
		ID: "cache_unusable", At: diag.Position{File: dir},
		Cause: fmt.Sprintf("cannot use the cache directory: %v", err),
		Fix:   "set " + Variable + " to a directory that you can write to",
	}
}

// Path is where an entry is, or would be.
func (s Store) Path(kind string, key Key) string { return filepath.Join(s.Dir, kind, string(key)) }

// Has reports whether an entry exists.
func (s Store) Has(kind string, key Key) bool { return use(s.Path(kind, key)) }

// Entry returns the directory of an entry. If there is none, fill writes its files into a
// temporary directory, which becomes the entry only if fill succeeds.
func (s Store) Entry(ctx context.Context, kind string, key Key, fill func(dir string) error) (string, error) {
	dir := s.Path(kind, key)
	if use(dir) {
		return dir, nil
	}
	unlock, err := Lock(ctx, dir, nil)
	if err != nil {
		return "", err
	}
	defer unlock()
	if use(dir) {
		return dir, nil
	}
	draft, err := os.MkdirTemp(filepath.Dir(dir), string(key)+".draft")
	if err != nil {
		return "", unusable(s.Dir, err)
	}
	defer os.RemoveAll(draft)
	if err := fill(draft); err != nil {
		return "", err
	}
	return dir, os.Rename(draft, dir)
}

// use reports whether path exists, and saves it from the next Trim.
func use(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	if now := time.Now(); now.Sub(info.ModTime()) > touchInterval {
		_ = os.Chtimes(path, now, now) // a read-only cache still serves
	}
	return true
}

// Lock excludes other processes and goroutines from path. If it has to wait, it first calls waiting.
func Lock(ctx context.Context, path string, waiting func()) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, unusable(filepath.Dir(path), err)
	}
	lock := flock.New(path + ".lock")
	locked, err := lock.TryLock()
	if err != nil {
		return nil, unusable(filepath.Dir(path), err)
	}
	if !locked {
		if waiting != nil {
			waiting()
		}
		if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
			return nil, err
		}
	}
	return func() { _ = lock.Close() }, nil
}

// Trim removes the entries of these kinds that have long gone unused. It does the work once a day at most.
func (s Store) Trim(kinds ...string) {
	marker := filepath.Join(s.Dir, "trimmed")
	if info, err := os.Stat(marker); err == nil && time.Since(info.ModTime()) < trimInterval {
		return
	}
	if os.WriteFile(marker, []byte(time.Now().Format(time.RFC3339)), 0o666) != nil {
		return
	}
	for _, kind := range kinds {
		entries, _ := os.ReadDir(filepath.Join(s.Dir, kind))
		for _, entry := range entries {
			info, err := entry.Info()
			if err != nil || time.Since(info.ModTime()) < unusedFor {
				continue
			}
			// Renamed first, so that a half-removed entry is never found.
			path := filepath.Join(s.Dir, kind, entry.Name())
			if os.Rename(path, path+".old") == nil {
				_ = os.RemoveAll(path + ".old")
			}
		}
	}
}
