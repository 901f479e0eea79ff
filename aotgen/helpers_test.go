package aotgen_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/goccy/go-json"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/aotgen/passes"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
)

func TestMain(m *testing.M) {
	passes.VerifyEach = true
	os.Exit(m.Run())
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, tree testvm.Tree, gem string) *pipeline.Session {
	t.Helper()
	session, err := pipeline.Open(t.Context(), gem, tree.Options(), false)
	check(t, err)
	return session
}

// generate goes around the cache, so that the generator runs.
func generate(t *testing.T, tree testvm.Tree, gem string, options pipeline.Options) *aotgen.Output {
	t.Helper()
	session := open(t, tree, gem)
	output, err := session.Compiler.Generate(t.Context(), session.Gem, options)
	check(t, err)
	return output
}

func method(t *testing.T, output *aotgen.Output, name string) report.Method {
	t.Helper()
	i := slices.IndexFunc(output.Manifest.Methods, func(m report.Method) bool { return m.Name == name })
	if i < 0 {
		t.Fatalf("the manifest lacks %s", name)
	}
	return output.Manifest.Methods[i]
}

// run gives what the script prints, and what native code counted.
func run(t *testing.T, session *pipeline.Session, options pipeline.BuildOptions, script string) (string, pipeline.Stats) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	file := filepath.Join(t.TempDir(), "stats.json")
	status, err := session.Run(t.Context(), options, pipeline.Invocation{Script: script, Stdout: &stdout, Stderr: &stderr, StatsFile: file})
	if check(t, err); status != 0 {
		t.Fatalf("exit status %d: %s", status, &stderr)
	}
	var stats pipeline.Stats
	text, err := os.ReadFile(file)
	check(t, err)
	check(t, json.Unmarshal(text, &stats))
	return stdout.String(), stats
}

func variant(v aotgen.Variant) pipeline.BuildOptions {
	return pipeline.BuildOptions{Options: pipeline.Options{Variant: v}}
}

func exits(stats pipeline.Stats, reasons ...report.Reason) (count uint64) {
	for _, exit := range stats.Exits {
		if len(reasons) == 0 || slices.Contains(reasons, exit.Reason) {
			count += exit.Count
		}
	}
	return count
}
