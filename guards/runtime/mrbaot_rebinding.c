/* instance_eval and instance_exec put their block in their own frame's place, with another self and class. The VM's
   function does that here too. Then the block's native code runs in that frame, where the VM would run its bytecode. */
#include "mrbaot_private.h"

/* The native code of the block that the callee at that index has left, or NULL. */
static const aot_method *
block_left_at(aot_state *S, const struct mrb_context *c, ptrdiff_t callee)
{
  const mrb_callinfo *ci = c->cibase + callee;
  int has_left_bytecode = S->mrb->c == c && c->ci == ci + 1 && !S->mrb->exc;
  if (!has_left_bytecode || S->facts.epoch != mrbaot_epoch) return NULL;
  const aot_target *target = mrbaot_block_target(S, ci->proc);
  const aot_method *block = target ? target->to.method : NULL;
  return block && (block->flags & (AOT_IS_TARGET | AOT_NEEDS_OWN_CLASS)) == AOT_IS_TARGET ? block : NULL;
}

static mrb_value
run_rebound(aot_state *S, const aot_target *target)
{
  struct mrb_context *c = S->mrb->c;
  ptrdiff_t callee = c->ci - c->cibase;
  mrb_value result = target->to.function(S->mrb, *c->ci->stack);
  const aot_method *block = block_left_at(S, c, callee);
  if (!block) return result;
  c->ci--; /* the frame that was left for the VM to pop */
  return mrbaot_run_frame(S, block);
}

static mrb_value
invoke_rebinding(aot_state *S, mrb_value *record, const aot_target *target, int shape)
{
  return mrbaot_call_with_frame(S, record, target, shape, run_rebound);
}

uint32_t
mrbaot_aim_at_rebinding(aot_state *S, aot_target *target)
{
  const uint32_t no_arguments = 1, any_arguments = (((uint32_t)1 << (AOT_PACKED + 1)) - 1) | AOT_NEEDS_PACKED;
  if (!aot_sees_changes(S) || S->facts.has_reader_names) return 0;
  /* With an argument, instance_eval runs a String that sees its caller's locals. */
  int is_eval = mrbaot_is_among(S->mrb, target->name, "\15instance_eval");
  if (!is_eval && !mrbaot_is_among(S->mrb, target->name, "\15instance_exec")) return 0;
  target->invoke = invoke_rebinding;
  return is_eval ? no_arguments : any_arguments;
}
