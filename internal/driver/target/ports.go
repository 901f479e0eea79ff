package target

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/internal/front/gem"
)

// What stands in for a function of a port; cortexm/picoruby.c has both.
const (
	nullPort    = "board_null_port"    // does nothing, and gives 0
	lacksDriver = "board_lacks_driver" // raises NotImplementedError
)

var functionDefinition = regexp.MustCompile(`(?m)^(\w[\w *]*[ *\n])?([A-Za-z]\w*)\([^;{]*\)\s*\{`)

// portStandIns gives the lines of a linker script for what PicoRuby's gems leave to a firmware that is built with
// the Pico SDK. A function that the image defines is not affected.
func (vm *VM) portStandIns() ([]byte, error) {
	if !slices.Contains(vm.Defines(), "PICORB_VM_MRUBY") {
		return nil, nil
	}
	standIns := map[string]string{}
	for _, library := range vm.Libraries {
		for _, path := range library.CFiles {
			if !strings.Contains(filepath.ToSlash(path), "/ports/") {
				continue
			}
			text, err := gem.ReadText(path)
			if err != nil {
				return nil, err
			}
			addStandIns(standIns, filepath.ToSlash(path), text)
		}
	}
	script := fmt.Appendf(nil, "EXTERN(%s %s)\n", nullPort, lacksDriver)
	for _, name := range slices.Sorted(maps.Keys(standIns)) {
		script = fmt.Appendf(script, "PROVIDE(%s = %s);\n", name, standIns[name])
	}
	return script, nil
}

// addStandIns gives a null port to each function of the file for which 0 is an answer. It is not one for a function
// that gives an address or a Ruby value, nor for one that all ports share, which computes something.
func addStandIns(standIns map[string]string, path string, text []byte) {
	for _, match := range functionDefinition.FindAllSubmatch(text, -1) {
		result, name := match[1], string(match[2])
		needsAnswer := bytes.ContainsRune(result, '*') || bytes.Contains(result, []byte("mrb_value")) || strings.Contains(path, "/ports/common/")
		switch {
		case needsAnswer:
			standIns[name] = lacksDriver
		case standIns[name] == "":
			standIns[name] = nullPort
		}
	}
}

// mendedGPIO gives an object to link in front of picoruby-gpio's own, if that needs it. Some versions have mrb_get_args
// write 64 bits to an int. With -Os that overwrites a saved register, and the VM crashes; with -O0, only a dead local.
func (vm *VM) mendedGPIO(ctx context.Context) ([]string, error) {
	g := vm.Library("picoruby-gpio")
	if g == nil {
		return nil, nil
	}
	text, _ := os.ReadFile(filepath.Join(g.Dir, "src", "mruby", "gpio.c")) // another version may have no such file
	if !bytes.Contains(text, []byte(", int *opt_value)")) {
		return nil, nil
	}
	object, err := vm.Compile(ctx, filepath.Join(g.Dir, "src", "gpio.c"), "-O0", "-I"+filepath.Join(g.Dir, "include"))
	return []string{object}, err
}
