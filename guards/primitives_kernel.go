package guards

import "github.com/mrbaot/mrbaot/oracle/types"

// Freeze is Kernel#freeze for an object on the heap.
var Freeze = op("freeze", "v:-", "mrb_obj_freeze(S->mrb, $0)").does(Writes).costs(15)

// None of these functions looks at its receiver.
var kernelRows = []*Primitive{
	function("Kernel", "Integer", integer, inline("i:i", "$0").costs(0), integer).with(Claimed),
	function("Kernel", "Integer", integer, inline("f:i", "(int64_t)$0").unless("!aot_is_whole_enough($0)"), float).with(Claimed),
	function("Kernel", "Integer", integer, inline("t:v", "aot_plain_integer($0)").does(Reads|Immediate).costs(50), str).with(Claimed | Partial),
	function("Kernel", "Float", float, inline("f:f", "$0").costs(0), number).with(Claimed),
	function("Kernel", "Float", float, callOf("vk:v", "$1, mrb_nil_value(), 1, AOT_LIST($0)").unless("!aot_is_decimal(aot_text_of($0))"), str).partial().with(Claimed | Shared),
	function("Kernel", "Array", array, inline("v:v", "$0").costs(0), array).with(Claimed),
	function("Kernel", "rand", float, callOf("k:v", "$0, mrb_nil_value(), 0, NULL").unless("!aot_has_generator(S)").does(Writes)).with(Shared),
	function("Kernel", "rand", integer, callOf("vk:v", "$1, mrb_nil_value(), 1, AOT_LIST($0)").unless("!aot_is_between($0, 1, MRB_INT_MAX) || !aot_has_generator(S)").does(Writes), integer).with(Shared | Claimed),
}

func callOf(signature, arguments string) *Op {
	return inline(signature, "aot_builtin(S, "+arguments+")").does(Reads).costs(100).makes()
}

// constantRows are the methods of nil, true and false.
var constantRows = []*Primitive{
	shared(null, "to_s inspect", str, ""),
	shared(null, "to_a", array, ""),
	shared(null, "to_f", float, ""),
	shared(types.True, "to_s inspect", str, ""),
	shared(types.False, "to_s inspect", str, ""),
	row(types.True, "&", boolean, inline("vv:b", "((void)$0, mrb_test($1))"), anyKind),
	row(types.True, "|", boolean, inline("vv:b", "((void)$0, (void)$1, 1)"), anyKind),
	row(types.True, "^", boolean, inline("vv:b", "((void)$0, !mrb_test($1))"), anyKind),
	row(types.False, "&", boolean, inline("vv:b", "((void)$0, (void)$1, 0)"), anyKind),
	row(types.False, "| ^", boolean, inline("vv:b", "((void)$0, mrb_test($1))"), anyKind),
}
