package oracle

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mrbaot/mrbaot/internal/driver/testvm"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// subject is a gem that is loaded into a model.
type subject struct {
	program *program.Program
	lib     *program.Library
	inputs  Inputs
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	text, err := os.ReadFile(path)
	check(t, err)
	return text
}

func loadText(t testing.TB, tree testvm.Tree, ruby, signatures string) subject {
	p, lib := tree.Load(t, ruby)
	return subject{p, lib, Inputs{
		Sources:    []File{{Name: "test.rb", Text: []byte(ruby)}},
		Signatures: []File{{Name: "test.rbs", Text: []byte(signatures)}},
	}}
}

// loadSample loads the one Ruby file of a case or benchmark, with its signatures.
func loadSample(t testing.TB, tree testvm.Tree, dir string) subject {
	name := filepath.Base(dir)
	return loadText(t, tree, string(readFile(t, filepath.Join(dir, "mrblib", name+".rb"))), string(readFile(t, filepath.Join(dir, "sig", name+".rbs"))))
}

func samples(t testing.TB, group string) []string {
	dirs, err := filepath.Glob(testvm.Testdata(group, "*", "sig"))
	if check(t, err); len(dirs) == 0 {
		t.Fatal("there are no samples in", group)
	}
	for i, dir := range dirs {
		dirs[i] = filepath.Dir(dir)
	}
	return dirs
}

func (s subject) withoutSignatures() subject {
	s.inputs.Signatures = nil
	return s
}

func (s subject) infer(t testing.TB) *Table {
	t.Helper()
	table, err := Infer(s.program, s.lib, s.inputs)
	check(t, err)
	return table
}

func (s subject) read(data []byte) (*Table, error) {
	return ReadJSON("types.json", data, s.program, s.lib, s.inputs)
}

func toJSON(t testing.TB, table *Table) []byte {
	var text bytes.Buffer
	check(t, table.WriteJSON(&text))
	return text.Bytes()
}

// factAt finds the last site on a line with a name or, as yield and super have none, a kind.
func factAt(t testing.TB, table *Table, line int, name string) (fact types.Fact) {
	t.Helper()
	found := false
	for _, site := range table.sites {
		if site.Line == line && (site.Name == name || strings.EqualFold(string(site.Kind), name+"Node")) {
			fact, found = table.facts[site.Key], true
		}
	}
	if !found {
		t.Errorf("line %d has nothing named %s", line, name)
	}
	return fact
}

func wantError(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}
