package pipeline

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/base/cache"
	"github.com/mrbaot/mrbaot/internal/driver/target"
	"github.com/mrbaot/mrbaot/internal/front/gem"
)

// Session is a built VM, and the gem that a command is about.
type Session struct {
	*target.VM
	Compiler *Compiler

	temporary string // the directory of an uncached session
}

// Open builds the VM for the gem at path. With an empty path, there is only the config's own build.
func Open(ctx context.Context, path string, options target.Options, withTests bool) (*Session, error) {
	if path == "" {
		return OpenAll(ctx, nil, options, withTests)
	}
	session, err := OpenAll(ctx, []string{path}, options, withTests)
	if err == nil && session.Options.FlashBudget != "" {
		session.Tree.Sayf("%v: flash_budget: has no effect here; rake and mrbaot firmware keep to it", session.Options.At)
	}
	return session, err
}

// OpenAll is Open for several gems in one program. The last is the session's gem.
func OpenAll(ctx context.Context, paths []string, options target.Options, withTests bool) (*Session, error) {
	var gems []*gem.Gem
	for _, path := range paths {
		g, err := gem.Open(path)
		if err != nil {
			return nil, err
		}
		gems = append(gems, g)
	}
	tree, err := target.Open(ctx, options)
	if err != nil {
		return nil, err
	}
	vm, err := tree.VMWith(ctx, gems, withTests)
	if err != nil {
		return nil, err
	}
	compiler, err := newCompiler(ctx, vm, options.Messages)
	if err != nil {
		return nil, err
	}
	if warning := compiler.Warning(); warning != "" {
		tree.Sayf("%s", warning)
	}
	session := &Session{VM: vm, Compiler: compiler}
	session.reportUnused(options)
	if options.Uncached {
		if session.temporary, err = os.MkdirTemp("", "mrbaot"); err != nil {
			return nil, err
		}
		session.Scratch, err = cache.Open(session.temporary)
	}
	return session, err
}

// Close removes what an uncached session has built.
func (s *Session) Close() { _ = os.RemoveAll(s.temporary) }

// BuildOptions says what to make of a Session.
type BuildOptions struct {
	Options
	// ExcludeIn keeps more methods as bytecode, by the name of their library.
	ExcludeIn map[string][]string
	// OverBudgetIn does the same for methods that do not fit a flash budget.
	OverBudgetIn map[string][]string

	Stats      bool // count entries and exits, into the file that StatsVariable names
	ForceExits bool // fail the guards that ForceExitsVariable names

	// Rewrite changes generated C before it is compiled. Tests plant faults with it.
	Rewrite func(c []byte) []byte
}

// The environment variables that generated C reads.
const (
	StatsVariable      = "MRBAOT_STATS_FILE"
	ForceExitsVariable = "MRBAOT_FORCE_EXITS"
)

// Built is a variant that is ready to link.
type Built struct {
	Program   target.Program
	Manifests []report.Manifest // of the compiled libraries, in load order
}

// Compiled lists the libraries that get native code: the session's gem and those that ask for it.
func (s *Session) Compiled(core bool) []*gem.Gem {
	core = core || s.Options.Core
	return slices.DeleteFunc(slices.Clone(s.Libraries), func(g *gem.Gem) bool {
		isCore := core && g.Bundled && !g.Settings.KeptOut
		isWanted := g == s.Gem || g.Settings.AOT || isCore
		return len(g.RubyFiles) == 0 || !isWanted
	})
}

// Make compiles one variant. The bytecode variant is the VM as its tree builds it, with no hook or runtime.
func (s *Session) Make(ctx context.Context, options BuildOptions) (*Built, error) {
	libraries := s.Compiled(options.Core)
	built := &Built{}
	if options.Variant == aotgen.Bytecode || len(libraries) == 0 {
		return built, nil
	}
	flags := slices.DeleteFunc(slices.Clone(options.CFlags), target.ChoosesFloatUnit)
	if options.Stats {
		flags = append(flags, "-DMRBAOT_STATS")
	}
	if options.ForceExits {
		flags = append(flags, "-DMRBAOT_FORCE_EXITS")
	}
	built.Manifests = make([]report.Manifest, len(libraries))
	objects := make([][]string, len(libraries))

	// An error in the gem does not stop the runtime's build, which the next run will want.
	var group errgroup.Group
	for i, g := range libraries {
		group.Go(func() error {
			output, err := s.Generate(ctx, g, options.of(g, g == s.Gem))
			if err != nil {
				return err
			}
			if options.Rewrite != nil {
				output.C = options.Rewrite(output.C)
			}
			built.Manifests[i] = output.Manifest
			objects[i], err = s.CompileNative(ctx, g, output.C, guards.Runtime(), flags)
			return err
		})
	}
	group.Go(func() (err error) {
		built.Program.Objects, err = s.RuntimeObjects(ctx, guards.Runtime())
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	built.Program.Native = map[string][]string{}
	for i, g := range libraries {
		built.Program.Native[g.Name] = objects[i]
	}
	return built, nil
}

func (o BuildOptions) of(g *gem.Gem, named bool) Options {
	options := o.Options
	if !named {
		options = options.ForOtherGems()
	}
	options.Exclude = slices.Concat(options.Exclude, o.ExcludeIn[g.Name])
	options.OverBudget = slices.Concat(options.OverBudget, o.OverBudgetIn[g.Name])
	return options
}

var compilerKey = sync.OnceValues(func() (cache.Key, error) {
	executable, err := os.Executable()
	if err != nil {
		return "", err
	}
	return cache.KeyOfProgram(executable)
})

// Generate is Compiler.Generate, cached.
func (s *Session) Generate(ctx context.Context, g *gem.Gem, options Options) (*aotgen.Output, error) {
	if options.KeepSSA {
		return s.Compiler.Generate(ctx, g, options)
	}
	key, err := s.generatedKey(g, options)
	if err != nil {
		return nil, err
	}
	dir, err := s.Scratch.Entry(ctx, target.KindGenerated, key, func(dir string) error {
		output, err := s.Compiler.Generate(ctx, g, options)
		if err != nil {
			return err
		}
		return writeGenerated(dir, g, output)
	})
	if err != nil {
		return nil, err
	}
	return readGenerated(dir, g)
}

func (s *Session) generatedKey(g *gem.Gem, options Options) (cache.Key, error) {
	key, err := compilerKey()
	if err != nil {
		return "", err
	}
	chosen, err := JSON(withGemSettings(g, options))
	if err != nil {
		return "", err
	}
	key = key.With(string(s.ID), g.Name, s.Compiler.spinelKey(g, options), string(chosen), fmt.Sprint(s.Compiler.VM.Findings))
	own, dependencies, err := s.Compiler.signatureFiles(g)
	if err != nil {
		return "", err
	}
	inputs := slices.Concat(own, dependencies)
	if path := typesFile(g, options); path != "" {
		inputs = append(inputs, path)
	}
	for _, library := range s.Libraries {
		// Another gem's settings say what of it may be inlined here.
		settings, err := JSON(library.Settings)
		if err != nil {
			return "", err
		}
		key = key.With(library.Name, string(settings))
		inputs = append(inputs, library.RubyFiles...)
	}
	for _, path := range inputs {
		if key, err = key.WithFiles(path); err != nil {
			return "", gem.Unreadable(path, err)
		}
	}
	return key, nil
}
