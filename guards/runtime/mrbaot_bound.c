/* Method#call runs the method that its receiver holds, in its own frame. So where a send would find that very method,
   the call is that send. */
#include "mrbaot_private.h"

static mrb_value
invoke_held(aot_state *S, mrb_value *record, const aot_target *target, int shape)
{
  (void)target;
  *aot_call_registers(record) = S->targets.held_receiver;
  return S->targets.held->invoke(S, record, S->targets.held, shape);
}

int
mrbaot_aim_at_bound(aot_state *S, aot_target *target)
{
  mrb_state *mrb = S->mrb;
  aot_targets *targets = &S->targets;
  if (!mrbaot_is_among(mrb, target->name, "\4call\2[]") || !mrbaot_reads_caller(mrb, target->name, target->to.function))
    return 0;
  targets->receiver_name = mrb_intern_check_cstr(mrb, "_recv");
  targets->proc_name = mrb_intern_check_cstr(mrb, "_proc");
  targets->name_name = mrb_intern_check_cstr(mrb, "_name");
  targets->bound.invoke = target->invoke = invoke_held;
  return 1;
}

/* `super` would go on from the class that the Method object names. */
static int
runs_proc(const aot_target *target, const struct RProc *p)
{
  if (target->invoke == mrbaot_invoke_method || target->invoke == mrbaot_invoke_plain_method)
    return mrbaot_bytecode_of(p) == target->proc && !(target->to.method->flags & AOT_NEEDS_OWN_FRAME);
  int is_plain_function = MRB_PROC_CFUNC_P(p) && !MRB_PROC_ENV_P(p) && target->invoke == mrbaot_invoke_function;
  return is_plain_function && p->body.func == target->to.function;
}

const aot_target *
mrbaot_find_held(aot_state *S, const mrb_value *method, uint32_t needs)
{
  aot_targets *targets = &S->targets;
  mrb_value name = mrb_iv_get(S->mrb, *method, targets->name_name);
  mrb_value proc = mrb_iv_get(S->mrb, *method, targets->proc_name);
  if (!mrb_symbol_p(name) || !mrb_proc_p(proc) || !targets->receiver_name) return NULL;
  targets->held_receiver = mrb_iv_get(S->mrb, *method, targets->receiver_name);

  needs = (needs & ~(uint32_t)AOT_NEEDS_PUBLIC) | AOT_NEEDS_DEFINED;
  targets->held = mrbaot_find_method(S, mrb_class(S->mrb, targets->held_receiver), mrb_symbol(name), needs);
  return targets->held && runs_proc(targets->held, mrb_proc_ptr(proc)) ? &targets->bound : NULL;
}

const aot_target *
mrbaot_find_for(aot_state *S, mrb_value receiver, mrb_sym name, uint32_t needs)
{
  const aot_target *target = mrbaot_find_method(S, aot_class_of(S->mrb, &receiver), name, 0);
  if (!target) return NULL;
  int is_bound = target->invoke && target->invoke == S->targets.bound.invoke;
  if (is_bound) return S->gem->optional.find_held(S, &receiver, needs);
  return target->refuses & needs ? NULL : target;
}
