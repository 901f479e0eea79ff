/* Grows, moves and pops the VM's frames, and hands them to it. */
#include "mrbaot_private.h"

static mrb_value
nothing(mrb_state *mrb, mrb_value self)
{
  (void)mrb;
  return self;
}

/* The VM grows its own array, by a call from its last frame. So it stays the size that it would have
   been, and SystemStackError comes at the interpreter's depth. */
void
mrbaot_reserve_frames(mrb_state *mrb, ptrdiff_t count)
{
  struct mrb_context *c = mrb->c;
  while (AOT_RARE(c->ciend - c->cibase < count)) {
    ptrdiff_t top = c->ci - c->cibase;
    mrb_value call = mrb_obj_value(mrb_proc_new_cfunc(mrb, nothing));
    mrb_value *above = c->ci->stack + aot_block_register(c->ci) + 1;
    while (c->ci + 1 < c->ciend) aot_push_blank(c, above);
    mrb_yield_with_class(mrb, call, 0, NULL, mrb_nil_value(), mrb->object_class);
    c->ci = c->cibase + top;
  }
}

int
mrbaot_close_env(mrb_state *mrb)
{
  mrb_callinfo *ci = mrb->c->ci;
  struct REnv *env = mrb_vm_ci_env(ci);
  if (AOT_LIKELY(!env)) return 1;
  size_t size = (size_t)MRB_ENV_LEN(env) * sizeof(mrb_value);
  mrb_value *copy = (mrb_value *)mrb_malloc_simple(mrb, size);
  if (copy)
    memcpy(copy, env->stack, size);
  else
    MRB_ENV_SET_LEN(env, 0);
  env->stack = copy;
  MRB_ENV_CLOSE(env);
  mrb_write_barrier(mrb, (struct RBasic *)env);
  ci->u.target_class = mrb->object_class;
  return copy != NULL;
}

int
mrbaot_pop_frame(mrb_state *mrb)
{
  int is_closed = mrbaot_close_env(mrb);
  mrb->c->ci--;
  return is_closed;
}

void
mrbaot_drop_frames_above(mrb_state *mrb, ptrdiff_t index)
{
  struct mrb_context *c = mrb->c;
  const mrb_callinfo *last = c->cibase + index;
  while (!AOT_SAVES_FLASH && c->ci > last && !mrb_vm_ci_env(c->ci)) c->ci--;
  if (c->ci <= last) return;
  mrb_bool was_disabled = mrb->gc.disabled;
  mrb->gc.disabled = TRUE;
  while (c->ci > last) mrbaot_pop_frame(mrb);
  mrb->gc.disabled = was_disabled;
}

void
mrbaot_move_frames(mrb_state *mrb, ptrdiff_t first, ptrdiff_t offset)
{
  enum { SPARE_SLOTS = 4 };
  struct mrb_context *c = mrb->c;
  ptrdiff_t from = c->cibase[first].stack - c->stbase, end = from;
  for (const mrb_callinfo *ci = c->cibase + first; ci <= c->ci; ci++) {
    ptrdiff_t own_end = ci->stack - c->stbase + aot_frame_size(ci, ci->proc);
    if (own_end > end) end = own_end;
  }
  ptrdiff_t wanted = (offset > from ? end + offset - from : end) + SPARE_SLOTS;
  if (c->stbase + wanted >= c->stend) mrb_stack_extend(mrb, wanted - (c->ci->stack - c->stbase));

  memmove(c->stbase + offset, c->stbase + from, (size_t)(end - from) * sizeof(mrb_value));
  for (mrb_callinfo *ci = c->cibase + first; ci <= c->ci; ci++) {
    struct REnv *env = mrb_vm_ci_env(ci);
    if (env && env->stack == ci->stack) env->stack += offset - from;
    ci->stack += offset - from;
  }
}

/* Pushes a frame even where the VM's are full. Its limit must not move, so one slot past their end is borrowed. */
static mrb_callinfo *
push_last_frame(mrb_state *mrb)
{
  struct mrb_context *c = mrb->c;
  if (AOT_RARE(c->ci + 1 == c->ciend)) {
    size_t count = (size_t)(c->ciend - c->cibase);
    mrb_callinfo *frames = (mrb_callinfo *)mrb_malloc(mrb, (count + 1) * sizeof *frames);
    memcpy(frames, c->cibase, count * sizeof *frames);
    mrb_free(mrb, c->cibase);
    c->cibase = frames;
    c->ciend = frames + count;
    c->ci = c->ciend - 1;
  }
  return aot_push_blank(c, c->ci->stack + aot_frame_size(c->ci, c->ci->proc));
}

static int
is_called_from_c(const struct mrb_context *c, ptrdiff_t root)
{
  return root >= 0 && c->cibase[root].cci != AOT_FROM_VM;
}

/* After a C function the VM pops one frame, and one without a class makes it reload the frame below. Called from C
   there is no loop to return to, so one starts, as it would have. */
mrb_value
mrbaot_hand_over(mrb_state *mrb, ptrdiff_t root)
{
  struct mrb_context *c = mrb->c;
  if (is_called_from_c(c, root)) {
    mrb_value result = mrbaot_run_loop(mrb, root, mrb_undef_value());
    aot_push_blank(mrb->c, mrb->c->ci->stack);
    return result;
  }
  push_last_frame(mrb);
  return mrb_nil_value();
}

/* Has the VM throw when the running C function returns. An exception is not raised again, which could give it a
   backtrace that it did not have. */
static mrb_value
throw_on_return(mrb_state *mrb, mrb_value thrown)
{
  if (mrb_break_p(thrown)) mrb_exc_raise(mrb, thrown);
  mrb->exc = mrb_obj_ptr(thrown);
  return mrb_nil_value();
}

static mrb_value
throw_argument(mrb_state *mrb, mrb_value self)
{
  (void)self;
  return throw_on_return(mrb, mrb->c->ci->stack[1]);
}

/* Pushes a frame that throws as soon as a loop of the VM starts on it. Its procs are never white, so the GC passes over
   them. */
static void
push_thrower(mrb_state *mrb, const mrb_value *thrown)
{
  static const mrb_code code[] = {OP_CALL};
  static mrb_irep irep;
  static struct RProc caller __attribute__((aligned(8))), thrower __attribute__((aligned(8)));
  irep.nlocals = irep.nregs = 3;
  irep.ilen = sizeof code;
  irep.iseq = code;
  caller.tt = thrower.tt = MRB_TT_PROC;
  caller.body.irep = &irep;
  thrower.flags = MRB_PROC_CFUNC_FL;
  thrower.body.func = throw_argument;

  mrb_callinfo *ci = push_last_frame(mrb);
  ci->stack[0] = mrb_obj_value(&thrower);
  ci->stack[1] = *thrown;
  ci->stack[2] = mrb_nil_value();
  ci->n = 1;
  ci->pc = code;
  ci->proc = &caller;
  ci->u.target_class = mrb->object_class;
}

mrb_value
mrbaot_run_loop(mrb_state *mrb, ptrdiff_t first, mrb_value thrown)
{
  mrb->c->cibase[first].cci = AOT_OWNS_LOOP;
  if (!mrb_undef_p(thrown)) push_thrower(mrb, &thrown);
  return mrb_vm_exec(mrb, mrb->c->ci->proc, mrb->c->ci->pc);
}

mrb_value
mrbaot_end_run(aot_state *S, ptrdiff_t root, const aot_ending *ending)
{
  mrb_state *mrb = S->mrb;
  if (AOT_LIKELY(!(ending->flags & (AOT_THROWS | AOT_SUSPENDS)))) return mrbaot_hand_over(mrb, root);

  int needs_loop = is_called_from_c(mrb->c, root) && !S->switched_to;
  if (ending->flags & AOT_WAS_POPPED) mrb->c->ci--;
  if (S->switched_to) mrb->c = S->switched_to;
  S->switched_to = NULL;
  if (ending->flags & AOT_SUSPENDS) return ending->value;

  /* The throw starts in the rebuilt frames, so that their rescue and ensure clauses run. */
  if (needs_loop) {
    push_thrower(mrb, &ending->value);
    return mrbaot_hand_over(mrb, root);
  }
  /* One VM looks for the top frame's handlers at the pc of the call that entered native code. */
  if (!(ending->flags & AOT_KEEPS_FRAMES)) push_last_frame(mrb);
  return throw_on_return(mrb, ending->value);
}
