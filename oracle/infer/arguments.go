package infer

import (
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/sigs"
)

// invoke calls the Procs that are a call's receiver.
func (a *analysis) invoke(c *call) {
	for _, at := range c.receiver.atoms {
		switch {
		case at.closure != nil:
			a.pass(c, at.closure)
			a.write(c.site, a.read(at.closure.result))
		case at.signature != nil:
			for i, param := range at.signature.params {
				if i < len(c.arguments) && !c.splat {
					a.write(param, c.arguments[i])
				}
			}
			a.write(c.site, a.read(at.signature.result))
		}
	}
	if c.receiver.undecided() || c.receiver.truthy().kinds != 0 {
		a.dig(c.site)
	}
}

// yield calls the block of a call, on behalf of the method that it was given to.
func (a *analysis) yield(c *call, arguments []value, result *cell) {
	inner := &call{site: result, key: c.key, caller: c.caller, receiver: c.block, arguments: arguments, literal: noInstruction}
	if c.blockName == "" || len(arguments) == 0 {
		a.invoke(inner)
		return
	}
	inner.name, inner.receiver, inner.arguments = c.blockName, arguments[0], arguments[1:]
	if len(inner.arguments) == 1 && arithmetic[inner.name] {
		noteOperands(inner.receiver, inner.arguments[0])
	}
	a.dispatch(inner)
}

// pass gives a call's arguments to the parameters of a method or block.
func (a *analysis) pass(c *call, callee *scope) {
	shape, arguments := callee.shape, c.arguments
	if len(c.keywords) > 0 && !shape.TakesKeywords() && !c.splat && c.keywords[0].name != "" {
		arguments = append(slices.Clip(arguments), c.hash)
	}
	isStrict := callee.outer == nil || callee.lambda
	if isStrict && !c.splat && !shape.Accepts(len(arguments)) {
		return // the call raises
	}
	store := a.fetch
	if c.caller == callee {
		store = a.writeBack
	}
	spreads := !isStrict && !c.splat && shape.SpreadsArray(len(arguments))
	for _, p := range callee.params {
		switch {
		case p.Kind == sigs.Keyword || p.Kind == sigs.KeywordRest:
			for _, given := range c.keywords {
				if callee.receives(p, given.name) {
					store(p.cell, given.value)
				}
			}
		case c.splat:
			store(p.cell, arguments[0])
		case spreads:
			a.spread(arguments[0], p, shape.Post)
		default:
			for _, argument := range callee.argumentsFor(p, arguments) {
				store(p.cell, argument)
			}
		}
	}
	if c.hasBlock() {
		a.write(callee.block, c.block)
	}
}

// receives reports whether a keyword goes to a parameter. One from a double splat may go to any, so it tells only the rest.
func (s *scope) receives(p param, name string) bool {
	if p.Kind == sigs.Keyword {
		return p.Name == name
	}
	return !slices.ContainsFunc(s.params, func(other param) bool { return other.Kind == sigs.Keyword && other.Name == name })
}

// spread gives a block's parameter its part of a lone Array argument.
func (a *analysis) spread(argument value, p param, post int) {
	index := p.Index
	switch p.Kind {
	case sigs.Rest:
		index = anyIndex
	case sigs.Post:
		index -= post
	}
	a.fetch(p.cell, a.element(argument, index))
}

// argumentsFor picks the positional arguments that go to a parameter.
func (s *scope) argumentsFor(p param, arguments []value) []value {
	bound := rite.Bind(s.shape, arguments)
	among := bound.Leading
	switch p.Kind {
	case sigs.Rest:
		return bound.Rest
	case sigs.Post:
		among = bound.Post
	}
	switch {
	case p.Index < len(among):
		return among[p.Index : p.Index+1]
	case p.Kind == sigs.Optional:
		return nil // its default runs
	}
	return []value{null}
}
