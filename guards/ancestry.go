package guards

import "github.com/mrbaot/mrbaot/oracle/types"

// DescendsFrom is is_a? for the core classes that may have other instances than those of their own kind.
// A type tag only rules a value out: an instance of Array.dup has the tag of an Array, and is none.
var DescendsFrom = map[types.Kind]*Op{
	// An Integer or a Float has one class, however it is held.
	types.Integer: IsBuiltFrom[types.Integer],
	types.Float:   IsBuiltFrom[types.Float],

	types.String: descendsByTag("string", "AOT_STRING"),
	types.Array:  descendsByTag("array", "AOT_ARRAY"),
	types.Hash:   descendsByTag("hash", "AOT_HASH"),
	types.Range:  descendsByTag("range", "AOT_RANGE"),
	types.Proc:   descendsByTag("proc", "AOT_PROC"),

	types.Nil:   descendsAsObject("nil", "AOT_NIL"),
	types.False: descendsAsObject("false", "AOT_FALSE"),
}

func descendsByTag(name, class string) *Op {
	return define(Op{
		Name: "is_a_" + name, Args: reps{Boxed}, Result: Bool, Cost: 5,
		Code: "mrb_" + name + "_p($0) && (AOT_LIKELY(mrb_basic_ptr($0)->c == G->classes[" + class + "]) || aot_is_kind_of(S, $0, " + class + "))",
	})
}

// descendsAsObject is for a class whose subclasses mruby 3.1 lets allocate plain objects.
func descendsAsObject(name, class string) *Op {
	return define(Op{
		Name: "is_a_" + name, Args: reps{Boxed}, Result: Bool, Cost: 6,
		Code: "mrb_" + name + "_p($0) || (mrb_object_p($0) && aot_is_kind_of(S, $0, " + class + "))",
	})
}
