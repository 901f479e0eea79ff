package generate

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/mrbaot/mrbaot/internal/base/cache"
)

// Program is a gem's Ruby, and a script that drives it. Programs share a build, so each needs a namespace of its own.
type Program struct {
	Name   string
	Ruby   string
	RBS    string // may be empty
	Script string // may use the methods of prelude.rb
	// Alone is set if the script changes the core, and so cannot share a process.
	Alone bool
	// Layout is the same for all the programs of a build.
	Layout Layout
}

// Layout says where a program's Ruby goes, and whether its script is compiled.
type Layout uint8

// The layouts.
const (
	PlainScript    Layout = iota // a gem that bytecode calls
	CompiledScript               // a gem, and a compiled script whose code is in blocks
	OneScript                    // everything at the top level of a compiled script
)

//go:embed prelude.rb
var prelude string

// Write lays programs out as one gem in dir, with a main.rb that runs those that its arguments name, or all.
// In the layout OneScript, there is only main.rb. The scripts can use what common defines.
func Write(dir, common string, programs ...Program) error {
	files := map[string]string{}
	var script strings.Builder
	for _, p := range programs {
		if p.Layout == OneScript {
			fmt.Fprintf(&script, "\n%s\nif begin_program(%q)\n%send\n", p.Ruby, p.Name, p.Script)
			files["main.rbs"] += p.RBS
			continue
		}
		files["mrblib/"+p.Name+".rb"] = p.Ruby
		if p.RBS != "" {
			files["sig/"+p.Name+".rbs"] = p.RBS
		}
		fmt.Fprintf(&script, "\nprogram(%q) do\n%send\n", p.Name, p.Script)
	}
	files["main.rb"] = prelude + common + script.String()
	return cache.WriteFiles(dir, files)
}

func (p Program) String() string {
	return fmt.Sprintf("# %s.rb\n%s# %[1]s.rbs\n%[3]s# main.rb\n%[4]s", p.Name, p.Ruby, p.RBS, p.Script)
}
