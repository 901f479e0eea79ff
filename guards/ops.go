package guards

import "github.com/mrbaot/mrbaot/oracle/types"

// Guards and tests.
var (
	Require = op("require", "b:-", "").unless("!$0")
	// IsKind takes a set of types.Kind.
	IsKind     = op("is_kind", "vk:b", "aot_is(S, $0, $1)").costs(4)
	IsInstance = op("is_instance", "vk:b", "aot_is_instance(S, $0, $1)").costs(6)
	IsExactly  = op("is_exactly", "vk:b", "aot_has_class($0, G->classes[$1])").costs(5)
	IsKindOf   = op("is_kind_of", "vk:b", "aot_is_kind_of(S, $0, $1)").costs(15)
	HoldsFor   = op("holds_for", "vkk:b", "(aot_is(S, $0, $1) || mrbaot_holds_for(S, $0, $2))").costs(8)
	ClassOf    = op("class_of", "v:v", "mrb_obj_value(mrb_obj_class(S->mrb, $0))").costs(20)
	IsDirectly = op("is_directly", "vk:b", "mrb_obj_class(S->mrb, $0) == G->classes[$1]").costs(20)
	// RespondsTo takes the name respond_to_missing?, and the fact that it is the builtin; or -1 if the VM has none.
	RespondsTo = op("responds_to", "vvkk:b", "").unless("!aot_responds_to(S, $0, mrb_symbol($1), $2, $3, &$r)").costs(90)
	IsDefined  = op("is_defined", "v:b", "!mrb_undef_p($0)")
	IsFrozen   = op("is_frozen", "v:b", "!!mrb_frozen_p(mrb_basic_ptr($0))").does(Reads | Peeks)
	Identical  = op("identical", "vv:b", "aot_identical(S, $0, $1)").costs(4)
	PlainEqual = op("plain_equal", "vv:b", "").unless("!aot_plain_equal(S, $0, $1, &$r)").does(Reads).costs(25)
	Not        = op("not", "b:b", "!$0").costs(0)
	And        = op("and", "bb:b", "$0 & $1")
	SameBool   = op("same_bool", "bb:b", "!$0 == !$1")
	IsASCII    = op("is_ascii", "i:b", "(uint64_t)$0 < 0x80")
	HasInt     = op("has_int", "i:b", "$0 != AOT_NO_INTEGER")
	HasChar    = op("has_char", "c:b", "$0 != AOT_NO_CHAR")
)

// IsBuiltFrom tests for an instance of a core class or of any subclass.
var IsBuiltFrom = map[types.Kind]*Op{
	types.Integer: op("is_any_integer", "v:b", "aot_is_any_integer($0)"),
	types.Float:   op("is_any_float", "v:b", "mrb_float_p($0)"),
	types.String:  op("is_any_string", "v:b", "mrb_string_p($0)"),
	types.Array:   op("is_any_array", "v:b", "mrb_array_p($0)"),
	types.Hash:    op("is_any_hash", "v:b", "mrb_hash_p($0)"),
	types.Range:   op("is_any_range", "v:b", "mrb_range_p($0)"),
	types.Proc:    op("is_any_proc", "v:b", "mrb_proc_p($0)"),
}

// Conversions. One that unboxes follows a test of the kind.
var (
	UnboxObject   = op("unbox_object", "v:o", "$0").costs(0)
	UnboxInt      = op("unbox_int", "v:i", "aot_integer(S, $0)")
	UnboxFloat    = op("unbox_float", "v:f", "aot_number($0)")
	UnboxBool     = op("unbox_bool", "v:b", "mrb_test($0)")
	UnboxOptInt   = op("unbox_opt_int", "v:i", "").unless("!mrb_nil_p($0) ? ($r = aot_integer(S, $0)) == AOT_NO_INTEGER : ($r = AOT_NO_INTEGER, 0)")
	BoxInt        = op("box_int", "i:v", "aot_box_integer(S, $0)").spare("aot_is_inline_integer($0)").does(Allocates).costs(4)
	BoxFixnum     = op("box_fixnum", "i:v", "mrb_fixnum_value((mrb_int)$0)").does(Immediate)
	BoxOptInt     = op("box_opt_int", "i:v", "$0 == AOT_NO_INTEGER ? mrb_nil_value() : aot_box_integer(S, $0)").spare("aot_is_inline_integer($0)").does(Allocates).costs(6)
	BoxFloat      = op("box_float", "f:v", "aot_box_number(S, $0)").spare("aot_is_inline_number($0)").does(Allocates).costs(6)
	BoxBool       = op("box_bool", "b:v", "mrb_bool_value($0 != 0)").does(Immediate)
	IntToFloat    = op("int_to_float", "i:f", "(aot_float)$0").unless("!aot_is_small($0)")
	RoundFloat    = op("round_float", "f:f", "aot_round($0)")
	RequireSmall  = op("require_small", "i:-", "").unless("!aot_is_small($0)").costs(0)
	RequireInline = op("require_inline", "i:-", "").unless("$0 != AOT_NO_INTEGER && !aot_is_inline_integer($0)")
	RequireLength = op("require_length", "i:-", "").unless("$0 > 0xffffff || aot_is_too_long($0)")
	RequireFits   = op("require_fits", "i:-", "").unless("!aot_fits($0)").costs(0)
	TextOfString  = op("text_of_string", "v:t", "aot_text_of($0)").does(Reads | Borrows | Peeks).costs(6)
	TextForLoop   = op("text_for_loop", "v:t", "aot_text_of($0)").does(Reads | Borrows | Peeks).costs(6) // kept even in compact code
	TextOfChar    = op("text_of_char", "c:t", "aot_char_text($0, $r_bytes)").costs(6)
)

// Arithmetic that the VM does itself, without a send.
var (
	IntAdd   = op("int_add", "ii:i", "").unless("aot_add($0, $1, &$r)")
	IntSub   = op("int_sub", "ii:i", "").unless("aot_sub($0, $1, &$r)")
	IntMul   = op("int_mul", "ii:i", "").unless("aot_mul($0, $1, &$r)")
	IntDiv   = op("int_div", "ii:i", "").unless("aot_div($0, $1, &$r)").costs(10)
	IntMod   = op("int_mod", "ii:i", "").unless("aot_mod($0, $1, &$r)").costs(10)
	IntAnd   = op("int_and", "ii:i", "$0 & $1").unless("aot_is_odd_pair($0, $1)")
	IntOr    = op("int_or", "ii:i", "$0 | $1").unless("aot_is_odd_pair($0, $1)")
	IntXor   = op("int_xor", "ii:i", "$0 ^ $1").unless("aot_is_odd_pair($0, $1)")
	IntShl   = op("int_shl", "ii:i", "").unless("aot_shift_left($0, $1, &$r)").costs(6)
	IntShr   = op("int_shr", "ii:i", "").unless("aot_shift_right($0, $1, &$r)")
	IntEq    = op("int_eq", "ii:b", "$0 == $1")
	IntLt    = op("int_lt", "ii:b", "$0 < $1")
	IntLe    = op("int_le", "ii:b", "$0 <= $1")
	IntCmp   = op("int_cmp", "ii:i", "aot_order($0, $1)").unless("!aot_is_exact_float($0) || !aot_is_exact_float($1)")
	FloatAdd = op("float_add", "ff:f", "aot_round($0 + $1)")
	FloatSub = op("float_sub", "ff:f", "aot_round($0 - $1)")
	FloatMul = op("float_mul", "ff:f", "aot_round($0 * $1)")
	FloatDiv = op("float_div", "ff:f", "aot_round(aot_quotient($0, $1))").costs(6)
	// Some boxings find a NaN equal to itself.
	FloatEq = op("float_eq", "ff:b", "$0 == $1").unless("$0 != $0 && $1 != $1")
	FloatLt = op("float_lt", "ff:b", "$0 < $1")
	FloatLe = op("float_le", "ff:b", "$0 <= $1")
)

// Arithmetic whose result range analysis has shown to be small.
var (
	SmallAdd = op("small_add", "ii:i", "$0 + $1")
	SmallSub = op("small_sub", "ii:i", "$0 - $1")
	SmallMul = op("small_mul", "ii:i", "(int64_t)(int32_t)$0 * (int32_t)$1")
	SmallShl = op("small_shl", "ii:i", "(int64_t)((uint64_t)$0 << $1)")
	SmallDiv = op("small_div", "ii:i", "(int64_t)((uint32_t)$0 / (uint32_t)$1)")
	SmallMod = op("small_mod", "ii:i", "(int64_t)((uint32_t)$0 % (uint32_t)$1)")
)

// Variables. The tokens are a symbol and a place.
var (
	FindIvar      = op("find_ivar", "vkk:s", "aot_find_ivar((struct RObject *)aot_pointer($0), $1, $2)").does(Reads).costs(10)
	FindClassVar  = op("find_class_var", "vkk:s", "aot_find_static((const aot_table *)mrb_obj_ptr($0)->iv, $1, $2)").does(Reads).costs(10)
	FindGlobal    = op("find_global", "kk:s", "aot_find_static((const aot_table *)S->mrb->globals, $0, $1)").does(Reads).costs(10)
	Load          = op("load", "s:v", "*$0").does(Reads)
	NilIfUnset    = op("nil_if_unset", "v:v", "mrb_undef_p($0) ? mrb_nil_value() : $0")
	Store         = op("store", "vsv:-", "aot_store(S, $0, $1, $2)").unless("mrb_frozen_p(mrb_basic_ptr($0))").does(Writes).costs(8)
	StoreOrAdd    = op("store_or_add", "vskv:-", "aot_store_or_add(S, aot_pointer($0), $1, $2, $3)").unless("!aot_takes_ivars(aot_pointer($0))").spare("$1 != &mrbaot_unset").does(Writes | Allocates).costs(14)
	StoreGlobal   = op("store_global", "skv:-", "aot_store_global(S, $0, $1, $2)").spare("$0 != &mrbaot_unset").does(Writes | Allocates).costs(6)
	FrameRegister = op("frame_register", "kk:v", "S->root[$0].stack[$1]").does(Reads)
	FrameProc     = op("frame_proc", "k:v", "mrb_obj_value((void *)S->root[$0].proc)").does(Reads)
	// IsClosure takes the body and the frame that made it.
	IsClosure = op("is_closure", "vkk:b", "mrbaot_is_closure(S, $0, $1, $2)").does(Reads).costs(20)
	// IsSymbolProc takes the body of the lambda in Symbol#to_proc, and the symbol.
	IsSymbolProc = op("is_symbol_proc", "vkv:b", "mrbaot_is_symbol_proc(S, $0, $1, $2)").does(Reads).costs(20)
	Argument     = op("argument", "k:v", "arguments[$0]")
	Given        = op("given", ":i", "S->given")
)

// Making objects.
var (
	// The token of an operation on a literal says whether it is ASCII.
	NewString = op("new_string", "tk:v", "aot_new_literal(S, $0, $1)").makes()
	// ReuseString empties and refills the String that it made on the last round of a loop.
	ReuseString = op("reuse_string", "tk:v", "aot_reuse(S, $r, $0, $1)").makes()
	NewChar     = op("new_char", "c:v", "mrbaot_box_char(S->mrb, $0)").makes()
	NewArray    = op("new_array", "k*:v", "mrb_ary_new_from_values(S->mrb, $0, AOT_LIST($*))").makes()
	NewEmpty    = op("new_empty_array", ":v", "mrb_ary_new(S->mrb)").makes()
	NewFilled   = op("new_filled_array", "iv:v", "aot_new_filled(S, (mrb_int)$0, $1)").unless("(uint64_t)$0 > 0xffffff || aot_is_too_long($0)").makes()
	NewHash     = op("new_hash", "k:v", "(aot_weigh(S->mrb), mrb_hash_new_capa(S->mrb, $0))").makes()
	NewRange    = op("new_range", "vvk:v", "mrb_range_new(S->mrb, $0, $1, $2)").makes()
	// NewObject takes the class, a count, a layout, and each instance variable's name and value.
	NewObject = op("new_object", "kkk*:v", "aot_new_object(S, $0, $1, $2, AOT_LIST($*))").makes().costs(2 * allocation)
	NewPlain  = op("new_plain_object", "k:v", "mrb_obj_value(mrb_obj_alloc(S->mrb, MRB_TT_OBJECT, G->classes[$0]))").makes()
	FillArray = op("fill_array", "vv:-", "aot_array_push(S, $0, $1)").spare("aot_array_has_room($0)").does(Builds | Allocates).costs(30)
	FillHash  = op("fill_hash", "vvv:-", "mrb_hash_set(S->mrb, $0, $1, $2)").unless("!aot_is_plain_key($1)").does(Builds | Allocates | Makes).costs(150)
	CopyArray = op("copy_array", "v:v", "mrb_ary_new_from_values(S->mrb, RARRAY_LEN($0), RARRAY_PTR($0))").does(Reads).makes()
	Subarray  = op("subarray", "vkk:v", "mrb_ary_new_from_values(S->mrb, RARRAY_LEN($0) - $1 - $2, RARRAY_PTR($0) + $1)").unless("RARRAY_LEN($0) < $1 + $2").does(Reads).makes()
	Intern    = op("intern", "t:v", "mrb_symbol_value(mrb_intern(S->mrb, $0.ptr, (size_t)$0.len))").unless("!aot_can_intern(S, $0)").does(Allocates | Immediate).costs(200)
)

// Strings. Each Plus takes a flag that says whether it may reuse its first argument.
var (
	AppendString = op("append_string", "vv:-", "aot_append_string(S, $0, $1)").spare("aot_takes_string($0, $1)").does(Writes | Allocates | Peeks).costs(50)
	AppendText   = op("append_text", "vtk:-", "aot_append(S, $0, $1, $2)").spare("aot_has_room($0, $1.len)").does(Writes | Allocates | Peeks).costs(40)
	AppendChar   = op("append_char", "vc:-", "aot_append_char(S, aot_pointer($0), $1)").spare("aot_has_room($0, 4)").does(Writes | Allocates | Peeks).costs(20)
	AppendInt    = op("append_int", "vi:-", "aot_append_integer(S, $0, $1)").spare("aot_has_room($0, 20)").does(Writes | Allocates | Peeks).costs(80)
	AppendSymbol = op("append_symbol", "vv:-", "aot_append_symbol(S, $0, $1)").does(Writes | Allocates | Peeks).costs(120)
	PlusString   = op("plus_string", "vbv:v", "aot_plus_string(S, $0, $1, $2)").does(Writes | Allocates).costs(60)
	PlusText     = op("plus_text", "vbtk:v", "aot_plus_text(S, $0, $1, $2, $3)").does(Writes | Allocates).costs(50)
	PlusChar     = op("plus_char", "vbc:v", "mrb_obj_value(aot_plus_char(S, aot_pointer($0), $1, $2))").does(Writes | Allocates).costs(30)
	CharAt       = op("char_at", "vi:c", "").unless("!aot_char_at(S, $0, $1, &$r)").does(Reads | Peeks).costs(14)
	CharEq       = op("char_eq", "cc:b", "$0 == $1")
	CharCmp      = op("char_cmp", "cc:i", "((uint32_t)$0 > (uint32_t)$1) - ((uint32_t)$0 < (uint32_t)$1)")
	CharOrd      = op("char_ord", "c:i", "(uint32_t)$0 < 0x80 ? $0 : aot_decode_char($0)").upTo(0x10ffff)
	CharOfASCII  = op("char_of_ascii", "i:c", "(int32_t)$0")
	TextEq       = op("text_eq", "tt:b", "aot_text_equal($0, $1)").does(Reads).costs(8)
	TextCmp      = op("text_cmp", "tt:i", "aot_text_compare($0, $1)").does(Reads).costs(30)
	// PackInt takes a size in bytes, negated for big-endian.
	PackInt   = op("pack_int", "vik:-", "aot_pack_integer(S, $0, $1, $2)").unless("!aot_is_small($1)").does(Builds | Allocates).costs(45)
	PackBytes = op("pack_bytes", "v:v", "aot_pack_bytes(S, $0)").unless("!aot_all_of(S, $0, 1 << AOT_INTEGER)").does(Reads).makes()
)

// Views: a String, an offset and a length. The tokens of a slice say whether it counts characters, and whether a Range excludes its end.
var (
	SpanOfSlice = op("span_of_slice", "vtiik:i", "").unless("!aot_span_of_slice(S, $0, $1, $2, $3, $4, &$r)").does(Reads).costs(15)
	SpanOfRange = op("span_of_range", "vtiikk:i", "").unless("!aot_span_of_range(S, $0, $1, $2, $3, $4, $5, &$r)").does(Reads).costs(20)
	SpanOfTrim  = op("span_of_trim", "vvtik:i", "aot_span_of_trim($0, $1, $2, $3, $4)").unless("$2.len > 0xfffffff").does(Reads).costs(25)
	SpanFirst   = op("span_first", "i:i", "$0 >> 32 & 0x7fffffff").upTo(1 << 31)
	SpanCount   = op("span_count", "i:i", "$0 < 0 ? AOT_NO_INTEGER : $0 & 0xffffffff").upTo(1 << 31)
	UnlessASCII = op("unless_ascii", "vtk:v", "aot_unless_ascii(S, $0, $1, $2)").unless("!aot_is_ascii_view($0, $1) && aot_count_chars($1) < 0").spare("aot_is_ascii_view($0, $1)").does(Reads | Allocates | Makes).costs(10)
	TextOfView  = op("text_of_view", "vii:t", "aot_view_text($0, $1, $2)").does(Reads | Borrows).costs(6)
	ViewSize    = op("view_size", "vt:i", "").unless("($r = aot_measure(S, $0, $1, 1)) < 0").upTo(1 << 31).does(Reads).costs(4)
	NewSlice    = op("new_slice", "viik:v", "mrbaot_slice(S->mrb, $0, $1, $2, $3)").does(Reads).makes()
	FoldedEq    = op("folded_eq", "ttk:b", "aot_equals_folded($0, $1, $2)").does(Reads).costs(10)
	AppendView  = op("append_view", "vvt:-", "aot_append_view(S, $0, $1, $2)").spare("!aot_needs_string($0, $1) && aot_has_room($0, $2.len)").does(Writes | Allocates).costs(45)
	PlusView    = op("plus_view", "vbvt:v", "aot_plus_view(S, $0, $1, $2, $3)").does(Writes | Allocates).costs(60)
	ParseDigits = op("parse_digits", "t:i", "aot_parse_digits($0)").does(Reads).costs(40)
)

// Collections, where an instruction needs what a primitive also does.
var (
	ArraySize   = op("array_size", "v:i", "RARRAY_LEN($0)").upTo(anySize).does(Reads).costs(5)
	ArrayAt     = op("array_at", "vi:v", "aot_array_at($0, $1)").does(Reads).costs(10)
	ArrayPush   = op("array_push", "vv:-", "aot_array_push(S, $0, $1)").spare("aot_array_has_room($0)").unless(frozen + " || (!aot_array_has_room($0) && " + full + ")").does(Writes | Allocates).costs(30)
	ArrayConcat = op("array_concat", "vv:-", "mrb_ary_concat(S->mrb, $0, $1)").unless(frozen + " || " + overfull).does(Writes | Allocates).costs(120)
	HashSize    = op("hash_size", "v:i", "mrb_hash_ptr($0)->size").does(Reads)
	HashHas     = op("hash_has", "vv:b", "!mrb_undef_p(aot_hash_find(S, $0, $1))").unless("!aot_is_plain_key($1)").does(Reads | Peeks).costs(70)
	HashTake    = op("hash_take", "vv:v", "mrb_hash_delete_key(S->mrb, $0, $1)").unless("!aot_is_plain_key($1) || mrb_frozen_p(mrb_basic_ptr($0))").does(Writes).costs(90)
	HashAtText  = op("hash_at_text", "vt:v", "").unless("!aot_hash_at_text(S, $0, $1, &$r)").does(Reads).costs(110)
	RangeBegin  = op("range_begin", "v:v", "RANGE_BEG(mrb_range_raw_ptr($0))").unless("!aot_is_set_range($0)")
	RangeEnd    = op("range_end", "v:v", "RANGE_END(mrb_range_raw_ptr($0))").unless("!aot_is_set_range($0)")
	RangeCovers = op("range_covers", "vi:b", "aot_range_covers($0, $1)").unless("!aot_is_integer_range($0) || mrb_nil_p(RANGE_END(mrb_range_raw_ptr($0))) || !aot_is_exact_float($1) || !aot_is_small($1)").costs(15)
	RangeIsOpen = op("range_is_open", "v:b", "!!RANGE_EXCL(mrb_range_raw_ptr($0))").unless("!aot_is_set_range($0)")
)

// A Struct is laid out as an Array. The token of a member is its index.
var (
	// NewStruct takes the class, a count and the members.
	NewStruct = op("new_struct", "kk*:v", "aot_as_struct(mrb_ary_new_from_values(S->mrb, $1, AOT_LIST($*)), G->classes[$0])").makes()
	Member    = op("member", "vk:v", "RARRAY_PTR($0)[$1]").unless("RARRAY_LEN($0) <= $1").does(Reads).costs(10)
	SetMember = op("set_member", "vkv:-", "aot_store_element(S, $0, RARRAY_PTR($0) + $1, $2)").unless(frozen + " || !aot_array_has_slot($0, $1)").does(Writes).costs(20)
)

// Loops.
var (
	// Lap counts a round of a loop, and gives way to the scheduler.
	Lap = op("lap", ":-", "S->laps++").unless("aot_must_switch(S)").does(Builds).costs(3)
	// Mark counts, when statistics are on, that the method with this token has started.
	Mark = op("mark", "k:-", "AOT_COUNT(runs, $0)").does(Builds).costs(0)
)
