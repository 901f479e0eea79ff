package firmware

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/internal/base/cache"
)

// mirror brings a copy of a tree up to date, but for some paths in it. It writes only what has changed, so that a build
// in the copy can go on from the last. It leaves alone what that build has added.
func mirror(tree, copy string, skipped ...string) error {
	listPath := copy + ".files"
	var names []string
	err := fs.WalkDir(os.DirFS(tree), ".", func(name string, entry fs.DirEntry, err error) error {
		isSkipped := slices.Contains(skipped, name)
		switch {
		case err != nil:
			return err
		case isSkipped && entry.IsDir():
			return fs.SkipDir
		case isSkipped:
			return nil
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(copy, name), 0o777)
		}
		names = append(names, name)
		return mirrorFile(filepath.Join(tree, name), filepath.Join(copy, name))
	})
	if err != nil {
		return err
	}
	slices.Sort(names)
	earlier, _ := os.ReadFile(listPath) // there is none the first time
	for name := range strings.SplitSeq(string(earlier), "\n") {
		if _, isKept := slices.BinarySearch(names, name); !isKept && filepath.IsLocal(name) {
			_ = os.Remove(filepath.Join(copy, name)) // the build may have removed it
		}
	}
	return cache.UpdateFile(listPath, []byte(strings.Join(names, "\n")))
}

func mirrorFile(from, to string) error {
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		return mirrorLink(from, to)
	}
	if !info.Mode().IsRegular() {
		return nil
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if present, err := os.ReadFile(to); err == nil && slices.Equal(present, content) {
		return nil
	}
	_, err = os.Stat(to)
	isNew := err != nil
	if err := os.WriteFile(to, content, info.Mode().Perm()|0o200); err != nil || !isNew {
		return err
	}
	// The order of a checkout's times says which of its generated files are up to date.
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

func mirrorLink(from, to string) error {
	destination, err := os.Readlink(from)
	if present, _ := os.Readlink(to); err != nil || present == destination {
		return err
	}
	if err := os.RemoveAll(to); err != nil {
		return err
	}
	return os.Symlink(destination, to)
}
