/* The way back in: a hook offers the frames below it to native code. */
#include "mrbaot_window.h"

static int
runs(const aot_state *S, const struct RProc *p, int body)
{
  if (!p || MRB_PROC_CFUNC_P(p)) return 0;
  return aot_is_shadow(S, body, p->body.irep) || p->body.irep == mrbaot_irep(S, body);
}

int
mrbaot_is_closure(const aot_state *S, mrb_value v, int body, int frame)
{
  const struct RProc *p = mrb_proc_p(v) ? mrb_proc_ptr(v) : NULL;
  return runs(S, p, body) && MRB_PROC_ENV_P(p) && p->e.env == mrb_vm_ci_env(S->run.root + frame);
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
  if (c->ci - c->cibase < resume->depth + 1) return NULL;
  mrb_callinfo *root = c->ci - 1 - resume->depth;
  const uint16_t *link = S->gem->links + resume->chain;
  for (const mrb_callinfo *ci = root; ci < c->ci - 1; ci++, link += 2) {
    if (!runs(S, ci->proc, link[0]) || mrbaot_original_pc(S, link[0], ci) != link[1] || ci[1].cci != AOT_FROM_VM)
      return NULL;
  }
  return root;
}

/* True if the outermost frame is one that the method's native code is right for. */
static int
admits(aot_state *S, const aot_method *method, const mrb_callinfo *root)
{
  if (method->flags & AOT_IS_BLOCK) {
    /* instance_eval gives the frame another class, which the blocks that it makes would look constants up from. */
    const struct RProc *p = root->proc;
    int has_own_class = MRB_PROC_ENV_P(p) && mrb_vm_ci_target_class(root) == p->e.env->c;
    if (!has_own_class && (method->flags & AOT_NEEDS_OWN_CLASS)) return 0;
    const aot_target *target = mrbaot_block_target(S, p);
    return target && target->to.method == method;
  }
  return !(method->flags & AOT_NEEDS_OWN_FRAME) || mrbaot_is_own_frame(S, method, root);
}

/* The hooks of a body share a debt. The one that takes it past the limit must rest, once the GC may run. */
static void
charge(aot_state *S, const aot_hook *hook, int32_t cost)
{
  if (aot_charge(S, &AOT_PART(S, aot_shadow, shadows)[hook->body].debt, cost)) S->losing_hook = hook;
}

/* A hook after ENTER starts the body as a call would, with a copy of its arguments. Gives the end of those. */
static mrb_value *
copy_arguments(aot_state *S, const aot_method *method, const mrb_callinfo *root)
{
  mrb_value *arguments = S->run.window;
  int count = aot_bound_count(method->params);
  for (int i = 0; i < count; i++) arguments[i] = root->stack[i];
  for (int i = count; i < AOT_SLOTS(count + 1); i++) arguments[i] = mrb_obj_value((void *)root->proc);
  S->given = S->passed = 0;
  return arguments + AOT_SLOTS(count + 1);
}

/* The shadow's own RETURN ends the frame, however it was called. */
static void
return_through_shadow(aot_state *S, int body, ptrdiff_t index, mrb_value result)
{
  const mrb_irep *original = mrbaot_irep(S, body);
  mrbaot_drop_frames_above(S->mrb, index);
  mrb_callinfo *root = S->mrb->c->ci;
  root->stack[original->nregs] = result;
  root->pc = aot_code_of(S, body, root->proc->body.irep) + original->ilen;
}

/* Gives 0 if native code declined, and the frames are untouched. */
static int
take_over(aot_state *S, const aot_resume *resume, const aot_hook *hook, aot_ending *ending)
{
  enum { HOOK_SLOTS = 3 };
  const aot_method *method = &S->gem->methods[resume->method];
  struct mrb_context *c = S->mrb->c;
  ptrdiff_t index = c->ci - c->cibase - 1 - resume->depth;
  if (!match(S, resume)) return 0;
  int walks = !AOT_SAVES_FLASH && hook->kind == AOT_BEFORE && method->wait;
  if (walks && mrbaot_is_too_small(S, c->cibase[index].stack[method->wait])) return 0;
  /* A class body has no proc until it runs, and its facts about constants need that. */
  if ((method->flags & AOT_IN_CLASS_BODY) && !mrbaot_is_at_home(S, c->cibase[index].proc, method->body)) return 0;
  if (!aot_group_holds(S, method->group) || !admits(S, method, c->cibase + index)) return 0;
  if (!aot_open_window(S, method, HOOK_SLOTS, resume->depth)) return 0;

  const mrb_callinfo *root = c->cibase + index;
  aot_run *run = &S->run;
  run->root = root;
  run->frame = root->stack;
  run->outermost = (int)index;
  /* Other code could reach the locals that native code keeps to itself, so it must not run any. */
  if (resume->may_share && mrb_vm_ci_env(root)) run->needs = AOT_NEEDS_NATIVE;
  mrb_value *arguments = root->stack, *log = run->window;
  if (resume->point == AOT_CALLED_BY_HOOK) {
    arguments = run->window;
    log = copy_arguments(S, method, root);
  }
  aot_clear_window(S, method, c->ci, log);

  mrb_value result = aot_start_run(S, method, log, arguments, resume->point);
  if (!S->exiting) {
    charge(S, hook, -AOT_CREDIT_RUN);
    return_through_shadow(S, method->body, index, result);
    return 1;
  }
  S->exiting = 0;
  log = aot_after_run(S, method, log);
  if (((const aot_word *)log)->small == AOT_DECLINE) {
    *log = mrb_nil_value();
    c->ci->stack = run->window - HOOK_SLOTS;
    c->ci->n = 1;
    return 0;
  }
  /* Native code has taken over what the frames above held. A call has dropped them already. */
  int has_called = (method->flags & AOT_NESTS) && run->has_called;
  if (!has_called) mrbaot_drop_frames_above(S->mrb, index);
  aot_survey survey;
  mrbaot_take_log(S, log, &survey);
  S->has_no_way_back = 0;
  mrbaot_rebuild(S, index, &survey, ending);
  /* A planned exit is paid for by what follows its way back. */
  int cost = survey.cost || !S->has_no_way_back ? survey.cost : AOT_DEBT_EXIT;
  charge(S, hook, cost ? cost + AOT_DEBT_RESUME : -AOT_CREDIT_RUN);
  return 1;
}

mrb_value
mrbaot_resume(mrb_state *mrb, mrb_value self)
{
  (void)self;
  aot_state *S = aot_state_of(mrb->c->ci->proc);
  const aot_gem *gem = S->gem;
  int number = (int)mrb_fixnum(mrb->c->ci->stack[1]);
  const aot_hook *hook = &gem->hooks[number];
  if (AOT_RARE(S->losing_hook)) {
    const aot_hook *loser = S->losing_hook;
    S->losing_hook = NULL;
    mrbaot_rest(S, loser);
    if (loser == hook) return mrb_nil_value();
  }

  /* The table is sorted by hook, and then by depth from the deepest. */
  aot_ending ending = {0, mrb_nil_value()};
  for (int i = hook->resume; i < gem->n_resumes && gem->resumes[i].hook == number; i++) {
    if (take_over(S, &gem->resumes[i], hook, &ending)) return mrbaot_end_run(S, -1, &ending);
  }
  S->laps = 0;
  charge(S, hook, AOT_DEBT_RESUME);
  return mrb_nil_value();
}
