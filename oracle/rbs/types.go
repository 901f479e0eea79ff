package rbs

import (
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/internal/base/diag"
)

// ParseType parses one type whose first character is at origin.
func ParseType(origin diag.Position, text string) (*Type, error) {
	return run(origin, text, (*parser).parseType)
}

var baseTypes = map[string]TypeKind{
	"untyped": Untyped, "top": Untyped, "__todo__": Untyped, "void": Void, "bot": Bottom,
	"nil": Nil, "bool": Bool, "self": Self, "instance": Instance, "class": Class,
}

// spanned runs a rule, and gives its type the text and position that the rule consumed.
func (p *parser) spanned(rule func() *Type) *Type {
	start, at := p.offset, p.position()
	t := rule()
	t.Text, t.At = p.text[start:p.tokenEnd], at
	return t
}

func (p *parser) parseType() *Type {
	return p.joined(Union, "|", func() *Type { return p.joined(Intersection, "&", p.optionalType) })
}

func (p *parser) joined(kind TypeKind, operator string, operand func() *Type) *Type {
	return p.spanned(func() *Type {
		operands := []*Type{operand()}
		for p.accept(operator) {
			operands = append(operands, operand())
		}
		if len(operands) == 1 {
			return operands[0]
		}
		return &Type{Kind: kind, Args: operands}
	})
}

func (p *parser) optionalType() *Type {
	return p.spanned(func() *Type {
		t := p.spanned(p.simpleType)
		if p.accept("?") {
			return &Type{Kind: Optional, Args: []*Type{t}}
		}
		return t
	})
}

func (p *parser) simpleType() *Type {
	defer p.nest()()
	if literal := p.literal(); literal != nil {
		return literal
	}
	if kind, isBase := baseTypes[p.peekWord()]; isBase {
		p.advance(len(p.peekWord()))
		return &Type{Kind: kind}
	}
	switch {
	case p.accept("("):
		t := p.parseType()
		p.expect(")", "to close the type")
		return t
	case p.accept("["):
		return &Type{Kind: Tuple, Args: p.typeList()}
	case p.accept("{"):
		return p.record()
	case p.accept("^"):
		return &Type{Kind: Proc, Function: p.function()}
	case p.acceptWord("singleton"):
		p.expect("(", "after singleton")
		name := p.className()
		p.expect(")", "after the class's name")
		return &Type{Kind: Singleton, Name: name, Args: p.typeArguments()}
	}
	return p.namedType()
}

func (p *parser) namedType() *Type {
	name, kind := p.typeName("a type")
	if slices.Contains(p.variables, name) {
		return &Type{Kind: Variable, Name: name}
	}
	return &Type{Kind: kind, Name: name, Args: p.typeArguments()}
}

// namespaceLength measures the "::A::B::" in front of a name.
func namespaceLength(text string) int {
	length := len(text) - len(strings.TrimPrefix(text, "::"))
	for {
		word := wordLength(text[length:])
		if word == 0 || !isUpper(text[length]) || !strings.HasPrefix(text[length+word:], "::") {
			return length
		}
		length += word + 2
	}
}

// typeName reads a name with its namespace. Its spelling makes it Nominal, Interface or Alias.
func (p *parser) typeName(what string) (string, TypeKind) {
	start := p.offset
	p.offset += namespaceLength(p.rest())
	word, kind := p.peekWord(), Nominal
	switch {
	case word != "" && isUpper(word[0]):
	case len(word) > 1 && word[0] == '_' && isUpper(word[1]):
		kind = Interface
	case word != "" && isLower(word[0]) && (start < p.offset || (word != "end" && word != "def")):
		kind = Alias
	default:
		p.expected(what, "write a name here, such as Integer, or untyped for any value")
	}
	p.advance(len(word))
	return p.text[start:p.tokenEnd], kind
}

// nameOf reads a name that must be of one kind.
func (p *parser) nameOf(want TypeKind, what, fix string) string {
	start := p.offset
	name, kind := p.typeName(what)
	if kind != want {
		p.offset = start
		p.expected(what, fix)
	}
	return name
}

func (p *parser) className() string {
	return p.nameOf(Nominal, "a class or constant name", "start the name with a capital letter")
}

func (p *parser) typeArguments() []*Type {
	if !p.accept("[") {
		return nil
	}
	if p.at("]") {
		p.expected("a type argument", "write a type between the brackets, or remove them")
	}
	return p.typeList()
}

func (p *parser) typeList() (list []*Type) {
	p.list("]", func() { list = append(list, p.parseType()) })
	return list
}

// literal reads a literal type, if one is next.
func (p *parser) literal() *Type {
	class, length := p.measureLiteral()
	if length == 0 {
		return nil
	}
	return &Type{Kind: Literal, Name: class, At: p.position(), Text: p.advance(length)}
}

func (p *parser) measureLiteral() (class string, length int) {
	text := p.rest()
	unsigned := strings.TrimPrefix(strings.TrimPrefix(text, "-"), "+")
	switch word := p.peekWord(); {
	case word == "true":
		return "TrueClass", len(word)
	case word == "false":
		return "FalseClass", len(word)
	case p.at(`"`) || p.at("'"):
		return "String", p.quotedLength(0)
	case p.at(`:"`) || p.at(":'"):
		return "Symbol", p.quotedLength(1)
	case p.at(":"):
		if name := max(methodNameLength(text[1:]), variableLength(text[1:])); name > 0 {
			return "Symbol", 1 + name
		}
	case unsigned != "" && isDigit(unsigned[0]):
		return "Integer", len(text) - len(unsigned) + spanLength(unsigned, func(c byte) bool { return isDigit(c) || c == '_' })
	}
	return "", 0
}

func (p *parser) record() *Type {
	record := &Type{Kind: Record}
	p.list("}", func() {
		field := Field{Optional: p.accept("?")}
		at := p.position()
		if keyword, found := p.keyword(); found {
			field.Key = &Type{Kind: Literal, Name: "Symbol", Text: ":" + keyword, At: at}
		} else {
			field.Key = p.literal()
			if field.Key == nil {
				p.expected("a record key", `write name: Type or "name" => Type`)
			}
			p.expect("=>", "after a record's literal key")
		}
		field.Type = p.parseType()
		record.Fields = append(record.Fields, field)
	})
	return record
}

// keyword reads "name:", if that is next.
func (p *parser) keyword() (string, bool) {
	text := p.rest()
	length := wordLength(text)
	if p.at("`") {
		length = p.quotedLength(0)
	}
	if length == 0 {
		return "", false
	}
	if length < len(text) && (text[length] == '?' || text[length] == '!') {
		length++
	}
	if !strings.HasPrefix(text[length:], ":") || strings.HasPrefix(text[length:], "::") {
		return "", false
	}
	p.advance(length + 1)
	return strings.Trim(text[:length], "`"), true
}
