package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/mrbaot/mrbaot/internal/base/cache"
	"github.com/mrbaot/mrbaot/internal/driver/target"
	"github.com/mrbaot/mrbaot/internal/front/gem"
	"github.com/mrbaot/mrbaot/oracle"
	"github.com/mrbaot/mrbaot/oracle/spinel"
)

// spinelFor names the Spinel that types g, or is empty. mruby's own library is no program that Spinel could read.
func (c *Compiler) spinelFor(g *gem.Gem, options Options) string {
	if typesFile(g, options) != "" || g.Bundled || g.Settings.IsReached {
		return ""
	}
	return cmp.Or(options.Spinel, c.Build.Options.Spinel)
}

// spinelKey changes with the Spinel that types g.
func (c *Compiler) spinelKey(g *gem.Gem, options Options) string {
	return programKey(c.spinelFor(g, options))
}

// programKey does not fail: a program that is missing is reported when it is run.
func programKey(executable string) string {
	if path, err := exec.LookPath(executable); err == nil {
		if key, err := cache.KeyOfProgram(path); err == nil {
			return string(key)
		}
	}
	return executable
}

func (c *Compiler) askSpinel(ctx context.Context, model *target.Model, g *gem.Gem, executable string, inputs oracle.Inputs) (*oracle.Table, error) {
	text, err := c.runSpinel(ctx, g, executable, inputs.Sources, slices.Concat(inputs.Signatures, inputs.DependencySignatures))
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

// runSpinel is spinel.Run, cached: explain needs the types again after compiling.
func (c *Compiler) runSpinel(ctx context.Context, g *gem.Gem, executable string, sources, signatures []oracle.File) ([]byte, error) {
	key, err := compilerKey()
	if err != nil {
		return nil, err
	}
	key = key.With("spinel", programKey(executable), strconv.Itoa(len(sources)))
	for _, file := range slices.Concat(sources, signatures) {
		key = key.With(file.Name, string(file.Text))
	}
	const name = "spinel.json"
	dir, err := c.storeFor(g).Entry(ctx, target.KindGenerated, key, func(dir string) error {
		text, err := spinel.Run(ctx, executable, sources, signatures)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, name), text, 0o666)
	})
	if err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(dir, name))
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
