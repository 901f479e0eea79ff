/* The way back in: a hook offers the frames below it to native code. */
#include "mrbaot_private.h"

static int
runs(const aot_state *S, const struct RProc *p, int body)
{
  const struct RProc *shadow = S->gem->bodies[body].hooks ? AOT_PART(S, aot_shadow, shadows)[body].proc : NULL;
  if (!p || MRB_PROC_CFUNC_P(p)) return 0;
  return p->body.irep == mrbaot_irep(S, body) || (shadow && p->body.irep == shadow->body.irep);
}

int
mrbaot_is_closure(const aot_state *S, mrb_value v, int body, int frame)
{
  const struct RProc *p = mrb_proc_p(v) ? mrb_proc_ptr(v) : NULL;
  return runs(S, p, body) && MRB_PROC_ENV_P(p) && p->e.env == mrb_vm_ci_env(S->root + frame);
}

int
mrbaot_is_symbol_proc(const aot_state *S, mrb_value v, int body, mrb_value symbol)
{
  const struct RProc *p = mrb_proc_p(v) ? mrb_proc_ptr(v) : NULL;
  return runs(S, p, body) && MRB_PROC_ENV_P(p) && mrb_obj_eq(S->mrb, p->e.env->stack[0], symbol);
}

/* The outermost frame of the way back, if the frames are the ones it was compiled for. */
static mrb_callinfo *
match(const aot_state *S, const aot_resume *resume)
{
  const struct mrb_context *c = S->mrb->c;
  if (c->ci - c->cibase <= resume->depth + 1) return NULL;
  mrb_callinfo *root = c->ci - 1 - resume->depth;
  const uint16_t *link = S->gem->links + resume->chain;
  for (const mrb_callinfo *ci = root; ci < c->ci - 1; ci++, link += 2) {
    if (!runs(S, ci->proc, link[0]) || mrbaot_original_pc(S, link[0], ci) != link[1] || ci[1].cci != AOT_FROM_VM)
      return NULL;
  }
  return root;
}

/* Native code has taken over what these frames held. A closure that was kept gets a copy, as when a frame returns.
   The GC must not run, since the log holds raw words. */
static void
drop_frames_above(mrb_state *mrb, const mrb_callinfo *root)
{
  mrb_bool was_disabled = mrb->gc.disabled;
  mrb->gc.disabled = TRUE;
  for (struct mrb_context *c = mrb->c; c->ci > root; c->ci--) {
    struct REnv *env = mrb_vm_ci_env(c->ci);
    if (!env) continue;
    size_t size = (size_t)MRB_ENV_LEN(env) * sizeof(mrb_value);
    mrb_value *copy = (mrb_value *)mrb_malloc_simple(mrb, size);
    if (copy)
      memcpy(copy, env->stack, size);
    else
      MRB_ENV_SET_LEN(env, 0);
    env->stack = copy;
    MRB_ENV_CLOSE(env);
    mrb_write_barrier(mrb, (struct RBasic *)env);
  }
  mrb->gc.disabled = was_disabled;
}

static int
body_of_hook(const aot_gem *gem, int hook)
{
  int body = 0;
  while (hook >= gem->bodies[body].first_hook + gem->bodies[body].hooks) body++;
  return body;
}

static void
charge(aot_state *S, int body, int32_t cost)
{
  aot_shadow *shadow = AOT_PART(S, aot_shadow, shadows) + body;
  if (shadow->debt <= AOT_DEBT_LIMIT && aot_charge(S, &shadow->debt, AOT_DEBT_RESUME + cost))
    mrbaot_remove_hooks(S, body);
}

/* Gives 0 if native code declined, and the frames are untouched. */
static int
take_over(aot_state *S, const aot_resume *resume, int body)
{
  enum { HOOK_SLOTS = 3 };
  const aot_method *method = &S->gem->methods[resume->method];
  struct mrb_context *c = S->mrb->c;
  if (!match(S, resume)) return 0;
  if (!aot_group_holds(S, method->group)) return 0;
  if ((method->flags & AOT_CALLS_SUPER) && !mrbaot_is_own_frame(S, method, match(S, resume))) return 0;
  if (!mrbaot_open_window(S, method, HOOK_SLOTS, resume->depth)) return 0;

  mrb_callinfo *root = c->ci - 1 - resume->depth;
  mrb_value *log = S->window;
  if (method->marked) mrbaot_clear_window(S, method, log);
  S->root = root;
  mrb_value result = method->start(S, log, root->stack, resume->point);
  if (!S->exiting) {
    /* The shadow's own RETURN ends the frame, however it was called. */
    const mrb_irep *original = mrbaot_irep(S, method->body);
    charge(S, body, -AOT_DEBT_RESUME);
    drop_frames_above(S->mrb, root);
    root->stack[original->nregs] = result;
    root->pc = root->proc->body.irep->iseq + original->ilen;
    return 1;
  }
  S->exiting = 0;
  if (((const aot_word *)log)->small == AOT_DECLINE) {
    *log = mrb_nil_value();
    c->ci->stack = S->window - HOOK_SLOTS;
    c->ci->n = 1;
    return 0;
  }
  int cost = mrbaot_exit_cost(S, log);
  charge(S, body, cost ? cost : -AOT_DEBT_RESUME);
  drop_frames_above(S->mrb, root);
  mrbaot_rebuild(S, root - c->cibase, log);
  return 1;
}

mrb_value
mrbaot_resume(mrb_state *mrb, mrb_value self)
{
  (void)self;
  aot_state *S = aot_state_of(mrb->c->ci->proc);
  const aot_gem *gem = S->gem;
  int hook = (int)mrb_fixnum(mrb->c->ci->stack[1]), body = body_of_hook(gem, hook);

  /* The table is sorted by hook, and then by depth from the deepest. */
  int first = 0;
  for (int end = gem->n_resumes; first < end;) {
    int middle = (first + end) / 2;
    if (gem->resumes[middle].hook < hook)
      first = middle + 1;
    else
      end = middle;
  }
  for (const aot_resume *resume = gem->resumes + first; resume < gem->resumes + gem->n_resumes && resume->hook == hook;
       resume++) {
    if (take_over(S, resume, body)) return mrbaot_hand_over(mrb, -1);
  }
  S->laps = 0;
  charge(S, body, 0);
  return mrb_nil_value();
}
