/* Real closures. Each has a real frame under it, whose env holds its variables, so that bytecode, native code and the
   VM's own `break`, `return` and `binding` all find them in one place. */
#include "mrbaot_private.h"

const mrb_irep *
mrbaot_code_of_closure(aot_state *S, int body, int wants_hooks)
{
  wants_hooks = wants_hooks || (S->gem->bodies[body].flags & AOT_OFFERS);
  const struct RProc *shadow = wants_hooks ? mrbaot_shadow(S, body) : NULL;
  return shadow ? shadow->body.irep : mrbaot_irep(S, body);
}

struct RProc *
mrbaot_close_over(aot_state *S, ptrdiff_t frame, int body, int wants_hooks, int is_lambda)
{
  mrb_state *mrb = S->mrb;
  const mrb_irep *irep = mrbaot_code_of_closure(S, body, wants_hooks);
  mrb_callinfo *ci = mrb->c->cibase + frame;
  struct REnv *env = mrb_vm_ci_env(ci);
  if (!env) {
    env = mrb_env_new(mrb, mrb->c, ci, ci->proc->body.irep->nlocals, ci->stack, ci->u.target_class);
    ci->u.env = env;
    env->mid = aot_name_of_blocks(ci->proc, ci->mid);
  }
  struct RProc *closure = mrb_proc_new(mrb, irep);
  closure->upper = ci->proc;
  closure->e.env = env;
  closure->flags |= MRB_PROC_ENVSET | (is_lambda ? MRB_PROC_STRICT : 0);
  return closure;
}

mrb_value
mrbaot_new_closure(aot_state *S, int body, int is_lambda)
{
  AOT_ASSERT(S->mrb->c->cibase[S->run.outermost].stack == S->run.frame);
  return mrb_obj_value(mrbaot_close_over(S, S->run.outermost, body, 0, is_lambda));
}

void
mrbaot_orphan_from(const mrb_callinfo *caller, mrb_value block)
{
  if (!mrb_proc_p(block)) return;
  struct RProc *p = mrb_proc_ptr(block);
  if (!MRB_PROC_STRICT_P(p) && MRB_PROC_ENV_P(p) && p->e.env == mrb_vm_ci_env(caller)) p->flags |= MRB_PROC_ORPHAN;
}

void
mrbaot_orphan(aot_state *S, mrb_value block)
{
  mrbaot_orphan_from(S->mrb->c->cibase + S->run.outermost, block);
}
