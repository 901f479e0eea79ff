package explain

import (
	"bytes"
	"context"

	"github.com/goccy/go-json"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/profile"
	"github.com/mrbaot/mrbaot/internal/front/gem"
	"github.com/mrbaot/mrbaot/oracle"
)

// Library is a compiled library.
type Library struct {
	Gem     *gem.Gem
	Options pipeline.Options // that it was compiled with
	*aotgen.Output
	Edited []string // its Ruby files that have changed since
}

// Evidence is what runs have shown. Both parts are optional.
type Evidence struct {
	StatsFile string
	Profile   *profile.Profile
}

// Load makes the Report on a library of a compiler's build. File names are printed below dir.
func Load(ctx context.Context, compiler *pipeline.Compiler, library Library, dir string, evidence Evidence) (*Report, error) {
	g := library.Gem
	in := Input{Manifest: library.Manifest, C: library.C, Dir: dir, Profile: evidence.Profile, Edited: library.Edited}
	if evidence.StatsFile != "" {
		stats, err := readStats(evidence.StatsFile, library.Manifest)
		if err != nil {
			return nil, err
		}
		in.Stats = &stats
	}
	for _, path := range g.RubyFiles {
		text, err := gem.ReadText(path)
		if err != nil {
			return nil, err
		}
		in.Sources = append(in.Sources, oracle.File{Name: compiler.Build.SourceName(g, path), Text: text})
	}
	// The report says how well outside types fit, and compiling has said so already.
	messages := compiler.Messages
	compiler.Messages = nil
	table, err := compiler.Types(ctx, g, library.Options)
	compiler.Messages = messages
	if err != nil {
		return nil, err
	}
	if in.Claims, err = claimsOf(table); err != nil {
		return nil, err
	}
	in.Join = table.Join()
	model, err := compiler.Model(ctx)
	if err != nil {
		return nil, err
	}
	in.Program = model.Program
	return New(in), nil
}

// claimsOf goes through the types file, which is the oracle's only view by file and line.
func claimsOf(table *oracle.Table) ([]Claim, error) {
	var text bytes.Buffer
	if err := table.WriteJSON(&text); err != nil {
		return nil, err
	}
	var document struct {
		Types []Claim `json:"types"`
	}
	err := json.Unmarshal(text.Bytes(), &document)
	return document.Types, err
}
