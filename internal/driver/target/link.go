package target

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mrbaot/mrbaot/internal/front/gem"
)

// Program is what to link against a VM.
type Program struct {
	// Native maps the names of compiled libraries to their objects, from CompileNative.
	Native map[string][]string
	// Objects are linked too: the runtime's, and any that Before and After are in.
	Objects []string
	// Before and After name C functions, void f(mrb_state *), that run around the script.
	Before, After string
	// Script is linked in, if it is set. Otherwise the program takes one from its command line.
	Script *Script
	// OwnMain is set if Objects have a main function.
	OwnMain bool
	// LinkFlags go to the linker.
	LinkFlags []string
	// Board takes the place of the target's own, if it is set.
	Board *Board
	// For ends the program after so much of the emulated board's time, if it is set.
	For time.Duration
}

// Script is a compiled script.
type Script struct {
	Name     string // its $0
	Bytecode string // from Build.Bytecode
}

// Link returns the path of an executable that loads every library of vm.
func (vm *VM) Link(ctx context.Context, p Program) (string, error) {
	objects, err := vm.launcherObjects(ctx, p)
	if err != nil {
		return "", err
	}
	for _, g := range vm.Libraries {
		objects = append(objects, p.Native[g.Name]...)
	}
	flags, err := vm.withSupportDir(ctx, vm.Tree.Target.LinkFlags)
	if err != nil {
		return "", err
	}
	board, err := vm.boardInputs(ctx, cmp.Or(p.Board, vm.Tree.Target.Board))
	if err != nil {
		return "", err
	}
	limit, err := vm.timeLimitObjects(ctx, p.For)
	if err != nil {
		return "", err
	}
	inputs := slices.Concat(flags, board, limit, p.LinkFlags, objects, p.Objects, []string{vm.Archive}, vm.Linker.Libraries)
	name := "program" + vm.ExecutableSuffix
	dir, err := vm.Scratch.Entry(ctx, kindProgram, vm.ID.With(vm.Linker.Command...).With(inputs...), func(dir string) error {
		// Symbols cost nothing at run time, and profilers need them.
		command := slices.DeleteFunc(slices.Clone(vm.Linker.Command), func(word string) bool { return word == "-s" })
		output, err := run(ctx, vm.Root, slices.Concat(command, []string{"-o", filepath.Join(dir, name)}, inputs))
		return toolFailure(ctx, "linker", vm.Archive, output, err)
	})
	return filepath.Join(dir, name), err
}

func (vm *VM) launcherObjects(ctx context.Context, p Program) ([]string, error) {
	launcher, err := vm.Tree.store.Extract(ctx, kindSource, embeddedDir("launcher"))
	if err != nil {
		return nil, err
	}
	traits, err := vm.launcherTraits()
	if err != nil {
		return nil, err
	}
	group, ctx := errgroup.WithContext(ctx)
	var table, gems, main, core string
	var support []string
	start := func(object *string, compile func() (string, error)) {
		group.Go(func() (err error) {
			*object, err = compile()
			return err
		})
	}
	start(&table, func() (string, error) { return vm.compileTable(ctx, p, launcher) })
	start(&gems, func() (string, error) {
		return vm.CompileWith(ctx, slices.Concat(vm.ownCC(), traits), filepath.Join(launcher, "gems.c"))
	})
	if !p.OwnMain {
		start(&main, func() (string, error) { return vm.CompileWith(ctx, vm.ownCC(), filepath.Join(launcher, "main.c")) })
	}
	if _, compiled := p.Native[gem.CoreName]; compiled {
		library := vm.Library(gem.CoreName)
		start(&core, func() (string, error) { return vm.Compile(ctx, vm.CoreLoader, "-D"+Entry(library)+"="+Loader(library)) })
	}
	if files := vm.Tree.Target.Support; files != nil {
		group.Go(func() (err error) {
			support, err = vm.CompileDir(ctx, files)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(append(support, table, gems, main, core), func(object string) bool { return object == "" }), nil
}

// launcherMacros are for launcher/gems.c, each with the declaration in proc.h that calls for it.
var launcherMacros = []struct {
	name        string
	declaration *regexp.Regexp
}{
	{"LAUNCHER_HAS_ENV_CLEAR", regexp.MustCompile(`\bvoid\s+mrb_vm_ci_env_clear\s*\(`)},
	{"LAUNCHER_UNSHARE_TAKES_FLAG", regexp.MustCompile(`\bmrb_env_unshare\s*\([^,)]*,[^,)]*,`)},
}

// launcherTraits tells VMs apart by what their header declares. A version number says nothing of a tree between releases.
func (vm *VM) launcherTraits() ([]string, error) {
	header, err := gem.ReadText(filepath.Join(vm.SourceRoot, "include", "mruby", "proc.h"))
	var flags []string
	for _, macro := range launcherMacros {
		if macro.declaration.Match(header) {
			flags = append(flags, "-D"+macro.name)
		}
	}
	return flags, err
}

func (vm *VM) withSupportDir(ctx context.Context, words []string) ([]string, error) {
	if vm.Tree.Target.Support == nil {
		return words, nil
	}
	dir, err := vm.Tree.store.Extract(ctx, kindSource, vm.Tree.Target.Support)
	var expanded []string
	for _, word := range words {
		expanded = append(expanded, strings.ReplaceAll(word, "$SUPPORT", dir))
	}
	return expanded, err
}

// Command links p, and returns the command line that runs script on it.
func (vm *VM) Command(ctx context.Context, p Program, script Script) ([]string, error) {
	arguments := []string{script.Bytecode, script.Name}
	if vm.Tree.Target.EmbedsScript {
		p.Script, arguments = &script, nil
	}
	executable, err := vm.Link(ctx, p)
	if err != nil {
		return nil, err
	}
	runner, err := vm.withSupportDir(ctx, vm.Tree.Target.Runner)
	for _, tool := range slices.Concat(runner[:min(1, len(runner))], vm.Tree.Target.RunnerNeeds) {
		if err == nil {
			_, err = FindTool(tool)
		}
	}
	return slices.Concat(runner, []string{executable}, arguments), err
}

// Script compiles a Ruby file to run as a script.
func (vm *VM) Script(ctx context.Context, path string) (Script, error) {
	if err := gem.CheckScripts([]string{path}); err != nil {
		return Script{}, err
	}
	bytecode, err := vm.Bytecode(ctx, vm.Scratch, path)
	return Script{Name: path, Bytecode: bytecode}, err
}

// SourceFile gives text a file in the cache.
func (vm *VM) SourceFile(ctx context.Context, name string, text []byte) (string, error) {
	return vm.Tree.store.File(ctx, kindSource, name, text)
}

// CompileText is Compile for C that has no file yet.
func (vm *VM) CompileText(ctx context.Context, name string, text []byte, flags ...string) (string, error) {
	path, err := vm.SourceFile(ctx, name, text)
	if err != nil {
		return "", err
	}
	return vm.CompileWith(ctx, slices.Concat(vm.ownCC(), flags), path)
}
