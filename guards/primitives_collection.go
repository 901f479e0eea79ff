package guards

import "github.com/mrbaot/mrbaot/oracle/types"

var arrayRows = []entry{
	row{receiver: array, names: "size length", result: integer, op: ArraySize},
	row{
		receiver: array, names: "empty?", result: boolean,
		op: define(Op{Args: reps{Boxed}, Result: Bool, Effects: Reads, Cost: 5, Code: "RARRAY_LEN($0) == 0"}),
	},
	row{receiver: array, names: "[] at slice", args: kinds{integer}, result: anyKind, op: ArrayAt},
	row{
		receiver: array, names: "first", result: anyKind,
		op: define(Op{Args: reps{Boxed}, Result: Boxed, Effects: Reads, Cost: 8, Code: "aot_array_at($0, 0)"}),
	},
	row{
		receiver: array, names: "last", result: anyKind,
		op: define(Op{Args: reps{Boxed}, Result: Boxed, Effects: Reads, Cost: 8, Code: "aot_array_at($0, -1)"}),
	},
	row{
		receiver: array, names: "__svalue", result: anyKind,
		op: define(Op{
			Args: reps{Boxed}, Result: Boxed, Effects: Reads, Cost: 10,
			Code: "RARRAY_LEN($0) > 1 ? $0 : aot_array_at($0, 0)",
		}),
	},
	row{
		receiver: array, names: "[]=", args: kinds{integer, anyKind}, result: anyKind, flags: Keeps | GivesLast,
		op: define(Op{
			Args: reps{Boxed, Int, Boxed}, Effects: Writes | Allocates, Cost: 20,
			Unless: "!aot_takes_store($0, $1)",
			Spare:  "aot_array_has_slot($0, $1)",
			Code:   "aot_array_set(S, $0, $1, $2)",
		}),
	},
	row{
		receiver: array, names: "<< push append", args: kinds{anyKind}, result: array, flags: Keeps | GivesReceiver,
		op: ArrayPush,
	},
	row{receiver: array, names: "concat", args: kinds{array}, result: array, flags: GivesReceiver, op: ArrayConcat},
	row{
		receiver: array, names: "pop", result: anyKind,
		op: define(Op{
			Args: reps{Boxed}, Result: Boxed, Effects: Writes, Cost: 25,
			Unless: frozen,
			Code:   "mrb_ary_pop(S->mrb, $0)",
		}),
	},
	row{
		receiver: array, names: "shift", result: anyKind,
		op: define(Op{
			Args: reps{Boxed}, Result: Boxed, Effects: Writes | Allocates, Cost: 45,
			Unless: frozen,
			Code:   "mrb_ary_shift(S->mrb, $0)",
		}),
	},
	row{
		receiver: array, names: "unshift prepend", args: kinds{anyKind}, result: array, flags: Keeps | GivesReceiver,
		op: define(Op{
			Args: reps{Boxed, Boxed}, Effects: Writes | Allocates, Cost: 80,
			Unless: frozen + " || " + full,
			Code:   "aot_array_unshift(S, $0, $1)",
		}),
	},
	row{
		receiver: array, names: "clear", result: array, flags: GivesReceiver,
		op: define(Op{
			Args: reps{Boxed}, Effects: Writes | Allocates, Cost: 80,
			Unless: frozen,
			Code:   "mrb_ary_clear(S->mrb, $0)",
		}),
	},
	row{
		receiver: array, names: "dup", result: array, needs: "initialize_copy",
		op: define(Op{
			Args: reps{Boxed}, Result: Boxed, Effects: Reads | Allocates | Makes, Cost: allocation + 2,
			Code: "aot_array_dup(S, $0)",
		}),
	},
	vmCall{
		receiver: array, names: "[] slice", args: kinds{integer, integer}, result: array | null,
		unless: "!mrb_fixnum_p($1) || !mrb_fixnum_p($2)",
	},
	vmCall{
		receiver: array, names: "[] slice", args: kinds{types.Range}, result: array | null,
		unless: "!aot_is_integer_range($1)",
	},
	vmCall{
		receiver: array, names: "first last", args: kinds{integer}, result: array,
		unless: "!aot_is_between($1, 0, 0xffffff)",
	},
	vmCall{receiver: array, names: "+", args: kinds{array}, result: array, unless: overfull},
	vmCall{receiver: array, names: "reverse", result: array},
	row{
		receiver: array, names: "join", result: str, flags: Shared | Partial | Fresh,
		op: define(Op{
			Args: reps{Boxed, Token}, Result: Boxed, Effects: Reads | Allocates | Makes, Cost: allocation + 102,
			Code: "aot_array_join(S, $1, $0, mrb_nil_value())",
		}),
	},
	row{
		receiver: array, names: "join", args: kinds{str}, result: str, flags: Shared | Partial | Fresh,
		op: define(Op{
			Args: reps{Boxed, Boxed, Token}, Result: Boxed, Effects: Reads | Allocates | Makes, Cost: allocation + 102,
			Code: "aot_array_join(S, $2, $0, $1)",
		}),
	},
	vmCall{
		receiver: array, names: "delete_at", args: kinds{integer}, result: anyKind, changes: true,
		unless: "!mrb_fixnum_p($1)",
	},
	vmCall{receiver: array, names: "replace", args: kinds{array}, result: array, changes: true},
	row{receiver: array, names: "to_a entries deconstruct", result: array},
	vmCall{
		receiver: array, names: "*", args: kinds{integer}, result: array, flags: Partial | Rare,
		unless: "!aot_is_between($1, 0, aot_longest_array() / (RARRAY_LEN($0) ? RARRAY_LEN($0) : 1))",
	},
	vmCall{receiver: array, names: "compact rotate", result: array},
	vmCall{receiver: array, names: "rotate", args: kinds{integer}, result: array, unless: "!mrb_fixnum_p($1)"},
	vmCall{receiver: array, names: "flatten", result: array, mayRaise: always},
	vmCall{receiver: array, names: "values_at", args: kinds{integer}, result: array, unless: "!mrb_fixnum_p($1)"},
	vmCall{
		receiver: array, names: "values_at", args: kinds{integer, integer}, result: array,
		unless: "!mrb_fixnum_p($1) || !mrb_fixnum_p($2)",
	},
	vmCall{
		receiver: array, names: "values_at", args: kinds{integer, integer, integer}, result: array,
		unless: "!mrb_fixnum_p($1) || !mrb_fixnum_p($2) || !mrb_fixnum_p($3)",
	},
	vmCall{receiver: array, names: "reverse!", result: array, changes: true, flags: GivesReceiver},
	vmCall{receiver: array, names: "rotate!", result: array, changes: true},
	vmCall{
		receiver: array, names: "rotate!", args: kinds{integer}, result: array, changes: true,
		unless: "!aot_is_modest($1)",
	},
	vmCall{receiver: array, names: "compact!", result: array | null, changes: true},
	vmCall{
		receiver: array, names: "shift", args: kinds{integer}, result: array, changes: true,
		unless: "!aot_is_between($1, 0, 0xffffff)",
	},
	vmCall{
		receiver: array, names: "insert",
		args: kinds{integer, anyKind}, result: array, changes: true, flags: GivesReceiver,
		unless: "!aot_is_between($1, -RARRAY_LEN($0) - 1, RARRAY_LEN($0)) || RARRAY_LEN($0) >= aot_longest_array()",
	},
	vmCall{
		receiver: array, names: "slice!", args: kinds{integer, integer}, result: array | null, changes: true,
		unless: "!aot_is_modest($1) || !aot_is_modest($2)",
	},
	vmCall{
		receiver: array, names: "slice!", args: kinds{span}, result: array | null, changes: true, flags: Claimed,
		unless: "!aot_is_modest_range($1)",
	},
	vmCall{
		receiver: array, names: "[]=",
		args: kinds{integer, integer, anyKind}, result: anyKind, changes: true, flags: GivesLast,
		unless: "!aot_takes_splice($0, $1, $3) || !aot_is_between($2, 0, 0xffffff)",
	},
	vmCall{
		receiver: array, names: "[]=",
		args: kinds{span, anyKind}, result: anyKind, changes: true, flags: GivesLast | Claimed,
		unless: "!aot_is_modest_range($1) || !aot_takes_splice($0, RANGE_BEG(mrb_range_raw_ptr($1)), $2)",
	},
	row{
		receiver: array, names: "sort!", result: array, flags: Shared | Partial, needs: "<=>",
		op: define(Op{
			Args: reps{Boxed, Token}, Result: Boxed, Effects: Writes | Allocates | Makes, Cost: 150,
			Code: "aot_array_sort(S, $1, $0)",
		}),
	},
	row{
		receiver: array, names: "<=>", args: kinds{array}, result: integer, flags: Partial | Rare,
		op: define(Op{
			Args: reps{Boxed, Boxed}, Result: Boxed, Effects: Reads | Immediate, Cost: 102,
			Code: "aot_arrays_order(S, $0, $1)",
		}),
	},
	vmCall{receiver: array, names: "__ary_eq __ary_cmp", args: kinds{anyKind}, result: anyKind},
	row{
		receiver: array, names: "__normalize_index", args: kinds{integer}, result: integer | null,
		op: define(Op{
			Args: reps{Boxed, Int}, Result: Int, Most: AnySize, Effects: Reads, Cost: 8,
			Code: "!aot_is_index($1, RARRAY_LEN($0)) ? AOT_NO_INTEGER : $1 < 0 ? $1 + RARRAY_LEN($0) : $1",
		}),
	},
	row{
		receiver: array, names: "__fetch", args: kinds{integer, anyKind, anyKind}, result: anyKind, flags: Keeps,
		op: define(Op{
			Args: reps{Boxed, Int, Boxed, Boxed}, Result: Boxed, Effects: Reads, Cost: 15,
			Unless: "!aot_is_index($1, RARRAY_LEN($0)) && mrb_obj_equal(S->mrb, $2, $3)",
			Code:   "aot_is_index($1, RARRAY_LEN($0)) ? aot_array_at($0, $1) : $2",
		}),
	},
	vmCall{
		receiver: array, names: "__fill_parse_arg",
		args: kinds{anyKind, anyKind, anyKind}, result: array, flags: Partial,
		unless: "!(mrb_nil_p($2) || aot_is_modest($2)) || !(mrb_nil_p($3) || aot_is_modest($3))",
	},
	vmCall{
		receiver: array, names: "__fill_exec",
		args: kinds{integer, integer, anyKind}, result: array, changes: true, flags: Partial,
		unless: "!aot_is_between($1, 0, RARRAY_LEN($0)) || " +
			"!aot_is_between($2, 0, aot_longest_array() - mrb_fixnum($1))",
	},
}

// With mruby-enumerator, zip runs a Fiber for each argument.
var zipReaches = []string{"Enumerator", "Fiber", "Proc", "Integer", "NilClass"}

var zipRows = []entry{
	row{
		receiver: array, names: "zip", args: kinds{array}, result: array, flags: Partial, reaches: zipReaches,
		op: define(Op{
			Args: reps{Boxed, Boxed}, Result: Boxed, Effects: Reads | Allocates | Makes, Cost: 4 * allocation,
			Code: "aot_array_zip(S, 2, AOT_LIST($0, $1))",
		}),
	},
	row{
		receiver: array, names: "zip", args: kinds{array, array}, result: array, flags: Partial, reaches: zipReaches,
		op: define(Op{
			Args: reps{Boxed, Boxed, Boxed}, Result: Boxed, Effects: Reads | Allocates | Makes, Cost: 4 * allocation,
			Code: "aot_array_zip(S, 3, AOT_LIST($0, $1, $2))",
		}),
	},
}

// sought leaves out the kinds whose == is always the VM's to call.
const sought = Plain | types.Object

// searchRows compare elements themselves, since the VM's functions would send == to each.
var searchRows = []entry{
	row{
		receiver: array, names: "index __ary_index",
		args: kinds{sought}, result: integer | null, flags: Compares | Partial,
		op: define(Op{
			Args: reps{Boxed, Boxed, Token}, Result: Boxed, Effects: Immediate | Reads, Cost: 102,
			Code: "aot_array_index(S, $0, $1, 1, $2)",
		}),
	},
	row{
		receiver: array, names: "rindex", args: kinds{sought}, result: integer | null, flags: Compares | Partial,
		op: define(Op{
			Args: reps{Boxed, Boxed, Token}, Result: Boxed, Effects: Immediate | Reads, Cost: 102,
			Code: "aot_array_index(S, $0, $1, -1, $2)",
		}),
	},
	row{
		receiver: array, names: "==", args: kinds{anyKind}, result: boolean, flags: Compares | Partial | Rare,
		op: define(Op{
			Args: reps{Boxed, Boxed, Token}, Result: Boxed, Effects: Immediate | Reads, Cost: 102,
			Code: "aot_verdict(aot_arrays_equal(S, $0, $1, 3, $2))",
		}),
	},
	row{
		receiver: array, names: "delete", args: kinds{sought}, result: anyKind, flags: Compares | Partial,
		op: define(Op{
			Args: reps{Boxed, Boxed, Token}, Result: Boxed, Effects: Writes | Allocates | Reads, Cost: 104,
			Unless: frozen,
			Code:   "aot_array_delete(S, $0, $1, $2)",
		}),
	},
	row{
		receiver: array, names: "-", args: kinds{array}, result: array, flags: Compares | Partial | Rare,
		op: define(Op{
			Args: reps{Boxed, Boxed, Token}, Result: Boxed, Effects: Allocates | Makes | Reads, Cost: allocation + 102,
			Code: "aot_sift(S, $0, $1, 0, $2)",
		}),
	},
	row{
		receiver: array, names: "&", args: kinds{array}, result: array, flags: Compares | Partial | Rare,
		op: define(Op{
			Args: reps{Boxed, Boxed, Token}, Result: Boxed, Effects: Allocates | Makes | Reads, Cost: allocation + 102,
			Code: "aot_sift(S, $0, $1, 1, $2)",
		}),
	},
	row{
		receiver: array, names: "__uniq", result: array, flags: Compares | Partial,
		op: define(Op{
			Args: reps{Boxed, Token}, Result: Boxed, Effects: Allocates | Makes | Reads, Cost: allocation + 102,
			Code: "aot_sift(S, $0, mrb_nil_value(), 1, $1)",
		}),
	},
	row{
		receiver: dict, names: "value? has_value?", args: kinds{sought}, result: boolean, flags: Compares | Partial,
		op: define(Op{
			Args: reps{Boxed, Boxed, Token}, Result: Boxed, Effects: Immediate | Reads, Cost: 102,
			Code: "aot_hash_has_value(S, $0, $1, $2)",
		}),
	},
	row{
		receiver: dict, names: "key", args: kinds{sought}, result: anyKind, flags: Compares | Partial | Rare,
		op: define(Op{
			Args: reps{Boxed, Boxed, Token}, Result: Boxed, Effects: Reads, Cost: 102,
			Code: "aot_hash_key(S, $0, $1, $2)",
		}),
	},
}

const manyKeys = "aot_is_too_long(mrb_hash_ptr($0)->size)"

var hashRows = []entry{
	row{receiver: dict, names: "size length", result: integer, op: HashSize},
	row{
		receiver: dict, names: "empty?", result: boolean,
		op: define(Op{
			Args: reps{Boxed}, Result: Bool, Effects: Reads, Cost: 2,
			Code: "mrb_hash_ptr($0)->size == 0",
		}),
	},
	row{
		receiver: dict, names: "[]", args: kinds{anyKind}, result: anyKind, needs: "default", flags: Hashes,
		op: define(Op{
			Args: reps{Boxed, Boxed}, Result: Boxed, Effects: Reads | Peeks, Cost: 90,
			Unless: "!aot_hash_at(S, $0, $1, &$r)",
		}),
	},
	row{
		receiver: dict, names: "[]= store", args: kinds{anyKind, anyKind}, result: anyKind, flags: Keeps | GivesLast | Hashes,
		op: define(Op{
			Args: reps{Boxed, Boxed, Boxed}, Effects: Writes | Allocates | Makes, Cost: 150,
			Unless: "!aot_hash_takes(S, $0, $1)",
			Code:   "aot_hash_store(S, $0, $1, $2)",
		}),
	},
	row{receiver: dict, names: "key? has_key? include? member?", args: kinds{anyKind}, result: boolean, flags: Hashes, op: HashHas},
	row{
		receiver: dict, names: "keys", result: array,
		op: define(Op{
			Args: reps{Boxed}, Result: Boxed, Effects: Reads | Allocates | Makes, Cost: allocation + 4,
			Unless: manyKeys,
			Code:   "aot_hash_column(S, $0, 0)",
		}),
	},
	row{
		receiver: dict, names: "values", result: array,
		op: define(Op{
			Args: reps{Boxed}, Result: Boxed, Effects: Reads | Allocates | Makes, Cost: allocation + 4,
			Unless: manyKeys,
			Code:   "aot_hash_column(S, $0, 1)",
		}),
	},
	vmCall{
		receiver: dict, names: "__delete", args: kinds{anyKind}, result: anyKind, changes: true, flags: Hashes,
		unless: "!aot_is_plain_key($1)",
	},
	vmCall{receiver: dict, names: "initialize", result: dict, changes: true},
	vmCall{receiver: dict, names: "initialize", args: kinds{anyKind}, result: dict, changes: true},
	row{
		receiver: dict, names: "dup", result: dict, needs: "initialize_copy",
		op: define(Op{
			Args: reps{Boxed}, Result: Boxed, Effects: Reads | Allocates | Makes, Cost: allocation + 2,
			Code: "aot_copy_hash(S, $0)",
		}),
	},
	vmCall{receiver: dict, names: "clear", result: dict, changes: true, flags: GivesReceiver},
	vmCall{receiver: dict, names: "replace", args: kinds{dict}, result: dict, changes: true, flags: GivesReceiver},
	vmCall{
		receiver: dict, names: "shift", result: array | null, changes: true, flags: Partial | Rare,
		unless: "(mrb_hash_ptr($0)->flags & MRB_HASH_HT) && !aot_starts_with_plain_key($0)",
	},
	vmCall{receiver: dict, names: "default", result: anyKind, flags: Rare},
	vmCall{receiver: dict, names: "default=", args: kinds{anyKind}, result: anyKind, changes: true, flags: Rare},
}

var rangeRows = []entry{
	vmCall{receiver: span, names: "size", result: integer, flags: Partial, unless: "!aot_is_integer_range($0)"},
	vmCall{receiver: span, names: "__num_to_a", result: array, flags: Partial, unless: "!aot_is_listable_range($0)"},
}
