package target

import (
	"context"
	_ "embed"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-json"

	"github.com/mrbaot/mrbaot/internal/base/cache"
	"github.com/mrbaot/mrbaot/internal/front/gem"
)

//go:embed configs/stand_in.rb
var standInConfig string

var (
	// machineGem matches mruby's own gems that are programs, or that need a port.
	machineGem = regexp.MustCompile(`^(hal-|hw-|mruby-(bin-|test|(compiler|dir|env|errno|io|process|signal|sleep|socket|task)$))`)
	// machineMacro matches the macros that are about a machine or a toolchain, and not about what Ruby means.
	machineMacro = regexp.MustCompile(`^(_|NDEBUG$|PICO|MRB_(32BIT|64BIT|ENDIAN_BIG|DEBUG|GC_STRESS|NO_STDIO|NO_PRESYM|NO_GEMS|` +
		`\w*RO_DATA_P|USE_CXX_\w+|USE_TASK_SCHEDULER|TICK_UNIT|TIMESLICE_TICK_COUNT)$)`)
	// floatFlag matches the flags that change what the VM's own C makes of Floats.
	floatFlag = regexp.MustCompile(`^-(Ofast|f[\w-]*(-math|-math-\w+|signed-zeros|honor-\w+|single-precision-constant))$`)
	// derivedSetting matches what mrbconf.h derives from the machine, and would derive differently on this one.
	derivedSetting = regexp.MustCompile(`^MRB_(INT32|INT64|NO_BOXING|WORD_BOXING|NAN_BOXING)$`)
)

// Host gives the options of a VM that does what this one does, and that this computer can run.
func (vm *VM) Host(ctx context.Context, isMentioned func(macro string) bool) (Options, error) {
	// mruby names the folder of a build after it, and calls any but a cross build "host" by default.
	isCrossBuild := filepath.Base(filepath.Dir(filepath.Dir(vm.CoreLoader))) != "host"
	isTooSlow := slices.Contains(vm.Defines(), "MRB_GC_STRESS") && !vm.Tree.options.GCStress // that option is left out below
	if isCrossBuild || len(vm.Tree.Target.Runner) > 0 || isTooSlow {
		return vm.StandIn(ctx, isMentioned)
	}
	own := vm.Tree.options
	return Options{Tree: vm.Tree.Root, Config: own.Config, Target: own.Target, Defines: own.Defines}, nil
}

// StandIn gives the options of a VM for this computer, with the build's sources, settings and bundled gems.
// isMentioned says which macros those sources know of.
func (b *Build) StandIn(ctx context.Context, isMentioned func(macro string) bool) (Options, error) {
	settings, err := json.Marshal(map[string][]string{"defines": b.portableDefines(isMentioned), "gems": b.portableGems(), "flags": b.floatFlags()})
	if err != nil {
		return Options{}, err
	}
	store, err := cache.User()
	if err != nil {
		return Options{}, err
	}
	text := strings.Replace(standInConfig, "# insert the settings", string(settings), 1)
	config, err := store.File(ctx, kindSource, "stand_in.rb", []byte(text))
	options := Options{Tree: b.Root, Config: config}
	if slices.ContainsFunc(b.Macros, func(macro string) bool { return macroName(macro) == "MRB_32BIT" }) && runs32BitPrograms(ctx) {
		options.Target = "host32"
	}
	return options, err
}

func macroName(define string) string {
	name, _, _ := strings.Cut(define, "=")
	return name
}

func (b *Build) portableDefines(isMentioned func(macro string) bool) []string {
	defines := []string{}
	for i, define := range b.Defines() {
		name := macroName(define)
		isGiven := i >= len(b.Macros) // on the command line
		switch {
		case derivedSetting.MatchString(name):
			defines = append(defines, name)
		case isGiven && !machineMacro.MatchString(name) && isMentioned(name):
			defines = append(defines, define)
		}
	}
	slices.Sort(defines)
	return slices.Compact(defines)
}

func (b *Build) floatFlags() []string {
	return slices.DeleteFunc(append([]string{}, b.VMCC...), func(word string) bool { return !floatFlag.MatchString(word) })
}

func (b *Build) portableGems() []string {
	dirs := []string{}
	for _, g := range b.Libraries {
		if g.Bundled && g.Name != gem.CoreName && !machineGem.MatchString(g.Name) {
			dirs = append(dirs, filepath.ToSlash(g.Dir))
		}
	}
	return dirs
}

// runs32BitPrograms is false on most computers but x86 ones with a 32-bit C library.
func runs32BitPrograms(ctx context.Context) bool {
	dir, err := os.MkdirTemp("", "mrbaot")
	if err != nil {
		return false
	}
	defer os.RemoveAll(dir)
	host32, _ := Lookup("host32") // it is in the table
	source, program := filepath.Join(dir, "main.c"), filepath.Join(dir, "main")
	if os.WriteFile(source, []byte("#include <errno.h>\nint main(void) { return 0; }\n"), 0o666) != nil {
		return false
	}
	if _, err := run(ctx, dir, slices.Concat([]string{"cc"}, host32.Flags, []string{"-o", program, source})); err != nil {
		return false
	}
	_, err = run(ctx, dir, []string{program})
	return err == nil
}

// Key tells apart the VMs that Open can give for the same sources.
func (t *Tree) Key() (cache.Key, error) { return t.key() }
