package generate

import (
	"regexp"
	"strings"
)

// node is text, or a production with its holes filled. A label's node appears in several places.
type node struct {
	rule       *rule // nil for what the shrinker leaves alone
	production *production
	text       string
	children   []*node
}

// optional is the rule of what may simply be left out.
var optional = &rule{canSimplify: true}

// tree is a program that can still be edited.
type tree struct {
	gem, rbs, script *node
	sections         map[string]*node
	isAlone          bool
}

// edits gives nodes their replacements.
type edits map[*node]*node

func (t *tree) section(name string) *node {
	if t.sections[name] == nil {
		t.sections[name] = &node{}
	}
	return t.sections[name]
}

func (t *tree) add(section string, definition *node) {
	list := t.section(section)
	list.children = append(list.children, &node{rule: optional, children: []*node{definition, {text: "\n"}}})
}

func (e edits) resolve(n *node) *node {
	for e[n] != nil {
		n = e[n]
	}
	return n
}

func (n *node) write(to *strings.Builder, e edits) {
	n = e.resolve(n)
	to.WriteString(n.text)
	for _, child := range n.children {
		child.write(to, e)
	}
}

// walk visits the node and all that it holds.
func (n *node) walk(e edits, visit func(*node)) {
	n = e.resolve(n)
	visit(n)
	for _, child := range n.children {
		child.walk(e, visit)
	}
}

// program writes the tree out. § stands for the program's name. It is part of each method's name too,
// since the compiler guesses classes from those, and should treat a program in a batch as it would alone.
func (t *tree) program(name string, e edits) Program {
	text := func(n *node, opens *regexp.Regexp) string {
		var b strings.Builder
		n.write(&b, e)
		return indent(strings.ReplaceAll(b.String(), "§", name), opens)
	}
	return Program{Name: name, Ruby: text(t.gem, opensRuby), RBS: text(t.rbs, opensRBS), Script: text(t.script, opensRuby), Alone: t.isAlone}
}

var (
	opensRBS  = regexp.MustCompile(`^(module|class) `)
	opensRuby = regexp.MustCompile(`^(module|class|def|if|unless|while|until|for)\b|\b(begin|do( \|.*\|)?)$|(^|\()case\b`)
	endless   = regexp.MustCompile(`^def \S+?(\(.*?\))? = `)
	closes    = regexp.MustCompile(`^end\b`)
	divides   = regexp.MustCompile(`^(else|elsif|when|in|rescue|ensure)\b`)
)

func indent(text string, opens *regexp.Regexp) string {
	var b strings.Builder
	level := 0
	for line := range strings.SplitSeq(text, "\n") {
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		if closes.MatchString(line) {
			level--
		}
		margin := level
		if divides.MatchString(line) {
			margin--
		}
		b.WriteString(strings.Repeat("  ", max(margin, 0)) + line + "\n")
		if opens.MatchString(line) && !endless.MatchString(line) {
			level++
		}
	}
	return b.String()
}
