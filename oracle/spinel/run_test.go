package spinel

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mrbaot/mrbaot/oracle/sigs"
)

func TestFoldEngineMovesNothing(t *testing.T) {
	for source, want := range map[string]string{
		`if RUBY_ENGINE == "mruby" then 1 end`: `if true                   then 1 end`,
		`x if ::RUBY_ENGINE=='mruby/c'`:        `x if false                   `,
		`"mruby" != RUBY_ENGINE && y`:          `false                  && y`,
		`case RUBY_ENGINE # which`:             `case "mruby"     # which`,
		`MY_RUBY_ENGINE == "mruby"`:            `MY_RUBY_ENGINE == "mruby"`,
		`puts "RUBY_ENGINE is unknown"`:        `puts "RUBY_ENGINE is unknown"`,
	} {
		if got := foldEngine(source); got != want {
			t.Errorf("%s becomes %s, want %s", source, got, want)
		}
	}
}

// standIn writes a shell script to run in Spinel's place.
func standIn(t *testing.T, script string) string {
	path := filepath.Join(t.TempDir(), "spinel")
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+script), 0o777); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestRun(t *testing.T) {
	sources := []sigs.File{{Name: "../mrblib/a.rb", Text: []byte("require 'io/console'\nRUBY_ENGINE == 'mruby'")}}
	signatures := []sigs.File{{Name: "sig/a.rbs", Text: []byte("own")}, {Name: "sig/a.rbs", Text: []byte("other")}}
	for script, want := range map[string]string{
		// It refuses to compile, and still writes types.
		`{ echo "$@"; cat "$1" gem/mrblib/a.rb stubs/io/console.rb sig/*; } > mrbaot_types.json; exit 1`: "mrbaot_entry.rb -I stubs --rbs sig --emit-types -o mrbaot_types.json\n" +
			"require_relative \"gem/mrblib/a\"\nrequire 'io/console'\ntrue                  ownother",
		// The code contradicts a signature.
		`case "$*" in *--rbs*) exit 1;; esac; printf unseeded > mrbaot_types.json`: "unseeded",
	} {
		if got, err := Run(t.Context(), standIn(t, script), sources, signatures); err != nil || string(got) != want {
			t.Errorf("got %q, %v, want %q", got, err, want)
		}
	}
	for executable, want := range map[string]string{
		standIn(t, "echo no such flag >&2; exit 2"): "Spinel wrote no types\nno such flag\n(exit status 2)",
		filepath.Join(t.TempDir(), "absent"):        "there is no Spinel executable here",
	} {
		if _, err := Run(t.Context(), executable, sources, signatures); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
