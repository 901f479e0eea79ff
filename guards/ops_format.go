package guards

// Calls of the VM's function, with a format that the lifter has checked. Each takes the function and the receiver.
var (
	// CallFormat takes a count, then the format and its arguments.
	CallFormat = define(Op{
		Name: "kernel.format", Args: reps{Token, Boxed, Token}, Variadic: true, Result: Boxed,
		Effects: Reads | Allocates | Makes, Cost: allocation + 600,
		Code: "aot_builtin_of_many(S, $0, $1, $2, AOT_LIST($*))",
	})
	// CallPack and CallUnpack give undef where the function raises.
	CallPack = define(Op{
		Name: "array.pack", Args: reps{Token, Boxed, Boxed}, Result: Boxed,
		Effects: Reads | Allocates | Makes, Cost: allocation + 400,
		Code: "aot_attempt(S, $0, $1, 1, AOT_LIST($2))",
	})
	CallUnpack = define(Op{
		Name: "string.unpack", Args: reps{Token, Boxed, Boxed}, Result: Boxed,
		Effects: Reads | Allocates | Makes, Cost: allocation + 400,
		Code: "aot_attempt(S, $0, $1, 1, AOT_LIST($2))",
	})
	// FitsLayout takes a letter for each element: i for an Integer, f for a number and s for a String.
	// A * at the end repeats the last any number of times.
	FitsLayout = define(Op{
		Name: "fits_layout", Args: reps{Boxed, Text}, Result: Bool, Effects: Reads, Cost: 40,
		Code: "aot_fits_layout(S, $0, $1)",
	})
	HasBytes = define(Op{
		Name: "has_bytes", Args: reps{Text, Token}, Result: Bool, Cost: 2,
		Code: "$0.len >= $1",
	})
)

// Formatting into a String that is being made. A width is negated to pad on the right.
var (
	// FormatText takes a flag that says whether the text is ASCII.
	FormatText = define(Op{
		Name: "format_text", Args: reps{Boxed, Text, Token}, Effects: Builds | Allocates, Cost: 40,
		Code: "aot_format_text(S, $0, $1, $2)",
	})
	FormatChar = define(Op{
		Name: "format_char", Args: reps{Boxed, Token}, Effects: Builds | Allocates, Cost: 25,
		Code: "aot_format_char(S, $0, $1)",
	})
	// FormatInt takes a radix, negated for capitals, a width and the byte to pad with.
	FormatInt = define(Op{
		Name: "format_int", Args: reps{Boxed, Int, Token, Token, Token}, Effects: Builds | Allocates, Cost: 100,
		Unless: "$2 != 10 && $1 < 0",
		Code:   "aot_format_integer(S, $0, $1, $2, $3, $4)",
	})
	FormatValue = define(Op{
		Name: "format_value", Args: reps{Boxed, Boxed, Token}, Effects: Reads | Builds | Allocates, Cost: 80,
		Code: "aot_format_value(S, $0, $1, $2)",
	})
	// IsFormattable tests for a value that FormatValue takes.
	IsFormattable = define(Op{
		Name: "is_formattable", Args: reps{Boxed}, Result: Bool, Effects: Reads, Cost: 6,
		Code: "aot_is_formattable($0)",
	})
)

// ByteOrder is the order of a packed Integer's bytes.
type ByteOrder int

// The orders, as aot_is_big_endian numbers them.
const (
	LittleEndian ByteOrder = iota
	BigEndian
	NativeEndian
)

// Packing. The tokens are a size and a ByteOrder.
var (
	// PackInt adds to a String that is being made.
	PackInt = define(Op{
		Name: "pack_int", Args: reps{Boxed, Int, Token, Token}, Effects: Builds | Allocates, Cost: 45,
		Unless: "!aot_is_small($1)",
		Code:   "aot_pack_integer(S, $0, $1, $2, $3)",
	})

	// PackAll makes a String of a whole Array of Integers.
	PackAll = define(Op{
		Name: "pack_all", Args: reps{Boxed, Token, Token}, Result: Boxed,
		Effects: Reads | Allocates | Makes, Cost: allocation + 4,
		Unless: "!aot_is_packable(S, $0, 1u << AOT_INTEGER, $1)",
		Code:   "aot_pack_all(S, $0, $1, $2)",
	})

	// PackFloats and PackCodePoints give undef where the VM must make the call.
	PackFloats = define(Op{
		Name: "pack_floats", Args: reps{Boxed, Token, Token}, Result: Boxed,
		Effects: Reads | Allocates | Makes, Cost: allocation + 4,
		Code: "aot_pack_floats(S, $0, $1, $2)",
	})

	PackCodePoints = define(Op{
		Name: "pack_code_points", Args: reps{Boxed}, Result: Boxed,
		Effects: Reads | Allocates | Makes, Cost: allocation + 4,
		Code: "aot_pack_code_points(S, $0)",
	})
)

// Reading packed Integers from text that is long enough. Each takes an offset, a size and a ByteOrder.
var (
	UnpackShort = define(Op{
		Name: "unpack_short", Args: reps{Text, Token, Token, Token}, Result: Int, Most: 0xffff,
		Effects: Reads, Cost: 4,
		Code: "aot_unpack_integer($0, $1, $2, $3, 0)",
	})
	UnpackSigned = define(Op{
		Name: "unpack_signed", Args: reps{Text, Token, Token, Token}, Result: Int, Effects: Reads, Cost: 6,
		Unless: "!aot_fits($r = aot_unpack_integer($0, $1, $2, $3, 1))",
	})
	// Where mrb_int is short, the VM raises for a large one.
	UnpackLong = define(Op{
		Name: "unpack_long", Args: reps{Text, Token, Token, Token}, Result: Int, Most: 0xffffffff,
		Effects: Reads, Cost: 6,
		Unless: "($r = aot_unpack_integer($0, $1, $2, $3, 0)) > MRB_FIXNUM_MAX",
	})
)
