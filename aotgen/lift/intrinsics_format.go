package lift

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

func init() { define(0, "format sprintf", -1, (*lifter).format) }

// conversion is one directive of a format, with the text before it.
type conversion struct {
	before       string
	flags        string
	width        int
	hasPrecision bool
	letter       byte
	arg          *value
}

var (
	conversionSyntax = regexp.MustCompile(`^%([-+ #0]*)([1-9]\d?)?(\.\d\d?)?([diuxXobBscfeEgG])`)
	radixes          = map[byte]int{'d': 10, 'i': 10, 'u': 10, 'x': 16, 'X': -16, 'o': 8, 'b': 2}
)

// parseFormat gives the directives and the text after the last, unless some VM might reject the format.
func parseFormat(format string, args []*value) (all []conversion, after string, ok bool) {
	for {
		i := strings.IndexByte(format, '%')
		if i < 0 {
			return all, after + format, true
		}
		if after, format = after+format[:i], format[i:]; strings.HasPrefix(format, "%%") {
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
		return numeric
	}
	return types.Integer
}

// isSimple reports whether native code writes it without the VM's function.
func (d conversion) isSimple() bool {
	return !d.hasPrecision && (d.flags == "" || d.flags == "-" || d.flags == "0" && d.letter != 's') && (d.letter == 's' || radixes[d.letter] != 0)
}

// format lifts format and sprintf with a literal format.
func (l *lifter) format(c *call) bool {
	if c.owner != "Kernel" || len(c.args) == 0 || c.args[0].shape != literal {
		return false
	}
	conversions, after, ok := parseFormat(c.args[0].text, c.args[1:])
	if !ok || slices.ContainsFunc(conversions, func(d conversion) bool { return !l.mayBe(d.arg, d.takes()) || d.takes() == numeric && l.VM.NoFloat }) {
		return false
	}
	var function *ssa.Value
	if slices.ContainsFunc(conversions, func(d conversion) bool { return !d.isSimple() }) {
		if function = l.calledBuiltin(c); function == nil {
			return false
		}
	}
	l.unlessDeclined(c, l.proveConversions(conversions), func() {
		l.st.block.Saved += float64(guards.CallFormat.Cost)
		if function == nil {
			l.finish(c.dest, l.expandFormat(conversions, after))
			return
		}
		args := []*ssa.Value{function, ssa.Nil(guards.Boxed), ssa.Token(1 + len(conversions))}
		for _, arg := range c.args[:1+len(conversions)] {
			args = append(args, l.peek(arg))
		}
		l.finish(c.dest, made(l.emit(guards.CallFormat, args...), types.String))
	})
	return true
}

// proveConversions guards for numbers. Any object is at home under %s, so it gives a test for those arguments.
func (l *lifter) proveConversions(conversions []conversion) *ssa.Value {
	fits := ssa.Bool(guards.Bool, true)
	for _, d := range conversions {
		switch arg := l.guess(d.arg); {
		case d.letter == 'c':
			l.require(l.emit(guards.IsASCII, l.smallInteger(arg)), report.OutOfDomain, "a code point beyond ASCII")
		case d.takes() == types.Integer || arg.kinds == types.Integer:
			l.smallInteger(arg)
		case d.takes() == numeric:
			l.proveKind(arg, numeric)
		case arg.kinds == types.Symbol, arg.shape == literal, arg.kinds == types.String && !l.VM.BinaryStrings:
		default:
			fits = l.and(fits, l.emit(guards.IsFormattable, l.peek(arg)))
		}
	}
	return fits
}

func (l *lifter) expandFormat(conversions []conversion, after string) *value {
	result := l.exist(literalValue(""))
	write := func(text string) {
		if text != "" {
			l.emit(guards.FormatText, result.ssa, l.text(literalValue(text)), flagToken(isASCII(text)))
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
		if arg := l.now(d.arg); arg.kinds == types.Integer {
			l.emit(guards.FormatInt, result.ssa, arg.ssa, ssa.Token(cmp.Or(radixes[d.letter], 10)), ssa.Token(width), ssa.Token(int(pad)))
		} else {
			l.emit(guards.FormatValue, result.ssa, l.peek(arg), ssa.Token(width))
		}
	}
	write(after)
	return result
}
