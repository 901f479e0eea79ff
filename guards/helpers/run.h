/* What every native function needs. */

// helper: aot_pointer
AOT_INLINE void *
aot_pointer(mrb_value v)
{
  return mrb_ptr(v);
}

// helper: aot_settle
/* Drops an allocation from the arena. If it must outlive the next one, the window holds it. */
AOT_INLINE void
aot_settle(aot_state *S)
{
  mrb_gc_arena_restore(S->mrb, S->arena);
}

// helper: aot_settled
AOT_INLINE mrb_value
aot_settled(aot_state *S, mrb_value made)
{
  aot_settle(S);
  return made;
}

// helper: aot_must_switch
AOT_FOLDED int
aot_must_switch(aot_state *S)
{
#if defined(MRB_USE_TASK_SCHEDULER) || defined(MRBAOT_POLL_FLAG)
  return AOT_RARE(*S->run.poll) && mrbaot_switch_due(S);
#else
  (void)S;
  return 0;
#endif
}

// helper: aot_builtin
/* Calls a core method's own function, in the frame that lies above the window. */
AOT_CALLED mrb_value
aot_builtin(aot_state *S, mrb_func_t function, mrb_value self, int argc, const mrb_value *argv)
{
  mrb_callinfo *ci = S->mrb->c->ci;
  mrb_value *stack = ci->stack;
  ci->n = (uint8_t)argc & 15;
  ci->nk = 0;
  stack[0] = self;
  for (int i = 0; i < argc; i++) stack[1 + i] = argv[i];
  stack[1 + argc] = mrb_nil_value();
  mrb_sym name = ci->mid; /* some of them hide their frame by clearing it */
  mrb_value result = function(S->mrb, self);
  ci = S->mrb->c->ci;
  ci->mid = name;
  /* The GC sees a frame's self, arguments and block. */
  ci->n = 0;
  aot_release(ci->stack);
  aot_release(ci->stack + 1);
  return result;
}

// helper: aot_builtin_call
typedef struct {
  aot_state *S;
  mrb_func_t function;
  mrb_value self;
  int argc;
  const mrb_value *argv;
} aot_builtin_call;

// helper: aot_run_builtin_call
static mrb_value
aot_run_builtin_call(mrb_state *mrb, void *data)
{
  const aot_builtin_call *call = (const aot_builtin_call *)data;
  (void)mrb;
  return aot_builtin(call->S, call->function, call->self, call->argc, call->argv);
}

// helper: aot_attempt
/* As aot_builtin, for a function that may raise before it changes anything. Then it gives undef, and the VM makes the
   call again. That costs the same for any operand, where a guard would have to repeat the function's work. */
AOT_CALLED mrb_value
aot_attempt(aot_state *S, mrb_func_t function, mrb_value self, int argc, const mrb_value *argv)
{
  aot_builtin_call call = {S, function, self, argc, argv};
  mrb_sym name = S->mrb->c->ci->mid;
  mrb_bool failed;
  mrb_value result = mrb_protect_error(S->mrb, aot_run_builtin_call, &call, &failed);
  S->mrb->c->ci->mid = name;
  return failed ? mrb_undef_value() : result;
}
