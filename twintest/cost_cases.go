package twintest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/intrinsics"
	"github.com/mrbaot/mrbaot/guards"
)

// costCase is one expression of harness/costs.txt.
type costCase struct {
	method     string // that it is there for, as in "String#index"
	expression string
	inputs     []costInput
	id         string // of the method that evaluates it
}

// costInput is a variable that harness/costs.rb can make.
type costInput struct {
	name, rbs string
	varies    inputVariation
}

// inputVariation is a set of the ways in which trials differ.
type inputVariation uint8

const (
	bySize     inputVariation = 1 << iota
	byEncoding                // ASCII or beyond
	byPlace                   // of the answer
)

var costInputs = []costInput{
	{"text", "String", bySize | byEncoding},
	{"line", "String", bySize | byEncoding},
	{"other_text", "String", bySize | byEncoding | byPlace},
	{"prefix", "String", bySize | byEncoding | byPlace},
	{"mark", "String", byEncoding | byPlace},
	{"list", "Array[Integer]", bySize},
	{"other_list", "Array[Integer]", bySize | byPlace},
	{"words", "Array[String]", bySize | byPlace},
	{"other_words", "Array[String]", bySize},
	{"table", "Hash[untyped, Integer]", bySize},
	{"range", "Range[Integer]", bySize | byPlace},
	{"size", "Integer", bySize},
	{"at", "Integer", bySize | byPlace},
	{"number", "Integer", 0},
	{"small", "Integer", 0},
	{"real", "Float", 0},
	{"digits", "String", 0},
	{"symbol", "Symbol", 0},
}

var (
	costHeading = regexp.MustCompile(`^(\w+[#.]?)(.*)`)
	bareWord    = regexp.MustCompile(`[.:]?\w+`) // with what makes it a call or a Symbol
)

func costCases() (cases []costCase) {
	var owner string
	var names []string
	for line := range strings.Lines(string(harnessFile("costs.txt"))) {
		text := strings.TrimSpace(line)
		switch {
		case text == "" || strings.HasPrefix(text, "#"):
		case !strings.HasPrefix(line, " "):
			heading := costHeading.FindStringSubmatch(text)
			owner, names = heading[1], strings.Split(heading[2], " ")
		default:
			for _, name := range names {
				cases = append(cases, costCase{
					method:     owner + name,
					expression: strings.ReplaceAll(text, "NAME", name),
					inputs:     inputsOf(text),
					id:         fmt.Sprint("case", len(cases)),
				})
			}
		}
	}
	return cases
}

func inputsOf(expression string) []costInput {
	words := bareWord.FindAllString(expression, -1)
	return slices.DeleteFunc(slices.Clone(costInputs), func(input costInput) bool { return !slices.Contains(words, input.name) })
}

// methodsWithoutCases lists the intrinsics that have no case, and the primitives that have fewer cases than rows.
func methodsWithoutCases(cases []costCase) (methods []string) {
	needed := map[string]int{}
	for _, row := range guards.Primitives {
		owner := row.Module + "."
		if row.Module == "" {
			owner = row.Receiver.String() + "#"
		}
		for _, name := range row.Names {
			needed[owner+name]++
		}
	}
	for _, method := range intrinsics.Names() {
		needed[method] = cmp.Or(needed[method], 1)
	}
	for _, c := range cases {
		needed[c.method]--
	}
	for method, missing := range needed {
		if missing > 0 {
			methods = append(methods, method)
		}
	}
	slices.Sort(methods)
	return methods
}

// ruby gives a method that evaluates the expression once for each place in `kept`.
func (c costCase) ruby() string {
	parameters, types, loads := []string{"kept"}, []string{"Array[untyped]"}, ""
	for _, input := range c.inputs {
		parameters = append(parameters, "each_"+input.name)
		types = append(types, "Array["+input.rbs+"]")
		loads += fmt.Sprintf("      %s = each_%[1]s[round]\n", input.name)
	}
	return fmt.Sprintf(`  #: (%s) -> void
  def self.%s(%s)
    round = 0
    while round < kept.size
%s      kept[round] = (%s)
      round += 1
    end
  end
`, strings.Join(types, ", "), c.id, strings.Join(parameters, ", "), loads, c.expression)
}

// costTrial is a case with one shape of input.
type costTrial struct {
	costCase
	size   int
	isWide bool // the text goes beyond ASCII
	isLate bool // the answer is at the end
}

var costSizes = []int{10, 1000, 100_000}

func (c costCase) variesBy(way inputVariation) bool {
	seeksTheMark := way == byPlace && strings.Contains(c.expression, `"="`)
	return seeksTheMark || slices.ContainsFunc(c.inputs, func(input costInput) bool { return input.varies&way != 0 })
}

func (c costCase) trials() (trials []costTrial) {
	sizes, encodings, places := costSizes[:1], []bool{false}, []bool{false}
	if c.variesBy(bySize) {
		sizes = costSizes
	}
	if c.variesBy(byEncoding) {
		encodings = append(encodings, true)
	}
	if c.variesBy(byPlace) {
		places = append(places, true)
	}
	for _, size := range sizes {
		for _, isWide := range encodings {
			for _, isLate := range places {
				trials = append(trials, costTrial{c, size, isWide, isLate})
			}
		}
	}
	return trials
}

func (t costTrial) String() string {
	encoding, place := "ASCII", "start"
	if t.isWide {
		encoding = "UTF-8"
	}
	if t.isLate {
		place = "end"
	}
	return fmt.Sprintf("%s (%d, %s, %s)", t.expression, t.size, encoding, place)
}

// repeats says how often the trial runs. The least cost counts: the first run checks what native code relies on,
// and any run may be the one that adds a page to the heap. A trial of the largest size comes after those checks.
func (t costTrial) repeats() int {
	if t.isLargest() {
		return 1
	}
	return 3
}

func (t costTrial) isLargest() bool { return t.size == slices.Max(costSizes) }

// ruby gives the line of the script that runs the trial.
func (t costTrial) ruby() string {
	var names []string
	for _, input := range t.inputs {
		names = append(names, ":"+input.name)
	}
	sets := 2 // so that native code cannot go by what it learnt in the last round
	if t.isLargest() {
		sets = 1
	}
	return fmt.Sprintf("Trial.run(:%s, [%s], [%d, %t, %t], %d, %d)\n", t.id, strings.Join(names, ", "), t.size, t.isWide, t.isLate, sets, t.repeats())
}

// costProgram gives the gem and the script for some trials.
func costProgram(trials []costTrial) (gem, script string) {
	var methods, calls strings.Builder
	for i, t := range trials {
		if i == 0 || t.id != trials[i-1].id {
			methods.WriteString(t.costCase.ruby())
		}
		calls.WriteString(t.ruby())
	}
	const common = "class Point\nend\n\nmodule Cases\n"
	return common + methods.String() + "end\n", string(harnessFile("costs.rb")) + calls.String()
}
