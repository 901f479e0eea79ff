package target

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	goruntime "runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/mrbaot/mrbaot/internal/base/cache"
	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/front/gem"
)

const (
	objectName  = "object.o"
	hooksHeader = "mrbaot_hooks.h"
	watchHeader = "mrbaot_watch.h" // which that includes
)

// Compile compiles a C file with the build's own flags and more, and returns the object's path.
// Any header that is not the VM's has to be in a directory that is named after its content.
func (vm *VM) Compile(ctx context.Context, source string, flags ...string) (string, error) {
	return vm.CompileWith(ctx, slices.Concat(vm.CC, flags), source)
}

// CompileWith is Compile for a file that has a command of its own, and perhaps headers.
func (vm *VM) CompileWith(ctx context.Context, command []string, source string, headers ...string) (string, error) {
	return vm.compile(ctx, vm.Tree.store, command, source, headers...)
}

func (vm *VM) compile(ctx context.Context, store cache.Store, command []string, source string, headers ...string) (string, error) {
	key, err := vm.ID.With(command...).WithFiles(append([]string{source}, headers...)...)
	if err != nil {
		return "", gem.Unreadable(source, err)
	}
	dir, err := store.Entry(ctx, kindObject, key, func(dir string) error {
		return vm.CompileTo(ctx, filepath.Join(dir, objectName), command, source)
	})
	return filepath.Join(dir, objectName), err
}

// CompileTo runs a C compiler, without the cache.
func (b *Build) CompileTo(ctx context.Context, object string, command []string, source string) error {
	output, err := run(ctx, b.Root, slices.Concat(command, []string{"-c", "-o", object, source}))
	return toolFailure(ctx, "c_compiler", source, output, err)
}

func toolFailure(ctx context.Context, id, file, output string, err error) error {
	if _, explained := errors.AsType[*diag.Error](err); err == nil || explained || ctx.Err() != nil {
		return err
	}
	return &diag.Error{
		ID: id, At: diag.Position{File: file},
		Cause: fmt.Sprintf("the C toolchain failed (%v):\n%s\n", err, firstLines(output, 30)),
		Fix:   "if the file is one that mrbaot wrote, please report this; spec.aot_exclude keeps a method as bytecode",
	}
}

// ownCC is the command for C that mrbaot wrote.
func (vm *VM) ownCC() []string {
	if !vm.Tree.options.Pedantic {
		return vm.CC
	}
	// The VM's headers are not ours to keep free of warnings.
	var command []string
	for _, word := range vm.CC {
		if dir, isInclude := strings.CutPrefix(word, "-I"); isInclude {
			word = "-isystem" + dir
		}
		command = append(command, word)
	}
	return append(command, "-Wall", "-Wextra", "-Werror")
}

// CompileNative compiles the generated C files of a library, for Program.Native. Each object is cached by its file's text.
func (vm *VM) CompileNative(ctx context.Context, g *gem.Gem, files [][]byte, runtime fs.FS, flags []string) ([]string, error) {
	include, err := vm.Tree.store.Extract(ctx, kindSource, runtime)
	if err != nil {
		return nil, err
	}
	flags = append(slices.Clip(flags), "-I"+include)
	if g.Name != gem.CoreName && !g.IsMain {
		flags = append(flags, "-D"+Entry(g)+"="+nativeEntry(g)) // libmruby may have the original under that name
	}
	objects := make([]string, len(files))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(goruntime.NumCPU())
	for i, c := range files {
		group.Go(func() error {
			source, err := vm.Scratch.File(ctx, kindSource, g.Identifier()+".aot.c", c)
			if err == nil {
				objects[i], err = vm.compile(ctx, vm.Scratch, WithOwnFlags(slices.Concat(vm.ownCC(), flags)), source)
			}
			return err
		})
	}
	return objects, group.Wait()
}

var partPrefix = regexp.MustCompile(`^mrbaot_\w+?_load_(rb_)`)

// FunctionOfPart gives the name that a symbol has in generated C. In a library that is compiled in parts, the symbol
// of a function that another part uses begins with its Loader.
func FunctionOfPart(symbol string) (name string, isInPart bool) {
	name = partPrefix.ReplaceAllString(symbol, "$1")
	return name, name != symbol
}

// RuntimeObjects compiles the runtime, and the hooked files of the VM. Linked in front of
// libmruby, those take the place of its plain ones.
func (vm *VM) RuntimeObjects(ctx context.Context, runtime fs.FS) ([]string, error) {
	group, ctx := errgroup.WithContext(ctx)
	var objects []string
	group.Go(func() (err error) {
		objects, err = vm.CompileDir(ctx, runtime)
		return err
	})
	hooked := make([]string, len(vm.Hooks))
	for i, hook := range vm.Hooks {
		group.Go(func() (err error) {
			hooked[i], err = vm.compileHook(ctx, hook, runtime)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return append(objects, slices.DeleteFunc(hooked, func(object string) bool { return object == "" })...), nil
}

// CompileDir compiles every *.c among files, which may also hold their headers.
func (vm *VM) CompileDir(ctx context.Context, files fs.FS) ([]string, error) {
	dir, err := vm.Tree.store.Extract(ctx, kindSource, files)
	if err != nil {
		return nil, err
	}
	names, err := fs.Glob(files, "*.c")
	if err != nil {
		return nil, err
	}
	group, ctx := errgroup.WithContext(ctx)
	objects := make([]string, len(names))
	for i, name := range names {
		group.Go(func() (err error) {
			objects[i], err = vm.CompileWith(ctx, WithOwnFlags(vm.ownCC()), filepath.Join(dir, name))
			return err
		})
	}
	return objects, group.Wait()
}

// extractHooks gives the hooks a directory of their own, so that the VM's files outlast other changes to the runtime.
func (vm *VM) extractHooks(ctx context.Context, runtime fs.FS) (string, error) {
	hooks, hooksErr := fs.ReadFile(runtime, hooksHeader)
	watch, watchErr := fs.ReadFile(runtime, watchHeader)
	if err := errors.Join(hooksErr, watchErr); err != nil {
		return "", err
	}
	return vm.Tree.store.Entry(ctx, kindSource, cache.KeyOf(string(hooks), string(watch)), func(dir string) error {
		return cache.WriteFiles(dir, map[string]string{hooksHeader: string(hooks), watchHeader: string(watch)})
	})
}

// compileHook returns no object for a file that does not compile with the hooks.
func (vm *VM) compileHook(ctx context.Context, hook Hook, runtime fs.FS) (string, error) {
	include, err := vm.extractHooks(ctx, runtime)
	if err != nil {
		return "", err
	}
	command := slices.Concat(hook.CC, []string{"-include", filepath.Join(include, hooksHeader), "-D" + hook.Define})
	// A refusal is cached too, as the compiler's words.
	dir, err := vm.Tree.store.Entry(ctx, kindObject, vm.ID.With(command...).With(hook.Source), func(dir string) error {
		output, err := run(ctx, vm.Root, slices.Concat(command, []string{"-c", "-o", filepath.Join(dir, objectName), hook.Source}))
		if err != nil && ctx.Err() == nil && compilerError.MatchString(output) {
			return os.WriteFile(filepath.Join(dir, "refusal.txt"), []byte(output), 0o666)
		}
		return toolFailure(ctx, "c_compiler", hook.Source, output, err)
	})
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(filepath.Join(dir, objectName)); err != nil {
		vm.Tree.Sayf("%s does not compile with the redefinition hooks (%s), so it is built without them. Results are the same, but native code is slower.",
			hook.Source, filepath.Join(dir, "refusal.txt"))
		return "", nil
	}
	return filepath.Join(dir, objectName), nil
}
