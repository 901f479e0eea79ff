package explain

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/base/golden"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/profile"
	"github.com/mrbaot/mrbaot/oracle"
	"github.com/mrbaot/mrbaot/oracle/sites"
	"github.com/mrbaot/mrbaot/oracle/types"
)

const cartSource = `class Cart
  def total(items, rate)
    sum = 0
    items.each { |item| sum += item.price }
    raise "negative" if sum < rate
    label(sum)
    log(sum.format)
  end

  def label(sum) "#{sum} cents" end

  def log(text)
    puts text
  end
end
`

const cartC = `static int64_t rb_Cart__total(aot_state *S);

/* Cart#total, cart.rb:2 */
static int64_t
rb_Cart__total(aot_state *S)
{
  /* cart.rb:4 */
  {
    next0 = S->laps;
  }
}

static const int table[] =
{
  1
};
`

func cart() Input {
	const file = "cart.rb"
	note := func(line int, kind report.NoteKind, reason report.Reason, detail string) report.Note {
		return report.Note{File: file, Line: line, Kind: kind, Reason: reason, Detail: detail}
	}
	return Input{
		Dir: "gem", C: []byte(cartC), Sources: []oracle.File{{Name: file, Text: []byte(cartSource)}},
		Claims: []Claim{
			{File: file, Line: 2, Method: "Cart#total", Kind: sites.RequiredParameter, Name: "rate", RBS: "Float", Source: types.FromRBS},
			{File: file, Line: 4, Method: "Cart#total", Name: "price", RBS: "Integer?", Source: types.FromSpinel},
		},
		Manifest: report.Manifest{Gem: "cart", Variant: "aot", Methods: []report.Method{
			{Name: "Cart#total", File: file, Line: 2, Status: report.Native, C: []string{"rb_Cart__total"}, Notes: []report.Note{
				note(2, report.Unboxed, "", "rate: Float"),
				note(4, report.Guarded, report.Overflow, "int_add"),
				note(4, report.Guarded, report.WrongType, "expected #<Class:Cart>"),
				note(4, report.Guarded, report.WrongType, "expected Array"),
				note(4, report.Guarded, report.WrongType, "expected NilClass|Integer"),
				note(4, report.Unboxed, "", "idx: Integer"),
				note(4, report.Unboxed, "", "sum: Integer"),
				note(5, report.Exits, report.Raises, explanationOf(report.Raises).Meaning),
				note(5, report.Unboxed, "", "rate: Float"),
				note(6, report.Inlined, "", "Cart#label"),
				note(7, report.Exits, report.CallsVM, "Cart#log"),
				note(7, report.Exits, report.CallsVM, "format, on a receiver of unknown class"),
				note(10, report.Allocates, "", "new_string"),
				note(10, report.Unboxed, "", "sum: Integer"),
			}},
			{Name: "Cart#label", File: file, Line: 10, Status: report.Native, Notes: []report.Note{
				note(10, report.Allocates, "", "integer.to_s"),
				note(10, report.Allocates, "", "new_string"),
			}},
			{Name: "Cart#log", File: file, Line: 12, Status: report.Bytecode, Reason: report.Unprofitable, Detail: "Line 13 needs the VM.", Notes: []report.Note{
				note(13, report.Allocates, "", "new_string"),
				note(13, report.Exits, report.CallsVM, "Kernel#puts"),
			}},
		}},
	}
}

func countedCart() Input {
	in := cart()
	in.Stats = &pipeline.Stats{
		Methods: []pipeline.MethodStats{
			{Gem: "cart", Name: "Cart#total", Entries: 1234567, Completions: 2, Resumes: 3},
			{Gem: "cart", Name: "Cart#an_alias", Inlined: 2},
			{Gem: "other", Name: "Cart#label", Entries: 99},
		},
		Exits: []pipeline.ExitStats{
			{Gem: "cart", Method: "Cart#total", File: "cart.rb", Line: 7, Reason: report.CallsVM, Detail: "Cart#log", Count: 1},
			{Gem: "cart", Method: "Cart#total", File: "cart.rb", Line: 4, Reason: report.WrongType, Detail: "expected NilClass|Integer", Count: 1500},
			{Gem: "cart", Method: "Cart#total", File: "cart.rb", Line: 4, Reason: report.Preempted, Count: 7},
			{Gem: "cart", Method: "Array#sort!", File: "mrblib/array.rb", Line: 210, Reason: report.CallsVM, Detail: "<=>", Count: 4},
			{Gem: "cart", Method: "Cart#an_alias", File: "cart.rb", Line: 13, Reason: report.CallsVM, Detail: "Kernel#puts", Count: 2},
			{Gem: "other", Method: "Cart#total", File: "cart.rb", Line: 3, Reason: report.Overflow, Count: 99},
		},
		Unmet: []string{"Integer#+ is the builtin"},
	}
	return in
}

func timedCart() Input {
	in := countedCart()
	main := profile.Frame{Method: "<main>", File: "main.rb", Line: 1}
	sample := func(cost int64, kind profile.Kind, cMethod string, stack ...profile.Frame) profile.Sample {
		return profile.Sample{Kind: kind, CMethod: cMethod, Stack: append(stack, main), Count: cost, Cost: cost}
	}
	total := profile.Frame{Method: "Cart#total", File: "gem/cart.rb", Line: 4}
	in.Profile = &profile.Profile{Samples: []profile.Sample{
		sample(40, profile.Native, "", total),
		sample(12, profile.Interpreter, "", total),
		sample(8, profile.Interpreter, "", profile.Frame{Method: "Array#each"}, total),
		sample(5, profile.CMethods, "Integer#%", total),
		sample(15, profile.CMethods, "IO#write", profile.Frame{Method: "Cart#log", File: "/elsewhere/cart.rb", Line: 13}),
		sample(10, profile.GC, "", profile.Frame{Method: "Cart#label"}),
		sample(10, profile.Interpreter, ""),
	}}
	return in
}

func TestText(t *testing.T) {
	golden.Check(t, "testdata/plain.txt", New(cart()).Opening()+New(cart()).Text(false))
	golden.Check(t, "testdata/all.txt", New(cart()).Text(true))
	golden.Check(t, "testdata/counted.txt", New(countedCart()).Opening()+New(countedCart()).Text(false))
	golden.Check(t, "testdata/timed.txt", New(timedCart()).Opening())
}

const handlersSource = `class App
  def run
    9.times do
      send(@handler)
      frame { draw }
    end
  end
  def handle() @fields[1] end
  def frame() yield end
end
`

// An exit in handle hands run to the VM. That calls frame with a block of bytecode, which is not frame's fault.
func TestTheFirstExitOfAChainIsBlamed(t *testing.T) {
	const file = "app.rb"
	in := Input{
		Sources: []oracle.File{{Name: file, Text: []byte(handlersSource)}},
		Manifest: report.Manifest{Gem: "app", Methods: []report.Method{
			{Name: "App#run", File: file, Line: 2, Status: report.Native, Calls: []string{"App#frame"}},
			{Name: "App#handle", File: file, Line: 8, Status: report.Native},
			{Name: "App#frame", File: file, Line: 9, Status: report.Native},
		}},
		Stats: &pipeline.Stats{
			Methods: []pipeline.MethodStats{{Gem: "app", Name: "App#run", Entries: 1, Resumes: 9}, {Gem: "app", Name: "App#frame", Entries: 9}},
			Exits: []pipeline.ExitStats{
				{Gem: "app", Method: "App#frame", File: file, Line: 9, Reason: report.CallsVM, Detail: callersBlock, Count: 18},
				{Gem: "app", Method: "App#handle", File: file, Line: 8, Reason: report.WrongType, Detail: "expected String", Count: 9},
			},
		},
		Profile: &profile.Profile{Samples: []profile.Sample{
			{Kind: profile.Interpreter, Stack: []profile.Frame{{Method: "App#run", File: file, Line: 5}}, Count: 1, Cost: 1},
		}},
	}
	if opening := New(in).Opening(); !strings.Contains(opening, "1. 100.0% at app.rb:8, in App#handle") {
		t.Errorf("got:\n%s", opening)
	}
	in.Stats.Methods[0].Resumes = 0
	if opening := New(in).Opening(); !strings.Contains(opening, adviceBlock) {
		t.Errorf("where the caller stayed native, so that other code gave the block, got:\n%s", opening)
	}
}

func TestCountsOfAnotherSourceAreLeftOut(t *testing.T) {
	in := countedCart()
	in.Stats.Exits[1].Line = 13
	if text := New(in).Text(false); strings.Contains(text, "1,500") || !strings.Contains(text, "Count again") {
		t.Errorf("got:\n%s", text)
	}
}

func TestRequire(t *testing.T) {
	manifest := cart().Manifest
	manifest.Methods = append([]report.Method{{Name: "Cart#label", Status: report.Bytecode, Reason: report.Replaced}}, manifest.Methods...)
	for name, want := range map[string][2]string{
		"Cart#label": {},
		"Cart#log":   {"not_native", adviceFor(report.Unprofitable)},
		"Cart.total": {"unknown_method", "did you mean Cart#total?"},
	} {
		var got [2]string
		if problem, ok := errors.AsType[*diag.Error](Require(manifest, "gem", name)); ok {
			got = [2]string{problem.ID, problem.Fix}
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestEndOfMethod(t *testing.T) {
	for _, c := range []struct {
		source      string
		known, want int
	}{
		{"  def a\n    1\n\n  rescue\n    2\n  end\n  x", 0, 6},
		{"  def a() 1 end\n\n  # b\n  def b\n  end", 0, 1},
		{"  def a = 1\nend", 0, 1},
		{"  def a(\n    x\n  )\n# note\n    x\n  end", 0, 6},
		{"  def a\n    x = <<E\ntext\nE\n    x.size\n  end", 5, 6},
		{"def a\n1", 9, 2},
	} {
		f := &file{}
		for text := range strings.SplitSeq(c.source, "\n") {
			f.lines = append(f.lines, &line{text: text})
		}
		if got := f.endOfMethod(1, c.known); got != c.want {
			t.Errorf("%q ends on line %d, want %d", c.source, got, c.want)
		}
	}
}

func TestParseStats(t *testing.T) {
	const methods = `"methods":[{"name":"A#b","entries":2}],"exits":[]`
	for text, want := range map[string]uint64{
		"{\n" + `"methods":[{"gem":"g","name":"A#b","entries":2}],"exits":[]}`: 2,
		`{"gem":"g",` + methods + "}":                                          2,
		`{"gem":"g",` + methods + "}\r\n" + `{"gem":"g",` + methods + "}":      4,
	} {
		got, ok := parseStats([]byte(text))
		if diff := cmp.Diff([]pipeline.MethodStats{{Gem: "g", Name: "A#b", Entries: want}}, got.Methods); !ok || diff != "" {
			t.Errorf("%s: accepted %t\n%s", text, ok, diff)
		}
	}
	for _, text := range []string{"", "null", "[]", "{}", "{" + methods, `{"gem":"g","variant":"aot","methods":[{"name":"A#b"}]}`} {
		if _, ok := parseStats([]byte(text)); ok {
			t.Errorf("%q is accepted", text)
		}
	}
}
