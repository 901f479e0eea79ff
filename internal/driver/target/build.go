package target

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-json"

	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/front/gem"
)

// Build is one build of a tree, as the Rake plugin describes it.
type Build struct {
	Root        string   `json:"root"`
	SourceRoot  string   `json:"source_root"` // holds the VM's include and src; in PicoRuby, a submodule
	Mrbc        string   `json:"mrbc"`
	MrbcOptions []string `json:"mrbc_options"`
	CC          []string `json:"cc"`
	Macros      []string `json:"macros"` // the VM's settings after mrbconf.h, as NAME or NAME=VALUE
	VMCC        []string `json:"vm_cc"`  // for the VM's own sources
	Linker      struct {
		Command   []string `json:"command"`
		Libraries []string `json:"libraries"`
	} `json:"link"`
	Archive          string     `json:"archive"`
	CoreLoader       string     `json:"core_loader"` // the generated C that loads mruby's own Ruby
	ExecutableSuffix string     `json:"executable_suffix"`
	Hooks            []Hook     `json:"hooks"`
	Options          AOTOptions `json:"options"`
	Libraries        []*gem.Gem `json:"libraries"` // in load order, the core first
}

// Hook is a file of the VM that is compiled with the runtime's hooks.
type Hook struct {
	Source string   `json:"source"`
	CC     []string `json:"cc"`
	Define string   `json:"define"`
}

// AOTOptions are the options of conf.aot.
type AOTOptions struct {
	App         string        `json:"app"` // the path of a script to build in
	Core        bool          `json:"core"`
	Compact     *bool         `json:"compact"`
	Spinel      string        `json:"spinel"`
	FlashBudget string        `json:"flash_budget"`
	Stats       []string      `json:"stats"` // files of counts, for the budget
	At          diag.Position `json:"at"`
}

// ReadBuild reads the description that the plugin writes during a user's own rake run.
func ReadBuild(path string) (*Build, error) {
	text, err := gem.ReadText(path)
	if err != nil {
		return nil, err
	}
	var build Build
	if err = json.Unmarshal(text, &build); err == nil && (len(build.Libraries) == 0 || slices.Contains(build.Libraries, nil)) {
		err = fmt.Errorf("it lists no libraries")
	}
	if err != nil {
		return nil, &diag.Error{
			ID: "bad_build_description", At: diag.Position{File: path},
			Cause: fmt.Sprintf("not a build description: %v", err),
			Fix:   "delete the file and run rake again",
		}
	}
	return &build, nil
}

// Library finds a library by name, or returns nil.
func (b *Build) Library(name string) *gem.Gem {
	if i := slices.IndexFunc(b.Libraries, func(g *gem.Gem) bool { return g.Name == name }); i >= 0 {
		return b.Libraries[i]
	}
	return nil
}

// Main returns the library that is the program's own script, or nil.
func (b *Build) Main() *gem.Gem {
	if last := b.Libraries[len(b.Libraries)-1]; last.IsMain {
		return last
	}
	return nil
}

// AddMain makes Ruby files the build's last library, the script.
func (b *Build) AddMain(paths ...string) error {
	main, err := gem.OpenMain(paths, b.Libraries)
	if err == nil {
		b.Libraries = append(slices.Clip(b.Libraries), main)
	}
	return err
}

// Defines lists the macros that the C compiler is given or derives, as NAME or NAME=VALUE.
func (b *Build) Defines() []string {
	defines := slices.Clone(b.Macros)
	for i, word := range b.CC {
		switch {
		case word == "-D" && i+1 < len(b.CC):
			defines = append(defines, b.CC[i+1])
		case strings.HasPrefix(word, "-D"), strings.HasPrefix(word, "/D") && !strings.Contains(word[1:], "/"):
			defines = append(defines, word[2:])
		}
	}
	return defines
}

// Entry names the C function by which mruby loads a library. Generated C takes this name over.
// For a script, it names the function that is given the top level's proc, and returns the one to run.
func Entry(g *gem.Gem) string {
	if g.IsMain {
		return nativeEntry(g)
	}
	if g.Name == gem.CoreName {
		return "mrb_init_mrblib"
	}
	return "GENERATED_TMP_mrb_" + g.Identifier() + "_gem_init"
}

// Loader is the name that the original Entry then goes by.
func Loader(g *gem.Gem) string { return "mrbaot_" + g.Identifier() + "_load" }
