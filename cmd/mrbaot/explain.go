package main

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/driver/explain"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/front/gem"
)

type explainFlags struct {
	asJSON, asSSA, asBytecode, all bool
	page                           string
	required                       []string
}

func explainCommand(shared *sharedFlags) *cobra.Command {
	var flags explainFlags
	command := &cobra.Command{
		Use:   "explain SCRIPT | explain GEM [SCRIPT]",
		Short: "Say what became native, what did not, and why",
		Example: `  mrbaot explain app.rb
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
	command.Flags().BoolVar(&flags.asSSA, "ssa", false, "print the optimised SSA")
	command.Flags().BoolVar(&flags.asBytecode, "bytecode", false, "print the bytecode, with the pcs that the SSA refers to")
	command.Flags().StringArrayVar(&flags.required, "require", nil, "fail unless `METHOD` (A#b, A.b) is native")
	command.MarkFlagsMutuallyExclusive("json", "ssa")
	command.MarkFlagsMutuallyExclusive("json", "bytecode")
	return command
}

// explained is one library's part of the answer.
type explained struct {
	*aotgen.Output
	report    *explain.Report
	dir       string
	isSubject bool
}

// load explains the gems that are named or, with a script, all that is compiled.
func (f explainFlags) load(ctx context.Context, shared *sharedFlags, named operands) ([]explained, error) {
	session, err := shared.openSubject(ctx, named)
	if err != nil {
		return nil, err
	}
	libraries := slices.DeleteFunc(session.Compiled(false), func(g *gem.Gem) bool {
		return !slices.Contains(session.Named, g) && (named.script == "" || g.Bundled)
	})
	if !slices.Contains(libraries, session.Gem) {
		libraries = append(libraries, session.Gem) // one without Ruby
	}
	var all []explained
	for _, g := range libraries {
		options, err := session.OptionsFor(ctx, g, shared.build)
		if err != nil {
			return nil, err
		}
		options.KeepSSA = f.asSSA || f.asBytecode
		one := explained{dir: shortPath(session.SourceBase(g)), isSubject: g == session.Gem}
		if one.Output, err = session.Generate(ctx, g, options); err != nil {
			return nil, err
		}
		if one.report, err = explain.Load(ctx, session, g, options, one.Output, one.dir, shared.stats); err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, nil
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
	text := []byte(strings.Join(texts, "\n"))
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
	if text, err = explain.Combine(reports).HTML(); err != nil {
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
