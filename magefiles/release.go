//go:build mage

package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/magefile/mage/sh"
)

var platforms = []struct{ os, arch string }{
	{"linux", "amd64"}, {"linux", "arm64"}, {"darwin", "amd64"}, {"darwin", "arm64"}, {"windows", "amd64"},
}

// Release writes an archive for each platform into dist.
func Release() error {
	version, err := sh.Output("git", "describe", "--tags", "--always", "--dirty")
	if err != nil {
		version = "devel"
	}
	if err := os.MkdirAll("dist", 0o777); err != nil {
		return err
	}
	for _, platform := range platforms {
		if err := release(version, platform.os, platform.arch); err != nil {
			return err
		}
	}
	return nil
}

func release(version, system, arch string) error {
	stage, err := os.MkdirTemp("", "mrbaot")
	if err != nil {
		return err
	}
	defer os.RemoveAll(stage)
	name := fmt.Sprintf("mrbaot-%s-%s-%s", version, system, arch)
	dir := filepath.Join(stage, name)
	err = errors.Join(
		os.CopyFS(filepath.Join(dir, "docs"), os.DirFS("docs")),
		os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("examples")),
		sh.Copy(filepath.Join(dir, "README.md"), "README.md"),
		sh.Copy(filepath.Join(dir, "CHANGELOG.md"), "CHANGELOG.md"),
		sh.Copy(filepath.Join(dir, "CONTRIBUTING.md"), "CONTRIBUTING.md"),
		sh.Copy(filepath.Join(dir, "LICENSE"), "LICENSE"),
		sh.RunWithV(map[string]string{"GOOS": system, "GOARCH": arch, "CGO_ENABLED": "0"},
			"go", "build", "-trimpath", "-ldflags", "-s -w -X main.version="+version, "-o", dir+string(filepath.Separator), "./cmd/mrbaot"),
	)
	if err != nil {
		return err
	}
	path, write := filepath.Join("dist", name+".tar.gz"), writeTar
	if system == "windows" {
		path, write = filepath.Join("dist", name+".zip"), writeZip
	}
	archive, err := os.Create(path)
	if err != nil {
		return err
	}
	fmt.Println(path)
	return errors.Join(write(archive, os.DirFS(stage)), archive.Close())
}

func writeTar(w io.Writer, files fs.FS) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	return errors.Join(archive.AddFS(files), archive.Close(), compressed.Close())
}

func writeZip(w io.Writer, files fs.FS) error {
	archive := zip.NewWriter(w)
	return errors.Join(archive.AddFS(files), archive.Close())
}
