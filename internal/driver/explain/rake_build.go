package explain

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/front/gem"
)

// Subject is the libraries of one build that a report is about.
type Subject struct {
	Compiler  *pipeline.Compiler
	Libraries []Library
	Gem       *gem.Gem // the one of them that was asked about
}

// SortMethodsByGem gives each gem the rows that a script's manifest has for it.
func (s Subject) SortMethodsByGem() {
	var manifests []report.Manifest
	for _, library := range s.Libraries {
		manifests = append(manifests, library.Output.Manifest)
	}
	for i, manifest := range report.ByGem(manifests) {
		s.Libraries[i].Output.Manifest = manifest
	}
}

// descriptionsIn finds what the Rake plugin has written in a build's directory, or in that of all a tree's builds.
func descriptionsIn(dir string) (found []string) {
	if dir == "" || !changed(filepath.Join(dir, "mrbgem.rake")).IsZero() {
		return nil
	}
	candidates := []string{dir, filepath.Join(dir, "mrbaot")}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		candidates = append(candidates, filepath.Join(dir, entry.Name(), "mrbaot"))
	}
	for _, candidate := range candidates {
		description := filepath.Join(candidate, "build.json")
		if !changed(description).IsZero() && !changed(filepath.Join(candidate, "runtime")).IsZero() {
			found = append(found, description)
		}
	}
	return found
}

// changed gives the time of a file, which is zero if there is none.
func changed(path string) time.Time {
	if info, err := os.Stat(path); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

// IsRakeBuild reports whether dir is a build's directory, with conf.aot or without.
func IsRakeBuild(dir string) bool {
	return len(descriptionsIn(dir)) > 0 || (dir != "" && !changed(filepath.Join(dir, "lib", "libmruby.a")).IsZero())
}

// ReadRakeBuild gives what rake has compiled, as it lies in the build's directory.
func ReadRakeBuild(ctx context.Context, dir string, messages io.Writer) (Subject, error) {
	fail := func(cause, fix string) (Subject, error) {
		return Subject{}, &diag.Error{ID: "not_a_build", At: diag.Position{File: dir}, Cause: cause, Fix: fix}
	}
	descriptions := descriptionsIn(dir)
	if len(descriptions) == 0 {
		return fail("this build compiles nothing", "add conf.aot and a gem that asks for it to the config, and run rake")
	}
	if len(descriptions) > 1 {
		var builds []string
		for _, path := range descriptions {
			builds = append(builds, filepath.Dir(filepath.Dir(path)))
		}
		return fail("there are several builds here", "name one of "+strings.Join(builds, ", "))
	}
	compiler, err := pipeline.ForDescription(ctx, descriptions[0], messages)
	if err != nil {
		return Subject{}, err
	}
	subject := Subject{Compiler: compiler}
	for _, g := range compiler.Build.Libraries {
		generated := filepath.Join(filepath.Dir(descriptions[0]), "gems", g.Name)
		// Rake makes the C after the description. Older C is that of a gem which is no longer compiled.
		built := changed(filepath.Join(generated, pipeline.GeneratedName(g)))
		if built.Before(changed(descriptions[0])) {
			continue
		}
		library := Library{Gem: g, Edited: slices.DeleteFunc(slices.Clone(g.RubyFiles), func(path string) bool { return !changed(path).After(built) })}
		if library.Output, err = pipeline.ReadGenerated(generated, g); err != nil {
			return Subject{}, gem.Unreadable(generated, err)
		}
		subject.Libraries, subject.Gem = append(subject.Libraries, library), g
	}
	if subject.Gem == nil {
		return fail("rake has not finished this build", "run rake")
	}
	subject.SortMethodsByGem()
	return subject, nil
}
