package guards

// Conditions under which rows leave the call to the VM.
const (
	frozen    = "mrb_frozen_p(mrb_basic_ptr($0))"
	full      = "aot_is_too_long(RARRAY_LEN($0) + 1)"
	overfull  = "aot_is_too_long((int64_t)RARRAY_LEN($0) + RARRAY_LEN($1))"
	manyParts = "aot_is_too_long(RSTRING_LEN($0) + 1) || "
	broken    = "!aot_is_sliceable($0)"
	oddSet    = "!aot_is_character_set($1)"
	oddSets   = oddSet + " || !aot_is_character_set($2)"
)

var stringRows = []*Primitive{
	row(str, "to_s to_str", str, nil),
	row(str, "bytesize", integer, inline("t:i", "$0.len").upTo(anySize)),
	row(str, "size length", integer, inline("v:i", "").unless("!aot_string_size(S, $0, &$r)").upTo(anySize).does(Reads|Peeks).costs(10)),
	row(str, "empty?", boolean, inline("t:b", "$0.len == 0")),
	row(str, "getbyte", integer|null, inline("ti:i", "aot_byte_at($0, $1)").upTo(255).does(Reads).costs(5), integer),
	row(str, "setbyte", integer, inline("vii:i", "aot_set_byte(S, $0, $1, $2)").spare("aot_str_owns_buffer(mrb_str_ptr($0))").unless(frozen+" || !aot_is_index($1, RSTRING_LEN($0)) || $2 < 0 || $2 > 255").does(Writes|Allocates).costs(20), integer, integer),
	row(str, "ord", integer, inline("t:i", "(uint8_t)$0.ptr[0]").unless("$0.len == 0 || (uint8_t)$0.ptr[0] >= 0x80").does(Reads)),
	row(str, "==", boolean, TextEq, str),
	row(str, "eql?", boolean, TextEq, str),
	row(str, "<=>", integer, TextCmp, str),
	row(str, "start_with?", boolean, inline("tt:b", "aot_starts_with($0, $1)").unless("!aot_ends_character($1)").does(Reads).costs(15), str),
	row(str, "end_with?", boolean, inline("tt:b", "aot_ends_with($0, $1)").unless("!aot_starts_character($1)").does(Reads).costs(15), str),
	row(str, "include?", boolean, inline("tt:b", "aot_search($0, $1, 0) >= 0").unless("!aot_is_searchable($0, $1)").does(Reads).costs(50), str),
	row(str, "index", integer|null, inline("vt:i", "").unless("!aot_string_index($0, $1, 0, &$r)").does(Reads).costs(60), str),
	row(str, "index", integer|null, inline("vti:i", "").unless("!aot_string_index($0, $1, $2, &$r)").does(Reads).costs(60), str, integer),
	row(str, "dup", str, inline("v:v", "mrb_str_dup(S->mrb, $0)").does(Reads).makes()).with(Fresh).needs("initialize_copy"),
	row(str, "to_sym intern", symbol, Intern),
	shared(str, "to_i", integer, "!aot_has_few_digits($0, 10)"),
	shared(str, "to_i", integer, "!aot_is_between($1, 2, 16) || !aot_has_few_digits($0, 16)", integer),
	shared(str, "to_f", float, "memchr(RSTRING_PTR($0), 0, (size_t)RSTRING_LEN($0))"),
	shared(str, "capitalize", str, "!aot_is_ascii($0)").with(Fresh),
	shared(str, "chop reverse", str, "!aot_is_sliceable($0)").with(Fresh),
	shared(str, "*", str, "!aot_is_between($1, 0, 0xffff) || RSTRING_LEN($0) > 15", integer).with(Fresh),
	shared(str, "bytes", array, "RSTRING_LEN($0) > 0xffff"),
	row(str, "split", array, inline("v:v", `aot_split(S, $0, aot_literal(" ", 1), 0)`).unless(manyParts+broken).does(Reads).makes()),
	row(str, "split", array, inline("vt:v", "aot_split(S, $0, $1, 0)").unless(manyParts+"!aot_is_splittable($0, $1)").does(Reads).makes(), str),
	row(str, "split", array, inline("vti:v", "aot_split(S, $0, $1, $2)").unless(manyParts+"$2 == 1 || !aot_is_splittable($0, $1)").does(Reads).makes(), str, integer),
	shared(str, "rindex", integer|null, "!aot_is_ascii($0) || !aot_is_ascii($1)", str),
	shared(str, "rindex", integer|null, "!aot_is_ascii($0) || !aot_is_ascii($1) || !aot_is_modest($2)", str, integer),
	shared(str, "byteindex", integer|null, "", str),
	shared(str, "byteindex", integer|null, "!aot_is_boundary($0, $2)", str, integer),
	shared(str, "[] slice", str|null, broken+" || !aot_is_sliceable($1)", str).with(Claimed),
	shared(str, "[] slice", str|null, broken+" || !aot_is_integer_range($1)", span).with(Claimed),
	shared(str, "byteslice", str|null, "!aot_is_modest($1)", integer),
	shared(str, "byteslice", str|null, "!aot_is_integer_range($1)", span).with(Claimed),
	shared(str, "__sub_replace", str, "!aot_is_between($3, 0, RSTRING_LEN($0))", str, str, integer),
	shared(str, "tr tr_s", str, oddSets, str, str).with(Fresh),
	shared(str, "delete squeeze", str, oddSet, str).with(Fresh),
	shared(str, "count", integer, oddSet, str).with(Rare),
	shared(str, "ljust rjust center", str, broken+" || !aot_is_between($1, -0xffff, 0xffff)", integer).with(Fresh),
	shared(str, "ljust rjust center", str, broken+" || !aot_is_between($1, -0xffff, 0xffff) || RSTRING_LEN($2) == 0 || !aot_is_sliceable($2)", integer, str).with(Fresh),
	shared(str, "chomp delete_prefix delete_suffix", str, "", str).with(Fresh),
	shared(str, "partition rpartition", array, "", str),
	shared(str, "swapcase chr succ next inspect", str, broken).with(Fresh | Rare),
	shared(str, "squeeze dump b", str, "").with(Fresh | Rare),
	shared(str, "+@ -@", str, "").with(Aliases | Rare),
	shared(str, "casecmp", integer, "", str),
	shared(str, "casecmp?", boolean, broken+" || !aot_is_sliceable($1)", str),
	shared(str, "ascii_only? valid_encoding?", boolean, ""),
	shared(str, "hex oct", integer, "!aot_has_few_digits($0, 16)"),
	shared(str, "hash", integer, "").with(Rare),
	shared(str, "__lines", array, "RSTRING_LEN($0) > 0xffff"),
	shared(str, "__chars __codepoints", array, "RSTRING_LEN($0) > 0xffff || (AOT_UTF8 && aot_count_chars(aot_text_of($0)) < 0)"),
}

// editRows change a String other than by appending.
var editRows = []*Primitive{
	shared(str, "[]=", str, "!aot_has_position(S, $0, $1)", integer, str).changes(),
	shared(str, "[]=", str, "!aot_has_position(S, $0, $1) || !aot_is_between($2, 0, 0xfffffff)", integer, integer, str).changes(),
	shared(str, "[]=", str, "!aot_is_modest_range($1) || !aot_has_position(S, $0, RANGE_BEG(mrb_range_raw_ptr($1)))", span, str).changes().with(Claimed),
	shared(str, "insert", str, "!aot_is_between($1, -RSTRING_LEN($0) - 1, RSTRING_LEN($0))", integer, str).changes().with(GivesReceiver),
	shared(str, "replace prepend", str, "", str).changes().with(GivesReceiver),
	shared(str, "clear", str, "").changes().with(GivesReceiver),
	shared(str, "slice!", str|null, broken+" || !aot_is_modest($1)", integer).changes(),
	shared(str, "slice!", str|null, broken+" || !aot_is_modest($1) || !aot_is_modest($2)", integer, integer).changes(),
	shared(str, "slice!", str|null, broken+" || !aot_is_modest_range($1)", span).changes().with(Claimed),
	shared(str, "upcase! downcase! capitalize! swapcase! chop! reverse! succ! next!", str|null, broken).changes(),
	shared(str, "strip! lstrip! rstrip! chomp! squeeze!", str|null, "").changes(),
	shared(str, "chomp! delete_prefix! delete_suffix!", str|null, "", str).changes(),
	shared(str, "tr! tr_s!", str|null, oddSets, str, str).changes(),
	shared(str, "delete! squeeze!", str|null, oddSet, str).changes(),
}

var symbolRows = []*Primitive{
	row(symbol, "to_sym", symbol, nil),
	row(symbol, "to_s", str, inline("v:v", "mrb_sym_str(S->mrb, mrb_symbol($0))").makes()).with(Fresh),
	shared(symbol, "name inspect", str, "").with(Rare),
	shared(symbol, "size length", integer, "").with(Rare),
	shared(symbol, "<=>", integer, "", symbol).with(Claimed | Rare),
}
