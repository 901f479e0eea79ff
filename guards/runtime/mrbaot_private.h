/* What the runtime's files share, and generated C does not see. */
#ifndef MRBAOT_PRIVATE_H
#define MRBAOT_PRIVATE_H

#include "mrbaot.h"
#include "mrbaot_checks.h"

MRB_BEGIN_DECL

/* Debts are in machine instructions lost against bytecode. */
enum {
  AOT_DEBT_LIMIT = 200000,
  AOT_DEBT_EXIT = 500,
  AOT_DEBT_RESUME = 500,
  AOT_DEBT_LOOKUP = 250,
  AOT_CREDIT_RUN = 100,
  AOT_CREDIT_LAP = 150
};

/* The length of the code that a hook adds: LOADNIL, SCLASS, GETMCNST, LOADI16, GETIDX, JMP. */
enum { AOT_HOOK_SIZE = 16, AOT_HOOK_REGISTERS = 3 };

AOT_INLINE aot_state *
aot_state_of(const struct RProc *native)
{
  return (aot_state *)(void *)native->e.env->stack;
}

/* 0 if the VM has no symbol of that name yet. */
AOT_INLINE mrb_sym
aot_symbol(const aot_state *S, int index)
{
  mrb_sym symbol = AOT_PART(S, mrb_sym, symbols)[index];
  return symbol ? symbol : mrbaot_find_symbol(S, index);
}

AOT_INLINE const struct RProc *
aot_body_proc(const aot_state *S, int index)
{
  return AOT_PART(S, const struct RProc *, bodies)[index];
}

static inline mrb_callinfo *
aot_push_blank(struct mrb_context *c, mrb_value *stack)
{
  mrb_callinfo *ci = ++c->ci;
  memset(ci, 0, sizeof *ci);
  ci->stack = stack;
  return ci;
}

/* Before ENTER has run, the arguments may reach past the registers. */
AOT_INLINE int
aot_frame_size(const mrb_callinfo *ci, const struct RProc *bytecode)
{
  int registers = bytecode->body.irep->nregs;
  return registers > aot_block_register(ci) ? registers : aot_block_register(ci) + 1;
}

/* Where the VM has alias procs, a frame bears the method's original name. */
AOT_INLINE void
aot_take_original_name(const aot_state *S, mrb_callinfo *ci, int name)
{
#ifdef MRB_PROC_ALIAS
  ci->mid = aot_symbol(S, name);
#else
  (void)S, (void)ci, (void)name;
#endif
}

/* Reads a number of seven bits to the byte, as recipes and line maps hold them. */
static inline uint32_t
aot_next_number(const uint8_t **at)
{
  uint32_t n = 0;
  for (int shift = 0;; shift += 7) {
    uint8_t byte = *(*at)++;
    n |= (uint32_t)(byte & 0x7f) << shift;
    if (byte < 0x80) return n;
  }
}

/* Changes a debt, and says whether it is now too high. */
AOT_INLINE int
aot_charge(aot_state *S, int32_t *debt, int32_t cost)
{
  int32_t credit = S->laps > AOT_DEBT_LIMIT / AOT_CREDIT_LAP ? AOT_DEBT_LIMIT : (int32_t)S->laps * AOT_CREDIT_LAP;
  *debt += cost + S->owed - credit;
  S->owed = 0;
  if (*debt < 0 || !(S->gem->flags & AOT_DEMOTES)) *debt = 0;
  return *debt > AOT_DEBT_LIMIT;
}

/* mrbaot_enter.c */
int mrbaot_open_window(aot_state *S, const aot_method *method, int first_free, int frames_above);
void mrbaot_clear_window(aot_state *S, const aot_method *method, mrb_value *sp);
int mrbaot_is_own_frame(aot_state *S, const aot_method *method, const mrb_callinfo *ci);

/* mrbaot_exit.c */
int mrbaot_exit_cost(const aot_state *S, const mrb_value *log);
/* Turns a log into the frames from index `root` up. */
void mrbaot_rebuild(aot_state *S, ptrdiff_t root, mrb_value *log);

/* mrbaot_frames.c */
void mrbaot_reserve_frames(mrb_state *mrb, ptrdiff_t count);
mrb_value mrbaot_hand_over(mrb_state *mrb, ptrdiff_t root);

/* mrbaot_shadow.c */
/* The proc of a body with its hooks, or NULL if it has none or they do not pay. */
const struct RProc *mrbaot_shadow(aot_state *S, int body);
int mrbaot_stub_pc(const aot_state *S, int body, int hook);
/* Where a frame that waits for a call goes on, past any hook. */
int mrbaot_original_pc(const aot_state *S, int body, const mrb_callinfo *ci);
void mrbaot_remove_hooks(aot_state *S, int body);

/* mrbaot_resume.c */
mrb_value mrbaot_resume(mrb_state *mrb, mrb_value self);

MRB_END_DECL

#endif
