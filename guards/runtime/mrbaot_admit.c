/* Decides whether a call may run native code: it must be what was compiled, and its facts must hold. */
#include "mrbaot_private.h"

int
mrbaot_admit(aot_state *S, const aot_method *method)
{
  const struct RProc *bytecode = S->mrb->c->ci->proc->upper;
  uint32_t epoch = mrbaot_epoch;
  int ok = mrbaot_is_body(S, bytecode, method->body) && mrbaot_check(S, method->group) &&
           !mrbaot_may_reach_reader(S, bytecode, aot_symbol(S, method->name));
  if (ok) *aot_method_stamp(S, method) = epoch;
  if (!ok) aot_take_original_name(S, S->mrb->c->ci, method->name);
  S->facts.spent = 0;
  return ok;
}
