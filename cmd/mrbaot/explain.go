package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/driver/explain"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/profile"
	"github.com/mrbaot/mrbaot/internal/front/gem"
)

type explainFlags struct {
	asJSON, asSSA, asBytecode, all bool
	page, profile                  string
	required                       []string
}

func explainCommand(shared *sharedFlags) *cobra.Command {
	var flags explainFlags
	command := &cobra.Command{
		Use:   "explain SCRIPT | explain GEM [SCRIPT] | explain BUILD_DIR",
		Short: "Say what became native, what did not, and why",
		Example: `  mrbaot explain app.rb
  mrbaot profile app.rb -o app.pprof && mrbaot explain app.rb --profile app.pprof
  mrbaot explain mruby/build/host
  mrbaot explain my-gem --json
  mrbaot run my-gem script.rb --stats stats.json && mrbaot explain my-gem --stats stats.json --html report.html
  mrbaot explain my-gem --require 'Parser#next_token'`,
		RunE: form{}.work(func(ctx context.Context, named operands) error {
			libraries, err := flags.load(ctx, shared, named)
			if err == nil {
				err = flags.write(libraries)
			}
			for _, name := range flags.required {
				err = cmp.Or(err, require(libraries, name))
			}
			return err
		}),
	}
	command.Flags().BoolVar(&flags.asJSON, "json", false, "print the manifest")
	command.Flags().BoolVar(&flags.all, "all", false, "also list guards and inlined calls")
	command.Flags().StringVar(&flags.page, "html", "", "write a web page to `FILE` instead of printing the text")
	command.Flags().StringVar(&flags.profile, "profile", "", "rank places by the time in a `FILE` that the profile command wrote")
	command.Flags().BoolVar(&flags.asSSA, "ssa", false, "print the optimised SSA")
	command.Flags().BoolVar(&flags.asBytecode, "bytecode", false, "print the bytecode, with the pcs that the SSA refers to")
	command.Flags().StringArrayVar(&flags.required, "require", nil, "fail unless `METHOD` (A#b, A.b) is native")
	command.MarkFlagsMutuallyExclusive("json", "ssa")
	command.MarkFlagsMutuallyExclusive("json", "bytecode")
	return command
}

// explained is one library's part of the answer.
type explained struct {
	explain.Library
	report    *explain.Report
	dir       string
	isSubject bool
}

func (f explainFlags) load(ctx context.Context, shared *sharedFlags, named operands) (all []explained, err error) {
	evidence := explain.Evidence{StatsFile: shared.stats}
	if f.profile != "" {
		if evidence.Profile, err = profile.Read(f.profile); err != nil {
			return nil, err
		}
	}
	find := f.compile
	if named.script == "" && explain.IsRakeBuild(named.gem) {
		find = f.readRakeBuild
	}
	subject, err := find(ctx, shared, named)
	if err != nil {
		return nil, err
	}
	for _, library := range subject.Libraries {
		one := explained{Library: library, dir: shortPath(subject.Compiler.Build.SourceBase(library.Gem)), isSubject: library.Gem == subject.Gem}
		if one.report, err = explain.Load(ctx, subject.Compiler, library, one.dir, evidence); err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, nil
}

func (f explainFlags) readRakeBuild(ctx context.Context, _ *sharedFlags, named operands) (explain.Subject, error) {
	if f.asSSA || f.asBytecode {
		return explain.Subject{}, errors.New("a Rake build keeps no listing; give --ssa and --bytecode a gem or a script")
	}
	return explain.ReadRakeBuild(ctx, named.gem, os.Stderr)
}

// compile gives the gems that are named or, with a script, all that is compiled.
func (f explainFlags) compile(ctx context.Context, shared *sharedFlags, named operands) (explain.Subject, error) {
	session, err := shared.openSubject(ctx, named)
	if err != nil {
		return explain.Subject{}, err
	}
	gems := slices.DeleteFunc(session.Compiled(false), func(g *gem.Gem) bool {
		return !slices.Contains(session.Named, g) && (named.script == "" || g.Bundled)
	})
	if !slices.Contains(gems, session.Gem) {
		gems = append(gems, session.Gem) // one without Ruby
	}
	subject := explain.Subject{Compiler: session.Compiler, Gem: session.Gem}
	for _, g := range gems {
		library := explain.Library{Gem: g}
		if library.Options, err = session.OptionsFor(ctx, g, shared.build); err != nil {
			return subject, err
		}
		library.Options.KeepSSA = f.asSSA || f.asBytecode
		if library.Output, err = session.Generate(ctx, g, library.Options); err != nil {
			return subject, err
		}
		subject.Libraries = append(subject.Libraries, library)
	}
	subject.SortMethodsByGem()
	return subject, nil
}

func (f explainFlags) write(libraries []explained) error {
	var manifests []report.Manifest
	var reports []*explain.Report
	var texts []string
	for _, one := range libraries {
		manifests, reports = append(manifests, one.Manifest), append(reports, one.report)
		if f.asSSA {
			texts = append(texts, one.SSA)
		}
		if f.asBytecode {
			texts = append(texts, one.Bytecode)
		}
		if !f.asSSA && !f.asBytecode && f.page == "" {
			texts = append(texts, one.report.Text(f.all))
		}
	}
	whole := explain.Combine(reports)
	text := []byte(strings.Join(texts, "\n"))
	if !f.asSSA && !f.asBytecode && f.page == "" {
		text = append([]byte(whole.Opening()), text...)
	}
	var err error
	if f.asJSON {
		text, err = pipeline.ManifestsJSON(manifests)
	}
	if err == nil {
		err = emit("", text)
	}
	if err != nil || f.page == "" {
		return err
	}
	if text, err = whole.HTML(); err != nil {
		return err
	}
	return emit(f.page, text)
}

// require asks the last library that defines a method, since that definition stays.
func require(libraries []explained, name string) error {
	asked := libraries[slices.IndexFunc(libraries, func(one explained) bool { return one.isSubject })]
	for _, one := range libraries {
		if slices.ContainsFunc(one.Manifest.Methods, func(m report.Method) bool { return m.Name == name }) {
			asked = one
		}
	}
	return explain.Require(asked.Manifest, asked.dir, name)
}
