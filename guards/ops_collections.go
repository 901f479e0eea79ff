package guards

import (
	"slices"
	"strings"
)

// Collections, where an instruction needs what a primitive also does.
var (
	ArraySize = define(Op{
		Name: "array_size", Args: reps{Boxed}, Result: Int, Most: AnySize, Effects: Reads, Cost: 5,
		Code: "RARRAY_LEN($0)",
	})

	ArrayAt = define(Op{
		Name: "array_at", Args: reps{Boxed, Int}, Result: Boxed, Effects: Reads, Cost: 10,
		Code: "aot_array_at($0, $1)",
	})

	// SpreadElement is a parameter of a block that is given one value, which is spread if it is an Array.
	SpreadElement = define(Op{
		Name: "spread_element", Args: reps{Boxed, Int}, Result: Boxed, Effects: Reads, Cost: 14,
		Code: "aot_spread_element($0, $1)",
	})

	ArrayPush = define(Op{
		Name: "array_push", Args: reps{Boxed, Boxed}, Effects: Writes | Allocates, Cost: 30,
		Unless: frozen + " || (!aot_array_has_room($0) && " + full + ")",
		Spare:  "aot_array_has_room($0)",
		Code:   "aot_array_push(S, $0, $1)",
	})

	ArrayConcat = define(Op{
		Name: "array_concat", Args: reps{Boxed, Boxed}, Effects: Writes | Allocates, Cost: 120,
		Unless: frozen + " || " + overfull,
		Code:   "aot_array_concat(S, $0, $1)",
	})

	HashSize = define(Op{
		Name: "hash_size", Args: reps{Boxed}, Result: Int, Effects: Reads, Cost: 2,
		Code: "mrb_hash_ptr($0)->size",
	})

	HashHas = define(Op{
		Name: "hash_has", Args: reps{Boxed, Boxed}, Result: Bool, Effects: Reads | Peeks, Cost: 70,
		Unless: "!aot_hash_has(S, $0, $1, &$r)",
	})

	HashTake = define(Op{
		Name: "hash_take", Args: reps{Boxed, Boxed}, Result: Boxed, Effects: Writes, Cost: 90,
		Unless: "!aot_is_plain_key($1) || mrb_frozen_p(mrb_basic_ptr($0))",
		Code:   "mrb_hash_delete_key(S->mrb, $0, $1)",
	})

	HashAtText = define(Op{
		Name: "hash_at_text", Args: reps{Boxed, Text}, Result: Boxed, Effects: Reads, Cost: 110,
		Unless: "!aot_hash_at_text(S, $0, $1, &$r)",
	})

	// HashAtOrUndef gives undef where Hash#[] would run Ruby, as a default Proc is.
	HashAtOrUndef = define(Op{
		Name: "hash_at_or_undef", Args: reps{Boxed, Boxed}, Result: Boxed, Effects: Reads | Peeks, Cost: 90,
		Code: "aot_hash_at_or_undef(S, $0, $1)",
	})

	RangeBegin = define(Op{
		Name: "range_begin", Args: reps{Boxed}, Result: Boxed, Cost: 4,
		Unless: "!aot_is_set_range($0)",
		Code:   "RANGE_BEG(mrb_range_raw_ptr($0))",
	})

	RangeEnd = define(Op{
		Name: "range_end", Args: reps{Boxed}, Result: Boxed, Cost: 4,
		Unless: "!aot_is_set_range($0)",
		Code:   "RANGE_END(mrb_range_raw_ptr($0))",
	})

	RangeCovers = define(Op{
		Name: "range_covers", Args: reps{Boxed, Int}, Result: Bool, Cost: 15,
		Unless: "!aot_is_integer_range($0) || mrb_nil_p(RANGE_END(mrb_range_raw_ptr($0))) || " +
			"!aot_is_exact_float($1) || !aot_is_small($1)",
		Code: "aot_range_covers($0, $1)",
	})

	RangeIsOpen = define(Op{
		Name: "range_is_open", Args: reps{Boxed}, Result: Bool, Cost: 4,
		Unless: "!aot_is_set_range($0)",
		Code:   "!!RANGE_EXCL(mrb_range_raw_ptr($0))",
	})
)

// A Struct is laid out as an Array. The token of a member is its index.
var (
	// NewStruct takes the class, a count and the members.
	NewStruct = define(Op{
		Name: "new_struct", Args: reps{Token, Token}, Variadic: true, Result: Boxed,
		Effects: Allocates | Makes, Cost: allocation + 2,
		Code: "aot_as_struct(aot_new_array(S, $1, AOT_LIST($*)), G->classes[$0])",
	})

	// Member also takes the number of members. Some VMs raise for a Struct that has only some of them.
	Member = define(Op{
		Name: "member", Args: reps{Boxed, Token, Token}, Result: Boxed, Effects: Reads, Cost: 10,
		Unless: "RARRAY_LEN($0) != $2",
		Code:   "RARRAY_PTR($0)[$1]",
	})

	SetMember = define(Op{
		Name: "set_member", Args: reps{Boxed, Token, Boxed}, Effects: Writes, Cost: 20,
		Unless: frozen + " || !aot_array_has_slot($0, $1)",
		Code:   "aot_store_element(S, $0, RARRAY_PTR($0) + $1, $2)",
	})
)

// A Hash's methods for a key that is an object. Each takes the five tokens of aot_keys_of, the Hash and the method's
// arguments, and gives undef if the VM must make the call. helpers/object_keys.h explains them.
var (
	ObjectKeyAt     = withObjectKey("object_key_at", Reads, "$5, $6")
	HasObjectKey    = withObjectKey("has_object_key", Reads|Immediate, "$5, $6")
	DeleteObjectKey = withObjectKey("delete_object_key", Reads|Writes, "$5, $6")
	StoreObjectKey  = withObjectKey("store_object_key", Reads|Writes|Allocates|Makes, "$5, $6, $7")
)

func withObjectKey(name string, effects Effect, operands string) *Op {
	tokens := reps{Token, Token, Token, Token, Token}
	return define(Op{
		Name: name, Args: append(tokens, slices.Repeat(reps{Boxed}, strings.Count(operands, "$"))...),
		Result: Boxed, Effects: effects, Cost: 200,
		Code: "aot_" + name + "(S, aot_keys_of($0, $1, G->classes[$2], $3, $4), " + operands + ")",
	})
}
