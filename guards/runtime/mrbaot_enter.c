/* The way in: from a frame that a call has pushed to its body's native code. */
#include "mrbaot_window.h"

/* `super` and `__method__` go by the frame's class and name, which an alias changes. */
int
mrbaot_is_own_frame(aot_state *S, const aot_method *method, const mrb_callinfo *ci)
{
  const struct RClass *found = mrb_vm_ci_target_class(ci);
  return ci->mid == aot_symbol(S, method->name) && found && mrbaot_stands_for(found, mrbaot_class(S, method->owner));
}

__attribute__((noinline)) mrb_value
mrbaot_run_bytecode(mrb_state *mrb, const struct RProc *bytecode)
{
  enum { SPARE_SLOTS = 4 };
  mrb_callinfo *ci = mrb->c->ci;
  int count = aot_frame_size(ci, bytecode);
  if (ci->stack + count + SPARE_SLOTS >= mrb->c->stend) mrb_stack_extend(mrb, count + SPARE_SLOTS);
  for (int i = aot_block_register(ci) + 1; i < count; i++) ci->stack[i] = mrb_nil_value();
  ci->proc = bytecode;
  ci->pc = bytecode->body.irep->iseq;
  return mrbaot_hand_over(mrb, ci - mrb->c->cibase);
}

/* The proc that the frame has whenever it is real. `called` is the one that it was pushed with. */
static const struct RProc *
bytecode_for(aot_state *S, const aot_method *method, const struct RProc *called)
{
  if (method->flags & AOT_IS_BLOCK) return called;
  const struct RProc *shadow = method->flags & AOT_SHARES_FRAME ? mrbaot_shadow(S, method->body) : NULL;
  return shadow ? shadow : aot_body_proc(S, method->body);
}

static AOT_COLD mrb_value
restart(aot_state *S, const aot_method *method, const struct RProc *called)
{
  if (MRB_PROC_CFUNC_P(called)) aot_take_original_name(S, S->mrb->c->ci, method->name);
  return mrbaot_run_bytecode(S->mrb, bytecode_for(S, method, called));
}

/* A method that loses more than it gains turns back into bytecode in place, so caches follow. */
static void
charge(aot_state *S, const aot_method *method, const struct RProc *called, int32_t cost)
{
  int32_t *debt = AOT_PART(S, int32_t, debts) + (method - S->gem->methods);
  aot_charge(S, debt, cost);
  if (*debt <= AOT_DEBT_LIMIT >> S->demoted || (method->flags & AOT_STRICT) || !MRB_PROC_CFUNC_P(called)) return;
  S->demoted += S->demoted < 2;
  const struct RProc *bytecode = aot_body_proc(S, method->body);
  struct RProc *p = (struct RProc *)called;
  if (!(bytecode->body.irep->flags & MRB_IREP_NO_FREE)) ((mrb_irep *)bytecode->body.irep)->refcnt++;
  p->flags = bytecode->flags;
  p->body = bytecode->body;
  p->upper = bytecode->upper;
  p->e = bytecode->e;
  mrb_write_barrier(S->mrb, (struct RBasic *)p);
}

void
mrbaot_enforce_signature(aot_state *S, const aot_method *method, const mrb_value *arguments)
{
  const aot_gem *gem = S->gem;
  int first_missing = 1 + MRB_ASPEC_REQ(method->params) + S->given;
  int end_missing = 1 + MRB_ASPEC_REQ(method->params) + MRB_ASPEC_OPT(method->params);
  for (const aot_declared *d = gem->declared; d < gem->declared + gem->n_declared; d++) {
    if (&gem->methods[d->method] != method || (d->reg >= first_missing && d->reg < end_missing)) continue;
    int fits = 0;
    for (int i = 0; i < d->count && !fits; i++) {
      struct RClass *c = mrbaot_class(S, gem->links[d->classes + i]);
      fits = !c || mrb_obj_is_kind_of(S->mrb, arguments[d->reg], c);
    }
    if (fits) continue;
    struct RClass *given = mrb_obj_class(S->mrb, arguments[d->reg]);
    struct RClass *error = mrb_exc_get_id(S->mrb, mrb_intern_cstr(S->mrb, "TypeError"));
    S->mrb->c->ci->stack = S->run.frame;
    mrb_raisef(S->mrb, error, "%s, but was given %C", d->message, given);
  }
}

/* What a run keeps of its call, on the C stack. */
typedef struct {
  const aot_method *method;
  const struct RProc *called;
  int shape, bound_shape; /* before and after ENTER */
} entry;

/* Gives the frame back as it came, for the VM to run. */
static AOT_COLD mrb_value
decline(aot_state *S, entry e, mrb_callinfo *ci)
{
  S->mrb->c->ci = ci;
  ci->stack = S->run.frame;
  ci->proc = e.called;
  aot_set_shape(ci, e.shape);
  const struct RProc *bytecode = bytecode_for(S, e.method, e.called);
  if (MRB_PROC_CFUNC_P(e.called)) aot_take_original_name(S, ci, e.method->name);
  S->laps = 0;
  charge(S, e.method, e.called, AOT_DEBT_EXIT / 2);
  return mrbaot_run_bytecode(S->mrb, bytecode);
}

static __attribute__((noinline)) mrb_value
leave(aot_state *S, entry e, mrb_value *log)
{
  const aot_method *method = e.method;
  struct mrb_context *c = S->mrb->c;
  ptrdiff_t root = method->flags & AOT_NESTS ? S->run.outermost : c->ci - c->cibase;
  mrb_callinfo *ci = c->cibase + root;
  S->exiting = 0;
  log = aot_after_run(S, method, log);
  if (((const aot_word *)log)->small == AOT_DECLINE) {
    *log = mrb_nil_value();
    return decline(S, e, ci);
  }
  if (!(method->flags & AOT_SHARES_FRAME)) {
    ci->stack = aot_after_run(S, method, S->run.frame);
    ci->proc = method->flags & AOT_IS_BLOCK ? e.called : NULL;
    aot_set_shape(ci, e.bound_shape);
    if (MRB_PROC_CFUNC_P(e.called)) aot_take_original_name(S, ci, method->name);
  }
  aot_survey survey;
  mrbaot_take_log(S, log, &survey);
  charge(S, method, e.called, survey.cost);
  aot_ending ending;
  mrbaot_rebuild(S, root, &survey, &ending);
  return mrbaot_end_run(S, root, &ending);
}

/* Makes the frame real, and puts another above the window in its place. Native code stores its locals when it must. */
void
mrbaot_share_frame(aot_state *S, const aot_method *method, const struct RProc *bytecode, int bound_shape)
{
  struct mrb_context *c = S->mrb->c;
  mrb_callinfo *ci = c->ci;
  if (MRB_PROC_CFUNC_P(ci->proc)) aot_take_original_name(S, ci, method->name);
  aot_release_slots(S->run.frame + aot_block_register(ci) + 1, S->run.window);
  aot_push_blank(c, ci->stack)->u.target_class = S->mrb->object_class;
  S->run.top++;
  ci->stack = S->run.frame;
  ci->proc = bytecode;
  ci->pc = bytecode->body.irep->iseq; /* where no handler covers it */
  aot_set_shape(ci, bound_shape);
}

/* Gives the frame back as a C function's. The VM would store the result over self before it closed the env. */
mrb_callinfo *
mrbaot_unshare_frame(mrb_state *mrb, const struct RProc *called, mrb_value result)
{
  mrb_callinfo *ci = --mrb->c->ci;
  mrb_gc_protect(mrb, result);
  if (!mrbaot_close_env(mrb)) {
    ci->proc = NULL; /* it has ended, and so have its handlers */
    mrb_exc_raise(mrb, mrb_obj_value(mrb->nomem_err));
  }
  ci->proc = called;
  return ci;
}

/* Where frames hold no block, RETURN does this, and not every way of calling a C function does. */
static void
orphan_block(const aot_method *method, mrb_callinfo *ci, const mrb_value *arguments)
{
  int block_register = aot_bound_count(method->params) - 1;
  mrb_value block = arguments[block_register];
  mrbaot_orphan_from(ci - 1, block);
  /* The frame of `initialize` overlaps that of `new`, whose RETURN may find its block where ENTER has left it. */
  ci->stack[block_register] = block;
}

mrb_value
mrbaot_run_frame(aot_state *S, const aot_method *method)
{
  enum { COPIES_ARGUMENTS = AOT_SHARES_FRAME | AOT_IS_BLOCK | AOT_STRICT };
  mrb_state *mrb = S->mrb;
  mrb_callinfo *ci = mrb->c->ci;
  entry e = {method, ci->proc, aot_shape_of(ci), ci->n};
  if (AOT_RARE(method->flags & AOT_NEEDS_OWN_FRAME) && !mrbaot_is_own_frame(S, method, ci))
    return restart(S, method, e.called);

  int passed = aot_block_of_shape(e.shape) + 1, first_free = passed;
  const struct RProc *shared = NULL;
  if (AOT_RARE(method->flags & AOT_SHARES_FRAME)) {
    shared = bytecode_for(S, method, e.called);
    first_free = aot_frame_size(mrb->c->ci, shared);
  }
  if (AOT_RARE(!aot_open_window(S, method, first_free, 0))) return restart(S, method, e.called);
  ci = mrb->c->ci;
  mrb_value *frame = S->run.frame, *arguments = frame, *sp = S->run.window;

  if (AOT_RARE(!aot_is_bound_already(method->params, e.shape) || (method->flags & COPIES_ARGUMENTS))) {
    int count = aot_bound_count(method->params), is_block = method->flags & AOT_IS_BLOCK;
    arguments = sp;
    sp += AOT_SLOTS(count + 1);
    aot_release_slots(arguments + count, sp);
    e.bound_shape = mrbaot_bind(S, method->params, !is_block || MRB_PROC_STRICT_P(e.called), e.shape, frame, arguments);
    if (e.bound_shape < 0) return decline(S, e, ci);
    if (is_block) arguments[count] = mrb_obj_value((void *)e.called);
    if (method->flags & AOT_STRICT) S->gem->optional.enforce_signature(S, method, arguments);
    S->passed = (uint8_t)(shared ? 0 : passed);
    if (shared) S->gem->optional.share_frame(S, method, shared, e.bound_shape);
  }
  aot_clear_window(S, method, mrb->c->ci, sp);

  mrb_value result =
      aot_start_run(S, method, sp, arguments, MRB_PROC_CFUNC_P(e.called) ? AOT_CALLED_BY_VM : AOT_CALLED_NATIVELY);
  if (AOT_RARE(S->exiting)) return leave(S, e, sp);
  if (AOT_RARE(shared)) {
    ci = S->gem->optional.unshare_frame(mrb, e.called, result);
  }
  else {
    ci = mrb->c->ci;
    ci->stack = frame;
  }
  ci->n = 0;
  if (AOT_RARE(MRB_ASPEC_BLOCK(method->params)) && !S->gem->at_block) orphan_block(method, ci, arguments);
  if (AOT_RARE(AOT_PART(S, int32_t, debts)[method - S->gem->methods] | S->owed))
    charge(S, method, e.called, -AOT_CREDIT_RUN);
  return result;
}

mrb_value
mrbaot_enter(mrb_state *mrb, const aot_method *method)
{
  const struct RProc *native = mrb->c->ci->proc;
  aot_state *S = aot_state_of(native);
  if (AOT_SLEEPS && AOT_RARE(!S->mrb)) S = mrbaot_wake(mrb, S);
  if (AOT_SLEEPS && AOT_RARE(!S)) return mrbaot_run_bytecode(mrb, native->upper);
  if (AOT_RARE(!aot_is_admitted(S, method))) return mrbaot_enter_unadmitted(S, method);
  return mrbaot_run_frame(S, method);
}
