package emit

import (
	"fmt"
	"strconv"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/base/ctext"
)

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

// constant gives the C of a constant. What decides an operation's code is spelled out. The rest is forwarded,
// so that one thunk serves many constants.
func (t *tables) constant(v *ssa.Value, forward forwarder) string {
	c := v.Const
	switch c.Kind {
	case ssa.Number:
		return forward(guards.Float.CType(), float(c.Float()))
	case ssa.Truth:
		return boxedBy("mrb_bool_value(%s)", v, forward("int", integer(c.Int)))
	case ssa.Nothing:
		return nothing(v.Rep)
	case ssa.Symbol:
		return boxedBy("mrb_symbol_value(%s)", v, forward("mrb_sym", element("symbols", t.symbols.add(c.Text), c.Text)))
	case ssa.Literal:
		return fmt.Sprintf("aot_literal(%s, %s)", forward("const char *", ctext.Quote(c.Text)), forward("int", strconv.Itoa(len(c.Text))))
	case ssa.Class:
		return boxedBy("aot_class_value(S, %s)", v, forward("int", index(t.class(c.Class), c.Class.String())))
	case ssa.Looked:
		if v.Rep == guards.Boxed {
			return element("constants", t.constants.add(c.Dep), c.Dep.Name)
		}
		return forward("mrb_func_t", element("functions", t.functions.add(c.Dep), c.Dep.Name))
	case ssa.DepIndex:
		return forward("int", t.number(t.deps.add(c.Dep))+" "+comment(c.Dep.Name))
	case ssa.BodyIndex:
		return forward("int", t.number(t.bodies.add(c.Body)))
	case ssa.Place:
		return forward("aot_place *", fmt.Sprintf("&G->places[%s]", t.firstPlace(c)))
	case ssa.Counter:
		return t.number(t.counters.add(c.Method))
	}
	return integerConstant(v, forward)
}

func integerConstant(v *ssa.Value, forward forwarder) string {
	n := v.Const.Int
	fits32Bits := n == int64(int32(n))
	switch {
	case v.Rep == guards.Token:
		return integer(n)
	case v.Rep == guards.Int && fits32Bits:
		return widened(forward(shortType, integer(n)))
	case fits32Bits:
		return boxedBy("mrb_fixnum_value(%s)", v, forward("int32_t", integer(n)))
	}
	return boxedBy("mrb_fixnum_value(%s)", v, forward("int64_t", integer(n)))
}

// boxedBy wraps the code in the format if the value is boxed.
func boxedBy(format string, v *ssa.Value, code string) string {
	if v.Rep == guards.Boxed {
		return fmt.Sprintf(format, code)
	}
	return code
}

func index(i int, name string) string { return fmt.Sprintf("%d %s", i, comment(name)) }

// element reads one of the arrays of the gem's state.
func element(array string, i int, name string) string {
	return fmt.Sprintf("G->%s[%d] %s", array, i, comment(name))
}
