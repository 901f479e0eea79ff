package guards

import "github.com/mrbaot/mrbaot/oracle/types"

// Freeze is Kernel#freeze for an object on the heap.
var Freeze = define(Op{
	Name: "freeze", Args: reps{Boxed}, Effects: Writes | Reshapes, Cost: 15,
	Code: "mrb_obj_freeze(S->mrb, $0)",
})

// None of these functions looks at its receiver.
var kernelRows = []entry{
	row{
		module: "Kernel", names: "Integer", args: kinds{integer}, result: integer, flags: Claimed,
		op: define(Op{Args: reps{Int}, Result: Int, Cost: 0, Code: "$0"}),
	},
	row{
		module: "Kernel", names: "Integer", args: kinds{float}, result: integer, flags: Claimed,
		op: define(Op{
			Args: reps{Float}, Result: Int, Cost: 4,
			Unless: "!aot_is_whole_enough($0)",
			Code:   "(int64_t)$0",
		}),
	},
	row{
		module: "Kernel", names: "Integer", args: kinds{str}, result: integer, flags: Claimed | Partial,
		op: define(Op{
			Args: reps{Text}, Result: Boxed, Effects: Reads | Immediate, Cost: 50,
			Code: "aot_plain_integer($0)",
		}),
	},
	row{
		module: "Kernel", names: "Float", args: kinds{number}, result: float, flags: Claimed,
		op: define(Op{Args: reps{Float}, Result: Float, Cost: 0, Code: "$0"}),
	},
	row{
		module: "Kernel", names: "Float", args: kinds{str}, result: float, flags: Partial | Claimed | Shared,
		op: define(Op{
			Args: reps{Boxed, Token}, Result: Boxed, Effects: Reads | Allocates | Makes, Cost: allocation + 102,
			Code: "(!aot_is_decimal(aot_text_of($0)) ? mrb_undef_value() : " +
				"aot_builtin(S, $1, mrb_nil_value(), 1, AOT_LIST($0)))",
		}),
	},
	row{
		module: "Kernel", names: "Array", args: kinds{array}, result: array, flags: Claimed,
		op: define(Op{Args: reps{Boxed}, Result: Boxed, Cost: 0, Code: "$0"}),
	},
	row{
		module: "Kernel", names: "rand", result: float, flags: Shared,
		op: define(Op{
			Args: reps{Token}, Result: Boxed, Effects: Reads | Allocates | Makes | Writes, Cost: allocation + 102,
			Unless: "!aot_has_generator(S)",
			Code:   "aot_builtin(S, $0, mrb_nil_value(), 0, NULL)",
		}),
	},
	row{
		module: "Kernel", names: "rand", args: kinds{integer}, result: integer, flags: Shared | Claimed,
		op: define(Op{
			Args: reps{Boxed, Token}, Result: Boxed, Effects: Reads | Allocates | Makes | Writes, Cost: allocation + 102,
			Unless: "!aot_is_between($0, 1, MRB_INT_MAX) || !aot_has_generator(S)",
			Code:   "aot_builtin(S, $1, mrb_nil_value(), 1, AOT_LIST($0))",
		}),
	},
}

// constantRows are the methods of nil, true and false.
var constantRows = []entry{
	vmCall{receiver: null, names: "to_s inspect", result: str},
	vmCall{receiver: null, names: "to_a", result: array},
	vmCall{receiver: null, names: "to_f", result: float},
	vmCall{receiver: types.True, names: "to_s inspect", result: str},
	vmCall{receiver: types.False, names: "to_s inspect", result: str},
	row{
		receiver: types.True, names: "&", args: kinds{anyKind}, result: boolean,
		op: define(Op{Args: reps{Boxed, Boxed}, Result: Bool, Cost: 2, Code: "((void)$0, mrb_test($1))"}),
	},
	row{
		receiver: types.True, names: "|", args: kinds{anyKind}, result: boolean,
		op: define(Op{Args: reps{Boxed, Boxed}, Result: Bool, Cost: 2, Code: "((void)$0, (void)$1, 1)"}),
	},
	row{
		receiver: types.True, names: "^", args: kinds{anyKind}, result: boolean,
		op: define(Op{Args: reps{Boxed, Boxed}, Result: Bool, Cost: 2, Code: "((void)$0, !mrb_test($1))"}),
	},
	row{
		receiver: types.False, names: "&", args: kinds{anyKind}, result: boolean,
		op: define(Op{Args: reps{Boxed, Boxed}, Result: Bool, Cost: 2, Code: "((void)$0, (void)$1, 0)"}),
	},
	row{
		receiver: types.False, names: "| ^", args: kinds{anyKind}, result: boolean,
		op: define(Op{Args: reps{Boxed, Boxed}, Result: Bool, Cost: 2, Code: "((void)$0, mrb_test($1))"}),
	},
}
