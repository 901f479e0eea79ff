package target

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Accepts reports whether the compiler of the VM's own sources takes some C, which may include those sources.
// It writes no object, and so works before the VM is built.
func (b *Build) Accepts(ctx context.Context, text string, preprocessOnly bool) (bool, error) {
	dir, err := os.MkdirTemp("", "mrbaot")
	if err != nil {
		return false, err
	}
	defer os.RemoveAll(dir)
	source := filepath.Join(dir, "question.c")
	if err := os.WriteFile(source, []byte(text), 0o666); err != nil {
		return false, err
	}
	mode := []string{"-fsyntax-only"}
	if preprocessOnly {
		mode = []string{"-E", "-o", filepath.Join(dir, "answer.i")}
	}
	// These would leave a list of headers in the tree.
	command := slices.DeleteFunc(slices.Clone(b.VMCC), func(word string) bool { return strings.HasPrefix(word, "-M") })
	_, err = run(ctx, b.Root, slices.Concat(command, mode, []string{"-w", "-I" + filepath.Join(b.SourceRoot, "src"), source}))
	if refusal, isRefused := errors.AsType[*exec.ExitError](err); isRefused && refusal.Exited() {
		return false, nil
	}
	return err == nil, err
}
