/* The parts of the runtime that only some code needs. The rest reaches them through a gem's aot_optional, where each is
   NULL unless that gem needs it. So a linker that drops unused sections leaves out those that no gem does. */
#ifndef MRBAOT_OPTIONAL_H
#define MRBAOT_OPTIONAL_H

#include "mrbaot_calls.h"

MRB_BEGIN_DECL

typedef struct aot_dep aot_dep;
typedef struct aot_ending aot_ending;
struct aot_builder;

/* These complete a target, and give the needs that it meets. */
typedef uint32_t aot_aim(aot_state *S, aot_target *target);
/* For a method in Ruby that was found under the name. */
uint32_t mrbaot_aim_at_body(aot_state *S, aot_target *target, mrb_sym name);
aot_aim mrbaot_aim_at_block, mrbaot_aim_at_filled;
/* It gives 0 for any C function but those of instance_eval and instance_exec. */
aot_aim mrbaot_aim_at_rebinding;

/* True if the target is Method#call, which it then marks as one that depends on its receiver. */
int mrbaot_aim_at_bound(aot_state *S, aot_target *target);
/* The target for such a receiver, or NULL. */
const aot_target *mrbaot_find_held(aot_state *S, const mrb_value *method, uint32_t needs);

/* The shadow of a body that has hooks, which is made on the first call. NULL if it cannot be. */
const struct RProc *mrbaot_provide_shadow(aot_state *S, int body);

/* As mrbaot_bind, for any parameters and arguments. Without it, a call that needs more than nils filled in is the VM's.
 */
int mrbaot_bind_any(aot_state *S, uint32_t params, int is_strict, int shape, const mrb_value *from, mrb_value *to);

/* These come before and after the run of a body whose locals live in a real frame. */
void mrbaot_share_frame(aot_state *S, const aot_method *method, const struct RProc *bytecode, int bound_shape);
mrb_callinfo *mrbaot_unshare_frame(mrb_state *mrb, const struct RProc *called, mrb_value result);

/* Calls a start function, and catches what its calls to C let through. */
mrb_value mrbaot_start_catching(aot_state *S, mrb_value *sp, mrb_value *arguments, int point, const aot_method *method);

/* Finds the C functions of attr_reader and attr_writer, by which facts and targets know such methods. */
void mrbaot_find_attr_functions(mrb_state *mrb);

/* Raises TypeError for an argument that contradicts the method's signature. */
void mrbaot_enforce_signature(aot_state *S, const aot_method *method, const mrb_value *arguments);
/* How many calls the one on top counts for, by the elements that it has at hand. */
uint32_t mrbaot_calls_worth(mrb_state *mrb, const aot_method *method);

/* For a dep on a Struct's `new` or on one of its members, and the method that a lookup has found in that class. */
int mrbaot_struct_holds(aot_state *S, const aot_dep *dep, struct RClass *found_in, mrb_method_t m);
int mrbaot_class_variable_holds(aot_state *S, const aot_dep *dep);

/* What an exit makes objects with: one for each command from AOT_DO_STRING to AOT_DO_SLICE. */
enum { AOT_MAKERS = 9 };
mrb_protect_error_func mrbaot_make_string, mrbaot_make_array, mrbaot_make_hash, mrbaot_make_range, mrbaot_make_object;
mrb_protect_error_func mrbaot_make_closure, mrbaot_make_symbol_proc, mrbaot_make_char, mrbaot_make_slice;

/* Ends each Array.new that an exit has left unfinished above frame `root`. The ending says what is to be thrown in the
   top frame, before and afterwards. If anything still is, that frame is a C function's. */
void mrbaot_finish_fillings(mrb_state *mrb, ptrdiff_t root, aot_ending *ending);

/* What an exit needs if it passes a call through a target. */
typedef struct {
  void (*open)(struct aot_builder *b, mrb_value *record, ptrdiff_t offset);
  void (*move)(mrb_state *mrb, ptrdiff_t first, ptrdiff_t offset);
  void (*insert)(struct mrb_context *c, ptrdiff_t root, int count, ptrdiff_t top);
  void (*end)(struct aot_builder *b, ptrdiff_t record, ptrdiff_t result, aot_ending *ending);
} aot_call_exits;
extern const aot_call_exits mrbaot_call_exits[1];
/* Gives a rebuilt frame what was saved in the record of its filled call. */
void mrbaot_refill(mrb_state *mrb, aot_refill refill, mrb_callinfo *ci, const mrb_value *saved);

/* aotgen/emit/optional.go lists them in this order. */
typedef struct {
  __typeof__(mrbaot_aim_at_body) *aim_at_body;
  __typeof__(mrbaot_aim_at_block) *aim_at_block;
  __typeof__(mrbaot_aim_at_filled) *aim_at_filled;
  __typeof__(mrbaot_aim_at_rebinding) *aim_at_rebinding;
  __typeof__(mrbaot_aim_at_bound) *aim_at_bound;
  __typeof__(mrbaot_find_held) *find_held;
  __typeof__(mrbaot_provide_shadow) *provide_shadow;
  __typeof__(mrbaot_bind_any) *bind_any;
  __typeof__(mrbaot_share_frame) *share_frame;
  __typeof__(mrbaot_unshare_frame) *unshare_frame;
  __typeof__(mrbaot_start_catching) *start_catching;
  __typeof__(mrbaot_find_attr_functions) *find_attr_functions;
  __typeof__(mrbaot_enforce_signature) *enforce_signature;
  __typeof__(mrbaot_calls_worth) *calls_worth;
  __typeof__(mrbaot_struct_holds) *struct_holds;
  __typeof__(mrbaot_class_variable_holds) *class_variable_holds;
  __typeof__(mrbaot_finish_fillings) *finish_fillings;
  __typeof__(mrbaot_refill) *refill;
  const aot_call_exits *call_exits;
  mrb_protect_error_func *makers[AOT_MAKERS];
} aot_optional;

MRB_END_DECL

#endif
