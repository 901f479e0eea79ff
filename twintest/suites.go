package twintest

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/target"
	"github.com/mrbaot/mrbaot/internal/front/gem"
)

//go:embed harness
var harness embed.FS

func harnessFile(name string) []byte {
	text, err := harness.ReadFile("harness/" + name)
	if err != nil {
		panic(err)
	}
	return text
}

// framework says how a file is run.
type framework int

const (
	plainScript framework = iota
	mrbtest
	picotest
)

// suite is one test file or script. Each runs in a process of its own.
type suite struct {
	name      string
	path      string
	gem       *gem.Gem
	framework framework
	arguments []string
	isolated  bool // it sees only the gems that its own gem depends on

	// Set by prepare.
	script      target.Script
	objects     []string
	before      string
	environment []string
}

// findSuites lists what to run for the session's gem or, if it has none, for mruby's own library.
// A script, if there is one, takes the place of those.
func (g *gate) findSuites(session *pipeline.Session, script string) ([]*suite, error) {
	if script != "" {
		return []*suite{{name: cmp.Or(g.Script, script), path: script, arguments: g.Arguments}}, nil
	}
	if session.Gem != nil {
		return suitesOf(session, session.Gem)
	}
	var all []*suite
	for _, library := range session.Libraries {
		if library.Bundled {
			suites, err := suitesOf(session, library)
			if err != nil {
				return nil, err
			}
			all = append(all, suites...)
		}
	}
	return alsoInWholeBuild(shard(all, g.Options)), nil
}

// alsoInWholeBuild adds a run with every gem for each isolated suite. The library is compiled for the
// whole build, so without mruby-enumerator, for one, no method that calls to_enum runs as native code.
// Suites with C of their own are left out: they use files and sockets, which two runs cannot share.
func alsoInWholeBuild(suites []*suite) []*suite {
	for _, s := range suites {
		if s.isolated && len(s.gem.Tests.CFiles) == 0 {
			whole := *s
			whole.name, whole.isolated = s.name+" in the whole build", false
			suites = append(suites, &whole)
		}
	}
	return suites
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func suitesOf(session *pipeline.Session, g *gem.Gem) ([]*suite, error) {
	byFramework := map[framework][]*suite{}
	for _, path := range g.Tests.RubyFiles {
		text, err := gem.ReadText(path)
		if err != nil {
			return nil, err
		}
		s := &suite{name: session.SourceName(g, path), path: path, gem: g, framework: mrbtest}
		// mruby's own tests count on the absence of the gems that they do not ask for.
		s.isolated = g.Bundled && session.SourceRoot == session.Root
		if bytes.Contains(text, []byte("Picotest::Test")) {
			s.framework = picotest
		}
		byFramework[s.framework] = append(byFramework[s.framework], s)
	}
	// Beside picotest files, any others are their fixtures.
	if suites := byFramework[picotest]; suites != nil {
		return suites, nil
	}
	return byFramework[mrbtest], nil
}

// prepare compiles the suite's script, and any C that it needs.
func (s *suite) prepare(ctx context.Context, session *pipeline.Session) (err error) {
	switch s.framework {
	case mrbtest:
		return s.prepareMrbtest(ctx, session)
	case picotest:
		return s.preparePicotest(ctx, session)
	}
	s.script, err = session.Script(ctx, s.path)
	return err
}

func (s *suite) prepareMrbtest(ctx context.Context, session *pipeline.Session) error {
	name, asserts := s.gem.Name, s.gem.Tests.Preload
	if name == gem.CoreName {
		name = "mruby-test"
	}
	if asserts == "" {
		asserts = filepath.Join(session.SourceRoot, "test", "assert.rb")
	}
	prelude := fmt.Appendf(harnessFile("mrbtest.rb"), "GEMNAME = %s\n", target.RubyString(name))
	if arguments := s.gem.Tests.Args; len(arguments) > 0 {
		prelude = append(prelude, "TEST_ARGS = {}\n"...)
		for _, key := range slices.Sorted(maps.Keys(arguments)) {
			prelude = fmt.Appendf(prelude, "TEST_ARGS[%s] = %s\n", target.RubyString(key), target.RubyString(arguments[key]))
		}
	}
	preludePath, err := session.SourceFile(ctx, "twin.rb", prelude)
	if err != nil {
		return err
	}
	if err := s.compile(ctx, session, asserts, preludePath, s.path); err != nil {
		return err
	}
	if s.isolated {
		s.environment = []string{"MRBAOT_GEMS=," + strings.Join(neededGems(s.gem, session.Libraries), ",") + ","}
	}
	s.before = "twin_prepare"
	return s.compileTestDriver(ctx, session)
}

func neededGems(g *gem.Gem, all []*gem.Gem) []string {
	withTests := gem.Gem{Name: g.Name, Dependencies: slices.Concat(g.Dependencies, g.Tests.Dependencies)}
	var names []string
	for _, needed := range withTests.WithDependencies(all) {
		names = append(names, needed.Name)
	}
	return names
}

func (s *suite) compileTestDriver(ctx context.Context, session *pipeline.Session) error {
	headers, err := s.gem.TestHeaders()
	add := func(object string, compileErr error) {
		s.objects = append(s.objects, object)
		if err == nil {
			err = compileErr
		}
	}
	for _, name := range []string{"driver.c", "vformat.c"} {
		add(session.Compile(ctx, filepath.Join(session.SourceRoot, "mrbgems", "mruby-test", name), "-Dmain=mrbtest_main"))
	}
	var flags []string
	for _, source := range s.gem.Tests.CFiles {
		add(session.CompileWith(ctx, s.gem.Tests.CC, source, headers...))
		flags = []string{"-DTWIN_GEM_TEST=mrb_" + s.gem.Identifier() + "_gem_test"}
	}
	add(session.CompileText(ctx, "mrbtest.c", harnessFile("mrbtest.c"), flags...))
	return err
}

func (s *suite) preparePicotest(ctx context.Context, session *pipeline.Session) error {
	if session.Library(target.Picotest) == nil {
		return &diag.Error{
			ID: "no_picotest", At: diag.Position{File: s.path},
			Cause: "this is a picotest suite, and the tree has no " + target.Picotest,
			Fix:   "name a PicoRuby tree with --mruby",
		}
	}
	prelude := fmt.Appendf(harnessFile("picotest_before.rb"), "$LOAD_PATH = [%s]\nrequire \"picotest\"\nrequire %s\n",
		target.RubyString(s.gem.Dir), target.RubyString(cmp.Or(s.gem.Feature, s.gem.Name)))
	before, err := session.SourceFile(ctx, "twin_before.rb", prelude)
	if err != nil {
		return err
	}
	after, err := session.SourceFile(ctx, "twin_after.rb", harnessFile("picotest_after.rb"))
	if err != nil {
		return err
	}
	return s.compile(ctx, session, before, s.path, after)
}

// process is a run of the suite in a program. dir is where a test may leave files behind.
func (s *suite) process(ctx context.Context, session *pipeline.Session, program target.Program, dir string) (process, error) {
	program.Objects, program.Before = slices.Concat(program.Objects, s.objects), s.before
	command, err := session.Command(ctx, program, s.script)
	p := process{command: append(command, s.arguments...), environment: slices.Clone(s.environment)}
	if s.framework != plainScript {
		p.dir = dir
	}
	return p, err
}

func (s *suite) compile(ctx context.Context, session *pipeline.Session, files ...string) (err error) {
	s.script.Name = s.path
	s.script.Bytecode, err = session.Bytecode(ctx, session.Scratch, files...)
	return err
}
