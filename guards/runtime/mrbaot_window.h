/* Starting a run. The window is VM stack that native code uses for GC roots and for its log. The GC marks up to the top
   frame, so that frame moves above the window for the run. A slot is safe without clearing: the GC either marks it or
   sets it to nil. */
#ifndef MRBAOT_WINDOW_H
#define MRBAOT_WINDOW_H

#include "mrbaot_private.h"

enum {
  AOT_BUILTIN_SLOTS = 8,  /* for the arguments of a builtin, above the window */
  AOT_TOP_FRAME_SLOTS = 2 /* self and a block */
};

MRB_BEGIN_DECL
/* As mrb_stack_extend, for a stack that lacks the room. */
void mrbaot_grow_stack(mrb_state *mrb, ptrdiff_t room);
MRB_END_DECL

AOT_INLINE void
aot_release_slots(mrb_value *slot, const mrb_value *end)
{
  while (slot < end) aot_release(slot++);
}

/* As aot_release_slots, for the end of a window. It may go on into the slots for a builtin, which takes fewer tests. */
AOT_INLINE void
aot_release_window(mrb_value *slot, const mrb_value *end)
{
  do {
    aot_release(slot), aot_release(slot + 1), aot_release(slot + 2), aot_release(slot + 3);
    slot += 4;
  } while (slot < end);
}

/* Sets up what checked calls and calls out go by. Gives 0 if the C stack has no room for the run. */
AOT_INLINE int
aot_prepare_nesting(aot_state *S, const struct mrb_context *c)
{
  uintptr_t here = (uintptr_t)__builtin_frame_address(0);
  if (AOT_LIKELY(!S->suspension))
    S->stack_floor = here - MRBAOT_C_STACK;
  else if (here < S->stack_floor)
    return 0;
  aot_run *run = &S->run;
  run->last_limit = c->stend - AOT_BUILTIN_SLOTS;
  run->stack_start = (uintptr_t)c->stbase;
  run->stack_end = (uintptr_t)c->stend;
  run->changes = mrbaot_changes;
  run->needs = 0;
  run->outermost = run->top = (int)(c->ci - c->cibase);
  run->levels = run->has_called = 0;
  run->catching_level = AOT_EACH_CATCHES;
  run->last_call = NULL;
  return 1;
}

/* Opens the window from the top frame's register `first_free`. A way back stands for `frames_above` of the VM's frames
   already. Gives 0, with nothing changed, if the VM is too deep for the method. */
AOT_SHARED int
aot_open_window(aot_state *S, const aot_method *method, int first_free, int frames_above)
{
  mrb_state *mrb = S->mrb;
  struct mrb_context *c = mrb->c;
  mrb_callinfo *ci = c->ci;
  ptrdiff_t frames = AOT_CERTAIN_FRAMES - (ci - c->cibase);
  if (frames < c->ciend - ci - 1) frames = c->ciend - ci - 1;
  frames += frames_above - method->frames;
  if (AOT_RARE(frames < 0)) return 0;
  /* An exit needs one frame before the GC may run. */
  if (AOT_RARE(ci + 1 == c->ciend)) {
    mrbaot_reserve_frames(mrb, ci - c->cibase + 2);
    ci = c->ci;
  }
  ptrdiff_t slots = AOT_SLOTS(method->window);
  ptrdiff_t wanted = first_free + slots + AOT_BUILTIN_SLOTS;
  if (AOT_RARE(S->cramped == c) && (method->flags & AOT_NESTS)) {
    ptrdiff_t more = S->wanted_size - (ci->stack - c->stbase);
    if (more > 0) wanted += more;
    S->cramped = NULL;
  }
  if (AOT_RARE(ci->stack + wanted >= c->stend)) mrbaot_grow_stack(mrb, wanted);

  if (AOT_RARE(S->suspension) && !S->suspension->is_used) {
    S->suspension->run = S->run;
    S->suspension->arena = S->arena;
    S->suspension->laps = S->laps;
    S->suspension->is_used = 1;
  }
  aot_run *run = &S->run;
  if (method->flags & AOT_NESTS) {
    if (AOT_RARE(!aot_prepare_nesting(S, c))) return 0;
    run->spare_frames = (int)frames;
  }
  run->frame = ci->stack;
  run->window = ci->stack + first_free;
  ci->stack = run->limit = run->window + slots;

  S->arena = mrb_gc_arena_save(mrb);
  if (!AOT_SAVES_FLASH && AOT_RARE(S->work_to_trial)) mrbaot_earn_trial(S);
  S->laps = 0;
#ifdef MRB_USE_TASK_SCHEDULER
  run->poll = &mrb->task.switching;
#else
  run->poll = S->gem->poll;
#endif
#ifdef MRB_UTF8_STRING
  S->cursor.string = NULL;
#endif
  return 1;
}

/* Comes last before the start function, whose part of the window begins at sp.

   Earlier calls have left objects in these slots, which bytecode would not keep alive. A method that may take much
   memory shows the GC only the words for its roots, and clears them. Checked calls get more as they go deeper. */
AOT_SHARED void
aot_clear_window(aot_state *S, const aot_method *method, mrb_callinfo *top, mrb_value *sp)
{
  S->run.first_record = sp;
  if (!method->marked) return;
  top->stack = S->run.limit = sp + AOT_SLOTS(method->marked);
  aot_set_shape(top, 0);
  aot_release_window(sp, top->stack + AOT_TOP_FRAME_SLOTS);
}

/* Calls the start function. */
AOT_INLINE mrb_value
aot_start_run(aot_state *S, const aot_method *method, mrb_value *sp, mrb_value *arguments, int point)
{
  if (AOT_RARE(method->flags & AOT_CATCHES_ONCE))
    return S->gem->optional.start_catching(S, sp, arguments, point, method);
  return method->start(S, sp, arguments, point);
}

/* Where something that lay in the VM's stack when the run began is at its end. */
AOT_INLINE mrb_value *
aot_after_run(const aot_state *S, const aot_method *method, mrb_value *slot)
{
  return method->flags & AOT_NESTS ? mrbaot_moved(S, slot) : slot;
}

#endif
