package emit

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/base/ctext"
)

var commentBreakers = strings.NewReplacer("*/", "* /", "/*", "/ *", "??", "? ?")

func comment(text string) string {
	printable := strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' || r == '\\' {
			return '_'
		}
		return r
	}, text)
	return "/* " + commentBreakers.Replace(commentBreakers.Replace(printable)) + " */"
}

func integer(n int64) string {
	switch {
	case n == math.MinInt64:
		return "INT64_MIN"
	case n != int64(int32(n)):
		return fmt.Sprintf("INT64_C(%d)", n)
	case n < 0:
		return fmt.Sprintf("(%d)", n)
	}
	return strconv.FormatInt(n, 10)
}

func float(x float64) string {
	switch {
	case math.IsNaN(x):
		return "(aot_float)NAN"
	case math.IsInf(x, 0):
		return fmt.Sprintf("(aot_float)(%d * INFINITY)", int(math.Copysign(1, x)))
	}
	return "(aot_float)(" + strconv.FormatFloat(x, 'e', -1, 64) + ")"
}

// nothing is nil where the representation has one, and otherwise any value.
func nothing(rep guards.Rep) string {
	switch rep {
	case guards.Boxed:
		return "mrb_nil_value()"
	case guards.Int:
		return "AOT_NO_INTEGER"
	case guards.Char:
		return "AOT_NO_CHAR"
	}
	return "0"
}

// constant gives the C of a constant. What decides an operation's code is spelled out, and the rest is passed.
func (t *tables) constant(v *ssa.Value, pass passer) string {
	c, isBoxed := v.Const, v.Rep == guards.Boxed
	boxedAs := func(format, text string) string {
		if isBoxed {
			return fmt.Sprintf(format, text)
		}
		return text
	}
	index := func(i int, name string) string { return pass("int", fmt.Sprintf("%d %s", i, comment(name))) }
	switch c.Kind {
	case ssa.Number:
		return pass(guards.Float.CType(), float(c.Float()))
	case ssa.Truth:
		return boxedAs("mrb_bool_value(%s)", pass("int", integer(c.Int)))
	case ssa.Nothing:
		return nothing(v.Rep)
	case ssa.Symbol:
		return boxedAs("mrb_symbol_value(%s)", pass("mrb_sym", fmt.Sprintf("G->symbols[%d] %s", t.symbols.add(c.Text), comment(c.Text))))
	case ssa.Literal:
		return fmt.Sprintf("aot_literal(%s, %s)", pass("const char *", ctext.Quote(c.Text)), pass("int", strconv.Itoa(len(c.Text))))
	case ssa.Class:
		return boxedAs("aot_class_value(S, %s)", index(t.class(c.Class), c.Class.String()))
	case ssa.Looked:
		if isBoxed {
			return fmt.Sprintf("G->constants[%d] %s", t.constants.add(c.Dep), comment(c.Dep.Name))
		}
		return pass("mrb_func_t", fmt.Sprintf("G->functions[%d] %s", t.functions.add(c.Dep), comment(c.Dep.Name)))
	case ssa.DepIndex:
		return index(t.deps.add(c.Dep), c.Dep.Name)
	case ssa.BodyIndex:
		return pass("int", strconv.Itoa(t.bodies.add(c.Body)))
	case ssa.Place:
		for nth := range c.Int + 1 {
			t.places.add(variablePlace{c.Class, c.Text, nth, c.Int})
		}
		return pass("aot_place *", fmt.Sprintf("&G->places[%d]", t.places.add(variablePlace{c.Class, c.Text, 0, c.Int})))
	case ssa.Counter:
		return strconv.Itoa(t.counters.add(c.Method))
	}
	switch isShort := c.Int == int64(int32(c.Int)); {
	case v.Rep == guards.Token:
		return integer(c.Int)
	case v.Rep == guards.Int && isShort:
		return pass(v.Rep.CType(), "(int64_t)"+integer(c.Int))
	case isShort:
		return boxedAs("mrb_fixnum_value(%s)", pass("int32_t", integer(c.Int)))
	}
	return boxedAs("mrb_fixnum_value(%s)", pass("int64_t", integer(c.Int)))
}
