// Package gem finds gems on disk and reads their sources and signatures.
package gem

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mrbaot/mrbaot/internal/base/cache"
	"github.com/mrbaot/mrbaot/internal/base/diag"
)

// CoreName is the name under which mruby's own library is listed among the gems.
const CoreName = "mruby-core"

const specName = "mrbgem.rake"

// Gem is a gem, or mruby's core, as the build sees it. The Rake plugin writes the same fields.
type Gem struct {
	Name          string   `json:"name"`
	Dir           string   `json:"dir"`
	Spec          string   `json:"spec"`    // its mrbgem.rake; empty if it has none
	Bundled       bool     `json:"bundled"` // the core, or from mruby's own mrbgems folder
	RubyFiles     []string `json:"ruby_files"`
	GeneratesRuby bool     `json:"generates_ruby"` // a Rake task makes one of RubyFiles
	CFiles        []string `json:"c_files"`
	HasObjects    bool     `json:"has_objects"` // it adds native objects to the build
	HasLoader     bool     `json:"has_loader"`  // rake generates a C function that loads it
	Dependencies  []string `json:"dependencies"`
	Feature       string   `json:"feature"` // what PicoRuby's require calls it
	Settings      Settings `json:"settings"`
	Tests         Tests    `json:"tests"`

	// Script is set for a gem that is one Ruby file.
	Script string `json:"-"`
	// IsMain marks the program's own script, which runs after mrb_open. See OpenMain.
	IsMain bool `json:"-"`
}

// Settings are the spec.aot attributes.
type Settings struct {
	AOT       bool          `json:"aot"`
	KeptOut   bool          `json:"kept_out"` // spec.aot = false, which is more than leaving it unset
	Widened   bool          `json:"widened"`
	Strict    bool          `json:"strict"`
	Exclude   []string      `json:"exclude"`
	ExcludeAt diag.Position `json:"exclude_at"`
	Entries   []string      `json:"entries"`
	EntriesAt diag.Position `json:"entries_at"`
	Types     string        `json:"types"`
	// HasHost marks a script for a program that has C of its own.
	HasHost bool `json:"has_host"`
	// IsReached marks a gem that is compiled only for the script's sake, and only as far as that reaches it.
	IsReached bool `json:"is_reached"`
	// IsAdopted marks a gem whose native code is in the script's C.
	IsAdopted bool `json:"is_adopted"`
}

// Tests are the test attributes of a gem's specification.
type Tests struct {
	RubyFiles    []string          `json:"ruby_files"`
	CFiles       []string          `json:"c_files"`
	CC           []string          `json:"cc"` // the command that compiles CFiles
	Dependencies []string          `json:"dependencies"`
	Preload      string            `json:"preload"`
	Args         map[string]string `json:"args"`
}

var notIdentifier = regexp.MustCompile(`[^\pL\pN_]`)

// Identifier is the gem's name as C functions spell it.
func (g *Gem) Identifier() string { return notIdentifier.ReplaceAllString(g.Name, "_") }

// Open reads the GEM of a command line: a directory or one Ruby file.
// Of a gem that has a Spec, only rake can tell more than where it is.
func Open(path string) (*Gem, error) {
	resolved, err := cache.RealPath(path)
	if err != nil {
		return nil, notAGem(path, reason(err))
	}
	info, err := os.Stat(resolved)
	if err != nil {
		return nil, notAGem(path, reason(err))
	}
	if !info.IsDir() {
		return openFile(path, resolved)
	}
	g := &Gem{Name: filepath.Base(resolved), Dir: resolved}
	if spec := filepath.Join(resolved, specName); isFile(spec) {
		g.Spec = spec
		return g, nil
	}
	if g.RubyFiles, err = find(resolved, "mrblib/**/*.rb"); err != nil {
		return nil, err
	}
	if len(g.RubyFiles) == 0 {
		return nil, notAGem(path, "it has no "+specName+" and no Ruby file under mrblib")
	}
	g.Tests.RubyFiles, err = find(resolved, "test/**/*.rb")
	return g, err
}

func openFile(path, resolved string) (*Gem, error) {
	if filepath.Base(resolved) == specName {
		return Open(filepath.Dir(resolved))
	}
	name, isRuby := strings.CutSuffix(filepath.Base(resolved), ".rb")
	if !isRuby {
		return nil, notAGem(path, "it is neither a directory nor a .rb file")
	}
	return &Gem{Name: name, Dir: filepath.Dir(resolved), RubyFiles: []string{resolved}, Script: resolved}, nil
}

// Expand replaces each glob among the arguments with the gems that it matches, in order and without repeats.
func Expand(arguments []string) ([]string, error) {
	var paths []string
	for _, argument := range arguments {
		matches := []string{argument}
		if !exists(argument) && strings.ContainsAny(argument, "*?[{") {
			var err error
			if matches, err = Glob(argument); err != nil {
				return nil, notAGem(argument, err.Error())
			}
			matches = slices.DeleteFunc(matches, func(match string) bool {
				_, err := Open(match)
				return err != nil
			})
			if len(matches) == 0 {
				return nil, notAGem(argument, "the pattern matches no gem")
			}
		}
		for _, match := range matches {
			match = filepath.Clean(match)
			if !slices.Contains(paths, match) {
				paths = append(paths, match)
			}
		}
	}
	return paths, nil
}

// Glob lists the paths that match a pattern, in order. As much of its start as names a file
// or a directory is taken as it stands, so "proj [old]/*" looks in "proj [old]".
func Glob(pattern string) ([]string, error) {
	start := filepath.Clean(pattern)
	for !exists(start) && start != filepath.Dir(start) {
		start = filepath.Dir(start)
	}
	rest, err := filepath.Rel(start, pattern)
	if err != nil || rest == "." {
		return []string{pattern}, err
	}
	names, err := doublestar.Glob(os.DirFS(start), filepath.ToSlash(rest))
	slices.Sort(names)
	for i, name := range names {
		names[i] = filepath.Join(start, name)
	}
	return names, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// find lists the files under dir that match pattern, in the order in which rake would.
func find(dir, pattern string) ([]string, error) {
	names, err := doublestar.Glob(os.DirFS(dir), pattern, doublestar.WithFilesOnly())
	if err != nil {
		return nil, err
	}
	slices.Sort(names)
	var paths []string
	for _, name := range names {
		if !strings.Contains("/"+name, "/.") {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths, nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func notAGem(path, why string) error {
	return &diag.Error{
		ID: "not_a_gem", At: diag.Position{File: path},
		Cause: fmt.Sprintf("not a gem: %s", why),
		Fix:   "name a gem's directory, or one .rb file",
	}
}

// reason is an error's text without the path, which a diag.Error gives by itself.
func reason(err error) string {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err.Error()
	}
	return err.Error()
}
