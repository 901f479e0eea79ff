package guards

import "slices"

var integerRows = []entry{
	row{receiver: integer, names: "+", args: kinds{integer}, result: integer, flags: Wide, op: IntAdd},
	row{receiver: integer, names: "-", args: kinds{integer}, result: integer, flags: Wide, op: IntSub},
	row{receiver: integer, names: "*", args: kinds{integer}, result: integer, flags: Wide, op: IntMul},
	row{receiver: integer, names: "%", args: kinds{integer}, result: integer, flags: Wide, op: IntMod},
	row{receiver: integer, names: "&", args: kinds{integer}, result: integer, flags: Wide, op: IntAnd},
	row{receiver: integer, names: "|", args: kinds{integer}, result: integer, flags: Wide, op: IntOr},
	row{receiver: integer, names: "^", args: kinds{integer}, result: integer, flags: Wide, op: IntXor},
	row{receiver: integer, names: "<<", args: kinds{integer}, result: integer, flags: Wide, op: IntShl},
	row{receiver: integer, names: ">>", args: kinds{integer}, result: integer, flags: Wide, op: IntShr},
	row{
		receiver: integer, names: "~", result: integer,
		op: define(Op{Args: reps{Int}, Result: Int, Cost: 2, Code: "~$0"}),
	},
	row{
		receiver: integer, names: "** pow", args: kinds{integer}, result: integer,
		op: define(Op{Args: reps{Int, Int}, Result: Int, Cost: 30, Unless: "aot_power($0, $1, &$r)"}),
	},
	row{receiver: integer, names: "<=>", args: kinds{integer}, result: integer, op: IntCmp},
	row{receiver: integer, names: "==", args: kinds{integer}, result: boolean, op: IntEq},
	row{
		receiver: integer, names: "even?", result: boolean,
		op: define(Op{Args: reps{Int}, Result: Bool, Cost: 2, Code: "($0 & 1) == 0"}),
	},
	row{
		receiver: integer, names: "odd?", result: boolean,
		op: define(Op{Args: reps{Int}, Result: Bool, Cost: 2, Code: "($0 & 1) != 0"}),
	},
	row{receiver: integer, names: "to_i to_int floor ceil round truncate", result: integer},
	// Some VMs raise for a Bignum, which a row with an Op leaves to them.
	row{
		receiver: integer, names: "__to_int", result: integer, flags: GivesReceiver,
		op: define(Op{Args: reps{Int}, Result: Int, Cost: 0, Code: "$0"}),
	},
	row{
		receiver: integer, names: "to_f", result: float,
		op: define(Op{Args: reps{Int}, Result: Float, Cost: 2, Code: "aot_round((aot_float)$0)"}),
	},
	row{
		receiver: integer, names: "to_s inspect", result: str, flags: Fresh,
		op: define(Op{
			Args: reps{Int}, Result: Boxed, Effects: Allocates | Makes, Cost: allocation + 2,
			Code: "aot_integer_string(S, $0)",
		}),
	},
	vmCall{
		receiver: integer, names: "to_s", args: kinds{integer}, result: str, flags: Fresh,
		unless: "!aot_is_radix($0, $1)",
	},
	vmCall{
		receiver: integer, names: "chr", result: str, flags: Fresh,
		unless: "!mrb_fixnum_p($0) || mrb_fixnum($0) < 0 || mrb_fixnum($0) > 255",
	},
	row{receiver: integer, names: "eql?", args: kinds{integer}, result: boolean, flags: Claimed | Rare, op: IntEq},
	row{
		receiver: integer, names: "div", args: kinds{integer}, result: integer,
		op: define(Op{Args: reps{Int, Int}, Result: Int, Cost: 10, Unless: "($0 | $1) < 0 || aot_div($0, $1, &$r)"}),
	},
	row{
		receiver: integer, names: "remainder", args: kinds{integer}, result: integer,
		op: define(Op{Args: reps{Int, Int}, Result: Int, Cost: 10, Unless: "$1 == 0 || $1 == -1", Code: "$0 % $1"}),
	},
	row{
		receiver: integer, names: "gcd", args: kinds{integer}, result: integer,
		op: define(Op{
			Args: reps{Int, Int}, Result: Int, Cost: 60,
			Unless: "$0 == MRB_INT_MIN || $1 == MRB_INT_MIN",
			Code:   "aot_gcd($0, $1)",
		}),
	},
	row{
		receiver: integer, names: "lcm", args: kinds{integer}, result: integer,
		op: define(Op{
			Args: reps{Int, Int}, Result: Int, Cost: 70,
			Unless: "$0 <= 0 || $1 <= 0 || aot_mul($0 / aot_gcd($0, $1), $1, &$r) || !aot_is_small($r)",
		}),
	},
	row{
		receiver: integer, names: "bit_length", result: integer,
		op: define(Op{Args: reps{Int}, Result: Int, Most: 64, Cost: 5, Code: "aot_bit_length($0)"}),
	},
	row{
		receiver: integer, names: "allbits?", args: kinds{integer}, result: boolean,
		op: define(Op{Args: reps{Int, Int}, Result: Bool, Cost: 2, Code: "($0 & $1) == $1"}),
	},
	row{
		receiver: integer, names: "anybits?", args: kinds{integer}, result: boolean,
		op: define(Op{Args: reps{Int, Int}, Result: Bool, Cost: 2, Code: "($0 & $1) != 0"}),
	},
	row{
		receiver: integer, names: "nobits?", args: kinds{integer}, result: boolean,
		op: define(Op{Args: reps{Int, Int}, Result: Bool, Cost: 2, Code: "($0 & $1) == 0"}),
	},
	row{
		receiver: integer, names: "<=>", args: kinds{float}, result: integer, flags: Claimed,
		op: define(Op{
			Args: reps{Int, Float}, Result: Int, Cost: 4,
			Unless: "!aot_is_exact_float($0) || $1 != $1",
			Code:   "((aot_float)$0 > $1) - ((aot_float)$0 < $1)",
		}),
	},
	vmCall{
		receiver: integer, names: "%", args: kinds{float}, result: float, flags: Claimed,
		unless: "!mrb_fixnum_p($0) || !isnormal(aot_number($1))",
	},
	vmCall{
		receiver: integer, names: "** pow", args: kinds{float}, result: float, flags: Claimed,
		unless: "!mrb_fixnum_p($0)",
	},
	vmCall{
		receiver: integer, names: "pow", args: kinds{integer, integer}, result: integer, flags: Partial,
		unless: "!mrb_fixnum_p($0) || !aot_is_between($1, 0, MRB_INT_MAX) || !aot_is_small_modulus($2)",
	},
	vmCall{
		receiver: integer, names: "fdiv", args: kinds{integer}, result: float,
		unless: "!mrb_fixnum_p($0) || !mrb_fixnum_p($1) || mrb_fixnum($1) == 0",
	},
	vmCall{
		receiver: integer, names: "fdiv", args: kinds{float}, result: float, flags: Claimed,
		unless: "!mrb_fixnum_p($0) || aot_number($1) == 0",
	},
	vmCall{receiver: integer, names: "digits", result: array, unless: "!aot_is_between($0, 0, MRB_INT_MAX)"},
	vmCall{
		receiver: integer, names: "digits", args: kinds{integer}, result: array,
		unless: "!aot_is_between($0, 0, MRB_INT_MAX) || !aot_is_between($1, 2, MRB_INT_MAX)",
	},
	vmCall{receiver: integer, names: "hash", result: integer, flags: Rare, unless: "!mrb_fixnum_p($0)"},
	row{
		module: "Integer", names: "sqrt", args: kinds{integer}, result: integer,
		op: define(Op{
			Args: reps{Int}, Result: Int, Cost: 80,
			Unless: "$0 < 0 || $0 > MRB_INT_MAX / 2",
			Code:   "aot_integer_sqrt($0)",
		}),
	},
}

var floatRows = []entry{
	row{receiver: float, names: "to_f", result: float},
	row{
		receiver: float, names: "to_i truncate", result: integer,
		op: define(Op{
			Args: reps{Float}, Result: Int, Cost: 4,
			Unless: "!aot_is_whole_enough($0)",
			Code:   "(int64_t)$0",
		}),
	},
	// The VMs drop the fraction first, and then divide as Integers do. Some raise for a large divisor.
	row{
		receiver: float, names: "div", args: kinds{integer}, result: integer,
		op: define(Op{
			Args: reps{Float, Int}, Result: Int, Cost: 14,
			Unless: "!aot_is_whole_enough($0) || $1 < 1 || $1 > 1000000000 || aot_div((int64_t)$0, $1, &$r)",
		}),
	},
	row{
		receiver: float, names: "floor", result: integer,
		op: define(Op{
			Args: reps{Float}, Result: Int, Cost: 8,
			Unless: "!aot_is_whole_enough($0)",
			Code:   "aot_floor($0)",
		}),
	},
	row{
		receiver: float, names: "ceil", result: integer,
		op: define(Op{
			Args: reps{Float}, Result: Int, Cost: 8,
			Unless: "!aot_is_whole_enough($0)",
			Code:   "-aot_floor(-$0)",
		}),
	},
	vmCall{receiver: float, names: "round", result: integer, unless: "!aot_is_whole_enough(aot_number($0))"},
	vmCall{
		receiver: float, names: "round floor ceil truncate", args: kinds{integer}, result: float,
		unless: "!aot_is_whole_enough(aot_number($0)) || !aot_is_between($1, 1, 9)",
	},
	row{
		receiver: float, names: "abs", result: float,
		op: define(Op{
			Args: reps{Float}, Result: Float, Cost: 4,
			Unless: "$0 == 0 ? signbit($0) : $0 != $0",
			Code:   "$0 < 0 ? -$0 : $0",
		}),
	},
	row{
		receiver: float, names: "nan?", result: boolean,
		op: define(Op{Args: reps{Float}, Result: Bool, Cost: 2, Code: "$0 != $0"}),
	},
	row{
		receiver: float, names: "finite?", result: boolean,
		op: define(Op{Args: reps{Float}, Result: Bool, Cost: 2, Code: "!!isfinite($0)"}),
	},
	row{
		receiver: float, names: "<=>", args: kinds{float}, result: integer,
		op: define(Op{
			Args: reps{Float, Float}, Result: Int, Cost: 4,
			Unless: "$0 != $0 || $1 != $1",
			Code:   "($0 > $1) - ($0 < $1)",
		}),
	},
	row{
		receiver: float, names: "**", args: kinds{number}, result: float,
		op: define(Op{
			Args: reps{Float, Float}, Result: Float, Cost: 100,
			Code: "aot_round((aot_float)pow(aot_opaque($0), aot_opaque($1)))",
		}),
	},
	vmCall{
		receiver: float, names: "%", args: kinds{float}, result: float,
		unless: "!isfinite(aot_number($0)) || !isnormal(aot_number($1))",
	},
	vmCall{
		receiver: float, names: "%", args: kinds{integer}, result: float, flags: Claimed,
		unless: "!isfinite(aot_number($0)) || !mrb_fixnum_p($1) || mrb_fixnum($1) == 0",
	},
	vmCall{
		receiver: float, names: "divmod", args: kinds{float}, result: array,
		unless: "!aot_is_whole_enough(aot_number($0)) || !isnormal(aot_number($1))",
	},
	vmCall{
		receiver: float, names: "divmod", args: kinds{integer}, result: array,
		unless: "!aot_is_whole_enough(aot_number($0)) || !mrb_fixnum_p($1) || mrb_fixnum($1) == 0",
	},
	row{
		receiver: float, names: "<=>", args: kinds{integer}, result: integer, flags: Claimed,
		op: define(Op{
			Args: reps{Float, Int}, Result: Int, Cost: 4,
			Unless: "$0 != $0 || !aot_is_exact_float($1)",
			Code:   "($0 > (aot_float)$1) - ($0 < (aot_float)$1)",
		}),
	},
	row{
		receiver: float, names: "infinite?", result: integer | null,
		op: define(Op{
			Args: reps{Float}, Result: Int, Cost: 2,
			Code: "!isinf($0) ? AOT_NO_INTEGER : $0 < 0 ? -1 : 1",
		}),
	},
	vmCall{receiver: float, names: "to_s inspect", result: str, flags: Fresh},
}

// operatorRows serve operators that are sent as methods, as `self < 0` is in some VMs.
// Unlike the opcodes, those may compare as Floats.
var operatorRows = slices.Concat(comparison("<"), comparison("<="), comparison(">"), comparison(">="), []entry{
	row{receiver: float, names: "+", args: kinds{float}, result: float, op: FloatAdd},
	row{receiver: float, names: "-", args: kinds{float}, result: float, op: FloatSub},
	row{receiver: float, names: "*", args: kinds{float}, result: float, op: FloatMul},
	row{
		receiver: float, names: "==", args: kinds{float}, result: boolean,
		op: define(Op{Args: reps{Float, Float}, Result: Bool, Cost: 4, Unless: "$0 != $0", Code: "$0 == $1"}),
	},
	row{
		receiver: float, names: "==", args: kinds{integer}, result: boolean,
		op: define(Op{
			Args: reps{Float, Int}, Result: Bool, Cost: 4,
			Unless: "!aot_is_exact_float($1)",
			Code:   "$0 == (aot_float)$1",
		}),
	},
})

func comparison(operator string) []entry {
	asFloats := func(args reps, unless string) *Op {
		code := "(aot_float)$0 " + operator + " (aot_float)$1"
		return define(Op{Args: args, Result: Bool, Cost: 4, Unless: unless, Code: code})
	}
	return []entry{
		row{
			receiver: integer, names: operator, args: kinds{integer}, result: boolean,
			op: define(Op{
				Args: reps{Int, Int}, Result: Bool, Cost: 4,
				Unless: "!aot_is_exact_float($0) || !aot_is_exact_float($1)",
				Code:   "$0 " + operator + " $1",
			}),
		},
		row{
			receiver: integer, names: operator, args: kinds{float}, result: boolean, flags: Claimed,
			op: asFloats(reps{Int, Float}, "!aot_is_exact_float($0) || $1 != $1"),
		},
		row{
			receiver: float, names: operator, args: kinds{float}, result: boolean,
			op: asFloats(reps{Float, Float}, "$0 != $0 || $1 != $1"),
		},
		row{
			receiver: float, names: operator, args: kinds{integer}, result: boolean,
			op: asFloats(reps{Float, Int}, "$0 != $0 || !aot_is_exact_float($1)"),
		},
	}
}

// The square root is exact everywhere. The C compiler may fold the others differently from libm.
var mathRows = []entry{
	row{
		module: "Math", names: "sqrt", args: kinds{number}, result: float,
		op: define(Op{
			Args: reps{Float}, Result: Float, Cost: 8,
			Unless: "!($0 >= 0)",
			Code:   "aot_round((aot_float)sqrt($0))",
		}),
	},
	libm("sin", ""), libm("cos", ""), libm("tan", ""),
	libm("asin", "!(fabs($0) <= 1)"), libm("acos", "!(fabs($0) <= 1)"), libm("atan", ""),
	libm("sinh", ""), libm("cosh", ""), libm("tanh", ""),
	libm("asinh", ""), libm("acosh", "!($0 >= 1)"), libm("atanh", "!(fabs($0) < 1)"),
	libm("exp", ""), libm("expm1", ""), libm("cbrt", ""), libm("erf", ""), libm("erfc", ""),
	libm("log", "!($0 > 0)"), libm("log2", "!($0 > 0)"), libm("log10", "!($0 > 0)"), libm("log1p", "!($0 > -1)"),
	row{
		module: "Math", names: "log", args: kinds{number, number}, result: float,
		op: define(Op{
			Args: reps{Float, Float}, Result: Float, Cost: 120,
			Unless: "!($0 > 0 && $1 > 1)",
			Code:   "aot_round((aot_float)(aot_opaque((aot_float)log(aot_opaque($0))) / log(aot_opaque($1))))",
		}),
	},
	row{
		module: "Math", names: "atan2", args: kinds{number, number}, result: float,
		op: define(Op{
			Args: reps{Float, Float}, Result: Float, Cost: 80,
			Code: "aot_round((aot_float)atan2(aot_opaque($0), $1))",
		}),
	},
	row{
		module: "Math", names: "hypot", args: kinds{number, number}, result: float,
		op: define(Op{
			Args: reps{Float, Float}, Result: Float, Cost: 80,
			Code: "aot_round((aot_float)hypot(aot_opaque($0), $1))",
		}),
	},
	row{
		module: "Math", names: "ldexp", args: kinds{number, integer}, result: float,
		op: define(Op{
			Args: reps{Float, Int}, Result: Float, Cost: 30,
			Unless: "$1 != (int16_t)$1",
			Code:   "aot_round((aot_float)ldexp($0, (int)$1))",
		}),
	},
}

// libm is a function of Math that has one operand, and the same name in C.
func libm(name, unless string) row {
	return row{
		module: "Math", names: name, args: kinds{number}, result: float,
		op: define(Op{
			Args: reps{Float}, Result: Float, Cost: 60,
			Unless: unless,
			Code:   "aot_round((aot_float)" + name + "(aot_opaque($0)))",
		}),
	}
}
