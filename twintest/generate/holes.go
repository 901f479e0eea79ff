package generate

import (
	"fmt"
	"strings"
)

// expansion fills the holes of one production, from left to right.
type expansion struct {
	*generator
	scope    scope
	labels   map[string]*node
	declared []variable // for the code after the production
}

func (e *expansion) fillAll(pieces []piece) (nodes []*node) {
	for _, p := range pieces {
		n := e.fill(p)
		if p.label != "" {
			e.labels[p.label] = n
		}
		nodes = append(nodes, n)
	}
	return nodes
}

func (e *expansion) fill(p piece) *node {
	switch p.verb {
	case "":
		return e.fillPlain(p)
	case "get", "set":
		return &node{text: e.recent(e.scope.visible(p.name, p.verb == "set"))}
	case "new", "par", "fix":
		v := variable{e.newName(p.name), p.name, p.verb != "fix"}
		if p.verb == "new" {
			e.declared = append(e.declared, v)
		} else {
			e.scope = e.scope.declare(v)
		}
		return &node{text: v.name}
	case "fresh":
		return &node{text: e.newName(p.name)}
	case "def":
		return &node{text: e.definition(p.name)}
	case "own":
		return e.expand(p.name, e.methodScope())
	case "made":
		return &node{text: pick(e.generator, e.defined[p.name])}
	case "once":
		if !e.started[p.name] {
			e.started[p.name] = true
			e.expand(p.name, e.methodScope())
		}
	case "section":
		return e.tree.section(p.name)
	case "returns":
		e.scope.result = p.name
	case "+", "-":
		e.scope = e.scope.with(p.name, p.verb == "+")
		e.tree.isAlone = e.tree.isAlone || p.name == "alone"
	case "?":
	default:
		panic("the grammar has no verb " + p.verb)
	}
	return &node{}
}

func (e *expansion) fillPlain(p piece) *node {
	switch {
	case p.name == "":
		return &node{text: p.text}
	case e.labels[p.name] != nil:
		return e.labels[p.name]
	case p.name == "result":
		return e.expand(e.scope.result, &e.scope)
	case p.name == "locals":
		return e.someLocals()
	}
	return e.expand(p.name, &e.scope)
}

// newName is unique in the program.
func (e *expansion) newName(kind string) string {
	e.names++
	return fmt.Sprint(kind, e.names)
}

// recent prefers the later names, so that what has just been made is used.
func (e *expansion) recent(names []string) string {
	return names[max(e.random.IntN(len(names)), e.random.IntN(len(names)))]
}

// someLocals leaves some out, since a local that is never read takes other paths through the compiler.
func (e *expansion) someLocals() *node {
	list := &node{}
	for _, v := range e.scope.variables {
		if e.random.IntN(4) > 0 {
			list.children = append(list.children, &node{rule: optional, text: v.name + ", "})
		}
	}
	return list
}

func (g *generator) methodScope() *scope { return &scope{flags: g.traits, depth: 1} }

// definition gives the name of a method. It never gives an unfinished one, so only the grammar makes recursion.
func (g *generator) definition(rule string) string {
	if known := g.defined[rule]; known != nil && g.random.IntN(3) > 0 {
		return pick(g, known)
	}
	var name strings.Builder
	g.expand(rule, g.methodScope()).write(&name, nil)
	g.defined[rule] = append(g.defined[rule], name.String())
	return name.String()
}
