package intrinsics

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/build"
	"github.com/mrbaot/mrbaot/aotgen/policy"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/front/rite"
	"github.com/mrbaot/mrbaot/oracle/types"
)

func definePack() {
	define(types.Array, "pack", 1, (*Call).pack)
	define(types.String, "unpack unpack1", 1, (*Call).unpackString)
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
	floatSizes      = map[byte]int{'e': 4, 'g': 4, 'f': 4, 'F': 4, 'E': 8, 'G': 8, 'd': 8, 'D': 8}
)

// parseTemplate gives the directives of a literal, or nil if some VM might reject it.
func (c *Call) parseTemplate(template *abstract.Value) (directives []directive) {
	if template.Shape != abstract.Literal {
		return nil
	}
	for rest := template.Text; rest != ""; {
		m := directiveSyntax.FindStringSubmatch(rest)
		if m == nil {
			return nil
		}
		d := directive{letter: rest[0], count: 1}
		switch {
		case m[2] == ">" || d.isOneOf("nNgG"):
			d.order = guards.BigEndian
		case (m[1] != "" && m[2] == "") || d.isOneOf("fFdD"):
			d.order = guards.NativeEndian
		}
		if m[4] == "*" {
			d.count = every
		} else if m[4] != "" {
			d.count, _ = strconv.Atoi(m[4])
		}
		hasOddCount := (d.count == 0 && d.letter != 'm') || (d.count == every && d.letter == 'x')
		if hasOddCount || (d.element() == "f" && c.VM.NoFloat) {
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
		if d.count == every || (integerSizes[d.letter] == 0 && d.letter != 'x') {
			return nil
		}
		each = append(each, slices.Repeat([]directive{d}, d.count)...)
	}
	if len(each) > 2*abstract.MostParts {
		return nil
	}
	return each
}

func (c *Call) pack() bool {
	list, directives := c.Receiver, c.parseTemplate(c.Args[0])
	if directives == nil {
		return false
	}
	c.Save(3 * policy.BytecodeCost(rite.String))
	isUniform := len(directives) == 1 && directives[0].count == every
	if isUniform && list.Shape == abstract.Real && c.packAll(list, directives[0]) {
		return true
	}
	if packed := c.expandPack(list, slices.Clone(directives)); packed != nil {
		c.Finish(packed)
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
	function := c.ownFunction()
	if function == nil {
		return false
	}
	elements, template := c.Box(list), c.Peek(c.Args[0])
	c.Require(c.Emit(guards.FitsLayout, elements, build.LiteralText(layout)), report.OutOfDomain, "an element that pack must convert")
	c.Save(float64(guards.CallPack.Cost))
	c.finishUnlessUndefined(abstract.Unknown(c.Emit(guards.CallPack, function, elements, template), types.Claim{Kinds: types.String}))
	return true
}

// packAll packs a whole Array by one directive, and says whether it had a way to.
// The VM's function would need a pass of its own beforehand, to rule out elements that it converts.
func (c *Call) packAll(list *abstract.Value, d directive) bool {
	asString, order := types.Claim{Kinds: types.String}, ssa.Token(int(d.order))
	switch {
	case integerSizes[d.letter] != 0:
		c.Finish(abstract.NewOwned(c.Emit(guards.PackAll, list.SSA, ssa.Token(integerSizes[d.letter]), order)))
	case d.letter == 'U':
		c.finishUnlessUndefined(abstract.Unknown(c.Emit(guards.PackCodePoints, list.SSA), asString))
	case floatSizes[d.letter] != 0:
		c.finishUnlessUndefined(abstract.Unknown(c.Emit(guards.PackFloats, list.SSA, ssa.Token(floatSizes[d.letter]), order), asString))
	default:
		return false
	}
	return true
}

// expandPack packs an Array of Integers that has not been made, or gives nil.
func (c *Call) expandPack(list *abstract.Value, directives []directive) *abstract.Value {
	if list.Shape != abstract.Array {
		return nil
	}
	if len(directives) == 1 && directives[0].count == every {
		directives[0].count = len(list.Parts)
	}
	each := singly(directives)
	needsVM := func(d directive) bool { return d.letter == 'x' }
	hasOneForEach := len(each) > 0 && len(each) == len(list.Parts)
	if !hasOneForEach || slices.ContainsFunc(each, needsVM) || !c.mayAllBe(list.Parts, types.Integer) {
		return nil
	}
	for _, part := range list.Parts {
		c.ProveKind(part, types.Integer)
	}
	packed := c.Make(abstract.NewLiteral(""))
	for i, d := range each {
		c.Emit(guards.PackInt, packed.SSA, c.Current(list.Parts[i]).SSA, ssa.Token(integerSizes[d.letter]), ssa.Token(int(d.order)))
	}
	return packed
}

func (c *Call) unpackString() bool {
	directives := c.parseTemplate(c.Args[0])
	if each := singly(directives); slices.ContainsFunc(each, func(d directive) bool { return d.letter != 'x' }) {
		c.Finish(c.expandUnpack(each))
		return true
	}
	if directives == nil {
		return false
	}
	function := c.ownFunction()
	if function == nil {
		return false
	}
	source, template := c.Peek(c.Receiver), c.Peek(c.Args[0])
	c.Save(float64(guards.CallUnpack.Cost))
	expected := types.Array
	if c.Name == "unpack1" {
		kinds := map[string]types.Kind{"i": types.Integer, "f": types.Float, "s": types.String}
		expected = kinds[directives[0].element()] | types.Nil
	}
	c.finishUnlessUndefined(abstract.Unknown(c.Emit(guards.CallUnpack, function, source, template), types.Claim{Kinds: expected}))
	return true
}

// expandUnpack reads Integers into an Array that is not made. VMs differ on a String that is too short.
func (c *Call) expandUnpack(each []directive) *abstract.Value {
	offsets := []int{0}
	for i, d := range each {
		offsets = append(offsets, offsets[i]+max(integerSizes[d.letter], 1))
	}
	text := c.Text(c.Receiver)
	c.Require(c.Emit(guards.HasBytes, text, ssa.Token(offsets[len(each)])), report.OutOfDomain, "the String is too short to unpack")
	var parts []*abstract.Value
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
		parts = append(parts, abstract.Known(c.Emit(op, text, ssa.Token(offsets[i]), ssa.Token(integerSizes[d.letter]), ssa.Token(int(d.order))), types.Integer))
	}
	c.Save(float64(guards.CallUnpack.Cost))
	if c.Name == "unpack1" {
		return parts[0]
	}
	return c.ArrayOf(parts)
}
