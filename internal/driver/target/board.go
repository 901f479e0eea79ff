package target

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/mrbaot/mrbaot/internal/base/diag"
)

// Board is a Cortex-M33 machine with no operating system.
type Board struct {
	// Driver is C that defines what cortexm/board.h asks for.
	Driver     []byte
	Flash, RAM Region
	// Spare is memory for measuring, which only the emulator has.
	Spare Region
}

// Region is a range of addresses.
type Region struct{ Start, Size uint32 }

// What a release of PicoRuby's R2P2 has on an RP2350, in bytes.
const (
	BoardStack   = 16 << 10
	PicoRubyHeap = 396 << 10
)

var (
	//go:embed cortexm
	cortexM embed.FS
	//go:embed cortexm/emulator/an505.c
	emulatorDriver []byte
	//go:embed cortexm/emulator/time_limit.c
	timeLimit []byte
	//go:embed configs/pico2_w.rb
	pico2WConfig string
)

// pico2W runs on QEMU's mps2-an505, cut down to the memory of a Pico 2 W.
var pico2W = Target{
	Name:         "pico2_w",
	Config:       crossConfig(pico2WConfig),
	Flags:        []string{"-mcpu=cortex-m33", "-mthumb", "-DMRBAOT_BOARD", fmt.Sprint("-DHEAP_SIZE=", PicoRubyHeap)},
	Support:      subdirectory(cortexM, "cortexm"),
	LinkFlags:    []string{"-nostartfiles", "-Wl,--gc-sections", "-Wl,--wrap=mrb_init_mrbgems"},
	Runner:       []string{"ruby", "--disable-gems", "$SUPPORT/emulator/run.rb"},
	RunnerNeeds:  []string{"qemu-system-arm"},
	EmbedsScript: true,
	Install:      "a C toolchain for Arm (Debian: apt-get install gcc-arm-none-eabi libnewlib-arm-none-eabi)",
	// The core leaves reset in Secure state, so flash and RAM are at their Secure aliases.
	Board: &Board{
		Driver: emulatorDriver,
		Flash:  Region{0x10000000, 4 << 20},
		RAM:    Region{0x38000000, 520 << 10},
		Spare:  Region{0x80000000, 16 << 20},
	},
}

func (t Target) named(name string) Target {
	t.Name = name
	return t
}

func subdirectory(files fs.FS, name string) fs.FS {
	dir, err := fs.Sub(files, name)
	if err != nil {
		panic(err)
	}
	return dir
}

// CompileForBoard is CompileText for C that may include board.h.
func (vm *VM) CompileForBoard(ctx context.Context, name string, text []byte, flags ...string) (string, error) {
	include, err := vm.withSupportDir(ctx, []string{"-I$SUPPORT"})
	if err != nil {
		return "", err
	}
	if vm.Tree.Target.Board != nil {
		flags = slices.Concat(flags, include)
	}
	return vm.CompileText(ctx, name, text, flags...)
}

// boardInputs gives the linker a board's driver and memory map. There are none for a nil board.
func (vm *VM) boardInputs(ctx context.Context, board *Board) ([]string, error) {
	if board == nil {
		return nil, nil
	}
	driver, err := vm.CompileForBoard(ctx, "driver.c", board.Driver)
	if err != nil {
		return nil, err
	}
	sections, err := fs.ReadFile(vm.Tree.Target.Support, "sections.ld")
	if err != nil {
		return nil, err
	}
	ports, err := vm.portStandIns()
	if err != nil {
		return nil, err
	}
	script := fmt.Appendf(nil, "MEMORY {\n  FLASH (rx) : %s\n  RAM (rw) : %s\n  SPARE (rw) : %s\n}\nboard_stack_size = %d;\n\n%s\n",
		board.Flash.extent(), board.RAM.extent(), board.Spare.extent(), BoardStack, sections)
	script = append(script, ports...)
	gpio, err := vm.mendedGPIO(ctx)
	if err != nil {
		return nil, err
	}
	path, err := vm.SourceFile(ctx, "board.ld", script)
	return append([]string{"-T", path, driver}, gpio...), err
}

func (r Region) extent() string { return fmt.Sprintf("ORIGIN = %#x, LENGTH = %d", r.Start, r.Size) }

// timeLimitObjects gives the object that ends a run on the emulator, if there is a limit.
func (vm *VM) timeLimitObjects(ctx context.Context, limit time.Duration) ([]string, error) {
	if limit == 0 {
		return nil, nil
	}
	if vm.Tree.Target.Board == nil {
		return nil, &diag.Error{ID: "not_emulated", Cause: "--for goes by the clock of an emulated board", Fix: "add --target pico2_w"}
	}
	object, err := vm.CompileForBoard(ctx, "time_limit.c", timeLimit, fmt.Sprintf("-DTIME_LIMIT_MS=%dull", limit.Milliseconds()))
	return []string{object}, err
}
