package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mrbaot/mrbaot/internal/driver/target"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
)

// These tests take the build configs and settings out of the docs, and give them to rake as they stand.

var (
	rubyBlock     = regexp.MustCompile("(?s)```ruby\n(.*?)```")
	aboutBuilds   = regexp.MustCompile(`MRuby::|conf\.|spec\.|mrbaot plugin`)
	inlineSetting = regexp.MustCompile("`(conf\\.aot(?: [^`]*[^`:])?|spec\\.aot\\w* = [^`]+)`")
	listedGems    = regexp.MustCompile(`gems: %w\[(.*?)\]`)
	askedInBlock  = regexp.MustCompile(`"([\w-]+)"\) \{ \|spec\| spec\.aot = true`)
)

const requireLine = "require `mrbaot plugin`.chomp\n"

// excerpt is Ruby from a page of the docs.
type excerpt struct{ page, text string }

// excerpts gives the first group of each match in the README and the docs. The guides have a test of their own.
func excerpts(t *testing.T, pattern *regexp.Regexp) []excerpt {
	pages, err := filepath.Glob("../../docs/*.md")
	check(t, err)
	pages = slices.DeleteFunc(pages, func(page string) bool { return slices.Contains(guides, filepath.Base(page)) })
	var found []excerpt
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		check(t, err)
		for _, match := range pattern.FindAllStringSubmatch(string(text), -1) {
			found = append(found, excerpt{filepath.Base(page), match[1]})
		}
	}
	return found
}

// project is a reader's directory, with the files that the docs take for granted.
type project struct {
	dir string
	vm  *target.VM
}

// lendMrbc spares each build an mrbc of its own, which would double its time.
const lendMrbc = `MRuby::Lockfile.disable
MRuby::Build.prepend(Module.new do
  def toolchain(*)
    self.mrbcfile = ENV.fetch("LENT_MRBC")
    super
  end
end)
load "#{__dir__}/build_config.rb"
`

const sumRuby = `module Sum
  #: (Integer) -> Integer
  def self.to(n)
    total = 0
    n.times { |i| total += i }
    total
  end
end
`

func newProject(t *testing.T, gemSpec string) project {
	dir := testvm.WriteFiles(t, map[string]string{
		"config.rb":            lendMrbc,
		"my-gem/mrbgem.rake":   gemSpec,
		"my-gem/mrblib/sum.rb": sumRuby,
		"main.rb":              "puts Sum.to(11)\n",
		"stats.json":           `{"methods": [{"gem": "my-gem", "name": "Sum.to", "entries": 1, "saved": 1000}]}`,
	})
	return project{dir, testvm.Default.VM(t, "")}
}

func (p project) write(t *testing.T, name, text string) {
	path := filepath.Join(p.dir, name)
	check(t, os.MkdirAll(filepath.Dir(path), 0o777))
	check(t, os.WriteFile(path, []byte(text), 0o666))
	// Configs differ only in their gems' settings, so they share the VM's objects.
	longAgo := time.Unix(1e9, 0)
	check(t, os.Chtimes(path, longAgo, longAgo))
}

func (p project) run(t *testing.T, command ...string) string {
	t.Helper()
	process := exec.CommandContext(t.Context(), command[0], command[1:]...)
	process.Dir = p.dir
	process.Env = append(os.Environ(),
		"MRUBY_CONFIG="+filepath.Join(p.dir, "config.rb"),
		"MRUBY_BUILD_DIR="+filepath.Join(p.dir, "build"),
		"INSTALL_DIR="+filepath.Join(p.dir, "bin"),
		"LENT_MRBC="+p.vm.Mrbc,
		"CFLAGS=-O0 -DMRBAOT_STATS")
	output, err := process.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command[0], err, output)
	}
	return string(output)
}

func (p project) rake(t *testing.T, config, flag string) string {
	t.Helper()
	p.write(t, "build_config.rb", config)
	return p.run(t, "rake", flag, "--rakefile", filepath.Join(p.vm.Root, "Rakefile"))
}

// gemsAskedFor lists the gems that a reader of the config expects to be compiled.
func gemsAskedFor(config string) []string {
	var names []string
	if strings.Contains(config, "my-gem") {
		names = append(names, "my-gem")
	}
	for _, match := range slices.Concat(listedGems.FindAllStringSubmatch(config, -1), askedInBlock.FindAllStringSubmatch(config, -1)) {
		names = append(names, strings.Fields(match[1])...)
	}
	return names
}

func TestEveryConfigInTheDocsBuilds(t *testing.T) {
	t.Parallel()
	var configs []excerpt
	var gemSpecs []string
	for _, block := range excerpts(t, rubyBlock) {
		switch {
		case strings.Contains(block.text, "Build.new"):
			configs = append(configs, block)
		case strings.Contains(block.text, `Specification.new("my-gem")`):
			gemSpecs = append(gemSpecs, block.text)
		case block.text != requireLine && aboutBuilds.MatchString(block.text):
			t.Errorf("%s has a part of a config, which nothing can run:\n%s", block.page, block.text)
		}
	}
	if len(configs) < 3 || len(gemSpecs) != 1 {
		t.Fatalf("found %d configs and %d specifications of my-gem", len(configs), len(gemSpecs))
	}

	p := newProject(t, gemSpecs[0])
	for _, config := range configs {
		t.Run(config.page, func(t *testing.T) {
			output := p.rake(t, config.text, "--multitask")
			if strings.Contains(output, "[unused_setting]") {
				t.Errorf("a setting has no effect:\n%s", output)
			}
			for _, name := range gemsAskedFor(config.text) {
				if !regexp.MustCompile(name + `: [1-9]\d* of \d+ methods native`).MatchString(output) {
					t.Errorf("nothing of %s is native:\n%s", name, output)
				}
			}
			if strings.Contains(config.text, "CrossBuild") {
				return
			}
			printed := p.run(t, filepath.Join(p.dir, "bin", "mruby"), "main.rb")
			if !strings.Contains(printed, "55\n") || !strings.Contains(printed, `"Sum.to","entries":1,"completions":1`) {
				t.Errorf("Sum.to did not run as native code:\n%s", printed)
			}
		})
	}
}

// Each setting in a sentence or a table goes into a config, whose tasks rake then lists.
func TestEverySettingInTheDocsIsTaken(t *testing.T) {
	t.Parallel()
	const gemSpec = `MRuby::Gem::Specification.new("%s") { |spec| spec.license = spec.author = "test" }`
	p := newProject(t, fmt.Sprintf(gemSpec, "my-gem"))
	seen := map[string]bool{}
	for _, setting := range excerpts(t, inlineSetting) {
		if seen[setting.text] {
			continue
		}
		seen[setting.text] = true

		inBlock, inBuild := "", setting.text
		if strings.HasPrefix(setting.text, "spec.") {
			inBlock, inBuild = setting.text, "conf.aot"
		}
		names := gemsAskedFor(setting.text)
		for _, name := range names {
			p.write(t, name+"/mrbgem.rake", fmt.Sprintf(gemSpec, name))
			p.write(t, name+"/mrblib/sum.rb", sumRuby)
			inBuild += fmt.Sprintf("\nconf.gem %q", name)
		}
		config := fmt.Sprintf("MRuby::Build.new do |conf|\nconf.toolchain\nconf.gem('my-gem') { |spec| spec.aot = true; %s }\n%s\nend\n", inBlock, inBuild)
		tasks := p.rake(t, requireLine+config, "--prereqs")
		for _, name := range append(names, "my-gem") {
			isCompiled := strings.Contains(tasks, "/mrbaot/gems/"+name+"/")
			if isCompiled == (setting.text == "spec.aot = false") {
				t.Errorf("%s: with %s, whether %s is compiled is %v", setting.page, setting.text, name, isCompiled)
			}
		}
	}
	if len(seen) < 8 {
		t.Errorf("found only %v", seen)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
