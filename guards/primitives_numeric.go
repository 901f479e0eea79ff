package guards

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
	row(integer, "** pow", integer, inline("ii:i", "").unless("aot_power($0, $1, &$r)").costs(30), integer),
	row(integer, "<=>", integer, IntCmp, integer),
	row(integer, "==", boolean, IntEq, integer),
	row(integer, "even?", boolean, inline("i:b", "($0 & 1) == 0")),
	row(integer, "odd?", boolean, inline("i:b", "($0 & 1) != 0")),
	row(integer, "to_i to_int __to_int floor ceil round truncate", integer, nil),
	row(integer, "to_f", float, inline("i:f", "aot_round((aot_float)$0)")),
	row(integer, "to_s inspect", str, inline("i:v", "aot_integer_string(S, $0)").makes()).with(Fresh),
	shared(integer, "to_s", str, "!aot_is_radix($0, $1)", integer).with(Fresh),
	shared(integer, "chr", str, "!mrb_fixnum_p($0) || mrb_fixnum($0) < 0 || mrb_fixnum($0) > 255").with(Fresh),
	row(integer, "eql?", boolean, IntEq, integer).with(Claimed | Rare),
	row(integer, "div", integer, inline("ii:i", "").unless("($0 | $1) < 0 || aot_div($0, $1, &$r)").costs(10), integer),
	row(integer, "remainder", integer, inline("ii:i", "$0 % $1").unless("$1 == 0 || $1 == -1").costs(10), integer),
	row(integer, "gcd", integer, inline("ii:i", "aot_gcd($0, $1)").unless("$0 == MRB_INT_MIN || $1 == MRB_INT_MIN").costs(60), integer),
	row(integer, "lcm", integer, inline("ii:i", "").unless("$0 <= 0 || $1 <= 0 || aot_mul($0 / aot_gcd($0, $1), $1, &$r) || !aot_is_small($r)").costs(70), integer),
	row(integer, "bit_length", integer, inline("i:i", "aot_bit_length($0)").upTo(64).costs(5)),
	row(integer, "allbits?", boolean, inline("ii:b", "($0 & $1) == $1"), integer),
	row(integer, "anybits?", boolean, inline("ii:b", "($0 & $1) != 0"), integer),
	row(integer, "nobits?", boolean, inline("ii:b", "($0 & $1) == 0"), integer),
	row(integer, "<=>", integer, inline("if:i", "((aot_float)$0 > $1) - ((aot_float)$0 < $1)").unless("!aot_is_exact_float($0) || $1 != $1"), float).with(Claimed),
	shared(integer, "%", float, "!mrb_fixnum_p($0) || !isnormal(aot_number($1))", float).with(Claimed),
	shared(integer, "** pow", float, "!mrb_fixnum_p($0)", float).with(Claimed),
	shared(integer, "pow", integer, "!mrb_fixnum_p($0) || !aot_is_between($1, 0, MRB_INT_MAX) || !aot_is_small_modulus($2)", integer, integer).partial(),
	shared(integer, "fdiv", float, "!mrb_fixnum_p($0) || !mrb_fixnum_p($1) || mrb_fixnum($1) == 0", integer),
	shared(integer, "fdiv", float, "!mrb_fixnum_p($0) || aot_number($1) == 0", float).with(Claimed),
	shared(integer, "digits", array, "!aot_is_between($0, 0, MRB_INT_MAX)"),
	shared(integer, "digits", array, "!aot_is_between($0, 0, MRB_INT_MAX) || !aot_is_between($1, 2, MRB_INT_MAX)", integer),
	shared(integer, "hash", integer, "!mrb_fixnum_p($0)").with(Rare),
	function("Integer", "sqrt", integer, inline("i:i", "aot_integer_sqrt($0)").unless("$0 < 0 || $0 > MRB_INT_MAX / 2").costs(80), integer),
}

var floatRows = []*Primitive{
	row(float, "to_f", float, nil),
	row(float, "to_i truncate", integer, inline("f:i", "(int64_t)$0").unless("!aot_is_whole_enough($0)")),
	row(float, "floor", integer, inline("f:i", "aot_floor($0)").unless("!aot_is_whole_enough($0)").costs(8)),
	row(float, "ceil", integer, inline("f:i", "-aot_floor(-$0)").unless("!aot_is_whole_enough($0)").costs(8)),
	shared(float, "round", integer, "!aot_is_whole_enough(aot_number($0))"),
	shared(float, "round floor ceil truncate", float, "!aot_is_whole_enough(aot_number($0)) || !aot_is_between($1, 1, 9)", integer),
	row(float, "abs", float, inline("f:f", "$0 < 0 ? -$0 : $0").unless("$0 == 0 ? signbit($0) : $0 != $0")),
	row(float, "nan?", boolean, inline("f:b", "$0 != $0")),
	row(float, "finite?", boolean, inline("f:b", "!!isfinite($0)")),
	row(float, "<=>", integer, inline("ff:i", "($0 > $1) - ($0 < $1)").unless("$0 != $0 || $1 != $1"), float),
	shared(float, "**", float, "", float),
	shared(float, "**", float, "", integer),
	shared(float, "%", float, "!isfinite(aot_number($0)) || !isnormal(aot_number($1))", float),
	shared(float, "%", float, "!isfinite(aot_number($0)) || !mrb_fixnum_p($1) || mrb_fixnum($1) == 0", integer).with(Claimed),
	shared(float, "divmod", array, "!aot_is_whole_enough(aot_number($0)) || !isnormal(aot_number($1))", float),
	shared(float, "divmod", array, "!aot_is_whole_enough(aot_number($0)) || !mrb_fixnum_p($1) || mrb_fixnum($1) == 0", integer),
	row(float, "<=>", integer, inline("fi:i", "($0 > (aot_float)$1) - ($0 < (aot_float)$1)").unless("$0 != $0 || !aot_is_exact_float($1)"), integer).with(Claimed),
	row(float, "infinite?", integer|null, inline("f:i", "!isinf($0) ? AOT_NO_INTEGER : $0 < 0 ? -1 : 1")),
	shared(float, "to_s inspect", str, "").with(Fresh),
}

// operatorRows serve operators that are sent as methods, as `self < 0` is in some VMs. Unlike the opcodes, those may compare as Floats.
var operatorRows = join(comparison("<"), comparison("<="), comparison(">"), comparison(">="), []*Primitive{
	row(float, "+", float, FloatAdd, float),
	row(float, "-", float, FloatSub, float),
	row(float, "*", float, FloatMul, float),
	row(float, "==", boolean, inline("ff:b", "$0 == $1").unless("$0 != $0"), float),
	row(float, "==", boolean, inline("fi:b", "$0 == (aot_float)$1").unless("!aot_is_exact_float($1)"), integer),
})

func comparison(operator string) []*Primitive {
	compare := func(signature, unless string) *Op {
		return inline(signature, "(aot_float)$0 "+operator+" (aot_float)$1").unless(unless)
	}
	return []*Primitive{
		row(integer, operator, boolean, inline("ii:b", "$0 "+operator+" $1").unless("!aot_is_exact_float($0) || !aot_is_exact_float($1)"), integer),
		row(integer, operator, boolean, compare("if:b", "!aot_is_exact_float($0) || $1 != $1"), float).with(Claimed),
		row(float, operator, boolean, compare("ff:b", "$0 != $0 || $1 != $1"), float),
		row(float, operator, boolean, compare("fi:b", "$0 != $0 || !aot_is_exact_float($1)"), integer),
	}
}

// The square root is exact everywhere. The C compiler may fold the others differently from libm.
var mathRows = []*Primitive{
	function("Math", "sqrt", float, inline("f:f", "aot_round((aot_float)sqrt($0))").unless("!($0 >= 0)").costs(8), number),
	libm("sin", ""), libm("cos", ""), libm("tan", ""),
	libm("asin", "!(fabs($0) <= 1)"), libm("acos", "!(fabs($0) <= 1)"), libm("atan", ""),
	libm("sinh", ""), libm("cosh", ""), libm("tanh", ""),
	libm("asinh", ""), libm("acosh", "!($0 >= 1)"), libm("atanh", "!(fabs($0) < 1)"),
	libm("exp", ""), libm("expm1", ""), libm("cbrt", ""), libm("erf", ""), libm("erfc", ""),
	libm("log", "!($0 > 0)"), libm("log2", "!($0 > 0)"), libm("log10", "!($0 > 0)"), libm("log1p", "!($0 > -1)"),
	function("Math", "log", float, inline("ff:f", "aot_round((aot_float)(aot_opaque((aot_float)log(aot_opaque($0))) / log(aot_opaque($1))))").unless("!($0 > 0 && $1 > 1)").costs(120), number, number),
	function("Math", "atan2", float, inline("ff:f", "aot_round((aot_float)atan2(aot_opaque($0), $1))").costs(80), number, number),
	function("Math", "hypot", float, inline("ff:f", "aot_round((aot_float)hypot(aot_opaque($0), $1))").costs(80), number, number),
	function("Math", "ldexp", float, inline("fi:f", "aot_round((aot_float)ldexp($0, (int)$1))").unless("$1 != (int16_t)$1").costs(30), number, integer),
}

func libm(name, unless string) *Primitive {
	o := inline("f:f", "aot_round((aot_float)"+name+"(aot_opaque($0)))").costs(60)
	o.Unless = unless
	return function("Math", name, float, o, number)
}
