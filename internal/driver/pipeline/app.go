package pipeline

import (
	"context"
	"path/filepath"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/internal/base/cache"
	"github.com/mrbaot/mrbaot/internal/driver/target"
	"github.com/mrbaot/mrbaot/internal/front/gem"
)

// requireLibrary names the Ruby that makes `require` run the app.
const requireLibrary = "mrbaot-require"

// addApp adds the script of conf.aot app: to a user's own build, after the Ruby that will load it.
// Rake has to know its tasks beforehand, so every gem that the app might reach counts as reached.
func addApp(ctx context.Context, build *target.Build, store cache.Store) error {
	for _, g := range build.Libraries {
		g.Settings.IsReached = mayBeReached(g)
	}
	app, err := gem.OpenMain([]string{build.Options.App}, build.Libraries)
	if err != nil {
		return err
	}
	app.Settings.HasHost = true // the firmware
	ruby, err := fillLoader("require.rb.tmpl", target.RubyString(app.Name))
	if err != nil {
		return err
	}
	path, err := store.File(ctx, target.KindGenerated, "require.rb", ruby)
	build.Libraries = append(build.Libraries, &gem.Gem{
		Name: requireLibrary, Dir: filepath.Dir(path), RubyFiles: []string{path}, Settings: gem.Settings{KeptOut: true},
	}, app)
	return err
}

// GenerateForRake is Generate for the plugin. The C of an app also has its bytecode, which no gem holds.
func (c *Compiler) GenerateForRake(ctx context.Context, g *gem.Gem, options Options) (*aotgen.Output, error) {
	output, err := c.Generate(ctx, g, options)
	if err != nil || !g.IsMain {
		return output, err
	}
	fields := struct{ Entry, Loader, Bytecode, Require string }{Entry: target.Entry(g), Loader: target.Loader(g)}
	if fields.Bytecode, err = c.bytecodeText(ctx, g); err != nil {
		return nil, err
	}
	if fields.Require, err = c.bytecodeText(ctx, c.Build.Library(requireLibrary)); err != nil {
		return nil, err
	}
	loader, err := fillLoader("app.c.tmpl", fields)
	output.C = append(output.C, loader...)
	if last := len(output.Parts) - 1; last >= 0 {
		output.Parts[last] = append(output.Parts[last], loader...)
	}
	return output, err
}
