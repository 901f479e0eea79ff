package guards

// Calls of the VM's function, with a format that the lifter has checked. Each takes the function and the receiver.
var (
	// CallFormat takes a count, then the format and its arguments.
	CallFormat = op("kernel.format", "kvk*:v", "aot_builtin_of_many(S, $0, $1, $2, AOT_LIST($*))").does(Reads).costs(600).makes()
	CallPack   = op("array.pack", "kvv:v", "aot_builtin(S, $0, $1, 1, AOT_LIST($2))").does(Reads).costs(400).makes()
	CallUnpack = op("string.unpack", "kvv:v", "aot_builtin(S, $0, $1, 1, AOT_LIST($2))").does(Reads).costs(400).makes()
	// FitsLayout takes a letter for each element: i for an Integer, u for a code point, f for a number and s for a String.
	// A * at the end repeats the last any number of times.
	FitsLayout = op("fits_layout", "vt:b", "aot_fits_layout(S, $0, $1)").does(Reads).costs(40)
	IsUTF8     = op("is_utf8", "t:b", "aot_count_chars($0) >= 0").does(Reads).costs(40)
	HasBytes   = op("has_bytes", "tk:b", "$0.len >= $1")
)

// Formatting into a String that is being made. A width is negated to pad on the right.
var (
	// FormatText takes a flag that says whether the text is ASCII.
	FormatText = op("format_text", "vtk:-", "aot_append(S, $0, $1, $2)").does(Builds | Allocates).costs(40)
	// FormatInt takes a radix, negated for capitals, a width and the byte to pad with.
	FormatInt   = op("format_int", "vikkk:-", "aot_format_integer(S, $0, $1, $2, $3, $4)").unless("$2 != 10 && $1 < 0").does(Builds | Allocates).costs(100)
	FormatValue = op("format_value", "vvk:-", "aot_format_value(S, $0, $1, $2)").does(Reads | Builds | Allocates).costs(80)
	// IsFormattable tests for a value that FormatValue takes.
	IsFormattable = op("is_formattable", "v:b", "aot_is_formattable($0)").does(Reads).costs(6)
)

// ByteOrder is the order of a packed Integer's bytes.
type ByteOrder int

// The orders, as aot_unpack_integer numbers them.
const (
	LittleEndian ByteOrder = iota
	BigEndian
	NativeEndian
)

// Reading packed Integers from text that is long enough. Each takes an offset, a size and a ByteOrder.
var (
	UnpackShort  = op("unpack_short", "tkkk:i", "aot_unpack_integer($0, $1, $2, $3, 0)").upTo(0xffff).does(Reads).costs(4)
	UnpackSigned = op("unpack_signed", "tkkk:i", "").unless("!aot_fits($r = aot_unpack_integer($0, $1, $2, $3, 1))").does(Reads).costs(6)
	// Where mrb_int is short, the VM raises for a large one.
	UnpackLong = op("unpack_long", "tkkk:i", "").unless("($r = aot_unpack_integer($0, $1, $2, $3, 0)) > MRB_FIXNUM_MAX").upTo(0xffffffff).does(Reads).costs(6)
)
