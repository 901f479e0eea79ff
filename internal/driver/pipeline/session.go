package pipeline

import (
	"context"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/base/cache"
	"github.com/mrbaot/mrbaot/internal/driver/target"
	"github.com/mrbaot/mrbaot/internal/front/gem"
)

// Session is a built VM, and the gems and the script that a command is about.
type Session struct {
	*target.VM
	Compiler *Compiler

	temporary string // the directory of an uncached session
}

// Sources names what a command is about. Either part may be missing.
type Sources struct {
	// Gems are all compiled. The last is the session's Gem, unless there is none: then the script is.
	Gems []string
	// Scripts are the files of the program's own Ruby. They are one library, unless the options say PlainScript.
	Scripts []string
	// HasHost says that the scripts will run in a program that defines classes and methods in C, and may call any of theirs.
	HasHost bool
}

// SourcesOf is the Sources of one gem and one script. Either path may be empty.
func SourcesOf(gemPath, script string) Sources {
	var sources Sources
	if gemPath != "" {
		sources.Gems = []string{gemPath}
	}
	if script != "" {
		sources.Scripts = []string{script}
	}
	return sources
}

// Open builds the VM for the gem at path. With an empty path, there is only the config's own build.
func Open(ctx context.Context, path string, options target.Options, withTests bool) (*Session, error) {
	return OpenProgram(ctx, SourcesOf(path, ""), options, withTests)
}

// OpenProgram is Open for gems and a script. It names a flash budget in the config, which its callers do not keep to.
func OpenProgram(ctx context.Context, sources Sources, options target.Options, withTests bool) (*Session, error) {
	session, err := OpenAll(ctx, sources, options, withTests)
	if err == nil && session.Gem != nil && session.Options.FlashBudget != "" {
		session.Tree.Sayf("%v: flash_budget: has no effect here; rake and mrbaot firmware keep to it", session.Options.At)
	}
	return session, err
}

// OpenAll is OpenProgram for a caller that keeps to the config's flash budget.
func OpenAll(ctx context.Context, sources Sources, options target.Options, withTests bool) (*Session, error) {
	more, err := target.FindGems(ctx, options)
	if err != nil {
		return nil, err
	}
	gems, err := openGems(slices.Concat(more, sources.Gems))
	if err != nil {
		return nil, err
	}
	// A mistyped name should not wait for a VM to be built.
	if err := gem.CheckScripts(sources.Scripts); err != nil {
		return nil, err
	}
	tree, err := target.Open(ctx, options)
	if err != nil {
		return nil, err
	}
	vm, err := tree.VMWith(ctx, gems, withTests)
	if err != nil {
		return nil, err
	}
	for _, g := range vm.Named {
		g.Settings.AOT = true
	}
	if len(sources.Scripts) > 0 && !options.PlainScript {
		if err := vm.AddMain(sources.Scripts...); err != nil {
			return nil, err
		}
		vm.Main().Settings.HasHost = sources.HasHost
		if len(sources.Gems) == 0 {
			vm.Gem = vm.Main()
		}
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
		if session.Scratch, err = cache.Open(session.temporary); err != nil {
			return nil, err
		}
	}
	if err := session.markReached(ctx); err != nil {
		session.Close()
		return nil, err
	}
	if vm.Main() != nil && !sources.HasHost && !withTests {
		session.adoptAll(options)
	}
	return session, nil
}

// openGems keeps the last place of a gem that is named twice.
func openGems(paths []string) ([]*gem.Gem, error) {
	var gems []*gem.Gem
	for _, path := range paths {
		g, err := gem.Open(path)
		if err != nil {
			return nil, err
		}
		isSame := func(other *gem.Gem) bool { return other.Dir == g.Dir && other.Script == g.Script }
		gems = append(slices.DeleteFunc(gems, isSame), g)
	}
	return gems, nil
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

// filesOf gives the C files to compile. Debugging information leads to Ruby by the comments, so it keeps those.
func (o BuildOptions) filesOf(output *aotgen.Output) [][]byte {
	files := [][]byte{output.C}
	if output.Parts != nil {
		files = slices.Clone(output.Parts)
	}
	for i := range files {
		if output.Parts != nil && !slices.Contains(o.CFlags, "-g") {
			files[i] = aotgen.WithoutLineComments(files[i])
		}
		if o.Rewrite != nil {
			files[i] = o.Rewrite(files[i])
		}
	}
	return files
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

// Compiled lists the libraries that get native code: those that were named, that ask for it,
// or that the script reaches, and last the script.
func (s *Session) Compiled(core bool) []*gem.Gem {
	core = core || s.Options.Core
	return slices.DeleteFunc(slices.Clone(s.Libraries), func(g *gem.Gem) bool {
		isCore := core && g.Bundled && !g.Settings.KeptOut
		isWanted := g.Settings.AOT || g.Settings.IsReached || isCore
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
		flags = append(flags, "-DMRBAOT_STATS", "-DMRBAOT_STATS_UNSEEN")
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
			chosen, err := s.OptionsFor(ctx, g, options)
			if err != nil {
				return err
			}
			output, err := s.Generate(ctx, g, chosen)
			if err != nil {
				return err
			}
			built.Manifests[i] = output.Manifest
			objects[i], err = s.CompileNative(ctx, g, options.filesOf(output), guards.Runtime(), flags)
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
