package target

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/mrbaot/mrbaot/internal/base/cache"
)

//go:embed plugin launcher
var embedded embed.FS

// Builds hold on to these paths, so entries of this kind are never trimmed.
const kindPlugin = "plugin"

func embeddedDir(name string) fs.FS { return subdirectory(embedded, name) }

// Plugin returns the path of the Ruby file that a build config requires. Builds that load it
// call the given mrbaot executable, and compile the given runtime.
func Plugin(ctx context.Context, executable string, runtime fs.FS) (string, error) {
	store, err := cache.User()
	if err != nil {
		return "", err
	}
	pluginDir, err := store.Extract(ctx, kindPlugin, embeddedDir("plugin"))
	if err != nil {
		return "", err
	}
	runtimeDir, err := store.Extract(ctx, kindPlugin, runtime)
	if err != nil {
		return "", err
	}
	loader := fmt.Sprintf("require %s\nMrbaot.executable = %s\nMrbaot.runtime_dir = %s\n",
		rubyPath(filepath.Join(pluginDir, "mrbaot.rb")), rubyPath(executable), rubyPath(runtimeDir))
	return store.File(ctx, kindPlugin, "mrbaot.rb", []byte(loader))
}

func rubyPath(path string) string { return RubyString(filepath.ToSlash(path)) }

var rubyEscapes = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

// RubyString is a Ruby literal for text.
func RubyString(text string) string { return "'" + rubyEscapes.Replace(text) + "'" }
