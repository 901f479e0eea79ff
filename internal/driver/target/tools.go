package target

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/mrbaot/mrbaot/internal/base/diag"
)

// tool says what a program is for, and which Debian package has it.
type tool struct{ purpose, debian string }

var tools = map[string]tool{
	"rake":        {"builds mruby", "ruby rake"},
	"dpkg-source": {"unpacks mruby's source package", "dpkg-dev"},
	"cc":          {"is the build's C compiler", "gcc"},
	"gcc":         {"is the build's C compiler", "gcc"},
	"clang":       {"is the build's C compiler", "clang"},
	"g++":         {"is the build's C++ compiler", "g++"},
	"valgrind":    {"counts instructions", "valgrind"},

	"arm-none-eabi-gcc": {"compiles for the board", "gcc-arm-none-eabi libnewlib-arm-none-eabi"},
	"qemu-system-arm":   {"emulates the board", "qemu-system-arm"},
	"cmake":             {"links R2P2", "cmake"},
	"emcc":              {"compiles to WebAssembly", "emscripten"},
	"node":              {"runs WebAssembly", "nodejs"},
}

// FindTool gives the path of a program, or says how to install it.
func FindTool(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err == nil {
		return path, nil
	}
	problem := &diag.Error{
		ID:    "missing_tool",
		Cause: fmt.Sprintf("%s, which the build needs, is not on the PATH", name),
		Fix:   "install it, or name another in the build config or in CC",
	}
	if known, ok := tools[filepath.Base(name)]; ok {
		problem.Cause = fmt.Sprintf("%s, which %s, is not on the PATH", name, known.purpose)
		command := "apt-get install " + known.debian
		if os.Geteuid() > 0 {
			command = "sudo " + command
		}
		problem.Fix = fmt.Sprintf("install it (Debian: %s)", command)
	}
	return "", problem
}

// processors keeps parallel builds from starting more compilers than can run.
var processors = semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0)))

// run runs a command in dir and returns everything that it printed.
func run(ctx context.Context, dir string, command []string) (string, error) {
	if _, err := FindTool(command[0]); err != nil {
		return err.Error(), err
	}
	if err := processors.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer processors.Release(1)
	process := exec.CommandContext(ctx, command[0], command[1:]...)
	process.Dir = dir
	output, err := process.CombinedOutput()
	return string(output), err
}

func lastLines(text string, count int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return indent(lines[max(0, len(lines)-count):])
}

func firstLines(text string, count int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return indent(lines[:min(count, len(lines))])
}

func indent(lines []string) string { return "    " + strings.Join(lines, "\n    ") }
