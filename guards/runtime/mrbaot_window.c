/* The window of a run that is under way. */
#include "mrbaot_window.h"

int
mrbaot_widen_window(aot_state *S, const mrb_value *end)
{
  enum { SPARE_SLOTS = 8 };
  aot_run *run = &S->run;
  if (end > run->last_limit) {
    /* The stack cannot move under native code, so this run exits, and the next one starts with twice the room. */
    S->wanted_room = (int)(end - run->window) * 2;
    S->cramped = S->mrb->c;
    return 0;
  }
  mrb_callinfo *top = S->mrb->c->ci;
  run->limit = run->last_limit - end > SPARE_SLOTS ? (mrb_value *)end + SPARE_SLOTS : run->last_limit;
  aot_release_slots(top->stack, run->limit + AOT_TOP_FRAME_SLOTS);
  top->stack = run->limit;
  return 1;
}

/* By bytes, since an allocator's alignment may be less than the size of a value. */
mrb_value *
mrbaot_moved(const aot_state *S, mrb_value *slot)
{
  uintptr_t address = (uintptr_t)slot;
  if (address < S->run.stack_start || address >= S->run.stack_end) return slot;
  return (mrb_value *)(void *)((char *)S->mrb->c->stbase + (address - S->run.stack_start));
}
