// Package target builds and uses the VM that a gem is compiled for.
//
// A Tree is an mruby or PicoRuby source tree. Its own rake describes the build and makes the
// VM, once, in the cache. Everything that varies from run to run is linked in front of that
// library: a gem's bytecode and generated C, the runtime, and the hooked copies of three VM files.
package target

import (
	_ "embed"
	"fmt"
	"io/fs"
	"strings"

	"github.com/mrbaot/mrbaot/internal/base/diag"
)

// Target is a machine to build for.
type Target struct {
	Name string
	// Config is the build config to use when the user names none.
	Config string
	// Flags go to the compiler and the linker, for the VM and for its mrbc, whichever config is used.
	Flags []string
	// Support holds what a program needs on this machine: every *.c in it is compiled and linked.
	Support fs.FS
	// LinkFlags go to the final link. In them and in Runner, $SUPPORT is the directory of Support.
	LinkFlags []string
	// Runner is the command that runs a program, whose path follows it. Empty if the host can.
	Runner []string
	// RunnerNeeds names the programs that Runner starts.
	RunnerNeeds []string
	// Board is the bare machine that programs are linked for, or nil.
	Board *Board
	// EmbedsScript is set for a machine that cannot read a script from a file.
	EmbedsScript bool
	// Install says what a machine that cannot build for this target is likely to lack.
	Install string
}

//go:embed configs/host.rb
var hostConfig string

//go:embed configs/mrbc.rb
var mrbcConfig string

// crossConfig gives a cross build's config the build of its mrbc.
func crossConfig(text string) string {
	return strings.Replace(text, "# include mrbc.rb\n", mrbcConfig, 1)
}

// Targets lists every Target. The first is the default.
var Targets = []Target{
	{Name: "host", Config: hostConfig},
	{
		Name: "host32", Config: hostConfig,
		// With x87 arithmetic, Floats would be rounded twice.
		Flags:   []string{"-m32", "-msse2", "-mfpmath=sse"},
		Install: "a 32-bit C library (Debian: apt-get install gcc-multilib)",
	},
	pico2W,
	pico2W.named("pico2"), // the same chip and memory, without the radio
	wasm32,
}

// Names lists the names of Targets.
func Names() []string {
	var names []string
	for _, t := range Targets {
		names = append(names, t.Name)
	}
	return names
}

// Lookup finds a Target. The empty name is the default one.
func Lookup(name string) (Target, error) {
	for _, t := range Targets {
		if t.Name == name || name == "" {
			return t, nil
		}
	}
	return Target{}, &diag.Error{
		ID:    "unknown_target",
		Cause: fmt.Sprintf("there is no target %q", name),
		Fix:   "use one of " + strings.Join(Names(), ", "),
	}
}

// Flags of the VMs that make faults show.
var (
	gcStressFlags = []string{"-DMRB_GC_STRESS", "-DMRB_DEBUG"}
	sanitizeFlags = []string{"-fsanitize=address,undefined", "-fno-omit-frame-pointer", "-g1", "-O1"}
)
