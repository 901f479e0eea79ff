package explain

import (
	"bytes"
	"context"

	"github.com/goccy/go-json"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/front/gem"
	"github.com/mrbaot/mrbaot/oracle"
)

// Load makes the Report on g, which options compiled to output.
// File names are printed below dir. The statsFile may be empty.
func Load(ctx context.Context, session *pipeline.Session, g *gem.Gem, options pipeline.Options, output *aotgen.Output, dir, statsFile string) (*Report, error) {
	in := Input{Manifest: output.Manifest, C: output.C, Dir: dir}
	if statsFile != "" {
		stats, err := readStats(statsFile, output.Manifest)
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
		in.Sources = append(in.Sources, oracle.File{Name: session.SourceName(g, path), Text: text})
	}
	// The report says how well outside types fit, and compiling has said so already.
	messages := session.Compiler.Messages
	session.Compiler.Messages = nil
	table, err := session.Compiler.Types(ctx, g, options)
	session.Compiler.Messages = messages
	if err != nil {
		return nil, err
	}
	if in.Claims, err = claimsOf(table); err != nil {
		return nil, err
	}
	in.Join = table.Join()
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
