package cache

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
)

// Key is the hash of everything that an entry depends on.
type Key string

const keyBytes = 12

// KeyOf hashes a list of texts.
func KeyOf(parts ...string) Key {
	hash := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return Key(hex.EncodeToString(hash.Sum(nil)[:keyBytes]))
}

// With is the key of k's inputs and more.
func (k Key) With(parts ...string) Key { return KeyOf(string(k), string(KeyOf(parts...))) }

// WithFiles adds the paths and contents of files to k.
func (k Key) WithFiles(paths ...string) (Key, error) {
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return "", err
		}
		k = k.With(path, string(content))
	}
	return k, nil
}

// KeyOfFS hashes the names and contents of all files in fsys.
func KeyOfFS(fsys fs.FS) (Key, error) {
	var key Key
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(fsys, name)
		key = key.With(name, string(content))
		return err
	})
	return key, err
}

// KeyOfProgram tells builds of an executable apart without reading it.
func KeyOfProgram(path string) (Key, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	return KeyOf(path, fmt.Sprint(info.Size(), info.ModTime().UnixNano())), nil
}
