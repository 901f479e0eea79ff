package guards

// The layouts that an object's variables are expected to have, on a VM that has both. helpers/variables.h names them too.
const (
	InShape = 1 << iota
	InTable
)

// The number of variables past which such a VM keeps an object's in a table.
const (
	smallShape = 16
	largeShape = 128
)

// ExpectedLayout says how the VM keeps that many variables of one object. A wrong answer only costs a call.
func (l Layout) ExpectedLayout(variables int) int {
	if variables <= smallShape || (l.HasLargeShapes && variables <= largeShape) {
		return InShape
	}
	return InTable
}

// Variables. The tokens are a symbol and a place, which for an object follow its layouts.
var (
	FindIvar = define(Op{
		Name: "find_ivar", Args: reps{Boxed, Token, Token, Token}, Result: Slot, Effects: Reads, Cost: 10,
		Code: "aot_find_ivar(aot_pointer($0), $1, $2, $3)",
	})

	// VariablesOf and FindAmong are the two halves of FindIvar.
	VariablesOf = define(Op{
		Name: "variables_of", Args: reps{Boxed, Token}, Result: Variables, Effects: Reads, Cost: 5,
		Code: "aot_variables_of(aot_pointer($0), $1)",
	})

	FindAmong = define(Op{
		Name: "find_among", Args: reps{Boxed, Token, Token, Token, Variables}, Result: Slot, Effects: Reads, Cost: 5,
		Code: "aot_find_among(aot_pointer($0), $1, $2, $3, $4)",
	})

	FindClassVar = define(Op{
		Name: "find_class_var", Args: reps{Boxed, Token, Token}, Result: Slot, Effects: Reads, Cost: 10,
		Code: "aot_find_static((const aot_table *)mrb_obj_ptr($0)->iv, $1, $2)",
	})

	FindGlobal = define(Op{
		Name: "find_global", Args: reps{Token, Token}, Result: Slot, Effects: Reads, Cost: 10,
		Code: "aot_find_static((const aot_table *)S->mrb->globals, $0, $1)",
	})

	Load       = define(Op{Name: "load", Args: reps{Slot}, Result: Boxed, Effects: Reads, Cost: 2, Code: "*$0"})
	NilIfUnset = define(Op{
		Name: "nil_if_unset", Args: reps{Boxed}, Result: Boxed, Cost: 2,
		Code: "mrb_undef_p($0) ? mrb_nil_value() : $0",
	})

	RequireUnfrozen = define(Op{
		Name: "require_unfrozen", Args: reps{Boxed}, Effects: Reads, Cost: 2,
		Unless: "mrb_frozen_p(mrb_basic_ptr($0))",
	})

	RequireSet = define(Op{
		Name: "require_set", Args: reps{Slot}, Cost: 2,
		Unless: "$0 == &mrbaot_unset",
	})

	Store = define(Op{
		Name: "store", Args: reps{Boxed, Slot, Boxed}, Effects: Writes, Cost: 6,
		Code: "aot_store(S, $0, $1, $2)",
	})

	StoreOrAdd = define(Op{
		Name: "store_or_add", Args: reps{Boxed, Slot, Token, Boxed}, Effects: Writes | Allocates | Reshapes, Cost: 14,
		Unless: "!aot_takes_ivars(aot_pointer($0))",
		Spare:  "$1 != &mrbaot_unset",
		Code:   "aot_store_or_add(S, aot_pointer($0), $1, $2, $3)",
	})

	StoreGlobal = define(Op{
		Name: "store_global", Args: reps{Slot, Token, Boxed}, Effects: Writes | Allocates, Cost: 6,
		Spare: "$0 != &mrbaot_unset",
		Code:  "aot_store_global(S, $0, $1, $2)",
	})

	FrameRegister = define(Op{
		Name: "frame_register", Args: reps{Token, Token}, Result: Boxed, Effects: Reads, Cost: 2,
		Code: "S->run.root[$0].stack[$1]",
	})

	FrameProc = define(Op{
		Name: "frame_proc", Args: reps{Token}, Result: Boxed, Effects: Reads, Cost: 2,
		Code: "mrb_obj_value((void *)S->run.root[$0].proc)",
	})

	// IsClosure takes the body and the frame that made it.
	IsClosure = define(Op{
		Name: "is_closure", Args: reps{Boxed, Token, Token}, Result: Bool, Effects: Reads, Cost: 20,
		Code: "mrbaot_is_closure(S, $0, $1, $2)",
	})

	// IsLambdaOf takes a Proc and a body.
	IsLambdaOf = define(Op{
		Name: "is_lambda_of", Args: reps{Boxed, Token}, Result: Bool, Effects: Reads, Cost: 20,
		Code: "aot_is_lambda_of(S, mrb_proc_ptr($0), $1)",
	})

	// IsSymbolProc takes the body of the lambda in Symbol#to_proc, and the symbol.
	IsSymbolProc = define(Op{
		Name: "is_symbol_proc", Args: reps{Boxed, Token, Boxed}, Result: Bool, Effects: Reads, Cost: 20,
		Code: "mrbaot_is_symbol_proc(S, $0, $1, $2)",
	})

	Argument = define(Op{Name: "argument", Args: reps{Token}, Result: Boxed, Cost: 2, Code: "arguments[$0]"})
	Given    = define(Op{Name: "given", Result: Int, Cost: 2, Code: "S->given"})
)

// Making objects.
var (
	// The token of an operation on a literal says whether it is ASCII.
	NewString = define(Op{
		Name: "new_string", Args: reps{Text, Token}, Result: Boxed, Effects: Allocates | Makes, Cost: allocation + 2,
		Code: "aot_new_literal(S, $0, $1)",
	})

	// ReuseString empties and refills the String that it made on the last round of a loop.
	ReuseString = define(Op{
		Name: "reuse_string", Args: reps{Text, Token}, Result: Boxed,
		Effects: Allocates | Makes, Cost: allocation + 2,
		Code: "aot_reuse(S, $r, &$w, $0, $1)",
	})

	NewChar = define(Op{
		Name: "new_char", Args: reps{Char}, Result: Boxed, Effects: Allocates | Makes, Cost: allocation + 2,
		Code: "aot_new_char(S, $0)",
	})

	// RefillChar is NewChar for the store into a slot that follows at once. passes/refill.go explains both of these.
	RefillChar = define(Op{
		Name: "refill_char", Args: reps{Char, Slot}, Result: Boxed, Effects: Allocates | Makes, Cost: 8,
		Code: "aot_refill_char(S, $0, $1)",
	})
	ForgetSole = define(Op{Name: "forget_sole", Effects: Builds, Cost: 1, Code: "S->sole = NULL"})

	NewArray = define(Op{
		Name: "new_array", Args: reps{Token}, Variadic: true, Result: Boxed,
		Effects: Allocates | Makes, Cost: allocation + 2,
		Code: "aot_new_array(S, $0, AOT_LIST($*))",
	})

	NewEmpty = define(Op{
		Name: "new_empty_array", Result: Boxed, Effects: Allocates | Makes, Cost: allocation + 2,
		Code: "aot_new_array(S, 0, NULL)",
	})

	NewWithRoom = define(Op{
		Name: "new_array_with_room", Args: reps{Int}, Result: Boxed,
		Effects: Allocates | Makes, Cost: allocation + 4,
		Unless: "(uint64_t)$0 > 0xffffff || aot_is_too_long($0)",
		Code:   "mrb_obj_value(aot_new_with_room(S, (mrb_int)$0))",
	})

	NewFilled = define(Op{
		Name: "new_filled_array", Args: reps{Int, Boxed}, Result: Boxed,
		Effects: Allocates | Makes, Cost: allocation + 4,
		Unless: "(uint64_t)$0 > 0xffffff || aot_is_too_long($0)",
		Code:   "aot_new_filled(S, (mrb_int)$0, $1)",
	})

	NewHash = define(Op{
		Name: "new_hash", Args: reps{Token}, Result: Boxed, Effects: Allocates | Makes, Cost: allocation + 2,
		Code: "(aot_weigh(S, aot_hash_buffer($0)), mrb_hash_new_capa(S->mrb, $0))",
	})

	NewRange = define(Op{
		Name: "new_range", Args: reps{Boxed, Boxed, Token}, Result: Boxed,
		Effects: Allocates | Makes, Cost: allocation + 2,
		Code: "mrb_range_new(S->mrb, $0, $1, $2)",
	})

	// NewObject takes the class, a count, a layout, and each instance variable's name and value.
	NewObject = define(Op{
		Name: "new_object", Args: reps{Token, Token, Token}, Variadic: true, Result: Boxed,
		Effects: Allocates | Makes, Cost: 2 * allocation,
		Code: "aot_new_object(S, $0, $1, $2, AOT_LIST($*))",
	})

	NewPlain = define(Op{
		Name: "new_plain_object", Args: reps{Token}, Result: Boxed, Effects: Allocates | Makes, Cost: allocation + 2,
		Code: "mrb_obj_value(aot_allocate(S->mrb, sizeof(struct RObject), MRB_TT_OBJECT, G->classes[$0]))",
	})

	FillArray = define(Op{
		Name: "fill_array", Args: reps{Boxed, Boxed}, Effects: Builds | Allocates, Cost: 30,
		Spare: "aot_array_has_room($0)",
		Code:  "aot_array_push(S, $0, $1)",
	})

	FillHash = define(Op{
		Name: "fill_hash", Args: reps{Boxed, Boxed, Boxed}, Effects: Builds | Allocates | Makes, Cost: 150,
		Unless: "!aot_is_plain_key($1)",
		Code:   "aot_hash_store(S, $0, $1, $2)",
	})

	// FillHashBySymbol has no guard, so it can make a method's result when the call can no longer be taken back.
	FillHashBySymbol = define(Op{
		Name: "fill_hash_by_symbol", Args: reps{Boxed, Boxed, Boxed}, Effects: Builds | Allocates | Makes, Cost: 150,
		Code: "aot_hash_store(S, $0, $1, $2)",
	})

	// CopyArray is a splat, which shares the buffer on some VMs.
	CopyArray = define(Op{
		Name: "copy_array", Args: reps{Boxed}, Result: Boxed,
		Effects: Reads | Allocates | Makes, Cost: allocation + 2,
		Code: "mrb_ary_splat(S->mrb, $0)",
	})

	Subarray = define(Op{
		Name: "subarray", Args: reps{Boxed, Token, Token}, Result: Boxed,
		Effects: Reads | Allocates | Makes, Cost: allocation + 4,
		Unless: "RARRAY_LEN($0) < $1 + $2",
		Code:   "mrb_ary_new_from_values(S->mrb, RARRAY_LEN($0) - $1 - $2, RARRAY_PTR($0) + $1)",
	})

	Intern = define(Op{
		Name: "intern", Args: reps{Text}, Result: Boxed, Effects: Allocates | Immediate, Cost: 200,
		Unless: "!aot_can_intern(S, $0)",
		Code:   "mrb_symbol_value(mrb_intern(S->mrb, $0.ptr, (size_t)$0.len))",
	})
)
