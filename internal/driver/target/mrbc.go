package target

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/internal/base/cache"
	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/front/gem"
)

// Bytecode compiles Ruby files together, with line tables, and returns the path of the result.
// The files go to mrbc as they are named, since __FILE__ is a literal in the bytecode.
func (b *Build) Bytecode(ctx context.Context, store cache.Store, files ...string) (string, error) {
	key, err := cache.KeyOfProgram(b.Mrbc)
	if err != nil {
		return "", &diag.Error{
			ID: "missing_tool", At: diag.Position{File: b.Mrbc},
			Cause: "the build's mrbc does not exist",
			Fix:   "build it, or correct conf.mrbcfile",
		}
	}
	key = key.With(b.MrbcOptions...)
	command := slices.Concat([]string{b.Mrbc}, b.MrbcOptions, []string{"-g"})
	var names []string
	for _, file := range files {
		if key, err = key.WithFiles(file); err != nil {
			return "", gem.Unreadable(file, err)
		}
		if strings.HasPrefix(file, "-") {
			file = "./" + file
		}
		names = append(names, file)
	}
	const name = "code.mrb"
	dir, err := store.Entry(ctx, kindBytecode, key, func(dir string) error {
		output, err := run(ctx, "", slices.Concat(command, []string{"-o", filepath.Join(dir, name)}, names))
		if err != nil && ctx.Err() == nil {
			return syntaxError(output, files, err)
		}
		return err
	})
	return filepath.Join(dir, name), err
}

var mrbcMessage = regexp.MustCompile(`(?m)^(.+?):(\d+):(?:(\d+):)? ?(.*\S)`)

func syntaxError(output string, files []string, exit error) error {
	problem := &diag.Error{
		ID: "ruby_syntax", At: diag.Position{File: files[0]},
		Cause: fmt.Sprintf("mrbc failed (%v):\n%s", exit, firstLines(output, 4)),
		Fix:   "correct the Ruby; the message is from the target's own mrbc",
	}
	for _, match := range mrbcMessage.FindAllStringSubmatch(output, -1) {
		if _, err := os.Stat(match[1]); err == nil && !strings.HasPrefix(match[4], "warning") {
			problem.At, problem.Cause = position(match[1], match[2], match[3]), match[4]
			break
		}
	}
	return problem
}
