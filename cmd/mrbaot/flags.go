package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/target"
)

// sharedFlags are accepted by every command.
type sharedFlags struct {
	build pipeline.BuildOptions
	stats string
}

func addSharedFlags(root *cobra.Command) *sharedFlags {
	s := &sharedFlags{}
	s.build.Messages = os.Stderr
	flags := root.PersistentFlags()
	choose := func(value *string, name string, choices []string, usage string) {
		flags.Var(choice{value, choices}, name, usage)
		_ = root.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	}
	choose((*string)(&s.build.Variant), "variant", []string{string(aotgen.Bytecode), string(aotgen.AOT), string(aotgen.Widened)},
		"how much to compile (default aot, or what the gem asks for)")
	choose(&s.build.Target, "target", target.Names(), "the machine to build for (default host)")
	flags.StringArrayVar(&s.build.Gems, "gem", nil, "add the gem in `DIR`, or the tree's own of that name, to the build, and compile it")
	flags.BoolVar(&s.build.PlainScript, "plain-script", false, "keep the script as bytecode, to see the gain of the gems alone")
	flags.StringVar(&s.build.Types, "types", "", "take per-node types from a JSON `FILE`")
	flags.StringVar(&s.build.Spinel, "spinel", "", "ask the Spinel executable at `PATH` for types")
	flags.BoolVar(&s.build.Strict, "strict", false, "raise TypeError for an argument that contradicts its RBS")
	flags.StringVar(&s.stats, "stats", "", "the JSON `FILE` of entries, native completions and exits: run, build and twin write it; explain and firmware read it")
	flags.StringVar(&s.build.Tree, "mruby", "", "the mruby or PicoRuby source `DIR` (default $"+target.TreeVariable+", or the distribution's)")
	flags.StringVar(&s.build.Config, "config", "", "the tree's build config `FILE`")
	flags.StringArrayVarP(&s.build.Defines, "define", "D", nil, "build the VM with a C `MACRO`, such as MRB_UTF8_STRING")
	flags.BoolFunc("compact", "make small code, or with =false the fastest (default: compact on a 32-bit target)", func(text string) error {
		isCompact, err := strconv.ParseBool(text)
		s.build.Compact = &isCompact
		return err
	})
	flags.BoolVar(&s.build.Core, "core", false, "also compile mruby's own Ruby library")
	flags.BoolVar(&s.build.GCStress, "gc-stress", false, "use a VM that collects at every allocation")
	flags.BoolVar(&s.build.Sanitize, "sanitize", false, "build everything with ASan and UBSan")
	flags.StringArrayVar(&s.build.Exclude, "exclude", nil, "keep a `METHOD` (A#b, A.b) as bytecode")
	flags.StringSliceVar(&s.build.SkipPasses, "skip-pass", nil, "leave out an optimisation `PASS`: "+strings.Join(aotgen.Skippable(), ", "))
	flags.IntVar(&s.build.Parts, "parts", 0, "divide each library's C into so many files, as the plugin asks")
	_ = flags.MarkHidden("parts")
	flags.StringArrayVar(&s.build.CFlags, "cflag", nil, "compile the generated C with a `FLAG`")
	flags.BoolVar(&s.build.Pedantic, "werror", false, "treat warnings in the generated C and the runtime as errors")
	_ = root.RegisterFlagCompletionFunc("skip-pass", cobra.FixedCompletions(aotgen.Skippable(), cobra.ShellCompDirectiveNoFileComp))
	_ = root.MarkPersistentFlagDirname("mruby")
	_ = root.MarkPersistentFlagDirname("gem")
	_ = root.MarkPersistentFlagFilename("config", "rb")
	_ = root.MarkPersistentFlagFilename("types", "json")
	root.PersistentPreRunE = s.check
	return s
}

// unusedFlags lists the shared flags that mean nothing to a command.
var unusedFlags = map[string][]string{
	"compile": {"plain-script", "stats", "core", "cflag", "werror"},
	"embed":   {"stats", "core", "cflag", "werror"},
	"explain": {"core", "cflag", "werror"},
	"types":   {"stats", "variant", "strict"},
	"twin":    {"variant", "strict"},
	"bench":   {"strict"},
}

// check runs before any command's work, so its error is misuse. A flag that has no effect is only
// named, since scripts give several commands the same flags.
func (s *sharedFlags) check(command *cobra.Command, _ []string) error {
	unused := unusedFlags[command.Name()]
	if command.Name() == "bench" && !command.Flags().Changed("flash-budget") {
		unused = append([]string{"stats"}, unused...)
	}
	for _, name := range unused {
		if command.Flags().Changed(name) {
			fmt.Fprintf(os.Stderr, "mrbaot: --%s has no effect on %s\n", name, command.Name())
		}
	}
	return aotgen.CheckSkipped(s.build.SkipPasses)
}

func (s *sharedFlags) open(ctx context.Context, named operands) (*pipeline.Session, error) {
	return pipeline.OpenProgram(ctx, pipeline.SourcesOf(named.gem, named.script), s.build.Options, false)
}

// choice is a flag with a fixed set of values.
type choice struct {
	value   *string
	choices []string
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return strings.Join(c.choices, "|") }

func (c choice) Set(value string) error {
	if !slices.Contains(c.choices, value) {
		return fmt.Errorf("use one of %s", strings.Join(c.choices, ", "))
	}
	*c.value = value
	return nil
}

// arguments accepts the named arguments, and more only if more is set.
func arguments(more bool, names ...string) cobra.PositionalArgs {
	return func(command *cobra.Command, given []string) error {
		for i, name := range names {
			if i >= len(given) || given[i] == "" {
				return fmt.Errorf("%s needs %s", command.Name(), name)
			}
		}
		if !more && len(given) > len(names) {
			return fmt.Errorf("%s does not take the argument %q", command.Name(), given[len(names)])
		}
		return nil
	}
}

// emit writes to a file, or to standard output if none is named.
func emit(path string, content []byte) error {
	if path != "" && path != "-" {
		return pipeline.Write(path, content)
	}
	_, err := os.Stdout.Write(content)
	return err
}
