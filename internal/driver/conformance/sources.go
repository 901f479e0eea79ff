package conformance

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/internal/base/cache"
)

// Sources are the files of a tree that decide what its VM does.
type Sources struct {
	files       []sourceFile
	fingerprint cache.Key
}

type sourceFile struct {
	name string // within the tree
	text []byte
}

// notInTheVM matches mruby's own gems that are programs, tests or the compiler. Bytecode is mrbaot's input, so any will do.
var notInTheVM = regexp.MustCompile(`^mruby-(bin-|test|compiler)`)

var sourceSuffixes = []string{".c", ".h", ".inc", ".rb"}

// ReadSources reads the core and mruby's own gems. In PicoRuby, the VM's sourceRoot is a folder of the tree at root.
func ReadSources(root, sourceRoot string) (Sources, error) {
	folders := []string{"include", "src"}
	gems, _ := os.ReadDir(filepath.Join(sourceRoot, "mrbgems")) // a tree need not have any
	for _, g := range gems {
		if g.IsDir() && !notInTheVM.MatchString(g.Name()) {
			dir := "mrbgems/" + g.Name()
			folders = append(folders, dir+"/include", dir+"/src", dir+"/mrblib")
		}
	}
	var s Sources
	for _, folder := range folders {
		if err := s.add(sourceRoot, folder); err != nil {
			return Sources{}, err
		}
	}
	if err := s.add(root, "mrblib"); err != nil {
		return Sources{}, err
	}
	s.fingerprint = fingerprintOf(s.files)
	return s, nil
}

func (s *Sources) add(root, folder string) error {
	tree := os.DirFS(root)
	return fs.WalkDir(tree, folder, func(name string, entry fs.DirEntry, err error) error {
		if os.IsNotExist(err) {
			return nil
		}
		if err != nil || entry.IsDir() || strings.HasPrefix(entry.Name(), ".") || !slices.Contains(sourceSuffixes, filepath.Ext(name)) {
			return err
		}
		text, err := fs.ReadFile(tree, name)
		if bytes.IndexByte(text, '\r') >= 0 {
			text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
		}
		s.files = append(s.files, sourceFile{name, bytes.TrimPrefix(text, []byte("\uFEFF"))})
		return err
	})
}

// Fingerprint is the same for two copies of a tree, wherever they are and however their lines end.
func (s Sources) Fingerprint() cache.Key { return s.fingerprint }

func fingerprintOf(files []sourceFile) cache.Key {
	hash := sha256.New()
	for _, file := range files {
		fmt.Fprintf(hash, "%s %d\n", file.name, len(file.text))
		hash.Write(file.text)
	}
	return cache.KeyOf(string(hash.Sum(nil)))
}

// Mentions reports whether the C has a word, such as a macro's name.
func (s Sources) Mentions(word string) bool {
	pattern := regexp.MustCompile(`\b` + regexp.QuoteMeta(word) + `\b`)
	return slices.ContainsFunc(s.files, func(file sourceFile) bool {
		return filepath.Ext(file.name) != ".rb" && bytes.Contains(file.text, []byte(word)) && pattern.Match(file.text)
	})
}

var comparedNumber = regexp.MustCompile(`(?:[=!<>]=|[^<>][<>]|case) *(-?[1-9]\d{2,8})\b[^.]`)

// Literals lists the larger numbers that the C compares something with. A rule is likeliest to change at one of those.
func (s Sources) Literals() []string {
	const most = 200
	var literals []string
	for _, file := range s.files {
		if filepath.Ext(file.name) != ".c" {
			continue
		}
		for _, match := range comparedNumber.FindAllSubmatch(file.text, -1) {
			if literal := string(match[1]); !slices.Contains(literals, literal) {
				literals = append(literals, literal)
			}
		}
	}
	return literals[:min(len(literals), most)]
}
