//go:build mage

package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/magefile/mage/sh"
)

// formatter is one version, because each lays some lines out differently.
const formatter = "clang-format-14"

var toFormat = []need{program(formatter, formatter)}

// Lint runs gofmt, clang-format, vet and staticcheck, and compiles for macOS and Windows.
func Lint() error {
	if err := install(toFormat); err != nil {
		return err
	}
	unformatted, err := sh.Output("gofmt", "-l", ".")
	if err == nil && unformatted != "" {
		err = fmt.Errorf("gofmt would change:\n%s", unformatted)
	}
	return errors.Join(err,
		clangFormat("--dry-run", "--Werror"),
		sh.RunV("go", "vet", "-tags", "mage", "./..."),
		sh.RunV("go", "tool", "staticcheck", "-tags", "mage", "./..."),
		sh.RunWithV(map[string]string{"GOOS": "darwin", "GOARCH": "arm64"}, "go", "build", "-o", os.DevNull, "./cmd/mrbaot"),
		sh.RunWithV(map[string]string{"GOOS": "windows", "GOARCH": "amd64"}, "go", "build", "-o", os.DevNull, "./cmd/mrbaot"),
	)
}

// Format lays out the Go and the C as Lint wants them.
func Format() error {
	if err := install(toFormat); err != nil {
		return err
	}
	return errors.Join(sh.RunV("gofmt", "-w", "."), clangFormat("-i"))
}

// clangFormat runs the formatter over the project's own C. Test data keeps the layout that it was given.
func clangFormat(flags ...string) error {
	files, err := doublestar.FilepathGlob("**/*.{c,h}")
	if err != nil {
		return err
	}
	files = slices.DeleteFunc(files, func(path string) bool { return strings.Contains(path, "testdata") })
	return sh.RunV(formatter, append(flags, files...)...)
}
