package lift

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

func init() {
	define(types.Array, "pack", 1, (*lifter).pack)
	define(types.String, "unpack unpack1", 1, (*lifter).unpackString)
}

// directive is one item of a template.
type directive struct {
	letter byte
	order  guards.ByteOrder
	count  int
}

// every is the count that * stands for.
const every = -1

var (
	directiveSyntax = regexp.MustCompile(`^(?:([sSlLqQ])([<>]?)|([CcnNvVUxaAZHhmeEgGfFdD]))(\*|\d{1,3})?`)
	integerSizes    = map[byte]int{'C': 1, 'c': 1, 'n': 2, 'v': 2, 'S': 2, 's': 2, 'N': 4, 'V': 4, 'L': 4, 'l': 4}
)

// parseTemplate gives the directives of a literal, or nil if some VM might reject it.
func (l *lifter) parseTemplate(template *value) (directives []directive) {
	if template.shape != literal {
		return nil
	}
	for rest := template.text; rest != ""; {
		m := directiveSyntax.FindStringSubmatch(rest)
		if m == nil {
			return nil
		}
		d := directive{letter: rest[0], count: 1}
		switch {
		case m[2] == ">" || d.isOneOf("nN"):
			d.order = guards.BigEndian
		case m[1] != "" && m[2] == "":
			d.order = guards.NativeEndian
		}
		if m[4] == "*" {
			d.count = every
		} else if m[4] != "" {
			d.count, _ = strconv.Atoi(m[4])
		}
		if d.count == 0 && d.letter != 'm' || d.count == every && d.letter == 'x' || d.element() == "f" && l.VM.NoFloat {
			return nil
		}
		directives, rest = append(directives, d), rest[len(m[0]):]
	}
	return directives
}

func (d directive) isOneOf(letters string) bool { return strings.IndexByte(letters, d.letter) >= 0 }

// element is the directive's letter for guards.FitsLayout.
func (d directive) element() string {
	switch {
	case d.letter == 'x':
		return ""
	case d.letter == 'U':
		return "u"
	case d.isOneOf("aAZHhm"):
		return "s"
	case d.isOneOf("eEgGfFdD"):
		return "f"
	}
	return "i"
}

// singly repeats each directive by its count, or gives nil unless all are padding or Integers of up to 32 bits.
func singly(directives []directive) (each []directive) {
	for _, d := range directives {
		if d.count == every || integerSizes[d.letter] == 0 && d.letter != 'x' {
			return nil
		}
		each = append(each, slices.Repeat([]directive{d}, d.count)...)
	}
	if len(each) > 2*mostParts {
		return nil
	}
	return each
}

func (l *lifter) pack(c *call) bool {
	list, directives := c.receiver, l.parseTemplate(c.args[0])
	if directives == nil {
		return false
	}
	l.st.block.Saved += 3 * bytecodeCost(rite.String)
	if c.args[0].text == "C*" && list.shape == real {
		l.finish(c.dest, ownedString(l.emit(guards.PackBytes, list.ssa)))
		return true
	}
	if packed := l.expandPack(list, slices.Clone(directives)); packed != nil {
		l.finish(c.dest, packed)
		return true
	}
	var layout string
	for i, d := range directives {
		switch element := d.element(); {
		case element == "s":
			layout += element
		case d.count != every:
			layout += strings.Repeat(element, d.count)
		case i == len(directives)-1:
			layout += element + "*"
		default:
			return false
		}
	}
	function := l.calledBuiltin(c)
	if function == nil {
		return false
	}
	elements, template := l.box(list), l.peek(c.args[0])
	l.require(l.emit(guards.FitsLayout, elements, l.text(literalValue(layout))), report.OutOfDomain, "an element that pack must convert")
	l.st.block.Saved += float64(guards.CallPack.Cost)
	l.finish(c.dest, made(l.emit(guards.CallPack, function, elements, template), types.String))
	return true
}

// expandPack packs an Array of Integers that has not been made, or gives nil.
func (l *lifter) expandPack(list *value, directives []directive) *value {
	if list.shape != array {
		return nil
	}
	if len(directives) == 1 && directives[0].count == every {
		directives[0].count = len(list.parts)
	}
	each := singly(directives)
	if len(each) == 0 || len(each) != len(list.parts) ||
		slices.ContainsFunc(each, func(d directive) bool { return d.letter == 'x' || d.order == guards.NativeEndian }) ||
		slices.ContainsFunc(list.parts, func(part *value) bool { return !l.mayBe(part, types.Integer) }) {
		return nil
	}
	for _, part := range list.parts {
		l.proveKind(part, types.Integer)
	}
	packed := l.exist(literalValue(""))
	for i, d := range each {
		size := integerSizes[d.letter]
		if d.order == guards.BigEndian {
			size = -size
		}
		l.emit(guards.PackInt, packed.ssa, l.now(list.parts[i]).ssa, ssa.Token(size))
	}
	return packed
}

func (l *lifter) unpackString(c *call) bool {
	directives := l.parseTemplate(c.args[0])
	if each := singly(directives); slices.ContainsFunc(each, func(d directive) bool { return d.letter != 'x' }) {
		l.finish(c.dest, l.expandUnpack(c, each))
		return true
	}
	// Skipping past the end raises, and so does a value that is too large for an mrb_int.
	mayRaise := func(d directive) bool {
		return d.isOneOf("xqQ") || d.isOneOf("NVL") && l.VM.Int32 || d.letter == 'U' && len(directives) > 1
	}
	if directives == nil || slices.ContainsFunc(directives, mayRaise) {
		return false
	}
	function := l.calledBuiltin(c)
	if function == nil {
		return false
	}
	source, template := l.peek(c.receiver), l.peek(c.args[0])
	l.require(l.not(l.emit(guards.HasBytes, l.text(c.receiver), ssa.Token(0x10000))), report.OutOfDomain, "a long String")
	if directives[0].letter == 'U' {
		l.require(l.emit(guards.IsUTF8, l.text(c.receiver)), report.Raises, "the String is not UTF-8")
	}
	l.st.block.Saved += float64(guards.CallUnpack.Cost)
	result := made(l.emit(guards.CallUnpack, function, source, template), types.Array)
	if c.name == "unpack1" {
		kinds := map[string]types.Kind{"i": types.Integer, "u": types.Integer, "f": types.Float, "s": types.String}
		result = unknown(result.ssa, types.Claim{Kinds: kinds[directives[0].element()] | types.Nil})
	}
	l.finish(c.dest, result)
	return true
}

// expandUnpack reads Integers into an Array that is not made. VMs differ on a String that is too short.
func (l *lifter) expandUnpack(c *call, each []directive) *value {
	offsets := []int{0}
	for i, d := range each {
		offsets = append(offsets, offsets[i]+max(integerSizes[d.letter], 1))
	}
	text := l.text(c.receiver)
	l.require(l.emit(guards.HasBytes, text, ssa.Token(offsets[len(each)])), report.OutOfDomain, "the String is too short to unpack")
	var parts []*value
	for i, d := range each {
		op := guards.UnpackShort
		switch {
		case d.letter == 'x':
			continue
		case d.isOneOf("csl"):
			op = guards.UnpackSigned
		case d.isOneOf("NVL"):
			op = guards.UnpackLong
		}
		parts = append(parts, made(l.emit(op, text, ssa.Token(offsets[i]), ssa.Token(integerSizes[d.letter]), ssa.Token(int(d.order))), types.Integer))
	}
	l.st.block.Saved += float64(guards.CallUnpack.Cost)
	if c.name == "unpack1" {
		return parts[0]
	}
	return l.arrayOf(parts)
}
