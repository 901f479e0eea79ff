package pipeline

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/internal/base/cache"
	"github.com/mrbaot/mrbaot/internal/driver/target"
	"github.com/mrbaot/mrbaot/internal/front/gem"
)

var compilerKey = sync.OnceValues(func() (cache.Key, error) {
	executable, err := os.Executable()
	if err != nil {
		return "", err
	}
	return cache.KeyOfProgram(executable)
})

// Generate is Compiler.Generate, cached.
func (s *Session) Generate(ctx context.Context, g *gem.Gem, options Options) (*aotgen.Output, error) {
	if options.KeepSSA {
		return s.Compiler.Generate(ctx, g, options)
	}
	key, err := s.generatedKey(g, options)
	if err != nil {
		return nil, err
	}
	dir, err := s.Scratch.Entry(ctx, target.KindGenerated, key, func(dir string) error {
		output, err := s.Compiler.Generate(ctx, g, options)
		if err != nil {
			return err
		}
		return errors.Join(WriteParts(dir, g, output.Parts), writeGenerated(dir, g, output))
	})
	if err != nil {
		return nil, err
	}
	output, err := ReadGenerated(dir, g)
	if err != nil {
		return nil, err
	}
	output.Parts, err = readParts(dir, g)
	return output, err
}

func (s *Session) generatedKey(g *gem.Gem, options Options) (cache.Key, error) {
	key, err := s.modelKey()
	if err != nil {
		return "", err
	}
	chosen, err := JSON(withGemSettings(g, options))
	if err != nil {
		return "", err
	}
	key = key.With(g.Name, s.Compiler.spinelKey(g, options), string(chosen), fmt.Sprint(s.Compiler.VM.Findings))
	key = key.With(fmt.Sprint(s.Compiler.isWholeProgram))
	own, dependencies, err := s.Compiler.signatureFiles(g)
	if err != nil {
		return "", err
	}
	inputs := append(slices.Concat(own, dependencies), typesFile(g, options))
	for _, other := range s.Compiler.adoptedBy(g) {
		key = key.With(s.Compiler.spinelKey(other, options.ForOtherGems()))
		inputs = append(inputs, other.Settings.Types)
	}
	return withFiles(key, slices.DeleteFunc(inputs, func(path string) bool { return path == "" }))
}

// modelKey changes with anything that the model of the program is made from.
func (s *Session) modelKey() (cache.Key, error) {
	key, err := compilerKey()
	if err != nil {
		return "", err
	}
	key = key.With(string(s.ID))
	for _, library := range s.Libraries {
		// One gem's settings say what of it may be inlined into another.
		settings, err := JSON(library.Settings)
		if err != nil {
			return "", err
		}
		key = key.With(library.Name, string(settings), fmt.Sprint(library.IsMain))
		if key, err = withFiles(key, library.RubyFiles); err != nil {
			return "", err
		}
	}
	return key, nil
}

func withFiles(key cache.Key, paths []string) (_ cache.Key, err error) {
	for _, path := range paths {
		if key, err = key.WithFiles(path); err != nil {
			return "", gem.Unreadable(path, err)
		}
	}
	return key, nil
}
