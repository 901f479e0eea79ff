package intrinsics

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/abstract"
	"github.com/mrbaot/mrbaot/aotgen/build"
	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

func defineFormat() { define(anyReceiver, "format sprintf", anyCount, (*Call).format) }

// conversion is one directive of a format, with the text before it.
type conversion struct {
	before       string
	flags        string
	width        int
	hasPrecision bool
	letter       byte
	arg          *abstract.Value
}

var (
	conversionSyntax = regexp.MustCompile(`^%([-+ #0]*)([1-9]\d?)?(\.\d\d?)?([diuxXobBscfeEgG])`)
	radixes          = map[byte]int{'d': 10, 'i': 10, 'u': 10, 'x': 16, 'X': -16, 'o': 8, 'b': 2}
)

// parseFormat gives the directives and the text after the last, unless some VM might reject the format.
func parseFormat(format string, args []*abstract.Value) (all []conversion, after string, ok bool) {
	for {
		i := strings.IndexByte(format, '%')
		if i < 0 {
			return all, after + format, true
		}
		after, format = after+format[:i], format[i:]
		if strings.HasPrefix(format, "%%") {
			after, format = after+"%", format[2:]
			continue
		}
		m := conversionSyntax.FindStringSubmatch(format)
		if m == nil || len(all) == len(args) {
			return nil, "", false
		}
		width, _ := strconv.Atoi(m[2])
		all = append(all, conversion{after, m[1], width, m[3] != "", m[4][0], args[len(all)]})
		after, format = "", format[len(m[0]):]
	}
}

// takes gives the kinds that the VM converts without a send.
func (d conversion) takes() types.Kind {
	switch {
	case d.letter == 's':
		return types.String | types.Integer | types.Symbol
	case strings.IndexByte("feEgG", d.letter) >= 0:
		return abstract.Numeric
	}
	return types.Integer
}

// isSimple reports whether native code writes it without the VM's function.
func (d conversion) isSimple() bool {
	hasSimpleFlags := d.flags == "" || d.flags == "-" || (d.flags == "0" && d.letter != 's')
	isTextOrInteger := d.letter == 's' || radixes[d.letter] != 0
	return !d.hasPrecision && hasSimpleFlags && isTextOrInteger
}

// format lifts format and sprintf, with a literal format or one that can be guessed.
func (c *Call) format() bool {
	if !c.isFrom("Kernel") || len(c.Args) == 0 {
		return false
	}
	format := c.Args[0]
	if format.Shape == abstract.Literal {
		return c.formatAs(format.Text)
	}
	guesses := slices.DeleteFunc(c.LikelyTexts(), func(text string) bool { return !c.isWorthExpanding(text) })
	if len(guesses) == 0 || !format.Exists() || !c.MayBe(format, types.String) {
		return false
	}
	format = c.ProveKind(format, types.String)
	isGuess := c.Emit(guards.TextEq, c.Text(format), build.LiteralText(guesses[0]))
	c.unlessDeclined(c.And(isGuess, c.Emit(guards.IsFormattable, c.Peek(format))), func() { c.formatAs(guesses[0]) })
	return true
}

// isWorthExpanding reports whether a text fits the call's arguments, and native code would write all of it.
func (c *Call) isWorthExpanding(text string) bool {
	conversions, _, ok := parseFormat(text, c.Args[1:])
	needsVM := func(d conversion) bool { return !d.isSimple() || c.isUnlikely(d) }
	return ok && len(conversions) > 0 && len(conversions) == len(c.Args)-1 && !slices.ContainsFunc(conversions, needsVM)
}

func (c *Call) isUnlikely(d conversion) bool {
	return !c.MayBe(d.arg, d.takes()) || (d.takes() == abstract.Numeric && c.VM.NoFloat)
}

func (c *Call) formatAs(text string) bool {
	conversions, after, ok := parseFormat(text, c.Args[1:])
	if !ok || slices.ContainsFunc(conversions, c.isUnlikely) {
		return false
	}
	var function *ssa.Value
	if slices.ContainsFunc(conversions, func(d conversion) bool { return !d.isSimple() }) {
		function = c.ownFunction()
		if function == nil {
			return false
		}
	}
	c.unlessDeclined(c.proveConversions(conversions), func() {
		c.Save(float64(guards.CallFormat.Cost))
		if function == nil {
			c.Finish(c.expandFormat(conversions, after))
			return
		}
		args := []*ssa.Value{function, ssa.Nil(guards.Boxed), ssa.Token(1 + len(conversions))}
		for _, arg := range c.Args[:1+len(conversions)] {
			args = append(args, c.Peek(arg))
		}
		c.Finish(abstract.Known(c.Emit(guards.CallFormat, args...), types.String))
	})
	return true
}

// proveConversions guards for numbers. Any object is at home under %s, so it gives a test for those arguments.
func (c *Call) proveConversions(conversions []conversion) *ssa.Value {
	fits := build.Condition(true)
	for _, d := range conversions {
		arg := c.Guess(d.arg)
		switch {
		case d.letter == 'c':
			c.Require(c.Emit(guards.IsASCII, c.SmallInteger(arg)), report.OutOfDomain, "a code point beyond ASCII")
		case d.takes() == types.Integer || arg.Kinds == types.Integer:
			c.SmallInteger(arg)
		case d.takes() == abstract.Numeric:
			c.ProveKind(arg, abstract.Numeric)
		case arg.Kinds == types.Symbol, arg.Shape == abstract.Literal, arg.Kinds == types.String && !c.VM.BinaryStrings:
		default:
			fits = c.And(fits, c.Emit(guards.IsFormattable, c.Peek(arg)))
		}
	}
	return fits
}

func (c *Call) expandFormat(conversions []conversion, after string) *abstract.Value {
	result := c.Make(abstract.NewLiteral(""))
	write := func(text string) {
		switch {
		case len(text) == 1 && abstract.IsASCII(text):
			c.Emit(guards.FormatChar, result.SSA, ssa.Token(int(text[0])))
		case text != "":
			c.Emit(guards.FormatText, result.SSA, build.LiteralText(text), build.FlagToken(abstract.IsASCII(text)))
		}
	}
	for _, d := range conversions {
		write(d.before)
		width, pad := d.width, ' '
		switch d.flags {
		case "-":
			width = -width
		case "0":
			pad = '0'
		}
		if arg := c.Current(d.arg); arg.Kinds == types.Integer {
			c.Emit(guards.FormatInt, result.SSA, arg.SSA, ssa.Token(cmp.Or(radixes[d.letter], 10)), ssa.Token(width), ssa.Token(int(pad)))
		} else {
			c.Emit(guards.FormatValue, result.SSA, c.Peek(arg), ssa.Token(width))
		}
	}
	write(after)
	return result
}
