package twintest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/target"
	"github.com/mrbaot/mrbaot/oracle"
	probes "github.com/mrbaot/mrbaot/oracle/observe"
)

// ObserveOptions configures ObserveTypes.
type ObserveOptions struct {
	Build
	// Script runs in place of the gem's tests, with Arguments.
	Script    string
	Arguments []string
}

// ObservedTypes is what a gem's code met while it ran.
type ObservedTypes struct {
	Table          *oracle.Table // with inferred types for what did not run
	Ran            oracle.Join
	Contradictions []probes.Contradiction // their files are paths
}

// ObserveTypes runs a gem's tests, or a script, as bytecode on a VM that records the class of each value.
// Without a gem, the types are the script's own.
func ObserveTypes(ctx context.Context, gemPath string, options ObserveOptions) (*ObservedTypes, error) {
	options.Defines = append(slices.Clip(options.Defines), probes.Define)
	gemPath, options.Script = Options{Script: options.Script}.sourcesOf(gemPath)
	options.PlainScript = gemPath != "" // a gem's types should hold for any caller
	session, err := pipeline.OpenProgram(ctx, pipeline.SourcesOf(gemPath, options.Script), options.Build, options.Script == "")
	if err != nil {
		return nil, err
	}
	defer session.Close()
	table, err := session.Compiler.Types(ctx, session.Gem, variantOf(options.Build, "").Options)
	if err != nil {
		return nil, err
	}
	observer := table.Observer()
	log, err := options.record(ctx, session, observer)
	if err != nil {
		return nil, err
	}
	if err := observer.Read(log); err != nil {
		return nil, cannotObserve(session, err.Error(), "observe on the host target, with a gem that has Ruby files")
	}
	observed := &ObservedTypes{Table: table, Ran: table.Merge(observer), Contradictions: observer.Contradictions()}
	for i := range observed.Contradictions {
		for _, at := range []*diag.Position{&observed.Contradictions[i].DeclaredAt, &observed.Contradictions[i].SeenAt} {
			if at.File != "" && !filepath.IsAbs(at.File) {
				at.File = filepath.Join(session.SourceBase(session.Gem), at.File)
			}
		}
	}
	return observed, nil
}

// record runs each suite with the observer linked in, and returns what that wrote.
func (o ObserveOptions) record(ctx context.Context, session *pipeline.Session, observer *probes.Observer) ([]byte, error) {
	g := session.Gem
	suites, err := (&gate{}).findSuites(session, o.Script)
	if err != nil {
		return nil, err
	}
	if len(suites) == 0 {
		return nil, cannotObserve(session, "the gem has no Ruby file under test", "name a script after the gem")
	}
	loader := target.Loader(g)
	if g.IsMain {
		loader = ""
	}
	object, err := session.CompileNative(ctx, g, [][]byte{observer.Source(target.Entry(g), loader)}, guards.Runtime(), nil)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "mrbaot")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	logPath := filepath.Join(dir, ".observed")
	for _, s := range suites {
		if err := s.prepare(ctx, session); err != nil {
			return nil, err
		}
		p, err := s.process(ctx, session, target.Program{Native: map[string][]string{g.Name: object}}, dir)
		if err != nil {
			return nil, err
		}
		p.command, p.environment = append(p.command, o.Arguments...), append(p.environment, probes.FileVariable+"="+logPath)
		ended, err := p.run(ctx)
		if err != nil {
			return nil, err
		}
		if ended.status != 0 {
			session.Tree.Sayf("%s ended with status %d, so only what ran until then is observed\n%s", s.name, ended.status, ended.stderr)
		}
	}
	log, err := os.ReadFile(logPath)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return log, err
}

func cannotObserve(session *pipeline.Session, why, fix string) error {
	return &diag.Error{
		ID: "nothing_observed", At: diag.Position{File: cmp.Or(session.Gem.Script, session.Gem.Dir)},
		Cause: fmt.Sprintf("nothing was observed: %s", why), Fix: fix,
	}
}
