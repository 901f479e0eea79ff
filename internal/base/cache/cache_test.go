package cache

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestAnEntryIsFilledOnceHoweverManyAsk(t *testing.T) {
	store := Store{t.TempDir()}
	var fills atomic.Int32
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			dir, err := store.Entry(t.Context(), "kind", KeyOf("a"), func(dir string) error {
				fills.Add(1)
				return os.WriteFile(filepath.Join(dir, "file"), []byte("whole"), 0o666)
			})
			if text, _ := os.ReadFile(filepath.Join(dir, "file")); err != nil || string(text) != "whole" {
				t.Errorf("got %q, %v", text, err)
			}
		})
	}
	group.Wait()
	if fills.Load() != 1 {
		t.Errorf("filled %d times", fills.Load())
	}
}

func TestAFailedFillLeavesNoEntry(t *testing.T) {
	store := Store{t.TempDir()}
	failure := errors.New("interrupted")
	_, err := store.Entry(t.Context(), "kind", KeyOf("a"), func(dir string) error {
		write(t, filepath.Join(dir, "file"), "half")
		return failure
	})
	if !errors.Is(err, failure) {
		t.Fatalf("got %v", err)
	}
	if left, _ := filepath.Glob(filepath.Join(store.Dir, "kind", "*", "file")); left != nil {
		t.Errorf("left %v", left)
	}
}

func TestKeysKeepTheirPartsApart(t *testing.T) {
	if KeyOf("ab", "c") == KeyOf("a", "bc") || KeyOf().With("a").With("b", "c") == KeyOf().With("a", "b").With("c") {
		t.Error("different inputs have one key")
	}
}

func TestAStampGoesByContent(t *testing.T) {
	dir := t.TempDir()
	path, absent := filepath.Join(dir, "a.rb"), filepath.Join(dir, "b.rb")
	write(t, path, "1")
	file, listing, nothing := StampOf(path), StampOf(dir), StampOf(absent)

	write(t, path, "1")
	write(t, filepath.Join(dir, ".a.rb.swp"), "")
	if !file.Holds() || !listing.Holds() || !nothing.Holds() {
		t.Error("saving a file unchanged broke a stamp")
	}
	write(t, path, "22")
	write(t, absent, "")
	if file.Holds() || listing.Holds() || nothing.Holds() {
		t.Error("a stamp survived a change")
	}
}

func TestTrimRemovesOnlyWhatWentUnused(t *testing.T) {
	store := Store{t.TempDir()}
	entry := func(name string) string {
		dir, err := store.Entry(t.Context(), "kind", KeyOf(name), func(string) error { return nil })
		if err != nil {
			t.Fatal(err)
		}
		return dir
	}
	unused, used := entry("unused"), entry("used")
	longAgo := time.Now().Add(-2 * unusedFor)
	if err := errors.Join(os.Chtimes(unused, longAgo, longAgo), os.Chtimes(used, longAgo, longAgo)); err != nil {
		t.Fatal(err)
	}
	entry("used")
	store.Trim("kind")
	if StampOf(unused).IsDir || !StampOf(used).IsDir {
		t.Errorf("unused is there: %v; used is there: %v", StampOf(unused).IsDir, StampOf(used).IsDir)
	}
}

func TestWriteFileKeepsASymbolicLink(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	write(t, file, "old")
	if err := errors.Join(os.Symlink(file, link), WriteFile(link, []byte("new"), 0o644)); err != nil {
		t.Fatal(err)
	}
	if text, _ := os.ReadFile(file); string(text) != "new" {
		t.Errorf("the file holds %q", text)
	}
}
