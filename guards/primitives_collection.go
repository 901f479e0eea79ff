package guards

import "github.com/mrbaot/mrbaot/oracle/types"

var arrayRows = []*Primitive{
	row(array, "size length", integer, ArraySize),
	row(array, "empty?", boolean, inline("v:b", "RARRAY_LEN($0) == 0").does(Reads).costs(5)),
	row(array, "[] at slice", anyKind, ArrayAt, integer),
	row(array, "first", anyKind, inline("v:v", "aot_array_at($0, 0)").does(Reads).costs(8)),
	row(array, "last", anyKind, inline("v:v", "aot_array_at($0, -1)").does(Reads).costs(8)),
	row(array, "__svalue", anyKind, inline("v:v", "RARRAY_LEN($0) > 1 ? $0 : aot_array_at($0, 0)").does(Reads).costs(10)),
	row(array, "[]=", anyKind, inline("viv:-", "aot_array_set(S, $0, $1, $2)").spare("aot_array_has_slot($0, $1)").unless(frozen+" || !aot_is_storable($1, RARRAY_LEN($0))").does(Writes|Allocates).costs(20), integer, anyKind).with(Keeps | GivesLast),
	row(array, "<< push append", array, ArrayPush, anyKind).with(Keeps | GivesReceiver),
	row(array, "concat", array, ArrayConcat, array).with(GivesReceiver),
	row(array, "pop", anyKind, inline("v:v", "mrb_ary_pop(S->mrb, $0)").unless(frozen).does(Writes).costs(25)),
	row(array, "shift", anyKind, inline("v:v", "mrb_ary_shift(S->mrb, $0)").unless(frozen).does(Writes|Allocates).costs(45)),
	row(array, "unshift prepend", array, inline("vv:-", "mrb_ary_unshift(S->mrb, $0, $1)").unless(frozen+" || "+full).does(Writes|Allocates).costs(80), anyKind).with(Keeps | GivesReceiver),
	row(array, "clear", array, inline("v:-", "mrb_ary_clear(S->mrb, $0)").unless(frozen).does(Writes|Allocates).costs(80)).with(GivesReceiver),
	row(array, "dup", array, CopyArray).needs("initialize_copy"),
	shared(array, "[] slice", array|null, "!mrb_fixnum_p($1) || !mrb_fixnum_p($2)", integer, integer),
	shared(array, "[] slice", array|null, "!aot_is_integer_range($1)", types.Range),
	shared(array, "first last", array, "!aot_is_between($1, 0, 0xffffff)", integer),
	shared(array, "+", array, overfull, array),
	shared(array, "reverse", array, ""),
	shared(array, "join", str, "!aot_all_of(S, $0, 1 << AOT_STRING | 1 << AOT_SYMBOL | 1 << AOT_INTEGER)").with(Fresh),
	shared(array, "join", str, "!aot_all_of(S, $0, 1 << AOT_STRING | 1 << AOT_SYMBOL | 1 << AOT_INTEGER)", str).with(Fresh),
	shared(array, "delete_at", anyKind, "!mrb_fixnum_p($1)", integer).changes(),
	shared(array, "replace", array, "", array).changes(),
	row(array, "to_a entries deconstruct", array, nil),
	shared(array, "*", array, "!aot_is_between($1, 0, aot_longest_array() / (RARRAY_LEN($0) ? RARRAY_LEN($0) : 1))", integer).partial().with(Rare),
	shared(array, "compact rotate", array, ""),
	shared(array, "rotate", array, "!mrb_fixnum_p($1)", integer),
	shared(array, "flatten", array, "aot_flat_size($0, 8) < 0").partial(),
	shared(array, "values_at", array, "!mrb_fixnum_p($1)", integer),
	shared(array, "values_at", array, "!mrb_fixnum_p($1) || !mrb_fixnum_p($2)", integer, integer),
	shared(array, "values_at", array, "!mrb_fixnum_p($1) || !mrb_fixnum_p($2) || !mrb_fixnum_p($3)", integer, integer, integer),
	shared(array, "reverse!", array, "").changes().with(GivesReceiver),
	shared(array, "rotate!", array, "").changes(),
	shared(array, "rotate!", array, "!aot_is_modest($1)", integer).changes(),
	shared(array, "compact!", array|null, "").changes(),
	shared(array, "shift", array, "!aot_is_between($1, 0, 0xffffff)", integer).changes(),
	shared(array, "insert", array, "!aot_is_between($1, -RARRAY_LEN($0) - 1, RARRAY_LEN($0)) || RARRAY_LEN($0) >= aot_longest_array()", integer, anyKind).changes().with(GivesReceiver),
	shared(array, "slice!", array|null, "!aot_is_modest($1) || !aot_is_modest($2)", integer, integer).changes(),
	shared(array, "slice!", array|null, "!aot_is_modest_range($1)", span).changes().with(Claimed),
	shared(array, "[]=", anyKind, "!aot_takes_splice($0, $1, $3) || !aot_is_between($2, 0, 0xffffff)", integer, integer, anyKind).changes().with(GivesLast),
	shared(array, "[]=", anyKind, "!aot_is_modest_range($1) || !aot_takes_splice($0, RANGE_BEG(mrb_range_raw_ptr($1)), $2)", span, anyKind).changes().with(GivesLast | Claimed),
	shared(array, "sort!", array, "!aot_are_ordered(S, $0, $0)").partial().changes(),
	shared(array, "<=>", integer, "!aot_are_ordered(S, $0, $1)", array).partial().with(Rare),
	shared(array, "__ary_eq __ary_cmp", anyKind, "", anyKind),
	row(array, "__normalize_index", integer|null, inline("vi:i", "!aot_is_index($1, RARRAY_LEN($0)) ? AOT_NO_INTEGER : $1 < 0 ? $1 + RARRAY_LEN($0) : $1").upTo(anySize).does(Reads).costs(8), integer),
	row(array, "__fetch", anyKind, inline("vivv:v", "aot_is_index($1, RARRAY_LEN($0)) ? aot_array_at($0, $1) : $2").unless("!aot_is_index($1, RARRAY_LEN($0)) && mrb_obj_equal(S->mrb, $2, $3)").does(Reads).costs(15), integer, anyKind, anyKind).with(Keeps),
	shared(array, "__fill_parse_arg", array, "!(mrb_nil_p($2) || aot_is_modest($2)) || !(mrb_nil_p($3) || aot_is_modest($3))", anyKind, anyKind, anyKind).partial(),
	shared(array, "__fill_exec", array, "!aot_is_between($1, 0, RARRAY_LEN($0)) || !aot_is_between($2, 0, aot_longest_array() - mrb_fixnum($1))", integer, integer, anyKind).partial().changes(),
}

// sought leaves out the kinds whose == is always the VM's to call.
const sought = Plain | types.Object

// searchRows compare elements themselves, since the VM's functions would send == to each.
var searchRows = []*Primitive{
	search(array, "index __ary_index", integer|null, inline("vvk:v", "aot_array_index(S, $0, $1, 1, $2)").does(Immediate), sought),
	search(array, "rindex", integer|null, inline("vvk:v", "aot_array_index(S, $0, $1, -1, $2)").does(Immediate), sought),
	search(array, "==", boolean, inline("vvk:v", "aot_verdict(aot_arrays_equal(S, $0, $1, 3, $2))").does(Immediate), anyKind).with(Rare),
	search(array, "delete", anyKind, inline("vvk:v", "aot_array_delete(S, $0, $1, $2)").unless(frozen).does(Writes|Allocates), sought),
	search(array, "-", array, inline("vvk:v", "aot_sift(S, $0, $1, 0, $2)").makes(), array).with(Rare),
	search(array, "&", array, inline("vvk:v", "aot_sift(S, $0, $1, 1, $2)").makes(), array).with(Rare),
	search(array, "__uniq", array, inline("vk:v", "aot_sift(S, $0, mrb_nil_value(), 1, $1)").makes()),
	search(dict, "value? has_value?", boolean, inline("vvk:v", "aot_hash_has_value(S, $0, $1, $2)").does(Immediate), sought),
	search(dict, "key", anyKind, inline("vvk:v", "aot_hash_key(S, $0, $1, $2)"), sought).with(Rare),
}

func search(receiver types.Kind, names string, result types.Kind, o *Op, args ...types.Kind) *Primitive {
	return row(receiver, names, result, o.does(Reads).costs(o.Cost+100), args...).with(Compares | Partial)
}

const manyKeys = "aot_is_too_long(mrb_hash_ptr($0)->size)"

var hashRows = []*Primitive{
	row(dict, "size length", integer, HashSize),
	row(dict, "empty?", boolean, inline("v:b", "mrb_hash_ptr($0)->size == 0").does(Reads)),
	row(dict, "[]", anyKind, inline("vv:v", "").unless("!aot_hash_at(S, $0, $1, &$r)").does(Reads|Peeks).costs(90), anyKind).needs("default"),
	row(dict, "[]= store", anyKind, inline("vvv:-", "mrb_hash_set(S->mrb, $0, $1, $2)").unless("!aot_hash_takes(S, $0, $1)").does(Writes|Allocates|Makes).costs(150), anyKind, anyKind).with(Keeps | GivesLast),
	row(dict, "key? has_key? include? member?", boolean, HashHas, anyKind),
	row(dict, "keys", array, inline("v:v", "aot_hash_column(S, $0, 0)").unless(manyKeys).does(Reads).makes()),
	row(dict, "values", array, inline("v:v", "aot_hash_column(S, $0, 1)").unless(manyKeys).does(Reads).makes()),
	shared(dict, "__delete", anyKind, "!aot_is_plain_key($1)", anyKind).changes(),
	shared(dict, "initialize", dict, "").changes(),
	shared(dict, "initialize", dict, "", anyKind).changes(),
	row(dict, "dup", dict, inline("v:v", "aot_copy_hash(S, $0)").does(Reads).makes()).needs("initialize_copy"),
	shared(dict, "clear", dict, "").changes().with(GivesReceiver),
	shared(dict, "replace", dict, "", dict).changes().with(GivesReceiver),
	shared(dict, "shift", array|null, "(mrb_hash_ptr($0)->flags & MRB_HASH_HT) && !aot_starts_with_plain_key($0)").partial().changes().with(Rare),
	shared(dict, "default", anyKind, "").with(Rare),
	shared(dict, "default=", anyKind, "", anyKind).changes().with(Rare),
}

var rangeRows = []*Primitive{
	shared(span, "size", integer, "!aot_is_integer_range($0)").partial(),
	shared(span, "__num_to_a", array, "!aot_is_listable_range($0)").partial(),
}
