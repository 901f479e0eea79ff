package guards

// Calls whose callee is found at run time. runtime/mrbaot_calls.h explains them. Each lookup takes the number of
// arguments and the call's other needs.
var (
	// FindMethod takes the receiver and the name.
	FindMethod = define(Op{
		Name: "find_method", Args: reps{Boxed, Boxed, Int, Token}, Result: Callee, Effects: Reads | Builds, Cost: 16,
		Code: "aot_find_method(S, $0, mrb_symbol($1), aot_needs(S, $2, $3))",
	})
	// FindFilled is FindMethod for a C function that may look at its caller's locals.
	FindFilled = define(Op{
		Name: "find_filled", Args: reps{Boxed, Boxed, Int, Token}, Result: Callee, Effects: Reads | Builds, Cost: 16,
		Code: "aot_find_filled(S, $0, mrb_symbol($1), aot_needs(S, $2, $3))",
	})

	// FindSuper takes the class after which the search starts, and the name.
	FindSuper = define(Op{
		Name: "find_super", Args: reps{Token, Boxed, Int, Token}, Result: Callee, Effects: Reads | Builds, Cost: 16,
		Code: "aot_find_super(S, G->classes[$0], mrb_symbol($1), aot_needs(S, $2, $3))",
	})

	// FindPastModule is that for a module, and takes the receiver first.
	FindPastModule = define(Op{
		Name: "find_past_module", Args: reps{Boxed, Token, Boxed, Int, Token}, Result: Callee, Effects: Reads | Builds, Cost: 100,
		Code: "mrbaot_find_past_module(S, aot_class_to_search(S, $0), G->classes[$1], mrb_symbol($2), aot_needs(S, $3, $4))",
	})

	FindBlock = define(Op{
		Name: "find_block", Args: reps{Boxed, Int, Token}, Result: Callee, Effects: Reads | Builds, Cost: 20,
		Code: "aot_find_block(S, mrb_proc_ptr($0), aot_needs(S, $1, $2))",
	})

	// These give the targets of opcodes that call Ruby from C.
	FindInterpolation = define(Op{Name: "find_interpolation", Result: Callee, Cost: 6, Code: "aot_find_strcat(S)"})
	FindSplat         = define(Op{Name: "find_splat", Result: Callee, Cost: 6, Code: "aot_find_arycat(S)"})
	FindHashRead      = define(Op{Name: "find_hash_read", Result: Callee, Cost: 6, Code: "aot_find_getidx(S)"})
	FindHashStore     = define(Op{Name: "find_hash_store", Result: Callee, Cost: 6, Code: "aot_find_setidx(S)"})

	IsFound = define(Op{Name: "is_found", Args: reps{Callee}, Result: Bool, Cost: 1, Code: "$0 != NULL"})

	// Invoke takes the call's shape, and then the registers that a send would give its callee.
	// Package emit writes its C, since that lays out a record in the window.
	Invoke = define(Op{
		Name: "invoke", Args: reps{Callee, Token}, Variadic: true, Result: Boxed,
		Effects: Reads | Writes | Allocates | CallsOut, Cost: 130,
	})

	// Keep copies a constant's value before a call, during which another check may replace it.
	Keep = define(Op{Name: "keep", Args: reps{Boxed}, Result: Boxed, Effects: Reads, Cost: 1, Code: "$0"})

	HasVariables = define(Op{
		Name: "has_variables", Args: reps{Boxed}, Result: Bool, Cost: 5,
		Code: "aot_has_variables($0)",
	})

	IsSentOperators = define(Op{
		Name: "is_sent_operators", Args: reps{Boxed}, Result: Bool, Cost: 5,
		Code: "aot_is_sent_operators($0)",
	})
)

// Real closures, and the variables that they share.
var (
	// LoadLocal and StoreLocal take a register of the function's own frame, which must be real.
	LoadLocal = define(Op{
		Name: "load_local", Args: reps{Token}, Result: Boxed, Effects: Reads, Cost: 2,
		Code: "S->run.frame[$0]",
	})

	StoreLocal = define(Op{
		Name: "store_local", Args: reps{Token, Boxed}, Effects: Writes, Cost: 2,
		Code: "S->run.frame[$0] = $1",
	})

	// NewClosure takes the body, and whether it makes a lambda.
	NewClosure = define(Op{
		Name: "new_closure", Args: reps{Token, Token}, Result: Boxed, Effects: Allocates | Makes, Cost: 2 * allocation,
		Code: "mrbaot_new_closure(S, $0, $1)",
	})

	// NewDetached takes those, and then its env and its upper.
	NewDetached = define(Op{
		Name: "new_detached", Args: reps{Token, Token, Boxed, Boxed}, Result: Boxed, Effects: Allocates | Makes, Cost: allocation,
		Code: "aot_new_detached(S, $0, $1, $2, $3)",
	})

	// These three give their first operand, unless it is nil.
	LinkOverFrame = define(Op{
		Name: "link_over_frame", Args: reps{Boxed, Token}, Result: Boxed, Effects: Allocates | Makes, Cost: allocation,
		Code: "(mrb_nil_p($0) ? mrbaot_new_closure(S, $1, 0) : $0)",
	})
	LinkOverEnv = define(Op{
		Name: "link_over_env", Args: reps{Boxed, Token, Boxed, Boxed}, Result: Boxed, Effects: Allocates | Makes, Cost: allocation,
		Code: "(mrb_nil_p($0) ? aot_new_detached(S, $1, 0, $2, $3) : $0)",
	})
	ClosedEnv = define(Op{
		Name: "closed_env", Args: reps{Boxed, Boxed, Token, Token, Token}, Result: Boxed, Effects: Allocates | Makes, Cost: allocation,
		Code: "(mrb_nil_p($0) ? aot_new_closed_env(S, $1, $2, $3, $4) : $0)",
	})

	FillEnv = define(Op{
		Name: "fill_env", Args: reps{Boxed, Token, Boxed}, Effects: Builds, Cost: 6,
		Code: "aot_store(S, $0, ((struct REnv *)aot_pointer($0))->stack + $1, $2)",
	})

	MethodProc = define(Op{
		Name: "method_proc", Args: reps{Token}, Result: Boxed, Cost: 1,
		Code: "mrb_obj_value((void *)G->bodies[$0].proc)",
	})

	Orphan = define(Op{Name: "orphan", Args: reps{Boxed}, Effects: Writes, Cost: 12, Code: "mrbaot_orphan(S, $0)"})

	IsLambda = define(Op{
		Name: "is_lambda", Args: reps{Boxed}, Result: Bool, Cost: 2,
		Code: "!!MRB_PROC_STRICT_P(mrb_proc_ptr($0))",
	})

	// HasLiveMaker tests whether the frame that made a closure is still running, in this fiber.
	HasLiveMaker = define(Op{
		Name: "has_live_maker", Args: reps{Boxed}, Result: Bool, Effects: Reads, Cost: 4,
		Code: "MRB_ENV_ONSTACK_P(mrb_proc_ptr($0)->e.env) && mrb_proc_ptr($0)->e.env->cxt == S->mrb->c",
	})

	// FindUpvar takes the running Proc, how many blocks further out the variable is, and its register.
	FindUpvar = define(Op{
		Name: "find_upvar", Args: reps{Boxed, Token, Token}, Result: Slot, Effects: Reads, Cost: 8,
		Unless: "!($r = aot_find_upvar(mrb_proc_ptr($0), $1, $2))",
	})

	// HashMerge is a double splat.
	HashMerge = define(Op{
		Name: "hash_merge", Args: reps{Boxed, Boxed}, Effects: Writes | Allocates, Cost: 250,
		Unless: frozen + " || !aot_has_only_plain_keys(mrb_hash_ptr($0)) || !aot_has_only_plain_keys(mrb_hash_ptr($1))",
		Code:   "mrb_hash_merge(S->mrb, $0, $1)",
	})

	// CopyKeywords is what ENTER does to a Hash that it will take keywords out of.
	CopyKeywords = define(Op{
		Name: "copy_keywords", Args: reps{Boxed}, Result: Boxed, Effects: Reads | Allocates | Makes, Cost: allocation + 2,
		Code: "mrb_hash_dup(S->mrb, $0)",
	})

	// FindMethodsBlock takes the running Proc.
	FindMethodsBlock = define(Op{
		Name: "find_methods_block", Args: reps{Boxed}, Result: Slot, Effects: Reads, Cost: 25,
		Unless: "!($r = aot_find_methods_block(S, mrb_proc_ptr($0)))",
	})

	StoreUpvar = define(Op{
		Name: "store_upvar", Args: reps{Boxed, Token, Slot, Boxed}, Effects: Writes, Cost: 6,
		Code: "aot_store_upvar(S, mrb_proc_ptr($0), $1, $2, $3)",
	})
)

// What a call needs of its callee, and the bits of its shape.
var (
	NeedsKeywords  = Enum("AOT_NEEDS_KEYWORDS")
	NeedsPublic    = Enum("AOT_NEEDS_PUBLIC")
	NeedsPacked    = Enum("AOT_NEEDS_PACKED")
	NeedsDefined   = Enum("AOT_NEEDS_DEFINED")
	ShapeKeywords  = Enum("AOT_SHAPE_KEYWORDS")
	ShapeProtected = Enum("AOT_SHAPE_PROTECTED")
	ShapeSuper     = Enum("AOT_SHAPE_SUPER")
	ShapeLocal     = Enum("AOT_SHAPE_LOCAL")
)

// CallRecordWords is the size of a call's record in the window.
func CallRecordWords(registers int) int {
	return Enum("AOT_CALL_WORDS") + registers + Enum("AOT_CALL_SPARE_WORDS")
}
