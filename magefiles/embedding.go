//go:build mage

package main

import (
	"context"
	"fmt"
	"os"

	"github.com/magefile/mage/sh"

	"github.com/mrbaot/mrbaot/magefiles/figures"
)

var toEmbed = []need{
	program("cmake", "cmake", "make"),
	{"the system's libmruby", []string{"libmruby-dev"}, func() bool {
		_, err := os.Stat("/usr/include/mruby.h")
		return err == nil
	}},
}

// swarmModes are the inner loops of examples/embedding.
var swarmModes = []struct{ name, label string }{
	{"headless", "`headless`: all Ruby"},
	{"draw", "`draw`: with a call to the host's C"},
}

// Embedding builds examples/embedding with CMake against the system's libmruby, checks it against its bytecode, and prints the gains.
func Embedding() error {
	w, err := openWorkshop()
	defer w.close()
	if err != nil {
		return err
	}
	for _, mode := range swarmModes {
		gain, err := gainOfSwarm(w, mode.name)
		if err != nil {
			return err
		}
		fmt.Printf("%s gains %s\n", mode.name, figures.Gain(gain))
		if gain <= 1 {
			return fmt.Errorf("%s: the example gains nothing", mode.name)
		}
	}
	return nil
}

func measureEmbedding(w workshop) (all []measurement) {
	for _, mode := range swarmModes {
		table := figures.Place{Page: "docs/embedding.md", Heading: "With CMake"}
		all = append(all, measurement{table, mode.label, func(context.Context) ([]cell, error) {
			gain, err := gainOfSwarm(w, mode.name)
			return cellsUnless(err, cell{"gain", figures.Gain(gain)})
		}})
	}
	return all
}

func gainOfSwarm(w workshop, mode string) (float64, error) {
	if err := buildSwarm(w); err != nil {
		return 0, err
	}
	const frames = "1800"
	want, bytecode, err := w.count(w.path("swarm"), frames, mode, "bytecode")
	if err != nil {
		return 0, err
	}
	got, native, err := w.count(w.path("swarm"), frames, mode, "native")
	if err == nil && got != want {
		err = fmt.Errorf("%s: the example prints %q, and as bytecode %q", mode, got, want)
	}
	return bytecode / native, err
}

func buildSwarm(w workshop) error {
	if err := install(toBuild, toCount, toEmbed); err != nil {
		return err
	}
	environment := map[string]string{"MRBAOT_MRUBY": ""}
	err := sh.RunWithV(environment, "cmake", "-S", "examples/embedding", "-B", w.dir, "-DMRBAOT="+w.command(), "-DCMAKE_C_FLAGS=-Wall -Wextra -Werror")
	if err != nil {
		return err
	}
	return sh.RunWithV(environment, "cmake", "--build", w.dir)
}
