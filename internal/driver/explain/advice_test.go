package explain

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
)

// runCases gives the advice that each method of testdata/advice/before.rb has to draw.
var runCases = map[string]string{
	"wrong_type":       adviceFor(report.WrongType),
	"overflow":         adviceFor(report.Overflow),
	"divisor":          adviceDivisor,
	"domain":           adviceFor(report.OutOfDomain),
	"some_values":      adviceFor(report.OutOfDomain),
	"hash_key":         adviceHashKey,
	"default_proc":     adviceHashKey,
	"raises":           adviceFor(report.Raises),
	"call_in_loop":     adviceFor(report.CallsVM),
	"unknown_receiver": adviceReceiver,
	"outsider":         adviceOutsider,
	"interpolated":     adviceInterpolated,
	"yields":           adviceBlock,
	"instruction":      adviceFor(report.Instruction),
	"depth":            adviceFor(report.Depth),
	"redefinition":     adviceRedefinition,
	"allocation":       adviceAllocation,
	"checksum":         adviceBytes,
}

// fixesFor lists what a report says to do about a method's costs in a run.
func fixesFor(r *Report, m *method) (fixes []string) {
	for found := range r.findingsByCount() {
		if found.Method == m.Name {
			fixes = append(fixes, found.Fix)
		}
	}
	for _, remark := range m.remarks {
		if remark.Kind == report.Allocates {
			fixes = append(fixes, remark.advice())
		}
	}
	return fixes
}

func TestAdviceRemovesTheCost(t *testing.T) {
	t.Parallel()
	var options pipeline.BuildOptions
	options.Variant = aotgen.Widened
	before := explainRun(t, "testdata/advice/before.rb", "testdata/advice/before_main.rb", options)
	after := explainRun(t, "testdata/advice/after.rb", "testdata/advice/after_main.rb", options)
	for name, advice := range runCases {
		if fixes := fixesFor(before, before.current("Advice."+name)); !slices.Contains(fixes, advice) {
			t.Errorf("%s gets %q, want %q", name, fixes, advice)
		}
		m := after.current("Advice." + name)
		allocates := slices.ContainsFunc(m.remarks, func(remark remark) bool { return remark.Kind == report.Allocates })
		if allocates && advice == adviceBytes {
			t.Errorf("%s still allocates", name)
		}
		if !m.counts.Ran() || m.counts.Declined > 0 || m.exitsTaken() > 0 || slices.Contains(fixesFor(after, m), advice) {
			t.Errorf("%s, with the advice followed: %s; %v", name, m.describeCounts(), m.exits)
		}
	}
}

func TestCountsNameTheGuardThatAProfileCannot(t *testing.T) {
	in := timedCart()
	total := &in.Manifest.Methods[0]
	total.Notes = slices.DeleteFunc(total.Notes, func(note report.Note) bool { return note.Kind == report.Exits })
	if opening := New(in).Opening(); strings.Contains(opening, countToSee) || !strings.Contains(opening, "[type]") {
		t.Errorf("with counts, got:\n%s", opening)
	}
	in.Stats = nil
	if opening := New(in).Opening(); !strings.Contains(opening, countToSee) {
		t.Errorf("without counts, got:\n%s", opening)
	}
}

const hotLoop = "sum = 0; 1000.times { |i| sum += i * i }; sum"

// buildCase is a method A.work that stays bytecode, and the change that the advice asks for.
type buildCase struct {
	ruby, changedRuby string           // the second is empty if only the options change
	options           pipeline.Options // the advice is to drop these
}

var buildCases = map[report.Reason]buildCase{
	report.Waits: {
		ruby:        "def self.work() Fiber.yield; " + hotLoop + " end",
		changedRuby: "def self.wait() Fiber.yield; work end\ndef self.work() " + hotLoop + " end",
	},
	report.Unprofitable: {
		ruby:        "def self.work() i = 0; (local_variables; i += 1) while i < 1000 end",
		changedRuby: "def self.other() local_variables end\ndef self.work() i = 0; i += 1 while i < 1000 end",
	},
	report.Replaced: {ruby: "def self.work() 1 end\ndef self.work() " + hotLoop + " end", changedRuby: "def self.work() " + hotLoop + " end"},
	report.TooLarge: {
		ruby:        "def self.work(a, b, c, d, e, f, g, h, j, k, l, m, n, o) " + hotLoop + " end",
		changedRuby: "def self.work(a, b, c, d, e, f, g, h, j, k, l, m, rest) " + hotLoop + " end",
	},
	report.Excluded:   {ruby: "def self.work() " + hotLoop + " end", options: pipeline.Options{Exclude: []string{"A.work"}}},
	report.Variant:    {ruby: "def self.work() " + hotLoop + " end", options: pipeline.Options{Variant: aotgen.Bytecode}},
	report.OverBudget: {ruby: "def self.work() " + hotLoop + " end", options: pipeline.Options{OverBudget: []string{"A.work"}}},
}

func TestAdviceMakesTheMethodNative(t *testing.T) {
	t.Parallel()
	outcome := func(ruby string, options pipeline.Options) report.Method {
		session, err := pipeline.Open(t.Context(), testvm.WriteGem(t, "module A\n"+ruby+"\nend\n", ""), testvm.Default.Options(), false)
		check(t, err)
		output, err := session.Compiler.Generate(t.Context(), session.Gem, options)
		check(t, err)
		methods := output.Manifest.Methods
		return methods[slices.IndexFunc(methods, func(m report.Method) bool { return m.Name == "A.work" })]
	}
	for reason, c := range buildCases {
		if got := outcome(c.ruby, c.options); got.Reason != reason {
			t.Errorf("%s: the method is %s [%s]", reason, got.Status, got.Reason)
		}
		if got := outcome(cmp.Or(c.changedRuby, c.ruby), pipeline.Options{}); got.Status != report.Native {
			t.Errorf("%s: with the advice followed, the method is %s [%s]", reason, got.Status, got.Reason)
		}
	}
}

func TestNoAdviceIsUntried(t *testing.T) {
	tried := slices.Collect(maps.Values(runCases))
	for reason := range buildCases {
		tried = append(tried, adviceFor(reason))
	}
	var given []string
	for _, e := range report.Explanations {
		given = append(given, e.Help)
	}
	source, err := parser.ParseFile(token.NewFileSet(), "advice.go", nil, 0)
	check(t, err)
	for node := range ast.Preorder(source) {
		if constant, ok := node.(*ast.ValueSpec); ok && strings.HasPrefix(constant.Names[0].Name, "advice") {
			text, _ := strconv.Unquote(constant.Values[0].(*ast.BasicLit).Value)
			given = append(given, text)
		}
	}
	for _, advice := range given {
		if advice != "" && !slices.Contains(tried, advice) {
			t.Errorf("no test follows %q", advice)
		}
	}
}
