package conformance

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"reflect"
	"strings"

	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/base/cache"
)

//go:embed suite
var suiteFiles embed.FS

// HarnessEntry names the C function that must run before the suite's script.
const HarnessEntry = "mrbaot_install_harness"

// Harness is the C file that defines HarnessEntry.
func Harness() []byte { return []byte(suiteFile("harness.c")) }

// ScriptName is the suite's script, in its gem's folder.
const ScriptName = "main.rb"

const classesFile = "mrblib/classes.rb"

func suiteFile(name string) string {
	text, err := suiteFiles.ReadFile("suite/" + name)
	if err != nil {
		panic(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// A trial is a part of the script that runs when the command line names it.
type trial struct {
	name   string
	script string
	about  string // for messages
	alone  bool   // it changes the core, and so needs a process of its own
}

// A protocolProgram is a file of suite/protocol: Ruby for the gem, then scriptMarker, then Ruby that calls it.
type protocolProgram struct {
	name, ruby, script string
}

const scriptMarker = "\n# The script.\n"

// firstProgram is tried before anything else, and so uses no rule that can be off by itself.
const firstProgram = "entering"

func protocolPrograms() (all []protocolProgram) {
	paths, _ := fs.Glob(suiteFiles, "suite/protocol/*.rb") // the pattern is valid
	for _, file := range paths {
		ruby, script, _ := strings.Cut(suiteFile(strings.TrimPrefix(file, "suite/")), scriptMarker)
		all = append(all, protocolProgram{strings.TrimSuffix(path.Base(file), ".rb"), ruby, script})
	}
	return all
}

func (p protocolProgram) file() string { return "mrblib/protocol_" + p.name + ".rb" }

func (p protocolProgram) trial() trial {
	return trial{name: "protocol_" + p.name, script: "\n" + p.script, about: "the program " + p.name, alone: true}
}

// traitTrials gives a trial for each field of guards.Behaviour, in their order.
func traitTrials() (all []trial) {
	for field := range reflect.TypeFor[guards.Behaviour]().Fields() {
		all = append(all, trial{name: field.Name, script: "Harness.note((Traits." + field.Name + " rescue false))", alone: true})
	}
	return all
}

// suite is everything that a run tries, as one gem with one script.
type suite struct {
	probes   []*probe
	programs []protocolProgram
	settings guards.Settings
	literals []string // more Integers to try
}

func (s suite) write(dir string) error {
	var ruby, rbs strings.Builder
	for _, p := range s.probes {
		ruby.WriteString(p.ruby())
		rbs.WriteString(p.signature())
	}
	files := map[string]string{
		classesFile:        suiteFile("classes.rb"),
		"mrblib/probes.rb": "module Probes\n" + ruby.String() + "end\n",
		"sig/probes.rbs":   "module Probes\n" + rbs.String() + "end\n",
		ScriptName:         s.script(),
	}
	for _, p := range s.programs {
		files[p.file()] = p.ruby
	}
	return cache.WriteFiles(dir, files)
}

func (s suite) script() string {
	var script strings.Builder
	floatsFile := "floats.rb"
	if s.settings.NoFloat {
		floatsFile = "no_floats.rb"
	}
	fmt.Fprintf(&script, "LITERALS = [%s]\n", strings.Join(s.literals, ", "))
	if s.settings.Bignums {
		fmt.Fprintf(&script, "WIDE_LITERAL = proc { %s }\n", wideLiteral)
	}
	for _, name := range []string{floatsFile, "traits.rb", "pools.rb", "trials.rb"} {
		script.WriteString(suiteFile(name))
	}

	trials := traitTrials()
	for _, p := range s.programs {
		trials = append(trials, p.trial())
	}
	for _, p := range s.probes {
		trials = append(trials, p.trials()...)
	}
	script.WriteString("module Pools\n")
	for _, t := range trials {
		fmt.Fprintf(&script, "trial(%q) { %s }\n", t.name, t.script)
	}
	script.WriteString("end\n")
	return script.String()
}
