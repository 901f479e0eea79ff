// Package generate writes random Ruby programs from a seed, compares what they do as bytecode and as
// native code, and shrinks those that differ. The programs come from the grammar in the folder of that name.
package generate

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
)

// Limits on a program. They are low because C compile time dominates, and small programs shrink quickly.
const (
	deepest    = 9
	leastNodes = 25
	mostNodes  = 110
)

// variable is a local, or a parameter.
type variable struct {
	name, kind string
	writable   bool
}

// scope is what the code at one place may use. It is passed by value, so that a production's changes end with it.
type scope struct {
	variables []variable
	flags     map[string]bool
	result    string // the rule for what the method returns
	depth     int
}

func (s scope) declare(v variable) scope {
	s.variables = append(slices.Clip(s.variables), v)
	return s
}

func (s scope) with(flag string, on bool) scope {
	s.flags = maps.Clone(s.flags)
	s.flags[flag] = on
	return s
}

func (s scope) visible(kind string, toWrite bool) (names []string) {
	for _, v := range s.variables {
		if v.kind == kind && (v.writable || !toWrite) {
			names = append(names, v.name)
		}
	}
	return names
}

// generator grows one tree.
type generator struct {
	random  *rand.Rand
	tree    *tree
	traits  map[string]bool // the flags that hold everywhere
	budget  int             // how many more productions that are not leaves
	names   int
	defined map[string][]string // the names of the finished definitions of each rule
	started map[string]bool     // the rules that <once:> has used
	taste   map[*production]int
	topics  uint64 // a bit for each
	// signatures is the chance, in tenths, that a definition has RBS; lies is the chance that a type in it is wrong.
	signatures, lies int
}

// New gives the program of a seed, in a dialect.
func New(seed uint64, dialect Dialect) Program { return grow(seed, dialect).program(nameOf(seed), nil) }

func nameOf(seed uint64) string { return fmt.Sprint("P", seed) }

func grow(seed uint64, dialect Dialect) *tree {
	g := &generator{
		random: rand.New(rand.NewPCG(seed, 0)), tree: &tree{sections: map[string]*node{}},
		defined: map[string][]string{}, started: map[string]bool{}, taste: map[*production]int{},
	}
	g.topics = g.random.Uint64() & g.random.Uint64()
	g.budget = leastNodes + g.random.IntN(mostNodes-leastNodes)
	g.traits = map[string]bool{"edgy": g.random.IntN(3) == 0, "sloppy": g.random.IntN(4) == 0}
	for _, flag := range dialect {
		g.traits[flag] = true
	}
	g.signatures, g.lies = pick(g, []int{0, 7, 10, 10, 10}), pick(g, []int{0, 0, 0, 3})
	top := scope{flags: g.traits}
	g.tree.gem, g.tree.rbs = g.expand("gem", &top), g.expand("signatures", &top)
	g.tree.script = g.expand("script", &top)
	return g.tree
}

func pick[T any](g *generator, choices []T) T { return choices[g.random.IntN(len(choices))] }

// weigh favours a few topics and productions in each program, since faults need features to meet more than once.
func (g *generator) weigh(p *production) int {
	if g.taste[p] == 0 {
		g.taste[p] = pick(g, []int{1, 1, 1, 1, 1, 1, 2, 12})
		if g.topics>>p.topic&1 != 0 {
			g.taste[p] *= 5
		}
	}
	return p.weight * g.taste[p]
}

func (g *generator) applies(p *production, s scope) bool {
	return !slices.ContainsFunc(p.ruby, func(h piece) bool {
		switch h.verb {
		case "?":
			return !s.flags[h.name]
		case "get", "set":
			return s.visible(h.name, h.verb == "set") == nil
		case "made":
			return g.defined[h.name] == nil
		}
		return false
	})
}

func (g *generator) choose(r *rule, s scope) *production {
	wantsLeaf := g.budget <= 0 || s.depth > g.random.IntN(deepest)+1
	wantsLeaf = wantsLeaf && slices.ContainsFunc(r.productions, func(p production) bool { return p.isLeaf })
	var chosen *production
	total := 0
	for i := range r.productions {
		if p := &r.productions[i]; (p.isLeaf || !wantsLeaf) && g.applies(p, s) {
			weight := g.weigh(p)
			total += weight
			if g.random.IntN(total) < weight {
				chosen = p
			}
		}
	}
	if chosen == nil {
		panic("no production of " + r.name + " applies")
	}
	return chosen
}

// expand writes one production of a rule. The locals that it declares with <new:> are added to outer.
func (g *generator) expand(name string, outer *scope) *node {
	r := grammar()[name]
	if r == nil {
		panic("the grammar has no rule " + name)
	}
	p := g.choose(r, *outer)
	e := expansion{generator: g, scope: *outer, labels: map[string]*node{}}
	if !p.isLeaf && slices.ContainsFunc(r.productions, func(p production) bool { return p.isLeaf }) {
		g.budget--
		e.scope.depth++
	}
	n := &node{rule: r, production: p, children: e.fillAll(p.ruby)}
	for _, v := range e.declared {
		*outer = outer.declare(v)
	}
	if p.rbs != nil && g.random.IntN(10) < g.signatures {
		g.tree.add(r.section+"_rbs", &node{children: e.fillAll(g.falsify(p.rbs))})
	}
	if r.section != "" {
		g.tree.add(r.section, n)
		return cmp.Or(e.labels["name"], &node{})
	}
	return n
}

var (
	plainType  = regexp.MustCompile(`\b(Integer|Float|String|untyped)\b\??`)
	wrongTypes = []string{"Integer", "Float", "String", "Symbol", "bool", "nil", "Integer?", "Array[String]", "Main", "(Integer | Float)"}
)

func (g *generator) falsify(rbs []piece) []piece {
	rbs = slices.Clone(rbs)
	for i := range rbs {
		rbs[i].text = plainType.ReplaceAllStringFunc(rbs[i].text, func(name string) string {
			if g.random.IntN(10) < g.lies {
				return pick(g, wrongTypes)
			}
			return name
		})
	}
	return rbs
}
