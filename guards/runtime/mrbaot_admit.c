/* Decides whether a call may run native code: it must be what was compiled, and its facts must hold. */
#include "mrbaot_private.h"

int
mrbaot_admit(aot_state *S, const aot_method *method)
{
  const struct RProc *bytecode = S->mrb->c->ci->proc->upper;
  int ok = mrbaot_check_method(S, method, bytecode);
  if (!ok) aot_take_original_name(S, S->mrb->c->ci, method->name);
  S->facts.spent = 0;
  return ok;
}
