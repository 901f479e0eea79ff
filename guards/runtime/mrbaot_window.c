/* Room in the VM's stack for the window of a run. */
#include "mrbaot_window.h"

int
mrbaot_widen_window(aot_state *S, const mrb_value *end)
{
  enum { SPARE_SLOTS = 8 };
  aot_run *run = &S->run;
  if (end > run->last_limit) {
    /* The stack cannot move under native code, so this run exits, and the next one starts with twice the room. That
       run may start lower in the stack, where this one was nested in it. */
    S->wanted_size = (int)((end - S->mrb->c->stbase) + (end - run->window));
    S->cramped = S->mrb->c;
    return 0;
  }
  mrb_callinfo *top = S->mrb->c->ci;
  run->limit = run->last_limit - end > SPARE_SLOTS ? (mrb_value *)end + SPARE_SLOTS : run->last_limit;
  aot_release_slots(top->stack, run->limit + AOT_TOP_FRAME_SLOTS);
  top->stack = run->limit;
  return 1;
}

/* Makes an env follow the context's stack to its new place, if it lies there. */
static void
move_env(const struct mrb_context *c, struct REnv *env, mrb_value *new_stack)
{
  if (env && env->stack >= c->stbase && env->stack < c->stend) env->stack = new_stack + (env->stack - c->stbase);
}

/* The VM would add at least twice what a fiber or a task starts with, and a program may have many. So a small stack
   gets only what it lacks. */
void
mrbaot_grow_stack(mrb_state *mrb, ptrdiff_t room)
{
  enum { SMALL_STACK = 512, STEP = 8 };
  struct mrb_context *c = mrb->c;
  ptrdiff_t old_size = c->stend - c->stbase;
  ptrdiff_t size = (c->ci->stack - c->stbase + room) / STEP * STEP + STEP;
  if (size > SMALL_STACK) {
    mrb_stack_extend(mrb, room);
    return;
  }
  mrb_value *stack = (mrb_value *)mrb_malloc(mrb, (size_t)size * sizeof *stack);
  memcpy(stack, c->stbase, (size_t)old_size * sizeof *stack);
  for (ptrdiff_t i = old_size; i < size; i++) stack[i] = mrb_nil_value();
  for (mrb_callinfo *ci = c->cibase; ci <= c->ci; ci++) {
    move_env(c, mrb_vm_ci_env(ci), stack);
    if (ci->proc) move_env(c, MRB_PROC_ENV(ci->proc), stack);
    ci->stack = stack + (ci->stack - c->stbase);
  }
  mrb_free(mrb, c->stbase);
  c->stbase = stack;
  c->stend = stack + size;
}

/* By bytes, since an allocator's alignment may be less than the size of a value. */
mrb_value *
mrbaot_moved(const aot_state *S, mrb_value *slot)
{
  uintptr_t address = (uintptr_t)slot;
  if (address < S->run.stack_start || address >= S->run.stack_end) return slot;
  return (mrb_value *)(void *)((char *)S->mrb->c->stbase + (address - S->run.stack_start));
}
