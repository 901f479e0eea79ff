package guards

import "github.com/mrbaot/mrbaot/oracle/types"

// Guards and tests.
var (
	Require = define(Op{Name: "require", Args: reps{Bool}, Cost: 4, Unless: "!$0"})
	// IsKind takes a set of types.Kind.
	IsKind = define(Op{
		Name: "is_kind", Args: reps{Boxed, Token}, Result: Bool, Cost: 4,
		Code: "aot_is(S, $0, $1)",
	})

	IsInstance = define(Op{
		Name: "is_instance", Args: reps{Boxed, Token}, Result: Bool, Cost: 6,
		Code: "aot_is_instance(S, $0, $1)",
	})

	IsExactly = define(Op{
		Name: "is_exactly", Args: reps{Boxed, Token}, Result: Bool, Cost: 5,
		Code: "aot_has_class($0, G->classes[$1])",
	})

	IsKindOf = define(Op{
		Name: "is_kind_of", Args: reps{Boxed, Token}, Result: Bool, Cost: 15,
		Code: "aot_is_kind_of(S, $0, $1)",
	})

	HoldsFor = define(Op{
		Name: "holds_for", Args: reps{Boxed, Token, Token}, Result: Bool, Cost: 8,
		Code: "(aot_is(S, $0, $1) || mrbaot_holds_for(S, $0, $2))",
	})

	// HasSymbol is for a Symbol that bytecode interns as it runs. Only the VM does that, so that it gets the same number.
	HasSymbol = define(Op{
		Name: "has_symbol", Args: reps{Token}, Result: Bool, Effects: Reads, Cost: 6,
		Code: "(aot_is_live_symbol(S->mrb, $0) || mrbaot_miss_symbol(S))",
	})

	ClassOf = define(Op{
		Name: "class_of", Args: reps{Boxed}, Result: Boxed, Cost: 6,
		Code: "mrb_obj_value(aot_real_class(S, $0))",
	})

	IsDirectly = define(Op{
		Name: "is_directly", Args: reps{Boxed, Token}, Result: Bool, Cost: 6,
		Code: "aot_real_class(S, $0) == G->classes[$1]",
	})

	// RespondsTo takes the name respond_to_missing?, and the fact that it is the builtin; or -1 if the VM has none.
	RespondsTo = define(Op{
		Name: "responds_to", Args: reps{Boxed, Boxed, Token, Token}, Result: Bool, Cost: 90,
		Unless: "!aot_responds_to(S, $0, mrb_symbol($1), $2, $3, &$r)",
	})

	IsDefined = define(Op{
		Name: "is_defined", Args: reps{Boxed}, Result: Bool, Cost: 2,
		Code: "!mrb_undef_p($0)",
	})

	IsFrozen = define(Op{
		Name: "is_frozen", Args: reps{Boxed}, Result: Bool, Effects: Reads | Peeks, Cost: 2,
		Code: "!!mrb_frozen_p(mrb_basic_ptr($0))",
	})

	Identical = define(Op{
		Name: "identical", Args: reps{Boxed, Boxed}, Result: Bool, Cost: 4,
		Code: "aot_identical(S, $0, $1)",
	})

	// IsBool compares a value with true or false.
	IsBool = define(Op{
		Name: "is_bool", Args: reps{Boxed, Bool}, Result: Bool, Cost: 4,
		Code: "($1 ? mrb_true_p($0) : mrb_false_p($0))",
	})

	PlainEqual = define(Op{
		Name: "plain_equal", Args: reps{Boxed, Boxed}, Result: Bool, Effects: Reads, Cost: 25,
		Unless: "!aot_plain_equal(S, $0, $1, &$r)",
	})

	Not      = define(Op{Name: "not", Args: reps{Bool}, Result: Bool, Cost: 0, Code: "!$0"})
	And      = define(Op{Name: "and", Args: reps{Bool, Bool}, Result: Bool, Cost: 2, Code: "$0 & $1"})
	SameBool = define(Op{Name: "same_bool", Args: reps{Bool, Bool}, Result: Bool, Cost: 2, Code: "!$0 == !$1"})
	IsASCII  = define(Op{
		Name: "is_ascii", Args: reps{Int}, Result: Bool, Cost: 2,
		Code: "(uint64_t)$0 < 0x80",
	})

	HasInt = define(Op{
		Name: "has_int", Args: reps{Int}, Result: Bool, Cost: 2,
		Code: "$0 != AOT_NO_INTEGER",
	})

	HasChar = define(Op{Name: "has_char", Args: reps{Char}, Result: Bool, Cost: 2, Code: "$0 != AOT_NO_CHAR"})
)

// IsBuiltFrom tests for an instance of a core class or of any subclass.
var IsBuiltFrom = map[types.Kind]*Op{
	types.Integer: define(Op{
		Name: "is_any_integer", Args: reps{Boxed}, Result: Bool, Cost: 2,
		Code: "aot_is_any_integer($0)",
	}),
	types.Float: define(Op{
		Name: "is_any_float", Args: reps{Boxed}, Result: Bool, Cost: 2,
		Code: "mrb_float_p($0)",
	}),
	types.String: define(Op{
		Name: "is_any_string", Args: reps{Boxed}, Result: Bool, Cost: 2,
		Code: "mrb_string_p($0)",
	}),
	types.Array: define(Op{
		Name: "is_any_array", Args: reps{Boxed}, Result: Bool, Cost: 2,
		Code: "mrb_array_p($0)",
	}),
	types.Hash: define(Op{
		Name: "is_any_hash", Args: reps{Boxed}, Result: Bool, Cost: 2,
		Code: "mrb_hash_p($0)",
	}),
	types.Range: define(Op{
		Name: "is_any_range", Args: reps{Boxed}, Result: Bool, Cost: 2,
		Code: "mrb_range_p($0)",
	}),
	types.Proc: define(Op{
		Name: "is_any_proc", Args: reps{Boxed}, Result: Bool, Cost: 2,
		Code: "mrb_proc_p($0)",
	}),
}

// Loops.
var (
	// Lap counts a round of a loop, and gives way to the scheduler.
	Lap = define(Op{
		Name: "lap", Effects: Builds, Cost: 3,
		Unless: "aot_must_switch(S)",
		Code:   "S->laps++",
	})

	// Mark counts, when statistics are on, that the method with this token has started.
	Mark = define(Op{
		Name: "mark", Args: reps{Token}, Effects: Builds, Cost: 0,
		Code: "AOT_COUNT(runs, $0)",
	})
)
