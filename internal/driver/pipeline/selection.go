package pipeline

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/internal/driver/target"
	"github.com/mrbaot/mrbaot/internal/front/gem"
	"github.com/mrbaot/mrbaot/internal/front/program"
)

// mayBeReached reports whether a gem is compiled if, and only if, the script reaches it.
// mruby's own Ruby is left out: it does not wait, so its callers' native code covers it.
func mayBeReached(g *gem.Gem) bool {
	return len(g.RubyFiles) > 0 && !g.Bundled && !g.Settings.AOT && !g.Settings.KeptOut
}

// markReached finds the gems that the script reaches. The answer is cached, so that a run without an edit loads no model.
func (s *Session) markReached(ctx context.Context) error {
	if s.Main() == nil || !slices.ContainsFunc(s.Libraries, mayBeReached) {
		return nil
	}
	key, err := s.modelKey()
	if err != nil {
		return err
	}
	const name = "reached.txt"
	dir, err := s.Scratch.Entry(ctx, target.KindGenerated, key.With(name), func(dir string) error {
		names, err := s.Compiler.reachedLibraries(ctx)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, name), []byte(strings.Join(names, "\n")), 0o666)
	})
	if err != nil {
		return err
	}
	text, err := os.ReadFile(filepath.Join(dir, name))
	reached := strings.Split(string(text), "\n")
	for _, g := range s.Libraries {
		g.Settings.IsReached = mayBeReached(g) && slices.Contains(reached, g.Name)
	}
	return err
}

func (c *Compiler) reachedLibraries(ctx context.Context) ([]string, error) {
	p, err := c.program(ctx)
	if err != nil {
		return nil, err
	}
	reached := p.Reached(p.Script())
	var names []string
	for _, library := range p.Libraries {
		if slices.ContainsFunc(p.Defined(library), func(m *program.Method) bool { return reached[m] }) {
			names = append(names, library.Name)
		}
	}
	return names, nil
}

func (c *Compiler) program(ctx context.Context) (*program.Program, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	model, err := c.load(ctx)
	if err != nil {
		return nil, err
	}
	return model.Program, nil
}

// OptionsFor gives the options that one of the compiled libraries gets.
func (s *Session) OptionsFor(ctx context.Context, g *gem.Gem, all BuildOptions) (Options, error) {
	options := all.Options
	if g != s.Gem {
		options = options.ForOtherGems()
		options.Strict = all.Strict && slices.Contains(s.Named, g)
	}
	// Flash is measured by whole objects. Without the optimiser, reading the headers again costs more than it saves.
	if s.Tree.Target.Board != nil || slices.Contains(options.CFlags, "-O0") {
		options.Parts = cmp.Or(options.Parts, 1)
	}
	excluded, err := s.shareOfExcluded(ctx, g, all.Options)
	options.Exclude = slices.Concat(excluded, all.ExcludeIn[g.Name])
	options.OverBudget = slices.Concat(options.OverBudget, all.OverBudgetIn[g.Name])
	options.Avoid = slices.Concat(options.Avoid, all.Exclude)
	for _, other := range s.Libraries {
		if other != g {
			options.Avoid = append(options.Avoid, all.ExcludeIn[other.Name]...)
		}
	}
	return options, err
}

// shareOfExcluded gives g the excluded methods that it defines.
// The session's gem also gets those that no library defines, and reports them.
func (s *Session) shareOfExcluded(ctx context.Context, g *gem.Gem, options Options) ([]string, error) {
	if len(options.Exclude) == 0 {
		return nil, nil
	}
	p, err := s.Compiler.program(ctx)
	if err != nil {
		return nil, err
	}
	definers := map[string][]string{}
	for _, library := range p.Libraries {
		for _, m := range slices.Concat(p.Defined(library), p.Scopes(library)) {
			definers[m.FullName()] = append(definers[m.FullName()], library.Name)
		}
	}
	return slices.DeleteFunc(slices.Clone(options.Exclude), func(name string) bool {
		isUnknown := definers[name] == nil && g == s.Gem
		return !isUnknown && !slices.Contains(definers[name], g.Name)
	}), nil
}
