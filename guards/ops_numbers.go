package guards

// Conversions. One that unboxes follows a test of the kind.
var (
	UnboxObject = define(Op{Name: "unbox_object", Args: reps{Boxed}, Result: Object, Cost: 0, Code: "$0"})
	UnboxInt    = define(Op{
		Name: "unbox_int", Args: reps{Boxed}, Result: Int, Cost: 2,
		Code: "aot_integer(S, $0)",
	})

	UnboxFloat = define(Op{
		Name: "unbox_float", Args: reps{Boxed}, Result: Float, Cost: 2,
		Code: "aot_number($0)",
	})

	UnboxBool   = define(Op{Name: "unbox_bool", Args: reps{Boxed}, Result: Bool, Cost: 2, Code: "mrb_test($0)"})
	UnboxOptInt = define(Op{
		Name: "unbox_opt_int", Args: reps{Boxed}, Result: Int, Cost: 4,
		Unless: "!mrb_nil_p($0) ? ($r = aot_integer(S, $0)) == AOT_NO_INTEGER : ($r = AOT_NO_INTEGER, 0)",
	})

	BoxInt = define(Op{
		Name: "box_int", Args: reps{Int}, Result: Boxed, Effects: Allocates, Cost: 4,
		Spare: "aot_is_inline_integer($0)",
		Code:  "aot_box_integer(S, $0)",
	})

	BoxFixnum = define(Op{
		Name: "box_fixnum", Args: reps{Int}, Result: Boxed, Effects: Immediate, Cost: 2,
		Code: "mrb_fixnum_value((mrb_int)$0)",
	})

	BoxOptInt = define(Op{
		Name: "box_opt_int", Args: reps{Int}, Result: Boxed, Effects: Allocates, Cost: 6,
		Spare: "aot_is_inline_integer($0)",
		Code:  "$0 == AOT_NO_INTEGER ? mrb_nil_value() : aot_box_integer(S, $0)",
	})

	BoxFloat = define(Op{
		Name: "box_float", Args: reps{Float}, Result: Boxed, Effects: Allocates, Cost: 6,
		Spare: "aot_is_inline_number($0)",
		Code:  "aot_box_number(S, $0)",
	})

	BoxBool = define(Op{
		Name: "box_bool", Args: reps{Bool}, Result: Boxed, Effects: Immediate, Cost: 2,
		Code: "mrb_bool_value($0 != 0)",
	})

	IntToFloat = define(Op{
		Name: "int_to_float", Args: reps{Int}, Result: Float, Cost: 4,
		Unless: "!aot_is_small($0)",
		Code:   "(aot_float)$0",
	})

	// IntBesideFloat gives a Float that stands in the same order to the second operand as the first does.
	IntBesideFloat = define(Op{
		Name: "int_beside_float", Args: reps{Int, Float}, Result: Float, Cost: 6,
		Unless: "!aot_is_small($0)",
		Code:   "aot_integer_beside($0, $1)",
	})

	RoundFloat = define(Op{
		Name: "round_float", Args: reps{Float}, Result: Float, Cost: 2,
		Code: "aot_round($0)",
	})

	RequireSmall  = define(Op{Name: "require_small", Args: reps{Int}, Cost: 0, Unless: "!aot_is_small($0)"})
	RequireInline = define(Op{
		Name: "require_inline", Args: reps{Int}, Cost: 4,
		Unless: "$0 != AOT_NO_INTEGER && !aot_is_inline_integer($0)",
	})

	RequireFits  = define(Op{Name: "require_fits", Args: reps{Int}, Cost: 0, Unless: "!aot_fits($0)"})
	TextOfString = define(Op{
		Name: "text_of_string", Args: reps{Boxed}, Result: Text, Effects: Reads | Borrows | Peeks, Cost: 6,
		Code: "aot_text_of($0)",
	})

	// kept even in compact code
	TextForLoop = define(Op{
		Name: "text_for_loop", Args: reps{Boxed}, Result: Text, Effects: Reads | Borrows | Peeks, Cost: 6,
		Code: "aot_text_of($0)",
	})

	TextOfChar = define(Op{
		Name: "text_of_char", Args: reps{Char}, Result: Text, Cost: 6,
		Code: "aot_char_text($0, $r_bytes)",
	})
)

// Arithmetic that the VM does itself, without a send.
var (
	IntAdd = define(Op{
		Name: "int_add", Args: reps{Int, Int}, Result: Int, Cost: 4,
		Unless: "aot_add($0, $1, &$r)",
	})

	IntSub = define(Op{
		Name: "int_sub", Args: reps{Int, Int}, Result: Int, Cost: 4,
		Unless: "aot_sub($0, $1, &$r)",
	})

	IntMul = define(Op{
		Name: "int_mul", Args: reps{Int, Int}, Result: Int, Cost: 4,
		Unless: "aot_mul($0, $1, &$r)",
	})

	IntDiv = define(Op{
		Name: "int_div", Args: reps{Int, Int}, Result: Int, Cost: 10,
		Unless: "aot_div($0, $1, &$r)",
	})

	IntMod = define(Op{
		Name: "int_mod", Args: reps{Int, Int}, Result: Int, Cost: 10,
		Unless: "aot_mod($0, $1, &$r)",
	})

	// MaskedProduct is (a * b + c) & mask, and ProductModulo is (a * b + c) % m, however large the product.
	MaskedProduct = define(Op{
		Name: "masked_product", Args: reps{Int, Int, Int, Int}, Result: Int, Cost: 6,
		Unless: "!aot_may_wrap($0, $1, $2, $3)",
		Code:   "(int64_t)((uint64_t)$0 * (uint64_t)$1 + (uint64_t)$2) & $3",
	})

	ProductModulo = define(Op{
		Name: "product_modulo", Args: reps{Int, Int, Int, Int}, Result: Int, Cost: 16,
		Unless: "aot_product_modulo($0, $1, $2, $3, &$r)",
	})

	IntAnd = define(Op{
		Name: "int_and", Args: reps{Int, Int}, Result: Int, Cost: 4,
		Unless: "aot_is_odd_pair($0, $1)",
		Code:   "$0 & $1",
	})

	IntOr = define(Op{
		Name: "int_or", Args: reps{Int, Int}, Result: Int, Cost: 4,
		Unless: "aot_is_odd_pair($0, $1)",
		Code:   "$0 | $1",
	})

	IntXor = define(Op{
		Name: "int_xor", Args: reps{Int, Int}, Result: Int, Cost: 4,
		Unless: "aot_is_odd_pair($0, $1)",
		Code:   "$0 ^ $1",
	})

	IntShl = define(Op{
		Name: "int_shl", Args: reps{Int, Int}, Result: Int, Cost: 6,
		Unless: "aot_shift_left($0, $1, &$r)",
	})

	IntShr = define(Op{
		Name: "int_shr", Args: reps{Int, Int}, Result: Int, Cost: 4,
		Unless: "aot_shift_right($0, $1, &$r)",
	})

	IntEq  = define(Op{Name: "int_eq", Args: reps{Int, Int}, Result: Bool, Cost: 2, Code: "$0 == $1"})
	IntLt  = define(Op{Name: "int_lt", Args: reps{Int, Int}, Result: Bool, Cost: 2, Code: "$0 < $1"})
	IntLe  = define(Op{Name: "int_le", Args: reps{Int, Int}, Result: Bool, Cost: 2, Code: "$0 <= $1"})
	IntCmp = define(Op{
		Name: "int_cmp", Args: reps{Int, Int}, Result: Int, Cost: 4,
		Unless: "!aot_is_exact_float($0) || !aot_is_exact_float($1)",
		Code:   "aot_order($0, $1)",
	})

	FloatAdd = define(Op{
		Name: "float_add", Args: reps{Float, Float}, Result: Float, Cost: 2,
		Code: "aot_round($0 + $1)",
	})

	FloatSub = define(Op{
		Name: "float_sub", Args: reps{Float, Float}, Result: Float, Cost: 2,
		Code: "aot_round($0 - $1)",
	})

	FloatMul = define(Op{
		Name: "float_mul", Args: reps{Float, Float}, Result: Float, Cost: 2,
		Code: "aot_round($0 * $1)",
	})

	FloatDiv = define(Op{
		Name: "float_div", Args: reps{Float, Float}, Result: Float, Cost: 6,
		Code: "aot_round(aot_quotient($0, $1))",
	})

	// Some boxings find a NaN equal to itself.
	FloatEq = define(Op{
		Name: "float_eq", Args: reps{Float, Float}, Result: Bool, Cost: 4,
		Unless: "$0 != $0 && $1 != $1",
		Code:   "$0 == $1",
	})

	FloatLt = define(Op{Name: "float_lt", Args: reps{Float, Float}, Result: Bool, Cost: 2, Code: "$0 < $1"})
	FloatLe = define(Op{Name: "float_le", Args: reps{Float, Float}, Result: Bool, Cost: 2, Code: "$0 <= $1"})
)

// Arithmetic on operands that range analysis has shown to fit 32 bits, so that the result fits 64.
var (
	ShortAdd = define(Op{
		Name: "short_add", Args: reps{Int, Int}, Result: Int, Cost: 2,
		Unless: "!aot_fits($0 + $1)",
		Code:   "$0 + $1",
	})

	ShortSub = define(Op{
		Name: "short_sub", Args: reps{Int, Int}, Result: Int, Cost: 2,
		Unless: "!aot_fits($0 - $1)",
		Code:   "$0 - $1",
	})

	ShortMul = define(Op{
		Name: "short_mul", Args: reps{Int, Int}, Result: Int, Cost: 2,
		Unless: "!aot_fits((int64_t)(int32_t)$0 * (int32_t)$1)",
		Code:   "(int64_t)(int32_t)$0 * (int32_t)$1",
	})
)

// Arithmetic whose result range analysis has shown to be small.
var (
	SmallAdd = define(Op{Name: "small_add", Args: reps{Int, Int}, Result: Int, Cost: 2, Code: "$0 + $1"})
	SmallSub = define(Op{Name: "small_sub", Args: reps{Int, Int}, Result: Int, Cost: 2, Code: "$0 - $1"})
	SmallMul = define(Op{
		Name: "small_mul", Args: reps{Int, Int}, Result: Int, Cost: 2,
		Code: "(int64_t)(int32_t)$0 * (int32_t)$1",
	})

	SmallShl = define(Op{
		Name: "small_shl", Args: reps{Int, Int}, Result: Int, Cost: 2,
		Code: "(int64_t)((uint64_t)$0 << $1)",
	})

	SmallDiv = define(Op{
		Name: "small_div", Args: reps{Int, Int}, Result: Int, Cost: 2,
		Code: "(int64_t)((uint32_t)$0 / (uint32_t)$1)",
	})

	SmallMod = define(Op{
		Name: "small_mod", Args: reps{Int, Int}, Result: Int, Cost: 2,
		Code: "(int64_t)((uint32_t)$0 % (uint32_t)$1)",
	})
)
