package pipeline

// Where flash is scarce, a script adopts the gems that only it uses: its C has the native code of all that it reaches
// in them, and theirs has none. So there is one copy of each method, one set of tables and one state.

import (
	"context"

	"github.com/mrbaot/mrbaot/internal/driver/target"
	"github.com/mrbaot/mrbaot/internal/front/gem"
	"github.com/mrbaot/mrbaot/oracle"
)

// isCompact reports whether code is made for a machine that is short of flash.
func (c *Compiler) isCompact(options Options) bool {
	switch {
	case options.Compact != nil:
		return *options.Compact
	case c.Build.Options.Compact != nil:
		return *c.Build.Options.Compact
	}
	return c.VM.Bits32
}

// adoptReached has the script adopt the gems that are compiled for its sake.
func (c *Compiler) adoptReached(options Options) {
	c.isWholeProgram = c.isCompact(options)
	for _, g := range c.Build.Libraries {
		g.Settings.IsAdopted = g.Settings.IsReached && c.isWholeProgram
	}
}

// adoptAll does that for a script which is all that runs. It leaves out a gem whose settings the script's C would not keep to.
func (s *Session) adoptAll(options Options) {
	s.Compiler.adoptReached(options)
	for _, g := range s.Libraries {
		hasOwnTypes := g == s.Gem && (options.Types != "" || options.Spinel != "")
		hasOwnWays := hasOwnTypes || options.Strict || g.Settings.Strict || g.Settings.Widened
		if g.Settings.AOT && !g.IsMain && !g.Bundled && !hasOwnWays {
			g.Settings.IsAdopted = s.Compiler.isWholeProgram
		}
	}
}

// adoptedBy lists the gems whose native code is in that of g.
func (c *Compiler) adoptedBy(g *gem.Gem) (adopted []*gem.Gem) {
	for _, other := range c.Build.Libraries {
		if g.IsMain && other.Settings.IsAdopted {
			adopted = append(adopted, other)
		}
	}
	return adopted
}

// compiledInto lists the gems whose Ruby may be inlined or called in g's native code, adopted or not.
func (c *Compiler) compiledInto(g *gem.Gem) (others []*gem.Gem) {
	for _, other := range c.Build.Libraries {
		isCompiled := other.Settings.AOT || other.Settings.IsReached
		if g.IsMain && other != g && (other.Settings.IsAdopted || (isCompiled && !other.Bundled)) {
			others = append(others, other)
		}
	}
	return others
}

// typesForCode gives the claims for all the Ruby that g's C has.
func (c *Compiler) typesForCode(ctx context.Context, model *target.Model, g *gem.Gem, options Options) (*oracle.Table, error) {
	if g.Settings.IsAdopted {
		return nil, nil
	}
	table, err := c.types(ctx, model, g, options)
	if err != nil {
		return nil, err
	}
	for _, other := range c.compiledInto(g) {
		more, err := c.types(ctx, model, other, options.ForOtherGems())
		if err != nil {
			return nil, err
		}
		table.Include(more)
	}
	return table, nil
}
