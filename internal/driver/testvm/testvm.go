// Package testvm gives tests real VMs. They are built once, in the user's cache.
// A tool or tree that is missing fails the test: nothing is skipped.
package testvm

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/mrbaot/mrbaot/internal/base/cache"
	"github.com/mrbaot/mrbaot/internal/driver/target"
	"github.com/mrbaot/mrbaot/internal/front/gem"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// Variable names the environment variable that lists more trees to test on.
// It is a path list, whose entries are "tree" or "tree=config".
const Variable = "MRBAOT_TEST_TREES"

// Tree is a source tree to test on.
type Tree struct {
	Name   string
	Dir    string // empty for the default tree
	Config string
}

// Default is the tree that mrbaot uses when none is named.
var Default = Tree{Name: "default"}

// Trees lists the default tree and those that Variable names.
func Trees() []Tree {
	trees := []Tree{Default}
	for _, entry := range filepath.SplitList(os.Getenv(Variable)) {
		if dir, config, _ := strings.Cut(entry, "="); dir != "" {
			trees = append(trees, Tree{Name: filepath.Base(dir), Dir: dir, Config: config})
		}
	}
	return trees
}

// Each runs test on each of Trees, as a subtest.
func Each(t *testing.T, test func(t *testing.T, tree Tree)) {
	t.Helper()
	for _, tree := range Trees() {
		t.Run(tree.Name, func(t *testing.T) { test(t, tree) })
	}
}

// Testdata is a path under the module's testdata directory.
func Testdata(elements ...string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(file), "..", "..", "..", "testdata"}, elements...)...)
}

// Options chooses the tree's host VM, with warnings in our C as errors.
func (tree Tree) Options() target.Options {
	return target.Options{Tree: tree.Dir, Config: tree.Config, Pedantic: true}
}

// VM builds the tree's VM for the gem at gemPath, or for none if that is empty.
func (tree Tree) VM(t testing.TB, gemPath string) *target.VM {
	t.Helper()
	opened, err := target.Open(t.Context(), tree.Options())
	check(t, err)
	var g *gem.Gem
	if gemPath != "" {
		g, err = gem.Open(gemPath)
		check(t, err)
	}
	vm, err := opened.VM(t.Context(), g, false)
	check(t, err)
	vm.Scratch, err = cache.Open(t.TempDir())
	check(t, err)
	return vm
}

// OpsHeader is the text of the tree's ops.h.
func (tree Tree) OpsHeader(t testing.TB) []byte {
	t.Helper()
	return opsHeader(t, tree.VM(t, ""))
}

func opsHeader(t testing.TB, vm *target.VM) []byte {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(vm.SourceRoot, "include", "mruby", "ops.h"))
	check(t, err)
	return text
}

// Ops is the tree's opcode table.
func (tree Tree) Ops(t testing.TB) *rite.OpTable {
	t.Helper()
	ops, err := rite.ParseOps(tree.OpsHeader(t))
	check(t, err)
	return ops
}

// Bytecode is what the tree's mrbc -g makes of Ruby text.
func (tree Tree) Bytecode(t testing.TB, ruby string) []byte {
	t.Helper()
	vm := tree.VM(t, "")
	path, err := vm.Bytecode(t.Context(), vm.Scratch, WriteGem(t, ruby, ""))
	check(t, err)
	bytecode, err := os.ReadFile(path)
	check(t, err)
	return bytecode
}

// Load models the tree's build with one more gem, "test", whose only file is test.rb.
func (tree Tree) Load(t testing.TB, ruby string) (*program.Program, *program.Library) {
	t.Helper()
	return tree.LoadGem(t, WriteGem(t, ruby, ""))
}

// LoadGem models the tree's build with the gem at path. Its files are named relative to the gem.
func (tree Tree) LoadGem(t testing.TB, path string) (*program.Program, *program.Library) {
	t.Helper()
	vm := tree.VM(t, path)
	ops, err := rite.ParseOps(opsHeader(t, vm))
	check(t, err)
	model, err := vm.Load(t.Context(), vm.StoreFor, ops, program.Facts{Defines: vm.Defines()})
	check(t, err)
	return model.Program, model.Libraries[vm.Gem.Name]
}

// WriteGem writes a gem of one file, test.rb, with test.rbs unless rbs is empty. It returns the gem's path.
func WriteGem(t testing.TB, ruby, rbs string) string {
	t.Helper()
	files := map[string]string{"test.rb": ruby}
	if rbs != "" {
		files["test.rbs"] = rbs
	}
	return filepath.Join(WriteFiles(t, files), "test.rb")
}

// WriteFiles writes texts, by slash-separated path, into a new temporary directory, which it returns.
func WriteFiles(t testing.TB, files map[string]string) string {
	t.Helper()
	dir, err := cache.RealPath(t.TempDir())
	check(t, err)
	check(t, cache.WriteFiles(dir, files))
	return dir
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
