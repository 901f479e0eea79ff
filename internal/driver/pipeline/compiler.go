// Package pipeline joins the stages: it takes a gem through the oracle and the code generator,
// and links the result against a VM.
package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/base/cache"
	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/driver/target"
	"github.com/mrbaot/mrbaot/internal/front/gem"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/options"
	"github.com/mrbaot/mrbaot/oracle"
	"github.com/mrbaot/mrbaot/oracle/rbs"
)

// Options override or add to a gem's own settings.
type Options = options.Build

// Compiler compiles the libraries of one build. It is safe for concurrent use.
type Compiler struct {
	Build    *target.Build
	VM       guards.VM
	Messages io.Writer // may be nil

	isWholeProgram bool // the code is compact, and only the script runs the gems that it has adopted
	storeFor       func(*gem.Gem) cache.Store
	mutex          sync.Mutex
	model          *target.Model
}

// ForDescription compiles for a user's own rake run, from the description that the plugin wrote.
func ForDescription(ctx context.Context, path string, messages io.Writer) (*Compiler, error) {
	build, err := target.ReadBuild(path)
	if err != nil {
		return nil, err
	}
	store, err := cache.User()
	if err != nil {
		return nil, err
	}
	fingerprint, err := fingerprintOf(build)
	if err != nil {
		return nil, err
	}
	vm, err := describeVM(ctx, build, fingerprint, build.StandIn, messages)
	c := &Compiler{Build: build, VM: vm, Messages: messages, storeFor: func(*gem.Gem) cache.Store { return store }}
	if err == nil && build.Options.App != "" {
		err = addApp(ctx, build, store)
		c.adoptReached(Options{})
	}
	return c, err
}

func newCompiler(ctx context.Context, built *target.VM, messages io.Writer) (*Compiler, error) {
	fingerprint, err := cachedFingerprint(ctx, built)
	if err != nil {
		return nil, err
	}
	vm, err := describeVM(ctx, &built.Build, fingerprint, built.Host, messages)
	return &Compiler{Build: &built.Build, VM: vm, Messages: messages, storeFor: built.StoreFor}, err
}

// load must be called with the mutex held.
func (c *Compiler) load(ctx context.Context) (*target.Model, error) {
	if c.model == nil {
		model, err := c.Build.Load(ctx, c.storeFor, c.VM.Ops, c.VM.Facts())
		if err != nil {
			return nil, err
		}
		c.model = model
	}
	return c.model, nil
}

// Inputs gives what the oracle and the generator need to know of g, apart from its types.
func (c *Compiler) Inputs(ctx context.Context, g *gem.Gem, options Options) (oracle.Inputs, aotgen.Options, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	model, err := c.load(ctx)
	if err != nil {
		return oracle.Inputs{}, aotgen.Options{}, err
	}
	inputs, err := c.oracleInputs(g)
	return inputs, c.generatorOptions(model, g, options), err
}

// Types asks the oracle about g.
func (c *Compiler) Types(ctx context.Context, g *gem.Gem, options Options) (*oracle.Table, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	model, err := c.load(ctx)
	if err != nil {
		return nil, err
	}
	return c.types(ctx, model, g, options)
}

func (c *Compiler) types(ctx context.Context, model *target.Model, g *gem.Gem, options Options) (*oracle.Table, error) {
	inputs, err := c.oracleInputs(g)
	if err != nil {
		return nil, err
	}
	if executable := c.spinelFor(g, options); executable != "" {
		return c.askSpinel(ctx, model, g, executable, inputs)
	}
	library := model.Libraries[g.Name]
	if g.Settings.IsReached {
		if table, err := oracle.Infer(model.Program, library, inputs); err == nil {
			return table, nil
		}
		return oracle.Infer(model.Program, library, oracle.Inputs{})
	}
	path := typesFile(g, options)
	if path == "" {
		table, err := oracle.Infer(model.Program, library, inputs)
		return table, c.locate(g, err)
	}
	text, err := gem.ReadText(path)
	if err != nil {
		return nil, err
	}
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	table, err := oracle.ReadJSON(path, text, model.Program, library, inputs)
	return c.joined(g, table), c.locate(g, err)
}

func typesFile(g *gem.Gem, options Options) string { return cmp.Or(options.Types, g.Settings.Types) }

// signatureFiles lists the RBS of g, and that of the gems it depends on.
func (c *Compiler) signatureFiles(g *gem.Gem) (own, dependencies []string, err error) {
	for _, other := range g.WithDependencies(c.Build.Libraries) {
		files, err := other.SignatureFiles()
		if err != nil {
			return nil, nil, err
		}
		if other == g {
			own = files
		} else {
			dependencies = append(dependencies, files...)
		}
	}
	return own, dependencies, nil
}

func (c *Compiler) oracleInputs(g *gem.Gem) (oracle.Inputs, error) {
	own, dependencies, err := c.signatureFiles(g)
	read := func(paths []string) (files []oracle.File) {
		for _, path := range paths {
			text, readErr := gem.ReadText(path)
			err = cmp.Or(err, readErr)
			files = append(files, oracle.File{Name: c.Build.SourceName(g, path), Text: text})
		}
		return files
	}
	inputs := oracle.Inputs{Signatures: read(own), DependencySignatures: read(dependencies), Sources: read(g.RubyFiles)}
	if g.IsMain || g.Settings.IsReached {
		// A script depends on every gem, so a fault in the RBS of one that nobody asked to compile must not stop it.
		inputs.DependencySignatures = slices.DeleteFunc(inputs.DependencySignatures, func(file oracle.File) bool {
			_, err := rbs.Parse(file.Name, file.Text)
			return err != nil
		})
	}
	return inputs, err
}

// Generate compiles g to C.
func (c *Compiler) Generate(ctx context.Context, g *gem.Gem, options Options) (output *aotgen.Output, err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	defer func() {
		if fault := recover(); fault != nil {
			output, err = nil, &diag.Error{
				ID: "internal", At: diag.Position{File: g.Dir},
				Cause: fmt.Sprintf("mrbaot failed while compiling %s: %v\n%s", g.Name, fault, debug.Stack()),
				Fix:   "please report this; spec.aot_exclude keeps a method as bytecode",
			}
		}
	}()
	if err := aotgen.CheckSkipped(options.SkipPasses); err != nil {
		return nil, err
	}
	model, err := c.load(ctx)
	if err != nil {
		return nil, err
	}
	table, err := c.typesForCode(ctx, model, g, options)
	if err != nil {
		return nil, err
	}
	settings := c.generatorOptions(model, g, options)
	settings.Types = table
	output, err = aotgen.Generate(settings)
	if problem, ok := errors.AsType[*diag.Error](err); ok {
		settingsAt := map[string]diag.Position{"unknown_exclude": g.Settings.ExcludeAt, "unknown_entry": g.Settings.EntriesAt}
		if at, isOfSetting := settingsAt[problem.ID]; isOfSetting {
			problem.At = cmp.Or(at, diag.Position{File: cmp.Or(g.Script, g.Dir)})
		}
	}
	return output, c.locate(g, err)
}

func (c *Compiler) generatorOptions(model *target.Model, g *gem.Gem, options Options) aotgen.Options {
	options.Avoid = slices.Clip(options.Avoid)
	for _, other := range c.Build.Libraries {
		if other != g {
			options.Avoid = append(options.Avoid, other.Settings.Exclude...)
		}
	}
	var only map[*program.Method]bool
	switch {
	case g.Settings.IsAdopted:
		only = map[*program.Method]bool{}
	case g.Settings.IsReached:
		only = model.Program.Reached(model.Program.Script())
	}
	var adopted []*program.Library
	for _, other := range c.adoptedBy(g) {
		adopted = append(adopted, model.Libraries[other.Name])
	}
	options.Compact = new(c.isCompact(options))
	return aotgen.Options{
		Build:          withGemSettings(g, options),
		Only:           only,
		Adopted:        adopted,
		IsWholeProgram: c.isWholeProgram,
		Program:        model.Program,
		Library:        model.Libraries[g.Name],
		VM:             c.VM,
		Entry:          target.Entry(g),
		Loader:         target.Loader(g),
	}
}

// withGemSettings merges g's own settings into options.
func withGemSettings(g *gem.Gem, options Options) Options {
	asked := aotgen.AOT
	if g.Settings.Widened {
		asked = aotgen.Widened
	}
	options.Variant = cmp.Or(options.Variant, asked)
	options.Types = typesFile(g, options)
	options.Exclude = slices.Concat(g.Settings.Exclude, options.Exclude)
	options.Entries = slices.Concat(g.Settings.Entries, options.Entries)
	options.Strict = (g.Settings.Strict || options.Strict) && !options.NotStrict && !g.Settings.IsReached
	options.NotStrict = false
	return options
}

// locate turns the gem-relative file name in a message into a path.
func (c *Compiler) locate(g *gem.Gem, err error) error {
	if problem, ok := errors.AsType[*diag.Error](err); ok && problem.At.File != "" && !filepath.IsAbs(problem.At.File) {
		problem.At.File = filepath.Join(c.Build.SourceBase(g), problem.At.File)
	}
	return err
}
