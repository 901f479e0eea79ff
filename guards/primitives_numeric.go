package guards

import "strings"

var integerRows = []*Primitive{
	row(integer, "+", integer, IntAdd, integer).with(Wide),
	row(integer, "-", integer, IntSub, integer).with(Wide),
	row(integer, "*", integer, IntMul, integer).with(Wide),
	row(integer, "%", integer, IntMod, integer).with(Wide),
	row(integer, "&", integer, IntAnd, integer).with(Wide),
	row(integer, "|", integer, IntOr, integer).with(Wide),
	row(integer, "^", integer, IntXor, integer).with(Wide),
	row(integer, "<<", integer, IntShl, integer).with(Wide),
	row(integer, ">>", integer, IntShr, integer).with(Wide),
	row(integer, "~", integer, inline("i:i", "~$0")),
	row(integer, "**", integer, inline("ii:i", "").unless("aot_power($0, $1, &$r)").costs(30), integer),
	row(integer, "<=>", integer, IntCmp, integer),
	row(integer, "==", boolean, IntEq, integer),
	row(integer, "even?", boolean, inline("i:b", "($0 & 1) == 0")),
	row(integer, "odd?", boolean, inline("i:b", "($0 & 1) != 0")),
	row(integer, "to_i to_int __to_int floor ceil round truncate", integer, nil),
	row(integer, "to_f", float, inline("i:f", "aot_round((aot_float)$0)")),
	row(integer, "to_s inspect", str, inline("i:v", "aot_integer_string(S, $0)").makes()).with(Fresh),
	shared(integer, "to_s", str, "!aot_is_radix($0, $1)", integer).with(Fresh),
	shared(integer, "chr", str, "!mrb_fixnum_p($0) || mrb_fixnum($0) < 0 || mrb_fixnum($0) > 255").with(Fresh),
}

var floatRows = []*Primitive{
	row(float, "to_f", float, nil),
	row(float, "to_i truncate", integer, inline("f:i", "(int64_t)$0").unless("!aot_is_whole_enough($0)")),
	row(float, "floor", integer, inline("f:i", "aot_floor($0)").unless("!aot_is_whole_enough($0)").costs(8)),
	row(float, "ceil", integer, inline("f:i", "-aot_floor(-$0)").unless("!aot_is_whole_enough($0)").costs(8)),
	shared(float, "round", integer, "!aot_is_whole_enough(aot_number($0))"),
	shared(float, "round", float, "!aot_is_whole_enough(aot_number($0)) || !aot_is_between($1, 1, 9)", integer),
	row(float, "abs", float, inline("f:f", "$0 < 0 ? -$0 : $0").unless("$0 == 0 ? signbit($0) : $0 != $0")),
	row(float, "nan?", boolean, inline("f:b", "$0 != $0")),
	row(float, "finite?", boolean, inline("f:b", "!!isfinite($0)")),
	row(float, "<=>", integer, inline("ff:i", "($0 > $1) - ($0 < $1)").unless("$0 != $0 || $1 != $1"), float),
	shared(float, "**", float, "", float),
	shared(float, "**", float, "", integer),
	shared(float, "%", float, "!isfinite(aot_number($0)) || !isnormal(aot_number($1))", float),
	shared(float, "to_s", str, "").with(Fresh),
}

// The square root is exact everywhere. The C compiler may fold the others differently from libm.
var mathRows = func() []*Primitive {
	rows := []*Primitive{row(0, "sqrt", float, op("math.sqrt", "f:f", "aot_round((aot_float)sqrt($0))").unless("!($0 >= 0)").costs(8), float|integer)}
	for _, name := range []string{"sin", "cos", "tan", "atan", "exp", "log", "log2", "log10"} {
		o := op("math."+name, "f:f", "aot_round((aot_float)"+name+"(aot_opaque($0)))").costs(60)
		if strings.HasPrefix(name, "log") {
			o.unless("!($0 > 0)")
		}
		rows = append(rows, row(0, name, float, o, float|integer))
	}
	for _, name := range []string{"atan2", "hypot"} {
		rows = append(rows, row(0, name, float, op("math."+name, "ff:f", "aot_round((aot_float)"+name+"(aot_opaque($0), $1))").costs(80), float|integer, float|integer))
	}
	for _, p := range rows {
		p.Module = "Math"
	}
	return rows
}()
