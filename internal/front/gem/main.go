package gem

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/internal/base/diag"
)

// OpenMain makes a library of the Ruby files that are a program's own, to be loaded after the given ones.
// The paths stay as they were given, since __FILE__ and backtraces show them.
func OpenMain(paths []string, loaded []*Gem) (*Gem, error) {
	if err := CheckScripts(paths); err != nil {
		return nil, err
	}
	last := paths[len(paths)-1]
	main := &Gem{
		Name: strings.TrimSuffix(filepath.Base(last), ".rb"), Dir: filepath.Dir(last),
		RubyFiles: paths, Script: last, IsMain: true, Settings: Settings{AOT: true},
	}
	isNamesake := func(g *Gem) bool { return g.Identifier() == main.Identifier() }
	for main.Name == "" || slices.ContainsFunc(loaded, isNamesake) {
		main.Name += ".rb"
	}
	for _, g := range loaded {
		main.Dependencies = append(main.Dependencies, g.Name)
	}
	return main, nil
}

// CheckScripts reports a path that names no file.
func CheckScripts(paths []string) error {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return Unreadable(path, err)
		}
		if info.IsDir() {
			return &diag.Error{
				ID: "not_a_script", At: diag.Position{File: path},
				Cause: "this is a directory, where a script is expected",
				Fix:   "name a Ruby file; a gem goes before the script, or after --gem",
			}
		}
	}
	return nil
}

// IsRubyFile reports whether a path that could be a gem or a script can be a script.
func IsRubyFile(path string) bool { return isFile(path) && filepath.Base(path) != specName }
