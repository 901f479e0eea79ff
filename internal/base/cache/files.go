package cache

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
)

// RealPath is the absolute path of an existing file, with no symbolic link in it.
func RealPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// WriteFile replaces a file in one step, so that a reader sees the old content or the new.
func WriteFile(path string, content []byte, mode fs.FileMode) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		target = path
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, content, mode) // a device or a pipe must stay what it is
	}
	draft, err := os.CreateTemp(filepath.Dir(target), "."+filepath.Base(target)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(content)
	if closeErr := draft.Close(); err == nil {
		err = closeErr
	}
	if err != nil {
		return err
	}
	if err := os.Chmod(draft.Name(), mode); err != nil {
		return err
	}
	return os.Rename(draft.Name(), target)
}

// UpdateFile is WriteFile, except that a file which already has the content keeps its time.
func UpdateFile(path string, content []byte) error {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, content) {
			return nil
		}
	}
	return WriteFile(path, content, 0o644)
}

// WriteFiles writes texts, by slash-separated path, under dir.
func WriteFiles(dir string, files map[string]string) error {
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			return err
		}
	}
	return nil
}

// Extract returns a directory that holds the files of fsys.
func (s Store) Extract(ctx context.Context, kind string, fsys fs.FS) (string, error) {
	key, err := KeyOfFS(fsys)
	if err != nil {
		return "", err
	}
	return s.Entry(ctx, kind, key, func(dir string) error { return os.CopyFS(dir, fsys) })
}

// File returns the path of a file with this name and content.
func (s Store) File(ctx context.Context, kind, name string, content []byte) (string, error) {
	dir, err := s.Entry(ctx, kind, KeyOf(name, string(content)), func(dir string) error {
		return os.WriteFile(filepath.Join(dir, name), content, 0o666)
	})
	return filepath.Join(dir, name), err
}
