/* Closures that are detached from their frames. aotgen/lift/detaching.go explains them. */

// helper: aot_new_closed_env
/* The env that the VM would leave of a frame, all nil. It has the class of `outer`, and without a name that
   Proc's too. One of length 0 is for closures that use neither variables nor self, and needs no buffer: it passes for
   an env on the stack, which the GC does not free. */
AOT_CALLED mrb_value
aot_new_closed_env(aot_state *S, mrb_value outer, mrb_sym name, int length, int block_index)
{
  const struct RProc *p = mrb_proc_ptr(outer);
  struct REnv *env = (struct REnv *)aot_allocate(S->mrb, sizeof *env, MRB_TT_ENV, NULL);
  env->c = MRB_PROC_TARGET_CLASS(p);
  env->mid = name ? name : p->e.env->mid;
  env->cxt = S->mrb->root_c;
  env->flags = 0;
  MRB_ENV_SET_BIDX(env, block_index);
  if (length == 0) {
    env->stack = &mrbaot_nil;
    MRB_ENV_SET_LEN(env, 1);
    return mrb_obj_value(env);
  }
  MRB_ENV_CLOSE(env);
  aot_weigh(S, 2 * sizeof(struct RString));

  mrb_value *stack = (mrb_value *)mrb_malloc(S->mrb, (size_t)length * sizeof *stack);
  for (int i = 0; i < length; i++) stack[i] = mrb_nil_value();
  env->stack = stack;
  MRB_ENV_SET_LEN(env, length);
  return mrb_obj_value(env);
}

// helper: aot_new_detached
AOT_CALLED mrb_value
aot_new_detached(aot_state *S, int body, int is_lambda, mrb_value env, mrb_value upper)
{
  const mrb_irep *irep = G->bodies[body].irep;
  if (!irep || (S->gem->bodies[body].flags & AOT_OFFERS)) irep = mrbaot_code_of_closure(S, body, 0);
  struct RProc *p = (struct RProc *)aot_allocate(S->mrb, sizeof *p, MRB_TT_PROC, S->mrb->proc_class);
  p->flags = MRB_PROC_ENVSET | (is_lambda ? MRB_PROC_STRICT : 0);
  p->upper = mrb_proc_ptr(upper);
  p->e.env = (struct REnv *)aot_pointer(env);
  mrb_irep_incref(S->mrb, (mrb_irep *)irep);
  p->body.irep = irep;
  return mrb_obj_value(p);
}

// helper: aot_is_lambda_of
AOT_CALLED int
aot_is_lambda_of(const aot_state *S, const struct RProc *p, int body)
{
  return !MRB_PROC_CFUNC_P(p) && MRB_PROC_STRICT_P(p) && p->body.irep == mrbaot_irep(S, body);
}
