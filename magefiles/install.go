//go:build mage

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/magefile/mage/sh"
)

// need is something that a task cannot do without.
type need struct {
	what    string
	debian  []string
	present func() bool
}

func program(name string, debian ...string) need {
	return need{name, debian, func() bool {
		_, err := exec.LookPath(name)
		return err == nil
	}}
}

func compilerSupport(what, flag string, debian ...string) need {
	return need{what, debian, func() bool {
		dir, err := os.MkdirTemp("", "mrbaot")
		if err != nil {
			return false
		}
		defer os.RemoveAll(dir)
		compile := exec.Command("gcc", flag, "-x", "c", "-o", filepath.Join(dir, "probe"), "-")
		compile.Stdin = strings.NewReader("#include <errno.h>\nint main(void) { return errno; }\n")
		return compile.Run() == nil
	}}
}

var (
	toBuild   = []need{program("cc", "gcc", "libc6-dev"), program("rake", "ruby", "rake"), sourcePackageTools()}
	toTest    = slices.Concat(toCount, []need{program("chromium", "chromium"), program("clang", "clang")})
	toCount   = []need{program("valgrind", "valgrind")}
	toHarden  = []need{compilerSupport("gcc's sanitizers", "-fsanitize=address,undefined", "gcc")}
	toVary    = []need{program("g++", "g++"), program("clang", "clang")}
	toBuild32 = []need{compilerSupport("a 32-bit C library", "-m32", "gcc-multilib")}
)

// sourcePackageTools are only needed where mrbaot fetches the tree itself.
func sourcePackageTools() need {
	n := program("dpkg-source", "dpkg-dev")
	installed := n.present
	n.present = func() bool { return os.Getenv("MRBAOT_MRUBY") != "" || !hasApt() || installed() }
	return n
}

func hasApt() bool { return program("apt-get").present() }

// install gets what is missing with apt-get if it may, and otherwise says what to install.
func install(groups ...[]need) error {
	var names, packages []string
	for _, n := range slices.Concat(groups...) {
		if !n.present() {
			names, packages = append(names, n.what), append(packages, n.debian...)
		}
	}
	if len(names) == 0 {
		return nil
	}
	missing := strings.Join(names, ", ")
	if !hasApt() {
		return fmt.Errorf("install these with the package manager of this %s system, then try again: %s", runtime.GOOS, missing)
	}
	if os.Geteuid() != 0 {
		return fmt.Errorf("missing: %s. Run this, then try again:\n  sudo apt-get install %s", missing, strings.Join(packages, " "))
	}
	heading("installing", missing)
	// One unreachable archive fails the update, though the others may have the packages.
	if err := sh.RunV("apt-get", "-qq", "update"); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	return sh.RunWithV(map[string]string{"DEBIAN_FRONTEND": "noninteractive"},
		"apt-get", append([]string{"-qq", "install", "--yes", "--no-install-recommends"}, packages...)...)
}
