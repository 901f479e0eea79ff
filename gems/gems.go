// Package gems loads a gem for programs that call the packages oracle and aotgen themselves.
package gems

import (
	"context"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/options"
	"github.com/mrbaot/mrbaot/oracle"
)

// VM says which VM to load a gem for, and what to add to its settings.
// The zero value is the host, with the distribution's mruby.
type VM = options.Build

// Gem is a gem's bytecode, among that of the other libraries of its build.
type Gem struct {
	// Options holds the gem's own settings. With its Types set, it is ready for aotgen.Generate.
	aotgen.Options
	// Inputs holds its signatures and sources, for oracle.Infer and oracle.ReadJSON.
	Inputs oracle.Inputs
}

// Load reads a gem's directory, or one .rb file. It builds the VM first if the cache lacks it.
func Load(ctx context.Context, path string, vm VM) (*Gem, error) {
	session, err := pipeline.Open(ctx, path, vm, false)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	inputs, options, err := session.Compiler.Inputs(ctx, session.Gem, vm)
	if err != nil {
		return nil, err
	}
	return &Gem{options, inputs}, nil
}
