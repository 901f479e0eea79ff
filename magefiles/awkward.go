//go:build mage

package main

import (
	"slices"

	"github.com/mrbaot/mrbaot/twintest"
)

// awkwardGems have C methods that do all that a VM lets them.
var awkwardGems = []string{"testdata/awkward/methods", "testdata/awkward/reader"}

// awkwardRows are the rows of the twin test's matrix for calls out of native code.
func awkwardRows() (rows []row) {
	add := func(name string, build twintest.Build, forcedGuards int, in extent) {
		build.Gems = append(slices.Clone(awkwardGems), "testdata/awkward/trial.rb")
		regions := twintest.Options{Build: build, ForceExits: forcedGuards}
		cases := regions
		cases.Script, cases.PlainScript = "main.rb", true
		rows = append(rows,
			row{"awkward calls " + name, []string{"testdata/awkward/*/gem.rb"}, cases, in},
			row{"awkward regions " + name, []string{"testdata/awkward/regions.rb"}, regions, in})
	}
	add("with exits forced", twintest.Build{}, 200, both)
	add("with sanitizers", twintest.Build{Sanitize: true}, 0, full)
	add("under GC stress", twintest.Build{GCStress: true}, 0, full)
	add("built as C++", twintest.Build{Config: "testdata/configs/cxx.rb"}, 0, full)
	add("on host32", twintest.Build{Target: "host32"}, 0, full)
	add("on pico2_w", twintest.Build{Target: "pico2_w"}, 0, full)
	return rows
}
