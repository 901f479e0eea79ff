package rbs

import (
	"strings"

	"github.com/mrbaot/mrbaot/internal/base/diag"
)

// ParseOverloads parses method types joined by "|", whose first character is at origin.
func ParseOverloads(origin diag.Position, text string) ([]*Function, error) {
	return run(origin, text, func(p *parser) []*Function {
		overloads, _ := p.overloads()
		return overloads
	})
}

func (p *parser) overloads() (overloads []*Function, extends bool) {
	for {
		p.skipAnnotations()
		if p.accept("...") {
			return overloads, true
		}
		overloads = append(overloads, p.methodType())
		if !p.accept("|") {
			return overloads, false
		}
	}
}

func (p *parser) methodType() *Function {
	defer p.nest()()
	typeParams := p.typeParams(false)
	f := p.function()
	f.TypeParams = typeParams
	return f
}

// typeParams reads "[T, U < Bound]" and brings the names into scope. Only a declaration's have variance and defaults.
func (p *parser) typeParams(ofDeclaration bool) (names []string) {
	if !p.accept("[") {
		return nil
	}
	p.list("]", func() {
		if ofDeclaration {
			p.acceptWord("unchecked")
			_ = p.acceptWord("in") || p.acceptWord("out")
		}
		name := p.peekWord()
		if name == "" || !isUpper(name[0]) {
			p.expected("a type parameter", "write a name that starts with a capital letter, such as T")
		}
		p.advance(len(name))
		names, p.variables = append(names, name), append(p.variables, name)
		for p.accept("<") || p.accept(">") {
			p.parseType()
		}
		if ofDeclaration && p.accept("=") {
			p.parseType()
		}
	})
	return names
}

func (p *parser) function() *Function {
	f := p.functionHead()
	f.BlockOptional = p.accept("?")
	if f.BlockOptional || p.at("{") {
		p.expect("{", "to open the block")
		f.Block = p.functionHead()
		p.result(f.Block)
		p.expect("}", "to close the block")
	}
	p.result(f)
	return f
}

func (p *parser) functionHead() *Function {
	f := &Function{At: p.position()}
	if p.accept("(") {
		p.list(")", func() { p.parameter(f) })
	}
	if p.accept("[") {
		p.expect("self", "in a self type binding")
		p.expect(":", "after self")
		f.SelfType = p.parseType()
		p.expect("]", "to close the self type binding")
	}
	return f
}

func (p *parser) result(f *Function) {
	if !p.accept("->") {
		p.expected(`"->" and a result type`, "write a method type as (Integer) -> String, with void for no result")
	}
	f.Result = p.optionalType()
}

func (p *parser) parameter(f *Function) {
	optional := p.accept("?")
	if (optional && p.at(")")) || p.accept("...") {
		f.Untyped = true
		return
	}
	if keyword, found := p.keyword(); found {
		f.Keywords = append(f.Keywords, Param{Name: keyword, Type: p.param().Type, Optional: optional})
		return
	}
	switch {
	case !optional && f.KeywordRest == nil && p.accept("**"):
		f.KeywordRest = new(p.param())
	case len(f.Keywords) > 0 || f.KeywordRest != nil:
		p.expected("a keyword parameter", "move positional parameters in front of the keywords")
	case optional && (f.Rest != nil || len(f.Trailing) > 0):
		p.fail("an optional parameter follows a rest or trailing one", "order them as required, ?optional, *rest, trailing")
	case optional:
		param := p.param()
		param.Optional = true
		f.Optional = append(f.Optional, param)
	case f.Rest == nil && len(f.Trailing) == 0 && p.accept("*"):
		f.Rest = new(p.param())
	case f.Rest != nil || len(f.Optional) > 0:
		f.Trailing = append(f.Trailing, p.param())
	default:
		f.Required = append(f.Required, p.param())
	}
}

func (p *parser) param() Param {
	param := Param{Type: p.parseType()}
	if p.at("`") {
		param.Name = strings.Trim(p.advance(p.quotedLength(0)), "`")
	} else if name := p.peekWord(); name != "" {
		param.Name = p.advance(len(name))
	}
	return param
}
