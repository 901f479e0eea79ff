package guards

// Strings. Each Plus takes a flag that says whether it may reuse its first argument.
var (
	AppendString = define(Op{
		Name: "append_string", Args: reps{Boxed, Boxed}, Effects: Writes | Allocates | Peeks, Cost: 50,
		Spare: "aot_takes_string($0, $1)",
		Code:  "aot_append_string(S, $0, $1)",
	})

	AppendText = define(Op{
		Name: "append_text", Args: reps{Boxed, Text, Token}, Effects: Writes | Allocates | Peeks, Cost: 40,
		Spare: "aot_has_room($0, $1.len)",
		Code:  "aot_append(S, $0, $1, $2)",
	})

	AppendChar = define(Op{
		Name: "append_char", Args: reps{Boxed, Char}, Effects: Writes | Allocates | Peeks, Cost: 20,
		Spare: "aot_has_room($0, 4)",
		Code:  "aot_append_char(S, aot_pointer($0), $1)",
	})

	AppendInt = define(Op{
		Name: "append_int", Args: reps{Boxed, Int}, Effects: Writes | Allocates | Peeks, Cost: 80,
		Spare: "aot_has_room($0, 20)",
		Code:  "aot_append_integer(S, $0, $1)",
	})

	AppendSymbol = define(Op{
		Name: "append_symbol", Args: reps{Boxed, Boxed}, Effects: Writes | Allocates | Peeks, Cost: 120,
		Code: "aot_append_symbol(S, $0, $1)",
	})

	PlusString = define(Op{
		Name: "plus_string", Args: reps{Boxed, Bool, Boxed}, Result: Boxed, Effects: Writes | Allocates, Cost: 60,
		Code: "aot_plus_string(S, $0, $1, $2)",
	})

	PlusText = define(Op{
		Name: "plus_text", Args: reps{Boxed, Bool, Text, Token}, Result: Boxed,
		Effects: Writes | Allocates, Cost: 50,
		Code: "aot_plus_text(S, $0, $1, $2, $3)",
	})

	PlusChar = define(Op{
		Name: "plus_char", Args: reps{Boxed, Bool, Char}, Result: Boxed, Effects: Writes | Allocates, Cost: 30,
		Code: "mrb_obj_value(aot_plus_char(S, aot_pointer($0), $1, $2))",
	})

	CharAt = define(Op{
		Name: "char_at", Args: reps{Boxed, Int}, Result: Char, Effects: Reads | Peeks, Cost: 14,
		Unless: "!aot_char_at(S, $0, $1, &$r)",
	})

	CharEq  = define(Op{Name: "char_eq", Args: reps{Char, Char}, Result: Bool, Cost: 2, Code: "$0 == $1"})
	CharLt  = define(Op{Name: "char_lt", Args: reps{Char, Char}, Result: Bool, Cost: 2, Code: "(uint32_t)$0 < (uint32_t)$1"})
	CharLe  = define(Op{Name: "char_le", Args: reps{Char, Char}, Result: Bool, Cost: 2, Code: "(uint32_t)$0 <= (uint32_t)$1"})
	CharCmp = define(Op{
		Name: "char_cmp", Args: reps{Char, Char}, Result: Int, Cost: 2,
		Code: "((uint32_t)$0 > (uint32_t)$1) - ((uint32_t)$0 < (uint32_t)$1)",
	})

	// LeadingByte gives the code of a text's first character if that is one byte, and otherwise nil.
	LeadingByte = define(Op{
		Name: "leading_byte", Args: reps{Text}, Result: Int, Most: 0xff, Effects: Reads, Cost: 4,
		Code: "$0.len == 0 || (AOT_UTF8 && (uint8_t)$0.ptr[0] >= 0x80) ? AOT_NO_INTEGER : (uint8_t)$0.ptr[0]",
	})

	CharOrd = define(Op{
		Name: "char_ord", Args: reps{Char}, Result: Int, Most: 0x10ffff, Cost: 2,
		Code: "(uint32_t)$0 < 0x80 ? $0 : aot_decode_char($0)",
	})

	CharOfASCII = define(Op{Name: "char_of_ascii", Args: reps{Int}, Result: Char, Cost: 2, Code: "(int32_t)$0"})
	TextEq      = define(Op{
		Name: "text_eq", Args: reps{Text, Text}, Result: Bool, Effects: Reads, Cost: 8,
		Code: "aot_text_equal($0, $1)",
	})

	TextCmp = define(Op{
		Name: "text_cmp", Args: reps{Text, Text}, Result: Int, Effects: Reads, Cost: 30,
		Code: "aot_text_compare($0, $1)",
	})
)

// Views: a String, an offset and a length.
// The tokens of a slice say whether it counts characters, and whether a Range excludes its end.
var (
	SpanOfSlice = define(Op{
		Name: "span_of_slice", Args: reps{Boxed, Text, Int, Int, Token}, Result: Int, Effects: Reads, Cost: 15,
		Unless: "!aot_span_of_slice(S, $0, $1, $2, $3, $4, &$r)",
	})

	SpanOfRange = define(Op{
		Name: "span_of_range", Args: reps{Boxed, Text, Int, Int, Token, Token}, Result: Int,
		Effects: Reads, Cost: 20,
		Unless: "!aot_span_of_range(S, $0, $1, $2, $3, $4, $5, &$r)",
	})

	SpanOfTrim = define(Op{
		Name: "span_of_trim", Args: reps{Boxed, Boxed, Text, Int, Token}, Result: Int, Effects: Reads, Cost: 25,
		Unless: "$2.len > 0xfffffff",
		Code:   "aot_span_of_trim($0, $1, $2, $3, $4)",
	})

	SpanFirst = define(Op{
		Name: "span_first", Args: reps{Int}, Result: Int, Most: 1 << 31, Cost: 2,
		Code: "$0 >> 32 & 0x7fffffff",
	})

	SpanCount = define(Op{
		Name: "span_count", Args: reps{Int}, Result: Int, Most: 1 << 31, Cost: 2,
		Code: "$0 < 0 ? AOT_NO_INTEGER : $0 & 0xffffffff",
	})

	// UnlessASCII takes the VM's function, and a flag that says whether it changes case.
	UnlessASCII = define(Op{
		Name: "unless_ascii", Args: reps{Boxed, Text, Token, Token}, Result: Boxed,
		Effects: Reads | Allocates | Makes, Cost: 10,
		Spare: "aot_is_ascii_view($0, $1)",
		Code:  "aot_unless_ascii(S, $0, $1, $2, $3)",
	})

	TextOfView = define(Op{
		Name: "text_of_view", Args: reps{Boxed, Int, Int}, Result: Text, Effects: Reads | Borrows, Cost: 6,
		Code: "aot_view_text($0, $1, $2)",
	})

	ViewSize = define(Op{
		Name: "view_size", Args: reps{Boxed, Text}, Result: Int, Most: 1 << 31, Effects: Reads, Cost: 4,
		Unless: "($r = aot_measure(S, $0, $1, 1)) < 0",
	})

	NewSlice = define(Op{
		Name: "new_slice", Args: reps{Boxed, Int, Int, Token}, Result: Boxed,
		Effects: Reads | Allocates | Makes, Cost: allocation + 2,
		Code: "aot_new_slice(S, $0, $1, $2, $3)",
	})

	FoldedEq = define(Op{
		Name: "folded_eq", Args: reps{Text, Text, Token}, Result: Bool, Effects: Reads, Cost: 10,
		Code: "aot_equals_folded($0, $1, $2)",
	})

	AppendView = define(Op{
		Name: "append_view", Args: reps{Boxed, Boxed, Text}, Effects: Writes | Allocates, Cost: 45,
		Spare: "!aot_needs_string($0, $1) && aot_has_room($0, $2.len)",
		Code:  "aot_append_view(S, $0, $1, $2)",
	})

	PlusView = define(Op{
		Name: "plus_view", Args: reps{Boxed, Bool, Boxed, Text}, Result: Boxed,
		Effects: Writes | Allocates, Cost: 60,
		Code: "aot_plus_view(S, $0, $1, $2, $3)",
	})

	ParseDigits = define(Op{
		Name: "parse_digits", Args: reps{Text}, Result: Int, Effects: Reads, Cost: 40,
		Code: "aot_parse_digits($0)",
	})
)
