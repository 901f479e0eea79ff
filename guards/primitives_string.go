package guards

// Conditions under which rows leave the call to the VM, or protect it.
const (
	always    = "1"
	mayBeWide = "aot_may_be_wide($0)"
	oddWidth  = "!aot_is_between($1, -0xffff, 0xffff)"
	frozen    = "mrb_frozen_p(mrb_basic_ptr($0))"
	full      = "aot_is_too_long(RARRAY_LEN($0) + 1)"
	overfull  = "aot_is_too_long((int64_t)RARRAY_LEN($0) + RARRAY_LEN($1))"
	manyParts = "aot_is_too_long(RSTRING_LEN($0) + 1)"
	oddSet    = "!aot_is_character_set($1)"
	oddSets   = oddSet + " || !aot_is_character_set($2)"
)

var stringRows = []entry{
	row{receiver: str, names: "to_s to_str", result: str},
	row{
		receiver: str, names: "bytesize", result: integer,
		op: define(Op{Args: reps{Text}, Result: Int, Most: AnySize, Cost: 2, Code: "$0.len"}),
	},
	row{
		receiver: str, names: "size length", result: integer,
		op: define(Op{
			Args: reps{Boxed}, Result: Int, Most: AnySize, Effects: Reads | Peeks, Cost: 10,
			Unless: "!aot_string_size(S, $0, &$r)",
		}),
	},
	row{
		receiver: str, names: "empty?", result: boolean,
		op: define(Op{Args: reps{Text}, Result: Bool, Cost: 2, Code: "$0.len == 0"}),
	},
	row{
		receiver: str, names: "getbyte", args: kinds{integer}, result: integer | null,
		op: define(Op{
			Args: reps{Text, Int}, Result: Int, Most: 255, Effects: Reads, Cost: 5,
			Code: "aot_byte_at($0, $1)",
		}),
	},
	row{
		receiver: str, names: "setbyte", args: kinds{integer, integer}, result: integer,
		op: define(Op{
			Args: reps{Boxed, Int, Int}, Result: Int, Effects: Writes | Allocates, Cost: 20,
			Unless: frozen + " || !aot_is_index($1, RSTRING_LEN($0)) || $2 < 0 || $2 > 255",
			Spare:  "aot_str_owns_buffer(mrb_str_ptr($0))",
			Code:   "aot_set_byte(S, $0, $1, $2)",
		}),
	},
	vmCall{receiver: str, names: "ord", result: integer, mayRaise: always},
	row{receiver: str, names: "==", args: kinds{str}, result: boolean, op: TextEq},
	row{receiver: str, names: "eql?", args: kinds{str}, result: boolean, op: TextEq},
	row{receiver: str, names: "<=>", args: kinds{str}, result: integer, op: TextCmp},
	row{
		receiver: str, names: "start_with?", args: kinds{str}, result: boolean,
		op: define(Op{
			Args: reps{Text, Text}, Result: Bool, Effects: Reads, Cost: 15,
			Code: "aot_starts_with($0, $1)",
		}),
	},
	row{
		receiver: str, names: "end_with?", args: kinds{str}, result: boolean, flags: Seeks,
		op: define(Op{
			Args: reps{Text, Text, Boxed}, Result: Bool, Effects: Reads, Cost: 15,
			Unless: "($r = aot_ends_with($0, $1)) && !aot_is_findable($1, $2)",
		}),
	},
	row{
		receiver: str, names: "include?", args: kinds{str}, result: boolean, flags: Seeks,
		op: define(Op{
			Args: reps{Text, Text, Boxed}, Result: Bool, Effects: Reads, Cost: 50,
			Unless: "($r = aot_search(S, $0, $1, 0) >= 0) && !aot_is_findable($1, $2)",
		}),
	},
	row{
		receiver: str, names: "index", args: kinds{str}, result: integer | null, flags: Seeks,
		op: define(Op{
			Args: reps{Boxed, Text, Boxed}, Result: Int, Effects: Reads, Cost: 60,
			Unless: "!aot_string_index(S, $0, $1, $2, 0, &$r)",
		}),
	},
	row{
		receiver: str, names: "index", args: kinds{str, integer}, result: integer | null, flags: Seeks,
		op: define(Op{
			Args: reps{Boxed, Text, Int, Boxed}, Result: Int, Effects: Reads, Cost: 60,
			Unless: "!aot_string_index(S, $0, $1, $3, $2, &$r)",
		}),
	},
	row{
		receiver: str, names: "dup", result: str, flags: Fresh, needs: "initialize_copy",
		op: define(Op{
			Args: reps{Boxed}, Result: Boxed, Effects: Reads | Allocates | Makes, Cost: allocation + 2,
			Code: "mrb_str_dup(S->mrb, $0)",
		}),
	},
	row{receiver: str, names: "to_sym intern", result: symbol, op: Intern},
	vmCall{receiver: str, names: "to_i", result: integer, mayRaise: "!aot_has_few_digits($0, 10)"},
	vmCall{
		receiver: str, names: "to_i", args: kinds{integer}, result: integer,
		unless: "!aot_is_between($1, 2, 36)", mayRaise: "mrb_fixnum($1) > 16 || !aot_has_few_digits($0, 16)",
	},
	vmCall{receiver: str, names: "to_f", result: float, mayRaise: "!aot_has_few_digits($0, 10)"},
	vmCall{receiver: str, names: "capitalize", result: str, flags: Fresh, mayRaise: mayBeWide},
	vmCall{receiver: str, names: "chop reverse", result: str, flags: Fresh},
	vmCall{
		receiver: str, names: "*", args: kinds{integer}, result: str, flags: Fresh,
		mayRaise: "!aot_is_between($1, 0, 0xffff) || RSTRING_LEN($0) > 15",
	},
	row{
		receiver: str, names: "bytes", result: array,
		op: define(Op{
			Args: reps{Boxed}, Result: Boxed, Effects: Reads | Allocates | Makes, Cost: allocation + 4,
			Unless: manyParts,
			Code:   "aot_string_bytes(S, $0)",
		}),
	},
	row{
		receiver: str, names: "split", result: array, flags: GivesUp,
		op: define(Op{
			Args: reps{Boxed}, Result: Boxed, Effects: Reads | Allocates | Makes, Cost: allocation + 4,
			Code: `aot_split(S, $0, aot_literal(" ", 1), 0)`,
		}),
	},
	row{
		receiver: str, names: "split", args: kinds{str}, result: array, flags: GivesUp,
		op: define(Op{
			Args: reps{Boxed, Text}, Result: Boxed, Effects: Reads | Allocates | Makes, Cost: allocation + 4,
			Unless: "!aot_is_splittable($0, $1)",
			Code:   "aot_split(S, $0, $1, 0)",
		}),
	},
	row{
		receiver: str, names: "split", args: kinds{str, integer}, result: array, flags: GivesUp,
		op: define(Op{
			Args: reps{Boxed, Text, Int}, Result: Boxed, Effects: Reads | Allocates | Makes, Cost: allocation + 4,
			Unless: "$2 == 1 || !aot_is_splittable($0, $1)",
			Code:   "aot_split(S, $0, $1, $2)",
		}),
	},
	vmCall{receiver: str, names: "rindex", args: kinds{str}, result: integer | null},
	vmCall{
		receiver: str, names: "rindex", args: kinds{str, integer}, result: integer | null,
		unless: "!aot_is_modest($2)",
	},
	vmCall{receiver: str, names: "byteindex", args: kinds{str}, result: integer | null},
	vmCall{
		receiver: str, names: "byteindex", args: kinds{str, integer}, result: integer | null,
		unless: "!aot_is_boundary($0, $2)",
	},
	vmCall{receiver: str, names: "[] slice", args: kinds{str}, result: str | null, flags: Claimed},
	vmCall{
		receiver: str, names: "[] slice", args: kinds{span}, result: str | null, flags: Claimed,
		unless: "!aot_is_integer_range($1)",
	},
	vmCall{receiver: str, names: "byteslice", args: kinds{integer}, result: str | null, unless: "!aot_is_modest($1)"},
	vmCall{
		receiver: str, names: "byteslice", args: kinds{span}, result: str | null, flags: Claimed,
		unless: "!aot_is_integer_range($1)",
	},
	vmCall{
		receiver: str, names: "__sub_replace", args: kinds{str, str, integer}, result: str,
		unless: "!aot_is_between($3, 0, RSTRING_LEN($0))",
	},
	vmCall{receiver: str, names: "tr tr_s", args: kinds{str, str}, result: str, flags: Fresh, mayRaise: oddSets},
	vmCall{receiver: str, names: "delete squeeze", args: kinds{str}, result: str, flags: Fresh, mayRaise: oddSet},
	vmCall{receiver: str, names: "count", args: kinds{str}, result: integer, flags: Rare, mayRaise: oddSet},
	vmCall{
		receiver: str, names: "ljust rjust center", args: kinds{integer}, result: str, flags: Fresh,
		mayRaise: oddWidth + " || RSTRING_LEN($0) > 0xffff",
	},
	vmCall{
		receiver: str, names: "ljust rjust center", args: kinds{integer, str}, result: str, flags: Fresh,
		mayRaise: oddWidth + " || RSTRING_LEN($0) > 0xffff || RSTRING_LEN($2) == 0",
	},
	vmCall{receiver: str, names: "chomp delete_prefix delete_suffix", args: kinds{str}, result: str, flags: Fresh},
	vmCall{receiver: str, names: "partition rpartition", args: kinds{str}, result: array},
	vmCall{receiver: str, names: "swapcase", result: str, flags: Fresh | Rare, mayRaise: mayBeWide},
	vmCall{receiver: str, names: "chr succ next inspect squeeze dump b", result: str, flags: Fresh | Rare},
	vmCall{receiver: str, names: "+@ -@", result: str, flags: Aliases | Rare},
	vmCall{receiver: str, names: "casecmp", args: kinds{str}, result: integer},
	vmCall{
		receiver: str, names: "casecmp?", args: kinds{str}, result: boolean,
		mayRaise: mayBeWide + " || aot_may_be_wide($1)",
	},
	vmCall{receiver: str, names: "ascii_only? valid_encoding?", result: boolean},
	vmCall{receiver: str, names: "hex oct", result: integer, mayRaise: "!aot_has_few_digits($0, 16)"},
	vmCall{receiver: str, names: "hash", result: integer, flags: Rare},
	vmCall{receiver: str, names: "__lines", result: array, mayRaise: manyParts},
	vmCall{
		receiver: str, names: "__chars __codepoints", result: array,
		mayRaise: manyParts + " || " + mayBeWide,
	},
}

// editRows change a String other than by appending.
var editRows = []entry{
	vmCall{
		receiver: str, names: "[]=", args: kinds{integer, str}, result: str, changes: true,
		unless: "!aot_is_modest($1)", mayRaise: "!aot_has_position($0, $1)",
	},
	vmCall{
		receiver: str, names: "[]=", args: kinds{integer, integer, str}, result: str, changes: true,
		unless: "!aot_is_modest($1) || !aot_is_between($2, 0, 0xfffffff)", mayRaise: "!aot_has_position($0, $1)",
	},
	vmCall{
		receiver: str, names: "[]=", args: kinds{span, str}, result: str, changes: true, flags: Claimed,
		unless: "!aot_is_modest_range($1)", mayRaise: "!aot_has_position($0, RANGE_BEG(mrb_range_raw_ptr($1)))",
	},
	vmCall{
		receiver: str, names: "insert", args: kinds{integer, str}, result: str, changes: true, flags: GivesReceiver,
		unless: "!aot_is_between($1, -RSTRING_LEN($0) - 1, RSTRING_LEN($0))",
	},
	vmCall{
		receiver: str, names: "replace prepend", args: kinds{str}, result: str, changes: true, flags: GivesReceiver,
	},
	vmCall{receiver: str, names: "clear", result: str, changes: true, flags: GivesReceiver},
	vmCall{
		receiver: str, names: "slice!", args: kinds{integer}, result: str | null, changes: true,
		unless: "!aot_is_modest($1)",
	},
	vmCall{
		receiver: str, names: "slice!", args: kinds{integer, integer}, result: str | null, changes: true,
		unless: "!aot_is_modest($1) || !aot_is_modest($2)",
	},
	vmCall{
		receiver: str, names: "slice!", args: kinds{span}, result: str | null, changes: true, flags: Claimed,
		unless: "!aot_is_modest_range($1)",
	},
	vmCall{
		receiver: str, names: "upcase! downcase! capitalize! swapcase!", result: str | null, changes: true,
		mayRaise: mayBeWide,
	},
	vmCall{
		receiver: str, names: "chop! reverse! succ! next! strip! lstrip! rstrip! chomp! squeeze!",
		result: str | null, changes: true,
	},
	vmCall{
		receiver: str, names: "chomp! delete_prefix! delete_suffix!",
		args: kinds{str}, result: str | null, changes: true,
	},
	vmCall{
		receiver: str, names: "tr! tr_s!", args: kinds{str, str}, result: str | null, changes: true,
		unless: oddSets,
	},
	vmCall{
		receiver: str, names: "delete! squeeze!", args: kinds{str}, result: str | null, changes: true,
		unless: oddSet,
	},
}

var symbolRows = []entry{
	row{receiver: symbol, names: "to_sym", result: symbol},
	row{
		receiver: symbol, names: "to_s", result: str, flags: Fresh,
		op: define(Op{
			Args: reps{Boxed}, Result: Boxed, Effects: Allocates | Makes, Cost: allocation + 2,
			Code: "mrb_sym_str(S->mrb, mrb_symbol($0))",
		}),
	},
	vmCall{receiver: symbol, names: "name inspect", result: str, flags: Rare},
	vmCall{receiver: symbol, names: "size length", result: integer, flags: Rare},
	vmCall{receiver: symbol, names: "<=>", args: kinds{symbol}, result: integer, flags: Claimed | Rare},
}
