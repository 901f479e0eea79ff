package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/goccy/go-json"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/base/cache"
	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/front/gem"
)

const manifestName = "manifest.json"

// GeneratedName names the file of a library's generated C.
func GeneratedName(g *gem.Gem) string { return g.Identifier() + ".aot.c" }

// partName names the file of a part, as the plugin does. They count from 0.
func partName(g *gem.Gem, part, count int) string {
	return fmt.Sprintf("%s.%dof%d.aot.c", g.Identifier(), part+1, count)
}

// JSON is how mrbaot writes a document: indented, and with < and & as they are.
func JSON[T any](document T) ([]byte, error) {
	text, err := json.MarshalIndentWithOption(document, "", "  ", json.DisableHTMLEscape())
	return append(text, '\n'), err
}

// ManifestJSON is the content of manifest.json.
func ManifestJSON(manifest report.Manifest) ([]byte, error) {
	if manifest.Methods == nil {
		manifest.Methods = []report.Method{}
	}
	return JSON(manifest)
}

// ManifestsJSON is one manifest for all the libraries of a program. It goes by the last one's name,
// and if there are several, each method names its own.
func ManifestsJSON(manifests []report.Manifest) ([]byte, error) {
	last := manifests[len(manifests)-1]
	if len(manifests) == 1 {
		return ManifestJSON(last)
	}
	whole := last
	whole.Methods = nil
	for _, manifest := range manifests {
		whole.Guards = max(whole.Guards, manifest.Guards)
		for _, m := range manifest.Methods {
			m.Gem = cmp.Or(m.Gem, manifest.Gem)
			whole.Methods = append(whole.Methods, m)
		}
	}
	return ManifestJSON(whole)
}

// WriteOutput puts a gem's C, its manifest and the runtime into dir. Each file is replaced in one step.
func WriteOutput(dir string, g *gem.Gem, output *aotgen.Output) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return Unwritable(dir, err)
	}
	runtime := guards.Runtime()
	names, err := fs.Glob(runtime, "*")
	if err != nil {
		return err
	}
	for _, name := range names {
		content, err := fs.ReadFile(runtime, name)
		if err != nil {
			return err
		}
		if err := Write(filepath.Join(dir, name), content); err != nil {
			return err
		}
	}
	return writeGenerated(dir, g, output)
}

// WriteParts puts the parts of a library's C into dir. One that has not changed keeps its time.
func WriteParts(dir string, g *gem.Gem, parts [][]byte) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return Unwritable(dir, err)
	}
	for i, part := range parts {
		if err := Write(filepath.Join(dir, partName(g, i, len(parts))), part); err != nil {
			return err
		}
	}
	return nil
}

// readParts reads them from a directory that holds nothing older.
func readParts(dir string, g *gem.Gem) ([][]byte, error) {
	names, err := fs.Glob(os.DirFS(dir), g.Identifier()+".*of*.aot.c")
	if len(names) == 0 {
		return nil, err
	}
	parts := make([][]byte, len(names))
	for i := range parts {
		if parts[i], err = os.ReadFile(filepath.Join(dir, partName(g, i, len(parts)))); err != nil {
			return nil, err
		}
	}
	return parts, nil
}

// writeGenerated writes the C last, since that is the file by which rake judges the rest.
func writeGenerated(dir string, g *gem.Gem, output *aotgen.Output) error {
	manifest, err := ManifestJSON(output.Manifest)
	if err == nil {
		err = Write(filepath.Join(dir, manifestName), manifest)
	}
	if err == nil {
		err = Write(filepath.Join(dir, GeneratedName(g)), output.C)
	}
	return err
}

// ReadGenerated reads a library's C and manifest from where WriteOutput has put them.
func ReadGenerated(dir string, g *gem.Gem) (*aotgen.Output, error) {
	manifest, err := os.ReadFile(filepath.Join(dir, manifestName))
	if err != nil {
		return nil, err
	}
	var output aotgen.Output
	if output.C, err = os.ReadFile(filepath.Join(dir, GeneratedName(g))); err != nil {
		return nil, err
	}
	return &output, json.Unmarshal(manifest, &output.Manifest)
}

// Write replaces a file of the user's in one step.
func Write(path string, content []byte) error {
	return Unwritable(path, cache.UpdateFile(path, content))
}

// Unwritable is the message for an output that cannot be written. It is nil if err is.
func Unwritable(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause // without the name of the temporary file
	}
	return &diag.Error{
		ID: "unwritable", At: diag.Position{File: path},
		Cause: "cannot write here: " + err.Error(),
		Fix:   "name a path in a directory that exists and that you can write to",
	}
}
