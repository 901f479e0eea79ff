//go:build mage

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/magefile/mage/sh"
)

var toEmbed = []need{
	program("cmake", "cmake", "make"),
	{"the system's libmruby", []string{"libmruby-dev"}, func() bool {
		_, err := os.Stat("/usr/include/mruby.h")
		return err == nil
	}},
}

// Embedding builds examples/embedding with CMake against the system's libmruby, checks it against its bytecode, and prints the gains.
func Embedding() error {
	if err := install(toBuild, toCount, toEmbed); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "mrbaot")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	compiler := filepath.Join(dir, "mrbaot")
	for _, command := range [][]string{
		{"go", "build", "-o", compiler, "./cmd/mrbaot"},
		{"cmake", "-S", "examples/embedding", "-B", dir, "-DMRBAOT=" + compiler, "-DCMAKE_C_FLAGS=-Wall -Wextra -Werror"},
		{"cmake", "--build", dir},
	} {
		if err := sh.RunWithV(map[string]string{"MRBAOT_MRUBY": ""}, command[0], command[1:]...); err != nil {
			return err
		}
	}
	for _, mode := range []string{"headless", "draw"} {
		want, bytecode, err := countSwarm(dir, mode, "bytecode")
		if err != nil {
			return err
		}
		got, native, err := countSwarm(dir, mode, "native")
		if err != nil {
			return err
		}
		if got != want {
			return fmt.Errorf("%s: the example prints %q, and as bytecode %q", mode, got, want)
		}
		fmt.Printf("%s: %.0f instructions as bytecode, %.0f compiled: %.2fx\n", mode, bytecode, native, bytecode/native)
		if native >= bytecode {
			return fmt.Errorf("%s: the example gains nothing", mode)
		}
	}
	return nil
}

var callgrindTotal = regexp.MustCompile(`(?m)^totals: (\d+)`)

// countSwarm gives what the example prints, and the instructions of its whole process.
func countSwarm(dir, mode, variant string) (output string, instructions float64, err error) {
	profile := filepath.Join(dir, "callgrind")
	output, err = sh.Output("valgrind", "--quiet", "--tool=callgrind", "--callgrind-out-file="+profile, filepath.Join(dir, "swarm"), "1800", mode, variant)
	if err != nil {
		return "", 0, err
	}
	text, err := os.ReadFile(profile)
	total := callgrindTotal.FindSubmatch(text)
	if total == nil {
		return "", 0, fmt.Errorf("callgrind counted nothing: %v", err)
	}
	instructions, err = strconv.ParseFloat(string(total[1]), 64)
	return output, instructions, err
}
