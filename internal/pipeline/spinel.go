package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/mrbaot/mrbaot/internal/cache"
	"github.com/mrbaot/mrbaot/internal/gem"
	"github.com/mrbaot/mrbaot/internal/target"
	"github.com/mrbaot/mrbaot/oracle"
	"github.com/mrbaot/mrbaot/oracle/spinel"
)

// spinelFor names the Spinel that types g, or is empty. mruby's own library is no program that Spinel could read.
func (c *Compiler) spinelFor(g *gem.Gem, options Options) string {
	if typesFile(g, options) != "" || g.Bundled {
		return ""
	}
	return cmp.Or(options.Spinel, c.Build.Options.Spinel)
}

// spinelKey changes with the Spinel that types g. One that is missing is reported when it is run.
func (c *Compiler) spinelKey(g *gem.Gem, options Options) string {
	executable := c.spinelFor(g, options)
	if path, err := exec.LookPath(executable); err == nil {
		if key, err := cache.KeyOfProgram(path); err == nil {
			return string(key)
		}
	}
	return executable
}

func (c *Compiler) askSpinel(ctx context.Context, model *target.Model, g *gem.Gem, executable string, inputs oracle.Inputs) (*oracle.Table, error) {
	text, err := spinel.Run(ctx, executable, inputs.Sources, slices.Concat(inputs.Signatures, inputs.DependencySignatures))
	if err != nil {
		return nil, err
	}
	name, err := filepath.Abs(executable)
	if err != nil {
		return nil, err
	}
	table, err := oracle.ReadJSON(name+" --emit-types", text, model.Program, model.Libraries[g.Name], inputs)
	return c.joined(g, table), c.locate(g, err)
}

// joined says what share of g an outside oracle's types cover, unless they are our own and cover all of it.
func (c *Compiler) joined(g *gem.Gem, table *oracle.Table) *oracle.Table {
	if table == nil || c.Messages == nil {
		return table
	}
	switch join := table.Join(); {
	case join.Spinel:
		fmt.Fprintf(c.Messages, "mrbaot: %s: joined Spinel's types to %s\n", g.Name, join)
	case join.Joined < join.Sites:
		fmt.Fprintf(c.Messages, "mrbaot: %s: the types file covers %s; the rest are inferred\n", g.Name, join)
	}
	return table
}
