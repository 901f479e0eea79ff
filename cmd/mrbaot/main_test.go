package main

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mrbaot/mrbaot/internal/base/cache"
	"github.com/mrbaot/mrbaot/internal/driver/target"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"mrbaot": main}) }

func TestScripts(t *testing.T) { runScripts(t, "testdata") }

// runScripts runs a directory's *.txtar. In them, $TREE is the default mruby source tree.
func runScripts(t *testing.T, dir string) {
	tree := testvm.Default.VM(t, "").Root
	store, err := cache.User()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 dir,
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			// The compiler's settings are part of what a cached VM depends on.
			for _, name := range []string{target.TreeVariable, "CC", "CXX", "CFLAGS", "CXXFLAGS", "LD", "LDFLAGS", "AR"} {
				if value, set := os.LookupEnv(name); set {
					env.Setenv(name, value)
				}
			}
			env.Setenv(cache.Variable, store.Dir)
			env.Setenv("TREE", tree)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "replace": replace, "windows": windows, "only": only},
	})
}

// status CODE PROGRAM ARG... is exec for a program that has to end with that status.
func status(ts *testscript.TestScript, _ bool, arguments []string) {
	got := 0
	if exit, failed := ts.Exec(arguments[1], arguments[2:]...).(*exec.ExitError); failed {
		got = exit.ExitCode()
	}
	if strconv.Itoa(got) != arguments[0] {
		ts.Fatalf("exit status %d", got)
	}
}

// replace FILE OLD NEW edits a file.
func replace(ts *testscript.TestScript, _ bool, arguments []string) {
	text := ts.ReadFile(arguments[0])
	if !strings.Contains(text, arguments[1]) {
		ts.Fatalf("%s does not hold %q", arguments[0], arguments[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(arguments[0]), []byte(strings.ReplaceAll(text, arguments[1], arguments[2])), 0o666))
}

// windows [-bom] FILE... gives files CRLF line ends, and perhaps a byte order mark.
func windows(ts *testscript.TestScript, _ bool, arguments []string) {
	mark := ""
	if arguments[0] == "-bom" {
		mark, arguments = "\ufeff", arguments[1:]
	}
	for _, name := range arguments {
		ts.Check(os.WriteFile(ts.MkAbs(name), []byte(mark+strings.ReplaceAll(ts.ReadFile(name), "\n", "\r\n")), 0o666))
	}
}

// only PROGRAM... leaves nothing else on the PATH.
func only(ts *testscript.TestScript, _ bool, programs []string) {
	dir, err := os.MkdirTemp(ts.Getenv("WORK"), "bin")
	ts.Check(err)
	for _, name := range append(programs, "mrbaot") {
		path, err := exec.LookPath(name)
		ts.Check(err)
		ts.Check(os.Symlink(path, fmt.Sprintf("%s/%s", dir, name)))
	}
	ts.Setenv("PATH", dir)
}
