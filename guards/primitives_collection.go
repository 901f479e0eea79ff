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
	row(array, "unshift prepend", array, inline("vv:-", "mrb_ary_unshift(S->mrb, $0, $1)").unless(frozen).does(Writes|Allocates).costs(80), anyKind).with(Keeps | GivesReceiver),
	row(array, "clear", array, inline("v:-", "mrb_ary_clear(S->mrb, $0)").unless(frozen).does(Writes|Allocates).costs(80)).with(GivesReceiver),
	row(array, "dup", array, CopyArray).needs("initialize_copy"),
	shared(array, "[] slice", array|null, "!mrb_fixnum_p($1) || !mrb_fixnum_p($2)", integer, integer),
	shared(array, "[] slice", array|null, "!aot_is_integer_range($1)", types.Range),
	shared(array, "first last", array, "!aot_is_between($1, 0, 0xffffff)", integer),
	shared(array, "+", array, "", array),
	shared(array, "reverse", array, ""),
	shared(array, "join", str, "!aot_all_of(S, $0, 1 << AOT_STRING | 1 << AOT_SYMBOL | 1 << AOT_INTEGER)").with(Fresh),
	shared(array, "join", str, "!aot_all_of(S, $0, 1 << AOT_STRING | 1 << AOT_SYMBOL | 1 << AOT_INTEGER)", str).with(Fresh),
	shared(array, "delete_at", anyKind, "!mrb_fixnum_p($1)", integer).changes(),
	shared(array, "replace", array, "", array).changes(),
}

var hashRows = []*Primitive{
	row(dict, "size length", integer, HashSize),
	row(dict, "empty?", boolean, inline("v:b", "mrb_hash_ptr($0)->size == 0").does(Reads)),
	row(dict, "[]", anyKind, inline("vv:v", "").unless("!aot_hash_at(S, $0, $1, &$r)").does(Reads|Peeks).costs(90), anyKind).needs("default"),
	row(dict, "[]= store", anyKind, inline("vvv:-", "mrb_hash_set(S->mrb, $0, $1, $2)").unless("!aot_hash_takes(S, $0, $1)").does(Writes|Allocates|Makes).costs(150), anyKind, anyKind).with(Keeps | GivesLast),
	row(dict, "key? has_key? include? member?", boolean, HashHas, anyKind),
	row(dict, "keys", array, inline("v:v", "aot_hash_column(S, $0, 0)").does(Reads).makes()),
	row(dict, "values", array, inline("v:v", "aot_hash_column(S, $0, 1)").does(Reads).makes()),
	shared(dict, "__delete", anyKind, "!aot_is_plain_key($1)", anyKind).changes(),
	shared(dict, "initialize", dict, "").changes(),
	shared(dict, "initialize", dict, "", anyKind).changes(),
}
