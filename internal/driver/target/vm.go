package target

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/internal/base/cache"
	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/front/gem"
)

// VM is a built libmruby, and the libraries of the programs that are linked against it.
type VM struct {
	Build
	Tree *Tree
	// Gem is the library that was asked for, or nil.
	Gem *gem.Gem
	// Named lists every library that was asked for. Gem is the last.
	Named []*gem.Gem
	// ID changes whenever the library's content does.
	ID cache.Key
	// Scratch takes the products that only this Gem needs. It starts as the user's cache.
	Scratch cache.Store

	inArchive map[string]bool // libraries whose Entry is in libmruby
	added     map[string]bool // libraries whose Ruby is not
}

// Picotest is the gem that holds PicoRuby's test framework.
const Picotest = "picoruby-picotest"

// VM builds what it takes to run g, which may be nil. withTests adds what g's tests need.
//
// A gem that is all Ruby, and has only such dependencies beyond the config's gems, shares the
// config's own VM. Others get a VM that has their C in it, though still not their Ruby.
func (t *Tree) VM(ctx context.Context, g *gem.Gem, withTests bool) (*VM, error) {
	if g == nil {
		return t.VMWith(ctx, nil, withTests)
	}
	return t.VMWith(ctx, []*gem.Gem{g}, withTests)
}

// VMWith is VM for any number of gems.
func (t *Tree) VMWith(ctx context.Context, gems []*gem.Gem, withTests bool) (*VM, error) {
	t, configured, wanted, err := t.describeWith(ctx, gems, withTests)
	if err != nil {
		return nil, err
	}
	plan, err := t.plan(configured, wanted)
	if err != nil {
		return nil, err
	}
	built, id, err := t.buildVM(ctx, plan)
	if err != nil {
		return nil, err
	}
	vm := &VM{Build: *built, Tree: t, ID: id, Scratch: t.store, inArchive: map[string]bool{}, added: map[string]bool{}}
	vm.adopt(wanted.Libraries, built, plan)
	for _, g := range gems {
		if err := vm.choose(g, configured); err != nil {
			return nil, err
		}
		vm.Named = append(vm.Named, vm.Gem)
	}
	return vm, nil
}

// describeWith describes the config's build without the gems and with them, and gives the tree to build.
func (t *Tree) describeWith(ctx context.Context, gems []*gem.Gem, withTests bool) (_ *Tree, configured, wanted *Build, err error) {
	configured, err = t.describe(ctx, newRequest())
	if err != nil {
		return nil, nil, nil, err
	}
	wanted, r := configured, newRequest()
	for _, g := range gems {
		if g.Spec != "" {
			r.Gems = append(r.Gems, filepath.ToSlash(g.Dir))
		}
	}
	if len(r.Gems) > 0 {
		if withTests {
			r.Tested = slices.Clone(r.Gems)
			if picotest := filepath.Join(t.Root, "mrbgems", Picotest); cache.StampOf(picotest).IsDir {
				r.Gems = append(r.Gems, filepath.ToSlash(picotest))
			}
		}
		if wanted, err = t.describe(ctx, r); err != nil {
			return nil, nil, nil, err
		}
	}
	if replaced := t.replacing(gems, configured, wanted); replaced != nil {
		return replaced.describeWith(ctx, gems, withTests)
	}
	return t, configured, wanted, nil
}

// replacing gives a tree whose config has the named gems instead of their namesakes, or nil if there are none.
// Many gems are older than the bundled gem of their name. A config that the user wrote is left as it is.
func (t *Tree) replacing(gems []*gem.Gem, configured, wanted *Build) *Tree {
	if t.options.Config != "" || t.replacements != nil {
		return nil
	}
	replaced := *t
	for _, library := range wanted.Libraries {
		named := slices.ContainsFunc(gems, func(g *gem.Gem) bool { return g.Dir == filepath.Clean(library.Dir) })
		if namesake := configured.Library(library.Name); named && namesake != nil && namesake.Dir != library.Dir {
			replaced.replacements = append(replaced.replacements, library.Dir)
		}
	}
	if replaced.replacements == nil {
		return nil
	}
	return &replaced
}

// plan is what rake has to build.
type plan struct {
	request request
	key     cache.Key
}

func (t *Tree) plan(configured, wanted *Build) (plan, error) {
	key, err := t.key()
	if err != nil {
		return plan{}, err
	}
	generated := func(g *gem.Gem) bool {
		return g.GeneratesRuby || slices.ContainsFunc(g.RubyFiles, func(path string) bool {
			return within(path, filepath.Dir(filepath.Dir(wanted.Archive))) || cache.StampOf(path).Content == ""
		})
	}
	changesFlags := !slices.Equal(configured.CC, wanted.CC) || !slices.Equal(configured.Linker.Command, wanted.Linker.Command) ||
		!slices.Equal(configured.Linker.Libraries, wanted.Linker.Libraries)
	needed := map[string]bool{}
	for _, g := range wanted.Libraries {
		if configured.Library(g.Name) == nil && (g.HasObjects || changesFlags || generated(g)) {
			for _, dependency := range g.WithDependencies(wanted.Libraries) {
				needed[dependency.Name] = configured.Library(dependency.Name) == nil
			}
		}
	}

	r := newRequest()
	for _, g := range configured.Libraries {
		key = key.With(g.Name).With(g.RubyFiles...).With(g.CFiles...)
	}
	for _, g := range wanted.Libraries {
		if !needed[g.Name] {
			continue
		}
		r.Gems = append(r.Gems, g.Dir)
		key = key.With(g.Name, g.Dir).With(g.CFiles...)
		if generated(g) {
			// Only the plugin that ran the gem's tasks has seen what they read.
			key = key.With(g.RubyFiles...).With(string(pluginKey()))
		} else {
			r.WithoutRuby = append(r.WithoutRuby, g.Name)
		}
	}
	compilerKey, err := keyOfCompiler(wanted.CC)
	return plan{r, key.With(wanted.CC...).With(string(compilerKey))}, err
}

// keyOfCompiler changes when a compiler is upgraded, also behind a wrapper such as ccache or distcc.
func keyOfCompiler(command []string) (cache.Key, error) {
	first, err := FindTool(command[0])
	if err != nil {
		return "", err
	}
	key, err := cache.KeyOfProgram(first)
	for _, word := range command[1:] {
		if strings.HasPrefix(word, "-") {
			break
		}
		if wrapped, notFound := exec.LookPath(word); notFound == nil {
			more, unreadable := cache.KeyOfProgram(wrapped)
			key, err = key.With(string(more)), errors.Join(err, unreadable)
		}
	}
	return key, err
}

// adopt lists the wanted libraries, with the paths of the real build for what rake put in it.
func (vm *VM) adopt(wanted []*gem.Gem, built *Build, p plan) {
	vm.Libraries = wanted
	for _, g := range wanted {
		actual := built.Library(g.Name)
		vm.added[g.Name] = actual == nil || slices.Contains(p.request.WithoutRuby, g.Name)
		g.Tests.CC = built.CC
		if actual == nil {
			continue
		}
		vm.inArchive[g.Name] = actual.HasLoader
		if actual.Tests.CC != nil {
			g.Tests.CC = actual.Tests.CC
		}
		if !vm.added[g.Name] {
			g.RubyFiles = actual.RubyFiles
		}
	}
}

// hasSpecification tells a gem that rake has passed over for a namesake from one that it found nothing in.
func hasSpecification(g *gem.Gem) bool {
	text, _ := gem.ReadText(g.Spec)
	return specification.Match(text)
}

var specification = regexp.MustCompile(`(?m)^[^#\n]*Specification`)

// choose sets vm.Gem. A gem without a specification is one that rake knows nothing of.
func (vm *VM) choose(g *gem.Gem, configured *Build) error {
	name := g.Name
	if g.Spec == "" {
		vm.Gem = g
		if vm.Library(name) == nil {
			vm.Libraries, vm.added[name] = append(vm.Libraries, g), true
			return nil
		}
	} else if i := slices.IndexFunc(vm.Libraries, func(other *gem.Gem) bool { return other.Spec != "" && filepath.Clean(other.Dir) == g.Dir }); i >= 0 {
		vm.Gem, name = vm.Libraries[i], vm.Libraries[i].Name
		if namesake := configured.Library(name); namesake == nil || namesake.Dir == vm.Gem.Dir {
			return nil
		}
	} else if !hasSpecification(g) {
		return &diag.Error{
			ID: "no_specification", At: diag.Position{File: g.Spec},
			Cause: "this file specifies no gem",
			Fix:   `give it a block MRuby::Gem::Specification.new("NAME") do |spec| ... end`,
		}
	}
	return &diag.Error{
		ID: "gem_clash", At: diag.Position{File: g.Dir},
		Cause: fmt.Sprintf("the build already has another gem named %s", name),
		Fix:   "name the gem that the build uses, or give --config a build config without it",
	}
}
