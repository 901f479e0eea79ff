package oracle

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/goccy/go-json"

	"github.com/mrbaot/mrbaot/oracle/sites"
	"github.com/mrbaot/mrbaot/oracle/spinel"
	"github.com/mrbaot/mrbaot/oracle/types"
)

const (
	formatName    = "mrbaot-types"
	formatVersion = 1
)

// document is a types file. docs/types.md and types.schema.json describe it.
type document struct {
	Format  string         `json:"format"`
	Version int            `json:"version"`
	Sources []sourceRecord `json:"sources"`
	Types   []record       `json:"types"`
}

type sourceRecord struct {
	File   string `json:"file"`
	SHA256 string `json:"sha256"`
}

type record struct {
	File     string       `json:"file"`
	Line     int          `json:"line"`
	Method   string       `json:"method"`
	Kind     sites.Kind   `json:"kind"`
	Name     string       `json:"name,omitempty"`
	Ordinal  int          `json:"ordinal,omitempty"`
	Tag      string       `json:"type"`
	Nullable bool         `json:"nullable,omitempty"`
	RBS      string       `json:"rbs"`
	Source   types.Source `json:"source,omitempty"`
}

// WriteJSON writes the table in the format of docs/types.md, one record to a line so that it is easy to edit and compare.
func (t *Table) WriteJSON(w io.Writer) error {
	var sources []sourceRecord
	for _, source := range t.sources {
		sources = append(sources, sourceRecord{source.Name, fingerprint(source)})
	}
	records := make([]record, len(t.sites))
	for i, site := range t.sites {
		fact := t.facts[site.Key]
		tag, nullable := spinel.Tag(fact.Claim)
		records[i] = record{
			File: site.File, Line: site.Line, Method: site.Method, Kind: site.Kind, Name: site.Name, Ordinal: site.Ordinal,
			Tag: tag, Nullable: nullable, RBS: fact.Claim.String(), Source: fact.Source,
		}
	}
	sourceLines, sourcesErr := jsonLines(sources)
	recordLines, recordsErr := jsonLines(records)
	if err := errors.Join(sourcesErr, recordsErr); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "{\n  \"format\": %q,\n  \"version\": %d,\n  \"sources\": [%s\n  ],\n  \"types\": [%s\n  ]\n}\n",
		formatName, formatVersion, sourceLines, recordLines)
	return err
}

func jsonLines[T sourceRecord | record](items []T) ([]byte, error) {
	lines := make([][]byte, len(items))
	for i, item := range items {
		line, err := json.MarshalWithOption(item, json.DisableHTMLEscape())
		if err != nil {
			return nil, err
		}
		lines[i] = append([]byte("\n    "), line...)
	}
	return bytes.Join(lines, []byte(",")), nil
}

// fingerprint is the same whichever line ends a checkout has.
func fingerprint(source File) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(source.Lines(), "\n"))))
}
