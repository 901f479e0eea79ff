//go:build mage

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/magefile/mage/sh"

	"github.com/mrbaot/mrbaot/firmware"
	"github.com/mrbaot/mrbaot/twintest"
)

var toEmulate = []need{
	program("arm-none-eabi-gcc", "gcc-arm-none-eabi", "libnewlib-arm-none-eabi"),
	program("qemu-system-arm", "qemu-system-arm"),
}

// crossRows are the rows of the twin test's matrix for the board and for WebAssembly.
func crossRows() (rows []row) {
	few := []string{"testdata/cases/int_edges", "testdata/cases/short_edges", "testdata/cases/recursion", "testdata/benchmarks/json_reader"}
	for _, target := range []string{"pico2_w", "wasm32"} {
		options := twintest.Options{Build: twintest.Build{Target: target, PlainScript: true}, Script: "main.rb"}
		rows = append(rows,
			row{"a few cases on " + target, few, options, quick},
			row{"cases and benchmarks on " + target, []string{"testdata/cases/*", benchmarks}, options, full},
			appRow("apps on "+target, twintest.Options{Build: twintest.Build{Target: target}}, full))
	}
	return rows
}

// Firmware writes a Pico 2 W image of the example to dist/firmware, and counts the benchmarks' instructions on the emulator.
func Firmware(ctx context.Context) error {
	if err := install(toBuild, toEmulate); err != nil {
		return err
	}
	image, err := firmware.Build(ctx, firmware.Options{Gems: []string{example}, Main: example + "/main.rb", Build: verbose()})
	if err != nil {
		return err
	}
	if err := image.Write("dist/firmware"); err != nil {
		return err
	}
	fmt.Println(image.Report.Text(false))
	gems, err := filepath.Glob(benchmarks)
	if err != nil {
		return err
	}
	onBoard := twintest.Build{Target: "pico2_w", Messages: os.Stderr}
	if err := benchEach(ctx, gems, onBoard); err != nil {
		return err
	}
	return benchApps(ctx, onBoard)
}

const emscriptenVersion = "4.0.9"

// installEmscripten puts emcc and node on the PATH. If they are missing, it has micromamba
// install conda-forge's build in the user's cache.
func installEmscripten() error {
	present := func() bool { return program("emcc").present() && program("node").present() }
	if present() {
		return nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	dir := filepath.Join(cache, "mrbaot-emscripten-"+emscriptenVersion)
	// At the end of the PATH, its clang and python hide none of the system's.
	if err := os.Setenv("PATH", os.Getenv("PATH")+string(os.PathListSeparator)+filepath.Join(dir, "bin")); err != nil || present() {
		return err
	}
	if !program("micromamba").present() {
		return errors.New("missing: emcc and node. Install Emscripten, or micromamba so that this task can, then try again")
	}
	heading("installing emscripten in", dir)
	return sh.RunV("micromamba", "create", "--yes", "--quiet", "--prefix", dir, "--channel", "conda-forge", "emscripten="+emscriptenVersion)
}
