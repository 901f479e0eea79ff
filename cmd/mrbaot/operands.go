package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/front/gem"
)

// operands are what a command line names. The gem or the script may be empty.
type operands struct {
	gem, script string
	arguments   []string // for the script
}

// form says which operands a command takes.
type form struct {
	needsScript    bool
	takesArguments bool
}

// read takes "SCRIPT [-- ARG...]" or "GEM [SCRIPT [ARG...]]". One path alone is a script if it is a Ruby file.
func (f form) read(command *cobra.Command, given []string) (operands, error) {
	if len(given) == 0 || given[0] == "" {
		if f.needsScript {
			return operands{}, fmt.Errorf("%s needs SCRIPT", command.Name())
		}
		return operands{}, fmt.Errorf("%s needs GEM or SCRIPT", command.Name())
	}
	isAlone := len(given) == 1 || command.ArgsLenAtDash() == 1
	_, err := os.Stat(given[0])
	isMistypedScript := err != nil && f.needsScript

	named := operands{gem: given[0]}
	switch {
	case isAlone && (gem.IsRubyFile(given[0]) || isMistypedScript):
		named = operands{script: given[0], arguments: given[1:]}
	case len(given) > 1 && f.takesArguments && gem.IsRubyFile(given[0]) && looksLikeArgument(given[1]):
		return named, fmt.Errorf("there is no script %q. If it is an argument for %s, put -- before it", given[1], given[0])
	case len(given) > 1:
		named.script, named.arguments = given[1], given[2:]
	}
	if named.script == "" && (f.needsScript || len(given) > 1) {
		return named, fmt.Errorf("%s needs SCRIPT", command.Name())
	}
	if len(named.arguments) > 0 && !f.takesArguments {
		return named, fmt.Errorf("%s does not take the argument %q", command.Name(), named.arguments[0])
	}
	return named, nil
}

// looksLikeArgument reports whether a word is neither a file nor meant as a script's name.
func looksLikeArgument(word string) bool {
	_, err := os.Stat(word)
	return err != nil && filepath.Ext(word) != ".rb"
}

// work is the function of that name, for a command that takes operands.
func (f form) work(do func(ctx context.Context, named operands) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, given []string) error {
		named, err := f.read(command, given)
		if err != nil {
			return err
		}
		return work(func(ctx context.Context, _ []string) error { return do(ctx, named) })(command, given)
	}
}

// openSubject is for a command that reports on compiled code, and so needs some.
func (s *sharedFlags) openSubject(ctx context.Context, named operands) (*pipeline.Session, error) {
	if named.gem == "" && len(s.build.Gems) == 0 && s.build.PlainScript {
		return nil, fmt.Errorf("with --plain-script and no gem, there is nothing to report on")
	}
	return s.open(ctx, named)
}
