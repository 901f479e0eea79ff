package profile

import (
	"bytes"
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/target"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
)

const planted = "testdata/planted.rb"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, script string, options target.Options) *pipeline.Session {
	t.Helper()
	session, err := pipeline.OpenProgram(t.Context(), pipeline.SourcesOf("", script), options, false)
	check(t, err)
	return session
}

var (
	bytecode = pipeline.BuildOptions{Options: pipeline.Options{Variant: aotgen.Bytecode}}
	compiled = pipeline.BuildOptions{Options: pipeline.Options{Variant: aotgen.AOT}}
)

// profilePlanted also checks that the script prints what it does without the sampler.
func profilePlanted(t *testing.T, options target.Options, build pipeline.BuildOptions, arguments string) *Profile {
	t.Helper()
	session := open(t, planted, options)
	build.CFlags = []string{"-g"}
	var plain, sampled bytes.Buffer
	in := pipeline.Invocation{Script: planted, Arguments: strings.Fields(arguments), Stdout: &plain, Stderr: &plain}
	_, err := session.Run(t.Context(), build, in)
	check(t, err)
	in.Stdout, in.Stderr = &sampled, &sampled
	p, status, err := Run(t.Context(), session, build, in)
	check(t, err)
	if status != 0 || sampled.String() != plain.String() {
		t.Fatalf("status %d and output %q, want 0 and %q", status, &sampled, &plain)
	}
	return p
}

func checkPlanted(t *testing.T, p *Profile, runner Kind) {
	t.Helper()
	summary := p.Summarize()
	t.Log("\n" + p.Text(true))
	if first := summary.Methods[0].Name; first != "Planted.compute" {
		t.Errorf("%s comes first", first)
	}
	for name, kind := range map[string]Kind{"Planted.compute": runner, "Planted.mix": runner, "Planted.in_c": CMethods, "Planted.collect": GC} {
		i := slices.IndexFunc(summary.Methods, func(row Row) bool { return row.Name == name })
		if i < 0 || summary.Methods[i].Own[kind] < 0.25*summary.Methods[i].Own.Sum() {
			t.Errorf("%s does not spend its time in %s", name, kind)
		}
	}
	if !slices.ContainsFunc(summary.CMethods, func(row Row) bool { return row.Name == "String#tr" }) {
		t.Error("String#tr is not among the C methods")
	}
	isOnHotLine := func(s Sample) bool {
		return len(s.Stack) > 1 && s.Stack[0].Line == 10 && strings.HasSuffix(s.Stack[0].File, planted)
	}
	if !slices.ContainsFunc(p.Samples, isOnHotLine) {
		t.Error("no sample is on the hot line, above its caller")
	}
}

func TestOnTheHost(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		checkPlanted(t, profilePlanted(t, tree.Options(), bytecode, "1000 1500 1500"), Interpreter)
		checkPlanted(t, profilePlanted(t, tree.Options(), compiled, "3000 15000 1500"), Native)
	})
}

func TestAScriptThatIsCompiledInParts(t *testing.T) {
	large := compiled
	large.Parts = 5
	checkPlanted(t, profilePlanted(t, testvm.Default.Options(), large, "3000 15000 1500"), Native)
}

func TestOnTheBoard(t *testing.T) {
	options := testvm.Default.Options()
	options.Target = "pico2_w"
	checkPlanted(t, profilePlanted(t, options, bytecode, "15 400 150"), Interpreter)
	checkPlanted(t, profilePlanted(t, options, compiled, "15 8000 150"), Native)
}

// interrupter cancels when the script first prints.
type interrupter struct{ cancel context.CancelFunc }

func (i interrupter) Write(text []byte) (int, error) {
	i.cancel()
	return len(text), nil
}

// The sampler meets frames that are being moved, and classes that are being freed.
func TestEndlessAndRestlessScript(t *testing.T) {
	script := testvm.WriteGem(t, `
def dive(depth) depth == 0 ? Class.new { def to_s() "x" end }.new.to_s : dive(depth - 1) end
rounds = 0
while true
  Fiber.new { dive(100) }.resume
  $stderr.puts "enough" if (rounds += 1) == 20_000
end`, "")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	in := pipeline.Invocation{Script: script, Stdout: io.Discard, Stderr: interrupter{cancel}}
	p, status, err := Run(ctx, open(t, script, testvm.Default.Options()), bytecode, in)
	check(t, err)
	if status != 130 || p.Summarize().Methods[0].Name != "Object#dive" {
		t.Errorf("status %d, with\n%s", status, p.Text(true))
	}
}

func TestPprofKeepsEverything(t *testing.T) {
	stack := []Frame{{"A#b", "a.rb", 3}, {"<main>", "main.rb", 1}}
	want := &Profile{Unit: Instructions, Period: 10, IsOfBytecode: true, Samples: []Sample{
		{Kind: Native, Stack: stack, Count: 2, Cost: 20},
		{Kind: GC, Stack: stack, CMethod: "String#*", Count: 1, Cost: 10},
		{Kind: CMethods, Stack: stack[1:], CMethod: "Kernel#puts", Count: 1, Cost: 30},
	}}
	data, err := want.Pprof()
	check(t, err)
	dir := testvm.WriteFiles(t, map[string]string{"whole": string(data), "cut": string(data[:len(data)/2]), "empty": ""})
	got, err := Read(filepath.Join(dir, "whole"))
	check(t, err)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	for _, name := range []string{"cut", "empty"} {
		_, err := Read(filepath.Join(dir, name))
		if problem, ok := errors.AsType[*diag.Error](err); !ok || problem.ID != "profile_format" {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestRecordingThatIsCutShort(t *testing.T) {
	var data []byte
	for _, word := range []byte{startRecord, 9, frameRecord, 0, 0, 7, 1, 'm', 0, sampleRecord, 1, 1, 5, 1, 0} {
		data = append(data, word, 0, 0, 0)
	}
	whole := readRecording(data, 4)
	if len(whole.samples) != 1 || whole.samples[0].frames[0].Frame != (Frame{Method: "m", Line: 7}) {
		t.Errorf("got %+v", whole)
	}
	for size := range len(data) {
		if samples := readRecording(data[:size], 4).samples; len(samples) > 0 {
			t.Errorf("%d bytes give %+v", size, samples)
		}
	}
}
