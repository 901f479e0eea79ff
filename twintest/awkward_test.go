//go:build matrix

// These tests need a VM of their own, so `go tool mage twin` runs them, and plain `go test` does not.

package twintest

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
)

type awkwardCase struct {
	file   string
	native []string // methods that must run natively
	direct []string // text on whose lines the VM must never make a call
}

var awkwardCases = []awkwardCase{
	{
		"calls/gem.rb",
		[]string{"Calls#in_loop", "Calls#inlined", "Calls#down", "Calls#sharing", "Calls#under_c", "Calls#after_hook"},
		[]string{"device.act(i) + device.act(i + 1)", "Awkward.count_to(7)"},
	},
	{"closures/gem.rb", []string{"Closures#counter", "Closures#nested", "Closures#repeat"}, []string{"device.act(", "up.call"}},
	{"sends/gem.rb", []string{"Sends::User#areas", "Sends::User#fits"}, []string{"device.act(i) + sides", "device.echo("}},
	{"waits/gem.rb", []string{"Waits#polling", "Waits#in_while"}, []string{"device.act("}},
	{"regions.rb", []string{"<main>"}, []string{"device.act("}},
}

func TestAwkwardCallees(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		for _, c := range awkwardCases {
			t.Run(c.file, func(t *testing.T) {
				t.Parallel()
				c.check(t, tree)
			})
		}
	})
}

func (c awkwardCase) check(t *testing.T, tree testvm.Tree) {
	path := testvm.Testdata("awkward", c.file)
	options := Options{Build: on(tree), NoBisect: true}
	options.CFlags = []string{"-O0"} // the matrix optimises
	for _, name := range []string{"methods", "reader", "trial.rb"} {
		options.Gems = append(options.Gems, testvm.Testdata("awkward", name))
	}
	if strings.HasSuffix(c.file, "gem.rb") {
		options.Script, options.PlainScript = "main.rb", true
	}
	result := runOne(t, path, options)
	if !result.Passed || result.Suites[0].Tests[0].Outcome != Pass {
		t.Fatal("want the script to end well, and alike in all variants")
	}

	stats := result.Coverage[1].stats
	for _, name := range c.native {
		ran := func(m pipeline.MethodStats) bool { return m.Name == name && m.Ran() }
		if !slices.ContainsFunc(stats.Methods, ran) {
			t.Errorf("%s never ran natively", name)
		}
	}
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(string(source), "\n")
	for _, exit := range stats.Exits {
		if exit.Reason != report.CallsVM || !strings.HasSuffix(path, exit.File) {
			continue
		}
		isOnLine := func(text string) bool { return strings.Contains(lines[exit.Line-1], text) }
		if slices.ContainsFunc(c.direct, isOnLine) {
			t.Errorf("the VM made a call that should be direct: %+v", exit)
		}
	}
}
