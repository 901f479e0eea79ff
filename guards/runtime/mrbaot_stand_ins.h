/* The frames that C sees below its own. mrbaot_stand_ins.c explains them. */
#ifndef MRBAOT_STAND_INS_H
#define MRBAOT_STAND_INS_H

#include "mrbaot_private.h"

MRB_BEGIN_DECL

/* Writes the frames that native code stands for, up to the call with this record. Gives the frame that follows them,
   which is not written, or NULL if the VM has not allocated enough. */
mrb_callinfo *mrbaot_stand_in(aot_state *S, const mrb_value *call);

AOT_INLINE void
aot_forget_stand_ins(aot_run *run)
{
  run->levels = 0;
  run->last_call = NULL;
}

AOT_INLINE mrb_callinfo *
aot_frame_at(mrb_callinfo *ci, ptrdiff_t bytes)
{
  return (mrb_callinfo *)(void *)((char *)ci + bytes);
}

/* Turns the top frame into the stand-in whose place it has. */
AOT_INLINE void
aot_uncover_stand_in(const aot_run *run, mrb_callinfo *top)
{
  top->proc = run->covered_proc;
  top->stack = run->covered_stack;
}

/* False if something has pushed a frame since the last call, over its stand-ins. */
AOT_INLINE int
aot_are_stand_ins_intact(const aot_run *run, const mrb_callinfo *top)
{
  return run->callee_offset <= (int)sizeof *top || top[1].stack == run->next_stack;
}

/* As mrbaot_stand_in, for a call from the same frames as the last, where only the pc differs. Most are. For any other
   it gives NULL. */
AOT_INLINE mrb_callinfo *
aot_reuse_stand_ins(aot_state *S, const mrb_value *call)
{
  aot_run *run = &S->run;
  if (AOT_RARE(call != run->last_call)) return NULL;
  unsigned number = (unsigned)mrb_fixnum(*run->last_caller);
  const aot_site *site = S->gem->sites + number;
  mrb_callinfo *top = run->context->ci;
  if (AOT_RARE(site->last != run->last_site->last || !aot_are_stand_ins_intact(run, top))) return NULL;

  mrb_callinfo *callee = aot_frame_at(top, run->callee_offset);
  aot_uncover_stand_in(run, top);
  callee[-1].pc = run->last_code + site->pc;
  run->sites[run->last_slot] = (uint16_t)number;
  run->last_site = site;
  return callee;
}

MRB_END_DECL

#endif
