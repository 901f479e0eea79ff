/* Calls a C function whose source the compiler has not seen, such as a host program's. The frame below its own has the
   caller's self and locals. If it changes one, or captures them, the run exits and the rebuilt frame has that. */
#include "mrbaot_private.h"

typedef struct {
  aot_target target; /* first, so that the runner finds the rest */
  int registers, locals;
  /* These are set once the caller's frame is filled. They are offsets, since the callee may move both stacks. */
  ptrdiff_t caller, own_stack, filling;
} filled_call;

/* Runs in the callee's frame, which still lies on the record's first registers. */
static mrb_value
fill_and_run(aot_state *S, const aot_target *target)
{
  filled_call *call = (filled_call *)target;
  struct mrb_context *c = S->mrb->c;
  mrb_callinfo *ci = c->ci, *caller = ci - 1;
  /* A frame that has an env is a real one, and the env would not follow its registers. */
  if (!mrb_vm_ci_env(caller)) {
    call->caller = caller - c->cibase;
    call->own_stack = caller->stack - c->stbase;
    caller->stack = ci->stack + call->registers + call->locals;
    call->filling = caller->stack - c->stbase;
    ci->stack = caller->stack + call->locals;
  }
  return target->to.function(S->mrb, ci->stack[0]);
}

/* There are only a few, so this is quicker than memcmp. */
AOT_INLINE int
are_same(const mrb_value *a, const mrb_value *b, int count)
{
  while (count--) {
    if (memcmp(a + count, b + count, sizeof *a) != 0) return 0;
  }
  return 1;
}

/* The env is empty until it has its frame again. */
static AOT_COLD void
exit_with_locals(aot_state *S, mrb_value *record, const filled_call *call, mrb_callinfo *caller, mrb_value result)
{
  mrb_value *saved = aot_call_registers(record);
  struct REnv *env = mrb_vm_ci_env(caller);
  memmove(saved, saved + call->registers + call->locals, (size_t)call->locals * sizeof *saved);
  saved[call->locals] = env ? mrb_obj_value(env) : mrb_nil_value();
  S->refill.locals = call->locals;
  if (env) {
    S->refill.env_length = (int)MRB_ENV_LEN(env);
    MRB_ENV_SET_LEN(env, 0);
    caller->u.target_class = env->c;
  }
  if (S->exiting) return;
  aot_set_record(record, 0, result);
  S->exiting = 1;
}

mrb_value
mrbaot_invoke_filled(aot_state *S, mrb_value *record, const aot_target *target, int shape)
{
  int locals = shape / AOT_SHAPE_LOCAL;
  shape %= AOT_SHAPE_LOCAL;
  if (locals == 0) return mrbaot_invoke_entry(S, record, target, shape); /* the caller's frame is real */

  struct mrb_context *c = S->mrb->c;
  ptrdiff_t record_offset = record - c->stbase;
  filled_call call = {*target, aot_block_of_shape(shape) + 1, locals, 0, 0, 0};
  mrb_value result = mrbaot_call_with_frame(S, record, &call.target, shape, fill_and_run);
  if (!call.filling) return result;

  mrb_callinfo *caller = c->cibase + call.caller;
  const mrb_value *filling = c->stbase + call.filling;
  /* The top frame has been put back above the window already. */
  if (caller != c->ci) caller->stack = c->stbase + call.own_stack;
  int is_unchanged = !mrb_vm_ci_env(caller) && are_same(filling, filling - locals, locals);
  if (AOT_RARE(!is_unchanged)) exit_with_locals(S, c->stbase + record_offset, &call, caller, result);
  return result;
}

void
mrbaot_refill(mrb_state *mrb, aot_refill refill, mrb_callinfo *ci, const mrb_value *saved)
{
  memcpy(ci->stack, saved, (size_t)refill.locals * sizeof *saved);
  if (mrb_nil_p(saved[refill.locals])) return;

  struct REnv *env = (struct REnv *)mrb_ptr(saved[refill.locals]);
  AOT_ASSERT(!mrb_vm_ci_env(ci));
  env->stack = ci->stack;
  env->mid = ci->mid;
  env->c = ci->u.target_class;
  MRB_ENV_SET_LEN(env, refill.env_length);
  mrb_write_barrier(mrb, (struct RBasic *)env);
  ci->u.env = env;
}
